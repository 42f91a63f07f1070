//! Orders fur and blended parts from far to near, by a merge sort.

use kernels::sort::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies]), (ComputeWrite, &[Commands])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    // When a crowd has both, the blended parts are in the list of fur.
    let capacity_of = |stream: u32| work.frame.streams[stream as usize].capacity;
    let stream = if capacity_of(records::FUR_STREAM) > 0 { records::FUR_STREAM } else { records::BLENDED_STREAM };
    // Up to a quarter of a million commands, no round merges more than eight runs.
    let rounds = match capacity_of(stream) {
        0..=1 => return,
        2..=64 => 2,
        65..=4096 => 4,
        _ => 6,
    };
    if work.finished_views_with(records::VIEW_HAS_COLOR).next().is_some() {
        let groups = work.in_each_view(KERNEL.groups(capacity_of(stream).min(INVOCATIONS)));
        recorder.pass(c"sort", USES, |pass| {
            for round in 0..rounds {
                pass.dispatch(KERNEL, Constants { late_view: work.late_view, stream, round, rounds }, groups);
            }
        });
    }
}
