//! A part's impostor on the device, and its billboards as one look shows them.

use std::sync::Arc;

use glam::Vec3;

use crate::{
    asset::{MorphTarget, Skin, largest_scale},
    bake::{Impostor, ImpostorShape, MorphFit, Outline},
    gpu::{AssetHeap, Block},
    look::Look,
    renderer::records::{self, BILLBOARD_STRETCHED, flag},
};

/// A morph's weight is rounded to steps that move a billboard by this many texels, so that many looks share a set.
const MORPH_STEP_TEXELS: f32 = 0.25;

pub(crate) struct StoredImpostor {
    pub(super) shape: Arc<ImpostorShape>,
    records: Vec<records::Billboard>,
    /// For each morph, its step.
    weight_steps: Vec<f32>,
    pub(super) blocks: Vec<Block>,
}

impl StoredImpostor {
    pub(super) fn store(heap: &mut AssetHeap, Impostor { shape, depth_maps }: &Impostor) -> Self {
        let (mut blocks, mut weight_steps) = (Vec::new(), Vec::new());
        let records = shape.billboards.iter().zip(depth_maps).map(|(billboard, maps)| records::Billboard {
            center: billboard.center.into(),
            bone: billboard.bone as u32,
            half_size: billboard.half_size.into(),
            texels: heap.store_in(&mut blocks, &maps.texels),
            surfels: heap.store_in(&mut blocks, &maps.surfels),
            resolution: billboard.resolution as u32,
            layers: billboard.layers as u32,
            ..Default::default()
        });
        let records = records.collect();
        for (billboard, fits) in shape.billboards.iter().zip(&shape.morphs) {
            for fit in fits {
                weight_steps.resize(weight_steps.len().max(fit.morph + 1), f32::MAX);
                let step = &mut weight_steps[fit.morph];
                *step = step.min(MORPH_STEP_TEXELS * billboard.texel_size() / fit.reach);
            }
        }
        Self { records, shape: shape.clone(), weight_steps, blocks }
    }

    /// No other that is alive has the same.
    pub(super) fn identity(&self) -> u32 {
        self.records.first().map_or(0, |first| first.texels)
    }
}

/// One part of a look.
pub(super) struct ShownPart {
    pub skin: Skin,
    pub impostor: Arc<StoredImpostor>,
    pub hidden_zones: u8,
    pub flags: u32,
    pub has_fur: bool,
    /// For each morph, in steps.
    pub weights: Vec<i32>,
}

pub(super) type ShownPartKey = (u32, u8, u32, bool, Vec<i32>);

pub(super) struct ShownBillboard<'a> {
    pub record: records::Billboard,
    pub outline: &'a Outline,
    /// Both are in model units, at rest.
    pub radius: f32,
    pub error: f32,
    /// Its outline holds whatever morphs and fur do.
    pub is_steady: bool,
    /// It is a piece of a skin, and does not move freely.
    pub is_skinned: bool,
}

impl ShownPart {
    /// The weights that a look gives an impostor's morphs, unless a clip changes them.
    pub fn weights_of(impostor: &StoredImpostor, skin: &Skin, look: &Look) -> Vec<i32> {
        let steps = |((morph, &default), step): ((&MorphTarget, &f32), &f32)| {
            let weight = look.morph(&morph.name).unwrap_or(default);
            (morph.applied(weight) / step).round() as i32
        };
        skin.mesh.0.morphs.iter().zip(&skin.default_morph_weights).zip(&impostor.weight_steps).map(steps).collect()
    }

    pub fn key(&self) -> ShownPartKey {
        (self.impostor.identity(), self.hidden_zones, self.flags, self.has_fur, self.weights.clone())
    }

    /// `number` is the part's among those that are shown.
    pub fn billboards(&self, number: usize) -> impl Iterator<Item = ShownBillboard<'_>> {
        let (StoredImpostor { shape, records, weight_steps, .. }, rest) =
            (&*self.impostor, self.skin.skeleton.rest_matrices());
        let shown = (0..records.len()).filter(|&index| self.hidden_zones >> shape.billboards[index].zone & 1 == 0);
        shown.map(move |index| {
            let (billboard, fits) = (&shape.billboards[index], &shape.morphs[index]);
            let (mut center, mut stretch, mut missed) = (billboard.center, Vec3::ONE, 0.0f32);
            for fit in fits.iter().filter(|fit| self.weights[fit.morph] != 0) {
                let weight = self.weights[fit.morph] as f32 * weight_steps[fit.morph];
                (center, stretch) = (center + fit.offset * weight, stretch + fit.stretch * weight);
                missed = missed.hypot(fit.residual * weight);
            }
            let (scale, texel) = (largest_scale(&rest[billboard.bone].matrix3), billboard.texel_size());
            let is_slight = |fit: &MorphFit| fit.reach * scale <= shape.outlines[index].spacing;
            ShownBillboard {
                record: records::Billboard {
                    center: center.into(),
                    flags: self.flags | flag(stretch != Vec3::ONE, BILLBOARD_STRETCHED),
                    part: number as u32,
                    stretch: stretch.into(),
                    ..records[index]
                },
                outline: &shape.outlines[index],
                radius: billboard.radius * stretch.abs().max_element() * scale,
                error: (texel * stretch.abs().max_element()).max(missed) * scale,
                is_steady: !self.has_fur && fits.iter().all(is_slight),
                is_skinned: self.skin.joints.len() > 1,
            }
        })
    }
}
