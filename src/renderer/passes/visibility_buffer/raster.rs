//! Writes small triangles into the visibility buffer.

use kernels::raster::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[
    (IndirectRead, &[Tallies]),
    (ComputeRead, &[Tallies, Tables, Seen, Poses, Skinned, Instances]),
    (ComputeWrite, &[Visibility]),
];

pub fn record(recorder: &mut Recorder<'_>) {
    if recorder.can_run(KERNEL) {
        recorder.pass(c"raster", USES, |pass| {
            pass.dispatch_indirect(KERNEL, Constants {}, offset_of!(Counters, small_parts))
        });
    }
}
