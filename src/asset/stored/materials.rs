use std::collections::BTreeMap;

use glam::Affine2;
use serde::{Deserialize, Serialize};

use super::table::at;
use crate::{
    Error, Result,
    asset::{
        AlphaMode, BlockFamily, Color, Filter, Image, ImageCodec, ImageForm, Material, MaterialBuilder, Mipmaps,
        Sampler, Texture, Toon, Usage, UvSet, Wrap, image::check_size, loading::Budget,
    },
    binary::Array,
    error::ensure,
};

const FILTERS: [Filter; 2] = [Filter::Nearest, Filter::Linear];
const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp];

#[derive(Serialize, Deserialize)]
pub(super) struct StoredImage {
    size: [u32; 2],
    form: StoredForm,
}

#[derive(Serialize, Deserialize)]
enum StoredForm {
    Baked(BTreeMap<Usage, Mipmaps>),
    Rgba(Array<u8>),
    /// Only in the cache.
    File(Array<u8>),
}

impl StoredImage {
    pub fn of(image: &Image, baked: Option<BTreeMap<Usage, Mipmaps>>) -> Self {
        let form = baked.map_or_else(
            || match &image.0.form {
                ImageForm::Baked(all) => StoredForm::Baked(all.clone()),
                ImageForm::Rgba(pixels) => StoredForm::Rgba(Array(pixels.clone())),
                ImageForm::File(bytes, _) => StoredForm::File(Array(bytes.clone())),
            },
            StoredForm::Baked,
        );
        Self { size: image.size(), form }
    }

    pub fn restore(self, budget: &Budget<'_>, codec: Option<&'static ImageCodec>) -> Result<Image> {
        let Self { size, form } = self;
        check_size(size)?;
        budget.reserve(u64::from(size[0]) * u64::from(size[1]), 4)?;
        match (form, codec) {
            (StoredForm::Baked(all), _) => {
                let is_usable = |one: &Mipmaps| one.is_whole(size) && one.suits(Some(BlockFamily::Bc));
                ensure!(!all.is_empty() && all.values().all(is_usable), "mipmaps", "they do not fit the image");
                Ok(Image::in_form(size, ImageForm::Baked(all)))
            }
            (StoredForm::Rgba(pixels), _) => Image::new(size, pixels.0),
            (StoredForm::File(bytes), Some(codec)) => Ok(Image::in_form(size, ImageForm::File(bytes.0, codec))),
            (StoredForm::File(_), None) => Err(Error::invalid("mipmaps", "there are none")),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredMaterial {
    name: String,
    base_color: [f32; 4],
    metallic: f32,
    roughness: f32,
    emissive: [f32; 4],
    normal_scale: f32,
    occlusion_strength: f32,
    alpha: StoredAlpha,
    double_sided: bool,
    unlit: bool,
    /// The shade colour, the shift and the sharpness.
    toon: Option<([f32; 4], f32, f32)>,
    /// In the order of `TextureSlot::ALL`.
    textures: [Option<StoredTexture>; 6],
}

#[derive(Serialize, Deserialize)]
enum StoredAlpha {
    Opaque,
    Cutout(f32),
    Blended,
}

#[derive(Serialize, Deserialize)]
struct StoredTexture {
    image: usize,
    /// Whether each filter is linear.
    magnify: bool,
    minify: bool,
    mipmap: Option<bool>,
    wrap: [usize; 2],
    is_on_second_set: bool,
    transform: Affine2,
}

impl StoredMaterial {
    pub fn of(material: &Material, mut place_of: impl FnMut(&Image) -> usize) -> Self {
        let settings = material.to_builder();
        let mut texture = |Texture { image, sampler, uv_set, transform }| StoredTexture {
            image: place_of(&image),
            magnify: sampler.magnify == Filter::Linear,
            minify: sampler.minify == Filter::Linear,
            mipmap: sampler.mipmap.map(|filter| filter == Filter::Linear),
            wrap: sampler.wrap.map(|wrap| WRAPS.iter().take_while(|&&other| other != wrap).count()),
            is_on_second_set: uv_set == UvSet::Second,
            transform,
        };
        Self {
            name: settings.name,
            base_color: settings.base_color.to_linear(),
            metallic: settings.metallic,
            roughness: settings.roughness,
            emissive: settings.emissive.to_linear(),
            normal_scale: settings.normal_scale,
            occlusion_strength: settings.occlusion_strength,
            alpha: match settings.alpha_mode {
                AlphaMode::Opaque => StoredAlpha::Opaque,
                AlphaMode::Cutout(cutoff) => StoredAlpha::Cutout(cutoff),
                AlphaMode::Blended => StoredAlpha::Blended,
            },
            double_sided: settings.double_sided,
            unlit: settings.unlit,
            toon: settings.toon.map(|toon| (toon.shade_color.to_linear(), toon.shift, toon.sharpness)),
            textures: settings.textures.map(|slot| slot.map(&mut texture)),
        }
    }

    pub fn restore(self, images: &[Image]) -> Result<Material> {
        let mut builder = MaterialBuilder {
            id: Default::default(),
            name: self.name,
            base_color: Color::from_linear(self.base_color),
            metallic: self.metallic,
            roughness: self.roughness,
            emissive: Color::from_linear(self.emissive),
            normal_scale: self.normal_scale,
            occlusion_strength: self.occlusion_strength,
            alpha_mode: match self.alpha {
                StoredAlpha::Opaque => AlphaMode::Opaque,
                StoredAlpha::Cutout(cutoff) => AlphaMode::Cutout(cutoff),
                StoredAlpha::Blended => AlphaMode::Blended,
            },
            double_sided: self.double_sided,
            unlit: self.unlit,
            toon: (self.toon).map(|(shade, shift, sharpness)| Toon {
                shade_color: Color::from_linear(shade),
                shift,
                sharpness,
            }),
            textures: Default::default(),
        };
        for (slot, stored) in builder.textures.iter_mut().zip(self.textures) {
            *slot = stored.map(|stored| stored.restore(images)).transpose()?;
        }
        builder.build()
    }
}

impl StoredTexture {
    fn restore(self, images: &[Image]) -> Result<Texture> {
        let filter = |is_linear: bool| FILTERS[usize::from(is_linear)];
        let wrap = [*at(&WRAPS, self.wrap[0], "wrap mode")?, *at(&WRAPS, self.wrap[1], "wrap mode")?];
        let (magnify, minify, mipmap) = (filter(self.magnify), filter(self.minify), self.mipmap.map(filter));
        Ok(Texture {
            image: at(images, self.image, "image")?.clone(),
            sampler: Sampler { magnify, minify, mipmap, wrap },
            uv_set: if self.is_on_second_set { UvSet::Second } else { UvSet::First },
            transform: self.transform,
        })
    }
}
