//! Terrain, and crowds with every kind of modifier.

use throng::{
    BoneId, CharacterId, Collider, Constraint, ConstraintKind, Crowd, Dynamics, Goal, Ground, HumanBone, Look, Marker,
    Modifier, ModifierSlot, Playback, Skeleton, Spring, SpringRig, builtin,
    glam::{Affine3A, Quat, Vec2, Vec3},
};

use super::random::Random;

/// It rises toward +Z.
pub fn slope(degrees: f32) -> Ground {
    Ground::from_fn(Vec2::splat(-32.0), 1.0, [65; 2], |place| 3.0 + place.y * degrees.to_radians().tan()).unwrap()
}

pub fn hills() -> Ground {
    Ground::from_fn(Vec2::new(-20.0, -30.0), 0.5, [81, 97], |at| (0.6 * at.x).sin() * (0.5 * at.y + 1.0).cos() * 0.6)
        .unwrap()
}

fn named(skeleton: &Skeleton, ending: &str) -> BoneId {
    skeleton.bones().rfind(|&bone| skeleton.name(bone).unwrap().ends_with(ending)).unwrap()
}

fn head_of(rig: &throng::Rig) -> BoneId {
    rig.bone(HumanBone::Head).unwrap_or_else(|| named(rig.skeleton(), "Head"))
}

/// A fox's tail or a person's arms swing, and some other bones follow the head.
pub fn springs_for(rig: &throng::Rig) -> SpringRig {
    let (skeleton, head, mut dynamics) = (rig.skeleton(), head_of(rig), Dynamics::default());
    let found = |ending: &&str| skeleton.bones().find(|&bone| skeleton.name(bone).unwrap().ends_with(ending));
    let chains = [["Tail1", "Tail2", "Tail3"], ["LeftArm", "LeftForeArm", "LeftHand"], ["RightArm", "RightHand", "?"]];
    for (number, names) in chains.iter().enumerate() {
        let mut spring = Spring::new(names.iter().filter_map(found)).with_tip(0.1).with_colliders([0]);
        spring.center = (number == 2).then_some(head);
        dynamics.springs.push(spring.with_joints(|joint| (joint.gravity, joint.radius) = (Vec3::NEG_Y * 0.6, 0.02)));
    }
    let hips = rig.bone(HumanBone::Hips).unwrap_or_else(|| named(skeleton, "Hips"));
    dynamics.colliders.push(Collider::capsule(hips, [Vec3::ZERO, Vec3::Y * 0.1], 0.2));
    let kinds = [ConstraintKind::Roll(Vec3::Y), ConstraintKind::Aim(Vec3::Z), ConstraintKind::Rotation];
    for (name, kind) in ["LeftLeg", "RightFoot", "LeftUpLeg"].iter().zip(kinds) {
        dynamics.constraints.extend(found(name).map(|bone| Constraint::new(bone, head, kind, 0.7)));
    }
    SpringRig::new(skeleton, &dynamics).unwrap()
}

/// People and foxes on the hills, who can be given modifiers and mounts at random.
pub struct Troop {
    pub crowd: Crowd,
    pub ids: Vec<CharacterId>,
    markers: Vec<Marker>,
    random: Random,
    has_springs: bool,
}

impl Troop {
    pub fn new(seed: u64, count: usize, person: &Look) -> Self {
        let (mut crowd, mut random, fox) = (Crowd::new(), Random(seed), builtin::animal());
        crowd.set_ground(Some(&hills()));
        let mut spawn = |number: usize| {
            let (look, model) =
                if number % 3 == 2 { (Look::new(&fox), fox.clone()) } else { (person.clone(), builtin::person()) };
            let scale = Vec3::new(random.pick(&[1.0, 1.0, -1.0]), 1.0, 1.0) * random.between(0.8, 1.3);
            let (turn, place) = (Quat::from_rotation_y(random.between(0.0, 6.0)), random.vector(2.5).with_y(0.0));
            let id = crowd.spawn(&look, Affine3A::from_scale_rotation_translation(scale, turn, place)).unwrap();
            let clip = model.clip(random.pick(&["walk", "run", "idle"])).unwrap();
            crowd.play(id, Playback::new(clip).phase(random.unit())).unwrap();
            id
        };
        let ids: Vec<_> = (0..count).map(&mut spawn).collect();
        let markers =
            [crowd.add_marker(Vec3::new(1.0, 3.0, 4.0)), crowd.add_marker_on(ids[0], Vec3::new(0.0, 1.6, 0.9))];
        Self { crowd, ids, markers: markers.map(Result::unwrap).into(), random, has_springs: false }
    }

    pub fn with_springs(self) -> Self {
        Self { has_springs: true, ..self }
    }

    /// Seats one of them on another, unless that would make a ring or too high a stack.
    pub fn mount_one(&mut self) {
        let (rider, mount) = (self.random.pick(&self.ids), self.random.pick(&self.ids));
        let head = head_of(self.crowd.look(mount).unwrap().rig());
        let _ = self.crowd.mount(rider, mount, head, Affine3A::from_translation(Vec3::new(0.7, 0.2, 0.0)));
    }

    /// Makes one change to one of them.
    pub fn stir(&mut self) {
        let Self { crowd, ids, markers, random, has_springs } = self;
        let (id, fade) = (random.pick(ids), random.pick(&[0.0, 0.6]));
        let (rig, weight) = (crowd.look(id).unwrap().rig().clone(), random.pick(&[1.0, 1.0, 0.6]));
        let end = rig
            .bone(random.pick(&[HumanBone::LeftHand, HumanBone::RightHand]))
            .unwrap_or_else(|| named(rig.skeleton(), "Paw"));
        let near = crowd.world_transform(id).unwrap().transform_point3(random.vector(0.5) + Vec3::new(0.0, 1.0, 0.6));
        let goal = if random.chance(0.5) { Goal::from(near) } else { Goal::from(&random.pick(markers)) };
        let head = head_of(&rig);
        let modifier = match random.below(if *has_springs { 10 } else { 8 }) {
            0 | 1 if rig.is_humanoid() => Modifier::look_at(goal),
            0 | 1 => Modifier::look_at(goal).with_head(head, Vec3::Z),
            2 | 3 => Modifier::plant_feet(),
            4 => Modifier::reach(end, goal),
            5 => Modifier::rotate(random.pick(&[head, end]), Quat::from_scaled_axis(random.vector(0.8))),
            8 | 9 => Modifier::springs(&springs_for(&rig)),
            6 => {
                let slots = [ModifierSlot::Feet, ModifierSlot::LookAt, ModifierSlot::Springs];
                return crowd.release(id, random.pick(&slots[..2 + usize::from(*has_springs)]), fade).unwrap();
            }
            _ => return crowd.move_marker(&markers[0], random.vector(3.0) + Vec3::Y * 3.0).unwrap(),
        };
        crowd.modify(id, modifier.weight(weight).fade(fade)).unwrap();
    }

    /// Gives another crowd the same picture through host poses and plain transforms alone.
    pub fn copy_into(&self, copy: &mut Crowd) {
        copy.set_ground(self.crowd.ground());
        for (row, &id) in self.ids.iter().enumerate() {
            let world = self.crowd.world_transform(id).unwrap();
            let twin = copy.id_at(row).unwrap_or_else(|| copy.spawn(self.crowd.look(id).unwrap(), world).unwrap());
            copy.set_grounded(twin, false).and_then(|()| copy.set_transform(twin, world)).unwrap();
            copy.play(twin, Playback::pose(self.crowd.pose(id).unwrap())).unwrap();
        }
    }
}
