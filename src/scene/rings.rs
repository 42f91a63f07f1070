//! Concentric rings. Everyone in a ring turns at one rate, so they keep their distances for ever.

use std::{
    cmp::Ordering,
    f32::consts::{FRAC_PI_2, PI, TAU},
};

use glam::{Affine3A, Quat, Vec3};

use super::{
    Member,
    layout::{Layout, Place, scattered_phase},
    path::Path,
};
use crate::{Result, animation::Playback, asset::Clip, random::Random};

pub(super) fn arrange<'a>(layout: Layout<'a>, mut add: impl FnMut(Place<'a>) -> Result<()>) -> Result<()> {
    let Some(leader) = layout.members.first() else { return Ok(()) };
    let all_can_travel = layout.members.iter().all(|member| member.clips.iter().any(|(_, stride)| *stride != 0.0));
    let (mut random, mut index) = (Random::new(0), 0);
    for ring in 0.. {
        let radius = if ring == 0 { 0.0 } else { (ring as f32 * 0.8 + 0.5) * layout.spacing };
        let seats = ((TAU * radius / (1.1 * layout.spacing)) as usize).max(1).min(layout.count - index);
        if seats == 0 {
            break;
        }
        let turn = ring % leader.clips.len().max(1);
        let speed = leader
            .clips
            .get(turn)
            .filter(|_| all_can_travel && ring > 0)
            .map_or(0.0, |(_, stride)| stride * leader.scale.abs());
        let (way, first_angle) = (if random.below(2) == 0 { 1.0 } else { -1.0 }, random.unit() * TAU);
        for seat in 0..seats {
            let member = &layout.members[index % layout.members.len()];
            let mut vary = |amount: f32| if ring == 0 { 0.0 } else { (random.unit() * 2.0 - 1.0) * amount };
            let (size, own_radius) = (1.0 + vary(0.07), radius + vary(0.14) * layout.spacing);
            let angle = first_angle * ring.min(1) as f32 + (seat as f32 + vary(0.25)) / seats as f32 * TAU;
            let (playback, heading) = match travelling(member, speed * own_radius / radius / size) {
                Some((playback, facing)) => (Some(playback), facing * way * FRAC_PI_2),
                None => {
                    let takes_any = ring == 0 || !all_can_travel;
                    (standing(member, if takes_any { turn } else { seat }, takes_any), vary(PI))
                }
            };
            let stance = Affine3A::from_rotation_translation(Quat::from_rotation_y(heading), Vec3::Z * own_radius);
            let start = Affine3A::from_rotation_y(angle) * stance * member.placed(size);
            let path = (speed != 0.0).then(|| Path::Orbit { start, radians_per_second: way * speed.abs() / radius });
            add(Place {
                member,
                group_from_model: start,
                playback: playback.map(|one| one.phase(scattered_phase(index))),
                path,
            })?;
            index += 1;
        }
    }
    Ok(())
}

/// The clip whose stride is nearest to this speed, sped up or slowed to match it, and -1 if it goes backward or else 1.
fn travelling(member: &Member, speed: f32) -> Option<(Playback, f32)> {
    let rate = |stride: f32| (speed / (stride * member.scale)).abs();
    let strain = |stride: f32| (stride * speed < 0.0, rate(stride).ln().abs());
    let strides = member.clips.iter().filter(|(_, stride)| *stride != 0.0 && speed.is_normal());
    let (clip, stride) = strides.min_by(|a, b| strain(a.1).partial_cmp(&strain(b.1)).unwrap_or(Ordering::Equal))?;
    Some((Playback::new(clip).speed(rate(*stride)), stride.signum()))
}

fn standing(member: &Member, turn: usize, takes_any: bool) -> Option<Playback> {
    let mut clips: Vec<&Clip> =
        member.clips.iter().filter(|(_, stride)| takes_any || *stride == 0.0).map(|(clip, _)| clip).collect();
    clips.extend(member.clips.first().filter(|_| clips.is_empty()).map(|(clip, _)| clip));
    clips.get(turn % clips.len().max(1)).map(|clip| Playback::new(clip))
}
