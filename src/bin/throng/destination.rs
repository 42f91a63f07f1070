//! Checks the files that a command will write, so that it fails before the long work and destroys nothing.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use crate::{error::Result, loading::Loading};

/// No command writes these. One that is given as an output was meant as the input, as in `bench --csv hero.glb`.
const SOURCES: [&str; 9] = ["glb", "gltf", "vrm", "vrma", "toml", "bin", "fbx", "blend", "ktx2"];
const PICTURES: [&str; 6] = ["png", "apng", "gif", "jpg", "jpeg", "webp"];

#[derive(Clone, Copy)]
pub struct Destination<'a> {
    flag: &'static str,
    path: &'a Path,
}

impl<'a> Destination<'a> {
    pub fn picture(flag: &'static str, path: &'a Path) -> Result<Self> {
        if has_extension(path, &["throng"]) || starts_with(path, b"\x89THR") {
            return Self { flag, path }.refuse("it names a baked model; give another name for the output");
        }
        Self::unless_source(flag, path)
    }

    pub fn baked_model(flag: &'static str, path: &'a Path) -> Result<Self> {
        if has_extension(path, &PICTURES) {
            return Self { flag, path }.refuse("this writes a baked model; for a picture, use `render`");
        }
        Self::unless_source(flag, path)
    }

    fn unless_source(flag: &'static str, path: &'a Path) -> Result<Self> {
        let destination = Self { flag, path };
        if has_extension(path, &SOURCES) || starts_with(path, b"glTF") {
            return destination.refuse("it names a model or a scene; give another name for the output");
        }
        throng::check_replaceable(path).map_err(|error| format!("{flag} {error}"))?;
        Ok(destination)
    }

    /// `kind` is such as `an OBJ file`.
    pub fn text(flag: &'static str, path: &'a Path, kind: &str) -> Result<Self> {
        if has_extension(path, &PICTURES) {
            return Self { flag, path }.refuse(&format!("this writes {kind}; for a picture, use `render`"));
        }
        Self::picture(flag, path)
    }

    /// Call it once everything is loaded, since a model or a scene names more files.
    pub fn check_against(self, loading: &Loading) -> Result<()> {
        let is_input = self.real().is_some_and(|real| loading.inputs.paths().contains(&real));
        if is_input { self.refuse("it is one of the files that are read; give another name") } else { Ok(()) }
    }

    pub fn check_apart_from(self, other: Self) -> Result<()> {
        let is_same = self.real().is_some_and(|real| Some(real) == other.real());
        if is_same { self.refuse(&format!("{} writes the same file", other.flag)) } else { Ok(()) }
    }

    pub fn write(self, bytes: impl AsRef<[u8]>) -> Result<()> {
        Ok(throng::replace_file(self.path, bytes.as_ref())?)
    }

    /// With every link resolved, whether it exists or not.
    fn real(self) -> Option<PathBuf> {
        let in_folder =
            || Some(Path::new(".").join(self.path.parent()?).canonicalize().ok()?.join(self.path.file_name()?));
        self.path.canonicalize().ok().or_else(in_folder)
    }

    fn refuse<T>(self, cause: &str) -> Result<T> {
        Err(format!("{} {}: {cause}", self.flag, self.path.display()).into())
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|one| own.eq_ignore_ascii_case(one)))
}

fn starts_with(path: &Path, wanted: &[u8; 4]) -> bool {
    let mut magic = [0; 4];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *wanted
}
