use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use crate::{DiskCache, asset::Shared};

/// What one load may open and how much it may take.
///
/// The default limits are far above any real character. A file that is past one is refused before its meshes, clips
/// and images are decoded, and the error names the method that raises the limit.
///
/// ```no_run
/// use throng::{LoadOptions, Model};
///
/// let options = LoadOptions::default().confine_to("uploads/17").max_decoded_bytes(256 << 20);
/// let model = Model::load_with("uploads/17/avatar.gltf", &options)?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct LoadOptions {
    pub(crate) confinement: Option<PathBuf>,
    pub(crate) allowed_folders: Vec<PathBuf>,
    pub(crate) inputs: Option<InputFiles>,
    pub(crate) cache: Option<DiskCache>,
    pub(crate) max_file_bytes: u64,
    pub(crate) max_decoded_bytes: u64,
    pub(crate) max_elements: u64,
    pub(crate) max_parts: u64,
    pub(crate) max_triangles: u64,
    pub(crate) max_depth: u64,
    pub(crate) max_text_bytes: u64,
    pub(crate) max_groups: u64,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            confinement: None,
            allowed_folders: Vec::new(),
            inputs: None,
            cache: None,
            max_file_bytes: 1 << 30,
            max_decoded_bytes: 4 << 30,
            max_elements: 2_000_000,
            max_parts: 65_536,
            max_triangles: 32_000_000,
            max_depth: 512,
            max_text_bytes: 64 << 20,
            max_groups: 1 << 20,
        }
    }
}

impl LoadOptions {
    /// Lets a model name buffers and images inside this folder too. Call it again for more folders.
    ///
    /// By default a buffer must be inside the model's own folder, and an image inside that or the folder above.
    pub fn allow_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.allowed_folders.push(folder.into());
        self
    }

    /// Opens nothing outside this folder, wherever `..`, absolute paths and symbolic links lead.
    ///
    /// The file that is loaded must be inside it too, and may name any other file there. One outside counts as missing,
    /// whatever [`allow_folder`](Self::allow_folder) says.
    pub fn confine_to(self, folder: impl Into<PathBuf>) -> Self {
        Self { confinement: Some(folder.into()), ..self }
    }

    /// Adds to `inputs` each file that is loaded, and each that such a file names.
    pub fn record_inputs(self, inputs: &InputFiles) -> Self {
        Self { inputs: Some(inputs.clone()), ..self }
    }

    /// Keeps each imported model in this cache, and takes it from there while its files hold the same bytes.
    pub fn cache(self, cache: &DiskCache) -> Self {
        Self { cache: Some(cache.clone()), ..self }
    }

    /// Limits the size of the file together with the files that it names. The default is 1 GiB.
    pub fn max_file_bytes(self, max_file_bytes: u64) -> Self {
        Self { max_file_bytes, ..self }
    }

    /// Limits the estimated memory for the JSON, meshes, clips and images once decoded. The default is 4 GiB.
    pub fn max_decoded_bytes(self, max_decoded_bytes: u64) -> Self {
        Self { max_decoded_bytes, ..self }
    }

    /// Limits the JSON objects: nodes, accessors, channels and all the rest. The default is 2,000,000.
    pub fn max_elements(self, max_elements: u64) -> Self {
        Self { max_elements, ..self }
    }

    /// Limits the parts: one for each primitive of each mesh node. The default is 65,536.
    pub fn max_parts(self, max_parts: u64) -> Self {
        Self { max_parts, ..self }
    }

    /// Limits the triangles of all parts, so a mesh counts once for each node that uses it. The default is 32,000,000.
    pub fn max_triangles(self, max_triangles: u64) -> Self {
        Self { max_triangles, ..self }
    }

    /// Limits how deeply nodes nest. The default is 512, and no [`Skeleton`](crate::Skeleton) is deeper than 1,024.
    pub fn max_depth(self, max_depth: u64) -> Self {
        Self { max_depth, ..self }
    }

    /// Limits the size of a scene or material file. The default is 64 MiB.
    pub fn max_text_bytes(self, max_text_bytes: u64) -> Self {
        Self { max_text_bytes, ..self }
    }

    /// Limits the groups in a scene file. The default is 1,048,576.
    pub fn max_groups(self, max_groups: u64) -> Self {
        Self { max_groups, ..self }
    }

    /// Those that an import is held to.
    pub(crate) fn limits(&self) -> [u64; 5] {
        [self.max_decoded_bytes, self.max_elements, self.max_parts, self.max_triangles, self.max_depth]
    }

    pub(crate) fn note_input(&self, real: &Path) {
        if let Some(inputs) = &self.inputs {
            inputs.0.lock().unwrap_or_else(PoisonError::into_inner).insert(real.into());
        }
    }
}

/// The files that some loads depend on, to watch them or to keep from writing over them. Clones share one list.
///
/// See [`LoadOptions::record_inputs`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputFiles(Shared<Mutex<BTreeSet<PathBuf>>>);

impl InputFiles {
    /// The paths so far, sorted, with every link resolved.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}

impl Default for InputFiles {
    fn default() -> Self {
        Self(Shared::new(Mutex::default()))
    }
}
