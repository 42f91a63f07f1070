//! Everything that a renderer keeps on the device, and making room in it for a plan.

use super::{
    exports::Exports,
    in_flight::{Capture, InFlight},
    plan::{Buffers, Plan},
    raster_tuner::RasterTuner,
    scratch::Scratch,
    views::Views,
};
use crate::{
    Result,
    asset::{Environment, Sampler, Usage, Wrap},
    crowd::Crowd,
    gpu::{Device, Retired, Textures},
    renderer::{
        api::{Frame, Settings},
        gpu_scene::GpuScene,
        pipelines::{ComputePipelines, Layouts},
        records::{NONE, SAMPLER_BITS},
    },
};

/// Fields are dropped in this order, so each goes before what it was made from.
pub(crate) struct Resources {
    pub device: Device,
    pub scene: GpuScene,
    pub scratch: Scratch,
    pub in_flight: Vec<InFlight>,
    pub retired: Retired,
    pub views: Views,
    pub tuner: RasterTuner,
    pub compute: ComputePipelines,
    pub layouts: Layouts,
    pub textures: Textures,
}

impl Resources {
    pub fn new(device: Device) -> Result<Self> {
        let textures = Textures::new(&device)?;
        let layouts = Layouts::new(&device, *textures.layout)?;
        Ok(Self {
            compute: ComputePipelines::new(&device, &layouts)?,
            scene: GpuScene::new(&device),
            device,
            scratch: Scratch::new(),
            in_flight: Vec::new(),
            retired: Retired::default(),
            views: Views::default(),
            tuner: RasterTuner::default(),
            layouts,
            textures,
        })
    }

    /// Brings the CPU's copy of the tables up to date.
    pub fn follow(&mut self, crowd: &Crowd, frame: &Frame<'_>, settings: &Settings) {
        if frame.transforms.is_some() {
            self.scene.stores.batches.allow_mirrored();
        }
        self.scene.begin_frame(self.retired.frame, self.views.had_motion());
        self.scene.follow(crowd, settings.upload_budget, &mut self.textures, &mut self.retired);
    }

    /// Does every allocation, and finishes the plan with where things are.
    pub fn make_room(&mut self, crowd: &Crowd, frame: &Frame<'_>, settings: &Settings, mut plan: Plan) -> Result<Plan> {
        let (device, retired, uniforms) = (&self.device, &mut self.retired, &mut plan.uniforms);
        if let Some(Environment(data)) = frame.environment {
            let slot = self.textures.slot(&data.image, Usage::Data, &self.scene.stores.assets.baker);
            let sampler = Sampler { wrap: [Wrap::Repeat, Wrap::Clamp], ..Sampler::default() };
            uniforms.light.environment = slot << SAMPLER_BITS | self.textures.sampler_slot(sampler);
        }
        (uniforms.effect_rows, uniforms.has_fades) =
            (self.scene.effects.row_count(), (self.scene.effects.fading > 0).into());
        let assets = &mut self.scene.stores.assets.heap;
        let mut upload_bytes = [self.textures.create(device)? + assets.fit(device, retired)?, 0];
        uniforms.assets = assets.buffer.address();
        let addresses = [
            &mut uniforms.records,
            &mut uniforms.characters,
            &mut uniforms.given_transforms,
            &mut uniforms.markers,
            &mut uniforms.effects,
        ];
        for ((table, bytes), address) in self.scene.tables(crowd).into_iter().zip(addresses) {
            upload_bytes[1] += table.fit(device, retired, bytes.len())?;
            *address = table.buffer.address();
        }
        if let Some((address, _)) = frame.transforms {
            uniforms.given_transforms = [address as u32, (address >> 32) as u32];
        }
        self.scene.surroundings.describe_ground(uniforms);
        (plan.has_modified, plan.has_springs) = (self.scene.demand.modified > 0, self.scene.demand.sprung > 0);
        let batches = &self.scene.stores.batches;
        (uniforms.slots, uniforms.slot_count, plan.slots) =
            (batches.slots.start, batches.slot_count, batches.ranges.clone());
        plan.may_overflow = self.scratch.fit(device, retired, &self.scene, settings, uniforms)?;
        plan.exports = Exports::of(frame.exports, &self.scene);
        self.scratch.exported.fit(device, retired, plan.exports.bytes)?;
        (uniforms.exported, uniforms.export_count) =
            (self.scratch.exported.address(), plan.exports.records.len() as u32);
        plan.exports.place(uniforms.exported, uniforms.transforms);
        self.views.fit_histories(device, retired, &mut plan)?;
        plan.buffers = Buffers {
            meshes: self.scene.stores.assets.heap.buffer.raw(),
            counters: self.scratch.counters.raw(),
            commands: self.scratch.commands.raw(),
            listed: self.scratch.listed.raw(),
            instances: self.scratch.instances.raw(),
            far_shadows: self.scratch.far_shadows.raw(),
        };

        if self.in_flight.iter().all(|slot| slot.frame.is_some()) {
            self.in_flight.push(InFlight::new(device, &self.layouts)?);
        }
        plan.in_flight = self.in_flight.iter().position(|slot| slot.frame.is_none()).unwrap_or_default();
        let slot = &mut self.in_flight[plan.in_flight];
        slot.staging.fit(device, retired, upload_bytes.iter().sum())?;
        slot.exports.fit(device, retired, size_of_val(&plan.exports.records[..]) as u64)?;
        plan.uniforms.exports = slot.exports.address();
        (slot.upload_bytes, slot.waiting) = (upload_bytes, self.scene.waiting() as u64);
        slot.capture = frame.capture.and_then(|id| self.scene.look_of(id.index())).map(|look| Capture::of(look));
        if let Some(capture) = &slot.capture {
            slot.captured.fit(device, retired, u64::from(capture.vertex_count) * 16)?;
            plan.uniforms.capture = slot.captured.address();
        } else {
            // It is still streaming in.
            plan.uniforms.captured_row = NONE;
        }
        Ok(plan)
    }

    /// From here on the frame counts as recorded, and nothing can fail.
    pub fn commit(&mut self, crowd: &Crowd, frame: &Frame<'_>, plan: &Plan) {
        self.views.commit(crowd, frame.number, plan);
        self.retired.frame = frame.number;
        self.in_flight[plan.in_flight].begin(frame.number, plan);
        self.tuner.advance();
    }
}
