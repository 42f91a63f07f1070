//! The calls that load a model or an image, and the order in which a model is read.

use std::path::Path;

use super::{
    LoadOptions, animations, bind_pose, budget::Budget, document::Document, estimate, files::Files, images, materials,
    meshes, nodes::Hierarchy, pixels, vrm,
};
use crate::{
    Result,
    asset::{Image, Model},
};

impl Model {
    /// Reads a `.glb`, `.gltf`, `.vrm` or `.vrma` file, with the buffers and images that it names.
    ///
    /// A buffer must be inside the model's folder, and an image inside that or the folder above. See
    /// [`LoadOptions::allow_folder`] to open more, and [`LoadOptions::confine_to`] for less.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// As [`load`](Self::load), with other limits or confined to a folder.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        with_file(path.as_ref(), options, |bytes, files, budget| import(Document::open(bytes, Some(files), budget)?))
    }

    /// Reads a glTF file from memory. It opens no file, so its buffers and images must be embedded.
    pub fn from_gltf(bytes: &[u8]) -> Result<Self> {
        Self::from_gltf_with(bytes, &LoadOptions::default())
    }

    /// As [`from_gltf`](Self::from_gltf), with other limits.
    pub fn from_gltf_with(bytes: &[u8], options: &LoadOptions) -> Result<Self> {
        let budget = Budget::new(options);
        budget.read(bytes.len() as u64)?;
        import(Document::open(bytes, None, &budget)?)
    }
}

impl Image {
    /// Reads a PNG, JPEG, WebP or KTX2 file. The bytes decide the format, not the name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// As [`load`](Self::load), with other limits or confined to a folder.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        with_file(path.as_ref(), options, |bytes, _, budget| pixels::decode_within(bytes, budget))
    }

    /// Decodes a PNG, JPEG, WebP or KTX2 file from memory, within the default limits.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        pixels::decode_within(bytes, &Budget::new(&LoadOptions::default()))
    }

    /// Reads one image of a glTF file, by its index in the file's `images`. No material need use it.
    pub fn load_embedded(path: impl AsRef<Path>, index: usize, options: &LoadOptions) -> Result<Self> {
        with_file(path.as_ref(), options, |bytes, files, budget| {
            images::read_one(&Document::open(bytes, Some(files), budget)?, index)
        })
    }
}

fn with_file<T>(
    path: &Path,
    options: &LoadOptions,
    parse: impl FnOnce(&[u8], &Files<'_>, &Budget<'_>) -> Result<T>,
) -> Result<T> {
    let budget = Budget::new(options);
    let (files, bytes) = Files::open(path, &budget)?;
    parse(&bytes, &files, &budget).map_err(|error| error.in_file(path))
}

fn import(mut document: Document<'_>) -> Result<Model> {
    let mut hierarchy = Hierarchy::read(&document)?;
    estimate::reserve(&document, &hierarchy)?;
    let mut skeleton = hierarchy.skeleton.to_builder();
    skeleton.hints.roles = vrm::humanoid_roles(&document, &hierarchy);
    // A VRM's nodes are its T-pose by definition.
    if skeleton.hints.roles.is_empty() {
        skeleton.hints.bind_pose = bind_pose::read(&document, &hierarchy)?;
    }
    hierarchy.skeleton = skeleton.build()?;

    let expressions = vrm::Expressions::read(&mut document, &hierarchy);
    let materials = materials::read_materials(&document, &hierarchy)?;
    let parts = meshes::read_parts(&document, &hierarchy, &materials, &expressions)?;
    let clips = animations::read_clips(&document, &hierarchy)?;
    let mut model = Model::new(&hierarchy.skeleton, parts, clips)?;
    model.0.make_mut().dynamics = vrm::read_dynamics(&document, &hierarchy)?;
    model.0.make_mut().warnings = document.into_warnings();
    Ok(model)
}
