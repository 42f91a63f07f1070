//! What the demo's panels have in common.

use egui::{Color32, Ui};

pub const ACCENT: Color32 = Color32::from_rgb(0xff, 0xb5, 0x47);
pub const MARGIN: f32 = 10.0;

/// As tall as its contents, or as the window allows.
pub fn scrolling<T>(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let height = (ui.ctx().content_rect().height() - 4.0 * MARGIN).max(1.0);
    ui.set_width(width);
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, contents).inner
}
