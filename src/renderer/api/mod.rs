//! What a host hands to a renderer, and gets back.

mod camera;
mod cascade_slice;
mod exported;
mod frame;
mod lighting;
mod local_light;
mod settings;
mod shader;
#[cfg(feature = "shaderc")]
mod shader_file;
mod spirv;
mod statistics;
mod target;
mod view;

pub use camera::Camera;
pub use exported::ExportedPart;
pub use frame::Frame;
pub use lighting::{Lighting, ShadowMap};
pub use local_light::LocalLight;
pub use settings::{DebugView, Settings};
pub use shader::Shader;
#[cfg(feature = "shaderc")]
pub use shader_file::ShaderFile;
pub(super) use spirv::Spirv;
pub use statistics::Statistics;
pub(super) use target::Output;
pub use target::Target;
pub use view::{DepthBuffer, Phase, ViewId};
