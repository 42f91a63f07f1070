//! Copies the counters back, and leaves everything ready for the host's render passes and for the CPU.

use ash::vk;

use crate::renderer::{frame::Plan, passes::prelude::*};

const COPY: Uses = &[(TransferRead, &[Tallies]), (TransferWrite, &[Readback])];
const AFTERWARDS: Uses = &[
    (IndirectRead, &[Commands, Tallies]),
    (DrawRead, &[Tallies, Tables, Seen, Poses, Skinned, Instances, Visibility, FarShadows]),
    (HostRead, &[Readback]),
];

/// `readback` has room for the counters.
pub fn record(recorder: &mut Recorder<'_>, plan: &Plan, readback: vk::Buffer) {
    recorder.wait(COPY);
    let whole = vk::BufferCopy::default().size(size_of::<Counters>() as u64);
    // SAFETY: a recorder's buffer is recording outside a render pass, and both buffers are of this size.
    unsafe { recorder.device.raw().cmd_copy_buffer(recorder.commands, plan.buffers.counters, readback, &[whole]) };
    recorder.wait(AFTERWARDS);
}
