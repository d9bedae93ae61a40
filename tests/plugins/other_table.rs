//! A plugin as another release of the ABI would have built it. The name of the library that this
//! file is built as says how that release's table differs from ours.

#![allow(
    unsafe_code,
    dead_code,
    reason = "it stands in for the SDK's side of the boundary"
)]

use std::ptr::{self, NonNull};

use abi_stable::StableAbi;
use abi_stable::prefix_type::PrefixTypeTrait;
use passloom_abi::slots::{basics, running, types};
use passloom_abi::*;

#[repr(C)]
#[derive(StableAbi)]
struct Shorter(usize, basics::Table, running::Table);

#[repr(C)]
#[derive(StableAbi)]
struct Reordered(usize, basics::Table, types::Table);

/// A descriptor from before the fields for options were added.
#[repr(C)]
#[derive(StableAbi)]
struct ShorterDescriptor {
    size: usize,
    name: Text,
    required: bool,
    run: RunPass,
}

// SAFETY: its name is static, and nothing is written.
unsafe impl Sync for ShorterDescriptor {}

/// `shorter_table`, `longer_table` or `reordered_table`, by its first letter.
const VARIANT: u8 = env!("CARGO_CRATE_NAME").as_bytes()[0];

#[repr(C)]
struct Note([u32; 3], [u8; 12], [u32; 2], [u8; 20]);

#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__passloom"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".note.passloom"))]
static NOTE: Note = Note(
    [manifest::OWNER_SIZE, 28, manifest::PASS_NOTE_TYPE],
    manifest::OWNER,
    [
        if VARIANT == b'l' {
            ABI_LEVEL + 1
        } else {
            (size_of::<Shorter>() / size_of::<usize>() - 1) as u32
        },
        PassKind::Function.code(),
    ],
    *b"other\x001.0.0\0other\0\0\0",
);

static DESCRIPTOR: ShorterDescriptor = ShorterDescriptor {
    size: size_of::<ShorterDescriptor>(),
    name: Text::from_static("other"),
    required: false,
    run: RunPass(Some(run)),
};

#[abi_stable::export_root_module]
fn root() -> RootRef {
    let host_api = if VARIANT == b'r' {
        Reordered::LAYOUT
    } else {
        Shorter::LAYOUT
    };
    Root {
        host_api,
        pass_descriptor: ShorterDescriptor::LAYOUT,
        pass_at,
    }
    .leak_into_prefix()
}

extern "C" fn pass_at(index: u32) -> *const Opaque {
    if index == 0 {
        ptr::from_ref(&DESCRIPTOR).cast()
    } else {
        ptr::null()
    }
}

unsafe extern "C" fn run(context: *mut Context, _: *const Opaque) {
    // SAFETY: the host lends the context for this call.
    unsafe { Caller::new(NonNull::new_unchecked(context)) }
        .statistic_add("seen-by-old-plugin".into(), 1);
}
