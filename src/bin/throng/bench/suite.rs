//! `throng bench --suite`: the standard scenes on the built-in cast, as one report.

use std::{path::Path, process::Command, time::Instant};

use clap::Parser;
use serde_json::{Value, json};
use throng::standalone::ValidationLog;

use super::{
    measure::{Timing, measure},
    picture_check::{self, LIMITS, Pixels},
    report::{cell, passes},
};
use crate::{
    error::Result,
    options::{Antialiasing, DeviceOptions, WorldOptions},
    output,
    world::World,
};

/// A count and the options that go with it.
type Scene = (usize, &'static str);

const CHECKED: [Scene; 3] =
    [(1000, "--camera overview"), (1000, "--camera street --shadows"), (10_000, "--camera overview")];
const TIMED: [Scene; 16] = [
    CHECKED[0],
    (1000, "--camera overview --taa"),
    (1000, "--camera overview --msaa 4"),
    (1000, "--camera overview --lod-error 0"),
    CHECKED[1],
    (1000, "--camera street --shadows --no-cull"),
    (1000, "--camera street --shadows --no-impostors"),
    (1000, "--camera street --shadows --no-compute-raster"),
    (1000, "--camera street --shadows --skinning vertex"),
    (1000, "--camera street --shadows --per-part-draws"),
    (10_000, "--camera street"),
    CHECKED[2],
    (10_000, "--camera overview --layer wave"),
    (1_000_000, "--camera overview"),
    (40, "--camera street --fur 16"),
    (40, "--camera street --fur 16 --all-shells"),
];
const LATER_SECONDS: f64 = 0.25;

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    timing: Timing,
    #[command(flatten)]
    world: WorldOptions,
}

pub fn run(device: &DeviceOptions, is_quick: bool, as_json: bool, log: &mut ValidationLog) -> Result<()> {
    // With a quarter of the pixels and of the crowd, each character is about as large.
    let (common, share) = if is_quick { ("--plain --size 640x360 --frames 3 --warmup 1", 4) } else { ("--plain", 1) };
    let words = |(count, options): Scene| format!("--count {} {options}", count / share);
    let line = |scene: Scene| -> Result<Line> {
        let mut line = Line::try_parse_from(format!("bench {common} {}", words(scene)).split(' '))?;
        line.world.device = device.clone();
        Ok(line)
    };
    let info = device.open(log)?.info().clone();
    let progress = output::progress("Running the suite", Some((CHECKED.len() + TIMED.len()) as u64));
    let (mut pictures, mut runs) = (Vec::new(), Vec::new());
    let steps = CHECKED.iter().map(|&scene| (scene, true)).chain(TIMED.map(|scene| (scene, false)));
    for (scene, is_check) in steps {
        // Each step has a device of its own, and a later one must not hide this one's messages.
        if !log.messages().is_empty() {
            break;
        }
        let Line { timing, world } = line(scene)?;
        let outcome = if is_check { check(&world, log) } else { measure(&timing, &world, &[], Instant::now(), log) };
        // A card that has no room for a million still has the rest to report.
        let mut result = outcome.unwrap_or_else(|error| json!({"error": error.to_string()}));
        result["scene"] = words(scene).into();
        if is_check { &mut pictures } else { &mut runs }.push(result);
        progress.inc(1);
    }
    drop(progress);
    let is_right = pictures.iter().all(|one| one["passed"] == true) && runs.iter().all(|run| run["error"].is_null());
    let report = json!({
        "adapter": info.name,
        "driver": info.driver,
        "capabilities": runs.iter().find_map(|run| run["capabilities"].as_str()),
        "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        "version": env!("CARGO_PKG_VERSION"),
        "commit": commit(),
        "options": common,
        "pictures": pictures,
        "runs": runs,
    });
    if as_json { output::print(&report) } else { output::print(text(&report)) }?;
    if is_right { Ok(()) } else { Err("a scene failed on this device; the report says which".into()) }
}

fn check(options: &WorldOptions, log: &mut ValidationLog) -> Result<Value> {
    let (mut world, fast) = (World::new(options)?, options.settings());
    let (mut offscreen, mut full) = (options.offscreen(&options.device.open(log)?, Antialiasing::FOR_FILES)?, fast);
    (full.lod_error, full.culling, full.compute_raster) = (0.0, false, false);
    let mut both_at = |time: f64| -> Result<[Pixels; 2]> {
        world.set_time(time)?;
        let mut draw =
            |settings| offscreen.set_settings(settings).and_then(|()| offscreen.render(&world.crowd, &world.stage));
        Ok([draw(full)?.into(), draw(fast)?.into()])
    };
    let ([full, fast], [later_full, later_fast]) = (both_at(0.0)?, both_at(LATER_SECONDS)?);
    let figures = picture_check::compare(&[full, later_full], &[fast, later_fast]);
    let named = LIMITS.iter().zip(figures).map(|((name, _), figure)| (*name, json!(figure)));
    Ok(named.chain([("passed", json!(picture_check::passes(&figures)))]).collect())
}

/// Of the checkout that this was built in, if that is still there.
fn commit() -> Option<String> {
    let root = Some(Path::new(env!("CARGO_MANIFEST_DIR"))).filter(|root| root.join(".git").exists())?;
    let output = Command::new("git").args(["describe", "--always", "--dirty"]).current_dir(root).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success()).map(|name| name.trim().into())
}

fn text(report: &Value) -> String {
    let table = |title: &str, key: &str, columns: &[&str], (last, remark): (&str, fn(&Value) -> String)| {
        let heading = [&[title], columns, &[last]].concat().into_iter().map(String::from).collect();
        let row = |result: &Value| {
            let remark = result["error"].as_str().map_or_else(|| remark(result), |error| format!("FAILED: {error}"));
            ["scene"].iter().chain(columns).map(|key| cell(&result[key])).chain([remark]).collect()
        };
        let rows = report[key].as_array().into_iter().flatten().map(row);
        output::table(&std::iter::once(heading).chain(rows).collect::<Vec<_>>())
    };
    let verdict = |picture: &Value| if picture["passed"] == true { "passed" } else { "FAILED" }.into();
    let facts = ["adapter", "driver", "capabilities", "system", "version", "commit", "options"];
    let figures = ["frame_ms", "cpu_ms", "draw_calls", "triangles", "small_triangle_size"];
    [
        output::table(&facts.map(|key| vec![key.into(), cell(&report[key])])),
        table("picture", "pictures", &LIMITS.map(|(name, _)| name), ("", verdict)),
        table("timing", "runs", &figures, ("slowest passes, ms", slowest_passes)),
    ]
    .join("\n\n")
}

fn slowest_passes(run: &Value) -> String {
    let mut times: Vec<_> = passes(run).filter_map(|(name, pass)| Some((name, pass["median_ms"].as_f64()?))).collect();
    times.sort_by(|a, b| b.1.total_cmp(&a.1));
    let slowest = times.iter().filter(|(name, _)| *name != "total").take(3);
    slowest.map(|(name, time)| format!("{name} {time:.2}")).collect::<Vec<_>>().join(", ")
}
