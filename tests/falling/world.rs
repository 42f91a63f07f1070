//! The physics world: velocity, collisions, time, lifetimes and refusals.

use throng::{
    CharacterId, Crowd, GetUp, HumanBone, Look, Stance, builtin,
    glam::{Affine3A, Quat, Vec3},
    ragdoll::{Hit, Obstacle, Ragdoll, RagdollSettings, Ragdolls},
};

use super::cast::{FRAME, get_up_clips, idle_person, joint, jump, world_bones};

struct Scene {
    crowd: Crowd,
    ragdolls: Ragdolls,
    id: CharacterId,
}

impl Scene {
    fn new(transform: Affine3A, change: impl FnOnce(&mut RagdollSettings)) -> Self {
        let (mut crowd, mut settings) = (Crowd::new(), RagdollSettings::default());
        change(&mut settings);
        Self { id: idle_person(&mut crowd, transform), crowd, ragdolls: Ragdolls::with_settings(settings).unwrap() }
    }

    fn plain() -> Self {
        Self::new(Affine3A::IDENTITY, |_| {})
    }

    fn shove(&mut self) {
        let hit = Hit::new().impulse(Vec3::Z * -100.0, self.at(HumanBone::Neck));
        self.ragdolls.go_limp(&mut self.crowd, self.id, hit).unwrap();
    }

    fn run(&mut self, seconds: f64, frame: f64) {
        for _ in 0..(seconds / frame).round() as u32 {
            self.crowd.advance(frame).unwrap();
            self.ragdolls.update(&mut self.crowd).unwrap();
        }
    }

    fn at(&self, role: HumanBone) -> Vec3 {
        joint(&self.crowd, self.id, role)
    }

    fn bones(&self) -> Vec<Affine3A> {
        world_bones(&self.crowd, self.id)
    }

    fn stance(&self) -> Stance {
        self.crowd.stance(self.id).unwrap()
    }

    fn center_of_mass(&self) -> Vec3 {
        let ragdoll = Ragdoll::new(self.crowd.look(self.id).unwrap()).unwrap();
        let limbs = ragdoll.limbs().zip(self.ragdolls.capsules(self.id));
        limbs.map(|((_, limb), capsule)| capsule.start.midpoint(capsule.end) * limb.mass / 70.0).sum()
    }
}

fn weightless(settings: &mut RagdollSettings) {
    (settings.gravity, settings.ground) = (Vec3::ZERO, None);
}

#[test]
fn a_body_keeps_its_root_motion_and_takes_the_whole_impulse() {
    let mut scene = Scene::new(Affine3A::IDENTITY, weightless);
    scene.crowd.play(scene.id, &builtin::person().clip("idle").unwrap().with_velocity(Vec3::Z * 2.0).unwrap()).unwrap();
    let hit = Hit::new().impulse(Vec3::X * 70.0, scene.at(HumanBone::LeftHand)).velocity(Vec3::Y * 3.0);
    scene.ragdolls.go_limp(&mut scene.crowd, scene.id, hit).unwrap();
    let start = scene.center_of_mass();
    scene.run(1.0, FRAME);
    let moved = scene.center_of_mass() - start;
    assert!(moved.distance(Vec3::new(1.0, 3.0, 2.0)) < 0.05, "{moved}");
}

#[test]
fn limbs_keep_the_velocity_of_the_animation() {
    let mut scene = Scene::new(Affine3A::IDENTITY, weightless);
    let run = builtin::person().clip("run").unwrap().clone();
    scene.crowd.play(scene.id, &run).unwrap();
    scene.run(0.1, FRAME);
    let start = scene.bones();
    scene.ragdolls.go_limp(&mut scene.crowd, scene.id, Hit::new()).unwrap();
    scene.run(FRAME, FRAME);
    let animated = run.pose_at((0.1 + FRAME) as f32).model_matrices();
    let foot = builtin::look(0).rig().bone(HumanBone::LeftFoot).unwrap().index();
    let [missed, moved] =
        [&scene.bones(), &start].map(|bones| bones[foot].translation.distance(animated[foot].translation));
    assert!(missed < 0.4 * moved, "it is {missed} from where the clip went, which moved {moved}");
}

#[test]
fn the_fall_is_the_same_at_any_frame_rate_and_in_any_unit() {
    let fall = |frame: f64, units: f32| {
        let mut scene =
            Scene::new(Affine3A::from_scale(Vec3::splat(units)), |settings| settings.units_per_meter = units);
        let hit = Hit::new().impulse(Vec3::Z * -100.0 * units, scene.at(HumanBone::Neck));
        scene.ragdolls.go_limp(&mut scene.crowd, scene.id, hit).unwrap();
        scene.run(1.0, frame);
        scene.at(HumanBone::Head) / units
    };
    let usual = fall(FRAME, 1.0);
    assert!(usual.y < 0.5);
    for (frame, units) in [(0.1, 1.0), (1.0 / 144.0, 1.0), (FRAME, 128.0)] {
        assert!(fall(frame, units).distance(usual) < 0.01, "{frame} s, {units} units");
    }
}

#[test]
fn a_body_lands_on_an_obstacle_and_stands_up_on_it() {
    let corners = [(-9.0, -9.0), (-9.0, 9.0), (9.0, 9.0), (9.0, -9.0)].map(|(x, z)| Vec3::new(x, 1.0, z));
    for obstacle in [
        Obstacle::cuboid(Vec3::ZERO, Vec3::new(9.0, 2.0, 9.0), Quat::from_rotation_y(1.0)),
        Obstacle::mesh(corners.into(), vec![[0, 1, 2], [0, 2, 3]]),
    ] {
        let mut scene = Scene::new(Affine3A::from_translation(Vec3::Y * 4.0), |_| {});
        let platform = scene.ragdolls.add_obstacle(&obstacle).unwrap();
        scene.ragdolls.set_get_up_at_rest(Some(GetUp::new(&get_up_clips())));
        scene.shove();
        scene.run(9.0, FRAME);
        assert_eq!(scene.stance(), Stance::Animated);
        assert!((scene.crowd.transform(scene.id).unwrap().translation.y - 1.0).abs() < 1e-3);

        scene.ragdolls.set_get_up_at_rest(None);
        scene.shove();
        scene.run(5.0, FRAME);
        assert!(scene.at(HumanBone::Hips).y > 1.0);
        scene.ragdolls.remove_obstacle(platform).unwrap();
        scene.run(2.0, FRAME);
        assert!(scene.at(HumanBone::Hips).y < 0.4);
        assert!(scene.ragdolls.remove_obstacle(platform).is_err());
    }
}

#[test]
fn bodies_collide_with_each_other() {
    let mut scene = Scene::new(Affine3A::IDENTITY, weightless);
    let other = idle_person(&mut scene.crowd, Affine3A::from_translation(Vec3::Z));
    scene.ragdolls.go_limp(&mut scene.crowd, scene.id, Hit::new()).unwrap();
    scene.ragdolls.go_limp(&mut scene.crowd, other, Hit::new().velocity(Vec3::Z * -2.0)).unwrap();
    scene.run(1.5, FRAME);
    assert!(scene.center_of_mass().z < -0.7);
}

#[test]
fn a_hit_while_getting_up_starts_from_that_pose() {
    for delay in [0.2, 1.5, 2.9] {
        let (mut scene, get_up) = (Scene::plain(), GetUp::new(&get_up_clips()));
        scene.shove();
        scene.run(2.0, FRAME);
        scene.ragdolls.get_up(&mut scene.crowd, scene.id, &get_up).unwrap();
        scene.run(delay, FRAME);
        let before = scene.bones();
        scene.shove();
        scene.ragdolls.update(&mut scene.crowd).unwrap();
        assert!(jump(&before, &scene.bones()) < 1e-3);
        scene.run(5.0, FRAME);
        assert!(scene.stance() == Stance::Limp && scene.at(HumanBone::Head).y < 0.5);
        scene.ragdolls.get_up(&mut scene.crowd, scene.id, &get_up).unwrap();
        scene.run(3.1, FRAME);
        assert!(scene.stance() == Stance::Animated && scene.at(HumanBone::Head).y > 1.3);
    }
}

#[test]
fn a_body_follows_its_character_through_a_new_skeleton_and_a_despawn() {
    let mut scene = Scene::plain();
    scene.shove();
    scene.run(0.2, FRAME);
    scene.crowd.set_look(scene.id, &Look::new(&builtin::brute())).unwrap();
    scene.run(4.0, FRAME);
    assert!(scene.ragdolls.is_at_rest(scene.id) && scene.at(HumanBone::Head).y < 0.7);
    scene.crowd.despawn(scene.id).unwrap();
    assert!(scene.ragdolls.go_limp(&mut scene.crowd, scene.id, Hit::new()).is_err());
    scene.id = idle_person(&mut scene.crowd, Affine3A::IDENTITY);
    scene.run(0.5, FRAME);
    assert_eq!((scene.ragdolls.limp().len(), scene.stance()), (0, Stance::Animated));
    assert!(scene.ragdolls.step_time().is_zero());
}

#[test]
fn an_adjusted_ragdoll_is_the_one_that_falls() {
    let (mut scene, mut ragdoll) = (Scene::plain(), Ragdoll::new(&builtin::look(0)).unwrap());
    ragdoll.edit_limb(HumanBone::Neck, |limb| limb.capsule.radius = 0.4).unwrap();
    assert!(ragdoll.edit_limb(HumanBone::Hips, |limb| limb.mass = f32::NAN).is_err());
    assert!(ragdoll.edit_limb(HumanBone::LeftThumb1, |_| {}).is_err());
    scene.ragdolls.set_ragdoll(&ragdoll);
    scene.shove();
    scene.run(3.0, FRAME);
    assert!(scene.at(HumanBone::Head).y > 0.3);
}

#[test]
fn a_refusal_leaves_the_character_as_it_was() {
    let Scene { mut crowd, mut ragdolls, id } = Scene::plain();
    let fox = crowd.spawn(&Look::bare(builtin::animal().skeleton()), Affine3A::IDENTITY).unwrap();
    let flat = idle_person(&mut crowd, Affine3A::from_scale(Vec3::new(1.0, 0.0, 1.0)));
    for (id, hit, cause) in [
        (id, Hit::new().impulse(Vec3::NAN, Vec3::ZERO), "impulse"),
        (id, Hit::new().impulse(Vec3::X, Vec3::INFINITY), "point"),
        (fox, Hit::new(), "cannot be a ragdoll"),
        (flat, Hit::new(), "flat"),
    ] {
        let before = world_bones(&crowd, id);
        let error = ragdolls.go_limp(&mut crowd, id, hit).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!((crowd.stance(id).unwrap(), ragdolls.limp().len()), (Stance::Animated, 0));
        assert_eq!(world_bones(&crowd, id), before);
    }
    assert!(ragdolls.get_up(&mut crowd, id, &GetUp::new(&get_up_clips())).is_err());
    ragdolls.go_limp(&mut crowd, id, Hit::new()).unwrap();
    let before = world_bones(&crowd, id);
    assert!(ragdolls.get_up(&mut crowd, id, &GetUp::new([])).is_err());
    assert_eq!((world_bones(&crowd, id), ragdolls.limp().len()), (before, 1));
    assert!(ragdolls.update(&mut Crowd::new()).is_err());
    for bad in [Obstacle::mesh(vec![Vec3::ZERO], vec![[0, 1, 2]]), Obstacle::mesh(Vec::new(), Vec::new())] {
        assert!(ragdolls.add_obstacle(&bad).is_err());
    }
}

#[test]
fn an_absurd_blow_leaves_a_finite_pose() {
    let mut scene = Scene::plain();
    let hit = Hit::new().impulse(Vec3::new(1e8, -1e8, 0.0), scene.at(HumanBone::LeftHand));
    scene.ragdolls.go_limp(&mut scene.crowd, scene.id, hit).unwrap();
    scene.run(2.0, FRAME);
    assert!(scene.bones().iter().all(Affine3A::is_finite) && scene.at(HumanBone::Hips).y > 0.0);
    assert!(scene.at(HumanBone::Hips).distance(scene.at(HumanBone::LeftHand)) < 1.5);
}
