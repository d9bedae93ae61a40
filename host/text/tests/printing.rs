//! Printing what passes have made.

use passloom_ir::{
    DebugKind, DebugRecord, Detail, FloatFormat, InstData, MdNodeData, MdValue, Module, Opcode,
    Place, Symbol, Type,
};
use passloom_text::{
    Names, ParseOptions, float_from_f64, float_to_f64, parse, print, print_global,
};

fn read(text: &str, llvm_version: u32) -> Module {
    parse(
        text.as_bytes(),
        &ParseOptions {
            llvm_version: Some(llvm_version),
        },
    )
    .unwrap()
}

fn text(module: &Module) -> String {
    String::from_utf8(print(module).concat()).unwrap()
}

#[test]
fn the_oldest_holder_keeps_a_name() {
    let mut module = read(
        "define void @f(i8 %x.1) { add i8 1, 1  add i8 2, 2  %x = add i8 3, 3  ret void }",
        22,
    );
    module.edit_body(module.find_global("f").unwrap(), |editor| {
        let first = editor.body().all_insts().next().unwrap();
        editor.set_name(first.into(), b"x");
    });
    assert!(
        text(&module).contains("  %x.2 = add i8 1, 1\n  %1 = add i8 2, 2\n  %x = add i8 3, 3\n")
    );
}

#[test]
fn new_nodes_are_numbered_by_first_use() {
    for (highest, first, second) in [(7u32, 8, 9), (u32::MAX, 0, 1)] {
        let mut module = read(
            &format!("define void @f() {{ ret void }} !{highest} = !{{}}"),
            22,
        );
        let inner = module.intern_node(MdNodeData::tuple([MdValue::Null]));
        let outer = module.reserve_node();
        let cycle = MdNodeData {
            distinct: true,
            ..MdNodeData::tuple([MdValue::Node(outer), MdValue::Node(inner)])
        };
        module.define_node(outer, cycle);
        let attachments =
            module.with_attachment(passloom_ir::Attachments::EMPTY, Symbol::LOOP, Some(outer));
        let function = module.find_global("f").unwrap();
        module
            .update_global(function, |data| data.attachments = attachments)
            .unwrap();
        assert!(text(&module).ends_with(&format!(
            "!{first} = distinct !{{!{first}, !{second}}}\n!{second} = !{{null}}\n"
        )));
        assert!(
            print_global(&module, function)
                .starts_with(b"define void @f() !llvm.loop distinct !{!<...>, !{null}} {")
        );
    }
}

#[test]
fn a_new_record_is_written_in_the_module_s_dialect() {
    for (version, record, declares) in [
        (22, "    #dbg_value(i8 %a, !0, !0, !0)\n", false),
        (
            16,
            "  call void @llvm.dbg.value(metadata i8 %a, metadata !0, metadata !0), !dbg !0\n",
            true,
        ),
    ] {
        let mut module = read("define void @f(i8 %a) { ret void } !0 = !{}", version);
        module.edit_body(module.find_global("f").unwrap(), |editor| {
            let (node, body) = (passloom_ir::MdNode::numbered(0), editor.body());
            let detail = Detail::Debug(DebugRecord {
                kind: DebugKind::Value,
                is_list: false,
                call: None,
            });
            let data = InstData {
                location: Some(node),
                detail,
                ..InstData::new(Opcode::DebugRecord, Type::VOID)
            };
            let operands = [
                node.into(),
                node.into(),
                body.params().next().unwrap().into(),
            ];
            editor.insert(Place::StartOf(body.entry_block()), data, &operands);
        });
        assert!(text(&module).contains(record));
        assert_eq!(
            text(&module).contains("declare void @llvm.dbg.value(metadata, metadata, metadata)"),
            declares
        );
    }
}

#[test]
fn erased_globals_leave_metadata_and_numbers_whole() {
    let mut module = read(
        "@0 = global i8 0  @1 = global i8 1  @2 = global i8 2  !0 = !{ptr @0, ptr @1}",
        22,
    );
    let globals: Vec<_> = module.globals().collect();
    module.replace_global_uses(&[(globals[1], globals[2].into())]);
    module.erase_global(globals[0]);
    module.erase_global(globals[1]);
    assert_eq!(text(&module), "@0 = global i8 2\n\n!0 = !{null, ptr @0}\n");
}

#[test]
fn a_dangling_operand_can_be_shown() {
    let mut module = read("define i8 @f() { %a = add i8 1, 1  ret i8 %a }", 22);
    let id = module.find_global("f").unwrap();
    let insts: Vec<_> = module.body(id).unwrap().all_insts().collect();
    module.edit_body(id, |editor| editor.erase(insts[0]));
    assert_eq!(
        Names::new(module.function(id).unwrap()).instruction(insts[1]),
        "ret i8 %<badref>"
    );
}

#[test]
fn floats_convert_to_and_from_every_format() {
    for &format in FloatFormat::ALL {
        for value in [0.0, -1.5, 1024.0, f64::INFINITY] {
            assert_eq!(float_to_f64(format, float_from_f64(format, value)), value);
        }
    }
    assert_eq!(
        float_from_f64(FloatFormat::Single, 0.1),
        [0.1f32.to_bits().into(), 0]
    );
    assert_eq!(float_from_f64(FloatFormat::X86Fp80, 1.0), [1 << 63, 0x3fff]);
}
