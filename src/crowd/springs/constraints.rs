//! Bones that turn with others, as VRMC_node_constraint 1.0 has it.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::{
    Result,
    animation::blend_arc,
    asset::{BoneId, Constraint, ConstraintKind, Skeleton},
    crowd::turns::{Turn, arc, rotation_of, unit},
    error::{ensure, quoted},
};

const MAX_CONSTRAINTS: usize = 256;

pub(crate) struct Follower {
    /// Its axis is of unit length, and reversed on a mirrored bone.
    pub constraint: Constraint,
    /// Of the bone and of its source: the parent, and the rotation on it at rest.
    pub parents: [Option<BoneId>; 2],
    pub rests: [Quat; 2],
    pub branch: Vec<BoneId>,
}

/// Each comes after those that move its source or its parent. A ring of them stays in the order given.
pub(super) fn followers(skeleton: &Skeleton, constraints: &[Constraint]) -> Result<Vec<Follower>> {
    let count = constraints.len();
    ensure!(count <= MAX_CONSTRAINTS, "constraints", "there are {count}; {MAX_CONSTRAINTS} are allowed");
    let waiting = constraints.iter().map(|&constraint| Follower::new(skeleton, constraint));
    let (mut waiting, mut ordered) = (waiting.collect::<Result<Vec<_>>>()?, Vec::new());
    while !waiting.is_empty() {
        let is_ready = |(index, one): (usize, &Follower)| {
            let read = [one.constraint.bone, one.constraint.source];
            let moves = |other: &Follower| read.iter().any(|bone| other.branch.binary_search(bone).is_ok());
            !waiting.iter().enumerate().any(|(other, follower)| other != index && moves(follower))
        };
        ordered.push(waiting.remove(waiting.iter().enumerate().position(is_ready).unwrap_or(0)));
    }
    Ok(ordered)
}

impl Follower {
    fn new(skeleton: &Skeleton, mut constraint: Constraint) -> Result<Self> {
        let (Constraint { bone, source, weight, .. }, rest) = (constraint, skeleton.rest_matrices());
        skeleton.check(bone).and(skeleton.check(source))?;
        let element = format!("the constraint on {}", quoted(skeleton.name(bone).unwrap_or_default()));
        ensure!((0.0..=1.0).contains(&weight), &element, "its weight of {weight} is not from 0 to 1");
        if let ConstraintKind::Roll(axis) | ConstraintKind::Aim(axis) = &mut constraint.kind {
            ensure!(axis.length().is_normal(), &element, "its axis is zero or is not finite");
            *axis = axis.normalize() * rest[bone.index()].matrix3.determinant().signum();
        }
        let mut branch = vec![bone];
        for other in &skeleton.list()[bone.index()..] {
            if other.parent.is_some_and(|parent| branch.binary_search(&parent).is_ok()) {
                branch.push(other.id);
            }
        }
        let parents = [bone, source].map(|own| skeleton.parent(own));
        let rests = [bone, source]
            .map(|own| rotation_in(rest, skeleton.parent(own)).conjugate() * rotation_in(rest, Some(own)));
        Ok(Self { constraint, parents, rests, branch })
    }

    /// `bones` are in model space.
    pub fn apply(&self, bones: &mut [Affine3A], weight: f32) {
        let (Constraint { bone, source, kind, .. }, [rest, source_rest]) = (self.constraint, self.rests);
        let [joint, aimed_at] = [bone, source].map(|own| Vec3::from(bones[own.index()].translation));
        let of_source = rotation_in(bones, self.parents[1]).conjugate() * rotation_in(bones, Some(source));
        let at_rest = rotation_in(bones, self.parents[0]) * rest;
        let change = match kind {
            ConstraintKind::Roll(axis) => {
                let turn = rest.conjugate() * of_source * source_rest.conjugate() * rest;
                rotation_of(axis * (turn.xyz().dot(axis) * turn.w.signum()), turn.w.abs())
            }
            ConstraintKind::Aim(axis) => arc(axis, at_rest.conjugate() * (aimed_at - joint)),
            ConstraintKind::Rotation => source_rest.conjugate() * of_source,
        };
        let wanted = at_rest * blend_arc(Quat::IDENTITY, change, self.constraint.weight);
        let turn = blend_arc(Quat::IDENTITY, wanted * rotation_in(bones, Some(bone)).conjugate(), weight);
        Turn::taking(turn, joint, joint).apply(&self.branch, bones);
    }
}

/// A mirrored bone has all its axes reversed first.
fn rotation_in(bones: &[Affine3A], bone: Option<BoneId>) -> Quat {
    let matrix = bone.map_or(Mat3A::IDENTITY, |bone| bones[bone.index()].matrix3);
    let [x, y, z] = [0, 1, 2].map(|axis| unit(matrix.col(axis).into()) * matrix.determinant().signum());
    // Each is the quaternion times four times one of its parts. The largest is the most exact.
    let multiples = [
        [1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y],
        [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
        [x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
        [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
    ];
    let best = (0..4).max_by(|&a, &b| multiples[a][a].total_cmp(&multiples[b][b])).unwrap_or(3);
    Quat::from_array(multiples[best]).normalize()
}
