//! The engine's three frames in flight.

use ash::vk;

use super::host::{Host, Result};

const IN_FLIGHT: u64 = 3;

pub struct Frames<'a> {
    host: &'a Host,
    pool: vk::CommandPool,
    slots: Vec<(vk::CommandBuffer, vk::Fence, u64)>,
    /// The frame being recorded, and the newest that the GPU is known to have finished.
    pub number: u64,
    pub completed: u64,
}

impl<'a> Frames<'a> {
    pub fn new(host: &'a Host) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        // SAFETY: the family is the device's.
        unsafe {
            let pool = host.device.create_command_pool(&info.queue_family_index(host.family), None)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(IN_FLIGHT as u32);
            let slot = |commands| Ok((commands, host.device.create_fence(&Default::default(), None)?, 0));
            let slots = host.device.allocate_command_buffers(&info)?.into_iter().map(slot).collect::<Result<_>>()?;
            Ok(Self { host, pool, slots, number: 0, completed: 0 })
        }
    }

    /// Starts the next frame, waiting for the one three before it. If the last was never submitted, it is dropped.
    pub fn begin(&mut self) -> Result<vk::CommandBuffer> {
        self.number += 1;
        let (commands, fence, submitted) = &mut self.slots[(self.number % IN_FLIGHT) as usize];
        // SAFETY: the buffer is reset only once the frame in it has finished.
        unsafe {
            if *submitted > 0 {
                self.host.device.wait_for_fences(&[*fence], true, u64::MAX)?;
                self.host.device.reset_fences(&[*fence])?;
                self.completed = self.completed.max(std::mem::take(submitted));
            }
            self.host.device.reset_command_buffer(*commands, Default::default())?;
            self.host.device.begin_command_buffer(*commands, &Default::default())?;
        }
        Ok(*commands)
    }

    pub fn submit(&mut self) -> Result<()> {
        let (commands, fence, submitted) = &mut self.slots[(self.number % IN_FLIGHT) as usize];
        // SAFETY: `begin` started the buffer and reset the fence, and only this thread has the queue.
        unsafe {
            self.host.device.end_command_buffer(*commands)?;
            self.host.device.queue_submit(
                self.host.queue,
                &[vk::SubmitInfo::default().command_buffers(&[*commands])],
                *fence,
            )?;
        }
        *submitted = self.number;
        Ok(())
    }

    pub fn wait_idle(&mut self) -> Result<()> {
        // SAFETY: only this thread has the queue.
        unsafe { self.host.device.queue_wait_idle(self.host.queue) }?;
        self.completed = self.slots.iter().map(|slot| slot.2).fold(self.completed, u64::max);
        Ok(())
    }
}

impl Drop for Frames<'_> {
    fn drop(&mut self) {
        let _ = self.wait_idle();
        // SAFETY: the queue is idle.
        unsafe {
            self.slots.iter().for_each(|slot| self.host.device.destroy_fence(slot.1, None));
            self.host.device.destroy_command_pool(self.pool, None);
        }
    }
}
