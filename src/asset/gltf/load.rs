//! The calls that load an image, and the order in which a model is read.

use std::path::Path;

use super::{
    animations, bind_pose, cached::cached, document::Document, estimate, images, materials, meshes, nodes::Hierarchy,
    pixels, vrm,
};
use crate::{
    Error, Result,
    asset::{
        Image, LoadOptions, Model,
        loading::{Budget, Files},
        stored,
    },
};

impl Image {
    /// Reads a PNG, JPEG, WebP or KTX2 file. The bytes decide the format, not the name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// As [`load`](Self::load), with other limits or confined to a folder.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        Files::with(path.as_ref(), options, |bytes, _, budget| pixels::decode_within(bytes, budget))
    }

    /// Decodes a PNG, JPEG, WebP or KTX2 file from memory, within the default limits.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        pixels::decode_within(bytes, &Budget::new(&LoadOptions::default()))
    }

    /// Reads one image of a glTF file, by its index in the file's `images`. No material need use it, unless the file
    /// has been baked.
    pub fn load_embedded(path: impl AsRef<Path>, index: usize, options: &LoadOptions) -> Result<Self> {
        Files::with(path.as_ref(), options, |bytes, files, budget| {
            if !stored::is_baked(bytes) {
                return images::read_one(&Document::open(bytes, Some(files), budget)?, index);
            }
            let model = stored::read_baked(bytes, budget)?;
            let found = model.0.numbered_images.iter().find(|(own, _)| *own == index).map(|(_, image)| image.clone());
            found.ok_or_else(|| {
                Error::invalid(format_args!("image {index}"), "a baked model has only those that its parts use")
            })
        })
    }
}

pub(crate) fn import(bytes: &[u8], files: Option<&Files<'_>>, budget: &Budget<'_>) -> Result<Model> {
    cached(bytes, files, budget, || read_model(Document::open(bytes, files, budget)?))
}

fn read_model(mut document: Document<'_>) -> Result<Model> {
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
    let (materials, numbered_images) = materials::read_materials(&document, &hierarchy)?;
    let parts = meshes::read_parts(&document, &hierarchy, &materials, &expressions)?;
    let clips = animations::read_clips(&document, &hierarchy)?;
    let mut model = Model::new(&hierarchy.skeleton, parts, clips)?;
    model.0.make_mut().dynamics = vrm::read_dynamics(&document, &hierarchy)?;
    model.0.make_mut().numbered_images = numbered_images;
    model.0.make_mut().warnings = document.into_warnings();
    Ok(model)
}
