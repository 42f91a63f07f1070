//! Poses the impostors past the detail limit that no baked pose can show.

use kernels::far_pose::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies, Tables, Seen]), (ComputeWrite, &[Poses])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    let groups = KERNEL.groups(work.frame.impostor_pose_capacity.min(INVOCATIONS));
    if groups > 0 {
        recorder
            .pass(c"far_pose", USES, |pass| pass.dispatch(KERNEL, Constants {}, [groups, work.frame.pose_count, 1]));
    }
}
