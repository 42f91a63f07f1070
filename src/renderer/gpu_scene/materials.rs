//! Materials as the shaders read them, with the crowd's edits.

use std::collections::{HashMap, HashSet};

use super::assets::Assets;
use crate::{
    asset::{AlphaMode, Material, MaterialBuilder, Texture, TextureSlot, Usage, UvSet, Watch},
    bake::Baker,
    crowd::Crowd,
    gpu::{Block, Heap, Textures},
    renderer::{
        draw_streams::{Stream, is_simple},
        records::{self, NONE, flag},
    },
};

#[derive(Default)]
pub(super) struct Materials {
    /// These are in the heap of records, since dressing makes them.
    materials: HashMap<Watch<MaterialBuilder>, Block>,
    edited: HashMap<Watch<MaterialBuilder>, Material>,
    /// The edits whose images are still streaming in.
    pub waiting_edits: usize,
}

impl Materials {
    pub fn as_edited(&self, original: &Material) -> Material {
        self.edited.get(&original.0.watch()).unwrap_or(original).clone()
    }

    /// The material as the crowd has edited it, and its record.
    pub fn get(
        &mut self,
        original: &Material,
        records: &mut Heap,
        textures: &mut Textures,
        baker: &Baker,
    ) -> (Material, u32) {
        let drawn = self.as_edited(original);
        let store = || records.store(&[material_record(&drawn, original, textures, baker)]);
        let pointer = self.materials.entry(original.0.watch()).or_insert_with(store).start;
        (drawn, pointer)
    }

    /// Every look must be made again.
    pub fn forget_all(&mut self, records: &mut Heap) {
        self.materials.drain().for_each(|(_, block)| records.free(block));
    }

    /// Takes over those of the crowd's edits that `admit` lets in. Returns whether any changes how its wearers are batched.
    pub fn follow_edits(
        &mut self,
        crowd: &Crowd,
        (records, assets): (&mut Heap, &mut Assets),
        textures: &mut Textures,
        mut admit: impl FnMut(&Material, &mut Assets, &mut Textures) -> bool,
    ) -> bool {
        let wanted = |key: &Watch<_>| crowd.edited_materials.get(key);
        let keys = self.edited.keys().chain(crowd.edited_materials.keys());
        let changed: HashSet<_> = keys.filter(|key| self.edited.get(key) != wanted(key)).cloned().collect();
        let batching = |material: &Material| {
            (Stream::of(material, true), material.texture(TextureSlot::Normal).map(|map| map.uv_set))
        };
        let mut rebatches = false;
        self.waiting_edits = 0;
        for key in changed {
            let after = wanted(&key).cloned().or_else(|| key.get().map(Material));
            if self.materials.contains_key(&key) && after.is_some_and(|after| !admit(&after, assets, textures)) {
                self.waiting_edits += 1;
                continue;
            }
            let before = match wanted(&key) {
                Some(edited) => self.edited.insert(key.clone(), edited.clone()),
                None => self.edited.remove(&key),
            };
            if let (Some(original), Some(block)) = (key.get().map(Material), self.materials.get(&key)) {
                let after = wanted(&key).unwrap_or(&original);
                records.write(block.start, &[material_record(after, &original, textures, &assets.baker)]);
                rebatches |= batching(before.as_ref().unwrap_or(&original)) != batching(after);
            }
        }
        rebatches
    }

    pub fn sweep(&mut self, records: &mut Heap) {
        self.materials.extract_if(|key, _| !key.is_alive()).for_each(|(_, block)| records.free(block));
    }
}

fn material_record(
    material: &Material,
    original: &Material,
    textures: &mut Textures,
    baker: &Baker,
) -> records::Material {
    let settings = material.settings();
    let use_of = |index: usize| {
        let slot = TextureSlot::ALL[index];
        texture_use(material.texture(slot), material.usage(slot), textures, baker)
    };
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
            | flag(settings.double_sided, records::PART_DOUBLE_SIDED)
            | flag(!is_simple(material), records::PART_MAPPED),
        id: original.id(),
        toon_shift: settings.toon.map_or(0.0, |toon| toon.shift),
        toon_sharpness: settings.toon.map_or(-1.0, |toon| toon.sharpness),
        shade_color: settings.toon.map_or([0.0; 4], |toon| toon.shade_color.to_linear()),
        textures: std::array::from_fn(use_of),
    }
}

pub(super) fn texture_use(
    texture: Option<&Texture>,
    usage: Usage,
    textures: &mut Textures,
    baker: &Baker,
) -> records::TextureUse {
    let Some(texture) = texture else { return records::TextureUse { index: NONE, ..Default::default() } };
    let [width, height] = textures.size(&texture.image).map(|side| side.min(0x7fff));
    let keeps_coverage =
        usage == Usage::Cutout && texture.sampler.mipmap.is_some() && !textures.is_borrowed(&texture.image);
    records::TextureUse {
        axes: texture.transform.matrix2.to_cols_array(),
        offset: texture.transform.translation.into(),
        index: textures.slot(&texture.image, usage, baker) << records::SAMPLER_BITS
            | textures.sampler_slot(texture.sampler),
        size_and_set: width
            | height << 15
            | flag(texture.uv_set == UvSet::Second, records::TEXTURE_SECOND_SET)
            | flag(keeps_coverage, records::TEXTURE_KEEPS_COVERAGE),
    }
}
