//! Poses the impostors that no baked pose can show.

use kernels::far_pose::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies, Tables, Seen]), (ComputeWrite, &[Poses])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    let groups = KERNEL.groups(work.frame.row_count.min(INVOCATIONS));
    if work.views().iter().any(|view| view.flags & records::VIEW_DRAWS_IMPOSTORS != 0) {
        recorder
            .pass(c"far_pose", USES, |pass| pass.dispatch(KERNEL, Constants {}, [groups, work.frame.pose_count, 1]));
    }
}
