//! The frame's compute passes, in order. Each is named as its shader is, and says what it reads and writes.

use std::{ffi::CStr, mem::offset_of};

use super::{
    pipelines::spirv,
    records::{self, Counters},
};
use crate::gpu::Access::{
    self, ComputeRead, ComputeWrite, DrawRead, HostRead, IndirectRead, TransferRead, TransferWrite,
};
use Resource::*;

#[derive(Clone, Copy)]
pub(super) enum Resource {
    /// Everything that the host uploads.
    Tables,
    Tallies,
    /// Jobs and sightings.
    Seen,
    Poses,
    Chunks,
    Skinned,
    /// The commands in slots, and the listed ones.
    Commands,
    /// The small parts too.
    Instances,
    Visibility,
    Readback,
}

pub(super) const RESOURCES: usize = Readback as usize + 1;

pub(super) type Uses = &'static [(Resource, Access)];

pub(super) enum Dispatch {
    /// This many groups. Zero skips the pass.
    Groups(fn(&records::Frame) -> u32),
    /// As many as an earlier pass asked for, at this offset in the counters.
    Indirect(usize),
    /// The steps of a bitonic sort of the fur and blended streams.
    Sort,
}

pub(super) struct Pass {
    pub name: &'static CStr,
    pub spirv: &'static [u8],
    pub dispatch: Dispatch,
    pub uses: Uses,
}

impl Pass {
    pub fn needs_64_bit_atomics(&self) -> bool {
        self.uses.iter().any(|(resource, _)| matches!(resource, Visibility))
    }
}

pub(super) const UPLOAD: Uses =
    &[(Tables, TransferWrite), (Tallies, TransferWrite), (Commands, TransferWrite), (Visibility, TransferWrite)];

pub(super) const PASSES: &[Pass] = &[
    Pass {
        name: c"cull",
        spirv: spirv!("cull"),
        dispatch: Dispatch::Groups(|frame| frame.row_count.div_ceil(64)),
        uses: &[(Tables, ComputeRead), (Tallies, ComputeWrite), (Seen, ComputeWrite)],
    },
    Pass {
        name: c"sample",
        spirv: spirv!("sample"),
        dispatch: Dispatch::Indirect(offset_of!(Counters, jobs)),
        uses: &[
            (Tallies, IndirectRead),
            (Tallies, ComputeRead),
            (Tables, ComputeRead),
            (Seen, ComputeRead),
            (Poses, ComputeWrite),
        ],
    },
    Pass {
        name: c"palette",
        spirv: spirv!("palette"),
        dispatch: Dispatch::Indirect(offset_of!(Counters, jobs)),
        uses: &[
            (Tallies, IndirectRead),
            (Tallies, ComputeRead),
            (Tables, ComputeRead),
            (Seen, ComputeRead),
            (Poses, ComputeWrite),
        ],
    },
    Pass {
        name: c"plan",
        spirv: spirv!("plan"),
        dispatch: Dispatch::Groups(|frame| frame.row_count.div_ceil(32)),
        uses: &[
            (Tables, ComputeRead),
            (Seen, ComputeRead),
            (Tallies, ComputeWrite),
            (Poses, ComputeWrite),
            (Chunks, ComputeWrite),
        ],
    },
    Pass {
        name: c"skin",
        spirv: spirv!("skin"),
        dispatch: Dispatch::Indirect(offset_of!(Counters, chunks)),
        uses: &[
            (Tallies, IndirectRead),
            (Tallies, ComputeRead),
            (Tables, ComputeRead),
            (Poses, ComputeRead),
            (Chunks, ComputeRead),
            (Skinned, ComputeWrite),
        ],
    },
    Pass {
        name: c"count",
        spirv: spirv!("count"),
        dispatch: Dispatch::Indirect(offset_of!(Counters, sightings)),
        uses: &[
            (Tallies, IndirectRead),
            (Tallies, ComputeRead),
            (Tables, ComputeRead),
            (Seen, ComputeRead),
            (Poses, ComputeRead),
            (Commands, ComputeWrite),
        ],
    },
    Pass {
        name: c"commands",
        spirv: spirv!("commands"),
        dispatch: Dispatch::Groups(|frame| (frame.view_count * frame.slot_count).div_ceil(64)),
        uses: &[(Tables, ComputeRead), (Tallies, ComputeWrite), (Commands, ComputeWrite)],
    },
    Pass {
        name: c"emit",
        spirv: spirv!("emit"),
        dispatch: Dispatch::Indirect(offset_of!(Counters, sightings)),
        uses: &[
            (Tallies, IndirectRead),
            (Tables, ComputeRead),
            (Seen, ComputeRead),
            (Poses, ComputeRead),
            (Tallies, ComputeWrite),
            (Commands, ComputeWrite),
            (Instances, ComputeWrite),
        ],
    },
    Pass {
        name: c"sort",
        spirv: spirv!("sort"),
        dispatch: Dispatch::Sort,
        uses: &[(Tallies, ComputeRead), (Commands, ComputeWrite)],
    },
    Pass {
        name: c"raster",
        spirv: spirv!("raster"),
        dispatch: Dispatch::Indirect(offset_of!(Counters, small_parts)),
        uses: &[
            (Tallies, IndirectRead),
            (Tallies, ComputeRead),
            (Tables, ComputeRead),
            (Seen, ComputeRead),
            (Poses, ComputeRead),
            (Skinned, ComputeRead),
            (Instances, ComputeRead),
            (Visibility, ComputeWrite),
        ],
    },
    Pass {
        name: c"capture",
        spirv: spirv!("capture"),
        dispatch: Dispatch::Groups(|frame| if frame.captured_row == records::NONE { 0 } else { 64 }),
        uses: &[
            (Tallies, ComputeRead),
            (Tables, ComputeRead),
            (Seen, ComputeRead),
            (Poses, ComputeRead),
            (Skinned, ComputeRead),
            (Readback, ComputeWrite),
        ],
    },
];

pub(super) const READ_BACK: Uses = &[(Tallies, TransferRead), (Readback, TransferWrite)];

/// What the host's render passes, and then the host itself, will read.
pub(super) const DRAW: Uses = &[
    (Commands, IndirectRead),
    (Tallies, IndirectRead),
    (Tables, DrawRead),
    (Seen, DrawRead),
    (Poses, DrawRead),
    (Skinned, DrawRead),
    (Instances, DrawRead),
    (Visibility, DrawRead),
    (Readback, HostRead),
];
