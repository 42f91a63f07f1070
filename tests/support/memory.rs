//! Counts the heap for each thread, so that tests running side by side do not disturb each other.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

thread_local! {
    static HELD_AND_PEAK: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
    static CALLS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(change: isize) {
    let (held, peak) = HELD_AND_PEAK.get();
    let held = held.wrapping_add(change);
    HELD_AND_PEAK.set((held, peak.max(held)));
    CALLS.set(CALLS.get() + 1);
}

// SAFETY: every call goes to the system's allocator unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: the caller's promise is the same.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

/// The bytes that this thread has allocated, less those that it has freed.
pub fn held() -> isize {
    HELD_AND_PEAK.get().0
}

/// How often this thread has allocated or freed.
pub fn calls() -> u64 {
    CALLS.get()
}

/// Runs `work`, and also returns the most bytes that it held at once.
pub fn peak<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let before = held();
    HELD_AND_PEAK.set((before, before));
    (work(), HELD_AND_PEAK.get().1.abs_diff(before) as u64)
}
