//! A look as the shaders read it.

use std::sync::Arc;

use super::{
    batches::Batch,
    frame_demand::Demand,
    fur,
    impostor_sets::ImpostorSet,
    level_errors::{self, SetWeights},
    materials::texture_use,
    mesh_sets::{MeshSet, SkinnedMesh},
    shown_parts::ShownPart,
    stores::Stores,
};
use crate::{
    asset::{AlphaMode, MorphTarget, Part, Skin, TextureSlot, Usage},
    bake::{GeometryJob, ImpostorJob, ProbesJob, shown_parts},
    gpu::{Block, Textures},
    look::{Look, TeamMask, Visibility, Worn},
    renderer::{
        draw_streams::Stream,
        records::{self, CHUNK_VERTICES, NOWHERE, UNSET_WEIGHT, flag},
    },
    rig::Region,
};

pub(crate) struct StoredLook {
    pub look: Look,
    pub pointer: u32,
    pub mesh_set: Arc<MeshSet>,
    pub(super) impostor_set: Arc<ImpostorSet>,
    pub demand: Demand,
    /// The greatest among its parts, for the bounds.
    pub(super) fur_length: f32,
    pub(super) sway: f32,
    pub(super) set_weights: SetWeights,
    pub(super) blocks: Vec<Block>,
    _batches: Vec<Arc<Batch>>,
}

impl StoredLook {
    /// Each part that is not hidden, with its place in the look and the index of its mesh.
    pub fn parts(&self) -> impl Iterator<Item = (&Worn, usize, usize)> {
        let mesh_of = |part: &Part| self.mesh_set.meshes.iter().position(|mesh| mesh.skin == *part.skin());
        shown_parts(&self.look).filter_map(move |(number, worn)| Some((worn, number, mesh_of(&worn.part)?)))
    }
}

impl Stores {
    pub(super) fn store_look(&mut self, look: &Look, textures: &mut Textures) -> StoredLook {
        let mut meshes: Vec<(SkinnedMesh, GeometryJob)> = Vec::new();
        let (mut parts, mut batches, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        let mut demand = Demand { characters: 1, ..Demand::default() };
        let (mut fur_length, mut fur_distances, mut sway, mut impostors) = (0.0f32, [0.0f32; 2], 0.0f32, Vec::new());
        let outfit = records::Paint {
            outfit: look.0.outfit.map(|outfit| outfit.colors.map(|color| color.to_linear())).unwrap_or_default(),
            ..Default::default()
        };
        let shared_paint = look.0.outfit.map_or(NOWHERE, |_| self.records.store_in(&mut blocks, &[outfit]));
        for (number, worn) in shown_parts(look) {
            let skin = worn.part.skin();
            let (material, material_pointer) =
                self.materials.get(worn.drawn_material(&look.0), &mut self.records, textures, &self.assets.baker);
            let index = meshes.iter().position(|(mesh, _)| mesh.skin == *skin).unwrap_or_else(|| {
                meshes.push(self.mesh(look, skin));
                meshes.len() - 1
            });
            let (mesh, geometry_job) = &mut meshes[index];
            let has_normals = skin.mesh.0.normals.is_some();
            let has_tangents = material
                .texture(TextureSlot::Normal)
                .is_some_and(|map| Some(map.uv_set) == geometry_job.options.tangent_set);
            let fur = worn.fur.as_deref().filter(|fur| fur.shells > 0 && fur.length > 0.0);
            // Fur finds its smooth normal in the vertex's frame.
            mesh.needs_tangents |= has_tangents || fur.is_some();
            mesh.has_fur |= fur.is_some();
            let color = worn.color * look.0.tint;
            let fur_pointer = fur.map_or(NOWHERE, |fur| {
                demand.instances[Stream::FUR.index()] += 1;
                (fur_length, sway) = (fur_length.max(fur.length), sway.max(fur.sway));
                let distance = &mut fur_distances[usize::from(fur.distance_scales())];
                *distance = distance.max(fur.draw_distance);
                let dye = (!fur.uses_surface_color && !worn.shows_outfit(&look.0)).then_some(color);
                self.records.store_in(&mut blocks, &[fur::record(fur, dye, mesh, textures, &self.assets.baker)])
            });
            let team_texture = worn.team_mask.as_deref().and_then(TeamMask::texture);
            let mut paint = shared_paint;
            if let Some(mask) = &worn.team_mask {
                let team_regions = std::array::from_fn(|region| mask.covers(Region::ALL[region]).into());
                let team_mask = texture_use(team_texture, Usage::Data, textures, &self.assets.baker);
                paint = self.records.store_in(&mut blocks, &[records::Paint { team_regions, team_mask, ..outfit }]);
            }
            let stream = Stream::of(&material, has_normals && fur.is_none() && team_texture.is_none());
            demand.instances[stream.index()] += 1;
            let batch = self.batches.get(&mesh.geometry, &worn.part, stream, &mut self.records);
            let surface = &mesh.geometry.surfaces[worn.part.0.surface];
            let triangles = u64::from(surface.levels[0].index_count / 3);
            demand.triangles += triangles;
            demand.small_parts += triangles.div_ceil(records::MAX_SMALL_TRIANGLES.into());
            let impostor = self.assets.impostor(&ImpostorJob::new(&worn.part, geometry_job, &material));
            impostors.push(ShownPart {
                skin: skin.clone(),
                weights: ShownPart::weights_of(&impostor, skin, look),
                impostor,
                has_fur: fur.is_some(),
                hidden_zones: worn.hidden_zones,
                flags: flag(worn.visibility == Visibility::ShadowOnly, records::BILLBOARD_SHADOW_ONLY)
                    | flag(matches!(material.alpha_mode(), AlphaMode::Cutout(_)), records::BILLBOARD_CUTOUT)
                    | flag(material.alpha_mode() == AlphaMode::Blended, records::BILLBOARD_BLENDED),
            });
            parts.push(records::Part {
                color: color.to_linear(),
                center: surface.center.into(),
                center_joint: surface.center_joint,
                batch: batch.block.start,
                mesh: index as u32,
                material: material_pointer,
                flags: u32::from(worn.hidden_zones)
                    | flag(worn.visibility == Visibility::ShadowOnly, records::PART_SHADOW_ONLY)
                    | flag(look.0.outfit.is_some_and(|outfit| outfit.has_sleeves()), records::PART_SLEEVES)
                    | flag(worn.shows_outfit(&look.0), records::PART_OUTFIT)
                    | flag(!has_normals && fur.is_none_or(|fur| fur.distribution.is_some()), records::PART_FLAT)
                    | flag(skin.mesh.0.colors.is_some(), records::PART_COLORED)
                    | flag(fur.is_some(), records::PART_FUR)
                    | flag(team_texture.is_some(), records::PART_MAPPED)
                    | flag(has_tangents, records::PART_TANGENTS),
                paint,
                number: number as u32,
                fur: fur_pointer,
                // Whatever blended part lies on or around a body is then drawn over its fur.
                fur_setback: if fur.is_none() || stream == Stream::BLENDED {
                    0.0
                } else {
                    surface.inner_radius * skin.rest_scale()
                },
            });
            batches.push(batch);
        }

        let meshes: Vec<_> = meshes.into_iter().map(|(mesh, _)| mesh).collect();
        let mesh_set = self.mesh_sets.get(look.skeleton(), &meshes, &mut self.records);
        let impostor_set = self.impostor_sets.get(look.skeleton(), impostors, &mut self.records);
        (demand.pose_vectors, demand.bone_span) = (mesh_set.pose_vectors, mesh_set.bone_span);
        for mesh in meshes.iter().filter(|mesh| mesh.swells() || mesh.skin.joints.len() > 1) {
            demand.vertices += u64::from(mesh.geometry.vertex_count);
            demand.chunks += u64::from(mesh.geometry.vertex_count.div_ceil(CHUNK_VERTICES));
        }
        let morphs = meshes.iter().flat_map(|mesh| mesh.skin.mesh.morph_names()).filter(|_| !look.0.morphs.is_empty());
        let morph_weights: Vec<_> = morphs.map(|name| look.morph(name).unwrap_or(UNSET_WEIGHT)).collect();
        let (enclosed_meshes, enclosed_error) = enclosed_meshes(&parts, &impostor_set.enclosed);
        let record = records::Look {
            mesh_set: mesh_set.pointer,
            parts: self.records.store_in(&mut blocks, &parts),
            part_count: parts.len() as u32,
            morph_weights: self.records.store_in(&mut blocks, &morph_weights),
            fur_distances: records::pack_pair(fur_distances),
            small_parts: demand.small_parts as u32,
            enclosed_meshes,
            enclosed_error,
            ..impostor_set.record
        };
        let set_weights = level_errors::set_weights(&morph_weights);
        let pointer = self.records.store_in(&mut blocks, &[record]);
        StoredLook {
            look: look.clone(),
            pointer,
            mesh_set,
            impostor_set,
            demand,
            fur_length,
            sway,
            set_weights,
            blocks,
            _batches: batches,
        }
    }

    fn mesh(&mut self, look: &Look, skin: &Skin) -> (SkinnedMesh, GeometryJob) {
        let job = ProbesJob { skin: skin.clone(), geometry: GeometryJob::of(skin, look) };
        let (geometry, probes) = (self.assets.geometry(&job.geometry), self.assets.probes(&job));
        let is_weighted = |(morph, &default): (&MorphTarget, &f32)| look.morph(&morph.name).unwrap_or(default) != 0.0;
        if !geometry.has_morphs() && skin.mesh.0.morphs.iter().zip(&skin.default_morph_weights).any(is_weighted) {
            geometry.store_morphs(&mut self.assets.heap, &skin.mesh.0);
        }
        (
            SkinnedMesh {
                skin: skin.clone(),
                geometry,
                probes,
                needs_tangents: false,
                has_fur: false,
                keeps_volume: look.keeps_volume(skin),
            },
            job.geometry,
        )
    }
}

/// A mask of the meshes whose parts are all enclosed, and the error of leaving them out.
fn enclosed_meshes(parts: &[records::Part], gaps: &[Option<f32>]) -> (u32, f32) {
    let (mut enclosed, mut seen, mut error) = (0u32, 0u32, 0.0f32);
    for (part, gap) in parts.iter().zip(gaps) {
        *(if gap.is_some() { &mut enclosed } else { &mut seen }) |= 1 << part.mesh.min(u32::BITS - 1);
        error = error.max(gap.unwrap_or(0.0));
    }
    (enclosed & !seen, error)
}
