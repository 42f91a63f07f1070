//! Applies constraints, and swings springs.

use kernels::springs::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

/// What springs remember is among the assets. Nothing else in a frame reads it, so it counts as a pose.
const USES: Uses = &[(ComputeRead, &[Tallies, Tables, Seen, Poses]), (ComputeWrite, &[Poses])];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>, has_springs: bool) {
    let groups = [KERNEL.groups(work.frame.row_count.min(INVOCATIONS)), 1, 1];
    if has_springs {
        recorder.pass(c"springs", USES, |pass| pass.dispatch(KERNEL, Constants {}, groups));
    }
}
