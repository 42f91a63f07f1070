//! Orders fur and blended parts from far to near, by a bitonic sort.

use kernels::sort::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies]), (ComputeWrite, &[Commands])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    let sorted = if work.frame.mixes_fur == 0 {
        &[records::FUR_STREAM, records::BLENDED_STREAM][..]
    } else {
        &[records::FUR_STREAM]
    };
    let lists = sorted.iter().map(|&stream| (stream, work.frame.streams[stream as usize].capacity));
    if work.finished_views_with(records::VIEW_HAS_COLOR).next().is_none() || lists.clone().all(|(_, length)| length < 2)
    {
        return;
    }
    recorder.pass(c"sort", USES, |pass| {
        for (stream, length) in lists {
            // An invocation takes a pair.
            let groups = work.in_each_view(KERNEL.groups(length.div_ceil(2)));
            for stage in 1..=length.next_power_of_two().ilog2() {
                for gap in (0..stage).rev() {
                    pass.dispatch(
                        KERNEL,
                        Constants { late_view: work.late_view, stream, run: 1 << stage, gap: 1 << gap },
                        groups,
                    );
                }
            }
        }
    });
}
