//! Turns a scene's names into groups that can be spawned.

use std::{
    collections::{HashMap, hash_map::Entry},
    path::Path,
};

use super::{Scene, SceneGroup, origin::Owner};
use crate::{
    Result,
    asset::{Clip, Model, Warning},
    builtin,
    error::quoted,
    look::{Look, asset_path::BUILTIN_PREFIX},
    rig::Rig,
    scene::{Group, Library, Member, library::RecipeError},
};

/// More seeded looks than this in a group add no variety that anyone could see.
const MAX_SEEDED_LOOKS: usize = 4096;

#[derive(Clone)]
struct Dressed {
    look: Look,
    body: Model,
    is_builtin: bool,
}

struct Builder<'a> {
    scene: &'a Scene,
    library: Library,
    looks: HashMap<&'a str, Dressed>,
    /// Shared by the groups, and so is `baked`.
    seeded: HashMap<usize, Look>,
    next_seed: usize,
    baked: HashMap<(Clip, Rig), Clip>,
    /// A body is measured once for each set of clips, however many groups it is in.
    measured: HashMap<(Rig, Vec<Clip>), [Member; 2]>,
}

impl Scene {
    /// Opens the files that the scene names, and makes a group for each of its own, with any warnings.
    ///
    /// Every model and look is checked, used or not. An absent body is an error here: no mannequin stands in.
    pub fn build(&self) -> Result<(Vec<Group>, Vec<Warning>)> {
        let folder = if self.folder.as_os_str().is_empty() { Path::new(".") } else { &self.folder };
        let mut library = Library::of_scene(folder, &self.origin.options)?;
        for (name, path) in &self.models {
            library.name_model(name, path);
            library.model(name).map_err(|error| self.origin.blame(Owner::Models, "path", name, error))?;
        }
        let (mut looks, mut warnings) = (HashMap::new(), Vec::new());
        for (look_name, recipe) in &self.looks {
            let blame = |RecipeError { field, name, error }| {
                self.origin.blame(Owner::Look(look_name.clone()), field, &name, error)
            };
            let (look, path) = (library.dress(recipe, false).map_err(blame)?, library.body_path(recipe).to_owned());
            warnings.extend(unseen_fur(look_name, &look));
            let dressed = Dressed { look, body: library.model(&path)?, is_builtin: path.starts_with(BUILTIN_PREFIX) };
            looks.insert(look_name.as_str(), dressed);
        }
        let mut builder = Builder {
            scene: self,
            library,
            looks,
            seeded: HashMap::new(),
            next_seed: 0,
            baked: HashMap::new(),
            measured: HashMap::new(),
        };
        let groups = self.groups.iter().enumerate().map(|(index, group)| builder.group(index, group));
        Ok((groups.collect::<Result<_>>()?, [builder.library.import_warnings(), warnings].concat()))
    }
}

/// The default fur suits a model in metres, and does not show on one in centimetres.
fn unseen_fur(name: &str, look: &Look) -> Option<Warning> {
    let longest = look.0.worn.iter().filter_map(|worn| Some(worn.fur.as_ref()?.length)).reduce(f32::max)?;
    let size = look.rest_bounds().size().max_element();
    (longest > 0.0 && longest < size / 2000.0).then(|| {
        Warning(format!(
            "look {}: its fur is too short to see on a model this large; give the fur `size = {size:.0}`",
            quoted(name)
        ))
    })
}

impl Builder<'_> {
    fn group(&mut self, index: usize, group: &SceneGroup) -> Result<Group> {
        let named =
            |name: &String| self.looks.get(name.as_str()).cloned().ok_or_else(|| self.scene.unknown_look(index, name));
        let mut looks = group.looks.iter().map(named).collect::<Result<Vec<_>>>()?;
        if looks.is_empty() {
            looks.extend((0..group.count.clamp(1, MAX_SEEDED_LOOKS)).map(|_| self.seeded_look()));
        }
        let mut of_rig: HashMap<&Rig, Member> = HashMap::new();
        let mut members = Vec::with_capacity(looks.len());
        for dressed in &looks {
            let member = match of_rig.entry(dressed.look.rig()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(self.member(index, group, dressed)?),
            };
            members.push(member.with_look(&dressed.look));
        }
        Ok(Group::new(members, group.count)
            .with_formation(group.formation)
            .with_spacing(group.spacing)
            .with_center(group.center))
    }

    fn member(&mut self, index: usize, group: &SceneGroup, dressed: &Dressed) -> Result<Member> {
        let key = (dressed.look.rig().clone(), self.clips(index, group, dressed)?);
        let [plain, fitted] = self.measured.entry(key).or_insert_with_key(|(_, clips)| {
            let member = Member::new(&dressed.look, clips);
            [member.clone(), member.fitted()]
        });
        Ok(match group.scale {
            Some(scale) => plain.clone().with_scale(scale),
            None if dressed.is_builtin => plain.clone(),
            // A file of props has no body to go by, so each look has a size of its own.
            None if dressed.body.parts().iter().all(|part| part.rigid_bone().is_some()) => {
                plain.with_look(&dressed.look).fitted()
            }
            None => fitted.clone(),
        })
    }

    fn seeded_look(&mut self) -> Dressed {
        let seed = self.next_seed % MAX_SEEDED_LOOKS;
        self.next_seed += 1;
        let look = self.seeded.entry(seed).or_insert_with(|| builtin::look(seed as u64)).clone();
        Dressed { look, body: builtin::person(), is_builtin: true }
    }

    fn clips(&mut self, index: usize, group: &SceneGroup, dressed: &Dressed) -> Result<Vec<Clip>> {
        let blame = |field, name: &str, error| self.scene.origin.blame(Owner::Group(index), field, name, error);
        let source = match &group.clips_from {
            Some(path) => self.library.model(path).map_err(|error| blame("clips_from", path, error))?,
            None => dressed.body.clone(),
        };
        let named = group.clips.iter().map(|name| source.clip(name).map_err(|error| blame("clips", name, error)));
        let mut clips = named.collect::<Result<Vec<_>>>()?;
        if clips.is_empty() {
            let idle = source.clips().iter().filter(|clip| clip.name().to_lowercase().contains("idle"));
            let plainest = idle.min_by_key(|clip| (!clip.name().to_lowercase().starts_with("idle"), clip.name().len()));
            clips.extend(plainest.or(source.clips().first()));
        }
        let rig = dressed.look.rig();
        let adapt = |clip: &Clip| match self.baked.entry((clip.clone(), rig.clone())) {
            _ if clip.skeleton() == rig.skeleton() => Ok(clip.clone()),
            Entry::Occupied(entry) => Ok(entry.get().clone()),
            Entry::Vacant(entry) => {
                Ok(entry.insert(clip.for_rig(rig).map_err(|error| blame("clips", clip.name(), error))?).clone())
            }
        };
        clips.into_iter().map(adapt).collect()
    }
}
