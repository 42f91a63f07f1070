//! Morphs and skins, once for all views, at the finest level that any needs.

use kernels::skin::{Constants, KERNEL};

use crate::renderer::passes::prelude::*;

const USES: Uses =
    &[(IndirectRead, &[Tallies]), (ComputeRead, &[Tallies, Tables, Poses, Chunks]), (ComputeWrite, &[Skinned])];

pub fn record(recorder: &mut Recorder<'_>) {
    recorder.pass(c"skin", USES, |pass| pass.dispatch_indirect(KERNEL, Constants {}, offset_of!(Counters, chunks)));
}
