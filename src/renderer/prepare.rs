//! Everything in a frame that happens outside a render pass.

use std::sync::atomic::Ordering;

use ash::vk;

use super::{
    Frame, Renderer, Settings,
    draw::PreparedView,
    in_flight::{Capture, InFlight},
    mirror::MAX_SHARDS,
    passes::{self, NO_GROUPS},
    recorder::Recorder,
    records::{self, Command, Counters, MAX_DEPTH_BUFFERS, MAX_LOCAL_LIGHTS, MAX_VIEWS, NONE, flag},
};
use crate::{Result, crowd::Crowd, error::ensure, gpu::Staging};

/// Shadows are read through a filter three texels wide, which hides an error of this many.
const SHADOW_ERROR: f32 = 2.0;
/// Keeps subpixel coordinates within what `rounded` in `shaders/packing.glsl` takes.
const MAX_RASTER_SIDE: u32 = 15_000;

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
    /// - A lent depth buffer is as [`DepthBuffer::new`](super::DepthBuffer::new) describes, until then too.
    pub unsafe fn prepare(&mut self, commands: vk::CommandBuffer, crowd: &Crowd, frame: &Frame<'_>) -> Result<()> {
        self.current = None;
        let mut uniforms = self.describe(crowd, frame)?;
        // SAFETY: the caller vouches for `completed`.
        unsafe { self.complete(frame.completed) };
        if frame.transforms.is_some() {
            self.mirror.batches.allow_mirrored();
        }
        self.mirror.begin_frame(self.retired.frame, self.last_motion.is_some());
        self.mirror.follow(crowd, self.settings.upload_budget, &mut self.textures, &mut self.retired);
        let slot = self.make_room(crowd, frame, &mut uniforms)?;

        // Nothing can fail from here on.
        self.remember_motion(crowd, frame, &uniforms);
        self.retired.frame = frame.number;
        self.in_flight[slot].frame = Some(frame.number);
        self.in_flight[slot].draw_calls.store(0, Ordering::Relaxed);
        *self.uniforms = uniforms;
        self.current = Some(slot);
        let mut recorder = Recorder::new(&self.device, commands);
        // SAFETY: the buffer is recording outside a render pass, no frame in flight uses this slot, and `make_room`
        // has sized every buffer for what `uniforms` describes.
        unsafe {
            self.upload(&mut recorder, slot, crowd, frame, &uniforms);
            recorder.run_passes(self, &self.in_flight[slot], None);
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
            // A key has 31 bits for the row and the shard, and is never all ones.
            shard_bits: ((crowd.rows.len() as u32).leading_zeros().saturating_sub(1)).clamp(6, MAX_SHARDS.ilog2()),
            debug_view: self.settings.debug_view as u32,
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
        let lights = frame.local_lights.len();
        ensure!(
            lights <= MAX_LOCAL_LIGHTS as usize,
            "local lights",
            "there are {lights}; a frame takes {MAX_LOCAL_LIGHTS}"
        );
        for (index, (light, record)) in frame.local_lights.iter().zip(&mut uniforms.local_lights).enumerate() {
            *record = light.record().map_err(|error| error.within(format_args!("local light {index}")))?;
        }
        uniforms.local_light_count = lights as u32;
        if let Some((address, count)) = frame.transforms {
            ensure!(count >= crowd.rows.len(), "transforms", "there are {count} for {} rows", crowd.rows.len());
            ensure!(
                address != 0 && address % 16 == 0,
                "transforms",
                "their address must be a multiple of 16, above zero"
            );
        }
        self.prepared.clear();
        for (&(id, camera), record) in views.iter().zip(&mut uniforms.views) {
            let target = self.target(id)?;
            ensure!(self.prepared.iter().all(|view| view.id != id), "views", "one is listed twice");
            camera.check(limits)?;
            *record =
                camera.record(target, self.settings.lod_error * if target.casts_shadows { SHADOW_ERROR } else { 1.0 });
            let Settings { lod_error, culling, compute_raster, impostors, per_part_draws, .. } = self.settings;
            let can_raster = compute_raster
                && self.device.info().features.atomics_64
                && record.samples == 1
                && record.size.iter().all(|&side| side <= MAX_RASTER_SIDE);
            let depth_buffer = frame.depth_buffers.iter().position(|lent| lent.view == id);
            let has_depth_range = record.depth_range[0] != record.depth_range[1];
            if !per_part_draws && !camera.is_empty() {
                record.flags |= flag(can_raster, records::VIEW_RASTERS)
                    | flag(impostors && lod_error > 0.0, records::VIEW_DRAWS_IMPOSTORS)
                    | flag(culling && depth_buffer.is_some() && has_depth_range, records::VIEW_OCCLUDES);
            }
            record.depth_buffer = depth_buffer.unwrap_or(0) as u32;
            self.prepared.push(PreparedView {
                id,
                camera,
                lends_depth: depth_buffer.is_some(),
                is_culled: false.into(),
            });
        }
        let lent = frame.depth_buffers.len();
        ensure!(
            lent <= MAX_DEPTH_BUFFERS as usize,
            "depth buffers",
            "there are {lent}; a frame takes {MAX_DEPTH_BUFFERS}"
        );
        let owners = self.prepared.iter().filter(|view| view.lends_depth).count();
        ensure!(owners == lent, "depth buffers", "each must belong to a different one of the frame's views");
        self.describe_motion(crowd, frame, &mut uniforms);
        self.has_per_part_draws = self.settings.per_part_draws;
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
        if let Some((address, _)) = frame.transforms {
            uniforms.transforms = [address as u32, (address >> 32) as u32];
        }
        (uniforms.slots, uniforms.slot_count) = (self.mirror.batches.slots.start, self.mirror.batches.slot_count);
        self.scratch.fit(device, retired, &self.mirror, &self.settings, uniforms)?;
        for (prepared, record) in self.prepared.iter().zip(&mut uniforms.views) {
            if let Some(view) = self.views.get_mut(&prepared.id).filter(|_| record.flags & records::VIEW_OCCLUDES != 0)
            {
                view.has_new_history |= view.history.fit(device, retired, 4 * u64::from(uniforms.row_count))?;
                record.history = view.history.address();
            }
        }

        if self.in_flight.iter().all(|slot| slot.frame.is_some()) {
            self.in_flight.push(InFlight::new(device, &self.layouts)?);
        }
        let index = self.in_flight.iter().position(|slot| slot.frame.is_none()).unwrap_or_default();
        let slot = &mut self.in_flight[index];
        slot.staging.fit(device, retired, upload_bytes.iter().sum())?;
        (slot.upload_bytes, slot.waiting) = (upload_bytes, self.mirror.waiting() as u64);
        slot.capture = frame.capture.and_then(|id| self.mirror.dress_of(id.index())).map(|dress| Capture::of(dress));
        if let Some(capture) = &slot.capture {
            slot.captured.fit(device, retired, u64::from(capture.vertex_count) * 16)?;
            uniforms.capture = slot.captured.address();
        } else {
            // It is still streaming in.
            uniforms.captured_row = NONE;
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
        let mut counters = Counters {
            jobs: [0, uniforms.pose_count, 1, 0],
            sightings: NO_GROUPS,
            chunks: NO_GROUPS,
            small_parts: NO_GROUPS,
            regions: [[i32::MAX, i32::MAX, 0, 0]; MAX_VIEWS as usize],
            ..Counters::default()
        };
        for of_view in counters.listed.chunks_mut(records::MAX_STREAMS as usize) {
            // A stream of slots draws them all. A greater count would be invalid, even though the call caps it.
            for ((tally, stream), slots) in of_view.iter_mut().zip(&uniforms.streams).zip(&self.mirror.batches.ranges) {
                if stream.is_listed == 0 {
                    *tally = (slots.len() as u32).min(device.info().limits.max_draw_indirect_count);
                }
            }
        }
        let commands_in =
            |per_view: u32| u64::from(per_view) * u64::from(uniforms.view_count) * size_of::<Command>() as u64;
        let cleared = [
            (self.scratch.commands.raw(), commands_in(uniforms.slot_count)),
            (self.scratch.listed.raw(), commands_in(uniforms.listed_per_view)),
        ];
        // SAFETY: by the caller's promise the slot's buffers and set are idle, and every range is inside its buffer.
        unsafe {
            slot.uniforms.bytes().copy_from_slice(bytemuck::bytes_of(uniforms));
            let lend = |binding, element, sampler, image_view, image_layout| {
                let image = [vk::DescriptorImageInfo { sampler, image_view, image_layout }];
                let write =
                    vk::WriteDescriptorSet::default().dst_set(slot.set).dst_binding(binding).dst_array_element(element);
                let write = write.descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER).image_info(&image);
                device.raw().update_descriptor_sets(&[write], &[]);
            };
            if let Some(map) = &frame.shadow_map {
                lend(1, 0, *self.layouts.shadow_samplers[usize::from(map.reversed_depth)], map.view, map.layout);
            }
            for (lent, element) in frame.depth_buffers.iter().zip(0..) {
                lend(2, element, *self.layouts.depth_sampler, lent.image, lent.layout);
            }
            slot.timer.reset(device, commands);
            recorder.wait(passes::UPLOAD);
            let mut staging = Staging::new(slot.staging.raw(), slot.staging.bytes());
            slot.timer.span(device, commands, c"upload", || {
                self.textures.upload(device, commands, &mut staging);
                for (table, bytes) in self.mirror.tables(crowd) {
                    table.upload(device, commands, &mut staging, bytes, &mut self.retired);
                }
                device.raw().cmd_update_buffer(commands, self.scratch.counters.raw(), 0, bytemuck::bytes_of(&counters));
                // Any history gives the same picture. With none, everything is drawn early.
                for view in self.views.values_mut().filter(|view| view.has_new_history) {
                    device.raw().cmd_fill_buffer(commands, view.history.raw(), 0, vk::WHOLE_SIZE, 0);
                    view.has_new_history = false;
                }
                if std::mem::take(&mut self.scratch.has_new_pasts) {
                    device.raw().cmd_fill_buffer(commands, self.scratch.pasts.raw(), 0, vk::WHOLE_SIZE, NONE);
                }
                for (list, bytes) in cleared {
                    if bytes > 0 {
                        device.raw().cmd_fill_buffer(commands, list, 0, bytes, 0);
                    }
                }
            });
        }
    }
}
