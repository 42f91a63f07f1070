//! Relates the bone spaces of a garment's armature to those of a body's, which may have other units and other axes.

use std::{cmp::Reverse, collections::BTreeSet, f32::consts::LN_2};

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::{
    aim::{aim, roll},
    matching::Matches,
    tree::{heights, is_below, rest_position, size},
};
use crate::asset::{BoneId, Skeleton, largest_scale};

/// Joints within this share of the body's size of each other are in the same place.
const NEARNESS: f32 = 0.002;
/// The trace of a turn by 25 degrees. Axes that differ by less differ by the pose or the build, not by convention.
const SAME_AXES: f32 = 2.81;

/// For each bone of the garment, the matrix from its space to that of its match. Both are in their neutral poses.
pub(super) fn bone_spaces(
    from: &Skeleton,
    to: &Skeleton,
    matches: &Matches<'_>,
    used: &BTreeSet<BoneId>,
) -> Vec<Affine3A> {
    let fit = Fit::new(from, to, matches);
    let mut moving = used.iter().flat_map(|bone| fit.children[bone.index()].iter().chain([bone]));
    let slack = NEARNESS * size(to);
    let is_in_place = |&bone: &BoneId| fit.places(bone).is_some_and(|[own, other]| own.distance(other) < slack);
    let spaces = if moving.all(is_in_place) { fit.as_it_stands() } else { fit.along_the_bones() };
    // Rounding must not disturb a garment that was made for this very armature.
    let settled = |space: Affine3A| {
        let is_usable = space.is_finite() && !space.matrix3.abs_diff_eq(Affine3A::IDENTITY.matrix3, 1e-4);
        if is_usable { space } else { Affine3A::IDENTITY }
    };
    spaces.into_iter().map(settled).collect()
}

struct Fit<'a> {
    from: &'a Skeleton,
    to: &'a Skeleton,
    matches: &'a Matches<'a>,
    /// For each bone, its nearest ancestor that is matched.
    carriers: Vec<Option<BoneId>>,
    /// The inverse of that among matched bones, longest branch first.
    children: Vec<Vec<BoneId>>,
}

impl<'a> Fit<'a> {
    fn new(from: &'a Skeleton, to: &'a Skeleton, matches: &'a Matches<'a>) -> Self {
        let heights = heights(from);
        let (mut carriers, mut children) = (Vec::<Option<BoneId>>::new(), vec![Vec::new(); heights.len()]);
        for bone in from.bones() {
            let carrier =
                from.parent(bone).and_then(|above| matches.found(above).map(|_| above).or(carriers[above.index()]));
            carriers.push(carrier);
            // A bone that hangs from something else in the body says nothing about which way its carrier points.
            let hangs_alike = |&carrier: &BoneId| {
                matches.found(bone).zip(matches.found(carrier)).is_some_and(|(own, above)| is_below(to, own, above))
            };
            if let Some(carrier) = carrier.filter(hangs_alike) {
                children[carrier.index()].push(bone);
            }
        }
        children.iter_mut().for_each(|list| list.sort_by_key(|child| Reverse(heights[child.index()])));
        Self { from, to, matches, carriers, children }
    }

    fn matrices(&self, bone: BoneId) -> Option<[Affine3A; 2]> {
        Some([self.from.rest_matrices()[bone.index()], self.to.rest_matrices()[self.matches.found(bone)?.index()]])
    }

    fn places(&self, bone: BoneId) -> Option<[Vec3; 2]> {
        Some([rest_position(self.from, bone), rest_position(self.to, self.matches.found(bone)?)])
    }

    /// From a bone to each of its children, in the garment and in the body.
    fn limbs(&self, bone: BoneId) -> impl Iterator<Item = [Vec3; 2]> {
        let limb = move |&child: &BoneId| {
            let ([a, b], [c, d]) = (self.places(bone)?, self.places(child)?);
            Some([c - a, d - b]).filter(|limbs| limbs.iter().all(|limb| limb.length().is_normal()))
        };
        self.children[bone.index()].iter().filter_map(limb)
    }

    /// The garment fits the body already, so it stays where it is.
    fn as_it_stands(&self) -> Vec<Affine3A> {
        let space = |bone| self.matrices(bone).map_or(Affine3A::IDENTITY, |[own, other]| other.inverse() * own);
        self.from.bones().map(space).collect()
    }

    /// The two differ in pose or build, so each piece of the garment is laid along its bone in the body.
    fn along_the_bones(&self) -> Vec<Affine3A> {
        let limbs = self.from.bones().flat_map(|bone| self.limbs(bone));
        let mut ratios: Vec<f32> = limbs.map(|[own, other]| other.length() / own.length()).collect();
        ratios.sort_by(f32::total_cmp);
        let growth = ratios.get(ratios.len() / 2).copied();

        // For each bone: how it turns from the garment to the body, and whether both give it the same axes.
        let mut turns: Vec<(Quat, bool)> = Vec::new();
        let space = |bone: BoneId| {
            let (turn, had_same_axes) =
                self.carriers[bone.index()].map_or((Quat::IDENTITY, true), |above| turns[above.index()]);
            let Some([own, other]) = self.matrices(bone) else {
                turns.push((turn, had_same_axes));
                return Affine3A::IDENTITY;
            };
            let aligned = self.aligned(bone, turn);
            let change = axes(other).transpose() * Mat3::from_quat(aligned.unwrap_or(turn)) * axes(own);
            let has_same_axes =
                aligned.map_or(had_same_axes, |_| change.x_axis.x + change.y_axis.y + change.z_axis.z > SAME_AXES);
            turns.push((aligned.unwrap_or(turn), has_same_axes));
            let scale = unit_scale(largest_scale(&own.matrix3) / largest_scale(&other.matrix3), growth);
            Affine3A::from_mat3(if has_same_axes { Mat3::IDENTITY } else { change } * scale)
        };
        self.from.bones().map(space).collect()
    }

    /// Adds to `turn` the least that points a bone's limbs as the body's. `None` if it has none.
    fn aligned(&self, bone: BoneId, turn: Quat) -> Option<Quat> {
        let mut limbs = self.limbs(bone).map(|limbs| limbs.map(Vec3::normalize));
        let [own, axis] = limbs.next()?;
        let turn = aim(turn, Some(own), axis);
        let aside = limbs.map(|[own, other]| [turn * own, other].map(|limb| limb.reject_from_normalized(axis)));
        let widest = aside
            .filter(|[own, other]| own.length().min(other.length()) > 0.2)
            .max_by(|a, b| a[1].length().total_cmp(&b[1].length()));
        Some(widest.map_or(turn, |[own, other]| Quat::from_axis_angle(axis, roll(own, other, axis)) * turn))
    }
}

fn axes(matrix: Affine3A) -> Mat3 {
    let [x, y, z] = [0, 1, 2].map(|axis| Vec3::from(matrix.matrix3.col(axis)).normalize());
    Mat3::from_cols(x, y, z)
}

/// `units` is the garment bone's scale over the body's, and `growth` the body's size over the garment's.
///
/// The garment takes the bone's scale or keeps its own size, whichever fits better. Only if it is still over twice
/// too large or too small is that taken for a unit, and not for another build.
fn unit_scale(units: f32, growth: Option<f32>) -> f32 {
    let Some(fitting) = growth.map(|growth| units * growth) else {
        return if units.ln().abs() < LN_2 { 1.0 } else { units };
    };
    let misfit = |scale: f32| (scale / fitting).ln().abs();
    Some(if misfit(units) < misfit(1.0) { units } else { 1.0 })
        .filter(|&scale| misfit(scale) <= LN_2)
        .unwrap_or(fitting)
}
