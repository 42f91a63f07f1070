//! Empties the lists that a late phase fills again.

use ash::vk;

use crate::renderer::{frame::Plan, passes::prelude::*};

const USES: Uses = &[(TransferRead, &[Tallies]), (TransferWrite, &[Tallies, Commands])];

pub fn record(recorder: &mut Recorder<'_>, plan: &Plan, view: u32) {
    recorder.wait(USES);
    let (raw, commands, counters, bytes) =
        (recorder.device.raw(), recorder.commands, plan.buffers.counters, plan.slot_bytes());
    let (small_parts, done) = (offset_of!(Counters, small_parts) as u64, offset_of!(Counters, small_parts_done) as u64);
    // SAFETY: a recorder's buffer is recording outside a render pass. The early draws are done with the view's
    // commands, and the skin pass with its chunks, so both lists start again; the others have room for every mesh once.
    unsafe {
        raw.cmd_update_buffer(commands, counters, offset_of!(Counters, chunks) as u64, bytemuck::bytes_of(&NO_GROUPS));
        raw.cmd_fill_buffer(commands, counters, small_parts, 4, 0);
        raw.cmd_copy_buffer(
            commands,
            counters,
            counters,
            &[vk::BufferCopy { src_offset: small_parts + 12, dst_offset: done, size: 4 }],
        );
        if bytes > 0 {
            raw.cmd_fill_buffer(commands, plan.buffers.commands, u64::from(view) * bytes, bytes, 0);
        }
    }
}
