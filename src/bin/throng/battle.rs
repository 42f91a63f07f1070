//! `--show battle`: two armies that a compute shader steers, through `Frame::transforms`.
//!
//! The device knows where everyone is and what they are doing. It tells the host only who has started something else,
//! and the host plays the clip for that. The rules are in `shaders/showcase/battle.comp`.

mod steering;

use throng::{
    CharacterId, Clip, Crowd, Playback, Repeat, builtin,
    glam::{Affine3A, Vec3, Vec3Swizzles},
    scene::{Scene, Troupe, stride_speed},
    standalone::Offscreen,
};

use self::steering::{Event, Soldier, Steering};
use crate::{error::Result, options::WorldOptions};

const SCENE: &str = include_str!("../../../examples/scenes/battle.toml");
/// For each activity of the shader's.
const CLIPS: [&str; 7] = ["walk", "run", "idle", "cheer", "attack", "fall", "get_up_back"];
const MARCH: u32 = 0;
const FIRST_PLAYED_ONCE: usize = 5;
const FADE_SECONDS: f32 = 0.25;
/// From the middle of the field to each front rank.
const HALF_GAP: f32 = 24.0;
/// A longer jump in time is cut short.
const LONGEST_JUMP_SECONDS: f64 = 300.0;

pub struct Battle {
    /// As they start.
    soldiers: Vec<Soldier>,
    clips: Vec<Clip>,
    /// Of the walk and the run, at a scale of 1.
    speeds: [f32; 2],
    /// The crowd's time that has been simulated, and how long the battle has gone on.
    times: (f64, f32),
    /// Made for the first frame, when there is a device.
    steering: Option<Steering>,
}

/// The example's armies, whose width follows their size.
pub fn scene(options: &WorldOptions) -> Result<Scene> {
    if options.fall.has_knock_down() || !options.clips.is_empty() || options.dress.clips_from.is_some() {
        return Err("--show battle: its shader chooses the clips, and who falls".into());
    }
    let mut scene = Scene::from_toml(SCENE.as_bytes())?;
    scene.groups.iter_mut().for_each(|army| army.drill.files = None);
    Ok(scene)
}

/// An eye and a target over the ground. It stands by the blue flank of a small battle, and inside that of a large one.
pub fn viewpoint(count: usize) -> [Vec3; 2] {
    let reach = (count as f32 / 20_000.0).sqrt().min(1.0);
    [Vec3::new(12.0 + 80.0 * reach, 6.5 + 2.5 * reach, 44.0 - 14.0 * reach), Vec3::new(52.0 * reach - 4.0, 0.0, 0.0)]
}

impl Battle {
    /// The crowd is just these two armies, of which the first is toward -Z. It draws them up.
    pub fn new(crowd: &mut Crowd, armies: &[Troupe]) -> Result<Self> {
        let (model, mut soldiers) = (builtin::soldier(), vec![Soldier::default(); crowd.row_count()]);
        for (army, forward) in armies.iter().zip([1.0f32, -1.0]) {
            let places = army.ids().iter().map(|&id| crowd.transform(id)).collect::<Result<Vec<_>, _>>()?;
            let front = places.iter().map(|place| forward * place.translation.z).fold(f32::MIN, f32::max);
            for (&id, place) in army.ids().iter().zip(places) {
                let place = Affine3A::from_translation(Vec3::Z * -forward * (front + HALF_GAP)) * place;
                soldiers[id.index()] = Soldier::new(place.translation.xz(), forward, place.y_axis.length());
                crowd.set_transform(id, place)?;
            }
        }
        let clips = CLIPS.iter().map(|name| model.clip(name).cloned()).collect::<Result<Vec<_>, _>>()?;
        let speed = |clip: &Clip| stride_speed(&throng::Look::new(&model), clip);
        Ok(Self {
            soldiers,
            speeds: [speed(&clips[0])?, speed(&clips[1])?],
            clips,
            times: (crowd.time(), 0.0),
            steering: None,
        })
    }

    fn catch_up(&mut self, crowd: &mut Crowd, offscreen: &Offscreen) -> Result<&Steering> {
        let steering = match &mut self.steering {
            Some(steering) => steering,
            none => none.insert(Steering::new(offscreen.gpu(), &self.soldiers, self.speeds)?),
        };
        let seconds = (crowd.time() - self.times.0).clamp(0.0, LONGEST_JUMP_SECONDS) as f32;
        let events = steering.advance(self.times.1, seconds)?;
        self.times = (crowd.time(), self.times.1 + seconds);
        for Event { row, activity, since } in events {
            let id = crowd.id_at(row as usize).ok_or("the shader named nobody")?;
            let rate = if activity == MARCH { self.soldiers[row as usize].scale.recip() } else { 1.0 };
            crowd.play(id, playback(id, activity as usize, &self.clips, self.times.1 - since).speed(rate))?;
        }
        Ok(steering)
    }
}

/// For an activity that began so many seconds ago.
fn playback(id: CharacterId, activity: usize, clips: &[Clip], age: f32) -> Playback {
    let playback = Playback::new(&clips[activity]).fade((FADE_SECONDS - age).max(0.0));
    match activity {
        FIRST_PLAYED_ONCE.. => playback.repeat(Repeat::Hold).phase((age / clips[activity].duration()).clamp(0.0, 1.0)),
        _ => playback.phase((id.index() as f64 * 0.618_034).fract() as f32),
    }
}

/// Brings a battle up to the crowd's time, and has it place the characters. With none, the crowd places them again.
pub fn steer(battle: Option<&mut Battle>, crowd: &mut Crowd, offscreen: &mut Offscreen) -> Result<()> {
    let steering = battle.filter(|_| !crowd.is_empty()).map(|battle| battle.catch_up(crowd, offscreen)).transpose()?;
    #[expect(unsafe_code)]
    // SAFETY: the steering has ended with a barrier, and changes or frees its buffer only when the queue is idle. This is
    // called before every frame, so no frame is drawn with the address of one that has gone.
    unsafe {
        offscreen.set_transforms(steering.map(Steering::transforms));
    }
    Ok(())
}
