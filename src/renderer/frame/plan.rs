//! All that is decided about a frame. Recording reads it, and changes nothing.

use std::ops::Range;

use ash::vk;

use super::{exports::Exports, raster_tuner::RasterSizes};
use crate::renderer::{
    api::{Camera, ViewId},
    draw_streams::{Shading, Stream},
    records::{self, Command, MAX_VIEWS, NONE, VIEW_OCCLUDES},
};

#[derive(Default)]
pub(crate) struct Plan {
    /// What the shaders read. It has the size of every list.
    pub uniforms: records::Frame,
    /// In the order of the uniforms' views.
    pub views: [Option<PlannedView>; MAX_VIEWS as usize],
    /// The command slots of each stream.
    pub slots: [Range<u32>; Stream::COUNT],
    pub raster_sizes: RasterSizes,
    pub has_per_part_draws: bool,
    /// Whether some meshes may not fit the skinning budget, so that the draws must be able to skin.
    pub may_overflow: bool,
    pub has_modified: bool,
    pub has_springs: bool,
    pub exports: Exports,
    pub buffers: Buffers,
    /// Which of the frames in flight it is.
    pub in_flight: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct PlannedView {
    pub id: ViewId,
    /// Of a stereo view, which is planned once for each eye, that eye's.
    pub camera: Camera,
    pub lends_depth: bool,
}

/// Those that commands name. Shaders reach the others by address.
#[derive(Default)]
pub(crate) struct Buffers {
    pub meshes: vk::Buffer,
    pub counters: vk::Buffer,
    pub commands: vk::Buffer,
    pub listed: vk::Buffer,
    pub instances: vk::Buffer,
    pub far_shadows: vk::Buffer,
}

impl Plan {
    pub fn views(&self) -> impl Iterator<Item = &PlannedView> {
        self.views.iter().flatten()
    }

    pub fn has_any_in(&self, stream: Stream) -> bool {
        !self.slots[stream.index()].is_empty() || self.uniforms.streams[stream.index()].capacity > 0
    }

    /// Blended parts count, since their shadows are cut out.
    pub fn has_cutouts(&self) -> bool {
        let cuts_out = [Shading::SimpleCutout, Shading::FullCutout, Shading::Blended];
        Stream::all().any(|stream| cuts_out.contains(&stream.shading) && self.has_any_in(stream))
    }

    /// Of one view's command slots.
    pub fn slot_bytes(&self) -> u64 {
        u64::from(self.uniforms.slot_count) * size_of::<Command>() as u64
    }
}

/// The part of a plan that one run of the passes is for: that of `prepare`, or the late phase of one view.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    pub frame: &'a records::Frame,
    /// [`NONE`] in `prepare`.
    pub late_view: u32,
}

impl Work<'_> {
    pub fn views(&self) -> &[records::View] {
        &self.frame.views[match self.late_view {
            NONE => 0..self.frame.view_count as usize,
            view => view as usize..(view + 1 + (self.frame.first_eyes >> view & 1)) as usize,
        }]
    }

    /// A row of groups for each view.
    pub fn in_each_view(&self, groups: u32) -> [u32; 3] {
        [groups, self.views().len() as u32, 1]
    }

    /// The views with any of these flags that this finishes, and their numbers. One that occludes is not whole until
    /// its late phase.
    pub fn finished_views_with(&self, flags: u32) -> impl Iterator<Item = (u32, &records::View)> {
        let is_late = self.late_view != NONE;
        let numbered = (if is_late { self.late_view } else { 0 }..).zip(self.views());
        numbered.filter(move |(_, view)| view.flags & flags != 0 && (view.flags & VIEW_OCCLUDES != 0) == is_late)
    }
}
