//! Records passes, with the barriers between them and their timestamps.

use std::{
    ffi::CStr,
    sync::atomic::{AtomicU64, Ordering},
};

use ash::vk;
use bytemuck::Pod;

use super::plan::Plan;
use crate::{
    gpu::{Access, Barriers, Device, Timer},
    renderer::{
        pipelines::{ComputePipelines, Layouts, kernels::Kernel},
        records::MAX_GROUPS,
    },
};

#[derive(Clone, Copy)]
pub(crate) enum Resource {
    /// Everything that the CPU uploads.
    Tables,
    Tallies,
    /// Jobs, draw items, impostors, past transforms, and what each view found hidden.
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
    FarShadows,
    Exported,
    Readback,
}

const RESOURCES: usize = Resource::Readback as usize + 1;

/// What a pass reads and writes. Its barriers follow from this.
pub(crate) type Uses = &'static [(Access, &'static [Resource])];

pub(crate) struct Recorder<'a> {
    pub device: &'a Device,
    pub commands: vk::CommandBuffer,
    timer: &'a Timer,
    dispatches: &'a AtomicU64,
    pipelines: &'a ComputePipelines,
    layout: vk::PipelineLayout,
    counters: vk::Buffer,
    barriers: Barriers<RESOURCES>,
}

/// Records the dispatches of one pass. Each waits for the one before.
pub(crate) struct Pass<'a, 'b> {
    recorder: &'b mut Recorder<'a>,
    uses: Uses,
    bound: Option<vk::Pipeline>,
}

impl<'a> Recorder<'a> {
    /// Binds the descriptor sets, in their order. Its barriers keep to `stages`.
    ///
    /// # Safety
    /// For as long as this lives, `commands` is recording outside a render pass and runs after the timer's reset. The
    /// sets hold the plan's uniforms, and every buffer is sized for those.
    pub unsafe fn new(
        device: &'a Device,
        commands: vk::CommandBuffer,
        (timer, dispatches): (&'a Timer, &'a AtomicU64),
        (pipelines, layouts): (&'a ComputePipelines, &Layouts),
        sets: [vk::DescriptorSet; 2],
        (plan, stages): (&Plan, vk::PipelineStageFlags2),
    ) -> Self {
        let layout = *layouts.pipeline;
        // SAFETY: the buffer is recording, and the sets have this layout.
        unsafe {
            device.raw().cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &sets, &[])
        };
        Self {
            device,
            commands,
            timer,
            dispatches,
            pipelines,
            layout,
            counters: plan.buffers.counters,
            barriers: Barriers::new(stages),
        }
    }

    pub fn can_run<C>(&self, kernel: Kernel<C>) -> bool {
        self.pipelines.get(&kernel).is_some()
    }

    /// Of two modules of one shader, the one for this device.
    pub fn either<C>(&self, first: Kernel<C>, second: Kernel<C>) -> Kernel<C> {
        if self.pipelines.get(&first).is_some() { first } else { second }
    }

    /// Records the barrier that must come before these uses.
    pub fn wait(&mut self, uses: Uses) {
        let pairs =
            uses.iter().flat_map(|&(access, resources)| resources.iter().map(move |&one| (one as usize, access)));
        if let Some(barrier) = self.barriers.before(pairs) {
            let dependency = vk::DependencyInfo::default().memory_barriers(std::slice::from_ref(&barrier));
            // SAFETY: the buffer is recording outside a render pass.
            unsafe { self.device.raw().cmd_pipeline_barrier2(self.commands, &dependency) };
        }
    }

    /// `name` is what the statistics call it.
    pub fn pass(&mut self, name: &'static CStr, uses: Uses, record: impl FnOnce(&mut Pass<'a, '_>)) {
        self.wait(uses);
        let (timer, device, commands) = (self.timer, self.device, self.commands);
        // SAFETY: the buffer is recording, after the timer's reset.
        unsafe { timer.span(device, commands, name, || record(&mut Pass { recorder: self, uses, bound: None })) };
    }
}

impl Pass<'_, '_> {
    /// A shader loops over its work, so any number of groups may be asked for along the first axis.
    pub fn dispatch<C: Pod>(&mut self, kernel: Kernel<C>, constants: C, [x, y, z]: [u32; 3]) {
        if ![x, y, z].contains(&0) && self.begin(kernel, constants) {
            // SAFETY: no axis is over the limit, and the shaders stay inside the capacities in the uniforms.
            unsafe { self.recorder.device.raw().cmd_dispatch(self.recorder.commands, x.min(MAX_GROUPS), y, z) };
        }
    }

    /// As many groups as an earlier pass asked for, at this offset in the counters.
    pub fn dispatch_indirect<C: Pod>(&mut self, kernel: Kernel<C>, constants: C, offset: usize) {
        if self.begin(kernel, constants) {
            let Recorder { device, commands, counters, .. } = *self.recorder;
            // SAFETY: as above, since the passes that count groups keep to the limit.
            unsafe { device.raw().cmd_dispatch_indirect(commands, counters, offset as u64) };
        }
    }

    /// Returns false if the device cannot run the kernel.
    fn begin<C: Pod>(&mut self, kernel: Kernel<C>, constants: C) -> bool {
        let Some(pipeline) = self.recorder.pipelines.get(&kernel) else { return false };
        self.recorder.dispatches.fetch_add(1, Ordering::Relaxed);
        let before = self.bound.replace(pipeline);
        if before.is_some() {
            self.recorder.wait(self.uses);
        }
        let Recorder { device, commands, layout, .. } = *self.recorder;
        // SAFETY: the buffer is recording, and the pipeline has this layout, whose range holds any `Constants`.
        unsafe {
            if before != Some(pipeline) {
                device.raw().cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            }
            if size_of::<C>() > 0 {
                device.raw().cmd_push_constants(commands, layout, Layouts::STAGES, 0, bytemuck::bytes_of(&constants));
            }
        }
        true
    }
}
