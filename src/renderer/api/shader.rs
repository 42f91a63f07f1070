//! A host's own fragment shader.

use ash::vk;

use super::spirv::Spirv;
use crate::{Result, asset::Shared, error::ensure, renderer::records::MODULE_ID};

// `INCLUDES`, and `INTERFACE`, which is a hash of them.
include!(concat!(env!("OUT_DIR"), "/includes.rs"));

/// A fragment shader of your own, for [`Target::shader`](super::Target::shader). It includes `throng.glsl`, which
/// `docs/shaders.md` describes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shader {
    pub(crate) modules: Shared<[Spirv; 3]>,
    pub(crate) layout: Option<vk::PipelineLayout>,
}

impl Shader {
    /// The macro to define for each module, in the order that [`from_spirv`](Self::from_spirv) takes them.
    pub const DEFINES: &[&str] = &["THRONG_MESH", "THRONG_RESOLVE", "THRONG_FUR"];

    /// The push constants of every pipeline layout. The crowd's shaders use the first 16 bytes.
    pub const PUSH_CONSTANTS: vk::PushConstantRange = vk::PushConstantRange {
        stage_flags: vk::ShaderStageFlags::from_raw(
            vk::ShaderStageFlags::VERTEX.as_raw()
                | vk::ShaderStageFlags::FRAGMENT.as_raw()
                | vk::ShaderStageFlags::COMPUTE.as_raw(),
        ),
        offset: 0,
        size: 128,
    };

    /// The name and text of `throng.glsl` and of each file that it includes, for your build script to write out.
    pub fn includes() -> impl Iterator<Item = (&'static str, &'static str)> {
        INCLUDES.iter().copied()
    }

    /// Takes one source, compiled with each of [`DEFINES`](Self::DEFINES). It refuses modules that are in the wrong
    /// order, or were made from includes that differ in any way from these.
    ///
    /// # Safety
    /// Each is a valid fragment shader for the device, which stays inside its resources. Any target that it is used
    /// with has attachments that suit its outputs.
    pub unsafe fn from_spirv(modules: &[impl AsRef<[u8]>]) -> Result<Self> {
        let (given, needed) = (modules.len(), Self::DEFINES.len());
        ensure!(given == needed, "shader modules", "there are {given}; it takes {needed}, one for each define");
        let read = |kind: usize| {
            let (module, define) = (Spirv::new(modules[kind].as_ref())?, Self::DEFINES[kind]);
            let found = module.constant(MODULE_ID).unwrap_or(0);
            let element = format_args!("shader module {kind}");
            ensure!(found / 4 == INTERFACE, element, "it was not compiled with this release's throng.glsl");
            ensure!(found % 4 == kind as u32, element, "it was not compiled with {define} defined");
            Ok(module)
        };
        Ok(Self { modules: Shared::new([read(0)?, read(1)?, read(2)?]), layout: None })
    }

    /// Uses a layout with descriptor sets of your own, from set 2 on. Bind those before each draw.
    ///
    /// # Safety
    /// It starts with [`Renderer::descriptor_set_layouts`](crate::Renderer::descriptor_set_layouts), has just
    /// [`PUSH_CONSTANTS`](Self::PUSH_CONSTANTS), and lives as long as any view uses the shader.
    #[must_use]
    pub unsafe fn with_layout(self, layout: vk::PipelineLayout) -> Self {
        Self { layout: Some(layout), ..self }
    }
}
