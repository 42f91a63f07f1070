//! Validated, immutable skeletons, meshes, materials and clips.
//!
//! A [`Model`] is a [`Skeleton`] with its [`Part`]s and [`Clip`]s. A part is a [`Mesh`] and a [`Material`], skinned to
//! the skeleton or fixed to one bone. [`Model::load`] reads one from a baked, glTF or VRM file. To make
//! one in code, start from [`Skeleton::builder`], [`Mesh::builder`], [`Material::builder`] and [`Clip::builder`].
//!
//! Each is checked once, when it is built, and is then a cheap handle: a clone shares the data, and two are equal when
//! one is a clone of the other.
#![forbid(unsafe_code)]

mod bounds;
mod clip;
mod color;
mod dynamics;
mod environment;
#[cfg(feature = "gltf")]
mod gltf;
mod image;
mod lists;
mod load;
mod loading;
mod material;
mod mesh;
mod mipmaps;
mod model;
mod morph;
mod part;
mod prebaked;
mod shared;
mod skeleton;
mod stored;
mod texture;
mod transform;

pub use bounds::Bounds;
pub use clip::{Clip, ClipBuilder, Keys};
pub(crate) use clip::{ClipData, Interpolation, Track};
pub use color::Color;
pub use dynamics::{Collider, ColliderShape, Constraint, ConstraintKind, Dynamics, Spring, SpringJoint};
pub use environment::Environment;
pub use image::Image;
pub(crate) use image::{ImageCodec, ImageData, ImageForm};
pub(crate) use lists::Lists;
#[cfg(feature = "files")]
pub(crate) use loading::Confinement;
pub use loading::{InputFiles, LoadOptions};
pub use material::{AlphaMode, Material, MaterialBuilder, TextureSlot, Toon};
pub(crate) use mesh::{Influence, MeshData};
pub use mesh::{Mesh, MeshBuilder};
pub(crate) use mipmaps::{BlockFamily, Mipmaps, TexelFormat, Usage};
pub use model::{Model, Warning};
pub use morph::Morph;
pub(crate) use morph::{MorphOffset, MorphTarget, current_expression_name};
pub use part::Part;
pub(crate) use part::{Joint, Skin, SkinData};
pub(crate) use prebaked::Prebaked;
pub(crate) use shared::{Shared, Watch};
pub(crate) use skeleton::{BindPose, PartBoxes};
pub use skeleton::{BoneId, Skeleton, SkeletonBuilder};
pub(crate) use stored::{BakedOutputs, write_baked};
pub use texture::{Filter, Sampler, Texture, UvSet, Wrap};
pub use transform::Transform;
pub(crate) use transform::largest_scale;
