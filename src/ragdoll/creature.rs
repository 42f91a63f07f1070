//! Divides any skeleton into rigid segments, by the skin that its bones move.

use glam::Vec3;

use super::{
    anatomy::{Anatomy, Kind, Segment},
    fitting::skin_points,
    physics::frame,
};
use crate::{
    Result,
    asset::{BoneId, Bounds, Skeleton},
    error::ensure,
    look::Look,
};

const MOST_SEGMENTS: usize = 20;
/// A bone whose skin is under this share of the body's size goes with its parent.
const LEAST_SIZE: f32 = 0.11;

impl Anatomy {
    pub fn of_creature(look: &Look) -> Result<Self> {
        let skeleton = look.rig().neutral();
        let count = skeleton.list().len();
        let points = skin_points(look, &(0..count).map(Some).collect::<Vec<_>>(), count);
        let skins: Vec<_> = points.into_iter().map(Bounds::of).collect();
        let size = extent(skins.iter().copied().fold(Bounds::EMPTY, Bounds::union));
        ensure!(size.is_normal(), "look", "it cannot be a ragdoll: it is no humanoid, and has no skin to be fitted to");
        let sizes = std::iter::successors(Some(LEAST_SIZE * size), |least| Some(1.2 * least));
        let mut tries = sizes.map(|least| pieces(skeleton, skins.clone(), least));
        let mut pieces = tries.find(|pieces| pieces.len() <= MOST_SEGMENTS).unwrap_or_default();
        if pieces.is_empty() {
            pieces.push((skeleton.first_bone(), skins.iter().copied().fold(Bounds::EMPTY, Bounds::union)));
        }

        let above = |bone: BoneId| skeleton.above(bone).find(|&above| pieces.iter().any(|piece| piece.0 == above));
        let top = |bone: BoneId| std::iter::successors(Some(bone), |&bone| above(bone)).last();
        // Feet may hang from the root and not from their legs. The largest family comes first, and adopts the others.
        let family = |bone: BoneId| pieces.iter().filter(|piece| top(piece.0) == top(bone)).count();
        let mut ordered = pieces.clone();
        ordered.sort_by_cached_key(|&(bone, _)| (usize::MAX - family(bone), top(bone), bone));

        let (mut segments, mut owners) = (Vec::<Segment>::new(), vec![None; count]);
        for (index, &(bone, skin)) in ordered.iter().enumerate() {
            let joint = Vec3::from(skeleton.rest_matrices()[bone.index()].translation);
            let gap = |other: &usize| joint.distance(joint.clamp(ordered[*other].1.min, ordered[*other].1.max));
            let nearest = (0..index).min_by(|a, b| gap(a).total_cmp(&gap(b)));
            let parent = above(bone).and_then(|above| owners[above.index()]).or(nearest);
            let along = 2.0 * (skin.center() - joint);
            let frame = frame(along, Vec3::X.cross(along));
            let (kind, length) = (Kind::Appendage, along.length());
            segments.push(Segment { kind, bone, parent, joint, length, frame, neutral: frame });
            owners[bone.index()] = Some(index);
        }
        for index in (0..segments.len()).rev() {
            let kinds: Vec<_> = segments.iter().filter(|one| one.parent == Some(index)).map(|one| one.kind).collect();
            if index == 0 || kinds.len() > 2 || kinds.contains(&Kind::Core) {
                segments[index].kind = Kind::Core;
            }
        }
        for bone in skeleton.list() {
            owners[bone.id.index()] = owners[bone.id.index()].or(bone.parent.and_then(|up| owners[up.index()]));
        }
        let (skeleton, neutral) = (look.skeleton().clone(), skeleton.clone());
        Ok(Self { skeleton, neutral, up: Vec3::Y, segments, roles: Vec::new(), owners })
    }
}

fn extent(bounds: Bounds) -> f32 {
    if bounds.is_empty() { 0.0 } else { bounds.size().length() }
}

/// The bones whose skin is large enough, each with the bounds of that and of the smaller ones below it.
fn pieces(skeleton: &Skeleton, mut skins: Vec<Bounds>, least: f32) -> Vec<(BoneId, Bounds)> {
    let mut pieces = Vec::new();
    for bone in skeleton.list().iter().rev() {
        let skin = skins[bone.id.index()];
        if extent(skin) >= least {
            pieces.push((bone.id, skin));
        } else if let Some(parent) = bone.parent {
            skins[parent.index()] = skins[parent.index()].union(skin);
        }
    }
    pieces
}
