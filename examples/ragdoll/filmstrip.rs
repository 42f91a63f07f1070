//! Two falls, backward and forward, each as a row of falling and a row of getting up.

use std::{fs::File, io::BufWriter};

use throng::{
    Crowd, builtin,
    glam::{Affine3A, Vec3},
    ragdoll::Ragdolls,
    standalone::{Gpu, Offscreen, Picture, Stage},
};

use crate::{Result, get_up, shove};

const SIZE: [u32; 2] = [168, 140];
const COLUMNS: usize = 7;
/// Sixtieths of a second after the blow, and after the start of getting up.
const FALLING: [u32; COLUMNS] = [0, 9, 18, 27, 36, 48, 90];
const RISING: [u32; COLUMNS] = [0, 15, 30, 60, 100, 135, 185];

pub fn write(path: &str) -> Result {
    let mut offscreen = Offscreen::new(&Gpu::new()?, SIZE, 4)?;
    let mut pictures = Vec::new();
    for (seed, clip, push) in [(2, "idle", -1.0), (7, "walk", 1.0)] {
        let (mut crowd, mut ragdolls) = (Crowd::new(), Ragdolls::new());
        let id = crowd.spawn(&builtin::look(seed), Affine3A::IDENTITY)?;
        crowd.play(id, builtin::person().clip(clip)?)?;
        let stage = Stage::new(Vec3::new(3.0, 1.6, push + 0.5), Vec3::new(0.0, 0.75, 0.8 * push));
        let mut film = |crowd: &mut Crowd, ragdolls: &mut Ragdolls, frames: [u32; COLUMNS]| -> Result {
            for frame in 0..=frames[COLUMNS - 1] {
                if frames.contains(&frame) {
                    pictures.push(offscreen.render(crowd, &stage)?);
                }
                crowd.advance(1.0 / 60.0)?;
                ragdolls.update(crowd)?;
            }
            Ok(())
        };
        let hit = shove(&crowd, id, Vec3::new(8.0, 0.0, 100.0 * push))?;
        ragdolls.go_limp(&mut crowd, id, hit)?;
        film(&mut crowd, &mut ragdolls, FALLING)?;
        ragdolls.get_up(&mut crowd, id, &get_up()?)?;
        film(&mut crowd, &mut ragdolls, RISING)?;
    }
    save(&pictures, path)?;
    println!("Wrote {path}");
    Ok(())
}

fn save(pictures: &[Picture], path: &str) -> Result {
    let [width, height] = SIZE.map(|side| side as usize);
    let mut pixels = Vec::new();
    for (row, y) in pictures.chunks(COLUMNS).flat_map(|row| (0..height).map(move |y| (row, y))) {
        row.iter().for_each(|picture| pixels.extend_from_slice(&picture.pixels()[y * width..][..width]));
    }
    let rows = (pictures.len() / COLUMNS) as u32;
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), SIZE[0] * COLUMNS as u32, SIZE[1] * rows);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    Ok(writer.finish()?)
}
