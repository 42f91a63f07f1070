use glam::Affine2;

use super::Image;

/// How texels are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The closest one.
    Nearest,
    /// A weighted mean of the neighbours.
    #[default]
    Linear,
}

/// What lies outside the 0 to 1 range of a texture coordinate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The image again, flipped each time.
    Mirror,
    /// The image's edge.
    Clamp,
}

/// How an image is read. The default is trilinear and repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// The filter when a texel is larger than a pixel.
    pub magnify: Filter,
    /// The filter when a texel is smaller than a pixel.
    pub minify: Filter,
    /// The filter between mipmaps, or `None` to use the full image only.
    pub mipmap: Option<Filter>,
    /// Wrapping along U, then V.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mipmap: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

/// One of a mesh's two sets of texture coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UvSet {
    /// `TEXCOORD_0`.
    #[default]
    First,
    /// `TEXCOORD_1`.
    Second,
}

/// An image, and how it lies on a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub(crate) image: Image,
    pub(crate) sampler: Sampler,
    pub(crate) uv_set: UvSet,
    pub(crate) transform: Affine2,
}

impl Texture {
    /// The image on the first UV set, with the default sampler.
    pub fn new(image: &Image) -> Self {
        Self { image: image.clone(), sampler: Sampler::default(), uv_set: UvSet::First, transform: Affine2::IDENTITY }
    }

    /// Sets the filters and wrapping.
    #[must_use]
    pub fn with_sampler(self, sampler: Sampler) -> Self {
        Self { sampler, ..self }
    }

    /// Chooses the texture coordinates.
    #[must_use]
    pub fn with_uv_set(self, uv_set: UvSet) -> Self {
        Self { uv_set, ..self }
    }

    /// Transforms the texture coordinates before the lookup.
    #[must_use]
    pub fn with_transform(self, transform: Affine2) -> Self {
        Self { transform, ..self }
    }

    /// The pixels that it shows.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// Its filters and wrapping.
    pub fn sampler(&self) -> Sampler {
        self.sampler
    }

    /// The texture coordinates that it uses.
    pub fn uv_set(&self) -> UvSet {
        self.uv_set
    }

    /// What is done to those before the lookup.
    pub fn transform(&self) -> Affine2 {
        self.transform
    }
}
