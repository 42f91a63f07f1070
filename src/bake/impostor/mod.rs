//! What a part is drawn as when its triangles are smaller than pixels.
//!
//! The part is cut into billboards, each rigid on one bone, and each billboard is seen from every direction as a small depth
//! map. None of that depends on the pose, the colours or the other parts, so any crowd shares it, however it is dressed.

mod billboard;
mod cut;
mod gaps;
mod morphs;
mod outline;
mod rasterise;

use std::{collections::HashSet, sync::Arc};

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

#[cfg(test)]
pub(crate) use self::billboard::{FILLS_GAP, MAX_LAYERS, Surfel};
pub(crate) use self::{billboard::Billboard, morphs::MorphFit, outline::Outline};
use self::{
    billboard::{DepthMaps, Sides},
    cut::{Chunk, Patch},
};
use super::{Geometry, SkinVertex};
use crate::{
    asset::{Bounds, Part, Skin, largest_scale},
    parallel,
};

/// Texels across a character, which is also about the pixels across it when impostors take over.
const TEXELS_ACROSS: f32 = 32.0;
const DENSE_TRIANGLES: usize = 4000;
/// Without these, a few kilobytes of large parts in one place would ask for gigabytes. A texel is four bytes.
const MOST_TEXELS_IN_PART: usize = 4 << 20;
const MOST_TEXELS_IN_FILE: usize = 32 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Impostor {
    pub shape: Arc<ImpostorShape>,
    /// For each billboard. The CPU needs them only to upload.
    pub depth_maps: Vec<DepthMaps>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ImpostorShape {
    pub billboards: Vec<Billboard>,
    /// For each billboard.
    pub morphs: Vec<Vec<MorphFit>>,
    pub outlines: Vec<Outline>,
    patches: Vec<Patch>,
}

impl Impostor {
    pub fn most_texels(parts_in_file: usize) -> usize {
        MOST_TEXELS_IN_PART.min(MOST_TEXELS_IN_FILE / parts_in_file)
    }

    pub fn build(part: &Part, geometry: &Geometry, is_see_through: bool, parts_in_file: usize, threads: usize) -> Self {
        let (skin, surface, is_double_sided) = (part.skin(), part.0.surface, part.material().is_double_sided());
        let (texel, rest) = (texel_size(skin), skin.skeleton.rest_matrices());
        // Levels shrink as they get coarser, so one stands in only for a dense mesh, and only if it is finer than a texel.
        let ranges = &geometry.surfaces[surface].levels;
        let will_do = |level: &usize| {
            ranges[level - 1].len() > 3 * DENSE_TRIANGLES
                && geometry.levels[*level].error * skin.rest_scale() <= texel / 4.0
        };
        let level = (1..ranges.len()).take_while(will_do).last().unwrap_or(0);
        let indices = geometry.indices_in(&ranges[level]).as_chunks().0;
        let triangles = indices.iter().map(|corners| corners.map(|corner| geometry.draw_vertices[corner as usize]));
        let (mut chunks, patches) = cut::cut(skin, triangles, &geometry.vertices_at(level), texel);
        if chunks.len() > 1 && !is_double_sided {
            gaps::mark_inner_faces(&mut chunks, rest);
        }
        let mut shape = ImpostorShape { billboards: Vec::new(), morphs: Vec::new(), outlines: Vec::new(), patches };
        let mut depth_maps = Vec::new();

        let layers = if is_see_through { billboard::MAX_LAYERS } else { 1 };
        let sides = Sides { is_double_sided, is_flat: skin.mesh.0.normals.is_none(), layers };
        let scale = |chunk: &Chunk| largest_scale(&rest[chunk.bone].matrix3).max(1e-15);
        let most_texels = Self::most_texels(parts_in_file) / layers;
        let resolutions = billboard::resolutions(chunks.iter().map(|chunk| (chunk, texel / scale(chunk))), most_texels);
        let baked = parallel::map(threads, &Vec::from_iter(chunks.iter().zip(resolutions)), |&(chunk, resolution)| {
            let (billboard, maps) = billboard::bake(chunk, &rest[chunk.bone], resolution, sides)?;
            let fits = morphs::fit_morphs(chunk, &skin.mesh.0, geometry, billboard.center);
            Some((billboard, maps, fits, Outline::new(chunk, &rest[chunk.bone], texel, is_double_sided)))
        });
        for (billboard, maps, fits, outline) in baked.into_iter().flatten() {
            shape.billboards.push(billboard);
            shape.morphs.push(fits);
            shape.outlines.push(outline);
            depth_maps.push(maps);
        }
        Self { shape: Arc::new(shape), depth_maps }
    }

    pub(super) fn is_sound(&self, skin: &Skin) -> bool {
        let ImpostorShape { billboards, morphs, outlines, patches } = &*self.shape;
        // A character's own pose has no other bones.
        let bones: HashSet<_> = skin.joints.iter().map(|joint| joint.bone.index()).collect();
        [morphs.len(), outlines.len(), self.depth_maps.len()] == [billboards.len(); 3]
            && billboards
                .iter()
                .zip(&self.depth_maps)
                .all(|(one, maps)| bones.contains(&one.bone) && one.is_sound(maps))
            && morphs.iter().flatten().all(|fit| fit.morph < skin.mesh.0.morphs.len())
            && outlines.iter().all(Outline::is_sound)
            && patches.iter().all(|one| {
                bones.contains(&one.bone) && one.probes.as_flattened().iter().all(|corner| corner.fits(skin))
            })
    }
}

impl ImpostorShape {
    /// How far the part strays from its billboards in a pose, since it bends and they do not. It is the mean distance over
    /// the triangles of one joint, for the worst joint. One that covers a quarter of a pixel, as a finger does, may be anywhere.
    pub fn bending(&self, skin: &Skin, model_from_bone: &[Affine3A]) -> f32 {
        let palette = skin.palette(model_from_bone);
        let mean_distance = |patch: &Patch| {
            let rigid = model_from_bone[patch.bone] * patch.bone_from_mesh;
            let apart = |vertex: &SkinVertex| vertex.skinned(&palette) - rigid.transform_point3(vertex.position.into());
            let total: f32 = patch.probes.iter().map(|corners| corners.iter().map(apart).sum::<Vec3>().length()).sum();
            (total / (3 * patch.probes.len()) as f32).min(2.0 * patch.size)
        };
        self.patches.iter().map(mean_distance).fold(0.0, f32::max)
    }
}

/// In model units. A part does not know what else is worn, so its skeleton stands for the character.
fn texel_size(skin: &Skin) -> f32 {
    let rest = skin.skeleton.rest_matrices();
    let joints = skin.joints.iter().zip(&skin.mesh.0.joints);
    let boxes = joints.map(|(joint, used)| used.bounds.transformed(&(rest[joint.bone.index()] * joint.bone_from_mesh)));
    let own = boxes.fold(Bounds::EMPTY, Bounds::union);
    let bones = Bounds::of(rest.iter().map(|bone| bone.translation.into()));
    bones.size().length().max(own.size().max_element()) / TEXELS_ACROSS
}
