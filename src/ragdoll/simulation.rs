use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

use glam::{Affine3A, Vec3, Vec3Swizzles};
use rapier3d::prelude::{PhysicsWorld, QueryFilter, Ray};

use super::{
    Capsule, Hit, Obstacle, ObstacleId, Ragdoll, RagdollSettings,
    body::Body,
    physics::{SelfContacts, vector},
    props::held_props,
    scenery::Scenery,
    start::Start,
};
use crate::{
    Error, Result,
    asset::{Skeleton, Watch},
    crowd::{CharacterId, Crowd, GetUp, Rising, Stance},
    error::ensure,
    look::{Look, LookData},
};

/// One update simulates at most this long, so that a slow frame does not make the next one slower.
const MAX_CATCH_UP_SECONDS: f64 = 0.25;

/// The physics of one crowd's limp characters. The others cost nothing here, and nothing collides with them.
pub struct Ragdolls {
    settings: RagdollSettings,
    world: PhysicsWorld,
    /// Ordered, so that the same calls give the same falls.
    bodies: BTreeMap<CharacterId, Body>,
    bodies_made: u64,
    /// The crowd that the bodies belong to.
    crowd: u32,
    /// The crowd's time at the end of the last step, which is less than a step ahead of it.
    time: f64,
    fitted: HashMap<Watch<LookData>, Ragdoll>,
    adjusted: HashMap<Skeleton, Ragdoll>,
    scenery: Scenery,
    get_up_at_rest: Option<GetUp>,
    step_time: Duration,
}

impl Ragdolls {
    /// A world in metres, with level ground at a height of zero.
    pub fn new() -> Self {
        Self::of(RagdollSettings::default())
    }

    /// A world with other units, gravity, ground or time step.
    pub fn with_settings(settings: RagdollSettings) -> Result<Self> {
        settings.check().map(|()| Self::of(settings))
    }

    fn of(settings: RagdollSettings) -> Self {
        let (mut world, mut scenery) = (settings.world(), Scenery::default());
        if let Some(ground) = settings.ground_collider() {
            scenery.add(&mut world, None, ground);
        }
        Self {
            settings,
            world,
            bodies: BTreeMap::new(),
            bodies_made: 0,
            crowd: 0,
            time: 0.0,
            fitted: HashMap::new(),
            adjusted: HashMap::new(),
            scenery,
            get_up_at_rest: None,
            step_time: Duration::ZERO,
        }
    }

    /// Uses this ragdoll for every character of its skeleton that goes limp from now on.
    pub fn set_ragdoll(&mut self, ragdoll: &Ragdoll) {
        self.adjusted.insert(ragdoll.0.anatomy.skeleton.clone(), ragdoll.clone());
    }

    /// Has [`update`](Self::update) get each character up once it is at rest. By default they stay down. One that is
    /// not a humanoid [recovers](Self::recover) over the time of the blend.
    pub fn set_get_up_at_rest(&mut self, get_up: Option<GetUp>) {
        self.get_up_at_rest = get_up;
    }

    /// Adds something for bodies to collide with.
    pub fn add_obstacle(&mut self, obstacle: &Obstacle) -> Result<ObstacleId> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let collider = obstacle.collider(self.settings.units_per_meter.recip())?.friction(self.settings.friction);
        let id = ObstacleId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        self.scenery.add(&mut self.world, Some(id), collider);
        Ok(id)
    }

    /// Takes an obstacle away. Whatever lay on it falls.
    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Result<()> {
        self.scenery.remove(&mut self.world, id).then_some(()).ok_or(Error::StaleHandle("obstacle"))
    }

    /// Hands a character to physics with the pose and velocity that it has now, even if it is getting up. One that is
    /// already limp just takes the hit, and a rider is knocked off.
    ///
    /// While it is limp, its transform follows the body; do not move it yourself.
    pub fn go_limp(&mut self, crowd: &mut Crowd, id: CharacterId, hit: Hit) -> Result<()> {
        hit.check()?;
        self.check_crowd(crowd)?;
        if !self.bodies.get(&id).is_some_and(|body| is_current(crowd, id, body)) {
            self.add_body(crowd, id)?;
        }
        if let Some(body) = self.bodies.get_mut(&id) {
            body.strike(&mut self.world, &hit, &self.settings);
        }
        Ok(())
    }

    /// Steps the physics up to the crowd's time and poses the limp characters. Call it after each
    /// [`Crowd::set_time`]. Beyond a quarter of a second, and backward, time is skipped.
    ///
    /// If a character at rest cannot get up, it stays down, the others go on, and the error is returned.
    pub fn update(&mut self, crowd: &mut Crowd) -> Result<()> {
        self.check_crowd(crowd)?;
        self.step_time = Duration::ZERO;
        self.scenery.follow_ground(&mut self.world, crowd.ground(), &self.settings);
        let mut outcome = self.follow_crowd(crowd);
        if self.bodies.is_empty() {
            self.scenery.tidy(&mut self.world);
            return outcome;
        }
        let share = self.step_to(crowd.time());
        let world_from_meters = self.settings.meters_from_world().inverse();
        for (&id, body) in self.bodies.iter_mut().filter(|(_, body)| body.is_moving) {
            body.is_moving = !body.is_asleep(&self.world);
            body.show(if body.is_moving { share } else { 1.0 });
            outcome = outcome.and(publish(crowd, id, body, world_from_meters));
        }
        if let Some(get_up) = self.get_up_at_rest.take() {
            let rested: Vec<_> = self.bodies.iter().filter(|(_, body)| body.is_at_rest()).map(|(&id, _)| id).collect();
            for id in rested {
                outcome = outcome.and(match crowd.look(id)?.rig().is_humanoid() {
                    true => self.get_up(crowd, id, &get_up).map(drop),
                    false => self.recover(crowd, id, get_up.blend_seconds),
                });
            }
            self.get_up_at_rest = Some(get_up);
        }
        outcome
    }

    /// Takes a limp character out of physics and calls [`Crowd::get_up`], on the ground or obstacle under its hips.
    pub fn get_up(&mut self, crowd: &mut Crowd, id: CharacterId, get_up: &GetUp) -> Result<Rising> {
        self.stand_up(crowd, id, |crowd| crowd.get_up(id, get_up))
    }

    fn stand_up<T>(
        &mut self,
        crowd: &mut Crowd,
        id: CharacterId,
        rise: impl FnOnce(&mut Crowd) -> Result<T>,
    ) -> Result<T> {
        let (transform, pose) = (crowd.transform(id)?, crowd.pose(id)?);
        let body = self.bodies.get_mut(&id).filter(|body| is_current(crowd, id, body));
        let body = body.ok_or_else(|| Error::invalid("character", "it is not limp"))?;
        let hips = body.capsules().next().map_or(Vec3::ZERO, |pelvis| pelvis.center());
        let down = Ray::new(vector(hips), vector(Vec3::NEG_Y));
        if let Some((_, depth)) = self.world.cast_ray(&down, f32::MAX, true, QueryFilter::only_fixed()) {
            // The root keeps its height over the terrain when it is moved to where the body lies.
            let (scale, ground) = (self.settings.units_per_meter, crowd.ground_under(id)?);
            let terrain = |point: Vec3| ground.map_or(0.0, |ground| ground.height_at(point.xz() * scale) / scale);
            let over_terrain = (hips.y - depth - terrain(hips)).max(ground.map_or(f32::MIN, |_| 0.0));
            body.stand_on(over_terrain + terrain(body.meters_from_model.translation.into()));
        }
        let rising = publish(crowd, id, body, self.settings.meters_from_world().inverse());
        let rising = rising.and_then(|()| rise(crowd));
        if rising.is_ok() {
            self.remove_body(id);
        } else {
            crowd.set_transform(id, transform)?;
            crowd.set_limp_pose(id, &pose)?;
        }
        rising
    }

    /// Takes a limp character out of physics and calls [`Crowd::recover`].
    pub fn recover(&mut self, crowd: &mut Crowd, id: CharacterId, fade_seconds: f32) -> Result<()> {
        self.stand_up(crowd, id, |crowd| crowd.recover(id, fade_seconds))
    }

    /// The limp characters, as of the last call that changed anything here.
    pub fn limp(&self) -> impl ExactSizeIterator<Item = CharacterId> + '_ {
        self.bodies.keys().copied()
    }

    /// Whether a character is limp and has stopped moving.
    pub fn is_at_rest(&self, id: CharacterId) -> bool {
        self.bodies.get(&id).is_some_and(Body::is_at_rest)
    }

    /// A limp character's capsules in the world, in the order of [`Ragdoll::bones`]. Any other character has none.
    pub fn capsules(&self, id: CharacterId) -> impl Iterator<Item = Capsule> + '_ {
        let world_from_meters = self.settings.meters_from_world().inverse();
        self.bodies.get(&id).into_iter().flat_map(Body::capsules).map(move |one| one.transformed(world_from_meters))
    }

    /// How long the last update spent inside rapier.
    pub fn step_time(&self) -> Duration {
        self.step_time
    }

    fn check_crowd(&self, crowd: &Crowd) -> Result<()> {
        ensure!(self.bodies.is_empty() || self.crowd == crowd.identity, "crowd", "these ragdolls belong to another");
        Ok(())
    }

    fn ragdoll_for(&mut self, look: &Look) -> Result<Ragdoll> {
        if let Some(known) = self.adjusted.get(look.skeleton()).or_else(|| self.fitted.get(&look.0.watch())) {
            return Ok(known.clone());
        }
        if self.fitted.len() == self.fitted.capacity() {
            self.fitted.retain(|look, _| look.is_alive());
        }
        let ragdoll = Ragdoll::new(look)?;
        self.fitted.insert(look.0.watch(), ragdoll.clone());
        Ok(ragdoll)
    }

    fn add_body(&mut self, crowd: &mut Crowd, id: CharacterId) -> Result<()> {
        let ragdoll = self.ragdoll_for(crowd.look(id)?)?;
        let start = Start::of(crowd, id, &ragdoll, self.settings.meters_from_world())?;
        crowd.dismount(id)?;
        crowd.set_limp_pose(id, &start.pose)?;
        self.remove_body(id);
        if self.bodies.is_empty() {
            (self.crowd, self.time) = (crowd.identity, crowd.time());
        }
        self.bodies_made += 1;
        self.scenery.note_new_body();
        let body = Body::new(&mut self.world, &ragdoll, &start, self.bodies_made, self.settings.friction);
        for prop in held_props(crowd.look(id)?, &ragdoll.0.anatomy, &start) {
            body.add_prop(&mut self.world, prop, self.bodies_made);
        }
        self.bodies.insert(id, body);
        Ok(())
    }

    fn remove_body(&mut self, id: CharacterId) {
        if let Some(body) = self.bodies.remove(&id) {
            self.scenery.dismiss(body);
        }
    }

    /// Drops the bodies of characters that are gone or no longer limp, and remakes those that changed skeletons.
    fn follow_crowd(&mut self, crowd: &mut Crowd) -> Result<()> {
        let stale = self.bodies.iter().filter(|(id, body)| !is_current(crowd, **id, body));
        let mut outcome = Ok(());
        for id in stale.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.remove_body(id);
            if matches!(crowd.stance(id), Ok(Stance::Limp)) {
                outcome = outcome.and(self.add_body(crowd, id));
            }
        }
        outcome
    }

    /// Returns how far through the last step `now` is.
    fn step_to(&mut self, now: f64) -> f32 {
        let step = self.settings.step_seconds;
        self.time = self.time.clamp(now - MAX_CATCH_UP_SECONDS, now + step);
        // The slack keeps rounding in the host's clock from asking for a step too many.
        while self.time < now - 1e-3 * step {
            let started = Instant::now();
            self.scenery.tidy(&mut self.world);
            self.world.step_with_events(&SelfContacts, &());
            self.step_time += started.elapsed();
            self.bodies.values_mut().for_each(|body| body.read_step(&self.world));
            self.time += step;
        }
        (1.0 - (self.time - now) / step).clamp(0.0, 1.0) as f32
    }
}

fn is_current(crowd: &Crowd, id: CharacterId, body: &Body) -> bool {
    matches!(crowd.stance(id), Ok(Stance::Limp))
        && crowd.look(id).is_ok_and(|look| look.skeleton() == body.pose_writer.pose.skeleton())
}

fn publish(crowd: &mut Crowd, id: CharacterId, body: &Body, world_from_meters: Affine3A) -> Result<()> {
    crowd.set_transform(id, crowd.over_ground(id, world_from_meters * body.meters_from_model)?)?;
    crowd.set_limp_pose(id, &body.pose_writer.pose)
}

impl Default for Ragdolls {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Ragdolls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ragdolls")
            .field("settings", &self.settings)
            .field("limp", &self.bodies.len())
            .finish_non_exhaustive()
    }
}
