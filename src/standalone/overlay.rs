//! Draws a user interface over a presenter's frame.

use ash::vk;

use super::{
    Gpu,
    resources::{Attachment, Use},
};

/// Calls `draw` inside dynamic rendering that keeps what the image holds.
///
/// # Safety
/// `commands` is recording outside a render pass, and `image` has this size and is ready to be copied from, as it is
/// again afterwards.
pub(super) unsafe fn record(
    gpu: &Gpu,
    commands: vk::CommandBuffer,
    image: &Attachment,
    size: vk::Extent2D,
    draw: impl FnOnce(vk::CommandBuffer, vk::Extent2D),
) {
    let colors = [vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(Use::COLOR.2)];
    let pass = vk::RenderingInfo::default().render_area(size.into()).layer_count(1).color_attachments(&colors);
    // SAFETY: the caller vouches for the image, and each transition names the use before it.
    unsafe {
        image.transition(gpu, commands, Use::COPIED_FROM, Use::COLOR);
        gpu.raw().cmd_begin_rendering(commands, &pass);
        draw(commands, size);
        gpu.raw().cmd_end_rendering(commands);
        image.transition(gpu, commands, Use::COLOR, Use::COPIED_FROM);
    }
}
