//! Tests each character in each view, and chooses triangles or an impostor.

use kernels::cull::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tables]), (ComputeWrite, &[Tallies, Seen])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    let rows = work.frame.row_count;
    let rows_each = (rows / (INVOCATIONS / 4)).clamp(1, 32);
    let kernel = recorder.either(KERNEL, kernels::cull_plain::KERNEL);
    recorder.pass(c"cull", USES, |pass| {
        pass.dispatch(
            kernel,
            Constants { rows_each, is_admitting: 0 },
            [kernel.groups(rows.div_ceil(rows_each)), 1, 1],
        );
        if work.frame.limits_jobs != 0 {
            pass.dispatch(
                kernel,
                Constants { rows_each: 1, is_admitting: 1 },
                [kernel.groups(rows.min(INVOCATIONS)), 1, 1],
            );
        }
    });
}
