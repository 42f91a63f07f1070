//! Writes far characters into the visibility buffer.

use kernels::impostors::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies, Tables, Seen, Poses, Pyramid]), (ComputeWrite, &[Visibility])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    if work.finished_views_with(records::VIEW_DRAWS_IMPOSTORS).next().is_none() {
        return;
    }
    // Without 64-bit atomics, one run finds the depths and a second leaves the ids.
    let (kernel, runs) = if recorder.can_run(KERNEL) { (KERNEL, 1) } else { (kernels::impostors_32::KERNEL, 2) };
    let (rows, views) = (work.frame.row_count.min(4 * INVOCATIONS), work.views().len() as u32);
    recorder.pass(c"impostors", USES, |pass| {
        for writes_ids in 0..runs {
            let constants = Constants { late_view: work.late_view, writes_ids, is_large: 0 };
            pass.dispatch(kernel, constants, [kernel.groups(rows), views, (INVOCATIONS / rows.max(1)).clamp(1, 8)]);
            if work.frame.limits_jobs != 0 {
                pass.dispatch(kernel, Constants { is_large: 1, ..constants }, [rows.min(128), views, 8]);
            }
        }
    });
}
