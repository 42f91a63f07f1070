//! Makes the demo's shows. Those asked for while it runs are loaded and baked on another thread.

use std::{
    path::PathBuf,
    thread::{self, JoinHandle},
};

use throng::bake::{Baked, Baker};

use crate::{
    error::Result,
    options::{FormationChoice, Show, WorldOptions},
    world::World,
};

/// The built-in cast is a town, and a model's crowd a plaza, unless the options say otherwise.
pub fn open(mut options: WorldOptions) -> Result<World> {
    if options.input.is_none() && options.formation.is_none() && !options.plain {
        options.show.get_or_insert(Show::Town);
    } else if options.scene_file().is_none() {
        options.formation.get_or_insert(FormationChoice::Plaza);
    }
    World::new(&options)
}

pub enum Source {
    /// A model or a scene file.
    File(PathBuf),
    Show(Show),
}

pub struct Opening {
    pub name: String,
    thread: JoinHandle<Result<(World, Baked), String>>,
}

impl Opening {
    /// The options that were meant for the first input are left behind.
    pub fn start(source: Source, first: &WorldOptions, count: Option<usize>, baker: Baker) -> Result<Self> {
        let (name, input, show) = match source {
            Source::File(path) => {
                (path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(), Some(path), None)
            }
            Source::Show(show) => (if show == Show::Town { "the town" } else { "the battle" }.into(), None, Some(show)),
        };
        let (clips, scale, dress, fall, time) = Default::default();
        let mut options = WorldOptions { input, show, count, clips, scale, dress, fall, time, ..first.clone() };
        options.dress.loading = first.dress.loading.clone();
        if show.is_some() {
            (options.formation, options.plain) = (None, false);
        }
        if options.scene_file().is_some() {
            (options.count, options.formation, options.camera) = Default::default();
        }
        let thread = thread::Builder::new().spawn(move || {
            let world = open(options).map_err(|error| error.to_string())?;
            let baked = baker.bake_looks(world.members().map(|(_, member)| member.look()));
            Ok((world, baked))
        })?;
        Ok(Self { name, thread })
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Result<(World, Baked)> {
        Ok(self.thread.join().map_err(|_| format!("{}: loading it went wrong", self.name))??)
    }
}
