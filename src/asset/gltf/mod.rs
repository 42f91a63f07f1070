//! glTF import. The `gltf` crate supplies the JSON types only: its readers and its validation panic on bad files.

mod accessor;
mod animations;
mod bind_pose;
mod cached;
mod container;
mod document;
mod draco;
mod estimate;
mod guard;
mod images;
mod ktx2;
mod load;
mod material_json;
mod materials;
mod meshes;
mod meshopt;
mod messages;
mod nodes;
mod parse;
mod pixels;
mod radiance;
mod specular;
mod transmission;
mod untyped;
mod uri;
mod vrm;
mod weights;

pub(super) use load::import;
