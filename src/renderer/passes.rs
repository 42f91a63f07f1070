//! The frame's compute passes, in order. Each is named as its shader is, and says what it reads and writes.

use std::{ffi::CStr, mem::offset_of};

use super::{
    pipelines::spirv,
    records::{self, Counters, PYRAMID_LEVELS, VIEW_DRAWS_IMPOSTORS, VIEW_OCCLUDES, VIEW_RASTERS},
    stream::Stream,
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
    /// Jobs, sightings, impostors, past transforms, and what each view found hidden.
    Seen,
    Poses,
    Chunks,
    Skinned,
    /// The commands in slots, and the listed ones.
    Commands,
    /// The small parts too.
    Instances,
    Visibility,
    Pyramid,
    Readback,
}

pub(super) const RESOURCES: usize = Readback as usize + 1;

pub(super) type Uses = &'static [(Resource, Access)];

/// The arguments of an indirect dispatch, and the length of its list, before anything is added.
pub(super) const NO_GROUPS: [u32; 4] = [0, 1, 1, 0];
/// Enough to keep a large GPU busy.
const INVOCATIONS: u32 = 1 << 16;

/// The phase being recorded.
#[derive(Clone, Copy)]
pub(super) struct Work<'a> {
    pub frame: &'a records::Frame,
    pub late_view: Option<u32>,
}

impl Work<'_> {
    fn views(&self) -> &[records::View] {
        &self.frame.views
            [self.late_view.map_or(0..self.frame.view_count as usize, |view| view as usize..view as usize + 1)]
    }

    fn any_view(&self, flags: u32) -> bool {
        self.views().iter().any(|view| view.flags & flags != 0)
    }

    /// A row of groups for each view.
    fn in_each_view(&self, groups: u32) -> Step {
        Step { constants: [0; 3], groups: [groups, self.views().len() as u32, 1] }
    }
}

/// One dispatch, with the last three words of `Pass` in `shaders/work.glsl`.
pub(super) struct Step {
    pub constants: [u32; 3],
    pub groups: [u32; 3],
}

impl Step {
    fn of(groups: u32) -> Self {
        Self { constants: [0; 3], groups: [groups, 1, 1] }
    }
}

type Run<'a> = &'a mut dyn FnMut(Step);

pub(super) enum Dispatch {
    /// Calls back with each dispatch.
    Steps(fn(Work<'_>, Run<'_>)),
    /// As many groups as an earlier pass asked for, at this offset in the counters.
    Indirect(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum When {
    Early,
    Late,
    Both,
}

pub(super) struct Pass {
    pub name: &'static CStr,
    pub spirv: &'static [u8],
    /// If it is only for devices with 64-bit atomics, or only for those without.
    pub atomics_64: Option<bool>,
    when: When,
    pub dispatch: Dispatch,
    pub uses: Uses,
}

impl Pass {
    pub fn has_work(&self, work: Work<'_>) -> bool {
        let mut has_groups = matches!(self.dispatch, Dispatch::Indirect(_));
        let is_due = self.when == When::Both || (self.when == When::Late) == work.late_view.is_some();
        if let (true, Dispatch::Steps(steps)) = (is_due, &self.dispatch) {
            steps(work, &mut |step| has_groups |= !step.groups.contains(&0));
        }
        is_due && has_groups
    }
}

macro_rules! pass {
    ($when:ident $name:literal $shader:literal, $dispatch:expr, $($access:ident: $($resource:ident)+),+) => {
        Pass {
            name: $name,
            spirv: spirv!($shader),
            atomics_64: None,
            when: When::$when,
            dispatch: $dispatch,
            uses: &[$($(($resource, $access),)+)+],
        }
    };
}

const EACH_JOB: Dispatch = Dispatch::Indirect(offset_of!(Counters, jobs));
const EACH_SIGHTING: Dispatch = Dispatch::Indirect(offset_of!(Counters, sightings));

pub(super) const UPLOAD: Uses = &[
    (Tables, TransferRead),
    (Tables, TransferWrite),
    (Tallies, TransferWrite),
    (Commands, TransferWrite),
    (Seen, TransferWrite),
];

/// The start of a late phase.
pub(super) const RESTART: Uses = &[(Tallies, TransferRead), (Tallies, TransferWrite), (Commands, TransferWrite)];

pub(super) const PASSES: &[Pass] = &[
    pass!(Early c"remember" "remember", Dispatch::Steps(remember),
        ComputeRead: Tables, ComputeWrite: Seen),
    pass!(Early c"cull" "cull", Dispatch::Steps(cull),
        ComputeRead: Tables, ComputeWrite: Tallies Seen),
    pass!(Early c"clear" "clear", Dispatch::Steps(clear),
        ComputeRead: Tallies, ComputeWrite: Visibility),
    pass!(Early c"sample" "sample", EACH_JOB,
        IndirectRead: Tallies, ComputeRead: Tallies Tables Seen, ComputeWrite: Poses),
    pass!(Early c"palette" "palette", EACH_JOB,
        IndirectRead: Tallies, ComputeRead: Tallies Tables Seen, ComputeWrite: Poses),
    pass!(Early c"pose" "pose", Dispatch::Steps(pose),
        ComputeRead: Tallies Tables Seen, ComputeWrite: Poses),
    pass!(Late c"pyramid" "pyramid", Dispatch::Steps(pyramid::<false>),
        ComputeRead: Tallies, ComputeWrite: Visibility Pyramid),
    pass!(Late c"pyramid" "pyramid_multisampled", Dispatch::Steps(pyramid::<true>),
        ComputeRead: Tallies, ComputeWrite: Visibility Pyramid),
    pass!(Late c"occlude" "occlude", EACH_SIGHTING,
        IndirectRead: Tallies, ComputeRead: Tables Poses Pyramid, ComputeWrite: Tallies Seen),
    pass!(Both c"plan" "plan", Dispatch::Steps(|work, run| run(Step::of(work.frame.job_capacity.div_ceil(32)))),
        ComputeRead: Tables, ComputeWrite: Tallies Seen Poses Chunks),
    pass!(Both c"skin" "skin", Dispatch::Indirect(offset_of!(Counters, chunks)),
        IndirectRead: Tallies, ComputeRead: Tallies Tables Poses Chunks, ComputeWrite: Skinned),
    pass!(Both c"count" "count", EACH_SIGHTING,
        IndirectRead: Tallies, ComputeRead: Tallies Tables Seen Poses, ComputeWrite: Commands),
    pass!(Both c"commands" "commands", Dispatch::Steps(|work, run| run(work.in_each_view(work.frame.slot_count.div_ceil(64)))),
        ComputeRead: Tables, ComputeWrite: Tallies Commands),
    pass!(Both c"emit" "emit", EACH_SIGHTING,
        IndirectRead: Tallies, ComputeRead: Tables Seen Poses, ComputeWrite: Tallies Commands Instances),
    pass!(Both c"sort" "sort", Dispatch::Steps(sort),
        ComputeRead: Tallies, ComputeWrite: Commands),
    Pass {
        atomics_64: Some(true),
        ..pass!(Both c"raster" "raster", Dispatch::Indirect(offset_of!(Counters, small_parts)),
            IndirectRead: Tallies, ComputeRead: Tallies Tables Seen Poses Skinned Instances, ComputeWrite: Visibility)
    },
    Pass {
        atomics_64: Some(true),
        ..pass!(Both c"impostors" "impostors", Dispatch::Steps(impostors::<1>),
            ComputeRead: Tallies Tables Seen Poses Pyramid, ComputeWrite: Visibility)
    },
    Pass {
        atomics_64: Some(false),
        ..pass!(Both c"impostors" "impostors_32", Dispatch::Steps(impostors::<2>),
            ComputeRead: Tallies Tables Seen Poses Pyramid, ComputeWrite: Visibility)
    },
    pass!(Early c"capture" "capture", Dispatch::Steps(capture),
        ComputeRead: Tallies Tables Seen Poses Skinned, ComputeWrite: Readback),
];

fn cull(work: Work<'_>, run: Run<'_>) {
    let rows_each = (work.frame.row_count / (INVOCATIONS / 4)).clamp(1, 32);
    run(Step { constants: [rows_each, 0, 0], ..Step::of(work.frame.row_count.div_ceil(64 * rows_each)) });
    if work.frame.rations_jobs != 0 {
        run(Step { constants: [1, 1, 0], ..Step::of(work.frame.row_count.min(INVOCATIONS).div_ceil(64)) });
    }
}

fn remember(work: Work<'_>, run: Run<'_>) {
    if work.frame.pose_count == 2 {
        run(Step::of(work.frame.row_count.div_ceil(64)));
    }
}

fn clear(work: Work<'_>, run: Run<'_>) {
    if work.any_view(VIEW_RASTERS | VIEW_DRAWS_IMPOSTORS) {
        run(work.in_each_view(INVOCATIONS / 64));
    }
}

fn pose(work: Work<'_>, run: Run<'_>) {
    let groups = work.frame.impostor_pose_capacity.min(INVOCATIONS).div_ceil(64);
    run(Step { constants: [0; 3], groups: [groups, work.frame.pose_count, 1] });
}

fn pyramid<const MULTISAMPLED: bool>(work: Work<'_>, run: Run<'_>) {
    let view = &work.views()[0];
    for level in (0..PYRAMID_LEVELS).filter(|_| (view.samples > 1) == MULTISAMPLED) {
        let [width, height] = view.size.map(|side| side.div_ceil(2 << level));
        run(Step { constants: [level, 0, 0], groups: [width.div_ceil(64), height, 1] });
    }
}

/// A bitonic sort of the fur and blended streams. A view that occludes waits until its lists are whole.
fn sort(work: Work<'_>, run: Run<'_>) {
    let is_due = |view: &records::View| {
        view.flags & records::VIEW_HAS_COLOR != 0 && (view.flags & VIEW_OCCLUDES != 0) == work.late_view.is_some()
    };
    let sorted = if work.frame.mixes_fur == 0 { &[Stream::FUR, Stream::BLENDED][..] } else { &[Stream::FUR] };
    for stream in sorted.iter().map(|stream| stream.index()).filter(|_| work.views().iter().any(is_due)) {
        let count = work.frame.streams[stream].capacity;
        for stage in 1..=count.next_power_of_two().ilog2() {
            for gap in (0..stage).rev() {
                run(Step {
                    constants: [stream as u32, 1 << stage, 1 << gap],
                    ..work.in_each_view(count.div_ceil(128))
                });
            }
        }
    }
}

fn impostors<const TIMES: u32>(work: Work<'_>, run: Run<'_>) {
    let is_due = |view: &records::View| {
        view.flags & VIEW_DRAWS_IMPOSTORS != 0 && (view.flags & VIEW_OCCLUDES != 0) == work.late_view.is_some()
    };
    let rows = work.frame.row_count.min(4 * INVOCATIONS);
    for time in (0..TIMES).filter(|_| work.views().iter().any(is_due)) {
        let groups = [rows.div_ceil(64), work.views().len() as u32, (INVOCATIONS / rows.max(1)).clamp(1, 8)];
        run(Step { constants: [time, 0, 0], groups });
        if work.frame.rations_jobs != 0 {
            run(Step { constants: [time, 1, 0], groups: [rows.min(128), groups[1], 8] });
        }
    }
}

fn capture(work: Work<'_>, run: Run<'_>) {
    if work.frame.captured_row != records::NONE {
        run(Step::of(64));
    }
}

pub(super) const READ_BACK: Uses = &[(Tallies, TransferRead), (Readback, TransferWrite)];

/// What the host's render passes, and then the host itself, will read.
pub(super) const DRAW: Uses = &[
    (Commands, IndirectRead),
    (Tallies, IndirectRead),
    (Tallies, DrawRead),
    (Tables, DrawRead),
    (Seen, DrawRead),
    (Poses, DrawRead),
    (Skinned, DrawRead),
    (Instances, DrawRead),
    (Visibility, DrawRead),
    (Readback, HostRead),
];
