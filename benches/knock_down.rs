//! What it costs to knock a crowd down all at once, and to clear it away. It fails if knocking down ten times as
//! many costs over 15 times as much.

use std::time::{Duration, Instant};

use throng::{
    Crowd, builtin,
    glam::{Affine3A, Quat, Vec3},
    ragdoll::{Hit, Obstacle, RagdollSettings, Ragdolls},
};

const COUNTS: [usize; 2] = [250, 2500];
const FRAMES: usize = 6;
const RUNS: usize = 3;
const MAX_RATIO: f64 = 15.0;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The time to make all limp and run the first frames, then to despawn all but one and run one more.
fn cost(count: usize, is_on_obstacle: bool) -> Result<[Duration; 2]> {
    let (mut settings, mut crowd, look) = (RagdollSettings::default(), Crowd::new(), builtin::look(0));
    settings.ground = (!is_on_obstacle).then_some(0.0);
    let mut ragdolls = Ragdolls::with_settings(settings)?;
    if is_on_obstacle {
        ragdolls.add_obstacle(&Obstacle::cuboid(Vec3::Y * -50.0, Vec3::new(400.0, 100.0, 400.0), Quat::IDENTITY))?;
    }
    let place =
        |index: usize| Affine3A::from_translation(Vec3::new((index % 50) as f32, 0.0, (index / 50) as f32) * 2.0);
    let ids = (0..count).map(|index| crowd.spawn(&look, place(index))).collect::<throng::Result<Vec<_>>>()?;
    let started = Instant::now();
    for &id in &ids {
        let chest = crowd.transform(id)?.transform_point3(Vec3::Y * 1.4);
        ragdolls.go_limp(&mut crowd, id, Hit::new().impulse(Vec3::Z * 150.0, chest))?;
    }
    let mut frame = |crowd: &mut Crowd| crowd.advance(1.0 / 60.0).and_then(|()| ragdolls.update(crowd));
    (0..FRAMES).try_for_each(|_| frame(&mut crowd))?;
    let falling = started.elapsed();
    ids[1..].iter().try_for_each(|&id| crowd.despawn(id))?;
    frame(&mut crowd)?;
    Ok([falling, started.elapsed() - falling])
}

fn main() -> Result<()> {
    let mut passes = true;
    println!("The least of {RUNS} runs, in milliseconds. Falling is going limp and the first {FRAMES} frames.");
    println!("floor     stage      {:7}  {:7}  ratio", COUNTS[0], COUNTS[1]);
    for (floor, is_on_obstacle) in [("ground", false), ("obstacle", true)] {
        let mut least = [[Duration::MAX; 2]; 2];
        for size in (0..RUNS).flat_map(|_| 0..2) {
            let times = cost(COUNTS[size], is_on_obstacle)?;
            (0..2).for_each(|stage| least[stage][size] = least[stage][size].min(times[stage]));
        }
        for (stage, times) in ["falling", "clearing"].into_iter().zip(least) {
            let [few, many] = times.map(|time| time.as_secs_f64() * 1e3);
            println!("{floor:8}  {stage:8}   {few:7.1}  {many:7.1}  {:5.1}", many / few);
        }
        passes &= least[0][1].div_duration_f64(least[0][0]) <= MAX_RATIO;
    }
    if passes { Ok(()) } else { Err("knocking down a large crowd costs too much for each character".into()) }
}
