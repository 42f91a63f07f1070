//! Poses the characters that have modifiers.

use kernels::modify::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies, Tables, Seen, Poses]), (ComputeWrite, &[Poses])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>, has_modified: bool) {
    let groups = [KERNEL.groups(work.frame.row_count.min(INVOCATIONS)), work.frame.pose_count, 1];
    if has_modified {
        recorder.pass(c"modify", USES, |pass| pass.dispatch(KERNEL, Constants { rider_level: 0 }, groups));
    }
}
