//! The shortest path to a picture. Writes `crowd.png`.

use throng::{
    Crowd, Playback, builtin,
    glam::{Affine3A, Vec3},
    standalone::{Gpu, Offscreen, Stage},
};

fn main() -> throng::Result<()> {
    let (person, mut crowd) = (builtin::person(), Crowd::new());
    for n in 0..200 {
        let place = Vec3::new((n % 20) as f32 * 1.3 - 12.0, 0.0, (n / 20) as f32 * -1.8);
        let id = crowd.spawn(&builtin::look(n), Affine3A::from_translation(place))?;
        crowd.play(id, Playback::new(person.clip("walk")?).phase(n as f32 * 0.37))?;
    }
    let stage = Stage::new(Vec3::new(2.0, 3.0, 7.0), Vec3::new(0.0, 1.0, -2.0));
    Offscreen::new(&Gpu::new()?, [1280, 720], 4)?.render(&crowd, &stage)?.save_png("crowd.png")
}
