//! Turns each slot's count into a draw command.

use kernels::commands::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tables]), (ComputeWrite, &[Tallies, Commands])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    let groups = work.in_each_view(KERNEL.groups(work.frame.slot_count));
    recorder.pass(c"commands", USES, |pass| pass.dispatch(KERNEL, Constants { late_view: work.late_view }, groups));
}
