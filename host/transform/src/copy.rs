//! Copying blocks, within a function or to another: the heart of cloning, inlining and outlining.

use cranelift_entity::EntityRef;
use passloom_ir::{
    Attachment, Attachments, Block, DebugKind, Detail, Editor, Flags, Function, Inst, InstData,
    MdNode, MdNodeData, MdValue, Opcode, Place, Symbol, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::debug_info::{Destination, Rehoming, outermost_scope};
use crate::line_zero;

const SPARE: usize = 8;

/// What stands for each instruction, parameter and block in a copy.
pub type Correspondence = FxHashMap<Value, Value>;

/// What to copy, and where.
pub struct CopyPlan<'a> {
    /// The function that has the blocks, as it was before the copy.
    pub source: Function<'a>,
    /// The blocks, each once.
    pub blocks: &'a [Block],
    /// The block that the copies go before; `None` puts them last.
    pub before: Option<Block>,
    /// Whether the copy runs as part of another call than the original does.
    pub is_inlined: bool,
    /// The location of the call that the copy replaces.
    pub inlined_at: Option<MdNode>,
}

enum DebugInfo<'a> {
    Kept,
    Moved(Rehoming<'a>),
    Dropped,
}

struct Copier<'a> {
    plan: &'a CopyPlan<'a>,
    is_local: bool,
    debug_info: DebugInfo<'a>,
    /// For a call that has no location but needs one.
    fallback_location: Option<MdNode>,
    /// The kinds of attachment that do not hold in the copy.
    dropped_kinds: Vec<Symbol>,
    /// The copy of each distinct node that stands for a loop or an assignment.
    identities: FxHashMap<MdNode, MdNode>,
}

/// Copies blocks into the function of `editor`, and adds them and their instructions to `map`.
///
/// The error is an instruction with an operand from another function, for which nothing stands.
pub fn copy_blocks(
    editor: &mut Editor<'_>,
    plan: &CopyPlan<'_>,
    map: &mut Correspondence,
) -> Result<(), Inst> {
    let source = plan.source;
    let mut copier = Copier::new(editor.function(), plan);
    let keeps_records = !matches!(copier.debug_info, DebugInfo::Dropped);
    let originals = |block| {
        source
            .body
            .insts_and_records(block)
            .filter(move |&inst| keeps_records || !source.is_record(inst))
    };

    let (insts, slots) = (plan.blocks.iter().flat_map(|&block| originals(block)))
        .fold((0, 0), |(insts, slots), inst| {
            (insts + 1, slots + source.operands(inst).len())
        });
    // A few more nearly always follow, to lead into the copy and out of it.
    editor.reserve(plan.blocks.len() + SPARE, insts + SPARE, slots + 2 * SPARE);
    map.reserve(plan.blocks.len() + insts);

    // Ids are given out in order, so every copy has its id before the first is made.
    let mut ids = (editor.body().inst_id_bound()..).map(Inst::new);
    for &block in plan.blocks {
        map.insert(block.into(), editor.insert_block(plan.before).into());
        map.extend(
            originals(block)
                .zip(&mut ids)
                .map(|(inst, copy)| (Value::from(inst), Value::from(copy))),
        );
    }
    for &block in plan.blocks {
        let target = map[&block.into()];
        let place = Place::EndOf(target.as_block().expect("a block stands for a block"));
        editor.set_name(
            target,
            source.local_name(block.into()).map_or(&[], |name| name),
        );
        for inst in originals(block) {
            let operands = copier.operands(inst, map).ok_or(inst)?;
            let copy = editor.insert(place, copier.record(inst), &operands);
            editor.set_name(
                copy.into(),
                source.local_name(inst.into()).map_or(&[], |name| name),
            );
        }
    }
    Ok(())
}

impl<'a> Copier<'a> {
    fn new(target: Function<'_>, plan: &'a CopyPlan<'a>) -> Self {
        let source = plan.source;
        let module = source.module;
        let is_local = source.id == target.id && !plan.is_inlined;
        let destination = match (
            source.subprogram(),
            outermost_scope(target),
            plan.inlined_at,
        ) {
            (Some(_), Some(_), Some(call)) => Some(Destination::InlinedAt(call)),
            (Some(_), Some(subprogram), None) if !plan.is_inlined => {
                Some(Destination::Subprogram(subprogram))
            }
            _ => None,
        };
        let debug_info = match destination {
            _ if is_local => DebugInfo::Kept,
            Some(destination) => DebugInfo::Moved(Rehoming::new(module, destination)),
            None => DebugInfo::Dropped,
        };
        // A scope speaks of one run of its declaration, or else of one call of the function.
        let declares_scope = |inst| {
            let callee = source.call(inst).and_then(|call| call.called_function());
            callee.is_some_and(|callee| {
                module.global_name(callee) == "llvm.experimental.noalias.scope.decl"
            })
        };
        let mut dropped_kinds = Vec::new();
        if plan.is_inlined
            || (is_local
                && plan
                    .blocks
                    .iter()
                    .any(|&block| source.insts(block).any(declares_scope)))
        {
            dropped_kinds.extend(["noalias", "alias.scope"].map(|kind| module.intern(kind)));
        }
        if matches!(debug_info, DebugInfo::Dropped) {
            dropped_kinds.push(Symbol::DI_ASSIGN_ID);
        }
        let fallback_location = plan.inlined_at.or_else(|| line_zero(target));
        Self {
            plan,
            is_local,
            debug_info,
            fallback_location,
            dropped_kinds,
            identities: FxHashMap::default(),
        }
    }

    fn operands(&mut self, inst: Inst, map: &Correspondence) -> Option<SmallVec<[Value; 8]>> {
        let (source, is_local) = (self.plan.source, self.is_local);
        let stand_in = |&value: &Value| match value.is_local() {
            true => map.get(&value).copied().or(is_local.then_some(value)),
            false => Some(value),
        };
        let (data, operands) = (source.inst(inst), source.operands(inst));
        if data.opcode == Opcode::Phi {
            let entries = operands
                .chunks_exact(2)
                .filter(|entry| stand_in(&entry[1]).is_some());
            return entries.flatten().map(stand_in).collect();
        }
        let Detail::Debug(record) = data.detail else {
            return operands.iter().map(stand_in).collect();
        };
        let or_gone =
            |value| stand_in(value).unwrap_or_else(|| source.module.poison(source.type_of(*value)));
        let mut operands: SmallVec<[Value; 8]> = operands.iter().map(or_gone).collect();
        if let (DebugInfo::Moved(rehoming), Some(variable), Some(location)) = (
            &mut self.debug_info,
            operands[0].as_metadata(),
            data.location,
        ) {
            operands[0] = rehoming.variable(variable, location).into();
        }
        if record.kind == DebugKind::Assign
            && let Some(id) = operands[2].as_metadata()
        {
            operands[2] = self.identity(id).into();
        }
        Some(operands)
    }

    fn record(&mut self, inst: Inst) -> InstData {
        let mut data = *self.plan.source.inst(inst);
        data.location = data.location.and_then(|location| self.location(location));
        if data.opcode.is_call() && !self.is_local {
            data.location = data.location.or(self.fallback_location);
        }
        if self.plan.is_inlined {
            // What was an argument may now be the function's own stack.
            data.flags -= Flags::TAIL;
        }
        let module = self.plan.source.module;
        let changes = |attachment: &Attachment| {
            is_identity(attachment) || self.dropped_kinds.contains(&attachment.kind)
        };
        if data.attachments != Attachments::EMPTY
            && module.attachments(data.attachments).iter().any(changes)
        {
            let mut attachments: Vec<Attachment> = module.attachments(data.attachments).to_vec();
            attachments.retain(|attachment| !self.dropped_kinds.contains(&attachment.kind));
            for attachment in &mut attachments {
                if is_identity(attachment) {
                    attachment.node = self.identity(attachment.node);
                }
            }
            data.attachments = module.intern_attachments(&attachments);
        }
        data
    }

    fn location(&mut self, location: MdNode) -> Option<MdNode> {
        match &mut self.debug_info {
            DebugInfo::Kept => Some(location),
            DebugInfo::Moved(rehoming) => Some(rehoming.location(location)),
            DebugInfo::Dropped => None,
        }
    }

    /// A new node for the copy of a loop or an assignment, with the locations in it moved along.
    fn identity(&mut self, original: MdNode) -> MdNode {
        if let Some(&copy) = self.identities.get(&original) {
            return copy;
        }
        let module = self.plan.source.module;
        let (copy, data) = (module.reserve_node(), module.node(original));
        let fields = data.fields.iter().copied().filter_map(|mut field| {
            if let MdValue::Node(node) = &mut field.value {
                if *node == original {
                    *node = copy;
                } else if module.node(*node).kind == Some(Symbol::DI_LOCATION) {
                    *node = self.location(*node)?;
                }
            }
            Some(field)
        });
        module.define_node(
            copy,
            MdNodeData {
                kind: data.kind,
                distinct: true,
                fields: fields.collect(),
            },
        );
        self.identities.insert(original, copy);
        copy
    }
}

/// Whether the node stands for one loop or assignment, so that a copy needs its own.
fn is_identity(attachment: &Attachment) -> bool {
    matches!(attachment.kind, Symbol::LOOP | Symbol::DI_ASSIGN_ID)
}
