//! The engine's three frames in flight.

use ash::vk;

use super::{
    host::{Host, Result},
    objects::Objects,
};

pub const IN_FLIGHT: usize = 3;

struct Slot {
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    /// The frame that will signal the fence, or 0.
    submitted: u64,
}

/// Dropping it waits for every frame.
pub struct Frames<'a> {
    /// The frame being recorded.
    pub number: u64,
    /// The newest frame that the GPU is known to have finished.
    pub completed: u64,
    slots: Vec<Slot>,
    objects: Objects<'a>,
}

impl<'a> Frames<'a> {
    pub fn new(host: &'a Host) -> Result<Self> {
        let (mut objects, mut slots) = (Objects::new(host), Vec::new());
        for commands in objects.command_buffers(IN_FLIGHT as u32)? {
            // SAFETY: it is new.
            let fence = unsafe {
                objects.keep(host.device.create_fence(&Default::default(), None)?, ash::Device::destroy_fence)
            };
            slots.push(Slot { commands, fence, submitted: 0 });
        }
        Ok(Self { number: 0, completed: 0, slots, objects })
    }

    /// Which of any per-frame resources the frame being recorded may use.
    pub fn slot(&self) -> usize {
        self.number as usize % IN_FLIGHT
    }

    /// Starts the next frame, waiting for the one three before it. If the last was never submitted, it is dropped.
    pub fn begin(&mut self) -> Result<vk::CommandBuffer> {
        self.number += 1;
        let (device, index) = (&self.objects.host.device, self.slot());
        let slot = &mut self.slots[index];
        // SAFETY: the buffer is reset only once the frame in it has finished.
        unsafe {
            if slot.submitted > 0 {
                device.wait_for_fences(&[slot.fence], true, u64::MAX)?;
                device.reset_fences(&[slot.fence])?;
                self.completed = self.completed.max(std::mem::take(&mut slot.submitted));
            }
            device.reset_command_buffer(slot.commands, Default::default())?;
            device.begin_command_buffer(slot.commands, &Default::default())?;
        }
        Ok(slot.commands)
    }

    pub fn submit(&mut self, waits: &[vk::SemaphoreSubmitInfo], signals: &[vk::SemaphoreSubmitInfo]) -> Result<()> {
        let (host, index) = (self.objects.host, self.slot());
        let slot = &mut self.slots[index];
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(slot.commands)];
        let info = vk::SubmitInfo2::default()
            .command_buffer_infos(&buffers)
            .wait_semaphore_infos(waits)
            .signal_semaphore_infos(signals);
        // SAFETY: `begin` started the buffer and reset the fence, and only this thread has the queue.
        unsafe {
            host.device.end_command_buffer(slot.commands)?;
            host.device.queue_submit2(host.queue, &[info], slot.fence)?;
        }
        slot.submitted = self.number;
        Ok(())
    }

    pub fn wait_idle(&mut self) -> Result<()> {
        let host = self.objects.host;
        // SAFETY: only this thread has the queue.
        unsafe { host.device.queue_wait_idle(host.queue) }?;
        self.completed = self.slots.iter().map(|slot| slot.submitted).fold(self.completed, u64::max);
        Ok(())
    }
}
