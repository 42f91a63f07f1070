//! Counts the instances in each command slot.

use kernels::count::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses =
    &[(IndirectRead, &[Tallies]), (ComputeRead, &[Tallies, Tables, Seen, Poses]), (ComputeWrite, &[Commands])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    recorder.pass(c"count", USES, |pass| {
        pass.dispatch_indirect(KERNEL, Constants { late_view: work.late_view }, offset_of!(Counters, draw_items))
    });
}
