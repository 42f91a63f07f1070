//! What every pass uses.

pub(super) use std::mem::offset_of;

pub(super) use crate::{
    gpu::Access::*,
    renderer::{
        frame::{Recorder, Resource::*, Uses, Work},
        pipelines::kernels,
        records::{self, Counters},
    },
};

/// Enough to keep a large GPU busy.
pub(super) const INVOCATIONS: u32 = 1 << 16;
/// The arguments of an indirect dispatch, and the length of its list, before anything is added.
pub(super) const NO_GROUPS: [u32; 4] = [0, 1, 1, 0];
