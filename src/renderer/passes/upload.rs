//! Copies changed rows and new assets to the device, and empties the frame's lists.

use ash::vk;

use crate::{
    crowd::Crowd,
    gpu::{Retired, Staging, Textures},
    renderer::{frame::Plan, gpu_scene::GpuScene, passes::prelude::*},
};

const USES: Uses = &[(TransferRead, &[Tables]), (TransferWrite, &[Tables, Tallies, Commands, Seen])];

/// What has something to copy, with the memory to copy it through.
pub struct Sources<'a> {
    pub crowd: &'a Crowd,
    pub scene: &'a mut GpuScene,
    pub textures: &'a mut Textures,
    pub retired: &'a mut Retired,
    pub staging: Staging<'a>,
}

/// `new_buffers` last from frame to frame and have just been made, and each is filled with its word.
///
/// # Safety
/// Room was made in all of them for the plan, and nothing has changed since.
pub unsafe fn record(
    recorder: &mut Recorder<'_>,
    plan: &Plan,
    sources: Sources<'_>,
    new_buffers: impl Iterator<Item = (vk::Buffer, u32)>,
) {
    let (device, commands, Sources { crowd, scene, textures, retired, mut staging }) =
        (recorder.device, recorder.commands, sources);
    let counters = first_counters(plan, device.info().limits.max_draw_indirect_count);
    let listed_bytes = u64::from(plan.uniforms.listed_per_view) * size_of::<records::Command>() as u64;
    let lists = [(plan.buffers.commands, plan.slot_bytes()), (plan.buffers.listed, listed_bytes)];
    let lists = lists.map(|(buffer, bytes)| (buffer, bytes * u64::from(plan.uniforms.view_count), 0));
    let fills = new_buffers.map(|(buffer, word)| (buffer, vk::WHOLE_SIZE, word)).chain(lists).filter(|fill| fill.1 > 0);
    // SAFETY: a recorder's buffer is recording outside a render pass, and every range is inside its buffer.
    recorder.pass(c"upload", USES, |_| unsafe {
        textures.upload(device, commands, &mut staging);
        scene.stores.assets.heap.upload(device, commands, &mut staging, retired);
        for (table, bytes) in scene.tables(crowd) {
            table.upload(device, commands, &mut staging, bytes, retired);
        }
        device.raw().cmd_update_buffer(commands, plan.buffers.counters, 0, bytemuck::bytes_of(&counters));
        fills.for_each(|(buffer, bytes, word)| device.raw().cmd_fill_buffer(commands, buffer, 0, bytes, word));
    });
}

fn first_counters(plan: &Plan, max_draw_count: u32) -> Counters {
    let mut counters = Counters {
        jobs: [0, plan.uniforms.pose_count, 1, 0],
        draw_items: NO_GROUPS,
        chunks: NO_GROUPS,
        small_parts: NO_GROUPS,
        regions: bytemuck::cast([[i32::MAX, i32::MAX, 0, 0]; 2 * records::MAX_VIEWS as usize]),
        ..Counters::default()
    };
    for of_view in counters.listed.chunks_mut(records::MAX_STREAMS as usize) {
        // A stream of slots draws them all. A greater count would be invalid, even though the call caps it.
        for ((tally, stream), slots) in of_view.iter_mut().zip(&plan.uniforms.streams).zip(&plan.slots) {
            if stream.is_listed == 0 {
                *tally = (slots.len() as u32).min(max_draw_count);
            }
        }
    }
    counters
}
