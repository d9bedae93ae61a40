//! Passes that go wrong in every way, each after an edit that must not survive.

#![allow(unsafe_code, reason = "going wrong is the purpose")]

use std::hint::black_box;

use passloom_sdk::prelude::*;

#[options]
struct Options {
    /// What goes wrong.
    how: How,
    /// The function on which it does; without one, on all.
    victim: Option<String>,
}

#[options]
enum How {
    #[default]
    Error,
    Panic,
    InvalidIr,
    StaleHandle,
    ForeignHandle,
    MadeUpHandle,
    EditAnother,
    Segfault,
    SegfaultOnOwnThread,
    Abort,
    OverflowStack,
    Hang,
    Exit,
    QuickExit,
    Print,
}

/// Goes wrong on one function.
#[pass(plugin = "misbehave", version = "0.6.6")]
fn misbehave(function: Function, options: &Options) -> Result {
    function.entry().set_name("touched");
    if options
        .victim
        .as_ref()
        .is_some_and(|victim| *victim != function.name())
    {
        return Ok(());
    }
    let first = function.instructions()[0];
    let in_main = || {
        function
            .module()
            .function("main")
            .expect("there is a main")
            .instructions()[0]
    };
    match options.how {
        How::Error => return Err("it gave up".into()),
        How::Panic => panic!("it lost its nerve"),
        How::InvalidIr => function.entry().terminator().erase(),
        How::StaleHandle => {
            let copy = Builder::before(first).copy(first);
            copy.erase();
            copy.opcode();
        }
        How::ForeignHandle => first.set_operand(0, in_main()),
        How::MadeUpHandle => {
            // SAFETY: a handle is plain numbers, which the host checks.
            let made_up: Value = unsafe { std::mem::transmute_copy(&[0x25u8; 32]) };
            made_up.name();
        }
        How::EditAnother => in_main().set_name("touched"),
        How::Segfault => segfault(),
        How::SegfaultOnOwnThread => drop(std::thread::spawn(segfault).join()),
        How::Abort => std::process::abort(),
        How::OverflowStack => count_by("depth", recurse(0)),
        How::Hang => {
            println!("hanging");
            loop {
                std::thread::park();
            }
        }
        // SAFETY: there is nothing to uphold. Rust's own `exit` would let only one thread through.
        How::Exit => unsafe { exit(0) },
        // SAFETY: there is nothing to uphold.
        How::QuickExit => unsafe { quick_exit(0) },
        How::Print => println!("noise"),
    }
    Ok(())
}

/// The same, as a module pass.
#[pass(plugin = "misbehave", version = "0.6.6")]
fn misbehave_module(module: Module, options: &Options) -> Result {
    module.add_variable(Variable::private("touched", Type::int(8).zero()));
    module
        .selected_functions()
        .into_iter()
        .try_for_each(|function| misbehave(function, options))
}

unsafe extern "C" {
    fn exit(status: i32) -> !;
    fn quick_exit(status: i32) -> !;
}

#[used]
#[unsafe(link_section = ".init_array")]
static WHEN_LOADED: extern "C" fn() = {
    extern "C" fn when_loaded() {
        if std::env::var_os("CRASH_WHEN_LOADED").is_some() {
            segfault();
        }
        if std::env::var_os("EXIT_WHEN_LOADED").is_some() {
            // SAFETY: there is nothing to uphold.
            unsafe { exit(0) }
        }
    }
    when_loaded
};

fn segfault() {
    // SAFETY: none. The first page is never mapped.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(1) }
}

fn recurse(depth: usize) -> usize {
    let frame = black_box([depth; 64]);
    if black_box(true) {
        recurse(depth + 1) + black_box(frame)[0]
    } else {
        0
    }
}
