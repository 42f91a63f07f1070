//! Riders on giant foxes cross some hills, with their hands on the reins and their eyes on one point. After they are
//! spawned, a frame costs the host only its clock. Writes `riders-00.png` and on.

use throng::{
    Crowd, Ground, HumanBone, Look, Marker, Modifier, Part, Playback, builtin,
    glam::{Affine3A, Quat, Vec2, Vec3},
    scene::stride_velocity,
    standalone::{Gpu, Offscreen, Stage},
};

const MOUNT_SCALE: f32 = 3.0;
const FRAMES: u32 = 24;

fn main() -> throng::Result<()> {
    let height =
        |at: Vec2| 2.5 + 1.1 * (0.27 * at.y).sin() * (0.13 * at.x).cos() + 0.7 * (0.21 * at.x + 0.1 * at.y).sin();
    let (ground, mut crowd) = (Ground::from_fn(Vec2::splat(-90.0), 0.75, [241; 2], height)?, Crowd::new());
    crowd.set_ground(Some(&ground));

    let (fox, eye) = (builtin::animal(), Vec3::new(9.5, 5.2, 4.5));
    let (mount_look, watched) = (Look::new(&fox), crowd.add_marker(eye)?);
    let walk = fox.clip("walk")?.with_velocity(stride_velocity(&mount_look, fox.clip("walk")?)?)?;
    for number in 0..40 {
        let (file, rank) = ((number % 5) as f32, (number / 5) as f32);
        let place = Vec3::new(3.0 - 2.2 * file + 0.7 * (rank % 2.0), 0.0, 1.0 - 3.6 * rank - 0.9 * file);
        let mount = crowd.spawn(
            &mount_look,
            Affine3A::from_scale_rotation_translation(Vec3::splat(MOUNT_SCALE), Quat::IDENTITY, place),
        )?;
        crowd.play(mount, Playback::new(&walk).phase(0.37 * number as f32))?;
        crowd.modify(mount, Modifier::plant_feet())?;
        add_rider(&mut crowd, mount, number, &watched)?;
    }

    let (mut offscreen, stage) =
        (Offscreen::new(&Gpu::new()?, [1280, 720], 4)?, Stage::new(eye, Vec3::new(0.0, 3.3, -2.0)));
    for frame in 0..FRAMES {
        offscreen.render(&crowd, &stage)?.save_png(format!("riders-{frame:02}.png"))?;
        crowd.advance(1.0 / 8.0)?;
    }
    println!("Wrote {FRAMES} pictures");
    Ok(())
}

fn add_rider(crowd: &mut Crowd, mount: throng::CharacterId, seed: u64, watched: &Marker) -> throng::Result<()> {
    let (person, look) = (builtin::person(), rider_look(seed));
    let rider = crowd.spawn(&look, Affine3A::IDENTITY)?;
    let back = crowd.look(mount)?.skeleton().bone("Spine")?;
    let seat =
        Affine3A::from_translation(Vec3::new(0.0, 0.1, -0.03)) * Affine3A::from_scale(Vec3::splat(MOUNT_SCALE.recip()));
    crowd.mount(rider, mount, back, seat)?;
    crowd.play(rider, Playback::new(person.clip("idle")?).phase(0.61 * seed as f32))?;
    crowd.modify(rider, Modifier::look_at(watched))?;
    // The reins and the stirrups, in the mount's own space.
    let grips = [
        (HumanBone::LeftHand, Vec3::new(0.03, 0.46, 0.08)),
        (HumanBone::RightHand, Vec3::new(-0.03, 0.46, 0.08)),
        (HumanBone::LeftFoot, Vec3::new(0.14, 0.22, 0.02)),
        (HumanBone::RightFoot, Vec3::new(-0.14, 0.22, 0.02)),
    ];
    for (end, point) in grips.into_iter().filter_map(|(role, point)| Some((look.rig().bone(role)?, point))) {
        let grip = crowd.add_marker_on(mount, point)?;
        crowd.modify(rider, Modifier::reach(end, &grip))?;
    }
    Ok(())
}

fn rider_look(seed: u64) -> Look {
    let mut look = builtin::look(seed);
    let cumbersome = |name: &&str| name.starts_with("Prop_") || name.starts_with("Coat_") || name.starts_with("Trim_");
    look.clone().parts().map(Part::name).filter(cumbersome).for_each(|name| _ = look.take_off(name));
    look
}
