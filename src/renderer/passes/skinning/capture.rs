//! Copies one character's posed vertices to where the CPU can read them.

use kernels::capture::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies, Tables, Seen, Poses, Skinned]), (ComputeWrite, &[Readback])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    if work.late_view == records::NONE && work.frame.captured_row != records::NONE {
        recorder.pass(c"capture", USES, |pass| {
            pass.dispatch(KERNEL, Constants {}, [KERNEL.groups(INVOCATIONS / 16), 1, 1])
        });
    }
}
