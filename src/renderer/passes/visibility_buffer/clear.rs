//! Empties the part of the visibility buffer that is in use.

use kernels::clear::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[(ComputeRead, &[Tallies]), (ComputeWrite, &[Visibility])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    if work.views().iter().any(|view| view.flags & (records::VIEW_RASTERS | records::VIEW_DRAWS_IMPOSTORS) != 0) {
        recorder.pass(c"clear", USES, |pass| {
            pass.dispatch(KERNEL, Constants {}, [KERNEL.groups(INVOCATIONS), work.views().len() as u32, 2])
        });
    }
}
