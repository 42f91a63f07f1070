//! A library's settings, and what it keeps.

use std::{
    collections::HashMap,
    fmt,
    path::{Path, PathBuf},
};

use super::cache::Cache;
use crate::{
    Error, Result,
    asset::{Confinement, Image, LoadOptions, Material, Model, Part, Skeleton, Warning},
    error::ensure,
    look::{Look, asset_path},
    rig::HumanBone,
};

pub(super) const PERSON: &str = "builtin:person";

/// How many unused files of each kind, and how many unused looks, are kept in case they are asked for again.
const SPARE_FILES: usize = 4;
const SPARE_LOOKS: usize = 128;

/// A skeleton and the corrections to its bone map.
type RigKey = (Skeleton, Vec<(HumanBone, Option<String>)>);

/// The models, images and materials of an asset folder, and the looks made from them.
///
/// Each file is read the first time that it is needed, and kept while anything made from it is held. Of the rest,
/// only the few that were asked for last are kept. No path leaves the folder, even through a link, so recipes from the
/// network are safe to give to it.
///
/// ```
/// # use throng::{Recipe, scene::Library};
/// let mut library = Library::new(".")?;
/// let recipe: Recipe = "look1|Bodies/absent.glb||Honey,Navy,Slate,Brown".parse()?;
/// let (look, warnings) = library.look(&recipe)?;
/// assert_eq!(look.skeleton(), throng::builtin::person().skeleton());
/// assert_eq!(warnings.len(), 1);
/// # Ok::<(), throng::Error>(())
/// ```
pub struct Library {
    pub(super) folder: PathBuf,
    pub(super) options: LoadOptions,
    pub(super) body_folder: Option<String>,
    pub(super) mannequin: String,
    pub(super) named_models: HashMap<String, String>,
    /// Whether what a model names must be in the folder, and not just where the options allow.
    pub(super) confines_models: bool,
    pub(super) models: Cache<PathBuf, Model>,
    pub(super) images: Cache<(PathBuf, Option<usize>), Image>,
    pub(super) materials: Cache<PathBuf, Material>,
    pub(super) bare_looks: Cache<RigKey, Look>,
    /// By the attachment's text form. Each holds the model that it came from, which keeps that in use.
    pub(super) attached: Cache<(Skeleton, String), (Model, Vec<Part>)>,
    /// By the body that is shown and the recipe's text form.
    pub(super) looks: Cache<(Model, String), Look>,
}

impl Library {
    /// A library for a folder, which must exist. It reads nothing yet.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref().canonicalize().map_err(|cause| Error::io(folder.as_ref(), cause))?;
        ensure!(folder.is_dir(), folder.display(), "it is not a folder");
        Ok(Self {
            folder,
            options: LoadOptions::default(),
            body_folder: None,
            mannequin: PERSON.into(),
            named_models: HashMap::new(),
            confines_models: true,
            models: Cache::new(SPARE_FILES, |model| {
                let has_clips_in_use = model.clips().iter().any(|clip| clip.0.is_held_elsewhere());
                model.0.is_held_elsewhere() || are_in_use(model.parts()) || has_clips_in_use
            }),
            images: Cache::new(SPARE_FILES, |image| image.0.is_held_elsewhere()),
            materials: Cache::new(SPARE_FILES, |material| material.0.is_held_elsewhere()),
            // A rig cannot say who holds it. One that is dropped is only worked out again.
            bare_looks: Cache::new(SPARE_LOOKS, |_| false),
            attached: Cache::new(SPARE_LOOKS, |(_, parts)| are_in_use(parts)),
            looks: Cache::new(SPARE_LOOKS, |look| look.0.is_held_elsewhere()),
        })
    }

    /// For building one scene: it keeps every file, and a model may name what it could if it were loaded alone.
    pub(in crate::scene) fn of_scene(folder: &Path, options: &LoadOptions) -> Result<Self> {
        let mut library = Self { confines_models: false, ..Self::new(folder)?.with_options(options)? };
        library.models.keep_all();
        library.images.keep_all();
        library.materials.keep_all();
        Ok(library)
    }

    /// Sets the limits for each file that it reads from now on.
    pub fn with_options(self, options: &LoadOptions) -> Result<Self> {
        Confinement::of(options)?.resolve(&self.folder)?;
        Ok(Self { options: options.clone(), ..self })
    }

    /// Names the folder, within the asset folder, that [`bodies`](Self::bodies) scans. It need not exist.
    ///
    /// A body from it keeps its own textures: an outfit covers only those of its parts that the recipe names.
    pub fn with_body_folder(mut self, path: &str) -> Result<Self> {
        self.body_folder = Some(asset_path::file(path)?);
        self.looks.clear();
        Ok(self)
    }

    /// Lets go at once of every file that nothing uses, as at the end of a level. It is read again if it is needed.
    pub fn release_unused(&mut self) {
        self.release_unused_looks();
        self.bare_looks.release_unused();
        self.materials.release_unused();
        self.models.release_unused();
        self.images.release_unused();
    }

    /// Call it before a file is read.
    pub(super) fn make_room(&mut self) {
        if self.models.is_full() || self.images.is_full() || self.materials.is_full() {
            self.release_unused_looks();
            self.materials.trim();
            self.models.trim();
            self.images.trim();
        }
    }

    /// A look that is kept here would keep its files in use.
    fn release_unused_looks(&mut self) {
        self.looks.release_unused();
        self.attached.release_unused();
    }

    /// What the importer skipped or replaced in the models that were read.
    pub(in crate::scene) fn import_warnings(&self) -> Vec<Warning> {
        let mut models: Vec<_> = self.models.iter().collect();
        models.sort_by_key(|(path, _)| *path);
        let warnings = models.into_iter().flat_map(|(path, model)| {
            model.warnings().iter().map(move |warning| Warning(format!("{}: {warning}", path.display())))
        });
        warnings.collect()
    }
}

fn are_in_use(parts: &[Part]) -> bool {
    parts.iter().any(|part| part.0.is_held_elsewhere())
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library").field("folder", &self.folder).finish_non_exhaustive()
    }
}
