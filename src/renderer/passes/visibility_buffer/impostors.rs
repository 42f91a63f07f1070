//! Writes far characters into the visibility buffer.

use kernels::impostors::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies, Tables, Seen, Poses, Pyramid]), (ComputeWrite, &[Visibility])];

const SLICES: u32 = 8;

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    if work.finished_views_with(records::VIEW_DRAWS_IMPOSTORS).next().is_none() {
        return;
    }
    // Without 64-bit atomics, one run finds the depths and a second leaves the ids.
    let (kernel, runs) = if recorder.can_run(KERNEL) { (KERNEL, 1) } else { (kernels::impostors_32::KERNEL, 2) };
    let shares = work.frame.row_count.saturating_mul(records::IMPOSTOR_SHARES).min(4 * INVOCATIONS);
    let in_slices = |groups: u32| [groups.div_ceil(SLICES), work.views().len() as u32, SLICES];
    recorder.pass(c"impostors", USES, |pass| {
        for writes_ids in 0..runs {
            let constants = Constants { late_view: work.late_view, writes_ids, is_large: 0 };
            pass.dispatch(kernel, constants, in_slices(kernel.groups(shares)));
            if work.frame.limits_jobs != 0 {
                pass.dispatch(kernel, Constants { is_large: 1, ..constants }, in_slices(shares.min(1024)));
            }
        }
    });
}
