//! Concentric rings. Everyone in a ring turns at one rate, so they keep their distances for ever.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Quat, Vec3};

use super::{
    Group, Member,
    group::{Place, scattered_phase},
};
use crate::{Result, animation::Playback, asset::Clip, random::Random};

#[derive(Clone, Copy, Debug)]
pub(super) struct Orbit {
    start: Affine3A,
    radians_per_second: f32,
}

impl Orbit {
    pub fn at(&self, seconds: f64) -> Affine3A {
        Affine3A::from_rotation_y((seconds * f64::from(self.radians_per_second) % std::f64::consts::TAU) as f32)
            * self.start
    }
}

pub(super) fn arrange<'a>(group: &'a Group, mut add: impl FnMut(Place<'a>) -> Result<()>) -> Result<()> {
    let Some(leader) = group.members.first() else { return Ok(()) };
    let all_can_travel = group.members.iter().all(|member| member.clips.iter().any(|(_, stride)| *stride > 0.0));
    let (mut random, mut index) = (Random::new(0), 0);
    for ring in 0.. {
        let radius = if ring == 0 { 0.0 } else { (ring as f32 * 0.8 + 0.5) * group.spacing };
        let seats = ((TAU * radius / (1.1 * group.spacing)) as usize).max(1).min(group.count - index);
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
            let member = &group.members[index % group.members.len()];
            let mut vary = |amount: f32| if ring == 0 { 0.0 } else { (random.unit() * 2.0 - 1.0) * amount };
            let (size, own_radius) = (1.0 + vary(0.07), radius + vary(0.14) * group.spacing);
            let angle = first_angle * ring.min(1) as f32 + (seat as f32 + vary(0.25)) / seats as f32 * TAU;
            let heading = if speed > 0.0 { way * FRAC_PI_2 } else { vary(PI) };
            let stance = Affine3A::from_rotation_translation(Quat::from_rotation_y(heading), Vec3::Z * own_radius);
            let start = Affine3A::from_rotation_y(angle) * stance * member.placed(size);
            let playback = if speed > 0.0 {
                travelling(member, speed * own_radius / radius / size)
            } else {
                standing(member, if ring == 0 || !all_can_travel { turn } else { seat }, ring == 0 || !all_can_travel)
            };
            let orbit = (speed > 0.0).then(|| Orbit { start, radians_per_second: way * speed / radius });
            add(Place {
                member,
                group_from_model: start,
                playback: playback.map(|one| one.phase(scattered_phase(index))),
                orbit,
            })?;
            index += 1;
        }
    }
    Ok(())
}

/// The clip whose stride is nearest to this speed, sped up or slowed to match it.
fn travelling(member: &Member, speed: f32) -> Option<Playback> {
    let rate = |stride: f32| speed / (stride * member.scale.abs());
    let strides = member.clips.iter().filter(|(_, stride)| *stride > 0.0);
    let (clip, stride) = strides.min_by(|a, b| rate(a.1).ln().abs().total_cmp(&rate(b.1).ln().abs()))?;
    Some(Playback::new(clip).speed(rate(*stride)))
}

fn standing(member: &Member, turn: usize, takes_any: bool) -> Option<Playback> {
    let mut clips: Vec<&Clip> =
        member.clips.iter().filter(|(_, stride)| takes_any || *stride == 0.0).map(|(clip, _)| clip).collect();
    clips.extend(member.clips.first().filter(|_| clips.is_empty()).map(|(clip, _)| clip));
    clips.get(turn % clips.len().max(1)).map(|clip| Playback::new(clip))
}
