//! glTF import. The `gltf` crate supplies the JSON types only: its readers and its validation panic on bad files.

mod accessor;
mod animations;
mod container;
mod document;
mod materials;
mod meshes;
mod nodes;
mod uri;

use std::path::Path;

use self::{document::Document, nodes::Hierarchy};
use super::Model;
use crate::{Error, Result};

impl Model {
    /// Reads a `.glb`, `.gltf` or `.vrm` file, with the buffers and images beside it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = uri::read_file(path).map_err(|cause| Error::io(path, cause))?;
        import(&bytes, Some(path.parent().unwrap_or(Path::new("")))).map_err(|error| error.in_file(path))
    }

    /// Reads a glTF file from memory. It opens no file, so its buffers and images must be embedded.
    pub fn from_gltf(bytes: &[u8]) -> Result<Self> {
        import(bytes, None)
    }
}

fn import(bytes: &[u8], folder: Option<&Path>) -> Result<Model> {
    let document = Document::open(bytes, folder)?;
    let hierarchy = Hierarchy::read(&document)?;
    let parts = meshes::read_parts(&document, &hierarchy)?;
    let clips = animations::read_clips(&document, &hierarchy)?;
    let mut model = Model::new(&hierarchy.skeleton, parts, clips)?;
    model.0.make_mut().warnings = document.into_warnings();
    Ok(model)
}
