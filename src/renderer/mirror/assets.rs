//! Meshes, clips, masks and materials on the device. Each stays for as long as anyone holds its handle.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::{Vec3, Vec4};

use super::{baked::BakedClip, impostors::StoredImpostor, reach::Limit};
use crate::{
    animation::{BoneMask, MaskData},
    asset::{
        AlphaMode, Clip, ClipData, Material, MaterialBuilder, MeshData, Part, SkinData, Texture, TextureSlot, Track,
        Usage, UvSet, Watch,
    },
    crowd::{Crowd, matrix_rows},
    detail::{Geometry, Impostor, Probes, Recipe},
    gpu::{Block, GRANULE, Heap, Textures},
    renderer::{
        records::{self, NONE, flag},
        stream::{Stream, is_simple},
    },
};

pub(crate) struct StoredGeometry {
    /// Rises with each geometry stored.
    pub number: u64,
    pub pointer: u32,
    pub vertices: u32,
    pub vertex_count: u32,
    pub surfaces: Vec<StoredSurface>,
    /// Kept for building impostors.
    pub source: Arc<Geometry>,
    blocks: Vec<Block>,
}

pub(crate) struct StoredSurface {
    /// How to draw each level, but for the stream.
    pub levels: Vec<records::Slot>,
    pub center: Vec3,
    pub center_joint: u32,
    pub inner_radius: f32,
}

pub(super) struct StoredClip {
    pub pointer: u32,
    /// For each bone.
    pub limits: Vec<Limit>,
    pub largest_morph_weight: f32,
    pub baked: BakedClip,
    blocks: Vec<Block>,
}

pub(super) type GeometryKey = (Watch<MeshData>, Recipe);
/// A skin, and a geometry's number.
pub(super) type ProbesKey = (Watch<SkinData>, u64);
/// A skin, a geometry's number, a surface, and whether it is double-sided.
pub(super) type ImpostorKey = (Watch<SkinData>, u64, usize, bool);

pub(crate) struct Assets {
    pub heap: Heap,
    geometries: HashMap<GeometryKey, Arc<StoredGeometry>>,
    geometries_stored: u64,
    impostors: HashMap<ImpostorKey, Arc<StoredImpostor>>,
    probes: HashMap<ProbesKey, Arc<Probes>>,
    clips: HashMap<Watch<ClipData>, StoredClip>,
    masks: HashMap<Watch<MaskData>, Block>,
    /// These are in the heap of records, since dressing makes them.
    materials: HashMap<Watch<MaterialBuilder>, Block>,
    edited: HashMap<Watch<MaterialBuilder>, Material>,
}

impl Assets {
    pub fn new() -> Self {
        Self {
            heap: Heap::new("meshes and clips"),
            geometries: HashMap::new(),
            geometries_stored: 0,
            impostors: HashMap::new(),
            clips: HashMap::new(),
            masks: HashMap::new(),
            materials: HashMap::new(),
            edited: HashMap::new(),
            probes: HashMap::new(),
        }
    }

    pub(super) fn stored_geometry(&self, key: &GeometryKey) -> Option<Arc<StoredGeometry>> {
        self.geometries.get(key).cloned()
    }

    pub(super) fn geometry(&mut self, key: GeometryKey, build: impl FnOnce() -> Geometry) -> Arc<StoredGeometry> {
        let stored = self.geometries.entry(key).or_insert_with(|| {
            self.geometries_stored += 1;
            Arc::new(store_geometry(&mut self.heap, build(), self.geometries_stored))
        });
        stored.clone()
    }

    pub(super) fn has_probes(&self, key: &ProbesKey) -> bool {
        self.probes.contains_key(key)
    }

    pub(super) fn probes(&mut self, key: ProbesKey, build: impl FnOnce() -> Probes) -> Arc<Probes> {
        self.probes.entry(key).or_insert_with(|| Arc::new(build())).clone()
    }

    pub(super) fn impostor_key(part: &Part, geometry: &StoredGeometry) -> ImpostorKey {
        (part.skin().0.watch(), geometry.number, part.0.surface, part.material().is_double_sided())
    }

    pub(super) fn has_impostor(&self, key: &ImpostorKey) -> bool {
        self.impostors.contains_key(key)
    }

    pub(super) fn impostor(&mut self, key: ImpostorKey, build: impl FnOnce() -> Impostor) -> Arc<StoredImpostor> {
        self.impostors.entry(key).or_insert_with(|| Arc::new(StoredImpostor::store(&mut self.heap, build()))).clone()
    }

    pub(super) fn has_clip(&self, clip: &Clip) -> bool {
        self.clips.contains_key(&clip.0.watch())
    }

    pub(super) fn clip(&mut self, clip: &Clip) -> &StoredClip {
        if !self.has_clip(clip) {
            let stored = self.store_clip(clip);
            self.clips.insert(clip.0.watch(), stored);
        }
        &self.clips[&clip.0.watch()]
    }

    pub fn mask(&mut self, mask: &BoneMask) -> u32 {
        self.masks.entry(mask.0.watch()).or_insert_with(|| self.heap.store(&mask.0.weights)).start
    }

    pub(super) fn as_edited(&self, original: &Material) -> Material {
        self.edited.get(&original.0.watch()).unwrap_or(original).clone()
    }

    /// The material as the crowd has edited it, and its record.
    pub fn material(&mut self, original: &Material, records: &mut Heap, textures: &mut Textures) -> (Material, u32) {
        let drawn = self.as_edited(original);
        let store = || records.store(&[material_record(&drawn, textures)]);
        let pointer = self.materials.entry(original.0.watch()).or_insert_with(store).start;
        (drawn, pointer)
    }

    /// Every dress must be made again.
    pub fn forget_materials(&mut self, records: &mut Heap) {
        self.materials.drain().for_each(|(_, block)| records.free(block));
    }

    /// Takes over the crowd's edits. Returns whether any changes how its wearers are batched.
    pub fn follow_edits(&mut self, crowd: &Crowd, records: &mut Heap, textures: &mut Textures) -> bool {
        let wanted = |key: &Watch<_>| crowd.edited_materials.get(key);
        let keys = self.edited.keys().chain(crowd.edited_materials.keys());
        let changed: HashSet<_> = keys.filter(|key| self.edited.get(key) != wanted(key)).cloned().collect();
        let batching = |material: &Material| {
            (Stream::of(material, true), material.texture(TextureSlot::Normal).map(|map| map.uv_set))
        };
        let mut rebatches = false;
        for key in changed {
            let before = match wanted(&key) {
                Some(edited) => self.edited.insert(key.clone(), edited.clone()),
                None => self.edited.remove(&key),
            };
            if let (Some(original), Some(block)) = (key.get().map(Material), self.materials.get(&key)) {
                let after = wanted(&key).unwrap_or(&original);
                records.write(block.start, &[material_record(after, textures)]);
                rebatches |= batching(before.as_ref().unwrap_or(&original)) != batching(after);
            }
        }
        rebatches
    }

    /// Frees what nobody holds any more. The crowd holds everything that its characters use.
    /// It leaves the blocks of clips and masks to the caller, since motion vectors may read those once more.
    pub fn sweep(&mut self, records: &mut Heap) -> Vec<Block> {
        let heap = &mut self.heap;
        self.geometries.extract_if(|key, _| !key.0.is_alive()).for_each(|(_, stored)| heap.free_all(&stored.blocks));
        self.impostors.extract_if(|key, _| !key.0.is_alive()).for_each(|(_, stored)| heap.free_all(&stored.blocks));
        self.probes.retain(|key, _| key.0.is_alive());
        self.materials.extract_if(|key, _| !key.is_alive()).for_each(|(_, block)| records.free(block));
        let clips = self.clips.extract_if(|key, _| !key.is_alive()).flat_map(|(_, stored)| stored.blocks);
        clips.chain(self.masks.extract_if(|key, _| !key.is_alive()).map(|(_, block)| block)).collect()
    }

    fn store_clip(&mut self, clip: &Clip) -> StoredClip {
        let (mut tracks, mut times, mut values) = (Vec::new(), Vec::<f32>::new(), Vec::<Vec4>::new());
        let mut add = |track: Option<&Track>, rest: Vec4| {
            let mut record = records::Track { constant: rest.into(), ..Default::default() };
            match track {
                Some(track) if track.times.len() > 1 => {
                    record.key_count = track.times.len() as u32;
                    record.interpolation = track.interpolation as u32;
                    (record.first_time, record.first_value) = (times.len() as u32, values.len() as u32);
                    times.extend(&track.times);
                    values.extend(&track.values);
                }
                Some(track) => record.constant = track.value_at(0.0, false).into(),
                None => {}
            }
            tracks.push(record);
        };
        let bones = clip.skeleton().list();
        for (index, bone) in bones.iter().enumerate() {
            let rest = [bone.rest.translation.extend(0.0), bone.rest.rotation.into(), bone.rest.scale.extend(0.0)];
            clip.0.tracks(index).iter().zip(rest).for_each(|(track, rest)| add(track.as_ref(), rest));
        }
        clip.0.morphs.iter().for_each(|morph| add(Some(&morph.track), Vec4::ZERO));
        let names: Vec<_> =
            clip.0.morphs.iter().map(|morph| records::MorphName::new(&morph.name, morph.owner)).collect();

        let (heap, mut blocks, baked) = (&mut self.heap, Vec::new(), BakedClip::new(clip));
        let record = records::Clip {
            duration: clip.duration(),
            tracks: heap.store_in(&mut blocks, &tracks),
            times: heap.store_in(&mut blocks, &times),
            values: heap.store_in(&mut blocks, &values),
            morph_names: heap.store_in(&mut blocks, &names),
            first_morph_track: 3 * bones.len() as u32,
            morph_count: names.len() as u32,
            baked: heap.store_in(&mut blocks, &baked.matrices.iter().map(matrix_rows).collect::<Vec<_>>()),
            baked_steps: baked.poses().len() as u32 - 1,
            bone_count: bones.len() as u32,
            unused: [0; 2],
        };
        StoredClip {
            pointer: heap.store_in(&mut blocks, &[record]),
            limits: (0..bones.len()).map(|bone| Limit::of_tracks(clip.0.tracks(bone), bones[bone].rest)).collect(),
            largest_morph_weight: clip.0.morphs.iter().map(|morph| morph.track.largest().x).fold(0.0, f32::max),
            baked,
            blocks,
        }
    }
}

fn store_geometry(heap: &mut Heap, geometry: Geometry, number: u64) -> StoredGeometry {
    let mut blocks = Vec::new();
    let level = |index: usize| &geometry.levels[index.min(geometry.levels.len() - 1)];
    let record = records::Geometry {
        vertices: heap.store_in(&mut blocks, &geometry.skin_vertices),
        influence_starts: heap.store_in(&mut blocks, &geometry.more_influences.starts),
        influences: heap.store_in(&mut blocks, &geometry.more_influences.items),
        morph_starts: heap.store_in(&mut blocks, &geometry.morph_deltas.starts),
        morph_deltas: heap.store_in(&mut blocks, &geometry.morph_deltas.items),
        unused: [0; 3],
        vertex_counts: std::array::from_fn(|index| level(index).vertex_count),
    };
    // A heap too large for this to fit is refused when its buffer is made.
    let first_index = heap.store_in(&mut blocks, &geometry.indices).wrapping_mul((GRANULE / size_of::<u32>()) as u32);
    let vertex_offset = heap.store_in(&mut blocks, &geometry.draw_vertices);
    let mut slot = |range: &std::ops::Range<u32>| {
        let indices = &geometry.indices[range.start as usize..range.end as usize];
        let fits = indices.len() / 3 <= records::MAX_SMALL_TRIANGLES as usize;
        let packed = geometry.packed_triangles(indices).filter(|_| fits).unwrap_or_default();
        let [triangle_size, longest_edge] = geometry.triangle_sizes(indices);
        records::Slot {
            index_count: indices.len() as u32,
            first_index: range.start.wrapping_add(first_index),
            vertex_offset,
            triangles: heap.store_in(&mut blocks, &packed),
            triangle_size,
            longest_edge,
            ..Default::default()
        }
    };
    let surface = |surface: &crate::detail::Surface| StoredSurface {
        levels: surface.levels.iter().map(&mut slot).collect(),
        center: surface.center,
        center_joint: surface.center_joint,
        inner_radius: surface.inner_radius,
    };
    let surfaces = geometry.surfaces.iter().map(surface).collect();
    StoredGeometry {
        number,
        pointer: heap.store_in(&mut blocks, &[record]),
        vertices: record.vertices,
        vertex_count: record.vertex_counts[0],
        surfaces,
        source: Arc::new(geometry),
        blocks,
    }
}

fn material_record(material: &Material, textures: &mut Textures) -> records::Material {
    let settings = material.settings();
    records::Material {
        base_color: settings.base_color.to_linear(),
        emissive: settings.emissive.vec4().truncate().into(),
        // Blended parts are cut out when they cast shadows.
        cutoff: if let AlphaMode::Cutout(cutoff) = settings.alpha_mode { cutoff } else { 0.5 },
        metallic: settings.metallic,
        roughness: settings.roughness,
        normal_scale: settings.normal_scale,
        occlusion_strength: settings.occlusion_strength,
        flags: flag(settings.alpha_mode != AlphaMode::Opaque, records::PART_CUTOUT)
            | flag(settings.unlit, records::PART_UNLIT)
            | flag(settings.double_sided, records::PART_DOUBLE_SIDED),
        is_simple: is_simple(material).into(),
        toon_shift: settings.toon.map_or(0.0, |toon| toon.shift),
        toon_sharpness: settings.toon.map_or(-1.0, |toon| toon.sharpness),
        shade_color: settings.toon.map_or([0.0; 4], |toon| toon.shade_color.to_linear()),
        textures: std::array::from_fn(|index| {
            texture_use(material.texture(TextureSlot::ALL[index]), material.usage(TextureSlot::ALL[index]), textures)
        }),
    }
}

pub(super) fn texture_use(texture: Option<&Texture>, usage: Usage, textures: &mut Textures) -> records::TextureUse {
    let Some(texture) = texture else { return records::TextureUse { index: NONE, ..Default::default() } };
    let [width, height] = textures.size(&texture.image).map(|side| side.min(0x7fff));
    let keeps_coverage =
        usage == Usage::Cutout && texture.sampler.mipmap.is_some() && !textures.is_borrowed(&texture.image);
    records::TextureUse {
        axes: texture.transform.matrix2.to_cols_array(),
        offset: texture.transform.translation.into(),
        index: textures.slot(&texture.image, usage, texture.sampler),
        size_and_set: width
            | height << 15
            | flag(texture.uv_set == UvSet::Second, records::TEXTURE_SECOND_SET)
            | flag(keeps_coverage, records::TEXTURE_KEEPS_COVERAGE),
    }
}
