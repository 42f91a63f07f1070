//! Shares out the skinning budget.

use kernels::plan::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tables]), (ComputeWrite, &[Tallies, Seen, Poses, Chunks])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    recorder.pass(c"plan", USES, |pass| {
        pass.dispatch(KERNEL, Constants {}, [KERNEL.groups(work.frame.job_capacity), 1, 1])
    });
}
