//! How much of each billboard of a look can be seen. What is enclosed is left out, and a character that is smaller than a
//! pixel is drawn as just one of the rest.

use glam::Vec3;

use super::shown_parts::ShownBillboard;
use crate::{
    asset::Skeleton,
    renderer::records::{
        self, BILLBOARD_BLENDED, BILLBOARD_CUTOUT, BILLBOARD_SHADOW_ONLY, BILLBOARD_STRETCHED, STAND_INS,
    },
};

/// A billboard is enclosed if no more than this share of the rays that meet it get there.
const ENCLOSED_SHARE: f32 = 0.02;
/// The most rays that are followed to one billboard, to weigh it.
const MOST_RAYS: usize = 64;
/// Past this many billboards, none is tested against all the others.
const MOST_WEIGHED: usize = 128;

fn is_solid(one: &ShownBillboard<'_>) -> bool {
    one.record.flags & (BILLBOARD_BLENDED | BILLBOARD_CUTOUT | BILLBOARD_SHADOW_ONLY) == 0
}

/// Whether billboards that always move with this one hide it from every side, as a head does its teeth.
pub(super) fn is_enclosed(inner: &ShownBillboard<'_>, all: &[ShownBillboard<'_>], skeleton: &Skeleton) -> bool {
    let parent =
        |one: &ShownBillboard<'_>| skeleton.list()[one.record.bone as usize].parent.map(|bone| bone.index() as u32);
    let encloses = |outer: &&ShownBillboard<'_>| {
        let is_next = parent(outer) == Some(inner.record.bone) || parent(inner) == Some(outer.record.bone);
        let moves_alike = outer.record.bone == inner.record.bone || is_next && outer.is_skinned && inner.is_skinned;
        moves_alike && outer.is_steady && is_solid(outer)
    };
    let (covers, rays): (Vec<_>, _) = (all.iter().filter(encloses).collect(), inner.outline.hit_count);
    let mut open =
        inner.outline.hits().filter(|&(ray, height)| !covers.iter().any(|one| one.outline.covers(ray, height)));
    inner.is_steady && rays > 0 && open.nth((ENCLOSED_SHARE * rays as f32) as usize).is_none()
}

/// Billboards that each cover as much as the whole character does, taken as often as they are seen. So a crowd that
/// draws one for each character keeps its density and its mean colour. After Cook et al., "Stochastic Simplification of
/// Aggregate Detail" (2007).
pub(super) fn stand_ins(all: &[ShownBillboard<'_>], radius: f32) -> Option<[records::Billboard; STAND_INS as usize]> {
    let is_weighable =
        |one: &ShownBillboard<'_>| one.outline.is_known() && one.record.flags & BILLBOARD_SHADOW_ONLY == 0;
    if all.len() > MOST_WEIGHED || !all.iter().all(is_weighable) {
        return None;
    }
    let covers: Vec<_> = all.iter().filter(|one| is_solid(one)).collect();
    let areas = |one: &ShownBillboard<'_>| {
        let (mut rays, mut open) = (0, 0);
        for (ray, height) in one.outline.hits().step_by(one.outline.hit_count / MOST_RAYS + 1) {
            (rays, open) = (rays + 1, open + u32::from(!covers.iter().any(|other| other.outline.covers(ray, height))));
        }
        let [x, y, z] = one.record.stretch.map(f32::abs);
        let area = one.outline.hit_count as f32 * one.outline.spacing.powi(2) * (x * y + y * z + z * x) / 3.0;
        (area, area * open as f32 / rays.max(1) as f32)
    };
    let areas: Vec<_> = all.iter().map(areas).collect();
    let whole: f32 = areas.iter().map(|(_, seen)| seen).sum();
    let enlarged = all.iter().zip(&areas).map(|(one, &(own, seen))| (one, (whole / own).sqrt(), seen));
    // A blade would become a beam.
    let compact: Vec<_> = enlarged.filter(|(one, scale, _)| one.radius * scale <= 2.0 * radius).collect();
    let step = compact.iter().map(|(.., seen)| seen).sum::<f32>() / STAND_INS as f32;
    let (mut chosen, mut total) = (Vec::new(), 0.0);
    for (one, scale, seen) in compact {
        total += seen;
        let (flags, stretch) = (one.record.flags | BILLBOARD_STRETCHED, Vec3::from(one.record.stretch) * scale);
        let count = ((total / step).round() as usize).clamp(chosen.len(), STAND_INS as usize);
        chosen.resize(count, records::Billboard { flags, stretch: stretch.into(), ..one.record });
    }
    chosen.try_into().ok()
}
