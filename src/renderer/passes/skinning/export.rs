//! Skins the characters that the host has asked for, into a buffer of their own.

use kernels::export::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies, Tables, Seen, Poses]), (ComputeWrite, &[Exported])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    if work.frame.export_count > 0 {
        recorder.pass(c"export", USES, |pass| pass.dispatch(KERNEL, Constants {}, [work.frame.job_capacity, 1, 1]));
    }
}
