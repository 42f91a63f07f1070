//! Turns a scene's names into what can be spawned and drawn.

use std::{collections::HashMap, path::Path};

use glam::Affine3A;

use super::{
    Scene,
    build_group::{Builder, Dressed},
    origin::Owner,
};
use crate::{
    Result,
    asset::{Environment, Warning},
    crowd::{Crowd, Ground},
    error::quoted,
    look::Look,
    scene::{Group, Library, library::RecipeError},
};

/// A [`Scene`] with its files open.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuiltScene {
    /// One for each of the scene's.
    pub groups: Vec<Group>,
    /// Each piece, with its `world_from_model` on the ground.
    pub scenery: Vec<(Look, Affine3A)>,
    /// For [`Crowd::set_ground`].
    pub ground: Option<Ground>,
    /// What lights it.
    pub environment: Option<Environment>,
    /// What was skipped or looks wrong.
    pub warnings: Vec<Warning>,
}

impl Scene {
    /// The groups and the warnings of [`build_all`](Self::build_all).
    pub fn build(&self) -> Result<(Vec<Group>, Vec<Warning>)> {
        self.build_all().map(|built| (built.groups, built.warnings))
    }

    /// Opens the files that the scene names, and makes all that it describes.
    ///
    /// Every model and look is checked, used or not. An absent body is an error here: no mannequin stands in.
    pub fn build_all(&self) -> Result<BuiltScene> {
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
            let dressed = Dressed::new(&mut library, recipe).map_err(blame)?;
            warnings.extend(unseen_fur(look_name, &dressed.look));
            looks.insert(look_name.as_str(), dressed);
        }
        let blame = |field, path: &str, error| self.origin.blame(Owner::Setting, field, path, error);
        let environment = self
            .environment
            .as_ref()
            .map(|path| library.environment(path).map_err(|error| blame("environment", path, error)));
        let ground = self.terrain.as_ref().map(|terrain| match &terrain.image {
            Some(path) => library
                .image(path)
                .and_then(|image| terrain.of_image(&image))
                .map_err(|error| blame("terrain", path, error)),
            None => terrain.hills().map_err(|error| blame("terrain", "", error)),
        });
        let (environment, ground, mut builder) =
            (environment.transpose()?, ground.transpose()?, Builder::new(self, library, looks));
        let groups = self.groups.iter().enumerate().map(|(index, group)| builder.group(Owner::Group(index), group));
        let (groups, mut still) = (groups.collect::<Result<_>>()?, Crowd::new());
        still.set_ground(ground.as_ref());
        for (index, group) in self.scenery.iter().enumerate() {
            builder.group(Owner::Scenery(index), group)?.spawn(&mut still)?;
        }
        let scenery =
            still.ids().map(|id| Ok((still.look(id)?.clone(), still.world_transform(id)?))).collect::<Result<_>>()?;
        Ok(BuiltScene {
            groups,
            scenery,
            ground,
            environment,
            warnings: [builder.library.import_warnings(), warnings].concat(),
        })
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
