//! A plugin that spells out its manifest and descriptor. It needs no SDK, so it builds at once.

#[repr(C)]
struct Note([u32; 3], [u8; 12], [u32; 2], [u8; 28]);

#[repr(C)]
pub struct Descriptor {
    size: usize,
    name: &'static [u8; 4],
    name_length: usize,
    required: bool,
    run: extern "C" fn(*mut (), *const ()),
}

#[used]
#[unsafe(link_section = ".note.passloom")]
static NOTE: Note = Note([9, 36, 1], *b"passloom\0\0\0\0", [0, 1], *b"by-hand\x000.3.0\0idle\0Nothing.\0");

static DESCRIPTOR: Descriptor = Descriptor { size: size_of::<Descriptor>(), name: b"idle", name_length: 4, required: false, run };

extern "C" fn run(_: *mut (), _: *const ()) {}

#[unsafe(no_mangle)]
pub extern "C" fn passloom_pass_at(index: u32) -> Option<&'static Descriptor> {
    (index == 0).then_some(&DESCRIPTOR)
}
