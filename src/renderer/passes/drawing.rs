//! What is recorded inside the host's render pass. Its shaders are in `shaders/passes/drawing`.

use std::{mem::offset_of, sync::atomic::Ordering};

use ash::vk;

use crate::{
    gpu::Device,
    renderer::{
        api::{Camera, Output, Phase, Target},
        draw_streams::{Faces, Shading, Stream},
        frame::{InFlight, Plan},
        pipelines::{GraphicsPipelines, Layouts},
        records::{
            Command, Counters, MAX_IMPOSTOR_SHADINGS, MAX_SHADINGS, MAX_STREAMS, VIEW_BLENDS_IMPOSTORS, VIEW_CLOCKWISE,
            VIEW_DRAWS_IMPOSTORS, VIEW_MIXES_FUR, VIEW_OCCLUDES, VIEW_RASTERS,
        },
    },
};

const STRIDE: u32 = size_of::<Command>() as u32;
/// Triangles smaller than this cost more to draw twice than to shade.
const DEPTH_FIRST_PIXELS: f32 = 6.0;

/// One view of a plan, with what it is drawn by.
#[derive(Clone, Copy)]
pub struct Drawing<'a> {
    pub device: &'a Device,
    pub commands: vk::CommandBuffer,
    pub plan: &'a Plan,
    pub in_flight: &'a InFlight,
    /// Among the plan's views.
    pub index: usize,
    pub camera: &'a Camera,
    pub target: &'a Target,
    pub pipelines: &'a GraphicsPipelines,
    pub layout: vk::PipelineLayout,
    pub sets: [vk::DescriptorSet; 2],
}

impl Drawing<'_> {
    /// # Safety
    /// As for [`Renderer::draw`](crate::Renderer::draw).
    pub unsafe fn draw(&self, phase: Phase) {
        let (raw, Self { commands, plan, in_flight: slot, index, target, .. }) = (self.device.raw(), *self);
        let record = &plan.uniforms.views[index];
        let last_opaque = if record.flags & VIEW_OCCLUDES == 0 { Phase::Opaque } else { Phase::Late };
        let mixes_fur = record.flags & VIEW_MIXES_FUR != 0;
        let shading_of =
            |stream: Stream| if mixes_fur && stream == Stream::FUR { Shading::Mixed } else { stream.shading };
        let belongs = |stream: &Stream| match stream.is_sorted() {
            false => phase == Phase::Opaque || phase == last_opaque,
            true if target.casts_shadows => phase == last_opaque && *stream != Stream::OUTLINE,
            true if target.has_opaque_fur && *stream == Stream::FUR => phase == last_opaque,
            true if mixes_fur && *stream == Stream::BLENDED => false,
            true => phase == Phase::Blended && target.blended().has(Output::Color),
        };
        let mut streams = Stream::all().filter(belongs).filter(|&stream| plan.has_any_in(stream)).peekable();
        let resolves = [
            (Shading::ResolveTriangles, last_opaque, VIEW_RASTERS),
            (Shading::ResolveImpostors, last_opaque, VIEW_DRAWS_IMPOSTORS),
            (Shading::ResolveBlended, Phase::Blended, VIEW_BLENDS_IMPOSTORS),
        ];
        let resolves = resolves.into_iter().filter(|&(_, own, flag)| own == phase && record.flags & flag != 0);
        if streams.peek().is_none() && resolves.clone().next().is_none() || self.camera.is_empty() {
            return;
        }
        let name = match phase {
            _ if target.casts_shadows => c"shadows",
            Phase::Opaque => c"opaque",
            Phase::Late => c"late",
            Phase::Blended => c"blended",
        };
        // With the small triangles gone to compute, those left are few and cover many pixels each.
        let has_large_triangles = phase == Phase::Opaque
            && !target.attachments.is_empty()
            && record.flags & VIEW_RASTERS != 0
            && plan.raster_sizes.chosen >= DEPTH_FIRST_PIXELS;
        let depth_first = streams
            .clone()
            .filter(|stream| has_large_triangles && stream.shading == Shading::Simple)
            .map(|stream| (Shading::DepthFirst, stream));
        let meshes = plan.buffers.meshes;
        // SAFETY: the caller vouches for the pass and the order; `prepare` filled these buffers and left them readable.
        unsafe {
            self.bind();
            raw.cmd_bind_index_buffer(commands, meshes, 0, vk::IndexType::UINT32);
            raw.cmd_bind_vertex_buffers(commands, 0, &[meshes, plan.buffers.instances], &[0, 0]);
            let resolve = || {
                for (shading, ..) in resolves.clone() {
                    raw.cmd_bind_pipeline(
                        commands,
                        vk::PipelineBindPoint::GRAPHICS,
                        self.pipelines.get(shading, plan.may_overflow),
                    );
                    raw.cmd_set_cull_mode(commands, vk::CullModeFlags::NONE);
                    raw.cmd_set_front_face(commands, vk::FrontFace::CLOCKWISE);
                    let most = if shading == Shading::ResolveTriangles { MAX_SHADINGS } else { MAX_IMPOSTOR_SHADINGS };
                    raw.cmd_draw(commands, 6, record.cell_samples.min(most), 0, 0);
                    slot.draw_calls.fetch_add(1, Ordering::Relaxed);
                }
            };
            slot.timer.span(self.device, commands, name, || {
                // Impostors are farther than most of what is sorted.
                if phase == Phase::Blended {
                    resolve();
                }
                for (shading, stream) in depth_first.chain(streams.map(|stream| (shading_of(stream), stream))) {
                    raw.cmd_bind_pipeline(
                        commands,
                        vk::PipelineBindPoint::GRAPHICS,
                        self.pipelines.get(shading, plan.may_overflow),
                    );
                    let culls = matches!(stream.faces, Faces::Front | Faces::Mirrored);
                    raw.cmd_set_cull_mode(
                        commands,
                        if culls { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE },
                    );
                    let is_mirrored = matches!(stream.faces, Faces::Mirrored | Faces::BothMirrored);
                    let is_clockwise = is_mirrored != (record.flags & VIEW_CLOCKWISE != 0);
                    raw.cmd_set_front_face(
                        commands,
                        if is_clockwise { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE },
                    );
                    slot.draw_calls.fetch_add(self.draw_stream(stream), Ordering::Relaxed);
                }
                if phase != Phase::Blended {
                    resolve();
                }
            });
        }
    }

    /// # Safety
    /// As for [`Renderer::bind`](crate::Renderer::bind).
    pub unsafe fn bind(&self) {
        let (raw, Self { commands, layout, camera, .. }) = (self.device.raw(), *self);
        // SAFETY: the buffer is recording, the sets have this layout, and the viewport was checked by `prepare`.
        unsafe {
            raw.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::GRAPHICS, layout, 0, &self.sets, &[]);
            raw.cmd_push_constants(commands, layout, Layouts::STAGES, 0, &(self.index as u32).to_ne_bytes());
            if !camera.is_empty() {
                raw.cmd_set_viewport(commands, 0, &[camera.viewport()]);
                raw.cmd_set_scissor(commands, 0, &[camera.scissor()]);
            }
        }
    }

    /// Returns the number of calls recorded.
    ///
    /// # Safety
    /// The stream's pipeline and the view's state are bound.
    unsafe fn draw_stream(&self, stream: Stream) -> u64 {
        let (plan, commands, view) = (self.plan, self.commands, self.index as u32);
        let (raw, info, list) = (self.device.raw(), self.device.info(), plan.uniforms.streams[stream.index()]);
        let slots = &plan.slots[stream.index()];
        let (buffer, first, count) = match list.is_listed {
            0 => (plan.buffers.commands, view * plan.uniforms.slot_count + slots.start, slots.len() as u32),
            _ => (plan.buffers.listed, view * plan.uniforms.listed_per_view + list.first, list.capacity),
        };
        let per_call = if plan.has_per_part_draws { 1 } else { info.limits.max_draw_indirect_count };
        let offset = |command: u32| u64::from(first + command) * u64::from(STRIDE);
        // Slots need no count, but they take one too: lavapipe applies a draw's count to the plain draws after it.
        if info.capabilities.draw_indirect_count && !plan.has_per_part_draws && count <= per_call {
            let tally = (offset_of!(Counters, listed) + 4 * ((view * MAX_STREAMS) as usize + stream.index())) as u64;
            // SAFETY: the feature is enabled, and the list holds `count` commands.
            unsafe {
                raw.cmd_draw_indexed_indirect_count(
                    commands,
                    buffer,
                    offset(0),
                    plan.buffers.counters,
                    tally,
                    count,
                    STRIDE,
                )
            };
            return 1;
        }
        for start in (0..count).step_by(per_call as usize) {
            // SAFETY: the range is inside the list, whose unused commands were cleared to draw nothing.
            unsafe {
                raw.cmd_draw_indexed_indirect(commands, buffer, offset(start), per_call.min(count - start), STRIDE)
            };
        }
        count.div_ceil(per_call).into()
    }
}
