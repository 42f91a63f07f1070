//! Tests each mesh against the pyramid.

use kernels::occlude::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses =
    &[(IndirectRead, &[Tallies]), (ComputeRead, &[Tables, Poses, Pyramid]), (ComputeWrite, &[Tallies, Seen])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    recorder.pass(c"occlude", USES, |pass| {
        pass.dispatch_indirect(KERNEL, Constants { view: work.late_view }, offset_of!(Counters, draw_items))
    });
}
