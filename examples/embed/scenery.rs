//! Draws the engine's own geometry: a sky, and blocks that cast and take shadows.

use std::{array, ptr::NonNull};

use ash::vk::{self, BufferUsageFlags as Usage, PipelineBindPoint};
use bytemuck::{Pod, Zeroable};
use throng::{
    Camera, Lighting,
    glam::{Mat4, Vec4},
    gpu::MemoryLocation,
};

use super::{
    block::Block,
    canvas::Canvas,
    frames::IN_FLIGHT,
    host::{Host, Result},
    image::area,
    objects::Objects,
    pipelines::{BINDINGS, Pipelines},
    shadows::{CASCADES, Shadows},
};

/// As `shaders/scene.glsl` declares it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniforms {
    cascade_from_world: [Mat4; CASCADES],
    eye: Vec4,
    to_sun: Vec4,
    sun_color: [f32; 4],
    sky_color: [f32; 4],
    ground_color: [f32; 4],
    fog_color_and_density: Vec4,
}

/// No device asks for more than 256 bytes of alignment.
const UNIFORM_STRIDE: usize = size_of::<Uniforms>().next_multiple_of(256);

pub struct Scenery<'a> {
    pipelines: Pipelines,
    set: vk::DescriptorSet,
    /// One for each frame in flight.
    uniforms: NonNull<[u8]>,
    blocks: vk::Buffer,
    block_count: u32,
    objects: Objects<'a>,
}

impl<'a> Scenery<'a> {
    pub fn new(host: &'a Host, canvas: &Canvas<'_>, shadows: &Shadows<'_>, blocks: &[Block]) -> Result<Self> {
        let (device, mut objects) = (&host.device, Objects::new(host));
        let pipelines = Pipelines::new(&mut objects, canvas)?;
        let mut upload = |size, usage| objects.mapped_buffer(size, usage, MemoryLocation::Upload);
        let (block_buffer, mut block_bytes) = upload(size_of_val(blocks), Usage::VERTEX_BUFFER)?;
        let (uniform_buffer, uniforms) = upload(IN_FLIGHT * UNIFORM_STRIDE, Usage::UNIFORM_BUFFER)?;
        let comparing = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .compare_enable(true)
            .compare_op(vk::CompareOp::LESS_OR_EQUAL);
        let sizes = BINDINGS.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 });
        // SAFETY: every object is new, so the GPU is reading none of them.
        let set = unsafe {
            block_bytes.as_mut().copy_from_slice(bytemuck::cast_slice(blocks));
            let sampler = objects.keep(device.create_sampler(&comparing, None)?, ash::Device::destroy_sampler);
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = objects.keep(device.create_descriptor_pool(&info, None)?, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
            let set = device.allocate_descriptor_sets(&info.set_layouts(&[pipelines.set_layout]))?[0];
            let buffer = [vk::DescriptorBufferInfo { buffer: uniform_buffer, offset: 0, range: UNIFORM_STRIDE as u64 }];
            let image =
                [vk::DescriptorImageInfo { sampler, image_view: shadows.map.view, image_layout: Shadows::READ.2 }];
            let write = |index: usize| {
                vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(index as u32)
                    .descriptor_type(BINDINGS[index])
            };
            device.update_descriptor_sets(&[write(0).buffer_info(&buffer), write(1).image_info(&image)], &[]);
            set
        };
        Ok(Self { pipelines, set, uniforms, blocks: block_buffer, block_count: blocks.len() as u32, objects })
    }

    /// # Safety
    /// No frame in flight uses `slot`.
    pub unsafe fn update(&mut self, slot: usize, camera: &Camera, cascades: &[Camera], lighting: &Lighting) {
        let uniforms = Uniforms {
            cascade_from_world: array::from_fn(|index| clip_from_world(&cascades[index])),
            eye: camera.world_from_view().translation.extend(1.0),
            to_sun: -lighting.sun_direction.normalize().extend(0.0),
            sun_color: lighting.sun_color.to_linear(),
            sky_color: lighting.sky_color.to_linear(),
            ground_color: lighting.ground_color.to_linear(),
            fog_color_and_density: Vec4::from(lighting.fog_color.to_linear()).with_w(lighting.fog_density),
        };
        // SAFETY: the buffer is mapped, and by the caller's promise the GPU is not reading the part that is written.
        let bytes = unsafe { self.uniforms.as_mut() };
        bytes[slot * UNIFORM_STRIDE..][..size_of::<Uniforms>()].copy_from_slice(bytemuck::bytes_of(&uniforms));
    }

    /// # Safety
    /// `commands` is inside a pass over a layer of the shadow map, which `cascade` fills.
    pub unsafe fn cast(&self, commands: vk::CommandBuffer, cascade: &Camera) {
        // SAFETY: the caller's promise, and this pipeline reads no descriptor.
        unsafe {
            self.look_through(commands, cascade);
            self.draw_blocks(commands, self.pipelines.casters);
        }
    }

    /// # Safety
    /// `commands` is inside a pass over the canvas, which `camera` fills. The shadow map is drawn and `slot` updated.
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, slot: usize, camera: &Camera) {
        let (device, Pipelines { layout, sky, blocks, .. }) = (&self.objects.host.device, &self.pipelines);
        let offset = (slot * UNIFORM_STRIDE) as u32;
        // SAFETY: the caller's promise, and the set has this layout.
        unsafe {
            self.look_through(commands, camera);
            device.cmd_bind_descriptor_sets(commands, PipelineBindPoint::GRAPHICS, *layout, 0, &[self.set], &[offset]);
            device.cmd_bind_pipeline(commands, PipelineBindPoint::GRAPHICS, *sky);
            device.cmd_draw(commands, 3, 1, 0, 0);
            self.draw_blocks(commands, *blocks);
        }
    }

    /// The crowd's draws overwrite this state, so it is set again in every pass.
    ///
    /// # Safety
    /// `commands` is recording.
    unsafe fn look_through(&self, commands: vk::CommandBuffer, camera: &Camera) {
        let (device, viewport, matrix) = (&self.objects.host.device, camera.viewport(), clip_from_world(camera));
        let (layout, stage) = (self.pipelines.layout, vk::ShaderStageFlags::VERTEX);
        // SAFETY: the buffer is recording, and the layout has room for the matrix.
        unsafe {
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[area([viewport.width as u32, viewport.height as u32])]);
            device.cmd_push_constants(commands, layout, stage, 0, bytemuck::bytes_of(&matrix));
        }
    }

    /// # Safety
    /// `commands` is inside a pass that suits `pipeline`, with all that it reads set.
    unsafe fn draw_blocks(&self, commands: vk::CommandBuffer, pipeline: vk::Pipeline) {
        let device = &self.objects.host.device;
        // SAFETY: the caller's promise, and the buffer holds this many blocks.
        unsafe {
            device.cmd_bind_pipeline(commands, PipelineBindPoint::GRAPHICS, pipeline);
            device.cmd_bind_vertex_buffers(commands, 0, &[self.blocks], &[0]);
            device.cmd_draw(commands, 36, self.block_count, 0, 0);
        }
    }
}

fn clip_from_world(camera: &Camera) -> Mat4 {
    camera.clip_from_view() * Mat4::from(camera.world_from_view().inverse())
}
