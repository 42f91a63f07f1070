//! Moves parts from the skeleton of their own file to another.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine3A, Vec3};

use super::{
    Rig,
    fit::bone_spaces,
    matching::{Match, Matches},
    tree::{ancestors, name, size},
};
use crate::{
    Error, Result,
    asset::{BoneId, Bounds, Joint, Model, Part, PartBoxes, Shared, Skeleton, Skin},
    error::{ensure, quoted},
};

/// A prop's size over its holder's, from a ring to a pike.
const LIKELY_PROP: std::ops::Range<f32> = 0.005..3.0;

/// What to do when a part is moved by a bone that its new skeleton lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MissingBones {
    /// Fail, with an error that lists the bones.
    #[default]
    Refuse,
    /// Follow the nearest ancestor that is matched, at the offset that the bone has from it at rest.
    FollowParent,
}

impl Part {
    /// This part on another skeleton, with its bones matched by name. It shares the mesh.
    ///
    /// An exact name wins; otherwise case, prefixes such as `mixamorig:` and numbers such as `_07` are ignored. Only
    /// bones that move a vertex need a match. A name that matches several bones is always an error. The two armatures
    /// may have different units and bone axes.
    pub fn bound_to(&self, skeleton: &Skeleton, missing: MissingBones) -> Result<Self> {
        let bound = bind(std::slice::from_ref(self), self.skeleton(), skeleton, missing);
        Ok(bound.map_err(|error| error.within(format_args!("part {}", quoted(self.name()))))?.remove(0))
    }

    /// This part as a rigid prop on one bone, shaped and placed as it is in its own skeleton's rest pose.
    ///
    /// `offset` takes the prop's model space to the bone's space, but for its size: if `offset` has no scale, the
    /// prop keeps its own, even on a bone in centimetres. A scale multiplies the bone's.
    pub fn fixed_to(&self, skeleton: &Skeleton, bone: BoneId, offset: Affine3A) -> Result<Self> {
        let fixed = fix(std::slice::from_ref(self), skeleton, bone, offset);
        Ok(fixed.map_err(|error| error.within(format_args!("part {}", quoted(self.name()))))?.remove(0))
    }
}

impl Model {
    /// Every part, as by [`Part::bound_to`]. Parts that were skinned together still are.
    pub fn parts_bound_to(&self, skeleton: &Skeleton, missing: MissingBones) -> Result<Vec<Part>> {
        bind(self.parts(), self.skeleton(), skeleton, missing)
    }

    /// Every part, as by [`Part::fixed_to`]. Parts that were skinned together still are.
    pub fn parts_fixed_to(&self, skeleton: &Skeleton, bone: BoneId, offset: Affine3A) -> Result<Vec<Part>> {
        fix(self.parts(), skeleton, bone, offset)
    }
}

fn bind(parts: &[Part], from: &Skeleton, to: &Skeleton, missing: MissingBones) -> Result<Vec<Part>> {
    let (source, target) = (Rig::detect(from), Rig::detect(to));
    let matches = Matches::new(&source, &target);
    let stand_in = |bone: BoneId| match missing {
        MissingBones::FollowParent if matches.get(bone) == Match::Missing => {
            ancestors(from, bone).find(|&above| matches.get(above) != Match::Missing).unwrap_or(bone)
        }
        _ => bone,
    };
    let used: BTreeSet<BoneId> =
        parts.iter().flat_map(|part| &part.skin().joints).map(|joint| stand_in(joint.bone)).collect();
    let unmatched: Vec<BoneId> = used.iter().copied().filter(|&bone| matches.found(bone).is_none()).collect();
    ensure!(unmatched.is_empty(), "bones", "{}", matches.describe(unmatched));

    let (rest, spaces) =
        (source.neutral().rest_matrices(), bone_spaces(source.neutral(), target.neutral(), &matches, &used));
    rejoin(parts, to, false, |joint| {
        let followed = stand_in(joint.bone);
        let mut bone_from_mesh = joint.bone_from_mesh;
        if followed != joint.bone {
            bone_from_mesh = rest[followed.index()].inverse() * rest[joint.bone.index()] * bone_from_mesh;
        }
        let bone_from_mesh = spaces[followed.index()] * bone_from_mesh;
        let bone = matches.found(followed).filter(|_| bone_from_mesh.is_finite());
        let element = || format!("bone {}", quoted(name(from, followed)));
        let bone = bone.ok_or_else(|| Error::invalid(element(), "its scale is too small for a part to follow it"))?;
        Ok(Joint { bone, bone_from_mesh })
    })
}

fn fix(parts: &[Part], to: &Skeleton, bone: BoneId, offset: Affine3A) -> Result<Vec<Part>> {
    to.check(bone)?;
    ensure!(offset.is_finite(), "offset", "it is not finite");
    let Some(first) = parts.first() else { return Ok(Vec::new()) };
    let rest = first.skeleton().rest_matrices();
    let offset = offset * Affine3A::from_scale(Vec3::splat(own_size(parts, to, bone, offset)));
    // Each joint keeps its own matrix, since a skinned prop's rest pose need not be its bind pose.
    rejoin(parts, to, true, |joint| {
        let bone_from_mesh = offset * rest[joint.bone.index()] * joint.bone_from_mesh;
        ensure!(bone_from_mesh.is_finite(), "offset", "it overflows with the prop's own transform");
        Ok(Joint { bone, bone_from_mesh })
    })
}

/// The scale that undoes the bone's, unless `offset` has one of its own.
fn own_size(parts: &[Part], skeleton: &Skeleton, bone: BoneId, offset: Affine3A) -> f32 {
    let has_scale = (0..3).any(|axis| (offset.matrix3.col(axis).length() - 1.0).abs() > 1e-5);
    let scale = skeleton.rest_matrices()[bone.index()].matrix3.determinant().abs().cbrt();
    if has_scale || !scale.is_normal() || (scale - 1.0).abs() < 1e-4 {
        return 1.0;
    }
    let prop = parts.iter().map(|part| PartBoxes::of(part).bounds(part.skeleton())).fold(Bounds::EMPTY, Bounds::union);
    let share = prop.size().length() / size(skeleton);
    // A prop that was made in the bone's own units would otherwise be a hundred times too large or too small.
    let is_in_bone_units = !LIKELY_PROP.contains(&share) && LIKELY_PROP.contains(&(share * scale));
    if is_in_bone_units { 1.0 } else { scale.recip() }
}

/// Copies parts onto `skeleton` with new joints, making one new skin for each old one.
fn rejoin(
    parts: &[Part],
    skeleton: &Skeleton,
    make_rigid: bool,
    new_joint: impl Fn(&Joint) -> Result<Joint>,
) -> Result<Vec<Part>> {
    let mut skins: HashMap<&Skin, Skin> = HashMap::new();
    let mut moved = Vec::with_capacity(parts.len());
    for part in parts {
        let old = part.skin();
        if !skins.contains_key(old) {
            let mut skin = (*old.0).clone();
            skin.joints = old.joints.iter().map(&new_joint).collect::<Result<_>>()?;
            skin.skeleton = skeleton.clone();
            skin.is_rigid |= make_rigid;
            skin.is_attached |= old.skeleton != *skeleton;
            skin.node = None;
            skins.insert(old, Skin(Shared::new(skin)));
        }
        moved.push(Part::new(part.name(), &skins[old], part.0.surface, part.material()));
    }
    Ok(moved)
}
