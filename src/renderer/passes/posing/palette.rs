//! Takes each job's pose to model space, and makes its joint matrices.

use kernels::palette::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(IndirectRead, &[Tallies]), (ComputeRead, &[Tallies, Tables, Seen]), (ComputeWrite, &[Poses])];

pub fn record(recorder: &mut Recorder<'_>) {
    recorder.pass(c"palette", USES, |pass| pass.dispatch_indirect(KERNEL, Constants {}, offset_of!(Counters, jobs)));
}
