//! A module for each compute shader in `shaders/passes`, with its `KERNEL` and its `Constants`. The build writes them.

use std::marker::PhantomData;

use crate::renderer::records;

/// A compute shader whose push constants are `C`.
#[derive(Clone, Copy)]
pub(crate) struct Kernel<C> {
    /// In [`ALL`].
    pub index: usize,
    pub group_size: u32,
    constants: PhantomData<C>,
}

impl<C> Kernel<C> {
    const fn new(index: usize, group_size: u32) -> Self {
        Self { index, group_size, constants: PhantomData }
    }

    /// Enough for this many invocations.
    pub fn groups(&self, invocations: u32) -> u32 {
        invocations.div_ceil(self.group_size)
    }
}

pub(crate) struct KernelCode {
    pub name: &'static str,
    pub spirv: &'static [u8],
    /// If it is only for devices with 64-bit atomics, or only for those without.
    pub atomics_64: Option<bool>,
    /// The same, for subgroup operations.
    pub subgroups: Option<bool>,
}

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
