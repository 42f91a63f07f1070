//! One run of timed frames, as a JSON object.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use serde_json::{Map, Value, json};
use throng::{
    CharacterId, Color, Statistics,
    glam::{Affine3A, Vec3, Vec3A},
    standalone::{Offscreen, ValidationLog},
};

use super::report;
use crate::{
    destination::Destination,
    error::Result,
    options::{Antialiasing, WorldOptions},
    output,
    parse::parse_share,
    world::World,
};

const FRAMES_PER_SECOND: f64 = 60.0;
const TRANSFORM_BYTES: usize = 48;
/// The warm-up goes on until the renderer has gone so many frames without a trial of its rasteriser, if that is quick.
const SETTLED_FRAMES: u32 = 24;
const LONGEST_SETTLING: Duration = Duration::from_secs(3);
const FRAMES_TO_SETTLE: u32 = 100;

#[derive(clap::Args, Clone)]
pub struct Timing {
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
}

/// A world with the changes that a game would make to it each frame.
struct Workload {
    world: World,
    frame: u32,
    start: f64,
    moved: Vec<CharacterId>,
    /// Two places for each moved character, taken in turn.
    places: [Vec<Affine3A>; 2],
    redressed: Vec<CharacterId>,
    /// A transform's bytes for each moved character, and where they are copied to: the least that moving could cost.
    yardstick: [Vec<u8>; 2],
    copy_time: Duration,
}

impl Workload {
    fn new(timing: &Timing, options: &WorldOptions) -> Result<Self> {
        let world = World::new(options)?;
        // Spread through the crowd, which is harder than one run of rows.
        let share = |share: f32| {
            let taken = move |index: usize| (index as f64 * f64::from(share)) as usize;
            world
                .crowd
                .ids()
                .enumerate()
                .filter(|&(index, _)| taken(index + 1) > taken(index))
                .map(|(_, id)| id)
                .collect::<Vec<_>>()
        };
        let (moved, redressed) = (share(timing.moving), share(timing.redress));
        let home: Vec<_> = moved.iter().map(|&id| world.crowd.transform(id)).collect::<Result<_, _>>()?;
        let nudged =
            home.iter().map(|place| Affine3A { translation: place.translation + Vec3A::X * 0.01, ..*place }).collect();
        let (yardstick, copy_time) = ([1, 2].map(|byte| vec![byte; TRANSFORM_BYTES * moved.len()]), Duration::ZERO);
        Ok(Self {
            world,
            frame: 0,
            start: options.time,
            moved,
            places: [home, nudged],
            redressed,
            yardstick,
            copy_time,
        })
    }

    /// Returns the CPU's time.
    fn step(&mut self, offscreen: &mut Offscreen) -> Result<Duration> {
        let (started, [from, to]) = (Instant::now(), black_box(&mut self.yardstick));
        to.copy_from_slice(from);
        self.copy_time += started.elapsed();
        let started = Instant::now();
        self.world.set_time(self.start + f64::from(self.frame) / FRAMES_PER_SECOND)?;
        self.world.crowd.set_transforms(&self.moved, &self.places[self.frame as usize % 2])?;
        for (index, &id) in self.redressed.iter().enumerate() {
            let shade = 1.0 - 0.01 * ((index + self.frame as usize) % 20) as f32;
            self.world.crowd.edit_look(id, |look| look.set_tint(Color::linear(1.0, shade, shade)))?;
        }
        if let (Some(marker), Some(point)) = (self.world.watched.clone(), self.world.options().modify.look_at) {
            self.world.crowd.move_marker(&marker, point + Vec3::X * (0.1 * self.frame as f32).sin())?;
        }
        self.frame += 1;
        let updating = started.elapsed();
        self.world.draw(offscreen)?;
        Ok(updating + offscreen.recording_time())
    }
}

fn is_fast(offscreen: &Offscreen) -> bool {
    let time = offscreen.renderer().statistics().and_then(|frame| frame.gpu_time);
    time.is_some_and(|time| time < LONGEST_SETTLING / FRAMES_TO_SETTLE)
}

pub fn measure(
    timing: &Timing,
    options: &WorldOptions,
    destinations: &[Destination<'_>],
    launched: Instant,
    log: &mut ValidationLog,
) -> Result<Value> {
    let mut workload = Workload::new(timing, options)?;
    destinations.iter().try_for_each(|destination| destination.check_against(&options.dress.loading))?;
    let gpu = options.device.open(log)?;
    let mut offscreen = options.offscreen(&gpu, Antialiasing::FOR_REAL_TIME)?;
    let progress = output::progress("Timing", Some(u64::from(timing.warmup) + u64::from(timing.frames)));
    workload.world.draw(&mut offscreen)?;
    offscreen.finish()?;
    let load_time = launched.elapsed();
    for _ in 0..timing.warmup {
        workload.step(&mut offscreen)?;
        progress.inc(1);
    }
    offscreen.finish()?;
    let (warm, mut still_frames) = (Instant::now(), 0);
    while still_frames < SETTLED_FRAMES && warm.elapsed() < LONGEST_SETTLING && is_fast(&offscreen) {
        workload.step(&mut offscreen)?;
        let is_tuning = offscreen.renderer().statistics().is_some_and(|frame| frame.is_tuning);
        still_frames = if is_tuning { 0 } else { still_frames + 1 };
    }
    offscreen.finish()?;
    workload.frame = timing.warmup;

    let last_warm = offscreen.renderer().statistics().map_or(0, |statistics| statistics.frame);
    let mut frames: Vec<Statistics> = Vec::new();
    let mut collect = |offscreen: &Offscreen| {
        let newest = frames.last().map_or(last_warm, |statistics| statistics.frame);
        frames.extend(offscreen.renderer().statistics().filter(|statistics| statistics.frame > newest).cloned());
    };
    workload.copy_time = Duration::ZERO;
    let (started, mut cpu_time) = (Instant::now(), Duration::ZERO);
    for _ in 0..timing.frames {
        cpu_time += workload.step(&mut offscreen)?;
        collect(&offscreen);
        progress.inc(1);
    }
    while offscreen.finish_oldest()? {
        collect(&offscreen);
    }
    let wall_time = started.elapsed();

    let per_frame = |time: Duration| 1000.0 * time.as_secs_f64() / f64::from(timing.frames);
    let mean = |count: fn(&Statistics) -> u64| {
        (frames.iter().map(count).sum::<u64>() as f64 / frames.len() as f64).round() as u64
    };
    let mut times: Vec<(&str, Vec<Duration>)> = Vec::new();
    for (pass, time) in frames
        .iter()
        .flat_map(|frame| frame.pass_times.iter().copied().chain(frame.gpu_time.map(|time| ("total", time))))
    {
        match times.iter_mut().find(|(known, _)| *known == pass) {
            Some((_, all)) => all.push(time),
            None => times.push((pass, vec![time])),
        }
    }
    let gpu_ms: Map<_, _> =
        times.iter().map(|(pass, all)| (pass.to_string(), json!(per_frame(all.iter().sum())))).collect();
    let passes: Vec<_> = times.into_iter().map(|(pass, all)| report::spread(pass, all)).collect();
    Ok(json!({
        "adapter": gpu.info().name,
        "driver": gpu.info().driver,
        "frame_ms": per_frame(wall_time),
        "cpu_ms": per_frame(cpu_time),
        "copy_ms": per_frame(workload.copy_time),
        "gpu_ms": gpu_ms,
        "passes": passes,
        "draw_calls": mean(|frame| frame.draw_calls),
        "dispatches": mean(|frame| frame.dispatches),
        "upload_bytes": mean(|frame| frame.asset_upload_bytes + frame.crowd_upload_bytes),
        "visible": mean(|frame| frame.visible),
        "posed": mean(|frame| frame.posed),
        "impostors": mean(|frame| frame.impostors),
        "over_limit": mean(|frame| frame.over_limit),
        "occluded_meshes": mean(|frame| frame.occluded_meshes),
        "triangles": mean(|frame| frame.triangles),
        "skinned_vertices": mean(|frame| frame.skinned_vertices),
        "fallback_vertices": mean(|frame| frame.fallback_vertices),
        "shells": mean(|frame| frame.shells),
        "small_triangle_size": frames.last().map(|frame| frame.small_triangle_size),
        "capabilities": format!("{:?}", offscreen.renderer().capabilities()),
        "gpu_bytes": offscreen.memory_bytes(),
        "load_s": load_time.as_secs_f64(),
        "settings": {
            "arguments": std::env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>(),
            "count": workload.world.crowd.len(),
            "size": options.size,
            "msaa": options.antialiasing(Antialiasing::FOR_REAL_TIME).samples(),
            "taa": options.antialiasing(Antialiasing::FOR_REAL_TIME) == Antialiasing::Temporal,
            "stereo": options.stereo,
            "lod_error": options.lod_error,
            "shadows": workload.world.stage.shadow_distance.is_some(),
            "frames": timing.frames,
            "warmup": timing.warmup,
            "version": env!("CARGO_PKG_VERSION"),
        },
    }))
}
