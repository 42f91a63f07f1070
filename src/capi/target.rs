//! What a view is drawn into.

use ash::vk::{self, Handle};

use super::{
    arguments::Arguments,
    vulkan::{VkFormat, VkRenderPass},
};
use crate::{Result, Shader, Target, error::ensure};

/// Near is 1 and far is 0.
pub const THRONG_REVERSED_DEPTH: u32 = 1;
/// The shader encodes sRGB itself, for a `_UNORM` attachment that is shown as it is.
pub const THRONG_ENCODE_SRGB: u32 = 2;
/// A layer of a shadow map.
pub const THRONG_SHADOW: u32 = 4;
/// The depth attachment is bound as the stencil attachment too.
pub const THRONG_STENCIL: u32 = 8;
/// The same, and `stencil_value` is written wherever the crowd writes depth.
pub const THRONG_WRITE_STENCIL: u32 = 16;
/// Fur is dithered, and writes depth and every attachment.
pub const THRONG_OPAQUE_FUR: u32 = 32;
/// Two eyes in one multiview pass, with a view mask of 3.
pub const THRONG_STEREO: u32 = 64;
/// There is an `R32G32_UINT` attachment, for one more than the character's index and for the part.
pub const THRONG_IDS: u32 = 128;

/// The words of a SPIR-V module.
#[repr(C)]
pub struct ThrongSpirv {
    pub words: *const u32,
    pub word_count: usize,
}

/// Colour attachments come in this order, less those with no format: colour, motion, normals, ids, and your own.
#[repr(C)]
pub struct ThrongTarget {
    pub size: usize,
    pub color: VkFormat,
    pub depth: VkFormat,
    /// Any of the flags from `THRONG_REVERSED_DEPTH` to `THRONG_IDS`.
    pub flags: u32,
    /// Zero is one.
    pub samples: u32,
    pub motion_vectors: VkFormat,
    pub normals: VkFormat,
    pub stencil_value: u8,
    /// Attachments that only your shader writes.
    pub own_format_count: usize,
    pub own_formats: *const VkFormat,
    /// The modules of your own fragment shader, as `docs/shaders.md` describes them.
    pub shader_module_count: usize,
    pub shader_modules: *const ThrongSpirv,
    /// Null for dynamic rendering.
    pub render_pass: VkRenderPass,
    pub subpass: u32,
    /// Null, or another target for the blended phase, such as the lit picture of a deferred engine.
    pub blended_in: *const ThrongTarget,
}

impl ThrongTarget {
    /// # Safety
    /// Its render pass and shader are as [`Target::render_pass`] and [`Shader::from_spirv`] ask.
    pub unsafe fn target(&self, given: Arguments<'_>) -> Result<Target> {
        // SAFETY: the caller's promise covers both.
        unsafe {
            let blended = given.optional(self.blended_in, "blended_in")?.map(|other| other.alone(given));
            Ok(blended.transpose()?.into_iter().fold(self.alone(given)?, Target::blended_in))
        }
    }

    unsafe fn alone(&self, given: Arguments<'_>) -> Result<Target> {
        let (has, some) = (|flag| self.flags & flag != 0, |format| (format != VkFormat::UNDEFINED).then_some(format));
        ensure!(self.flags < 2 * THRONG_IDS, "flags", "{:#x} has one that this library does not know", self.flags);
        ensure!(!has(THRONG_SHADOW) || some(self.color).is_none(), "target", "a shadow map has no colour attachment");
        let mut target = match some(self.color) {
            Some(color) => Target::color(color, self.depth),
            None if has(THRONG_SHADOW) => Target::shadow(self.depth),
            None => Target::depth_only(self.depth),
        };
        target = some(self.motion_vectors).into_iter().fold(target, Target::motion_vectors);
        target = some(self.normals).into_iter().fold(target, Target::normals);
        let switches = [
            (THRONG_REVERSED_DEPTH, Target::reversed_depth as fn(Target) -> Target),
            (THRONG_ENCODE_SRGB, Target::encode_srgb),
            (THRONG_STENCIL, Target::stencil),
            (THRONG_OPAQUE_FUR, Target::opaque_fur),
            (THRONG_STEREO, Target::stereo),
            (THRONG_IDS, Target::ids),
        ];
        target = switches.into_iter().filter(|&(flag, _)| has(flag)).fold(target, |target, (_, switch)| switch(target));
        target =
            has(THRONG_WRITE_STENCIL).then_some(self.stencil_value).into_iter().fold(target, Target::stencil_value);
        let own_formats = given.list(self.own_formats, self.own_format_count, "own_formats")?;
        target = own_formats.iter().copied().fold(target, Target::attachment);
        let bytes =
            |module: &ThrongSpirv| given.list(module.words, module.word_count, "words").map(bytemuck::cast_slice);
        let modules = given.list(self.shader_modules, self.shader_module_count, "shader_modules")?;
        let modules: Vec<&[u8]> = modules.iter().map(bytes).collect::<Result<_>>()?;
        // SAFETY: the caller vouches for the modules and the render pass.
        unsafe {
            if !modules.is_empty() {
                target = target.shader(&Shader::from_spirv(&modules)?);
            }
            if !self.render_pass.is_null() {
                target = target.render_pass(self.render_pass, self.subpass);
            }
        }
        Ok(target.samples(vk::SampleCountFlags::from_raw(self.samples.max(1))))
    }
}
