//! Dresses and measures the members of a scene's groups.

use std::collections::{HashMap, hash_map::Entry};

use super::{Scene, SceneGroup, origin::Owner};
use crate::{
    Error, Result,
    asset::{Clip, Model},
    builtin,
    look::{Look, Recipe, TeamMask, asset_path::BUILTIN_PREFIX},
    random::Random,
    rig::{Region, Rig},
    scene::{Group, Library, Member, library::RecipeError, variety::parts_named},
};

/// More seeded looks than this in a group add no variety that anyone could see.
const MAX_SEEDED_LOOKS: usize = 4096;
/// The same for varied ones. It is prime, so that few widths of formation put one behind its twin.
const MAX_VARIED_LOOKS: usize = 4093;

#[derive(Clone)]
pub(super) struct Dressed {
    pub look: Look,
    body: Model,
    is_builtin: bool,
}

impl Dressed {
    pub fn new(library: &mut Library, recipe: &Recipe) -> Result<Self, RecipeError> {
        let (look, path) = (library.dress(recipe, false)?, library.body_path(recipe).to_owned());
        let body = library.model(&path).map_err(|error| RecipeError { field: "body", name: String::new(), error })?;
        Ok(Self { look, body, is_builtin: path.starts_with(BUILTIN_PREFIX) })
    }
}

pub(super) struct Builder<'a> {
    scene: &'a Scene,
    pub library: Library,
    looks: HashMap<&'a str, Dressed>,
    /// Shared by the groups, and so is `baked`.
    seeded: HashMap<usize, Look>,
    next_seed: usize,
    varied_so_far: u64,
    baked: HashMap<(Clip, Rig), Clip>,
    /// A body is measured once for each set of clips, however many groups it is in.
    measured: HashMap<(Rig, Vec<Clip>), [Member; 2]>,
}

impl<'a> Builder<'a> {
    pub fn new(scene: &'a Scene, library: Library, looks: HashMap<&'a str, Dressed>) -> Self {
        let (seeded, next_seed, varied_so_far, baked, measured) = Default::default();
        Self { scene, library, looks, seeded, next_seed, varied_so_far, baked, measured }
    }

    pub fn group(&mut self, owner: Owner, group: &SceneGroup) -> Result<Group> {
        let looks = self.looks_of(&owner, group)?;
        let is_varied = !group.variety.is_empty() || group.height != [1.0; 2];
        let kinds =
            if is_varied { group.count.clamp(1, MAX_VARIED_LOOKS).next_multiple_of(looks.len()) } else { looks.len() };
        let mut of_rig: HashMap<&Rig, Member> = HashMap::new();
        let mut members = Vec::with_capacity(kinds);
        for dressed in looks.iter().cycle().take(kinds) {
            let member = match of_rig.entry(dressed.look.rig()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(self.member(&owner, group, dressed)?),
            };
            self.varied_so_far += 1;
            let size = group.height[0] + (group.height[1] - group.height[0]) * Random::new(!self.varied_so_far).unit();
            members.push(member.with_look(&self.varied(&owner, group, dressed)?).with_scale(member.scale() * size));
        }
        let built = Group::new(members, group.count).with_formation(group.formation).with_drill(group.drill);
        let built = group.facing_degrees.map(f32::to_radians).into_iter().fold(built, Group::with_facing);
        Ok(group
            .team_color
            .into_iter()
            .fold(built, Group::with_team_color)
            .with_spacing(group.spacing)
            .with_center(group.center))
    }

    fn blame(&self, owner: &Owner, field: &'static str, name: &str, error: Error) -> Error {
        self.scene.origin.blame(owner.clone(), field, name, error)
    }

    fn looks_of(&mut self, owner: &Owner, group: &SceneGroup) -> Result<Vec<Dressed>> {
        if let Some(path) = group.model.as_ref().filter(|_| group.looks.is_empty()) {
            let mut recipe = Recipe::new();
            let dressed = recipe
                .set_body(Some(path))
                .and_then(|()| Dressed::new(&mut self.library, &recipe).map_err(|fault| fault.error));
            return Ok(vec![dressed.map_err(|error| self.blame(owner, "model", path, error))?]);
        }
        if group.looks.is_empty() {
            return Ok((0..group.count.clamp(1, MAX_SEEDED_LOOKS)).map(|_| self.seeded_look()).collect());
        }
        let named = |name: &String| {
            self.looks.get(name.as_str()).cloned().ok_or_else(|| self.scene.unknown_look(owner.clone(), name))
        };
        group.looks.iter().map(named).collect()
    }

    fn varied(&self, owner: &Owner, group: &SceneGroup, Dressed { look, body, .. }: &Dressed) -> Result<Look> {
        let named = |field, key: &String| {
            parts_named(key, look, body.parts()).map_err(|error| self.blame(owner, field, key, error))
        };
        let mut varied = group.variety.apply(look, body.parts(), self.varied_so_far).or_else(|error| {
            group.variety.chances.keys().try_for_each(|key| named("chances", key).map(drop))?;
            group.variety.dyes.keys().try_for_each(|key| named("dyes", key).map(drop))?;
            Err(self.blame(owner, "variety", "", error))
        })?;
        if group.team_color.is_some() {
            let names = group.team_parts.iter().map(|key| named("team_parts", key)).collect::<Result<Vec<_>>>()?;
            let takes_top = names.is_empty() && look.rig().is_humanoid();
            let mask = std::sync::Arc::new(if takes_top { TeamMask::Region(Region::Top) } else { TeamMask::Whole });
            let worn = varied.0.make_mut().worn.iter_mut();
            let taking =
                worn.filter(|worn| names.is_empty() || names.iter().any(|names| names.contains(worn.part.name())));
            taking.for_each(|worn| worn.team_mask = Some(mask.clone()));
        }
        Ok(varied)
    }

    fn member(&mut self, owner: &Owner, group: &SceneGroup, dressed: &Dressed) -> Result<Member> {
        let (is_scenery, has_goal) = (matches!(owner, Owner::Scenery(_)), group.drill.goal.is_some());
        let mut clips = |field, names: &[String], like, is_wanted: bool| {
            if is_wanted { self.clips((owner, field), (group, names, like), dressed) } else { Ok(Vec::new()) }
        };
        let key = (
            dressed.look.rig().clone(),
            clips("clips", &group.clips, if has_goal { "walk" } else { "idle" }, !is_scenery)?,
        );
        let arrival = clips("arrival_clips", &group.arrival_clips, "idle", has_goal)?;
        let [plain, fitted] = self.measured.entry(key).or_insert_with_key(|(_, clips)| {
            let member = Member::new(&dressed.look, clips);
            [member.clone(), member.fitted()]
        });
        let member = match group.scale {
            Some(scale) => plain.clone().with_scale(scale),
            None if dressed.is_builtin || is_scenery => plain.clone(),
            // A file of props has no body to go by, so each look has a size of its own.
            None if dressed.body.parts().iter().all(|part| part.rigid_bone().is_some()) => {
                plain.with_look(&dressed.look).fitted()
            }
            None => fitted.clone(),
        };
        Ok(member.with_arrival_clips(&arrival))
    }

    fn seeded_look(&mut self) -> Dressed {
        let seed = self.next_seed % MAX_SEEDED_LOOKS;
        self.next_seed += 1;
        let look = self.seeded.entry(seed).or_insert_with(|| builtin::look(seed as u64)).clone();
        Dressed { look, body: builtin::person(), is_builtin: true }
    }

    /// Those that are named, or else the plainest whose name has the word `like`, or else the first.
    fn clips(
        &mut self,
        (owner, field): (&Owner, &'static str),
        (group, names, like): (&SceneGroup, &[String], &str),
        dressed: &Dressed,
    ) -> Result<Vec<Clip>> {
        let blame = |field, name: &str, error| self.scene.origin.blame(owner.clone(), field, name, error);
        let source = match &group.clips_from {
            Some(path) => self.library.model(path).map_err(|error| blame("clips_from", path, error))?,
            None => dressed.body.clone(),
        };
        let named = names.iter().map(|name| source.clip(name).map_err(|error| blame(field, name, error)));
        let mut clips = named.collect::<Result<Vec<_>>>()?;
        if clips.is_empty() {
            let alike = source.clips().iter().filter(|clip| clip.name().to_lowercase().contains(like));
            let plainest = alike.min_by_key(|clip| (!clip.name().to_lowercase().starts_with(like), clip.name().len()));
            clips.extend(plainest.or(source.clips().first()));
        }
        let rig = dressed.look.rig();
        let adapt = |clip: &Clip| match self.baked.entry((clip.clone(), rig.clone())) {
            _ if clip.skeleton() == rig.skeleton() => Ok(clip.clone()),
            Entry::Occupied(entry) => Ok(entry.get().clone()),
            Entry::Vacant(entry) => {
                Ok(entry.insert(clip.for_rig(rig).map_err(|error| blame(field, clip.name(), error))?).clone())
            }
        };
        clips.into_iter().map(adapt).collect()
    }
}
