//! What each frame in flight needs for itself. There are as many of these as the host keeps in flight.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use ash::vk;
use glam::Vec3;

use super::{plan::Plan, raster_tuner::RasterSizes};
use crate::{
    Result,
    asset::Part,
    crowd::PosedPart,
    gpu::{Buffer, Device, Growable, MemoryLocation, Owned, Timer, Vulkan},
    look::Worn,
    renderer::{
        api::{Frame, Statistics},
        gpu_scene::StoredLook,
        pipelines::Layouts,
        records,
    },
};

/// For each captured part, where each vertex of its mesh will be among the captured ones.
pub(crate) struct Capture {
    parts: Vec<(Part, Vec<u32>)>,
    pub vertex_count: u32,
}

impl Capture {
    pub fn of(look: &StoredLook) -> Self {
        let meshes = &look.mesh_set.meshes;
        let first_of = |mesh: usize| meshes[..mesh].iter().map(|mesh| mesh.geometry.vertex_count).sum::<u32>();
        let places = |(worn, _, mesh): (&Worn, usize, usize)| {
            let first = first_of(mesh);
            (worn.part.clone(), meshes[mesh].geometry.skinned_of_source.iter().map(|vertex| first + vertex).collect())
        };
        Self { parts: look.parts().map(places).collect(), vertex_count: first_of(meshes.len()) }
    }
}

pub(crate) struct InFlight {
    /// The frame that is using it.
    pub frame: Option<u64>,
    pub set: vk::DescriptorSet,
    pub uniforms: Buffer,
    pub staging: Growable,
    pub counters: Buffer,
    pub captured: Growable,
    pub exports: Growable,
    pub capture: Option<Capture>,
    pub timer: Timer,
    pub draw_calls: AtomicU64,
    pub dispatches: AtomicU64,
    /// A bit for each view whose late phase has been culled.
    pub culled_views: AtomicU32,
    /// For assets, then for the crowd.
    pub upload_bytes: [u64; 2],
    pub waiting: u64,
    /// `None` if something else kept the frame from rasterising in compute.
    pub raster_sizes: Option<RasterSizes>,
    _pool: Owned<vk::DescriptorPool>,
}

impl InFlight {
    pub fn new(device: &Device, layouts: &Layouts) -> Result<Self> {
        let uniforms = Buffer::new(device, "frames", size_of::<records::Frame>() as u64, MemoryLocation::Upload)?;
        let sizes =
            Layouts::FRAME_BINDINGS.map(|(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count });
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        // SAFETY: the pool has room for exactly this set, which nothing uses yet, and the buffer outlives it.
        let (pool, set) = unsafe {
            let pool = device.own("vkCreateDescriptorPool", device.raw().create_descriptor_pool(&info, None))?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(std::slice::from_ref(&layouts.frame));
            let set = device.raw().allocate_descriptor_sets(&info).or_fail("vkAllocateDescriptorSets")?[0];
            let whole = [vk::DescriptorBufferInfo { buffer: *uniforms.raw, offset: 0, range: vk::WHOLE_SIZE }];
            let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(sizes[0].ty).buffer_info(&whole);
            device.raw().update_descriptor_sets(&[write], &[]);
            (pool, set)
        };
        Ok(Self {
            frame: None,
            set,
            uniforms,
            staging: Growable::new("staging", MemoryLocation::Upload),
            counters: Buffer::new(device, "frames", size_of::<records::Counters>() as u64, MemoryLocation::Readback)?,
            captured: Growable::new("frames", MemoryLocation::Readback),
            exports: Growable::new("frames", MemoryLocation::Upload),
            capture: None,
            timer: Timer::new(device)?,
            draw_calls: AtomicU64::new(0),
            dispatches: AtomicU64::new(0),
            culled_views: AtomicU32::new(0),
            upload_bytes: [0; 2],
            waiting: 0,
            raster_sizes: None,
            _pool: pool,
        })
    }

    pub fn begin(&mut self, frame: u64, plan: &Plan) {
        let rasters = plan.uniforms.views.iter().any(|view| view.flags & records::VIEW_RASTERS != 0);
        (self.frame, self.raster_sizes) =
            (Some(frame), Some(plan.raster_sizes).filter(|sizes| rasters || sizes.chosen == 0.0));
        (self.draw_calls, self.dispatches, self.culled_views) = Default::default();
    }

    /// Fills in what the frame's descriptor set points to.
    ///
    /// # Safety
    /// No frame in flight uses this, and what `frame` lends is as the host vouched.
    pub unsafe fn describe(
        &mut self,
        device: &Device,
        layouts: &Layouts,
        frame: &Frame<'_>,
        Plan { uniforms, exports, .. }: &Plan,
    ) {
        // SAFETY: by the caller's promise the buffer and the set are idle.
        unsafe {
            self.uniforms.bytes().copy_from_slice(bytemuck::bytes_of(uniforms));
            let listed: &[u8] = bytemuck::cast_slice(&exports.records);
            self.exports.bytes()[..listed.len()].copy_from_slice(listed);
            let lend = |binding, element, sampler, image_view, image_layout| {
                let image = [vk::DescriptorImageInfo { sampler, image_view, image_layout }];
                let write =
                    vk::WriteDescriptorSet::default().dst_set(self.set).dst_binding(binding).dst_array_element(element);
                let write = write.descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER).image_info(&image);
                device.raw().update_descriptor_sets(&[write], &[]);
            };
            if let Some(map) = &frame.shadow_map {
                lend(1, 0, *layouts.shadow_samplers[usize::from(map.reversed_depth)], map.view, map.layout);
            }
            let depths = frame.depth_buffers.iter().flat_map(|lent| lent.images().map(|image| (image, lent.layout)));
            for ((image, layout), element) in depths.zip(0..) {
                lend(2, element, *layouts.depth_sampler, image, layout);
            }
        }
    }

    /// Reads what the frame left, and frees this for another.
    ///
    /// # Safety
    /// The frame was submitted and has completed.
    pub unsafe fn finish(&mut self, device: &Device, statistics: &mut Statistics) -> Option<Vec<PosedPart>> {
        // SAFETY: the frame has completed, and its last barrier made these writes visible to the CPU.
        let (counters, captured) = unsafe {
            statistics.gpu_time = self.timer.read(device, &mut statistics.pass_times);
            (bytemuck::pod_read_unaligned::<records::Counters>(self.counters.bytes()), &*self.captured.bytes())
        };
        let wide = |[low, high]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
        statistics.frame = self.frame.take().unwrap_or(0);
        statistics.visible = counters.visible.into();
        statistics.small_triangle_size = self.raster_sizes.map_or(0.0, |sizes| sizes.chosen);
        statistics.is_tuning = self.raster_sizes.is_some_and(|sizes| sizes.trial.is_some());
        statistics.waiting = self.waiting;
        statistics.posed = (counters.jobs[3] + counters.posed_impostors + counters.modified_impostors).into();
        statistics.impostors = (counters.impostors + counters.medium_impostors + counters.large_impostors).into();
        statistics.over_limit = counters.over_limit.into();
        statistics.occluded_meshes = counters.hidden_meshes.into();
        statistics.triangles = wide(counters.triangles);
        statistics.skinned_vertices = counters.skinned_vertices.into();
        statistics.fallback_vertices = wide(counters.fallback_vertices);
        statistics.shells = counters.shells.into();
        statistics.draw_calls = self.draw_calls.load(Ordering::Relaxed);
        statistics.dispatches = self.dispatches.load(Ordering::Relaxed);
        [statistics.asset_upload_bytes, statistics.crowd_upload_bytes] = self.upload_bytes;

        let position = |place: u32| bytemuck::pod_read_unaligned::<Vec3>(&captured[place as usize * 16..][..12]);
        let posed = |(part, places): (Part, Vec<u32>)| PosedPart {
            part,
            positions: places.into_iter().map(position).collect(),
        };
        self.capture.take().map(|capture| capture.parts.into_iter().map(posed).collect())
    }
}
