//! Blends each job's playbacks into its local pose and its morph weights.

use kernels::sample::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(IndirectRead, &[Tallies]), (ComputeRead, &[Tallies, Tables, Seen]), (ComputeWrite, &[Poses])];

pub fn record(recorder: &mut Recorder<'_>) {
    recorder.pass(c"sample", USES, |pass| pass.dispatch_indirect(KERNEL, Constants {}, offset_of!(Counters, jobs)));
}
