//! The battle's buffers and its one pipeline, on the device that draws.
//!
//! It submits on its own and waits, which is the least code. An engine would record the steps into its frame, just
//! before `Renderer::prepare`, and read the events a frame or two later.
#![expect(unsafe_code)]

use std::{
    io::Cursor,
    sync::{Arc, Mutex, PoisonError},
};

use bytemuck::{Pod, Zeroable};
use throng::{
    ash::{self, vk},
    glam::Vec2,
    gpu::gpu_allocator::{
        MemoryLocation,
        vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator},
    },
    standalone::Gpu,
};

use crate::error::Result;

const LONGEST_STEP_SECONDS: f32 = 0.1;
/// A driver may give up on a submission that takes seconds.
const STEPS_IN_SUBMISSION: u32 = 32;
/// These, and the structs below, are as in the shader.
const GROUP_SIZE: usize = 64;
const GRID_BYTES: u64 = 4 << 20;
const EVENTS_OFFSET: usize = 4;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Soldier {
    place: [f32; 2],
    heading: f32,
    pub scale: f32,
    forward: f32,
    since: f32,
    activity: u32,
    reported: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Event {
    pub row: u32,
    pub activity: u32,
    pub since: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Constants {
    before: u64,
    after: u64,
    grid: u64,
    next_grid: u64,
    transforms: u64,
    events: u64,
    speeds: [f32; 2],
    count: u32,
    time: f32,
    seconds: f32,
    reports: u32,
}

impl Soldier {
    /// `forward` is 1 for the army that goes toward +Z, and -1 for the other.
    pub fn new(place: Vec2, forward: f32, scale: f32) -> Self {
        Self { place: place.into(), heading: 0f32.atan2(forward), scale, forward, ..Self::default() }
    }
}

struct Buffer {
    raw: vk::Buffer,
    memory: Allocation,
    address: vk::DeviceAddress,
}

/// The places of the buffers. Each step reads one of a pair, and writes the other.
const SOLDIERS: usize = 0;
const GRIDS: usize = 2;
const TRANSFORMS: usize = 4;
const EVENTS: usize = 5;
const START: usize = 6;

pub struct Steering {
    buffers: Vec<Buffer>,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    count: usize,
    speeds: [f32; 2],
    steps: usize,
    device: ash::Device,
    // Declared before the `Gpu`, so that it goes first.
    allocator: Arc<Mutex<Allocator>>,
    gpu: Gpu,
}

impl Steering {
    /// There is at least one soldier.
    pub fn new(gpu: &Gpu, soldiers: &[Soldier], speeds: [f32; 2]) -> Result<Self> {
        // SAFETY: this keeps a clone of the `Gpu`, and destroys all that it makes before that goes.
        let (device, allocator) = unsafe { gpu.device_and_allocator() };
        let ((buffers, layout, pipeline, steps), count) = (Default::default(), soldiers.len());
        let mut steering =
            Self { buffers, layout, pipeline, count, speeds, steps, device, allocator, gpu: gpu.clone() };
        let (state, transforms) = (size_of_val(soldiers) as u64, (count * size_of::<vk::TransformMatrixKHR>()) as u64);
        for bytes in [state, state, GRID_BYTES, GRID_BYTES, transforms] {
            steering.add_buffer(bytes, MemoryLocation::GpuOnly)?;
        }
        steering.add_buffer((EVENTS_OFFSET + count * size_of::<Event>()) as u64, MemoryLocation::GpuToCpu)?;
        steering.add_buffer(state, MemoryLocation::CpuToGpu)?;
        steering.mapped(START)?[..state as usize].copy_from_slice(bytemuck::cast_slice(soldiers));
        steering.build_pipeline()?;
        Ok(steering)
    }

    /// Their address and their count.
    pub fn transforms(&self) -> (vk::DeviceAddress, usize) {
        (self.buffers[TRANSFORMS].address, self.count)
    }

    /// Returns who has started something else since the last call.
    pub fn advance(&mut self, time: f32, seconds: f32) -> Result<Vec<Event>> {
        let steps = ((seconds / LONGEST_STEP_SECONDS).ceil() as u32).max(u32::from(self.steps == 0));
        self.mapped(EVENTS)?[..EVENTS_OFFSET].fill(0);
        for first in (0..steps).step_by(STEPS_IN_SUBMISSION as usize) {
            let gpu = self.gpu.clone();
            // SAFETY: the queue is idle and the pool is its own.
            gpu.with_idle_queue(|queue, pool| unsafe {
                let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
                let commands = self.device.allocate_command_buffers(&info)?;
                let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
                self.device.begin_command_buffer(commands[0], &once)?;
                for step in first..steps.min(first + STEPS_IN_SUBMISSION) {
                    let each = seconds / steps as f32;
                    self.record_step(commands[0], [time + each * (step + 1) as f32, each], step + 1 == steps);
                }
                self.device.end_command_buffer(commands[0])?;
                self.device.queue_submit(
                    queue,
                    &[vk::SubmitInfo::default().command_buffers(&commands)],
                    vk::Fence::null(),
                )?;
                self.device.queue_wait_idle(queue)
            })??;
        }
        let (count, events) = self.mapped(EVENTS)?.split_at(EVENTS_OFFSET);
        let events = events.chunks_exact(size_of::<Event>()).take(bytemuck::pod_read_unaligned::<u32>(count) as usize);
        Ok(events.map(bytemuck::pod_read_unaligned).collect())
    }

    /// # Safety
    /// `commands` is recording, and runs after every earlier step and frame has completed or been recorded in it.
    unsafe fn record_step(&mut self, commands: vk::CommandBuffer, [time, seconds]: [f32; 2], reports: bool) {
        use vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stages};
        let (device, read, written) = (&self.device, self.steps % 2, 1 - self.steps % 2);
        let address = |buffer: usize| self.buffers[buffer].address;
        let constants = Constants {
            before: address(if self.steps == 0 { START } else { SOLDIERS + read }),
            after: address(SOLDIERS + written),
            grid: address(GRIDS + read),
            next_grid: address(GRIDS + written),
            transforms: address(TRANSFORMS),
            events: address(EVENTS),
            speeds: self.speeds,
            count: self.count as u32,
            time,
            seconds,
            reports: reports.into(),
        };
        // It covers the next step, the frame's shaders and the host.
        let readers = Stages::ALL_TRANSFER
            | Stages::COMPUTE_SHADER
            | Stages::VERTEX_SHADER
            | Stages::FRAGMENT_SHADER
            | Stages::HOST;
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stages::ALL_TRANSFER | Stages::COMPUTE_SHADER)
            .src_access_mask(Access::TRANSFER_WRITE | Access::SHADER_WRITE)
            .dst_stage_mask(readers)
            .dst_access_mask(Access::TRANSFER_WRITE | Access::SHADER_READ | Access::SHADER_WRITE | Access::HOST_READ)];
        let barrier = vk::DependencyInfo::default().memory_barriers(&barrier);
        // SAFETY: the buffer is recording, and the shader stays inside buffers of the sizes that `new` gave them.
        unsafe {
            for grid in [written].into_iter().chain((self.steps == 0).then_some(read)) {
                device.cmd_fill_buffer(commands, self.buffers[GRIDS + grid].raw, 0, GRID_BYTES, 0);
            }
            device.cmd_pipeline_barrier2(commands, &barrier);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, self.pipeline);
            device.cmd_push_constants(
                commands,
                self.layout,
                vk::ShaderStageFlags::COMPUTE,
                0,
                bytemuck::bytes_of(&constants),
            );
            device.cmd_dispatch(commands, self.count.div_ceil(GROUP_SIZE).min(65_535) as u32, 1, 1);
            device.cmd_pipeline_barrier2(commands, &barrier);
        }
        self.steps += 1;
    }

    fn mapped(&mut self, buffer: usize) -> Result<&mut [u8]> {
        Ok(self.buffers[buffer].memory.mapped_slice_mut().ok_or("the battle's memory is not mapped")?)
    }

    fn add_buffer(&mut self, bytes: u64, location: MemoryLocation) -> Result<()> {
        use vk::BufferUsageFlags as Usage;
        // Lavapipe may load a little past the end, in lanes that are off.
        let info = vk::BufferCreateInfo::default().size(bytes + 4096);
        // SAFETY: the buffer is listed for `drop` at once, and is bound to memory that was made for it.
        unsafe {
            let raw = self.device.create_buffer(
                &info.usage(Usage::STORAGE_BUFFER | Usage::TRANSFER_DST | Usage::SHADER_DEVICE_ADDRESS),
                None,
            )?;
            let buffer = self.buffers.push_mut(Buffer { raw, memory: Allocation::default(), address: 0 });
            let mut requirements = self.device.get_buffer_memory_requirements(raw);
            requirements.alignment = requirements.alignment.max(16);
            let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
            let wanted =
                AllocationCreateDesc { name: "battle", requirements, location, linear: true, allocation_scheme };
            buffer.memory = self.allocator.lock().unwrap_or_else(PoisonError::into_inner).allocate(&wanted)?;
            self.device.bind_buffer_memory(raw, buffer.memory.memory(), buffer.memory.offset())?;
            buffer.address = self.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw));
        }
        Ok(())
    }

    fn build_pipeline(&mut self) -> Result<()> {
        let words = ash::util::read_spv(&mut Cursor::new(include_bytes!("../../../../shaders/spv/battle.spv")))?;
        let constants = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(size_of::<Constants>() as u32)];
        // SAFETY: the shader is written for this layout, and needs only features that the renderer does.
        unsafe {
            let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&constants);
            self.layout = self.device.create_pipeline_layout(&info, None)?;
            let module = self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(c"main");
            let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout)];
            let created = self.device.create_compute_pipelines(vk::PipelineCache::null(), &info, None);
            self.device.destroy_shader_module(module, None);
            self.pipeline = created.map_err(|(_, result)| result)?[0];
        }
        Ok(())
    }
}

impl Drop for Steering {
    fn drop(&mut self) {
        // After an error the device is lost, and then nothing is in use.
        let _ = self.gpu.with_idle_queue(|_, _| ());
        // SAFETY: the queue is idle, and destroying a null handle does nothing.
        unsafe {
            self.device.destroy_pipeline(self.pipeline, None);
            self.device.destroy_pipeline_layout(self.layout, None);
            for Buffer { raw, memory, .. } in self.buffers.drain(..) {
                self.device.destroy_buffer(raw, None);
                let _ = self.allocator.lock().unwrap_or_else(PoisonError::into_inner).free(memory);
            }
        }
    }
}
