//! One limp character in the physics world. Everything here is in metres.

use glam::{Affine3A, Vec3};
use rapier3d::prelude::{
    ActiveHooks, CoefficientCombineRule, ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
};

use super::{
    Capsule, Hit, Ragdoll, RagdollSettings,
    joint::joint,
    physics::{MAX_SPEED, Place, SelfContacts, vector},
    pose_writer::PoseWriter,
    start::Start,
};

/// A body is at rest once no limb has strayed this share of its height for this many seconds.
const REST_DISTANCE: f32 = 0.01;
const REST_SECONDS: f32 = 0.35;
/// It is also at rest once its hips alone have kept within these, since a trapped limb may twitch for ever.
const HIPS_REST_DISTANCE: f32 = 0.06;
const HIPS_REST_SECONDS: f32 = 2.0;
/// A limb this many heights from a blow is sped up half as much as one that is struck.
const BLOW_REACH: f32 = 0.25;
/// Stands in for the rolling resistance of flesh and cloth, which a capsule lacks.
const SPIN_DAMPING: f32 = 1.0;
/// Added to each limb's radius of gyration, as a share of the height. Thin limbs would spin faster than joints hold.
const EXTRA_GYRATION: f32 = 0.06;

pub(super) struct Body {
    pub ragdoll: Ragdoll,
    pub pose_writer: PoseWriter,
    /// Whether a step has moved it since it was last shown where that step left it.
    pub is_moving: bool,
    /// How it is shown, between the last two steps.
    pub shown: Vec<Place>,
    pub meters_from_model: Affine3A,
    limbs: Vec<BodyLimb>,
    /// From the hips to the model's origin, over the ground.
    root_offset: Vec3,
    height: f32,
    still_seconds: f32,
    /// Where the hips were when they last moved far, and how many seconds ago.
    hips_settled: (Vec3, f32),
}

struct BodyLimb {
    handle: RigidBodyHandle,
    /// In the limb's own space.
    capsule: Capsule,
    mass: f32,
    /// After the step before the last, and after the last.
    places: [Place; 2],
    /// Where its centre was when the body last stirred.
    settled_at: Vec3,
}

impl Body {
    /// `number` is above zero, and no other body has it.
    pub fn new(world: &mut PhysicsWorld, ragdoll: &Ragdoll, start: &Start, number: u64, friction: f32) -> Self {
        let segments = &ragdoll.0.anatomy.segments;
        let mut limbs: Vec<BodyLimb> = Vec::with_capacity(segments.len());
        for (index, ((segment, limb), now)) in segments.iter().zip(&ragdoll.0.limbs).zip(&start.limbs).enumerate() {
            // Limbs that overlap by design, or in this pose, would be thrown apart.
            let is_ignored = |&other: &usize| {
                segment.parent == Some(other)
                    || limb.capsule.overlaps(&ragdoll.0.limbs[other].capsule)
                    || now.capsule.overlaps(&start.limbs[other].capsule)
            };
            let ignored = (0..index).filter(is_ignored).map(|other| 1 << other).sum();
            let capsule = now.capsule.transformed(now.place.matrix().inverse());
            let mut collider =
                ColliderBuilder::capsule_from_endpoints(vector(capsule.start), vector(capsule.end), capsule.radius)
                    .mass(limb.mass)
                    .friction(friction)
                    .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS)
                    .user_data(SelfContacts::tag(number, index, ignored))
                    .build();
            let mut mass = collider.mass_properties();
            let inertia = mass.principal_inertia() + limb.mass * (EXTRA_GYRATION * start.height).powi(2);
            mass.inv_principal_inertia = inertia.recip();
            collider.set_mass_properties(mass);
            let body = RigidBodyBuilder::dynamic()
                .pose(now.place.into())
                .linvel(vector(now.velocity.clamp_length_max(MAX_SPEED)))
                .angvel(vector(now.spin))
                .angular_damping(SPIN_DAMPING)
                .soft_ccd_prediction(start.height);
            let (handle, _) = world.insert(body, collider);
            if let Some(parent) = segment.parent {
                let above = &start.limbs[parent];
                let joint = joint(limb, above.place, now.place, above.carried(segment.neutral));
                world.insert_impulse_joint(limbs[parent].handle, handle, joint);
            }
            limbs.push(BodyLimb {
                handle,
                capsule,
                mass: limb.mass,
                places: [now.place; 2],
                settled_at: now.capsule.center(),
            });
        }
        Self {
            ragdoll: ragdoll.clone(),
            pose_writer: PoseWriter::new(&ragdoll.0.anatomy, start),
            is_moving: true,
            shown: start.limbs.iter().map(|limb| limb.place).collect(),
            meters_from_model: start.meters_from_model,
            limbs,
            root_offset: Vec3::from(start.meters_from_model.translation) - start.limbs[0].place.position,
            height: start.height,
            still_seconds: 0.0,
            hips_settled: (start.limbs[0].place.position, 0.0),
        }
    }

    /// Gives a limb a shape that weighs nothing, and that passes through its own body. It is slippery, since a limp
    /// hand could not lean on it.
    pub fn add_prop(&self, world: &mut PhysicsWorld, (limb, corners): (usize, Vec<Vec3>), number: u64) {
        let limb_from_meters = self.limbs[limb].places[1].matrix().inverse();
        let corners: Vec<_> =
            corners.into_iter().map(|corner| vector(limb_from_meters.transform_point3(corner))).collect();
        if let Some(hull) = ColliderBuilder::convex_hull(&corners) {
            let hull = hull
                .density(0.0)
                .friction(0.0)
                .friction_combine_rule(CoefficientCombineRule::Min)
                .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
            let tagged = hull.user_data(SelfContacts::tag(number, limb, u32::MAX));
            world.colliders.insert_with_parent(tagged, self.limbs[limb].handle, &mut world.bodies);
        }
    }

    pub fn remove(&self, world: &mut PhysicsWorld) {
        for limb in &self.limbs {
            world.remove_body(limb.handle);
        }
    }

    /// Shares the impulse among the limbs. All of it on one light limb would tear that from its joint.
    pub fn strike(&mut self, world: &mut PhysicsWorld, hit: &Hit, settings: &RagdollSettings) {
        let [impulse, point, velocity] =
            [hit.impulse, hit.point, hit.velocity].map(|value| value / settings.units_per_meter);
        let share =
            |limb: &BodyLimb| 1.0 / (1.0 + (limb.center().distance(point) / (BLOW_REACH * self.height)).powi(2));
        let mass = self.limbs.iter().map(|limb| limb.mass * share(limb)).sum::<f32>().max(f32::MIN_POSITIVE);
        for limb in &self.limbs {
            let change = (velocity + impulse * (share(limb) / mass)).clamp_length_max(MAX_SPEED);
            let body = &mut world.bodies[limb.handle];
            body.set_linvel(body.linvel() + vector(change), true);
        }
        (self.still_seconds, self.hips_settled.1, self.is_moving) = (0.0, 0.0, true);
    }

    pub fn read_step(&mut self, world: &PhysicsWorld) {
        self.still_seconds += world.integration_parameters.dt;
        self.hips_settled.1 += world.integration_parameters.dt;
        if !self.is_moving && self.is_asleep(world) {
            return;
        }
        self.is_moving = true;
        for limb in &mut self.limbs {
            limb.places = [limb.places[1], world.bodies[limb.handle].position().into()];
        }
        if self.limbs.iter().any(|limb| limb.center().distance(limb.settled_at) > REST_DISTANCE * self.height) {
            self.limbs.iter_mut().for_each(|limb| limb.settled_at = limb.center());
            self.still_seconds = 0.0;
        }
        let hips = self.limbs[0].places[1].position;
        if hips.distance(self.hips_settled.0) > HIPS_REST_DISTANCE * self.height {
            self.hips_settled = (hips, 0.0);
        }
    }

    pub fn is_asleep(&self, world: &PhysicsWorld) -> bool {
        world.bodies[self.limbs[0].handle].is_sleeping()
    }

    pub fn is_at_rest(&self) -> bool {
        self.still_seconds >= REST_SECONDS || self.hips_settled.1 >= HIPS_REST_SECONDS
    }

    /// Poses it a share of the way through the last step. The root goes along over the ground, so bounds stay small.
    pub fn show(&mut self, share: f32) {
        for (shown, limb) in self.shown.iter_mut().zip(&self.limbs) {
            *shown = limb.places[0].mixed(limb.places[1], share);
        }
        self.move_root((self.shown[0].position + self.root_offset).with_y(self.meters_from_model.translation.y));
    }

    /// Puts the root where the character would stand on a floor at this height, and leaves the body where it is.
    pub fn stand_on(&mut self, floor: f32) {
        let sole = self.meters_from_model.transform_vector3(self.ragdoll.0.anatomy.up * self.ragdoll.0.sole);
        self.move_root(Vec3::from(self.meters_from_model.translation).with_y(floor - sole.y));
    }

    fn move_root(&mut self, root: Vec3) {
        self.meters_from_model.translation = root.into();
        self.pose_writer.follow(&self.shown, root);
    }

    pub fn capsules(&self) -> impl Iterator<Item = Capsule> {
        self.limbs.iter().zip(&self.shown).map(|(limb, place)| limb.capsule.transformed(place.matrix()))
    }
}

impl BodyLimb {
    fn center(&self) -> Vec3 {
        self.places[1].position + self.places[1].rotation * self.capsule.center()
    }
}
