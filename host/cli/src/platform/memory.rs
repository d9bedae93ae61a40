//! The allocator, and what happens when it fails.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;

use libmimalloc_sys as mi;

use super::processes::address_space_limit;
use super::signals::run_out_of_memory;

/// mimalloc. It never returns null: the process says that memory has run out, and ends.
pub struct Allocator;

/// Every block of mimalloc's is aligned this far, and those that ask for no more come faster.
const PLAIN_ALIGNMENT: usize = 8;
/// The size of the largest block that mimalloc keeps in pages of 64 KiB.
const MOST_POOLED: usize = 10 << 10;
/// The option `arena_reserve`, in KiB, which the bindings do not name.
const ARENA_RESERVE: mi::mi_option_t = 23;

/// mimalloc reserves address space a GiB at a time. Under `ulimit -v` that can leave none for stacks
/// and plugins. This runs before `main`, and so before the first allocation.
#[used]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static RESERVE_IN_PROPORTION: extern "C" fn() = {
    extern "C" fn reserve_in_proportion() {
        let kibibytes = (address_space_limit() / 32).min(1 << 30) >> 10;
        // SAFETY: no other thread runs yet, and the call takes no pointers.
        unsafe { mi::mi_option_set(ARENA_RESERVE, kibibytes as _) };
    }
    reserve_in_proportion
};

// SAFETY: each method hands its caller's promises on to the allocator that the block's size stands for.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        granted(unsafe {
            match layout.align() {
                _ if is_unpooled(layout.size()) => System.alloc(layout).cast(),
                ..=PLAIN_ALIGNMENT => mi::mi_malloc(layout.size()),
                alignment => mi::mi_malloc_aligned(layout.size(), alignment),
            }
        })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        granted(unsafe {
            match layout.align() {
                _ if is_unpooled(layout.size()) => System.alloc_zeroed(layout).cast(),
                ..=PLAIN_ALIGNMENT => mi::mi_zalloc(layout.size()),
                alignment => mi::mi_zalloc_aligned(layout.size(), alignment),
            }
        })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block is this allocator's, with this layout.
        granted(unsafe {
            match (is_unpooled(layout.size()), is_unpooled(size)) {
                (true, true) => System.realloc(block, layout, size).cast(),
                (false, false) if layout.align() <= PLAIN_ALIGNMENT => {
                    mi::mi_realloc(block.cast(), size)
                }
                _ => {
                    let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    block.copy_to_nonoverlapping(new, size.min(layout.size()));
                    self.dealloc(block, layout);
                    new.cast()
                }
            }
        })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that the block is this allocator's, with this layout.
        unsafe {
            match is_unpooled(layout.size()) {
                true => System.dealloc(block, layout),
                false => mi::mi_free(block.cast()),
            }
        }
    }
}

/// Asks for huge pages for about the next `size` bytes that are allocated. They save most of the time
/// of page faults, but would double the memory of a small run.
pub fn expect_allocations(size: usize) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        // mimalloc fills its arena from the bottom up, so a new block shows how far it has got.
        let block = Vec::<u8>::with_capacity(MOST_POOLED);
        let start = block.as_ptr().map_addr(|at| at.next_multiple_of(HUGE_PAGE));
        // SAFETY: it is only a hint, which changes no contents and is refused for unmapped addresses.
        unsafe { libc::madvise(start.cast_mut().cast(), size, libc::MADV_HUGEPAGE) };
    }
}

/// Whether a block is the system's business. mimalloc would set aside 512 KiB or more for each such
/// size on each thread.
#[inline]
fn is_unpooled(size: usize) -> bool {
    size > MOST_POOLED
}

#[inline]
fn granted(block: *mut c_void) -> *mut u8 {
    if block.is_null() {
        run_out_of_memory();
    }
    block.cast()
}
