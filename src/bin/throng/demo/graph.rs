//! The panel's figures: GPU time by pass, and the table beside the per-part baseline.

use std::time::Duration;

use egui::{Align, Align2, Color32, FontId, Grid, Layout, Mesh, Rect, RichText, Sense, Ui, pos2, vec2};

use super::meter::{Cost, FRAMES_KEPT, Meter};

const COLORS: [u32; 14] = [
    0x8a93a3, 0x5aa9e6, 0x7fd6c2, 0x3fa34d, 0xc5d86d, 0xf2c14e, 0xb08968, 0xf7a9c4, 0xc77dff, 0x4cc9f0, 0xef6f6c,
    0x6d72e0, 0xf78c3b, 0xe8e3d3,
];
/// The ground, the sky and the clears, and on a software driver the drawing that it put off.
const BETWEEN_PASSES: &str = "other";
/// The legend shows means over this many frames, so that it can be read.
const FRAMES_AVERAGED: usize = 15;

/// A stacked bar for each frame, and a legend.
pub fn pass_times(ui: &mut Ui, meter: &Meter) {
    if meter.passes.is_empty() && !meter.frames.is_empty() {
        ui.weak("This device has no timestamps.");
        return;
    }
    let passes = [&meter.passes[..], &[BETWEEN_PASSES]].concat();
    let color = |index: usize| if index == meter.passes.len() { Color32::from_gray(85) } else { color(index) };
    let mut totals: Vec<f32> =
        meter.frames.iter().map(|frame| passes.iter().map(|pass| time_of(frame, pass)).sum()).collect();
    totals.sort_by(f32::total_cmp);
    // A few slow frames run off the top, and do not flatten the rest.
    let top = round_up(1.1 * totals.get(totals.len() * 4 / 5).copied().unwrap_or(0.0));

    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 70.0), Sense::hover());
    let (painter, width, mut bars) = (ui.painter_at(area), area.width() / FRAMES_KEPT as f32, Mesh::default());
    for (age, frame) in meter.frames.iter().rev().enumerate() {
        let (right, mut floor) = (area.right() - age as f32 * width, area.bottom());
        for (index, pass) in passes.iter().enumerate() {
            let ceiling = floor - area.height() * time_of(frame, pass) / top;
            bars.add_colored_rect(Rect::from_min_max(pos2(right - width, ceiling), pos2(right, floor)), color(index));
            floor = ceiling;
        }
    }
    painter.rect_filled(area, 2.0, ui.visuals().extreme_bg_color);
    painter.add(bars);
    let font = FontId::proportional(10.0);
    painter.text(area.min + vec2(4.0, 2.0), Align2::LEFT_TOP, format!("{top} ms"), font.clone(), Color32::WHITE);

    let recent = meter.frames.iter().rev().take(FRAMES_AVERAGED);
    let (cell, rows) = (vec2(area.width() / 3.0, 14.0), passes.len().div_ceil(3).max(5));
    let (legend, _) = ui.allocate_exact_size(vec2(area.width(), cell.y * rows as f32), Sense::hover());
    for (index, pass) in passes.iter().enumerate() {
        let left = legend.min + cell * vec2((index / rows) as f32, (index % rows) as f32 + 0.5);
        let mean = recent.clone().map(|frame| time_of(frame, pass)).sum::<f32>() / recent.len() as f32;
        let (painter, ink) = (ui.painter(), ui.visuals().text_color());
        painter.circle_filled(left + vec2(3.0, 0.0), 3.0, color(index));
        painter.text(left + vec2(9.0, 0.0), Align2::LEFT_CENTER, pass, font.clone(), ink);
        painter.text(left + vec2(cell.x - 5.0, 0.0), Align2::RIGHT_CENTER, decimal(mean), font.clone(), ink);
    }
}

pub fn counts(ui: &mut Ui, meter: &Meter) {
    let both = meter.comparison.as_ref();
    let columns = [meter.frames.back(), both.map(|both| &both.batched), both.map(|both| &both.per_part)];
    let row = |ui: &mut Ui, name: &str, cells: [RichText; 3]| {
        ui.label(name);
        for cell in cells {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(cell));
        }
        ui.end_row();
    };
    let figures = |figure: fn(&Cost) -> String| columns.map(|frame| frame.map(figure).unwrap_or_default().into());
    let width = ui.available_width() / 4.0 - 3.0;
    Grid::new("counts").spacing([4.0, 0.0]).min_col_width(width).max_col_width(width).striped(true).show(ui, |ui| {
        row(ui, "", ["Now", "Batched", "Per part"].map(|title| RichText::new(title).strong()));
        row(ui, "Draw calls", figures(|frame| grouped(frame.gpu.draw_calls)));
        row(ui, "Triangles", figures(|frame| grouped(frame.gpu.triangles)));
        row(ui, "Fur shells", figures(|frame| grouped(frame.gpu.shells)));
        row(ui, "GPU ms", figures(|frame| frame.gpu.gpu_time.map(millis).map(decimal).unwrap_or_default()));
        row(ui, "CPU ms", figures(|frame| decimal(millis(frame.cpu))));
    });
}

fn time_of(frame: &Cost, pass: &str) -> f32 {
    let times = frame.gpu.pass_times.iter();
    millis(if pass == BETWEEN_PASSES {
        frame.gpu.gpu_time.unwrap_or_default().saturating_sub(times.map(|(_, time)| *time).sum())
    } else {
        times.filter(|(name, _)| *name == pass).map(|(_, time)| *time).sum()
    })
}

fn color(index: usize) -> Color32 {
    let [_, red, green, blue] = COLORS[index % COLORS.len()].to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

fn millis(time: Duration) -> f32 {
    1000.0 * time.as_secs_f32()
}

fn decimal(value: f32) -> String {
    format!("{value:.*}", [1.0, 10.0].iter().filter(|limit| value < **limit).count())
}

/// To 1, 2 or 5 times a power of ten, and at least 1.
fn round_up(value: f32) -> f32 {
    let power = 10f32.powi(value.max(1.0).log10() as i32);
    [1.0, 2.0, 5.0].map(|step| step * power).into_iter().find(|round| *round >= value).unwrap_or(10.0 * power)
}

/// With commas, or in millions where that would not fit.
fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        1000..1_000_000 => format!("{},{:03}", count / 1000, count % 1000),
        _ => format!("{:.2} M", count as f64 / 1e6),
    }
}
