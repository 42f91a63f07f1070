use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{
    clips::StoredClip,
    dynamics::StoredDynamics,
    materials::{StoredImage, StoredMaterial},
    meshes::{Outputs, StoredMesh, StoredSkin},
    skeleton::StoredSkeleton,
    table::{Table, at, restore_all},
};
use crate::{
    Result,
    asset::{
        Clip, Image, ImageCodec, Material, Mesh, Mipmaps, Model, Part, Shared, Usage, Warning, loading::Budget,
        part::PartData,
    },
    error::ensure,
};

/// What goes into a baked file beside the model.
#[derive(Default)]
pub(crate) struct BakedOutputs {
    pub meshes: HashMap<Mesh, Outputs>,
    pub clips: HashMap<Clip, Outputs>,
    /// They take the place of the images.
    pub images: HashMap<Image, BTreeMap<Usage, Mipmaps>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredModel {
    skeleton: StoredSkeleton,
    images: Vec<StoredImage>,
    /// The index of an image in the source's file, with its place here.
    image_numbers: Vec<(usize, usize)>,
    materials: Vec<StoredMaterial>,
    meshes: Vec<StoredMesh>,
    skins: Vec<StoredSkin>,
    /// Lists of variants' names, each with a material.
    variants: Vec<Vec<(Arc<str>, usize)>>,
    variant_names: Vec<Arc<[Arc<str>]>>,
    parts: Vec<StoredPart>,
    clips: Vec<StoredClip>,
    dynamics: StoredDynamics,
    warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredPart {
    name: String,
    skin: usize,
    surface: usize,
    material: usize,
    variants: usize,
    variant_names: usize,
    is_hidden: bool,
}

impl StoredModel {
    pub fn of(model: &Model, mut baked: BakedOutputs) -> Self {
        let (mut images, mut materials, mut skins) = (Table::new(), Table::new(), Table::new());
        let (mut variants, mut variant_names) = (Table::new(), Table::new());
        // The order in which meshes were built is that of their draws.
        let meshes: BTreeMap<_, _> = model.parts().iter().map(|part| (part.mesh().0.serial, part.mesh())).collect();
        let meshes: Vec<_> = meshes.into_values().collect();
        let mut image =
            |image: &Image| images.place(image.clone(), || StoredImage::of(image, baked.images.remove(image)));
        let mut material = |one: &Material| materials.place(one.clone(), || StoredMaterial::of(one, &mut image));
        let part = |Part(part): &Part| {
            let mesh = meshes.partition_point(|mesh| mesh.0.serial < part.skin.mesh.0.serial);
            let listed = || part.variants.iter().map(|(name, one)| (name.clone(), material(one))).collect();
            StoredPart {
                name: part.name.clone(),
                skin: skins.place(part.skin.clone(), || StoredSkin::of(&part.skin, mesh)),
                surface: part.surface,
                variants: variants.place(part.variants.as_ptr(), listed),
                variant_names: variant_names.place(part.variant_names.as_ptr(), || part.variant_names.clone()),
                material: material(&part.material),
                is_hidden: part.is_hidden,
            }
        };
        let parts = model.parts().iter().map(part).collect();
        let mesh = |mesh: &Mesh| StoredMesh::of(mesh, baked.meshes.remove(mesh).unwrap_or_default());
        let clip = |clip: &Clip| StoredClip::of(clip, baked.clips.remove(clip).unwrap_or_default());
        Self {
            skeleton: StoredSkeleton::of(model.skeleton()),
            image_numbers: (model.0.numbered_images.iter())
                .filter_map(|(number, image)| Some((*number, images.find(image)?)))
                .collect(),
            images: images.items,
            materials: materials.items,
            meshes: meshes.into_iter().map(mesh).collect(),
            skins: skins.items,
            variants: variants.items,
            variant_names: variant_names.items,
            parts,
            clips: model.clips().iter().map(clip).collect(),
            dynamics: StoredDynamics::of(model.dynamics()),
            warnings: model.warnings().iter().map(|warning| warning.0.clone()).collect(),
        }
    }

    /// With no `codec`, image files are refused.
    pub fn restore(self, budget: &Budget<'_>, codec: Option<&'static ImageCodec>) -> Result<Model> {
        let (options, part_count) = (budget.options, self.parts.len());
        budget.check("parts", part_count as u64, options.max_parts, "max_parts")?;
        let skeleton = self.skeleton.restore()?;
        let mut depths: Vec<u64> = Vec::new();
        skeleton.list().iter().for_each(|bone| depths.push(bone.parent.map_or(1, |parent| depths[parent.index()] + 1)));
        budget.check("levels of nodes", depths.into_iter().max().unwrap_or(0), options.max_depth, "max_depth")?;
        let images = restore_all(self.images, "image", |image| image.restore(budget, codec))?;
        let materials = restore_all(self.materials, "material", |material| material.restore(&images))?;
        let meshes = restore_all(self.meshes, "mesh", StoredMesh::restore)?;
        let skins = restore_all(self.skins, "skin", |skin| skin.restore(&skeleton, &meshes, part_count))?;
        let material = |place: usize| at(&materials, place, "material").cloned();
        let variants: Vec<Arc<[_]>> = restore_all(self.variants, "variant list", |list| {
            list.into_iter().map(|(name, place)| Ok((name, material(place)?))).collect()
        })?;
        let parts = restore_all(self.parts, "part", |part| {
            let skin = at(&skins, part.skin, "skin")?.clone();
            at(&skin.mesh.0.surfaces, part.surface, "surface")?;
            Ok(Part(Shared::new(PartData {
                name: part.name,
                skin,
                surface: part.surface,
                material: material(part.material)?,
                variants: at(&variants, part.variants, "variant list")?.clone(),
                variant_names: at(&self.variant_names, part.variant_names, "variant list")?.clone(),
                is_hidden: part.is_hidden,
            })))
        })?;
        let triangles = parts.iter().map(|part| part.indices().len() as u64 / 3).sum();
        budget.check("triangles", triangles, options.max_triangles, "max_triangles")?;
        let clips = restore_all(self.clips, "clip", |clip| clip.restore(&skeleton, budget))?;
        ensure!(
            !self.warnings.iter().any(|text| text.contains(char::is_control)),
            "warnings",
            "they are not plain text"
        );

        let mut model = Model::new(&skeleton, parts, clips)?;
        model.0.make_mut().dynamics = self.dynamics.restore(&skeleton)?;
        model.0.make_mut().numbered_images = restore_all(self.image_numbers, "image number", |(number, place)| {
            Ok((number, at(&images, place, "image")?.clone()))
        })?;
        model.0.make_mut().warnings = self.warnings.into_iter().map(Warning).collect();
        Ok(model)
    }
}
