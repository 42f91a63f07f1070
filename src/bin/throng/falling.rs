//! `--knock-down` and `--get-up`.

use std::collections::HashMap;

use throng::{
    Bounds, CharacterId, Clip, Crowd, GetUp, Look, Model, Rig, Stance, builtin,
    glam::{Affine3A, Quat, Vec3},
    ragdoll::{Hit, RagdollSettings, Ragdolls},
    scene::{Formation, Member, Troupe},
};

use crate::error::Result;

const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// Whoever is not at rest after this long gets up anyway, so that any `--time` is reached in bounded work.
const LONGEST_FALL_SECONDS: f64 = 12.0;
const RECOVERY_SECONDS: f32 = 0.5;
const PERSON_HEIGHT: f32 = 1.75;
/// A world is in metres if anybody in it is within this many times the height of a person.
const PERSON_SIZED: f32 = 3.0;
/// For a person, in kilogram metres a second.
const SHOVE: f32 = 130.0;
/// The golden angle, which sends no two neighbours the same way.
const TURN_BETWEEN_SHOVES: f32 = 2.399_963;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Falling")]
pub struct FallOptions {
    /// Push the characters over at this time; they get up once at rest
    #[arg(long, value_name = "T", value_parser = crate::parse::parse_not_negative)]
    knock_down: Option<f32>,
    /// Clips to get up with; the one that starts nearest is played [default: those named so, or the built-in ones]
    #[arg(long, value_name = "CLIP[,CLIP]", value_delimiter = ',', requires = "knock_down")]
    get_up: Vec<String>,
}

impl FallOptions {
    pub fn has_knock_down(&self) -> bool {
        self.knock_down.is_some()
    }

    /// `None` if nobody is to fall.
    pub fn falls(&self, crowd: &Crowd, clip_source: &Model) -> Result<Option<Falls>> {
        let Some(time) = self.knock_down else { return Ok(None) };
        if crowd.is_empty() {
            return Ok(None);
        }
        let falls = self.on_request(crowd, clip_source).map_err(|error| format!("--knock-down: {error}"))?;
        Ok(Some(Falls { start: time.into(), ..falls }))
    }

    /// Falls in which nobody goes over until they are shoved.
    pub fn on_request(&self, crowd: &Crowd, clip_source: &Model) -> Result<Falls> {
        let mut bodies = Bodies::default();
        let (get_up, settings) = (GetUp::new(&self.clips(clip_source)?), settings_for(crowd, &mut bodies)?);
        let mut ragdolls = Ragdolls::with_settings(settings)?;
        ragdolls.set_get_up_at_rest(Some(get_up.clone()));
        let units_per_meter = settings.units_per_meter;
        Ok(Falls { start: f64::INFINITY, frames: None, units_per_meter, bodies, ragdolls, get_up, walkers: Vec::new() })
    }

    fn clips(&self, source: &Model) -> Result<Vec<Clip>> {
        if !self.get_up.is_empty() {
            return self.get_up.iter().map(|name| Ok(source.clip(name.trim())?.clone())).collect();
        }
        let gets_up = |clip: &&Clip| {
            let name = clip.name().to_lowercase().replace(['_', ' ', '-'], "");
            ["getup", "standup"].iter().any(|word| name.contains(word)) && !name.contains("sit")
        };
        let found = |model: &Model| model.clips().iter().filter(gets_up).cloned().collect::<Vec<_>>();
        Ok(Some(found(source)).filter(|clips| !clips.is_empty()).unwrap_or_else(|| found(&builtin::person())))
    }
}

/// What has only rigid parts is scenery, unless it is a humanoid.
pub fn can_fall(look: &Look) -> bool {
    look.rig().is_humanoid() || look.parts().any(|part| part.rigid_bone().is_none())
}

/// The bounds of each rig's body, in model space.
#[derive(Default)]
struct Bodies(HashMap<Rig, Bounds>);

impl Bodies {
    /// A character's height and the level of its soles, in the world.
    fn measure(&mut self, crowd: &Crowd, id: CharacterId) -> Result<[f32; 2]> {
        let (look, world_from_model) = (crowd.look(id)?, crowd.world_transform(id)?);
        let body = self.0.entry(look.rig().clone()).or_insert_with(|| Member::body_bounds(look));
        let ends = Bounds::of([body.min, body.max].map(|corner| world_from_model.transform_point3(corner)));
        Ok([ends.size().y, ends.min.y])
    }
}

/// A crowd of any unit falls as people would, on to whatever it stands on. The order of its characters is no matter.
fn settings_for(crowd: &Crowd, bodies: &mut Bodies) -> Result<RagdollSettings> {
    let is_humanoid = |id: CharacterId| crowd.look(id).is_ok_and(|look| look.rig().is_humanoid());
    let has_humanoids = crowd.ids().any(is_humanoid);
    let measured = crowd.ids().filter(|&id| is_humanoid(id) == has_humanoids && crowd.look(id).is_ok_and(can_fall));
    let mut sizes = measured.map(|id| bodies.measure(crowd, id)).collect::<Result<Vec<_>>>()?;
    if sizes.is_empty() && !crowd.is_empty() {
        return Err("nobody can fall: that takes a humanoid, or a skinned mesh".into());
    }
    sizes.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let is_person_sized = |[height, _]: &[f32; 2]| (height / PERSON_HEIGHT).ln().abs() < PERSON_SIZED.ln();
    let median = sizes.get(sizes.len() / 2).filter(|_| !sizes.iter().any(is_person_sized));
    let sunken = sizes.iter().filter(|[height, soles]| *soles < -0.2 * height);

    let mut settings = RagdollSettings::default();
    settings.units_per_meter = median.map_or(1.0, |[height, _]| height / PERSON_HEIGHT);
    settings.ground = Some(sunken.map(|[_, soles]| *soles).fold(0.0, f32::min));
    Ok(settings)
}

/// Runs the falls in frames of its own, so that they are the same at any frame rate.
pub struct Falls {
    start: f64,
    /// Simulated since the shove.
    frames: Option<u32>,
    units_per_meter: f32,
    bodies: Bodies,
    ragdolls: Ragdolls,
    get_up: GetUp,
    /// Those that were travelling, with their velocity in model space. Once up, they go on the way that they face.
    walkers: Vec<(CharacterId, Vec3)>,
}

impl Falls {
    /// Sets the crowd's time, simulating all that comes before it.
    pub fn run_to(&mut self, crowd: &mut Crowd, troupes: &mut [Troupe], seconds: f64) -> Result<()> {
        if self.frames.is_none() && seconds >= self.start {
            self.knock_down(crowd, troupes)?;
        }
        while let Some(frames) = self.frames.map(|frames| frames + 1)
            && let elapsed = f64::from(frames) * FRAME_SECONDS
            && self.start + elapsed <= seconds
            && elapsed <= 2.0 * LONGEST_FALL_SECONDS
        {
            self.frames = Some(frames);
            self.set_time(crowd, self.start + elapsed)?;
            if elapsed >= LONGEST_FALL_SECONDS {
                for id in self.ragdolls.limp().collect::<Vec<_>>() {
                    match crowd.look(id)?.rig().is_humanoid() {
                        true => self.ragdolls.get_up(crowd, id, &self.get_up).map(drop)?,
                        false => self.ragdolls.recover(crowd, id, RECOVERY_SECONDS)?,
                    }
                }
            }
        }
        self.set_time(crowd, seconds)
    }

    fn set_time(&mut self, crowd: &mut Crowd, seconds: f64) -> Result<()> {
        let elapsed = (seconds - crowd.time()) as f32;
        crowd.set_time(seconds)?;
        for &(id, velocity) in &self.walkers {
            if crowd.stance(id)? == Stance::Animated {
                crowd.set_transform(id, crowd.transform(id)? * Affine3A::from_translation(velocity * elapsed))?;
            }
        }
        Ok(self.ragdolls.update(crowd)?)
    }

    fn knock_down(&mut self, crowd: &mut Crowd, troupes: &mut [Troupe]) -> Result<()> {
        crowd.set_time(self.start)?;
        troupes.iter_mut().try_for_each(|troupe| troupe.travel(crowd))?;
        self.frames = Some(0);
        if troupes.is_empty() {
            return self.push_over(crowd, None, crowd.ids().collect());
        }
        troupes.iter_mut().try_for_each(|troupe| {
            let ids = troupe.ids().to_vec();
            self.push_over(crowd, Some(troupe), ids)
        })
    }

    /// Each goes a way that depends on its place among these alone, and not on who else is in the crowd.
    fn push_over(
        &mut self,
        crowd: &mut Crowd,
        mut troupe: Option<&mut Troupe>,
        mut ids: Vec<CharacterId>,
    ) -> Result<()> {
        ids.retain(|&id| crowd.look(id).is_ok_and(can_fall));
        for (index, id) in ids.into_iter().enumerate() {
            let forward = crowd.look(id)?.rig().forward().unwrap_or(Vec3::Z);
            let backward = -crowd.transform(id)?.transform_vector3(forward).normalize_or_zero();
            self.shove(
                crowd,
                troupe.as_deref_mut(),
                id,
                Quat::from_rotation_y(index as f32 * TURN_BETWEEN_SHOVES) * backward,
            )?;
        }
        Ok(())
    }

    /// Pushes a character in the chest, along a unit direction.
    pub fn shove(
        &mut self,
        crowd: &mut Crowd,
        troupe: Option<&mut Troupe>,
        id: CharacterId,
        direction: Vec3,
    ) -> Result<()> {
        let now = crowd.transform(id)?;
        let velocity = troupe.as_ref().and_then(|troupe| troupe.velocity(crowd, id)).unwrap_or_default();
        // A plaza waits for its fallen, and takes them back where they get up.
        if let Some(troupe) = troupe.filter(|troupe| troupe.formation() != Formation::Plaza && velocity != Vec3::ZERO) {
            troupe.release(id);
            self.walkers.push((id, now.inverse().transform_vector3(velocity)));
        }
        let (rig, [height, soles]) = (crowd.look(id)?.rig(), self.bodies.measure(crowd, id)?);
        let back = Affine3A::from_translation(now.translation.with_y(soles + height).into());
        let shoulder = |side| rig.bone(side).map_or(Ok(back), |bone| crowd.bone_transform(id, bone));
        let [left, right] = [throng::HumanBone::LeftUpperArm, throng::HumanBone::RightUpperArm].map(shoulder);
        let chest = left?.translation.midpoint(right?.translation).into();
        // Under one gravity, the speed that topples a body goes with the root of its height.
        let shove = SHOVE * (self.units_per_meter * height / PERSON_HEIGHT).sqrt();
        Ok(self.ragdolls.go_limp(crowd, id, Hit::new().impulse(direction * shove, chest).velocity(velocity))?)
    }
}
