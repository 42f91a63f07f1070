//! Shares work among threads that end with it.
//!
//! No pool stays behind in the host's process. And a task may wait for another's result, which can deadlock a pool that
//! steals work.
#![forbid(unsafe_code)]

use std::{
    num::NonZero,
    panic::resume_unwind,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

pub(crate) fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

static HELPERS: AtomicUsize = AtomicUsize::new(0);

/// Counts a helping thread, so that maps inside maps do not multiply them.
struct Seat;

impl Seat {
    /// There are some to spare, since a helper may be waiting.
    fn take(threads: usize) -> Option<Self> {
        HELPERS.fetch_update(Relaxed, Relaxed, |taken| (taken / 2 < threads).then_some(taken + 1)).ok().map(|_| Self)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        HELPERS.fetch_sub(1, Relaxed);
    }
}

/// Starts the items in order, on this thread and up to `threads - 1` others.
pub(crate) fn map<T: Sync, R: Send>(threads: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_one = || {
        let index = next.fetch_add(1, Relaxed);
        Some((index, work(items.get(index)?)))
    };
    let drain = || std::iter::from_fn(take_one).collect::<Vec<_>>();
    let mut done = thread::scope(|scope| {
        let start_helper = |_| {
            let seat = Seat::take(threads)?;
            thread::Builder::new().name("throng".into()).spawn_scoped(scope, move || (drain(), drop(seat)).0).ok()
        };
        let helpers: Vec<_> = (1..threads.min(items.len())).map_while(start_helper).collect();
        let mut done = drain();
        done.extend(helpers.into_iter().flat_map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic))));
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
