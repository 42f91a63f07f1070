//! Writes the instances, and chooses fur shells.

use kernels::emit::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses = &[
    (IndirectRead, &[Tallies]),
    (ComputeRead, &[Tables, Seen, Poses]),
    (ComputeWrite, &[Tallies, Commands, Instances]),
];

pub fn record(recorder: &mut Recorder<'_>, work: Work<'_>) {
    let kernel = recorder.either(KERNEL, kernels::emit_plain::KERNEL);
    recorder.pass(c"emit", USES, |pass| {
        pass.dispatch_indirect(kernel, Constants { late_view: work.late_view }, offset_of!(Counters, draw_items))
    });
}
