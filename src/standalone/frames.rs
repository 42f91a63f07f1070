//! The command buffers of the frames in flight, and copying an image back.

use ash::vk;
use bytemuck::Pod;

use super::{
    Gpu,
    check::checked,
    resources::{Attachment, Resources, Use},
};
use crate::Result;

pub(super) const FRAMES_IN_FLIGHT: usize = 2;

/// Semaphores for a frame to wait on before its copies, and to signal at its end.
pub(super) type Handoff = Option<(vk::Semaphore, vk::Semaphore)>;

pub(super) struct Frames {
    slots: [(vk::CommandBuffer, vk::Fence); FRAMES_IN_FLIGHT],
    /// The frame that each slot has in flight, or zero.
    submitted: [u64; FRAMES_IN_FLIGHT],
    resources: Resources,
}

impl Frames {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (mut slots, mut resources) = ([Default::default(); FRAMES_IN_FLIGHT], Resources::new(gpu));
        let info = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        // SAFETY: the queue family is the device's, and each object is kept with the function that destroys it.
        unsafe {
            let created = gpu.raw().create_command_pool(&info.queue_family_index(gpu.0.queue_family), None);
            let pool = resources.keep("vkCreateCommandPool", created, ash::Device::destroy_command_pool)?;
            for (commands, fence) in &mut slots {
                let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
                *commands = checked("vkAllocateCommandBuffers", gpu.raw().allocate_command_buffers(&info))?[0];
                let created = gpu.raw().create_fence(&Default::default(), None);
                *fence = resources.keep("vkCreateFence", created, ash::Device::destroy_fence)?;
            }
        }
        Ok(Self { slots, submitted: Default::default(), resources })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.resources.gpu
    }

    pub fn idle_slot(&self) -> Option<usize> {
        self.submitted.iter().position(|&frame| frame == 0)
    }

    /// Returns the number of the frame that it waited for.
    pub fn finish_oldest(&mut self) -> Result<Option<u64>> {
        let oldest =
            (0..FRAMES_IN_FLIGHT).filter(|&slot| self.submitted[slot] > 0).min_by_key(|&slot| self.submitted[slot]);
        let Some(slot) = oldest else { return Ok(None) };
        let (raw, fence) = (self.gpu().raw(), [self.slots[slot].1]);
        // SAFETY: the fence was submitted with that frame.
        unsafe {
            checked("vkWaitForFences", raw.wait_for_fences(&fence, true, u64::MAX))?;
            checked("vkResetFences", raw.reset_fences(&fence))?;
        }
        Ok(Some(std::mem::take(&mut self.submitted[slot])))
    }

    /// # Safety
    /// The slot is idle.
    pub unsafe fn begin(&self, slot: usize) -> Result<vk::CommandBuffer> {
        let (raw, commands) = (self.gpu().raw(), self.slots[slot].0);
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: no frame in flight has the buffer.
        unsafe {
            checked("vkResetCommandBuffer", raw.reset_command_buffer(commands, Default::default()))?;
            checked("vkBeginCommandBuffer", raw.begin_command_buffer(commands, &once))?;
        }
        Ok(commands)
    }

    /// # Safety
    /// The slot has been begun, and all that it has recorded is valid.
    pub unsafe fn submit(&mut self, slot: usize, frame: u64, handoff: Handoff) -> Result<()> {
        let ((commands, fence), gpu, (wait, signal)) = (self.slots[slot], self.gpu(), handoff.unzip());
        // Only the blit waits for a swapchain image, so the rest of the frame can start without one.
        let at = |stage| move |semaphore| vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage);
        let (wait, signal) =
            (wait.map(at(vk::PipelineStageFlags2::BLIT)), signal.map(at(vk::PipelineStageFlags2::ALL_COMMANDS)));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let info = vk::SubmitInfo2::default().command_buffer_infos(&buffers);
        let info = info.wait_semaphore_infos(wait.as_slice()).signal_semaphore_infos(signal.as_slice());
        // SAFETY: the caller vouches for the commands, and the lock gives this thread the queue.
        unsafe {
            checked("vkEndCommandBuffer", gpu.raw().end_command_buffer(commands))?;
            checked("vkQueueSubmit2", gpu.raw().queue_submit2(*gpu.queue(), &[info], fence))?;
        }
        self.submitted[slot] = frame;
        Ok(())
    }
}

/// Room for an image's pixels, with its layers side by side.
pub(super) struct Readback<T> {
    buffer: vk::Buffer,
    pixels: *const T,
    size: [u32; 2],
    layers: u32,
    resources: Resources,
}

impl<T: Pod> Readback<T> {
    pub fn new(gpu: &Gpu, size @ [width, height]: [u32; 2], layers: u32) -> Result<Self> {
        let mut resources = Resources::new(gpu);
        let (buffer, bytes) =
            resources.readback(size_of::<T>() as u64 * u64::from(width * layers) * u64::from(height))?;
        Ok(Self { buffer, pixels: bytes.cast(), size, layers, resources })
    }

    /// # Safety
    /// `commands` is recording outside a pass. The image has this size and these pixels, and is ready to be copied from.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, image: &Attachment) {
        let (raw, [width, height]) = (self.resources.gpu.raw(), self.size);
        let copy = |layer: u32| {
            vk::BufferImageCopy::default()
                .buffer_offset(u64::from(layer * width) * size_of::<T>() as u64)
                .buffer_row_length(width * self.layers)
                .image_subresource(image.first_layer().base_array_layer(layer))
                .image_extent(vk::Extent3D { width, height, depth: 1 })
        };
        let copies: Vec<_> = (0..self.layers).map(copy).collect();
        let written = vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE);
        let to_cpu =
            [written.dst_stage_mask(vk::PipelineStageFlags2::HOST).dst_access_mask(vk::AccessFlags2::HOST_READ)];
        // SAFETY: the caller vouches for the image, and the buffer is its size.
        unsafe {
            raw.cmd_copy_image_to_buffer(commands, image.image, Use::COPIED_FROM.2, self.buffer, &copies);
            raw.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&to_cpu));
        }
    }

    /// # Safety
    /// The copy has completed.
    pub unsafe fn pixels(&self) -> &[T] {
        // SAFETY: the bytes are written and visible, and stay mapped while this lives. A buffer's start is aligned.
        unsafe {
            std::slice::from_raw_parts(self.pixels, (self.size[0] * self.layers) as usize * self.size[1] as usize)
        }
    }
}
