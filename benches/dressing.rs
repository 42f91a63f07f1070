//! What variety costs: a crowd all alike, beside one in which no two looks are the same.

use std::{collections::HashSet, time::Instant};

use throng::{
    Color, Crowd, Look, Outfit, Settings, builtin,
    glam::Vec3,
    scene::{Group, Member},
    standalone::{Backdrop, Gpu, Offscreen, Stage},
};

const TURNS: usize = 5;
const FRAMES: u32 = 3;

fn crowd_of(looks: &[Look], count: usize) -> throng::Result<Crowd> {
    let first = Member::new(&looks[0], [builtin::person().clip("walk")?]);
    let mut crowd = Crowd::new();
    Group::new(looks.iter().map(|look| first.with_look(look)).collect(), count).spawn(&mut crowd)?;
    Ok(crowd)
}

fn main() -> throng::Result<()> {
    let alike = builtin::look(0);
    let vary = |seed: usize| {
        let mut look = alike.clone();
        look.set_outfit(Some(Outfit::from_seed(seed as u64)))?;
        look.set_tint(Color::linear(1.0, 1.0, 1.0 - seed as f32 / 5000.0))?;
        Ok(look)
    };
    let (gpu, recolored) = (Gpu::new()?, (0..1000).map(vary).collect::<throng::Result<Vec<_>>>()?);
    println!("on {}, medians of {TURNS} turns", gpu.info().name);
    compare(&gpu, &alike, &recolored, 0.0)?;
    compare(&gpu, &alike, &(0..10_000).map(builtin::look).collect::<Vec<_>>(), 1.0)
}

fn compare(gpu: &Gpu, alike: &Look, varied: &[Look], lod_error: f32) -> throng::Result<()> {
    let (mut settings, width) = (Settings::default(), 2.0 * (varied.len() as f32).sqrt().ceil());
    settings.lod_error = lod_error;
    let mut stage = Stage::new(Vec3::new(0.0, 0.55 * width + 3.0, 0.95 * width + 4.0), Vec3::Z * 0.08 * width);
    (stage.backdrop, stage.shadow_distance) = (Backdrop::Flat(Color::BLACK), None);

    let mut cases = Vec::new();
    for (name, looks) in [("alike", std::slice::from_ref(alike)), ("all different", varied)] {
        let (crowd, mut offscreen) = (crowd_of(looks, varied.len())?, Offscreen::new(gpu, [1280, 720], 1)?);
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
    let part_sets: HashSet<Vec<_>> = varied.iter().map(|look| look.parts().collect()).collect();
    println!("{} characters in {} part sets, with an error of {lod_error}", varied.len(), part_sets.len());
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
