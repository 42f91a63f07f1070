//! Records the compute passes of a phase, with the barriers between them.

use ash::vk;

use super::{
    Renderer,
    in_flight::InFlight,
    passes::{self, Dispatch, PASSES, RESOURCES, Step, Uses, Work},
    pipelines::Layouts,
    records::{Counters, MAX_GROUPS, NONE},
};
use crate::gpu::{Barriers, Device};

pub(super) struct Recorder {
    device: Device,
    pub commands: vk::CommandBuffer,
    barriers: Barriers<RESOURCES>,
}

impl Recorder {
    pub fn new(device: &Device, commands: vk::CommandBuffer) -> Self {
        Self { device: device.clone(), commands, barriers: Barriers::new() }
    }

    /// # Safety
    /// The buffer is recording, outside a render pass.
    pub unsafe fn wait(&mut self, uses: Uses) {
        let barrier = self.barriers.before(uses.iter().map(|&(resource, access)| (resource as usize, access)));
        if barrier.is_some() {
            let dependency = vk::DependencyInfo::default().memory_barriers(barrier.as_slice());
            // SAFETY: the caller's promise is the call's.
            unsafe { self.device.raw().cmd_pipeline_barrier2(self.commands, &dependency) };
        }
    }

    /// Runs the passes of `prepare`, or those of a view's late phase, and leaves their results ready to draw.
    ///
    /// # Safety
    /// The buffer is recording, outside a render pass, and every buffer is sized for the renderer's uniforms.
    pub unsafe fn run_passes(&mut self, renderer: &Renderer, slot: &InFlight, late_view: Option<u32>) {
        let (raw, commands, counters) = (renderer.device.raw(), self.commands, renderer.scratch.counters.raw());
        let (point, layout) = (vk::PipelineBindPoint::COMPUTE, *renderer.layouts.pipeline);
        let work = Work { frame: &renderer.uniforms, late_view };
        // SAFETY: the pipelines use this layout, no dispatch is over the group limit, and the shaders stay inside
        // the capacities in the uniforms.
        unsafe {
            let push = |[step, run, gap]: [u32; 3]| {
                let constants = [late_view.unwrap_or(NONE), step, run, gap];
                raw.cmd_push_constants(commands, layout, Layouts::STAGES, 0, bytemuck::bytes_of(&constants));
            };
            raw.cmd_bind_descriptor_sets(commands, point, layout, 0, &[renderer.textures.set, slot.set], &[]);
            for (pass, pipeline) in PASSES.iter().zip(&renderer.compute_pipelines) {
                let Some(pipeline) = pipeline.as_ref().filter(|_| pass.has_work(work)) else { continue };
                self.wait(pass.uses);
                raw.cmd_bind_pipeline(commands, point, **pipeline);
                slot.timer.span(&renderer.device, commands, pass.name, || match pass.dispatch {
                    Dispatch::Indirect(offset) => {
                        push([0; 3]);
                        raw.cmd_dispatch_indirect(commands, counters, offset as u64);
                    }
                    Dispatch::Steps(steps) => {
                        let mut is_first = true;
                        steps(work, &mut |Step { constants, groups: [x, y, z] }| {
                            if !std::mem::take(&mut is_first) {
                                self.wait(pass.uses);
                            }
                            push(constants);
                            raw.cmd_dispatch(commands, x.min(MAX_GROUPS), y, z);
                        });
                    }
                });
            }
            self.wait(passes::READ_BACK);
            let whole = vk::BufferCopy::default().size(size_of::<Counters>() as u64);
            raw.cmd_copy_buffer(commands, counters, *slot.counters.raw, &[whole]);
            self.wait(passes::DRAW);
        }
    }
}
