//! A look as the shaders read it.

use std::sync::Arc;

use super::{
    Mirror,
    assets::Assets,
    batches::Batch,
    coat,
    impostors::{Figure, Shown},
    levels::{self, SetWeights},
    wardrobe::{Piece, Wardrobe},
};
use crate::{
    asset::{AlphaMode, Part, Skin, TextureSlot},
    detail::{Geometry, Impostor, Recipe},
    gpu::{Block, Textures},
    look::{Look, Visibility, Worn},
    renderer::{
        records::{self, CHUNK_VERTICES, NOWHERE, UNSET_WEIGHT, flag},
        stream::{Shading, Stream},
    },
};

/// The most that some characters can ask of a frame's buffers, in one view.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Demand {
    pub characters: u64,
    pub pose_vectors: u64,
    pub bone_span: u64,
    pub vertices: u64,
    pub chunks: u64,
    pub triangles: u64,
    /// Of the parts that could be rasterised in compute.
    pub simple_triangles: u64,
    /// For each stream, mirrored ones counted with the others.
    pub instances: [u64; Stream::COUNT],
}

impl Demand {
    pub fn combine(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        let mut other = *other;
        self.amounts().zip(other.amounts()).for_each(|(total, amount)| *total = combine(*total, *amount));
    }

    fn amounts(&mut self) -> impl Iterator<Item = &mut u64> {
        let Self { characters, pose_vectors, bone_span, vertices, chunks, triangles, simple_triangles, instances } =
            self;
        [characters, pose_vectors, bone_span, vertices, chunks, triangles, simple_triangles]
            .into_iter()
            .chain(instances)
    }
}

pub(crate) struct Dress {
    pub look: Look,
    pub pointer: u32,
    pub wardrobe: Arc<Wardrobe>,
    pub(super) figure: Arc<Figure>,
    pub demand: Demand,
    /// The greatest among its parts, for the bounds.
    pub(super) fur_length: f32,
    pub(super) sway: f32,
    pub(super) set_weights: SetWeights,
    pub(super) blocks: Vec<Block>,
    _batches: Vec<Arc<Batch>>,
}

impl Dress {
    /// Each part that is not hidden, with the index of its piece.
    pub fn parts(&self) -> impl Iterator<Item = (&Part, usize)> {
        let piece_of = |part: &Part| self.wardrobe.pieces.iter().position(|piece| piece.skin == *part.skin());
        shown(&self.look).filter_map(move |(_, worn)| Some((&worn.part, piece_of(&worn.part)?)))
    }
}

fn shown(look: &Look) -> impl Iterator<Item = (usize, &Worn)> {
    look.0.worn.iter().enumerate().filter(|(_, worn)| worn.visibility != Visibility::Hidden)
}

impl Mirror {
    pub(super) fn store_dress(&mut self, look: &Look, textures: &mut Textures) -> Dress {
        let mut pieces: Vec<(Piece, Recipe)> = Vec::new();
        let (mut parts, mut batches, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        let mut demand = Demand { characters: 1, ..Demand::default() };
        let (mut fur_length, mut fur_distances, mut sway, mut impostors) = (0.0f32, [0.0f32; 2], 0.0f32, Vec::new());
        let outfit = look
            .0
            .outfit
            .map(|outfit| self.records.store_in(&mut blocks, &outfit.colors.map(|color| color.to_linear())));
        for (number, worn) in shown(look) {
            let skin = worn.part.skin();
            let (material, material_pointer) =
                self.assets.material(worn.drawn_material(&look.0), &mut self.records, textures);
            let index = pieces.iter().position(|(piece, _)| piece.skin == *skin).unwrap_or_else(|| {
                pieces.push(self.piece(look, skin));
                pieces.len() - 1
            });
            let (piece, recipe) = &mut pieces[index];
            let has_normals = skin.mesh.0.normals.is_some();
            let has_tangents =
                material.texture(TextureSlot::Normal).is_some_and(|map| Some(map.uv_set) == recipe.tangent_set);
            let fur = worn.fur.as_deref().filter(|fur| fur.shells > 0 && fur.length > 0.0);
            // Fur finds its smooth normal in the vertex's frame.
            piece.needs_tangents |= has_tangents || fur.is_some();
            piece.has_fur |= fur.is_some();
            let color = worn.color * look.0.tint;
            let fur_pointer = fur.map_or(NOWHERE, |fur| {
                demand.instances[Stream::FUR.index()] += 1;
                (fur_length, sway) = (fur_length.max(fur.length), sway.max(fur.sway));
                let distance = &mut fur_distances[usize::from(fur.distance_scales())];
                *distance = distance.max(fur.draw_distance);
                let dye = (!fur.uses_surface_color && !worn.shows_outfit(&look.0)).then_some(color);
                self.records.store_in(&mut blocks, &[coat::record(fur, dye, piece, textures)])
            });
            let stream = Stream::of(&material, has_normals && fur.is_none());
            demand.instances[stream.index()] += 1;
            let batch = self.batches.get(&piece.geometry, worn.part.0.surface, stream, &mut self.records);
            let surface = &piece.geometry.surfaces[worn.part.0.surface];
            let triangles = u64::from(surface.levels[0].index_count / 3);
            demand.triangles += triangles;
            demand.simple_triangles += if stream.shading == Shading::Simple { triangles } else { 0 };
            impostors.push(Shown {
                skin: skin.clone(),
                impostor: self.assets.impostor(Assets::impostor_key(&worn.part, &piece.geometry), || {
                    Impostor::build(&worn.part, &piece.geometry.source)
                }),
                hidden_zones: worn.hidden_zones,
                flags: flag(worn.visibility == Visibility::ShadowOnly, records::SHARD_SHADOW_ONLY)
                    | flag(matches!(material.alpha_mode(), AlphaMode::Cutout(_)), records::SHARD_CUTOUT)
                    | flag(material.alpha_mode() == AlphaMode::Blended, records::SHARD_BLENDED),
            });
            parts.push(records::Part {
                color: color.to_linear(),
                center: surface.center.into(),
                center_joint: surface.center_joint,
                batch: batch.block.start,
                piece: index as u32,
                material: material_pointer,
                flags: u32::from(worn.hidden_zones)
                    | flag(worn.visibility == Visibility::ShadowOnly, records::PART_SHADOW_ONLY)
                    | flag(look.0.outfit.is_some_and(|outfit| outfit.has_sleeves()), records::PART_SLEEVES)
                    | flag(worn.shows_outfit(&look.0), records::PART_OUTFIT)
                    | flag(!has_normals && fur.is_none_or(|fur| fur.distribution.is_some()), records::PART_FLAT)
                    | flag(skin.mesh.0.colors.is_some(), records::PART_COLORED)
                    | flag(fur.is_some(), records::PART_FUR)
                    | flag(has_tangents, records::PART_TANGENTS),
                outfit: outfit.unwrap_or(NOWHERE),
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

        let pieces: Vec<_> = pieces.into_iter().map(|(piece, _)| piece).collect();
        let wardrobe = self.wardrobes.get(look.skeleton(), &pieces, &mut self.records);
        let figure = self.figures.get(look.skeleton(), impostors, &mut self.records);
        (demand.pose_vectors, demand.bone_span) = (wardrobe.pose_vectors, wardrobe.bone_span);
        for piece in pieces.iter().filter(|piece| piece.swells() || piece.skin.joints.len() > 1) {
            demand.vertices += u64::from(piece.geometry.vertex_count);
            demand.chunks += u64::from(piece.geometry.vertex_count.div_ceil(CHUNK_VERTICES));
        }
        let morphs =
            pieces.iter().flat_map(|piece| piece.skin.mesh.morph_names()).filter(|_| !look.0.morphs.is_empty());
        let morph_weights: Vec<_> = morphs.map(|name| look.morph(name).unwrap_or(UNSET_WEIGHT)).collect();
        let record = records::Dress {
            wardrobe: wardrobe.pointer,
            parts: self.records.store_in(&mut blocks, &parts),
            part_count: parts.len() as u32,
            morph_weights: self.records.store_in(&mut blocks, &morph_weights),
            shards: figure.shards,
            shard_count: figure.shard_count,
            rest: figure.rest,
            fur_distances: records::pack_pair(fur_distances),
        };
        let set_weights = levels::set_weights(&morph_weights);
        let pointer = self.records.store_in(&mut blocks, &[record]);
        Dress {
            look: look.clone(),
            pointer,
            wardrobe,
            figure,
            demand,
            fur_length,
            sway,
            set_weights,
            blocks,
            _batches: batches,
        }
    }

    fn piece(&mut self, look: &Look, skin: &Skin) -> (Piece, Recipe) {
        let recipe = Recipe::new(skin, look);
        let geometry =
            self.assets.geometry((skin.mesh.0.watch(), recipe.clone()), || Geometry::build(&skin.mesh, &recipe));
        let probes =
            self.assets.probes((skin.0.watch(), geometry.number), || levels::build_probes(skin, &geometry.source));
        (Piece { skin: skin.clone(), geometry, probes, needs_tangents: false, has_fur: false }, recipe)
    }
}
