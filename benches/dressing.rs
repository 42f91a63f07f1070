//! What variety costs: a crowd all alike, beside one in which no two looks are the same, at equal triangle counts.

use std::time::Instant;

use throng::{
    Color, Crowd, Look, Outfit, Settings, builtin,
    glam::Vec3,
    scene::{Group, Member},
    standalone::{Backdrop, Gpu, Offscreen, Stage},
};

const COUNT: usize = 1000;
const TURNS: usize = 5;
const FRAMES: u32 = 3;

fn crowd_of(looks: &[Look]) -> throng::Result<Crowd> {
    let first = Member::new(&looks[0], &[builtin::person().clip("walk")?.clone()]);
    let mut crowd = Crowd::new();
    Group::new(looks.iter().map(|look| first.with_look(look)).collect(), COUNT).spawn(&mut crowd)?;
    Ok(crowd)
}

fn main() -> throng::Result<()> {
    let alike = builtin::look(0);
    let vary = |seed: usize| {
        let mut look = alike.clone();
        look.set_outfit(Some(Outfit::from_seed(seed as u64)))?;
        look.set_tint(Color::linear(1.0, 1.0, 1.0 - 0.2 * seed as f32 / COUNT as f32))?;
        Ok(look)
    };
    let varied = (0..COUNT).map(vary).collect::<throng::Result<Vec<_>>>()?;
    let (gpu, mut settings) = (Gpu::new()?, Settings::default());
    settings.lod_error = 0.0;
    let mut stage = Stage::new(Vec3::new(0.0, 38.2, 64.8), Vec3::Z * 5.12);
    (stage.backdrop, stage.shadow_distance) = (Backdrop::Flat(Color::BLACK), None);

    let mut cases = Vec::new();
    for (name, looks) in [("alike", &[alike.clone()][..]), ("all different", &varied)] {
        let (crowd, mut offscreen) = (crowd_of(looks)?, Offscreen::new(&gpu, [1280, 720], 1)?);
        offscreen.set_settings(settings)?;
        offscreen.render(&crowd, &stage)?;
        cases.push((name, crowd, offscreen, Vec::new()));
    }
    for _ in 0..TURNS {
        for (_, crowd, offscreen, times) in &mut cases {
            let started = Instant::now();
            (0..FRAMES).try_for_each(|_| offscreen.draw(crowd, &stage))?;
            offscreen.finish()?;
            times.push(started.elapsed() / FRAMES);
        }
    }
    println!("{COUNT} characters at full detail on {}, medians of {TURNS} turns", gpu.info().name);
    for (name, _, offscreen, mut times) in cases {
        times.sort();
        let counts = offscreen.renderer().statistics().cloned().unwrap_or_default();
        println!(
            "{name:14}{:>10.1?}, {} draw calls, {} triangles",
            times[TURNS / 2],
            counts.draw_calls,
            counts.triangles
        );
    }
    Ok(())
}
