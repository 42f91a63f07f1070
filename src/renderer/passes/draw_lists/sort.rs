//! Orders fur, blended parts and outlines from far to near, by a merge sort.

use kernels::sort::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies]), (ComputeWrite, &[Commands])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    let in_color = || work.finished_views_with(records::VIEW_HAS_COLOR | records::VIEW_HAS_OPAQUE_FUR);
    let all_mix = in_color().all(|(_, view)| view.flags & records::VIEW_MIXES_FUR != 0);
    let blended = (!all_mix).then_some(records::BLENDED_STREAM);
    for stream in [records::FUR_STREAM, records::OUTLINE_STREAM].into_iter().chain(blended) {
        if in_color().next().is_some() {
            sort(recorder, work, stream);
        }
    }
}

fn sort(recorder: &mut Recorder<'_>, work: Work<'_>, stream: u32) {
    let capacity = work.frame.streams[stream as usize].capacity;
    // Up to a quarter of a million commands, no round merges more than eight runs.
    let rounds = match capacity {
        0..=1 => return,
        2..=64 => 2,
        65..=4096 => 4,
        _ => 6,
    };
    let groups = work.in_each_view(KERNEL.groups(capacity.min(INVOCATIONS)));
    recorder.pass(c"sort", USES, |pass| {
        for round in 0..rounds {
            pass.dispatch(KERNEL, Constants { late_view: work.late_view, stream, round, rounds }, groups);
        }
    });
}
