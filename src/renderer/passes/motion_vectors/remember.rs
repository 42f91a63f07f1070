//! Keeps each row's transform and playbacks, for motion vectors.

use kernels::remember::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tables]), (ComputeWrite, &[Seen])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    if work.frame.pose_count == 2 {
        recorder.pass(c"remember", USES, |pass| {
            pass.dispatch(KERNEL, Constants {}, [KERNEL.groups(work.frame.row_count), 1, 1])
        });
    }
}
