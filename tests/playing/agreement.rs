//! The GPU's skinned vertices against the CPU's, for seeded stacks of playbacks.

use std::f32::consts::FRAC_PI_2;

use throng::{
    BlendSpace, BoneMask, CharacterId, Clip, Crowd, GetUp, HumanBone, Keys, Layer, Look, Playback, Pose, Repeat,
    Transform, builtin,
    glam::{Affine3A, Quat, Vec2, Vec3},
};

use super::stage::{clip, playing};
use crate::support::{
    drawing::{Studio, bare_stage},
    modifiers::{Troop, springs_for},
    random::Random,
};

/// In metres. The built-in morphs move vertices by several millimetres.
const TOLERANCE: f32 = 1e-4;
const WEEK: f64 = 7.0 * 24.0 * 3600.0;

/// Gives `test` a function that compares a character's two poses.
fn on_gpu(test: impl FnOnce(&mut dyn FnMut(&Crowd, CharacterId, &str))) {
    on_gpu_within(TOLERANCE, test);
}

fn on_gpu_within(tolerance: f32, test: impl FnOnce(&mut dyn FnMut(&Crowd, CharacterId, &str))) {
    let (stage, mut worst) = (bare_stage(Vec3::Z * 1e4, Vec3::Z * 2e4), 0.0f32);
    let mut studio = Studio::new([16, 16]);
    test(&mut |crowd, id, case| {
        let (drawn, sampled) = (studio.offscreen.capture(crowd, &stage, id).unwrap(), crowd.posed_parts(id).unwrap());
        assert_eq!(drawn.len(), sampled.len());
        for (drawn, sampled) in drawn.iter().zip(&sampled) {
            assert_eq!(drawn.part, sampled.part);
            for &index in drawn.part.indices() {
                let error = drawn.positions[index as usize].distance(sampled.positions[index as usize]);
                assert!(error < tolerance, "{case}: {} is {error} m out", drawn.part.name());
                worst = worst.max(error);
            }
        }
    });
    println!("at most {worst} m apart");
}

fn small_look() -> Look {
    let person = builtin::person();
    let mut look = Look::bare(person.skeleton());
    for name in ["Skin", "Face", "Shoes", "Prop_Lantern"] {
        look.wear(person.parts_named(name).unwrap()).unwrap();
    }
    look
}

fn turn(random: &mut Random) -> Quat {
    Quat::from_scaled_axis(random.vector(0.5))
}

fn host_pose(random: &mut Random) -> Pose {
    let mut pose = Pose::rest(builtin::person().skeleton());
    for bone in pose.skeleton().bones() {
        let rest = pose.locals()[bone.index()];
        let (translation, scale) = (rest.translation + random.vector(0.02), rest.scale + random.vector(0.1));
        pose.set(bone, Transform { translation, rotation: rest.rotation * turn(random), scale }).unwrap();
    }
    pose
}

/// Has what the built-in clips lack: cubic and stepped keys, and scale.
fn odd_clip(random: &mut Random) -> Clip {
    let (person, times) = (builtin::person(), vec![0.1, 0.5, 1.3]);
    let mut builder = Clip::builder("odd", person.skeleton());
    for bone in person.skeleton().bones().step_by(3) {
        let rotations = (0..3).map(|_| [turn(random) * 0.2, turn(random), turn(random) * 0.2]).collect();
        let scales = (0..3).map(|_| Vec3::ONE + random.vector(0.1)).collect();
        builder = builder
            .rotation(bone, Keys::cubic(times.clone(), rotations))
            .scale(bone, Keys::step(times.clone(), scales));
    }
    builder.morph("smile", Keys::linear(times, vec![0.2, 2.0, -1.0])).build().unwrap()
}

fn playback(random: &mut Random, clips: &[Clip], layer: Layer) -> Playback {
    let mut playback = match random.pick(&[0, 0, 1, 2]) {
        0 => Playback::new(&random.pick(clips)),
        1 => Playback::blend(&random.pick(clips), &random.pick(clips), random.between(0.0, 1.0)),
        _ => Playback::pose(host_pose(random)),
    };
    if random.chance(0.4) {
        let skeleton = clips[0].skeleton();
        let bones: Vec<_> = skeleton.bones().collect();
        let mask = BoneMask::empty(skeleton).with_branch(random.pick(&bones[..6]), random.between(0.3, 1.0)).unwrap();
        playback = playback.mask(&mask.with_bone(random.pick(&bones), 1.0).unwrap());
    }
    if random.chance(0.25) {
        playback = playback.additive();
    }
    let [weight, fade, speed] = [random.between(0.0, 1.0), random.between(0.1, 1.5), random.between(-2.0, 2.0)];
    playback
        .layer(layer)
        .weight(random.pick(&[1.0, weight]))
        .fade(random.pick(&[0.0, fade, fade]))
        .speed(random.pick(&[1.0, 0.0, speed, speed]))
        .phase(random.between(0.0, 1.0))
        .repeat(random.pick(&[Repeat::Loop, Repeat::Loop, Repeat::Once, Repeat::Hold]))
}

fn meddle(random: &mut Random, crowd: &mut Crowd, id: CharacterId, clips: &[Clip]) {
    let (layer, share) = (Layer(random.pick(&[0, 0, 1, 5])), random.between(0.0, 1.0));
    let is_playing = crowd.phase(id, layer).unwrap().is_some();
    match random.between(0.0, 14.0) as u32 {
        0 if is_playing => crowd.set_speed(id, layer, 4.0 * share - 2.0),
        1 if is_playing => crowd.seek(id, layer, share),
        // Only a blend has a mix.
        2 => crowd.set_mix(id, layer, share).or(Ok(())),
        3 if is_playing => crowd.set_weight(id, layer, share),
        4 => crowd.stop(id, layer, share),
        5 => crowd.edit_look(id, |look| look.set_morph("blink", (share < 0.7).then_some(2.0 * share))),
        6 => crowd
            .play(id, Playback::pose(host_pose(random)).layer(layer).fade(share))
            .and_then(|()| crowd.set_pose(id, layer, &host_pose(random))),
        _ => crowd.play(id, playback(random, clips, layer)),
    }
    .unwrap();
}

#[test]
fn seeded_stacks_agree_at_once_and_a_week_later() {
    let (look, mut crowd) = (small_look(), Crowd::new());
    let mut clips = builtin::person().clips().to_vec();
    clips.extend([odd_clip(&mut Random(1)), odd_clip(&mut Random(2))]);
    on_gpu(|compare| {
        for seed in 0..200 {
            let (mut random, id) = (Random(seed), crowd.spawn(&look, Affine3A::IDENTITY).unwrap());
            for step in 0..10 {
                meddle(&mut random, &mut crowd, id, &clips);
                crowd.advance(f64::from(random.between(0.0, 0.5)) + if step == 6 { WEEK } else { 0.0 }).unwrap();
                compare(&crowd, id, &format!("seed {seed}, step {step}"));
            }
            crowd.despawn(id).unwrap();
        }
        getting_up_agrees(&mut crowd, &look, compare);
    });
}

#[test]
fn a_blend_of_clips_that_are_half_a_turn_apart_goes_the_same_way_round() {
    let (look, mut crowd) = (small_look(), Crowd::new());
    let id = crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
    let turned = |axis: Vec3, quarters: i8| {
        let keys = Keys::linear(vec![0.0], vec![Quat::from_axis_angle(axis, f32::from(quarters) * FRAC_PI_2)]);
        Clip::builder("turned", look.skeleton())
            .rotation(look.skeleton().bones().next().unwrap(), keys)
            .build()
            .unwrap()
    };
    on_gpu(|compare| {
        for (axis, first) in Vec3::AXES.into_iter().flat_map(|axis| (-4..4).map(move |first| (axis, first))) {
            crowd.play(id, Playback::blend(&turned(axis, first), &turned(axis, first + 2), 0.4)).unwrap();
            compare(&crowd, id, &format!("{first} quarters about {axis}"));
        }
    });
}

#[test]
fn modifiers_and_riders_agree() {
    compare_troops(TOLERANCE, |troop| troop);
}

/// Springs that hit colliders can magnify rounding from one step to the next.
#[test]
fn they_agree_to_a_millimetre_with_springs_on_top() {
    compare_troops(1e-3, Troop::with_springs);
}

fn compare_troops(tolerance: f32, equip: fn(Troop) -> Troop) {
    on_gpu_within(tolerance, |compare| {
        for seed in 0..12 {
            let mut troop = equip(Troop::new(seed, 4, &small_look()));
            for step in 0..8 {
                (0..3).for_each(|_| troop.stir());
                (0..step % 2).for_each(|_| troop.mount_one());
                troop.crowd.advance(0.17).unwrap();
                troop.ids.iter().for_each(|&id| compare(&troop.crowd, id, &format!("seed {seed}, step {step}")));
            }
        }
    });
}

#[test]
fn springs_agree_through_uneven_frames_a_teleport_and_a_growing_heap() {
    let (look, mut random, mut crowd) = (small_look(), Random(5), Crowd::new());
    let springs = throng::Modifier::springs(&springs_for(look.rig()));
    let id = crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
    crowd.play(id, &clip("run")).and_then(|()| crowd.modify(id, springs.clone().fade(0.3))).unwrap();
    on_gpu(|compare| {
        for step in 0..60 {
            crowd.advance(random.pick(&[0.0, 0.004, 1.0 / 60.0, 0.05, 0.2])).unwrap();
            let (seconds, scale) = (crowd.time() as f32, Vec3::new(-1.5, 1.4, 1.5));
            let place =
                Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_y(seconds), Vec3::Z * seconds);
            if step == 20 { crowd.teleport(id, place) } else { crowd.set_transform(id, place) }.unwrap();
            if step == 30 {
                crowd
                    .play(id, Playback::new(&clip("walk")).fade(0.2))
                    .and_then(|()| crowd.modify(id, springs.clone()))
                    .unwrap();
                (0..40).for_each(|seed| _ = crowd.spawn(&builtin::look(seed), Affine3A::IDENTITY));
            }
            compare(&crowd, id, &format!("step {step}"));
        }
    });
}

#[test]
fn blend_spaces_and_dual_quaternions_agree() {
    let (mut look, mut random, mut crowd) = (small_look(), Random(3), Crowd::new());
    look.set_dual_quaternions("Skin", true).unwrap();
    let clips = [clip("idle"), clip("walk"), odd_clip(&mut random), clip("wave").mirrored().unwrap()];
    let samples: Vec<_> = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].into_iter().zip(&clips).collect();
    let id = crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
    crowd.play(id, Playback::in_space(&BlendSpace::new(&samples).unwrap(), Vec2::ZERO)).unwrap();
    on_gpu(|compare| {
        for step in 0..30 {
            crowd.set_blend_point(id, Layer::BASE, Vec2::new(random.between(-0.2, 1.2), random.unit())).unwrap();
            crowd.advance(0.21).unwrap();
            compare(&crowd, id, &format!("step {step}"));
        }
    });
}

fn getting_up_agrees(crowd: &mut Crowd, look: &Look, compare: &mut dyn FnMut(&Crowd, CharacterId, &str)) {
    let id = crowd.spawn(look, Affine3A::IDENTITY).unwrap();
    crowd.play(id, &clip("walk")).unwrap();
    for time in [0.3, 0.1] {
        crowd.set_limp_pose(id, &clip("get_up_front").pose_at(time)).unwrap();
        compare(crowd, id, "limp");
    }
    crowd.get_up(id, &GetUp::new([&clip("get_up_back")])).unwrap();
    for step in [0.0, 0.1, 0.2, 0.3, 2.2, 0.1, 0.3] {
        crowd.advance(step).unwrap();
        compare(crowd, id, "getting up");
    }
}

#[test]
fn culling_follows_a_body_that_has_left_its_root() {
    let (mut crowd, id) = playing(&clip("idle"));
    let (mut pose, far) = (clip("get_up_back").pose_at(0.0), Vec3::X * 50.0);
    let hips = crowd.look(id).unwrap().rig().bone(HumanBone::Hips).unwrap();
    pose.place(hips, Affine3A::from_translation(far) * pose.model_matrices()[hips.index()]).unwrap();
    let mut studio = Studio::new([16, 16]);
    let mut is_seen = |crowd: &Crowd| {
        studio.offscreen.render(crowd, &bare_stage(far + Vec3::ONE * 2.0, far)).unwrap();
        studio.offscreen.renderer().statistics().unwrap().visible == 1
    };
    assert!(!is_seen(&crowd));
    crowd.set_limp_pose(id, &pose).unwrap();
    assert!(is_seen(&crowd));
    crowd.get_up(id, &GetUp::new([&clip("get_up_front")])).unwrap();
    assert!(is_seen(&crowd));
}
