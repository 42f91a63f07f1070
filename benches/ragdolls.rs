//! What 200 awake ragdolls add to a crowd of 10,000. It fails if they add a draw call, or if the whole frame costs the
//! CPU over 1.5 times rapier's own step.

use std::time::{Duration, Instant};

use throng::{
    Color, Crowd, Playback, builtin,
    glam::{Affine3A, Vec3},
    ragdoll::{Hit, Ragdolls},
    standalone::{Backdrop, Gpu, Offscreen, Stage},
};

const SIDE: usize = 100;
const LIMP: usize = 200;
/// One second, in which every body is still falling or sliding.
const FRAMES: u32 = 60;
const MAX_RATIO: f64 = 1.5;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
struct Cost {
    rapier: Duration,
    updating: Duration,
    recording: Duration,
    draw_calls: u64,
}

fn main() -> Result<()> {
    let (person, gpu, mut crowd, mut ragdolls) = (builtin::person(), Gpu::new()?, Crowd::new(), Ragdolls::new());
    let looks: Vec<_> = (0..16).map(builtin::look).collect();
    for index in 0..SIDE * SIDE {
        let place = Vec3::new((index % SIDE) as f32 - 49.5, 0.0, -((index / SIDE) as f32)) * 2.0;
        let id = crowd.spawn(&looks[index % looks.len()], Affine3A::from_translation(place))?;
        let clip = person.clip(["idle", "walk", "cheer"][index % 3])?;
        crowd.play(id, Playback::new(clip).phase((index as f32 * 0.618).fract()))?;
    }
    let mut stage = Stage::new(Vec3::new(0.0, 30.0, 20.0), Vec3::Z * -10.0);
    (stage.backdrop, stage.shadow_distance) = (Backdrop::Flat(Color::BLACK), None);
    let mut offscreen = Offscreen::new(&gpu, [320, 180], 1)?;
    let mut run = |crowd: &mut Crowd, ragdolls: &mut Ragdolls, frames: u32| -> Result<Cost> {
        let mut cost = Cost::default();
        for _ in 0..frames {
            let started = Instant::now();
            crowd.advance(1.0 / 60.0)?;
            ragdolls.update(crowd)?;
            cost.updating += started.elapsed() / frames;
            cost.rapier += ragdolls.step_time() / frames;
            offscreen.draw(crowd, &stage)?;
            cost.recording += offscreen.recording_time() / frames;
            // A software driver would otherwise take the cores from the next update.
            offscreen.finish()?;
            let statistics = offscreen.renderer().statistics().ok_or("no frame has completed")?;
            cost.draw_calls = cost.draw_calls.max(statistics.draw_calls);
        }
        Ok(cost)
    };
    run(&mut crowd, &mut ragdolls, 3)?;
    let standing = run(&mut crowd, &mut ragdolls, FRAMES / 4)?;

    let in_front = |id: &throng::CharacterId| (40..60).contains(&(id.index() % SIDE));
    let ids: Vec<_> = crowd.ids().filter(in_front).take(LIMP).collect();
    let started = Instant::now();
    for (index, &id) in ids.iter().enumerate() {
        let (angle, chest) = (index as f32 * 2.4, crowd.transform(id)?.transform_point3(Vec3::Y * 1.4));
        ragdolls.go_limp(
            &mut crowd,
            id,
            Hit::new().impulse(Vec3::new(angle.sin(), 0.3, angle.cos()) * 150.0, chest),
        )?;
    }
    let going_limp = started.elapsed();
    let falling = run(&mut crowd, &mut ragdolls, FRAMES)?;
    let awake = ids.iter().filter(|&&id| !ragdolls.is_at_rest(id)).count();

    println!("{} characters on {}; milliseconds a frame", crowd.len(), gpu.info().name);
    println!("ragdolls  draw calls  rapier  our update  recording");
    for (limp, cost) in [(0, &standing), (awake, &falling)] {
        let [rapier, ours, recording] =
            [cost.rapier, cost.updating - cost.rapier, cost.recording].map(|time| time.as_secs_f64() * 1e3);
        println!("{limp:8}  {:10}  {rapier:6.2}  {ours:10.3}  {recording:9.3}", cost.draw_calls);
    }
    let ratio = (falling.updating + falling.recording).div_duration_f64(falling.rapier);
    println!("All CPU time over rapier's: {ratio:.3}. Making all {LIMP} limp took {going_limp:.1?}.");
    let passes = awake == LIMP && falling.draw_calls == standing.draw_calls && ratio <= MAX_RATIO;
    if passes { Ok(()) } else { Err("the ragdolls cost too much, or some fell asleep".into()) }
}
