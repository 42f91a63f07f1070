//! What it costs the CPU to flash or fade 2,000 of 20,000 characters in every frame.

use std::time::{Duration, Instant};

use throng::{
    CharacterId, Color, Crowd, Result, builtin,
    glam::Vec3,
    scene::{Group, Member},
    standalone::{Backdrop, Gpu, Offscreen, Stage},
};

const FRAMES: usize = 21;

type Change = fn(&mut Crowd, CharacterId, f32) -> Result<()>;

fn main() -> Result<()> {
    let (mut crowd, member) = (Crowd::new(), Member::new(&builtin::look(0), [builtin::person().clip("walk")?]));
    Group::new(vec![member], 20_000).spawn(&mut crowd)?;
    let changed: Vec<CharacterId> = crowd.ids().step_by(10).collect();
    let (mut offscreen, mut stage) =
        (Offscreen::new(&Gpu::new()?, [320, 180], 1)?, Stage::new(Vec3::splat(200.0), Vec3::ZERO));
    (stage.backdrop, stage.shadow_distance) = (Backdrop::Flat(Color::BLACK), None);
    let changes: [(&str, Change); 3] = [
        ("nothing", |_, _, _| Ok(())),
        ("added colour", |crowd, id, share| crowd.set_added_color(id, Color::linear(share, 0.0, 0.0))),
        ("fade", |crowd, id, share| crowd.set_opacity(id, share)),
    ];
    println!("the calls and the recording, as the median of {FRAMES} frames");
    for (name, change) in changes {
        let mut times: Vec<Duration> = Vec::new();
        for frame in 0..FRAMES {
            let started = Instant::now();
            changed.iter().try_for_each(|&id| change(&mut crowd, id, frame as f32 / FRAMES as f32))?;
            let calls = started.elapsed();
            offscreen.draw(&crowd, &stage).and_then(|()| offscreen.finish())?;
            times.push(calls + offscreen.recording_time());
        }
        times.sort();
        let bytes = offscreen.renderer().statistics().map_or(0, |statistics| statistics.crowd_upload_bytes);
        println!("{name:14}{:>10.0?}, {bytes} bytes uploaded", times[FRAMES / 2]);
    }
    Ok(())
}
