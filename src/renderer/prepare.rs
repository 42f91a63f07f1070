//! Everything in a frame that happens outside a render pass.

use std::sync::atomic::Ordering;

use ash::vk;

use super::{
    Frame, Renderer,
    draw::PreparedView,
    in_flight::{Capture, InFlight},
    passes::{self, Dispatch, PASSES, RESOURCES, Uses},
    pipelines::Layouts,
    records::{self, Command, Counters, MAX_GROUPS, MAX_VIEWS, NONE, flag},
    stream::Stream,
};
use crate::{
    Result,
    crowd::Crowd,
    error::ensure,
    gpu::{Barriers, Device, Staging},
};

impl Renderer {
    /// Records a frame's uploads, culling, posing and skinning. After an error nothing has been recorded, nothing is
    /// lost, and the same frame number may be tried again.
    ///
    /// # Safety
    /// - `commands` is recording, outside a render pass, for the queue family that the device was borrowed with.
    /// - It is submitted once, or else [`abandon`](Self::abandon) is called before the next frame.
    /// - Frames are submitted in order, to one queue, each after the draws of the one before.
    /// - The GPU has really finished the frame that `frame` says is completed.
    /// - The renderer is not dropped until its last frame has completed.
    /// - A lent shadow map is as [`ShadowMap::new`](super::ShadowMap::new) describes, until the frame completes.
    pub unsafe fn prepare(&mut self, commands: vk::CommandBuffer, crowd: &Crowd, frame: &Frame<'_>) -> Result<()> {
        self.current = None;
        let mut uniforms = self.describe(crowd, frame)?;
        // SAFETY: the caller vouches for `completed`.
        unsafe { self.complete(frame.completed) };
        self.mirror.follow(crowd, &mut self.textures, &mut self.retired);
        let slot = self.make_room(crowd, frame, &mut uniforms)?;

        // Nothing can fail from here on.
        self.retired.frame = frame.number;
        self.in_flight[slot].frame = Some(frame.number);
        self.in_flight[slot].draw_calls.store(0, Ordering::Relaxed);
        *self.uniforms = uniforms;
        self.current = Some(slot);
        let mut recorder = Recorder { device: self.device.clone(), commands, barriers: Barriers::new() };
        // SAFETY: the buffer is recording outside a render pass, no frame in flight uses this slot, and `make_room`
        // has sized every buffer for what `uniforms` describes.
        unsafe {
            self.upload(&mut recorder, slot, crowd, frame, &uniforms);
            self.compute(&mut recorder, slot, &uniforms);
        }
        Ok(())
    }

    /// Checks the frame, and fills in what does not depend on the tables.
    fn describe(&mut self, crowd: &Crowd, frame: &Frame<'_>) -> Result<records::Frame> {
        let (Frame { number, completed, views, .. }, last) = (*frame, self.retired.frame);
        ensure!(number > last, format_args!("frame {number}"), "its number must be above {last}");
        ensure!(
            completed < number,
            format_args!("frame {number}"),
            "frame {completed} cannot have completed before it"
        );
        ensure!(views.len() <= MAX_VIEWS as usize, "views", "there are {}; a frame takes {MAX_VIEWS}", views.len());
        let limits = &self.device.info().limits;
        let mut uniforms = records::Frame {
            time: crowd.now.words(),
            row_count: crowd.rows.len() as u32,
            view_count: views.len() as u32,
            culls: self.settings.culling.into(),
            lod_error: self.settings.lod_error,
            fur_quality: self.settings.fur_quality,
            culls_shells: self.settings.shell_culling.into(),
            main_view: views
                .iter()
                .position(|(id, _)| self.target(*id).is_ok_and(|target| !target.casts_shadows))
                .unwrap_or(0) as u32,
            wind: frame.wind.check().map(|()| frame.wind.into())?,
            captured_row: frame.capture.map_or(Ok(NONE), |id| crowd.row_of(id).map(|row| row as u32))?,
            light: frame.lighting.record(frame.shadow_map.as_ref(), limits)?,
            ..Default::default()
        };
        self.prepared.clear();
        for (&(id, camera), record) in views.iter().zip(&mut uniforms.views) {
            let target = self.target(id)?;
            ensure!(self.prepared.iter().all(|view| view.id != id), "views", "one is listed twice");
            camera.check(limits)?;
            *record = camera.record(&target);
            let can_raster =
                self.settings.compute_raster && !self.settings.per_part_draws && self.device.info().features.atomics_64;
            record.flags |= flag(can_raster && target.samples == vk::SampleCountFlags::TYPE_1, records::VIEW_RASTERS);
            self.prepared.push(PreparedView { id, camera, may_raster: record.flags & records::VIEW_RASTERS != 0 });
        }
        Ok(uniforms)
    }

    /// Does every allocation, and returns the frame's slot.
    fn make_room(&mut self, crowd: &Crowd, frame: &Frame<'_>, uniforms: &mut records::Frame) -> Result<usize> {
        let (device, retired) = (&self.device, &mut self.retired);
        let mut upload_bytes = [self.textures.create(device)?, 0];
        let addresses =
            [&mut uniforms.assets, &mut uniforms.records, &mut uniforms.characters, &mut uniforms.transforms];
        for (index, ((table, bytes), address)) in self.mirror.tables(crowd).into_iter().zip(addresses).enumerate() {
            upload_bytes[index.min(1)] += table.fit(device, retired, bytes.len())?;
            *address = table.buffer.address();
        }
        (uniforms.slots, uniforms.slot_count) = (self.mirror.batches.slots.start, self.mirror.batches.slot_count);
        self.scratch.fit(device, retired, &self.mirror, &self.settings, uniforms)?;

        if self.in_flight.iter().all(|slot| slot.frame.is_some()) {
            self.in_flight.push(InFlight::new(device, &self.layouts)?);
        }
        let index = self.in_flight.iter().position(|slot| slot.frame.is_none()).unwrap_or_default();
        let slot = &mut self.in_flight[index];
        slot.staging.fit(device, retired, upload_bytes.iter().sum())?;
        slot.upload_bytes = upload_bytes;
        slot.capture = frame.capture.and_then(|id| self.mirror.dress_of(id.index())).map(|dress| Capture::of(dress));
        if let Some(capture) = &slot.capture {
            slot.captured.fit(device, retired, u64::from(capture.vertex_count) * 16)?;
            uniforms.capture = slot.captured.address();
        }
        Ok(index)
    }

    /// # Safety
    /// As the call in [`prepare`](Self::prepare) says.
    unsafe fn upload(
        &mut self,
        recorder: &mut Recorder,
        slot: usize,
        crowd: &Crowd,
        frame: &Frame<'_>,
        uniforms: &records::Frame,
    ) {
        let (device, commands, slot) = (&self.device, recorder.commands, &mut self.in_flight[slot]);
        let empty_dispatch = [0, 1, 1, 0];
        let mut counters = Counters {
            jobs: empty_dispatch,
            sightings: empty_dispatch,
            chunks: empty_dispatch,
            small_parts: empty_dispatch,
            resolves: [[3, 0, 0, 0]; MAX_VIEWS as usize],
            ..Counters::default()
        };
        for (tally, stream) in counters.listed.iter_mut().zip(uniforms.streams.iter().cycle()) {
            // The draw of a stream of slots is limited only by how many there are.
            *tally = if stream.is_listed == 0 {
                uniforms.slot_count.min(device.info().limits.max_draw_indirect_count)
            } else {
                0
            };
        }
        let commands_in =
            |per_view: u32| u64::from(per_view) * u64::from(uniforms.view_count) * size_of::<Command>() as u64;
        let cleared = [
            (&self.scratch.commands, commands_in(uniforms.slot_count)),
            (&self.scratch.listed, commands_in(uniforms.listed_per_view)),
            (&self.scratch.visibility, self.scratch.visibility_bytes),
        ];
        // SAFETY: by the caller's promise the slot's buffers and set are idle, and every range is inside its buffer.
        unsafe {
            slot.uniforms.bytes().copy_from_slice(bytemuck::bytes_of(uniforms));
            if let Some(map) = &frame.shadow_map {
                let sampler = *self.layouts.shadow_samplers[usize::from(map.reversed_depth)];
                let image = [vk::DescriptorImageInfo { sampler, image_view: map.view, image_layout: map.layout }];
                let write = vk::WriteDescriptorSet::default().dst_set(slot.set).dst_binding(1).image_info(&image);
                device.raw().update_descriptor_sets(&[write.descriptor_type(Layouts::FRAME_BINDINGS[1])], &[]);
            }
            slot.timer.reset(device, commands);
            recorder.wait(passes::UPLOAD);
            let mut staging = Staging::new(slot.staging.raw(), slot.staging.bytes());
            slot.timer.span(device, commands, c"upload", || {
                self.textures.upload(device, commands, &mut staging);
                for (table, bytes) in self.mirror.tables(crowd) {
                    table.upload(device, commands, &mut staging, bytes);
                }
                device.raw().cmd_update_buffer(commands, self.scratch.counters.raw(), 0, bytemuck::bytes_of(&counters));
                for (list, bytes) in cleared {
                    if bytes > 0 {
                        device.raw().cmd_fill_buffer(commands, list.raw(), 0, bytes, 0);
                    }
                }
            });
        }
    }

    /// # Safety
    /// As the call in [`prepare`](Self::prepare) says.
    unsafe fn compute(&self, recorder: &mut Recorder, slot: usize, uniforms: &records::Frame) {
        let (raw, commands, slot) = (self.device.raw(), recorder.commands, &self.in_flight[slot]);
        let (point, layout, counters) =
            (vk::PipelineBindPoint::COMPUTE, *self.layouts.pipeline, self.scratch.counters.raw());
        let sorted = [Stream::FUR, Stream::BLENDED]
            .map(|stream| (stream.index() as u32, uniforms.streams[stream.index()].capacity));
        // SAFETY: the pipelines use this layout, no dispatch is over the group limit, and the shaders stay inside
        // the capacities in `uniforms`.
        unsafe {
            raw.cmd_bind_descriptor_sets(commands, point, layout, 1, &[slot.set], &[]);
            for (pass, pipeline) in PASSES.iter().zip(&self.compute_pipelines) {
                let Some(pipeline) = pipeline else { continue };
                match pass.dispatch {
                    Dispatch::Groups(groups) if groups(uniforms) == 0 => continue,
                    Dispatch::Sort if sorted.iter().all(|(_, count)| *count < 2) || uniforms.view_count == 0 => {
                        continue;
                    }
                    _ => recorder.wait(pass.uses),
                }
                raw.cmd_bind_pipeline(commands, point, **pipeline);
                slot.timer.span(&self.device, commands, pass.name, || match pass.dispatch {
                    Dispatch::Groups(groups) => raw.cmd_dispatch(commands, groups(uniforms).min(MAX_GROUPS), 1, 1),
                    Dispatch::Indirect(offset) => raw.cmd_dispatch_indirect(commands, counters, offset as u64),
                    Dispatch::Sort => {
                        let steps =
                            |(stream, count)| bitonic_steps(count).map(move |(run, gap)| ([stream, run, gap], count));
                        for (step, count) in sorted.into_iter().flat_map(steps) {
                            raw.cmd_push_constants(commands, layout, Layouts::STAGES, 0, bytemuck::bytes_of(&step));
                            raw.cmd_dispatch(commands, count.div_ceil(128).min(MAX_GROUPS), uniforms.view_count, 1);
                            recorder.wait(pass.uses);
                        }
                    }
                });
            }
            recorder.wait(passes::READ_BACK);
            raw.cmd_copy_buffer(
                commands,
                counters,
                *slot.counters.raw,
                &[vk::BufferCopy::default().size(size_of::<Counters>() as u64)],
            );
            recorder.wait(passes::DRAW);
        }
    }
}

/// The length of the runs being merged and the gap compared across, for each step.
fn bitonic_steps(count: u32) -> impl Iterator<Item = (u32, u32)> {
    (1..=count.next_power_of_two().ilog2()).flat_map(|stage| (0..stage).rev().map(move |gap| (1 << stage, 1 << gap)))
}

struct Recorder {
    device: Device,
    commands: vk::CommandBuffer,
    barriers: Barriers<RESOURCES>,
}

impl Recorder {
    /// # Safety
    /// The buffer is recording, outside a render pass.
    unsafe fn wait(&mut self, uses: Uses) {
        if let Some(barrier) = self.barriers.before(uses.iter().map(|&(resource, access)| (resource as usize, access)))
        {
            let barriers = [barrier];
            // SAFETY: the caller's promise is the call's.
            unsafe {
                self.device
                    .raw()
                    .cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&barriers))
            };
        }
    }
}
