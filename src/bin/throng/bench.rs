use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use throng::{
    CharacterId, Color, Statistics,
    glam::{Affine3A, Vec3A},
    standalone::{Offscreen, ValidationLog},
};

use crate::{
    Result,
    options::{ShowOptions, parse_share},
    output,
    show::Show,
};

const FRAMES_PER_SECOND: f64 = 60.0;

#[derive(clap::Args, Clone)]
pub struct Arguments {
    /// Frames measured
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Frames drawn before those
    #[arg(long, value_name = "N", default_value_t = 5)]
    warmup: u32,
    /// The share of characters moved each frame
    #[arg(long, value_name = "F", default_value_t = 0.0, value_parser = parse_share)]
    moving: f32,
    /// The share of characters dressed anew each frame
    #[arg(long, value_name = "F", default_value_t = 0.0, value_parser = parse_share)]
    redress: f32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    show: ShowOptions,
}

pub fn run(arguments: &Arguments, launched: Instant, log: &mut ValidationLog) -> Result<()> {
    let report = measure(arguments, launched, log)?;
    if arguments.json {
        return output::print(report);
    }
    let number = |value: &Value| {
        value.as_f64().filter(|_| value.is_f64()).map_or(value.to_string(), |value| format!("{value:.3}"))
    };
    let mut rows = vec![vec!["adapter".into(), report["adapter"].as_str().unwrap_or_default().into()]];
    let keys = [
        "frame_ms",
        "cpu_ms",
        "draw_calls",
        "visible",
        "triangles",
        "skinned_vertices",
        "fallback_vertices",
        "shells",
        "gpu_bytes",
        "load_s",
    ];
    rows.extend(keys.map(|key| vec![key.into(), number(&report[key])]));
    rows.extend(
        report["gpu_ms"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(pass, time)| vec![format!("gpu_ms {pass}"), number(time)]),
    );
    output::print(output::table(&rows))
}

/// A show with the changes that a game would make to it each frame.
struct Workload {
    show: Show,
    frame: u32,
    start: f64,
    moved: Vec<CharacterId>,
    /// Two places for each moved character, taken in turn.
    places: [Vec<Affine3A>; 2],
    redressed: Vec<CharacterId>,
}

impl Workload {
    fn new(arguments: &Arguments) -> Result<Self> {
        let show = Show::new(&arguments.show)?;
        // Spread through the crowd, which is harder than one run of rows.
        let share = |share: f32| {
            let taken = move |index: usize| (index as f64 * f64::from(share)) as usize;
            show.crowd
                .ids()
                .enumerate()
                .filter(|&(index, _)| taken(index + 1) > taken(index))
                .map(|(_, id)| id)
                .collect::<Vec<_>>()
        };
        let (moved, redressed) = (share(arguments.moving), share(arguments.redress));
        let home: Vec<_> = moved.iter().map(|&id| show.crowd.transform(id)).collect::<Result<_, _>>()?;
        let nudged =
            home.iter().map(|place| Affine3A { translation: place.translation + Vec3A::X * 0.01, ..*place }).collect();
        Ok(Self { show, frame: 0, start: arguments.show.time, moved, places: [home, nudged], redressed })
    }

    /// Returns the host's time.
    fn step(&mut self, offscreen: &mut Offscreen) -> Result<Duration> {
        let started = Instant::now();
        self.show.set_time(self.start + f64::from(self.frame) / FRAMES_PER_SECOND)?;
        self.show.crowd.set_transforms(&self.moved, &self.places[self.frame as usize % 2])?;
        for (index, &id) in self.redressed.iter().enumerate() {
            let shade = 1.0 - 0.01 * ((index + self.frame as usize) % 20) as f32;
            self.show.crowd.edit_look(id, |look| look.set_tint(Color::linear(1.0, shade, shade)))?;
        }
        self.frame += 1;
        let updating = started.elapsed();
        offscreen.draw(&self.show.crowd, &self.show.stage)?;
        Ok(updating + offscreen.recording_time())
    }
}

fn measure(arguments: &Arguments, launched: Instant, log: &mut ValidationLog) -> Result<Value> {
    let (options, mut workload) = (&arguments.show, Workload::new(arguments)?);
    let gpu = options.device.open(log)?;
    let mut offscreen = options.offscreen(&gpu)?;
    let progress = output::progress("Timing", Some(u64::from(arguments.warmup) + u64::from(arguments.frames)));
    offscreen.draw(&workload.show.crowd, &workload.show.stage)?;
    offscreen.finish()?;
    let load_time = launched.elapsed();
    for _ in 0..arguments.warmup {
        workload.step(&mut offscreen)?;
        progress.inc(1);
    }
    offscreen.finish()?;

    let last_warm = offscreen.renderer().statistics().map_or(0, |statistics| statistics.frame);
    let mut frames: Vec<Statistics> = Vec::new();
    let mut collect = |offscreen: &Offscreen| {
        let newest = frames.last().map_or(last_warm, |statistics| statistics.frame);
        frames.extend(offscreen.renderer().statistics().filter(|statistics| statistics.frame > newest).cloned());
    };
    let (started, mut cpu_time) = (Instant::now(), Duration::ZERO);
    for _ in 0..arguments.frames {
        cpu_time += workload.step(&mut offscreen)?;
        collect(&offscreen);
        progress.inc(1);
    }
    while offscreen.finish_oldest()? {
        collect(&offscreen);
    }
    let wall_time = started.elapsed();

    let per_frame = |time: Duration| 1000.0 * time.as_secs_f64() / f64::from(arguments.frames);
    let mean = |count: fn(&Statistics) -> u64| {
        (frames.iter().map(count).sum::<u64>() as f64 / frames.len() as f64).round() as u64
    };
    let mut gpu_ms = Map::new();
    let passes = frames
        .iter()
        .flat_map(|frame| frame.pass_times.iter().copied().chain(frame.gpu_time.map(|time| ("total", time))));
    for (pass, time) in passes {
        let sum = gpu_ms.get(pass).and_then(Value::as_f64).unwrap_or(0.0);
        gpu_ms.insert(pass.into(), json!(sum + per_frame(time)));
    }
    Ok(json!({
        "adapter": gpu.info().name,
        "driver": gpu.info().driver,
        "frame_ms": per_frame(wall_time),
        "cpu_ms": per_frame(cpu_time),
        "gpu_ms": gpu_ms,
        "draw_calls": mean(|frame| frame.draw_calls),
        "visible": mean(|frame| frame.visible),
        "triangles": mean(|frame| frame.triangles),
        "skinned_vertices": mean(|frame| frame.skinned_vertices),
        "fallback_vertices": mean(|frame| frame.fallback_vertices),
        "shells": mean(|frame| frame.shells),
        "gpu_bytes": offscreen.memory_bytes(),
        "load_s": load_time.as_secs_f64(),
        "settings": {
            "arguments": std::env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>(),
            "count": workload.show.crowd.len(),
            "size": options.size,
            "msaa": options.samples(),
            "lod_error": options.lod_error,
            "shadows": workload.show.stage.shadow_distance.is_some(),
            "frames": arguments.frames,
            "warmup": arguments.warmup,
            "version": env!("CARGO_PKG_VERSION"),
        },
    }))
}
