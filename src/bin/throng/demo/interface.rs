//! Joins egui to the window's events and to the presenter's frames.

use std::sync::Arc;

use egui::{ClippedPrimitive, Color32, Context, Order, Theme, ViewportId};
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer, allocator::GpuAllocator};
use throng::{
    glam::Vec2,
    standalone::{
        Gpu, Presenter,
        winit::{event::WindowEvent, window::Window},
    },
};

use crate::{error::Result, world::World};

pub struct Interface {
    context: Context,
    input: egui_winit::State,
    primitives: Vec<ClippedPrimitive>,
    // Declared before the device, so that it goes first.
    renderer: Renderer<GpuAllocator>,
    gpu: Gpu,
    window: Arc<Window>,
}

impl Interface {
    pub fn new(window: Arc<Window>, gpu: &Gpu) -> Result<Self> {
        let context = Context::default();
        context.set_theme(Theme::Dark);
        // egui times a press by the layouts that see it, so one slow frame would turn a click into nothing.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        context.all_styles_mut(|style| {
            style.interaction.selectable_labels = false;
            style.visuals.window_fill = Color32::from_rgb(0x1b, 0x1e, 0x24);
            style.visuals.window_shadow = egui::Shadow::NONE;
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
            style.visuals.weak_text_color = Some(Color32::from_gray(150));
            style.visuals.slider_trailing_fill = true;
        });
        let scale = Some(window.scale_factor() as f32);
        let input = egui_winit::State::new(context.clone(), ViewportId::ROOT, &window, scale, None, None);
        let formats = DynamicRendering {
            color_attachment_format: Presenter::OVERLAY_FORMAT,
            depth_attachment_format: None,
            stencil_attachment_format: None,
        };
        let options =
            Options { in_flight_frames: Presenter::FRAMES_IN_FLIGHT, srgb_framebuffer: true, ..Options::default() };
        #[expect(unsafe_code)]
        // SAFETY: only egui's renderer gets them. It frees just its own memory, and is dropped before `gpu`.
        let (device, allocator) = unsafe { gpu.device_and_allocator() };
        let renderer = Renderer::with_gpu_allocator(allocator, device, RenderMode::DynamicRendering(formats), options)?;
        Ok(Self { context, input, primitives: Vec::new(), renderer, gpu: gpu.clone(), window })
    }

    pub fn take(&mut self, event: &WindowEvent) {
        // Its answer is a layout old, so `covers` and `is_typing` decide who else gets the event.
        let _ = self.input.on_window_event(&self.window, event);
    }

    pub fn covers(&self, pixel: Vec2) -> bool {
        let point = (pixel / self.context.pixels_per_point()).to_array();
        self.context.layer_id_at(point.into()).is_some_and(|layer| layer.order != Order::Background)
    }

    pub fn is_typing(&self) -> bool {
        self.context.text_edit_focused()
    }

    pub fn lay_out(&mut self, mut widgets: impl FnMut(&Context)) -> Result<()> {
        let mut output = self.context.run_ui(self.input.take_egui_input(&self.window), |ui| widgets(ui.ctx()));
        self.input.handle_platform_output(&self.window, output.platform_output);
        self.primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
        // The only texture is the font's, which is never freed.
        let changed = std::mem::take(&mut output.textures_delta.set);
        output.textures_delta.clear();
        for (id, deltas) in changed {
            self.gpu.with_idle_queue(|queue, pool| {
                deltas.iter().try_for_each(|delta| self.renderer.set_texture(queue, pool, id, delta))
            })??;
        }
        Ok(())
    }

    /// As [`Presenter::present`].
    pub fn present(&mut self, presenter: &mut Presenter, world: &mut World) -> Result<bool> {
        let (mut drawn, (crowd, stage)) = (Ok(()), world.ready(presenter.offscreen_mut())?);
        let is_shown = presenter.present_with_overlay(crowd, stage, |commands, size| {
            drawn = self.renderer.cmd_draw(commands, size, self.context.pixels_per_point(), &self.primitives);
        })?;
        Ok(drawn.map(|()| is_shown)?)
    }
}

impl Drop for Interface {
    fn drop(&mut self) {
        // Frames in flight still use the renderer's buffers. After an error the device is lost, and none does.
        let _ = self.gpu.with_idle_queue(|_, _| ());
    }
}
