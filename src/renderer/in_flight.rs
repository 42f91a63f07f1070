//! What each frame in flight needs for itself. There are as many of these as the host keeps in flight.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;
use glam::Vec3;

use super::{Statistics, mirror::Dress, pipelines::Layouts, records};
use crate::{
    Result,
    asset::Part,
    crowd::PosedPart,
    gpu::{Buffer, Device, Growable, MemoryLocation, Owned, Timer, Vulkan},
};

/// For each captured part, where each vertex of its mesh will be among the captured ones.
pub(super) struct Capture {
    parts: Vec<(Part, Vec<u32>)>,
    pub vertex_count: u32,
}

impl Capture {
    pub fn of(dress: &Dress) -> Self {
        let pieces = &dress.wardrobe.pieces;
        let first_of = |piece: usize| pieces[..piece].iter().map(|piece| piece.geometry.vertex_count).sum::<u32>();
        let places = |(part, piece): (&Part, usize)| {
            let first = first_of(piece);
            (
                part.clone(),
                pieces[piece].geometry.source.skinned_of_source.iter().map(|vertex| first + vertex).collect(),
            )
        };
        Self { parts: dress.parts().map(places).collect(), vertex_count: first_of(pieces.len()) }
    }
}

pub(super) struct InFlight {
    /// The frame that is using it.
    pub frame: Option<u64>,
    pub set: vk::DescriptorSet,
    pub uniforms: Buffer,
    pub staging: Growable,
    pub counters: Buffer,
    pub captured: Growable,
    pub capture: Option<Capture>,
    pub timer: Timer,
    pub draw_calls: AtomicU64,
    /// For assets, then for the crowd.
    pub upload_bytes: [u64; 2],
    pub waiting: u64,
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
            capture: None,
            timer: Timer::new(device)?,
            draw_calls: AtomicU64::new(0),
            upload_bytes: [0; 2],
            waiting: 0,
            _pool: pool,
        })
    }

    /// Reads what the frame left, and frees this for another.
    ///
    /// # Safety
    /// The frame was submitted and has completed.
    pub unsafe fn finish(&mut self, device: &Device, statistics: &mut Statistics) -> Option<Vec<PosedPart>> {
        // SAFETY: the frame has completed, and its last barrier made these writes visible to the host.
        let (counters, captured) = unsafe {
            statistics.gpu_time = self.timer.read(device, &mut statistics.pass_times);
            (bytemuck::pod_read_unaligned::<records::Counters>(self.counters.bytes()), &*self.captured.bytes())
        };
        let wide = |[low, high]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
        statistics.frame = self.frame.take().unwrap_or(0);
        statistics.visible = counters.visible.into();
        statistics.waiting = self.waiting;
        statistics.posed = (counters.jobs[3] + counters.posed_impostors).into();
        statistics.impostors = (counters.impostors + counters.large_impostors).into();
        statistics.over_limit = counters.over_limit.into();
        statistics.occluded_meshes = counters.hidden_pieces.into();
        statistics.triangles = wide(counters.triangles);
        statistics.skinned_vertices = counters.skinned_vertices.into();
        statistics.fallback_vertices = wide(counters.fallback_vertices);
        statistics.shells = counters.shells.into();
        statistics.draw_calls = self.draw_calls.load(Ordering::Relaxed);
        [statistics.asset_upload_bytes, statistics.crowd_upload_bytes] = self.upload_bytes;

        let position = |place: u32| bytemuck::pod_read_unaligned::<Vec3>(&captured[place as usize * 16..][..12]);
        let posed = |(part, places): (Part, Vec<u32>)| PosedPart {
            part,
            positions: places.into_iter().map(position).collect(),
        };
        self.capture.take().map(|capture| capture.parts.into_iter().map(posed).collect())
    }
}
