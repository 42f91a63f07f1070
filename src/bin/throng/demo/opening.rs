//! Makes the demo's shows. Those asked for while it runs are loaded and baked on another thread.

use std::{
    path::PathBuf,
    thread::{self, JoinHandle},
};

use throng::bake::{Baked, Baker};

use crate::{
    error::Result,
    options::{FormationChoice, WorldOptions},
    world::World,
};

/// A model's crowd is a plaza unless the options say otherwise.
pub fn open(mut options: WorldOptions) -> Result<World> {
    if options.scene_file().is_none() {
        options.formation.get_or_insert(FormationChoice::Plaza);
    }
    World::new(&options)
}

pub struct Opening {
    pub name: String,
    thread: JoinHandle<Result<(World, Baked), String>>,
}

impl Opening {
    /// With no path it opens the built-in cast. The options that were meant for the first input are left behind.
    pub fn start(input: Option<PathBuf>, first: &WorldOptions, count: Option<usize>, baker: Baker) -> Result<Self> {
        let name = input.as_ref().map_or("the built-in cast".into(), |path| {
            path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
        });
        let (clips, scale, dress, fall, time) = Default::default();
        let mut options = WorldOptions { input, count, clips, scale, dress, fall, time, ..first.clone() };
        options.dress.loading = first.dress.loading.clone();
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
