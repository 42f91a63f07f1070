//! What lasts of each view from frame to frame: its pipelines, what it found hidden, and its last camera.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
};

use ash::vk;

use super::plan::Plan;
use crate::{
    Error, Result,
    crowd::Crowd,
    gpu::{Device, Growable, MemoryLocation, Retired},
    renderer::{
        api::{Camera, Output, Target, ViewId},
        pipelines::{GraphicsPipelines, Layouts},
        records::{self, VIEW_HAS_MOTION, VIEW_IS_SECOND_EYE, VIEW_OCCLUDES},
    },
};

#[derive(Default)]
pub(crate) struct Views {
    views: HashMap<ViewId, View>,
    pipelines: HashMap<Target, GraphicsPipelines>,
    last_motion: Option<Moment>,
}

struct View {
    target: Target,
    /// It has not been planned for since it got its target.
    is_stale: bool,
    /// What occlusion last found hidden.
    history: Growable,
    has_new_history: bool,
    /// For each eye: the number of the last frame that it was in, and its camera then.
    last_seen: [Option<(u64, Camera)>; 2],
}

/// A frame that had motion vectors.
#[derive(Clone, Copy)]
struct Moment {
    number: u64,
    crowd: u32,
    time: [u32; 2],
}

impl Views {
    pub fn add(&mut self, target: &Target, device: &Device, layouts: &Layouts) -> Result<ViewId> {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        self.build_pipelines(target, device, layouts)?;
        let (id, history) =
            (ViewId(NEXT.fetch_add(1, Ordering::Relaxed)), Growable::new("occlusion", MemoryLocation::Device));
        let view =
            View { target: target.clone(), is_stale: true, history, has_new_history: false, last_seen: [None; 2] };
        self.views.insert(id, view);
        Ok(id)
    }

    pub fn set_target(
        &mut self,
        id: ViewId,
        target: &Target,
        device: &Device,
        layouts: &Layouts,
        retired: &mut Retired,
    ) -> Result<()> {
        self.target(id)?;
        self.build_pipelines(target, device, layouts)?;
        self.views.entry(id).and_modify(|view| (view.target, view.is_stale) = (target.clone(), true));
        self.retire_unused_pipelines(retired);
        Ok(())
    }

    pub fn remove(&mut self, id: ViewId, retired: &mut Retired) -> Result<()> {
        retired.push(self.views.remove(&id).ok_or(Error::StaleHandle("view"))?.history);
        self.retire_unused_pipelines(retired);
        Ok(())
    }

    pub fn ids(&self) -> impl std::fmt::Debug {
        self.views.keys()
    }

    pub fn target(&self, id: ViewId) -> Result<&Target> {
        self.views.get(&id).map(|view| &view.target).ok_or(Error::StaleHandle("view"))
    }

    /// For the target of a view.
    pub fn pipelines(&self, target: &Target) -> &GraphicsPipelines {
        &self.pipelines[target]
    }

    /// Its place in a plan, unless it has been removed or has got another target since.
    pub fn place_in(&self, plan: &Plan, id: ViewId) -> Option<usize> {
        self.views.get(&id).filter(|view| !view.is_stale).and(plan.views().position(|view| view.id == id))
    }

    /// Whether the next frame's motion vectors can look back to the last one.
    pub fn had_motion(&self) -> bool {
        self.last_motion.is_some()
    }

    pub fn forget_motion(&mut self) {
        self.last_motion = None;
    }

    /// A view has motion only if it was in the frame just before, with the same crowd.
    pub(super) fn plan_motion(&mut self, crowd: &Crowd, number: u64, last_number: u64, plan: &mut Plan) {
        self.last_motion.take_if(|last| last.crowd != crowd.identity || last.number != last_number);
        let (last, uniforms) = (self.last_motion, &mut plan.uniforms);
        (uniforms.pose_count, uniforms.number) = (1, number as u32);
        (uniforms.previous_number, uniforms.previous_time) =
            last.map_or((uniforms.number, uniforms.time), |last| (last.number as u32, last.time));
        for (planned, record) in plan.views.iter().flatten().zip(&mut uniforms.views) {
            let Some(view) = self.views.get(&planned.id).filter(|view| view.target.has(Output::Motion)) else {
                continue;
            };
            // Frames are being blended, so a pattern that moves evens out.
            (uniforms.pose_count, uniforms.dither_phase) = (2, (3 * number % 8) as f32 / 8.0);
            let (camera, is_last) =
                (&planned.camera, |(number, _): &(u64, _)| last.is_some_and(|last| last.number == *number));
            if let Some((_, before)) = view.last_seen[eye_of(record)].filter(is_last).filter(|_| !camera.follows_cut())
            {
                record.flags |= VIEW_HAS_MOTION;
                (record.steady, record.previous) = (camera.shares_from(camera), before.shares_from(camera));
            }
        }
    }

    pub(super) fn fit_histories(&mut self, device: &Device, retired: &mut Retired, plan: &mut Plan) -> Result<()> {
        for (planned, record) in plan.views.iter().flatten().zip(&mut plan.uniforms.views) {
            if let Some(view) = self.views.get_mut(&planned.id).filter(|_| record.flags & VIEW_OCCLUDES != 0) {
                view.has_new_history |= view.history.fit(device, retired, 4 * u64::from(plan.uniforms.row_count))?;
                record.history = view.history.address();
            }
        }
        Ok(())
    }

    /// The histories that have not been cleared yet. The caller clears them.
    pub fn take_new_histories(&mut self) -> impl Iterator<Item = vk::Buffer> {
        self.views.values_mut().filter_map(|view| std::mem::take(&mut view.has_new_history).then(|| view.history.raw()))
    }

    /// For a plan that will be recorded.
    pub(super) fn commit(&mut self, crowd: &Crowd, number: u64, plan: &Plan) {
        let moment = Moment { number, crowd: crowd.identity, time: plan.uniforms.time };
        self.last_motion = (plan.uniforms.pose_count == 2).then_some(moment);
        for (planned, record) in plan.views().zip(&plan.uniforms.views) {
            self.views.entry(planned.id).and_modify(|view| {
                (view.last_seen[eye_of(record)], view.is_stale) = (Some((number, planned.camera)), false)
            });
        }
    }

    fn build_pipelines(&mut self, target: &Target, device: &Device, layouts: &Layouts) -> Result<()> {
        if !self.pipelines.contains_key(target) {
            self.pipelines.insert(target.clone(), GraphicsPipelines::new(layouts, device, target)?);
        }
        Ok(())
    }

    fn retire_unused_pipelines(&mut self, retired: &mut Retired) {
        let unused = self.pipelines.extract_if(|target, _| self.views.values().all(|view| view.target != *target));
        unused.for_each(|(_, pipelines)| retired.push(pipelines));
    }
}

fn eye_of(view: &records::View) -> usize {
    usize::from(view.flags & VIEW_IS_SECOND_EYE != 0)
}
