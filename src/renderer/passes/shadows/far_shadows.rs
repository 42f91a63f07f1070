//! Adds up the shadows of the characters that are past the cascades.

use ash::vk;
use kernels::far_shadows::{Constants, KERNEL};

use crate::renderer::{frame::Plan, passes::prelude::*};

const CLEARING: Uses = &[(TransferWrite, &[FarShadows])];
const USES: Uses = &[(ComputeRead, &[Tables]), (ComputeWrite, &[FarShadows])];

pub fn record(recorder: &mut Recorder<'_>, plan: &Plan) {
    if plan.uniforms.far_shadow_start > 0.0 {
        recorder.wait(CLEARING);
        // SAFETY: a recorder's buffer is recording outside a render pass.
        unsafe {
            recorder.device.raw().cmd_fill_buffer(recorder.commands, plan.buffers.far_shadows, 0, vk::WHOLE_SIZE, 0)
        };
        let groups = [KERNEL.groups(plan.uniforms.row_count.min(INVOCATIONS)), 1, 1];
        recorder.pass(c"far_shadows", USES, |pass| pass.dispatch(KERNEL, Constants {}, groups));
    }
}
