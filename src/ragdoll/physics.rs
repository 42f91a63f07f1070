//! The rapier world, which is in metres, and conversions to its own version of glam.

use glam::{Affine3A, Mat3, Quat, Vec3};
use rapier3d::{
    math::{Pose, Rotation, Vector},
    parry::{shape::HeightFieldFlags, utils::Array2},
    prelude::{ColliderBuilder, PairFilterContext, PhysicsHooks, PhysicsWorld, SolverFlags},
};

use super::capsule::MAX_LENGTH;
use crate::{Result, crowd::Ground, error::ensure};

/// Metres a second. Anything faster tears joints apart when it lands.
pub(super) const MAX_SPEED: f32 = 60.0;
/// Rapier enforces a joint's limit only once it is passed, so short substeps are what keeps a knee from bending back.
const SUBSTEPS_PER_SECOND: f64 = 720.0;

/// The world that bodies fall in. Start from the default and change its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RagdollSettings {
    /// How many world units make a metre. The default is 1.
    pub units_per_meter: f32,
    /// In metres a second squared. The default is 9.81 along -Y.
    pub gravity: Vec3,
    /// The height of an endless level ground, or `None` for obstacles alone. The default is 0. A crowd's own
    /// [`Ground`](crate::Ground) takes its place.
    pub ground: Option<f32>,
    /// The fixed time step, from 0.001 to 0.05 seconds. The default is 1/120.
    pub step_seconds: f64,
    /// The coefficient of friction of bodies, obstacles and the ground. The default is 0.8.
    pub friction: f32,
}

impl Default for RagdollSettings {
    fn default() -> Self {
        Self {
            units_per_meter: 1.0,
            gravity: Vec3::Y * -9.81,
            ground: Some(0.0),
            step_seconds: 1.0 / 120.0,
            friction: 0.8,
        }
    }
}

impl RagdollSettings {
    pub(super) fn check(&self) -> Result<()> {
        let Self { units_per_meter, gravity, ground, step_seconds, friction } = *self;
        ensure!(
            (1e-6..=1e6).contains(&units_per_meter),
            "units_per_meter",
            "{units_per_meter} is not from 1e-6 to 1e6"
        );
        ensure!(gravity.length() <= 1e3, "gravity", "{gravity} is not finite, or is over 1000");
        ensure!(ground.is_none_or(|height| height.abs() <= MAX_LENGTH), "ground", "it is not finite, or is too far");
        ensure!((0.001..=0.05).contains(&step_seconds), "step_seconds", "{step_seconds} is not from 0.001 to 0.05");
        ensure!((0.0..=100.0).contains(&friction), "friction", "{friction} is not from 0 to 100");
        Ok(())
    }

    pub(super) fn meters_from_world(&self) -> Affine3A {
        Affine3A::from_scale(Vec3::splat(self.units_per_meter.recip()))
    }

    pub(super) fn world(&self) -> PhysicsWorld {
        let mut world = PhysicsWorld::new();
        world.gravity = vector(self.gravity);
        let parameters = &mut world.integration_parameters;
        parameters.dt = self.step_seconds as f32;
        parameters.num_solver_iterations = (self.step_seconds * SUBSTEPS_PER_SECOND).round().max(4.0) as usize;
        // With one pass, the ground wins against an elbow that the whole body lands on.
        parameters.num_internal_pgs_iterations = 2;
        parameters.normalized_max_linear_velocity = MAX_SPEED;
        parameters.normalized_contact_recycle_distance = 0.01;
        world
    }

    pub(super) fn ground_collider(&self) -> Option<ColliderBuilder> {
        let plane = ColliderBuilder::halfspace(rapier3d::na::Unit::new_unchecked(Vector::Y));
        Some(plane.translation(Vector::Y * self.ground? / self.units_per_meter).friction(self.friction))
    }
}

impl Ground {
    pub(super) fn collider(&self, settings: &RagdollSettings) -> ColliderBuilder {
        let (ground, [columns, rows]) = (&*self.0, self.0.counts);
        let by_column = (0..columns * rows).map(|at| ground.heights[at % rows * columns + at / rows]);
        let (heights, size) = (
            Array2::new(rows, columns, by_column.collect()),
            Vec3::new(columns as f32 - 1.0, 0.0, rows as f32 - 1.0) * ground.spacing,
        );
        let center = Vec3::new(ground.corner.x, 0.0, ground.corner.y) + size / 2.0;
        let [scale, center] = [size.with_y(1.0), center].map(|units| vector(units / settings.units_per_meter));
        let field = ColliderBuilder::heightfield_with_flags(heights, scale, HeightFieldFlags::FIX_INTERNAL_EDGES);
        field.translation(center).friction(settings.friction)
    }
}

/// Keeps apart the limbs of one body that may overlap. Each collider's user data is made by [`Self::tag`].
pub(super) struct SelfContacts;

impl SelfContacts {
    /// `body` is above zero, and `ignored` has a bit for each limb.
    pub fn tag(body: u64, limb: usize, ignored: u32) -> u128 {
        u128::from(body) << 64 | 1 << (32 + limb) | u128::from(ignored)
    }
}

impl PhysicsHooks for SelfContacts {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let [a, b] = [context.collider1, context.collider2].map(|collider| context.colliders[collider].user_data);
        let ignores = |a: u128, b: u128| a as u32 & (b >> 32) as u32 != 0;
        let is_ignored = a >> 64 == b >> 64 && (ignores(a, b) || ignores(b, a));
        (!is_ignored).then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }
}

/// A rigid transform.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Place {
    /// Keeps a matrix's y and z directions, so a mirrored joint still bends from the one toward the other.
    pub fn nearest(matrix: Affine3A) -> Self {
        Self { position: matrix.translation.into(), rotation: frame(matrix.y_axis.into(), matrix.z_axis.into()) }
    }

    pub fn matrix(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }

    pub fn relative_to(self, parent: Self) -> Self {
        let back = parent.rotation.conjugate();
        Self { position: back * (self.position - parent.position), rotation: back * self.rotation }
    }

    pub fn mixed(self, other: Self, t: f32) -> Self {
        Self { position: self.position.lerp(other.position, t), rotation: self.rotation.lerp(other.rotation, t) }
    }
}

impl From<Place> for Pose {
    fn from(place: Place) -> Self {
        Self::from_parts(vector(place.position), Rotation::from_array(place.rotation.to_array()))
    }
}

impl From<&Pose> for Place {
    fn from(pose: &Pose) -> Self {
        Self { position: pose.translation.to_array().into(), rotation: Quat::from_array(pose.rotation.to_array()) }
    }
}

pub(super) fn vector(value: Vec3) -> Vector {
    Vector::from_array(value.to_array())
}

/// The rotation whose y is `along`, and whose z is as near `toward` as can be.
pub(super) fn frame(along: Vec3, toward: Vec3) -> Quat {
    let y = along.normalize_or(Vec3::Y);
    let x = y.cross(toward).try_normalize().unwrap_or_else(|| y.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}
