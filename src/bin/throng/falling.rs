//! `--knock-down` and `--get-up`.

use throng::{
    Bounds, CharacterId, Clip, Crowd, GetUp, Model, Stance, builtin,
    glam::{Affine3A, Quat, Vec3},
    ragdoll::{Hit, Ragdoll, RagdollSettings, Ragdolls},
    scene::Troupe,
};

use crate::Result;

const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// Whoever is not at rest after this long gets up anyway, so that any `--time` is reached in bounded work.
const LONGEST_FALL_SECONDS: f64 = 12.0;
const PERSON_HEIGHT: f32 = 1.75;
/// In kilogram metres a second.
const SHOVE: f32 = 130.0;
/// The golden angle, which sends no two neighbours the same way.
const TURN_BETWEEN_SHOVES: f32 = 2.399_963;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Falling")]
pub struct FallOptions {
    /// Push the characters over at this time; they get up once at rest
    #[arg(long, value_name = "T", value_parser = crate::options::parse_not_negative)]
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
        let Some(first) = humanoids(crowd).next().or(crowd.ids().next()) else { return Ok(None) };
        let falls = self.on_request(crowd, first, clip_source).map_err(|error| format!("--knock-down: {error}"))?;
        Ok(Some(Falls { start: time.into(), ..falls }))
    }

    /// Falls for characters the size of `sample`, in which nobody goes over until they are shoved.
    pub fn on_request(&self, crowd: &Crowd, sample: CharacterId, clip_source: &Model) -> Result<Falls> {
        let (get_up, settings) = (GetUp::new(&self.clips(clip_source)?), settings_for(crowd, sample)?);
        let mut ragdolls = Ragdolls::with_settings(settings)?;
        ragdolls.set_get_up_at_rest(Some(get_up.clone()));
        let shove = SHOVE * settings.units_per_meter;
        Ok(Falls { start: f64::INFINITY, frames: None, shove, ragdolls, get_up, walkers: Vec::new() })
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

fn humanoids(crowd: &Crowd) -> impl Iterator<Item = CharacterId> {
    crowd.ids().filter(|&id| crowd.look(id).is_ok_and(|look| look.rig().is_humanoid()))
}

/// A model of any unit falls as a person would, on to whatever it stands on.
fn settings_for(crowd: &Crowd, id: CharacterId) -> Result<RagdollSettings> {
    let world_from_model = crowd.transform(id)?;
    let height = Ragdoll::new(crowd.look(id)?)?.height() * world_from_model.y_axis.length();
    let points = crowd.posed_parts(id)?.into_iter().flat_map(|part| part.positions);
    let lowest = Bounds::of(points.map(|point| world_from_model.transform_point3(point))).min.y;
    let mut settings = RagdollSettings::default();
    settings.units_per_meter = height / PERSON_HEIGHT;
    settings.ground = Some(if lowest < -0.2 * height { lowest } else { 0.0 });
    Ok(settings)
}

/// Runs the falls in frames of its own, so that they are the same at any frame rate.
pub struct Falls {
    start: f64,
    /// Simulated since the shove.
    frames: Option<u32>,
    shove: f32,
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
                    self.ragdolls.get_up(crowd, id, &self.get_up)?;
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
        let way = |(index, id): (usize, CharacterId)| {
            let forward = crowd.look(id)?.rig().forward().unwrap_or(Vec3::Z);
            let backward = -crowd.transform(id)?.transform_vector3(forward).normalize_or_zero();
            Ok((id, Quat::from_rotation_y(index as f32 * TURN_BETWEEN_SHOVES) * backward))
        };
        let shoves = humanoids(crowd).enumerate().map(way).collect::<Result<Vec<_>>>()?;
        self.frames = Some(0);
        self.shove(crowd, troupes, &shoves)
    }

    /// Pushes each of these humanoids in the chest, along a unit direction.
    pub fn shove(&mut self, crowd: &mut Crowd, troupes: &mut [Troupe], shoves: &[(CharacterId, Vec3)]) -> Result<()> {
        for &(id, direction) in shoves {
            let now = crowd.transform(id)?;
            let velocity = troupes.iter().find_map(|troupe| troupe.velocity(crowd, id)).unwrap_or_default();
            // A plaza waits for its fallen, and takes them back where they get up.
            troupes
                .iter_mut()
                .filter(|troupe| troupe.formation() != throng::scene::Formation::Plaza)
                .for_each(|troupe| troupe.release(id));
            if velocity != Vec3::ZERO && troupes.iter().all(|troupe| troupe.velocity(crowd, id).is_none()) {
                self.walkers.push((id, now.inverse().transform_vector3(velocity)));
            }
            let rig = crowd.look(id)?.rig();
            let shoulder = |side| rig.bone(side).map_or(Ok(now), |bone| crowd.bone_transform(id, bone));
            let [left, right] = [throng::HumanBone::LeftUpperArm, throng::HumanBone::RightUpperArm].map(shoulder);
            let chest = left?.translation.midpoint(right?.translation).into();
            self.ragdolls.go_limp(crowd, id, Hit::new().impulse(direction * self.shove, chest).velocity(velocity))?;
        }
        Ok(())
    }
}
