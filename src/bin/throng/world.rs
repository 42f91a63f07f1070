//! The crowd and the stage that `demo`, `render` and `bench` draw.

mod layer;
mod plan;
mod saving;
mod scene_input;
mod staging;
mod town;

use throng::{
    CharacterId, Crowd, Environment, Ground, Look, Model, Part, builtin,
    glam::Vec3,
    scene::{Formation, Group, Member, Scene, SceneGroup, Troupe},
    standalone::{Offscreen, Stage},
};

use crate::{
    animals,
    assets::{self, CharacterAssets},
    battle::{self, Battle},
    error::Result,
    falling::Falls,
    options::{Show, WorldOptions},
    output, parade,
};

const DEFAULT_COUNT: usize = 400;
/// Whatever a plaza's size, since the demo can change that.
const PLAZA_LOOKS: usize = 1000;

pub struct World {
    pub crowd: Crowd,
    pub stage: Stage,
    options: WorldOptions,
    /// The names behind `groups`, for saving, and each one's formation and share of the crowd.
    plan: Scene,
    groups: Vec<Group>,
    troupes: Vec<Troupe>,
    /// The model whose parts can be put on.
    body: Model,
    clip_source: Model,
    ground: Option<Ground>,
    environment: Option<Environment>,
    falls: Option<Falls>,
    battle: Option<Battle>,
    /// What everyone looks at.
    pub watched: Option<throng::Marker>,
}

impl World {
    pub fn new(options: &WorldOptions) -> Result<Self> {
        let _progress = output::progress("Loading", None);
        match options.scene_file() {
            Some(path) => Self::of_scene(scene_input::load(path, options)?, options),
            None if options.show == Some(Show::Battle) => Self::of_scene(battle::scene(options)?, options),
            None => Self::of_model(options),
        }
    }

    fn unpeopled(
        options: &WorldOptions,
        plan: Scene,
        groups: Vec<Group>,
        body: Model,
        clip_source: Model,
    ) -> Result<Self> {
        let (crowd, stage, options) = (Crowd::new(), Stage::new(Vec3::Z, Vec3::ZERO), options.clone());
        let load = |path| Environment::load_with(path, &options.dress.loading.options());
        let environment = options.environment.as_ref().map(load).transpose()?;
        let (troupes, ground, falls, battle, watched) = Default::default();
        Ok(Self {
            crowd,
            stage,
            options,
            plan,
            groups,
            troupes,
            body,
            clip_source,
            ground,
            environment,
            falls,
            battle,
            watched,
        })
    }

    fn of_scene(mut scene: Scene, options: &WorldOptions) -> Result<Self> {
        let built = scene_input::build(&mut scene, options)?;
        let clip_source = assets::load_or_person(options.dress.clips_from.as_deref(), &options.dress.loading)?;
        let mut world = Self::unpeopled(options, scene.clone(), built.groups, builtin::person(), clip_source)?;
        (world.ground, world.stage.scenery) = (built.ground, built.scenery);
        world.environment = world.environment.or(built.environment);
        world.spawn(&scene.groups)?;
        world.stage_scene()?;
        Ok(world)
    }

    fn of_model(options: &WorldOptions) -> Result<Self> {
        let (model, mut options) =
            (assets::load_or_person(options.input.as_deref(), &options.dress.loading)?, options.clone());
        if borrows_clips(&model, &options) {
            options.dress.clips_from = Some("builtin:person".into());
        }
        let (assets, options) = (CharacterAssets::new(model, &options.dress)?, &options);
        if let Some(path) =
            options.input.as_ref().filter(|_| assets.model.parts().is_empty() && options.dress.attach.is_empty())
        {
            return Err(format!("{}: it has no mesh to draw; give it some with --attach", path.display()).into());
        }
        let is_character = !assets.clip_source.clips().is_empty()
            && assets.model.parts().iter().any(|part| part.rigid_bone().is_none());
        let mut group = SceneGroup::default();
        group.count = options.count.unwrap_or(if is_character { DEFAULT_COUNT } else { 1 });
        group.formation = options.formation().unwrap_or(Formation::Rings);
        let (clips, is_plaza) = (assets.crowd_clips(options)?, group.formation == Formation::Plaza);
        let mut members = assets.members(options, &clips, if is_plaza { PLAZA_LOOKS } else { group.count })?;
        if is_plaza {
            animals::mingle(&mut members, &clips, options)?;
        }
        // A grid of people is 2 apart. Larger characters stand further apart, except in the benchmark scene.
        let size = members[0].rest_bounds().size().max_element() * members[0].scale().abs();
        if !options.plain && options.scale.is_some() && size.is_normal() {
            group.spacing *= size / 1.75;
        }
        let plan = plan::plan_of_model(options, &assets, &members, &clips, group.clone())?;
        let groups = vec![Group::new(members, group.count)];
        let mut world = Self::unpeopled(options, plan, groups, assets.model, assets.clip_source)?;
        world.set_count(group.count)?;
        world.reset_stage()?;
        Ok(world)
    }

    /// Replaces the crowd, or else changes nothing. Those who were there before keep their looks.
    fn spawn(&mut self, plans: &[SceneGroup]) -> Result<()> {
        let (mut crowd, mut troupes) = (Crowd::new(), Vec::new());
        crowd.set_ground(self.ground.as_ref());
        for (group, plan) in self.groups.iter().zip(plans) {
            let group = group.clone().with_count(plan.count).with_formation(plan.formation);
            troupes.push(group.with_spacing(plan.spacing).spawn(&mut crowd)?);
        }
        for (&old, &new) in self.troupes.iter().zip(&troupes).flat_map(|(old, new)| old.ids().iter().zip(new.ids())) {
            crowd.set_look(new, self.crowd.look(old)?)?;
        }
        if let Some(name) = &self.options.layer {
            let clip = self.clip_source.clip(name.trim()).map_err(|error| format!("--layer: {error}"))?;
            layer::play_from_spine_up(&mut crowd, clip)?;
        }
        if parade::is_held(&self.options) {
            parade::color(&mut crowd)?;
        }
        self.watched = self.options.modify.apply(&mut crowd, &self.body)?;
        self.falls = self.options.fall.falls(&crowd, &self.clip_source)?;
        let is_battle = self.options.show == Some(Show::Battle);
        self.battle = is_battle.then(|| Battle::new(&mut crowd, &troupes)).transpose()?;
        (self.crowd, self.troupes) = (crowd, troupes);
        self.build_town()
    }

    /// Starts the world again with this many characters.
    pub fn set_count(&mut self, count: usize) -> Result<()> {
        let mut plans = self.plan.groups.clone();
        scene_input::share_out(count, &mut plans)?;
        self.spawn(&plans)?;
        self.set_time(self.options.time)
    }

    /// What to draw now. Call it before each frame that `offscreen` draws, since it lends that the battle's transforms.
    pub fn ready(&mut self, offscreen: &mut Offscreen) -> Result<(&Crowd, &Stage)> {
        battle::steer(self.battle.as_mut(), &mut self.crowd, offscreen)?;
        Ok((&self.crowd, &self.stage))
    }

    pub fn draw(&mut self, offscreen: &mut Offscreen) -> Result<()> {
        let (crowd, stage) = self.ready(offscreen)?;
        Ok(offscreen.draw(crowd, stage)?)
    }

    /// Whether the device places the characters, so that the crowd does not know where they are.
    pub fn is_steered(&self) -> bool {
        self.battle.is_some()
    }

    pub fn options(&self) -> &WorldOptions {
        &self.options
    }

    /// Every character, with its group's number and its own in that group.
    fn characters(&self) -> impl Iterator<Item = (CharacterId, usize, usize)> {
        let troupes = self.troupes.iter().enumerate();
        troupes.flat_map(|(group, troupe)| troupe.ids().iter().enumerate().map(move |(index, &id)| (id, group, index)))
    }

    /// Every character, with what it was spawned as.
    pub fn members(&self) -> impl Iterator<Item = (CharacterId, &Member)> {
        self.characters().map(|(id, group, index)| {
            let members = self.groups[group].members();
            (id, &members[index % members.len()])
        })
    }

    /// The parts that a character could put on.
    pub fn wardrobe(&self, look: &Look) -> &[Part] {
        if look.skeleton() == self.body.skeleton() { self.body.parts() } else { &[] }
    }

    /// Shoves a character along the ground. It gets up once it is at rest.
    pub fn knock_over(&mut self, id: CharacterId, direction: Vec3) -> Result<()> {
        if self.is_steered() {
            return Err("in the battle, the shader decides who falls".into());
        }
        let falls = match &mut self.falls {
            Some(falls) => falls,
            none => none.insert(self.options.fall.on_request(&self.crowd, &self.clip_source)?),
        };
        let troupe = self.troupes.iter_mut().find(|troupe| troupe.ids().contains(&id));
        falls.shove(&mut self.crowd, troupe, id, direction)
    }

    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        if let Some(falls) = &mut self.falls {
            falls.run_to(&mut self.crowd, &mut self.troupes, seconds)?;
        }
        self.crowd.set_time(seconds)?;
        let mut travelling = self.troupes.iter_mut().filter(|_| self.battle.is_none());
        Ok(travelling.try_for_each(|troupe| troupe.travel(&mut self.crowd))?)
    }
}

/// A VRM never has clips of its own, and a crowd in T poses is not what anybody asks for.
fn borrows_clips(model: &Model, options: &WorldOptions) -> bool {
    let has_clips = !model.clips().is_empty() || options.dress.clips_from.is_some();
    let is_crowd = options.count.map_or(model.is_vrm(), |count| count > 1);
    is_crowd && !has_clips && !options.plain && throng::Rig::detect(model.skeleton()).is_humanoid()
}
