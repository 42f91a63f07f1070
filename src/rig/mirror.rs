//! Plays a clip with left and right exchanged.

use glam::{Mat3, Quat, Vec3, Vec4};

use super::Rig;
use crate::{
    Result,
    asset::{BoneId, Bounds, Clip, Keys, Track},
    error::ensure,
};

/// As a share of the skeleton's size: how far a bone may be from where its twin's reflection is.
const MOST_ASYMMETRY: f32 = 0.02;

impl Clip {
    /// A copy with left and right exchanged, root motion too. Make it once and share it.
    ///
    /// A bone's twin is the one at its reflection, so any symmetric rig will do. One that is not a humanoid must have
    /// its sides along X. A bone with no twin moves as before, and morphs and events stay as they are.
    pub fn mirrored(&self) -> Result<Self> {
        let rig = Rig::detect(self.skeleton());
        let side = rig.axes().map_or(Vec3::X, |axes| axes.left);
        let reflection = Mat3::from_cols_array_2d(&Vec3::AXES.map(|axis| axis.reflect(side).to_array()));
        let (twins, rest) = (twins(&rig, side), rig.neutral().rest_matrices());
        let has_pairs = self.skeleton().bones().any(|bone| twins[bone.index()].is_some_and(|twin| twin != bone));
        ensure!(has_pairs, "skeleton", "no two of its bones are each other's reflection");
        // Takes the space of a bone's twin to its own, through the mirror.
        let across = |bone: Option<BoneId>| {
            let axes = |bone: Option<BoneId>| bone.map_or(Mat3::IDENTITY, |bone| rest[bone.index()].matrix3.into());
            axes(bone).inverse() * reflection * axes(bone.and_then(|bone| twins[bone.index()]))
        };
        let mut clip = self.clone();
        let data = clip.0.make_mut();
        data.bones.resize(twins.len(), Default::default());
        for (bone, twin) in self.skeleton().list().iter().zip(&twins).filter_map(|(bone, twin)| Some((bone, (*twin)?)))
        {
            let (of_parent, own) = (across(bone.parent), across(Some(bone.id)));
            if !(of_parent.is_finite() && own.is_finite()) {
                continue;
            }
            let (before, after, still) =
                (turn_of(of_parent), turn_of(own).conjugate(), self.skeleton().list()[twin.index()].rest);
            let [translation, rotation, scale] = self.0.tracks(twin.index());
            let exchanged =
                Mat3::from_cols_array(&Mat3::from_quat(turn_of(own)).to_cols_array().map(|cosine| cosine * cosine));
            data.bones[bone.id.index()] = [
                mapped(translation, still.translation.extend(0.0), |key| (of_parent * key.truncate()).extend(0.0)),
                mapped(rotation, still.rotation.into(), |key| (before * Quat::from_vec4(key) * after).into()),
                mapped(scale, still.scale.extend(0.0), |key| (exchanged * key.truncate()).extend(0.0)),
            ];
        }
        // A root's key has its turn in y.
        let reflected = |key: Vec4| (reflection * key.truncate().with_y(0.0)).with_y(-key.y).extend(0.0);
        data.root = data.root.take().and_then(|root| mapped(&Some(root), Vec4::ZERO, reflected));
        data.prebaked = Default::default();
        Ok(clip)
    }
}

/// `change` is linear, so it serves for tangents too.
fn mapped(track: &Option<Track>, rest: Vec4, change: impl Fn(Vec4) -> Vec4) -> Option<Track> {
    let mut track = track.clone().unwrap_or_else(|| Keys::linear(vec![0.0], vec![rest]));
    track.values.iter_mut().for_each(|key| *key = change(*key));
    Some(track)
}

/// A reflection is a rotation with every axis reversed, and two of those reversals cancel.
fn turn_of(matrix: Mat3) -> Quat {
    let [x, y, z] = [0, 1, 2].map(|axis| matrix.col(axis).normalize() * matrix.determinant().signum());
    Quat::from_mat3(&Mat3::from_cols(x, y, z)).normalize()
}

/// A bone in the middle is its own twin.
fn twins(rig: &Rig, side: Vec3) -> Vec<Option<BoneId>> {
    let (skeleton, middle) = (rig.neutral(), rig.hips_or_root());
    let position = |bone: BoneId| {
        Vec3::from(
            skeleton.rest_matrices()[bone.index()].translation - skeleton.rest_matrices()[middle.index()].translation,
        )
    };
    let mut children = vec![Vec::new(); skeleton.list().len() + 1];
    let family = |parent: Option<BoneId>| parent.map_or(0, |parent| parent.index() + 1);
    skeleton.list().iter().for_each(|bone| children[family(bone.parent)].push(bone));
    let tolerance = MOST_ASYMMETRY * Bounds::of(skeleton.bones().map(position)).size().length();
    let mut twins: Vec<Option<BoneId>> = Vec::new();
    for bone in skeleton.list() {
        let parent = bone.parent.map_or(Some(None), |parent| twins[parent.index()].map(Some));
        let gap = |other: BoneId| position(bone.id).reflect(side).distance(position(other));
        // Bones in one place, as collar bones may be, are told apart by their first children and then by their names.
        let tip =
            |bone: BoneId| children[family(Some(bone))].first().map_or(position(bone), |child| position(child.id));
        let cost = |other: BoneId, name: &str| {
            gap(other) + tip(bone.id).reflect(side).distance(tip(other)).min(2.0 * tolerance)
                - 0.01 * tolerance * strsim::normalized_levenshtein(&bone.name, name) as f32
        };
        let near =
            parent.into_iter().flat_map(|parent| &children[family(parent)]).filter(|other| gap(other.id) <= tolerance);
        twins.push(near.min_by(|a, b| cost(a.id, &a.name).total_cmp(&cost(b.id, &b.name))).map(|twin| twin.id));
    }
    twins
}
