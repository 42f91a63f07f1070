//! Views, and the calls that record commands.

use super::{
    arguments::{call, choice, present},
    characters::{Hosted, ThrongCrowd},
    device::ThrongDevice,
    frame::{ThrongFrame, ThrongView},
    handles::{self, ThrongHandle},
    status::{ThrongStatus, guarded},
    target::ThrongTarget,
    vulkan::VkCommandBuffer,
};
use crate::{Phase, Renderer, Result, Settings, ViewId};

/// Mirrors one crowd on a device. It only records commands: it never submits or waits.
pub type ThrongRenderer = ThrongHandle;

/// Opaque and cutout parts, which write depth.
pub const THRONG_OPAQUE: u32 = 0;
/// With occlusion, the rest of those, after `throng_cull_hidden`.
pub const THRONG_LATE: u32 = 1;
/// Outlines, fur and blended parts. Draw it after all that is opaque, yours too.
pub const THRONG_BLENDED: u32 = 2;

const PHASES: [(u32, Phase); 3] =
    [(THRONG_OPAQUE, Phase::Opaque), (THRONG_LATE, Phase::Late), (THRONG_BLENDED, Phase::Blended)];

#[repr(C)]
pub struct ThrongSettings {
    pub size: usize,
    /// How many pixels an approximation may be out by. It starts at 1, and 0 allows none.
    pub lod_error: f32,
    /// It multiplies the shells of fur, and starts at 1.
    pub fur_quality: f32,
    /// About how many bytes of assets a frame may upload. It starts at 0, for no limit.
    pub upload_budget: u64,
    /// Whether passes are timed, as they are at the start.
    pub timestamps: bool,
}

pub fn edit<R>(renderer: ThrongRenderer, with: impl FnOnce(&mut Renderer) -> Result<R>) -> Result<R> {
    handles::write(renderer, "renderer", with)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_renderer_create(device: ThrongDevice, renderer: *mut ThrongRenderer) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            given.result(renderer, "renderer")?.write(handles::add(handles::read(device, "device", Renderer::new)?));
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_settings(
    renderer: ThrongRenderer,
    settings: *const ThrongSettings,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let &ThrongSettings { lod_error, fur_quality, upload_budget, timestamps, .. } =
                given.sized(settings, "settings")?;
            let upload_budget = (upload_budget > 0).then_some(upload_budget);
            let settings = Settings { lod_error, fur_quality, upload_budget, timestamps, ..Settings::default() };
            edit(renderer, |renderer| renderer.set_settings(settings))
        })
    }
}

/// Builds the target's pipelines, if no other view has them. A frame builds none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_view_add(
    renderer: ThrongRenderer,
    target: *const ThrongTarget,
    view: *mut ThrongView,
) -> ThrongStatus {
    // SAFETY: the header's rule, which covers a render pass and a shader.
    unsafe {
        call(|given| {
            let (target, result) = (given.sized(target, "target")?.target(given)?, given.result(view, "view")?);
            result.write(edit(renderer, |renderer| renderer.add_view(&target))?.0);
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_view_remove(renderer: ThrongRenderer, view: ThrongView) -> ThrongStatus {
    guarded(|| edit(renderer, |renderer| renderer.remove_view(ViewId(view))))
}

/// Records a frame's uploads, culling, posing and skinning, outside a render pass. Submit it once, or abandon it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_prepare(
    renderer: ThrongRenderer,
    commands: VkCommandBuffer,
    crowd: ThrongCrowd,
    frame: *const ThrongFrame,
) -> ThrongStatus {
    // SAFETY: the header's rule, and the rules for the host that it points to.
    unsafe {
        call(|given| {
            let commands = present(commands, "commands")?;
            given.sized(frame, "frame")?.lend(given, |frame| {
                handles::read(crowd, "crowd", |Hosted { crowd, .. }| {
                    edit(renderer, |own| own.prepare(commands, crowd, frame))
                })
            })
        })
    }
}

/// Tests a view's characters against the depth that its camera lent, outside a render pass and after its opaque phase.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_cull_hidden(
    renderer: ThrongRenderer,
    commands: VkCommandBuffer,
    view: ThrongView,
) -> ThrongStatus {
    // SAFETY: the rules for the host.
    let cull = |renderer: &Renderer| unsafe { renderer.cull_hidden(present(commands, "commands")?, ViewId(view)) };
    guarded(|| handles::read(renderer, "renderer", cull))
}

/// Draws one phase of a view, inside a pass that matches its target. Several threads may draw at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_draw(
    renderer: ThrongRenderer,
    commands: VkCommandBuffer,
    view: ThrongView,
    phase: u32,
) -> ThrongStatus {
    guarded(|| {
        let (commands, phase) = (present(commands, "commands")?, choice(phase, &PHASES, "phase")?);
        // SAFETY: the rules for the host.
        handles::read(renderer, "renderer", |renderer: &Renderer| unsafe {
            renderer.draw(commands, ViewId(view), phase)
        })
    })
}

/// Says that the frame last prepared will never be submitted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_abandon(renderer: ThrongRenderer) -> ThrongStatus {
    guarded(|| {
        edit(renderer, |renderer| {
            // SAFETY: the host says so.
            unsafe { renderer.abandon() };
            Ok(())
        })
    })
}
