//! Springs, colliders and constraints, checked and put in the order in which they are worked out.

use std::collections::BTreeMap;

use glam::Vec3;

use super::constraints::{Follower, followers};
use crate::{
    Error, Result,
    asset::{BoneId, Bounds, Collider, ColliderShape, Dynamics, Shared, Skeleton, Spring, SpringJoint},
    error::ensure,
};

const MAX_JOINTS: usize = 1024;
const MAX_COLLIDERS: usize = 256;
const MAX_VALUE: f32 = 1e6;
/// A character that moves this many times its size in a frame has been teleported.
const JUMP_SIZES: f32 = 4.0;

/// A skeleton's springs and constraints, ready for [`Modifier::springs`](crate::Modifier::springs). It is a cheap
/// handle: make one, and give it to every character of the skeleton.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SpringRig(pub(crate) Shared<SpringRigData>);

pub(crate) struct SpringRigData {
    pub skeleton: Skeleton,
    pub followers: Vec<Follower>,
    /// The colliders, and then the joints with parents first.
    pub bars: Vec<Bar>,
    pub collider_count: usize,
    /// The spaces that bars keep their places in. `None` is the world.
    pub centers: Vec<Option<BoneId>>,
    /// In model units.
    pub jump: f32,
}

/// A line on a bone: a collider, or a joint from its head to its tail.
#[derive(Clone)]
pub(crate) struct Bar {
    pub joint: SpringJoint,
    /// In the bone's space.
    pub ends: [Vec3; 2],
    pub center: usize,
    /// The nearest joint above it.
    pub parent: Option<usize>,
    pub colliders: Vec<usize>,
    /// Its own bone, and those below that no other joint turns.
    pub carried: Vec<BoneId>,
}

impl SpringRig {
    /// It takes up to 1,024 joints, 256 colliders and 256 constraints. A bone in two springs belongs to the first.
    pub fn new(skeleton: &Skeleton, dynamics: &Dynamics) -> Result<Self> {
        check(skeleton, dynamics)?;
        let mut joints: BTreeMap<BoneId, (&Spring, SpringJoint, Vec3)> = BTreeMap::new();
        for spring in &dynamics.springs {
            for (joint, tail) in spring.joints.iter().filter_map(|&one| Some((one, tail_of(skeleton, spring, one)?))) {
                joints.entry(joint.bone).or_insert((spring, joint, tail));
            }
        }
        let mut centers: Vec<_> = joints.values().map(|(spring, ..)| spring.center).collect();
        centers.sort_unstable();
        centers.dedup();
        let center_of = |spring: &Spring| centers.partition_point(|&center| center < spring.center);
        // A collider is listed once for each space that it is met in.
        let met = |spring: &Spring| spring.colliders.iter().map(|&one| (one, center_of(spring))).collect::<Vec<_>>();
        let mut colliders: Vec<_> =
            dynamics.springs.iter().filter(|one| centers.contains(&one.center)).flat_map(met).collect();
        colliders.sort_unstable();
        colliders.dedup();
        ensure!(colliders.len() <= MAX_COLLIDERS, "springs", "they meet over {MAX_COLLIDERS} colliders");

        let mut bars: Vec<_> =
            colliders.iter().map(|&(one, center)| Bar::of(dynamics.colliders[one], center)).collect();
        let mut carriers: Vec<Option<usize>> = Vec::new();
        for bone in skeleton.list() {
            let mut carrier = bone.parent.and_then(|parent| carriers[parent.index()]);
            if let Some(&(spring, joint, tail)) = joints.get(&bone.id) {
                let mut own: Vec<_> = met(spring).iter().filter_map(|one| colliders.binary_search(one).ok()).collect();
                let mut is_new = [true; MAX_COLLIDERS];
                own.retain(|&collider| std::mem::take(&mut is_new[collider]));
                let (ends, center, parent) = ([Vec3::ZERO, tail], center_of(spring), carrier.replace(bars.len()));
                bars.push(Bar { joint, ends, center, parent, colliders: own, carried: Vec::new() });
            }
            carrier.inspect(|&bar| bars[bar].carried.push(bone.id));
            carriers.push(carrier);
        }
        let size = Bounds::of(skeleton.rest_matrices().iter().map(|rest| rest.translation.into())).size().length();
        Ok(Self(Shared::new(SpringRigData {
            skeleton: skeleton.clone(),
            followers: followers(skeleton, &dynamics.constraints)?,
            bars,
            collider_count: colliders.len(),
            centers,
            jump: JUMP_SIZES * size.max(1.0),
        })))
    }

    /// Whether nothing swings and nothing follows.
    pub fn is_empty(&self) -> bool {
        self.0.tops().next().is_none()
    }
}

impl SpringRigData {
    /// The bones whose whole branches it turns.
    pub fn tops(&self) -> impl Iterator<Item = BoneId> {
        let roots = self.bars[self.collider_count..].iter().filter(|bar| bar.parent.is_none());
        roots.map(|bar| bar.joint.bone).chain(self.followers.iter().map(|follower| follower.constraint.bone))
    }

    /// Those that it reads or writes, but for their ancestors.
    pub fn bones(&self) -> impl Iterator<Item = BoneId> {
        let of_bars = self.bars.iter().flat_map(|bar| bar.carried.iter().chain([&bar.joint.bone]));
        let of_followers = self.followers.iter().flat_map(|one| one.branch.iter().chain([&one.constraint.source]));
        of_bars.chain(of_followers).chain(self.centers.iter().flatten()).copied()
    }
}

impl Bar {
    fn of(Collider { bone, shape }: Collider, center: usize) -> Self {
        let (ends, radius) = match shape {
            ColliderShape::Sphere { center, radius } => ([center; 2], radius),
            ColliderShape::Capsule { ends, radius } => (ends, radius),
        };
        let joint = SpringJoint { bone, stiffness: 0.0, drag: 0.0, gravity: Vec3::ZERO, radius };
        Self { joint, ends, center, parent: None, colliders: Vec::new(), carried: Vec::new() }
    }
}

/// In the joint's space. `None` for one that has no length, and so cannot swing.
fn tail_of(skeleton: &Skeleton, spring: &Spring, SpringJoint { bone, .. }: SpringJoint) -> Option<Vec3> {
    let rest = |bone: BoneId| skeleton.rest_matrices()[bone.index()];
    let is_below = |other: &BoneId| skeleton.above(*other).find(|&above| above <= bone) == Some(bone);
    let onward = rest(bone).translation - skeleton.parent(bone).map(rest).unwrap_or_default().translation;
    let way = match spring.joints.iter().map(|joint| joint.bone).filter(|&other| other > bone).find(is_below) {
        Some(next) => rest(next).translation - rest(bone).translation,
        None => onward.normalize_or_zero() * spring.tip,
    };
    Some(Vec3::from(rest(bone).matrix3.inverse() * way)).filter(|tail| tail.length().is_normal())
}

fn check(skeleton: &Skeleton, Dynamics { springs, colliders, .. }: &Dynamics) -> Result<()> {
    let count: usize = springs.iter().map(|spring| spring.joints.len()).sum();
    ensure!(count <= MAX_JOINTS, "springs", "they have {count} joints; {MAX_JOINTS} are allowed");
    let check_joint = |&SpringJoint { bone, stiffness, drag, gravity, radius }: &SpringJoint| {
        ensure!((0.0..=1.0).contains(&drag), "drag", "{drag} is not from 0 to 1");
        for (field, value) in [("stiffness", stiffness), ("gravity", gravity.length()), ("radius", radius)] {
            ensure!((0.0..=MAX_VALUE).contains(&value), field, "{value} is not from 0 to a million");
        }
        skeleton.check(bone)
    };
    let check_spring = |Spring { joints, colliders: met, center, tip }: &Spring| {
        ensure!((0.0..=MAX_VALUE).contains(tip), "tip", "{tip} is not from 0 to a million");
        let most = colliders.len();
        ensure!(met.iter().all(|&one| one < most), "colliders", "one is not among the {most} that there are");
        center.iter().try_for_each(|&bone| skeleton.check(bone))?;
        joints.iter().try_for_each(check_joint)
    };
    let check_collider = |&collider: &Collider| {
        let Bar { joint, ends, .. } = Bar::of(collider, 0);
        ensure!(ends.iter().all(|end| end.length() <= MAX_VALUE), "shape", "it is not finite, or is too far away");
        check_joint(&joint)
    };
    let within = |kind: &'static str| {
        move |(index, result): (usize, Result<()>)| {
            result.map_err(|error: Error| error.within(format!("{kind} {index}")))
        }
    };
    springs.iter().map(check_spring).enumerate().try_for_each(within("spring"))?;
    colliders.iter().map(check_collider).enumerate().try_for_each(within("collider"))
}
