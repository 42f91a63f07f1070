//! A bar for each run, divided by pass.

use serde_json::Value;

use super::report::{label, pass_names};

const LEFT: f64 = 120.0;
const BAR_WIDTH: f64 = 540.0;
const ROW_HEIGHT: usize = 30;
const LEGEND_COLUMNS: usize = 7;

pub fn svg(runs: &[Value]) -> String {
    let names: Vec<_> = pass_names(runs).into_iter().filter(|name| *name != "total").collect();
    let time = |run: &Value, name: &str| run["gpu_ms"][name].as_f64().unwrap_or(0.0);
    let sum = |run: &Value| names.iter().map(|name| time(run, name)).sum::<f64>();
    let scale = BAR_WIDTH / runs.iter().map(sum).fold(1e-9, f64::max);
    // Steps of the golden angle keep neighbours apart in hue, and lightness parts those that come round to the same one.
    let fill = |pass: usize| format!("hsl({}, 55%, {}%)", pass * 137 % 360, 35 + pass % 3 * 17);
    let text = |x: f64, y: usize, words: &str| {
        format!("<text x='{x:.1}' y='{y}'>{}</text>\n", words.replace('&', "&amp;").replace('<', "&lt;"))
    };

    let adapter = runs.first().and_then(|run| run["adapter"].as_str()).unwrap_or_default();
    let mut body = text(10.0, 22, &format!("GPU time of a frame, on {adapter}"));
    for (row, run) in runs.iter().enumerate() {
        let (top, mut x) = (40 + row * ROW_HEIGHT, LEFT);
        for (pass, name) in names.iter().enumerate() {
            let width = time(run, name) * scale;
            body += &format!("<rect x='{x:.1}' y='{top}' width='{width:.1}' height='22' fill='{}'/>\n", fill(pass));
            x += width;
        }
        body += &(text(10.0, top + 16, &label(run)) + &text(x + 6.0, top + 16, &format!("{:.2} ms", sum(run))));
    }
    let legend_top = 50 + runs.len() * ROW_HEIGHT;
    for (pass, name) in names.iter().enumerate() {
        let (x, y) = (10 + pass % LEGEND_COLUMNS * 105, legend_top + pass / LEGEND_COLUMNS * 20);
        body += &format!("<rect x='{x}' y='{y}' width='12' height='12' fill='{}'/>\n", fill(pass));
        body += &text(x as f64 + 17.0, y + 11, name);
    }
    let height = legend_top + names.len().div_ceil(LEGEND_COLUMNS) * 20 + 6;
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='{height}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n"
    )
}
