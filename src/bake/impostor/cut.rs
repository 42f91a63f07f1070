//! Shares out a part's triangles among its bones.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3A, Vec3};
use serde::{Deserialize, Serialize};

use crate::{
    asset::{Bounds, Skin, largest_scale},
    bake::{DrawVertex, SkinVertex, tangent_frame::unpack_frame},
    binary::array,
};

/// A bone whose triangles all lie within this many texels of it, such as a finger's, gives them to its parent.
const SMALL_BONE_TEXELS: f32 = 1.5;
/// A billboard's memory grows as the fourth power of its width, so one wider than this many texels is halved.
const WIDEST_TEXELS: f32 = 26.0;
const MOST_HALVINGS: u32 = 4;
const PROBES: usize = 8;

/// In a bone's space.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub positions: [Vec3; 3],
    pub normals: [Vec3; 3],
    pub tangents: [Vec3; 3],
    pub vertices: [DrawVertex; 3],
    pub bone_from_mesh: Mat3A,
    /// A bit for each of some directions from which its back is shown to close a cut, though the material culls it.
    pub fills_gaps: u32,
}

/// The triangles of one billboard.
pub(super) struct Chunk {
    pub bone: usize,
    pub faces: Vec<Face>,
}

/// Some of the triangles that one joint moves most, and how their billboard moves them.
#[derive(Serialize, Deserialize)]
pub(super) struct Patch {
    pub bone: usize,
    pub bone_from_mesh: Affine3A,
    #[serde(with = "array")]
    pub probes: Vec<[SkinVertex; 3]>,
    /// The side of a square that it would cover, seen from a typical direction, in model units.
    pub size: f32,
}

impl Face {
    /// Its length is twice the area.
    pub fn across(&self) -> Vec3 {
        let [a, b, c] = self.positions;
        (b - a).cross(c - a)
    }
}

impl Chunk {
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.faces.iter().flat_map(|face| face.positions))
    }

    pub fn radius(&self) -> f32 {
        let center = self.bounds().center();
        self.faces.iter().flat_map(|face| face.positions).map(|point| point.distance(center)).fold(0.0, f32::max)
    }

    fn halve_into(self, chunks: &mut Vec<Self>, widest: f32, halvings: u32) {
        let bounds = self.bounds();
        let axis = bounds.size().max_position();
        let is_low = |face: &Face| face.positions.iter().sum::<Vec3>()[axis] < 3.0 * bounds.center()[axis];
        let (low, high): (Vec<_>, Vec<_>) = self.faces.iter().copied().partition(is_low);
        if halvings == 0 || 2.0 * self.radius() <= widest || low.is_empty() || high.is_empty() {
            return chunks.push(self);
        }
        for faces in [low, high] {
            Self { bone: self.bone, faces }.halve_into(chunks, widest, halvings - 1);
        }
    }
}

pub(super) fn cut(
    skin: &Skin,
    triangles: impl Iterator<Item = [DrawVertex; 3]>,
    skin_vertices: &[SkinVertex],
    texel: f32,
) -> (Vec<Chunk>, Vec<Patch>) {
    let skinned = |vertices: &[DrawVertex; 3]| vertices.map(|one| skin_vertices[one.skin_vertex as usize]);
    let mut of_joint: BTreeMap<usize, Vec<[DrawVertex; 3]>> = BTreeMap::new();
    for vertices in triangles {
        of_joint.entry(heaviest_joint(&skinned(&vertices))).or_default().push(vertices);
    }

    // For each bone that moves a triangle, how far those triangles reach from it.
    let (bones, rest) = (skin.skeleton.list(), skin.skeleton.rest_matrices());
    let (mut reach, mut is_used) = (BTreeMap::<usize, f32>::new(), vec![false; bones.len()]);
    let parent = |bone: &usize| bones[*bone].parent.map(|parent| parent.index());
    for (&joint, triangles) in &of_joint {
        let (bone, bone_from_mesh) = (skin.joints[joint].bone.index(), skin.joints[joint].bone_from_mesh);
        let points = triangles.iter().flat_map(skinned).map(|vertex| Vec3::from(vertex.position));
        let bounds = Bounds::of(points.map(|point| (rest[bone] * bone_from_mesh).transform_point3(point)));
        is_used[bone] = true;
        for above in std::iter::successors(Some(bone), parent) {
            let origin = Vec3::from(rest[above].translation);
            let farthest = (bounds.min - origin).abs().max((bounds.max - origin).abs()).length();
            reach.entry(above).and_modify(|known| *known = known.max(farthest)).or_insert(farthest);
        }
    }

    let (mut of_bone, mut patches) = (BTreeMap::<usize, Vec<Face>>::new(), Vec::new());
    for (&joint, triangles) in &of_joint {
        let own = (skin.joints[joint].bone.index(), skin.joints[joint].bone_from_mesh);
        let upward = |&(bone, matrix): &(usize, Affine3A)| {
            let is_small = reach[&bone] <= SMALL_BONE_TEXELS * texel;
            parent(&bone).filter(|_| is_small).map(|parent| (parent, bones[bone].rest.matrix() * matrix))
        };
        let (bone, bone_from_mesh) =
            std::iter::successors(Some(own), upward).filter(|(bone, _)| is_used[*bone]).last().unwrap_or(own);
        let faces: Vec<_> = triangles.iter().map(|one| face(*one, skinned(one), &bone_from_mesh)).collect();
        let probes = spread_by_area(&faces).map(|index| skinned(&triangles[index])).collect();
        let area: f32 = faces.iter().map(|face| face.across().length() / 2.0).sum();
        patches.push(Patch {
            bone,
            bone_from_mesh,
            probes,
            size: (area / 4.0).sqrt() * largest_scale(&rest[bone].matrix3),
        });
        of_bone.entry(bone).or_default().extend(faces);
    }
    let mut chunks = Vec::new();
    for (bone, faces) in of_bone {
        let widest = WIDEST_TEXELS * texel / largest_scale(&rest[bone].matrix3);
        Chunk { bone, faces }.halve_into(&mut chunks, widest, MOST_HALVINGS);
    }
    (chunks, patches)
}

fn heaviest_joint(corners: &[SkinVertex; 3]) -> usize {
    let influences = || corners.iter().flat_map(|vertex| vertex.influences);
    let weight = |joint: &u32| influences().filter(|one| one >> 16 == *joint).map(|one| one & 0xffff).sum::<u32>();
    influences().map(|one| one >> 16).max_by_key(|joint| (weight(joint), *joint)).unwrap_or(0) as usize
}

fn face(vertices: [DrawVertex; 3], skinned: [SkinVertex; 3], bone_from_mesh: &Affine3A) -> Face {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = bone_from_mesh.matrix3;
    let side = bone_from_mesh.matrix3.determinant().signum();
    let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * side;
    // A mirror reverses the winding, and this turns it back.
    let order = if side < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
    Face {
        positions: order.map(|corner| bone_from_mesh.transform_point3(skinned[corner].position.into())),
        normals: order.map(|corner| (cofactors * unpack_frame(skinned[corner].frame).0).normalize_or(Vec3::Y)),
        tangents: order
            .map(|corner| bone_from_mesh.transform_vector3(unpack_frame(skinned[corner].frame).1).normalize_or_zero()),
        vertices: order.map(|corner| vertices[corner]),
        bone_from_mesh: bone_from_mesh.matrix3,
        fills_gaps: 0,
    }
}

/// The indices of a few faces, with as much area between each and the next.
fn spread_by_area(faces: &[Face]) -> impl Iterator<Item = usize> {
    let running = |total: &mut f32, face: &Face| {
        *total += face.across().length();
        Some(*total)
    };
    let totals: Vec<f32> = faces.iter().scan(0.0, running).collect();
    let step = totals.last().map_or(0.0, |total| total / PROBES as f32);
    (0..PROBES).map(move |n| totals.partition_point(|&total| total < (n as f32 + 0.5) * step).min(totals.len() - 1))
}
