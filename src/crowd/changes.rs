//! Remembers when each row last changed, so that any number of renderers can each catch up from their own revision.

use std::ops::Range;

const PAGE_ROWS: usize = 16;

/// Counts a crowd's changes. Zero comes before all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Revision(pub u64);

#[derive(Default)]
pub(crate) struct Changes {
    pages: Vec<Revision>,
    latest: Revision,
}

impl Changes {
    #[inline]
    pub fn mark(&mut self, row: usize, revision: Revision) {
        if row / PAGE_ROWS >= self.pages.len() {
            self.pages.resize(row / PAGE_ROWS + 1, Revision::default());
        }
        self.pages[row / PAGE_ROWS] = revision;
        self.latest = revision;
    }

    /// Runs of rows that include every one changed after `seen`.
    pub fn since(&self, seen: Revision, row_count: usize) -> impl Iterator<Item = Range<usize>> + '_ {
        let pages = if self.latest > seen { &self.pages[..] } else { &[] };
        let mut next = 0;
        pages.chunk_by(move |a, b| (*a > seen) == (*b > seen)).filter_map(move |run| {
            let start = next;
            next += run.len() * PAGE_ROWS;
            (run[0] > seen).then(|| start..next.min(row_count))
        })
    }
}
