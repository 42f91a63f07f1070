//! The files of an asset folder, each read once.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::{Library, state::PERSON};
use crate::{
    Error, Result,
    asset::{Confinement, Environment, Image, LoadOptions, Material, Model},
    builtin,
    look::asset_path::{self, BUILTIN_PREFIX},
    scene::disk,
};

const BUILTINS: [(&str, Builtin); 6] = [
    (PERSON, builtin::person),
    ("builtin:brute", builtin::brute),
    ("builtin:animal", builtin::animal),
    ("builtin:soldier", builtin::soldier),
    ("builtin:house", builtin::house),
    ("builtin:tree", builtin::tree),
];
const MODEL_EXTENSIONS: [&str; 4] = ["glb", "gltf", "vrm", "throng"];
const MAX_SCAN_DEPTH: usize = 8;

type Builtin = fn() -> Model;

/// A file, with options that say which folder the files that it refers to must stay in.
struct AssetFile {
    path: PathBuf,
    options: LoadOptions,
}

impl AssetFile {
    fn model(&self) -> Result<Model> {
        Model::load_with(&self.path, &self.options)
    }

    fn image(&self) -> Result<Image> {
        Image::load_with(&self.path, &self.options)
    }

    fn embedded_image(&self, index: usize) -> Result<Image> {
        Image::load_embedded(&self.path, index, &self.options)
    }
}

impl Library {
    /// A model in the folder, or one of [`builtin`], such as `builtin:person`.
    pub fn model(&mut self, path: &str) -> Result<Model> {
        let path = self.true_name(&asset_path::model(path)?).to_owned();
        if let Some((_, build)) = BUILTINS.iter().find(|(name, _)| *name == path) {
            return Ok(build());
        }
        let file = self.model_file(&path)?;
        if let Some(model) = self.models.get(&file.path) {
            return Ok(model);
        }
        self.make_room();
        let model = file.model()?;
        Ok(self.models.insert(file.path, model))
    }

    /// A PNG, JPEG, WebP or KTX2 file, or a model's own image by its glTF index, as in `Models/hero.glb#image2`.
    pub fn image(&mut self, path: &str) -> Result<Image> {
        let embedded = path.rsplit_once("#image").and_then(|(model, index)| Some((model, index.parse().ok()?)));
        let file = match embedded {
            Some((model, _)) => self.model_file(model)?,
            None => self.in_folder(disk::locate(&self.folder, path)?),
        };
        let key = (file.path.clone(), embedded.map(|(_, index)| index));
        if let Some(image) = self.images.get(&key) {
            return Ok(image);
        }
        self.make_room();
        let image = key.1.map_or_else(|| file.image(), |index| file.embedded_image(index))?;
        Ok(self.images.insert(key, image))
    }

    /// A Radiance `.hdr` file. It is read at each call.
    pub fn environment(&self, path: &str) -> Result<Environment> {
        let file = self.in_folder(disk::locate(&self.folder, path)?);
        Environment::load_with(&file.path, &file.options)
    }

    /// A material file. The paths in it are relative to the asset folder.
    pub fn material(&mut self, path: &str) -> Result<Material> {
        let file = disk::locate(&self.folder, path)?;
        if let Some(material) = self.materials.get(&file) {
            return Ok(material);
        }
        self.make_room();
        let (bytes, options) = (disk::read(&file, &self.options)?, self.options.clone());
        let material = Material::from_toml_with(&bytes, &options, |image| self.image(image))
            .map_err(|error| error.in_file(&file))?;
        Ok(self.materials.insert(file, material))
    }

    /// The paths of the models in and below the [body folder](Self::with_body_folder), sorted. It loads none of them.
    pub fn bodies(&self) -> Result<Vec<String>> {
        let (mut bodies, mut visited) = (Vec::new(), Vec::new());
        let mut pending: Vec<_> = self.body_folder.iter().map(|folder| (folder.clone(), 0)).collect();
        while let Some((path, depth)) = pending.pop() {
            // What is absent, or cannot be named in a recipe, is no choice.
            let Ok(real) = disk::locate(&self.folder, &path) else { continue };
            let extension = path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
            if real.is_file() && extension.is_some_and(|extension| MODEL_EXTENSIONS.contains(&extension.as_str())) {
                bodies.push(path);
            } else if real.is_dir() && depth < MAX_SCAN_DEPTH && !visited.contains(&real) {
                let names = visible_names(&real).map_err(|cause| Error::io(&real, cause))?;
                pending.extend(names.iter().rev().map(|name| (format!("{path}/{name}"), depth + 1)));
                visited.push(real);
            }
        }
        bodies.sort();
        Ok(bodies)
    }

    fn in_folder(&self, path: PathBuf) -> AssetFile {
        let options = self.options.clone();
        AssetFile { path, options: if self.confines_models { options.confine_to(&self.folder) } else { options } }
    }

    fn model_file(&self, path: &str) -> Result<AssetFile> {
        if let Some(named) = self.named_models.get(path) {
            let path = Confinement::of(&self.options)?.find(&self.folder, Path::new(named));
            let path = path.map_err(|cause| Error::io(&self.folder.join(named), cause))?;
            return Ok(AssetFile { path, options: self.options.clone() });
        }
        let known = BUILTINS.iter().map(|(name, _)| *name).chain(self.named_models.keys().map(String::as_str));
        if path.starts_with(BUILTIN_PREFIX) {
            return Err(Error::unknown("model", path, known));
        }
        match disk::locate(&self.folder, path) {
            Err(error) if is_absent(&error) && !path.contains('.') => Err(Error::unknown("model", path, known)),
            located => Ok(self.in_folder(located?)),
        }
    }

    /// Lets a scene's looks call a model anywhere on the machine by a name.
    pub(in crate::scene) fn name_model(&mut self, name: &str, path: &str) {
        self.named_models.insert(name.into(), path.into());
    }

    /// A built-in model's own name in place of the one that a scene gave it.
    pub(super) fn true_name<'a>(&'a self, path: &'a str) -> &'a str {
        self.named_models.get(path).filter(|named| named.starts_with(BUILTIN_PREFIX)).map_or(path, String::as_str)
    }
}

/// Whether a model failed to open only because this machine does not have it.
pub(super) fn is_absent(error: &Error) -> bool {
    match error {
        Error::Io { cause, .. } => matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory),
        other => matches!(other, Error::UnknownName { kind: "model", .. }),
    }
}

/// Leaves out dot files, such as the `._hero.glb` that macOS puts beside `hero.glb`.
fn visible_names(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.extend(entry?.file_name().into_string().ok().filter(|name| !name.starts_with('.')));
    }
    names.sort();
    Ok(names)
}
