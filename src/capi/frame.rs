//! What `throng_prepare` needs to know about a frame.

use ash::vk::Handle;
use glam::{Mat4, Vec2, Vec3};

use super::{
    arguments::{Arguments, ThrongTransform, present},
    characters::ThrongCharacter,
    vulkan::{VkImageLayout, VkImageView, VkViewport},
};
use crate::{Camera, CharacterId, Color, DepthBuffer, Frame, Lighting, Result, ShadowMap, ViewId};

/// A camera or a shadow cascade that lasts from frame to frame. It belongs to its renderer, and is not released.
pub type ThrongView = u64;

#[repr(C)]
pub struct ThrongCamera {
    pub size: usize,
    pub view: ThrongView,
    /// View space looks down -Z.
    pub world_from_view: ThrongTransform,
    /// Column by column, to Vulkan's clip space, without jitter.
    pub clip_from_view: [f32; 16],
    pub viewport: VkViewport,
    /// In pixels.
    pub jitter: [f32; 2],
    /// For an upscaler: the log2 of the drawn size over the shown size.
    pub mip_bias: f32,
    /// Whether it does not follow from the frame before.
    pub follows_cut: bool,
    /// For a stereo target. Only its two matrices are read.
    pub second_eye: *const ThrongCamera,
    /// For occlusion: a view of the depth aspect, and one more for a second eye. Then call `throng_cull_hidden`.
    pub depth: [VkImageView; 2],
    pub depth_layout: VkImageLayout,
}

/// Colours are linear.
#[repr(C)]
pub struct ThrongLighting {
    pub size: usize,
    /// The way that sunlight travels.
    pub sun_direction: [f32; 3],
    pub sun_color: [f32; 3],
    pub sky_color: [f32; 3],
    pub ground_color: [f32; 3],
    pub fog_color: [f32; 3],
    pub fog_density: f32,
    /// It multiplies all light, so 1 is usual.
    pub exposure: f32,
    pub tone_mapping: bool,
}

/// The sun's shadow map, which is yours.
#[repr(C)]
pub struct ThrongShadowMap {
    pub size: usize,
    /// A 2D array view of depth.
    pub image: VkImageView,
    pub layout: VkImageLayout,
    /// Up to four orthographic cameras, finest first, that each fill a square layer.
    pub cascade_count: usize,
    pub cascades: *const ThrongCamera,
    pub has_reversed_depth: bool,
    pub is_soft: bool,
}

#[repr(C)]
pub struct ThrongFrame {
    pub size: usize,
    /// It starts at 1, and rises with every frame.
    pub number: u64,
    /// The newest frame that the GPU has finished, or 0.
    pub completed: u64,
    /// One for each view that will be drawn, shadow cascades included.
    pub camera_count: usize,
    pub cameras: *const ThrongCamera,
    /// Null for a sunny afternoon.
    pub lighting: *const ThrongLighting,
    /// Null for no shadows.
    pub shadow_map: *const ThrongShadowMap,
    /// Zero, or the device address of a `ThrongTransform` for each row, in place of the crowd's own.
    pub transforms: u64,
    pub transform_count: usize,
    /// Characters to skin for `throng_exported`, at a level of detail where 0 is the finest.
    pub export_count: usize,
    pub exports: *const ThrongCharacter,
    pub export_level: u32,
}

impl ThrongCamera {
    fn eye(&self) -> Camera {
        let camera = Camera::new((&self.world_from_view).into(), Mat4::from_cols_array(&self.clip_from_view), [1; 2]);
        let camera = camera.with_viewport(self.viewport).with_jitter(Vec2::from(self.jitter));
        if self.follows_cut { camera.after_cut() } else { camera }.with_mip_bias(self.mip_bias)
    }

    fn camera(&self, given: Arguments<'_>) -> Result<(ViewId, Camera)> {
        let second = given.optional(self.second_eye, "second_eye")?;
        Ok((ViewId(self.view), second.map(Self::eye).into_iter().fold(self.eye(), Camera::stereo)))
    }

    fn depth_buffer(&self) -> Option<DepthBuffer> {
        match self.depth.map(Handle::is_null) {
            [true, _] => None,
            [_, true] => Some(DepthBuffer::new(ViewId(self.view), self.depth[0], self.depth_layout)),
            _ => Some(DepthBuffer::stereo(ViewId(self.view), self.depth, self.depth_layout)),
        }
    }
}

impl ThrongLighting {
    fn lighting(&self) -> Lighting {
        let color = |[red, green, blue]: [f32; 3]| Color::linear(red, green, blue);
        Lighting {
            sun_direction: Vec3::from(self.sun_direction),
            sun_color: color(self.sun_color),
            sky_color: color(self.sky_color),
            ground_color: color(self.ground_color),
            fog_color: color(self.fog_color),
            fog_density: self.fog_density,
            exposure: self.exposure,
            tone_mapping: self.tone_mapping,
            ..Lighting::default()
        }
    }
}

impl ThrongFrame {
    /// # Safety
    /// Its transforms are as [`Frame::transforms`] asks.
    pub unsafe fn lend(&self, given: Arguments<'_>, to: impl FnOnce(&Frame<'_>) -> Result<()>) -> Result<()> {
        let cameras = given.sized_list(self.cameras, self.camera_count, "cameras")?;
        let views = cameras.iter().map(|camera| camera.camera(given)).collect::<Result<Vec<_>>>()?;
        let depth_buffers: Vec<_> = cameras.iter().filter_map(ThrongCamera::depth_buffer).collect();
        let exports = given.list(self.exports, self.export_count, "exports")?.iter();
        let exports: Vec<(CharacterId, _)> = exports.map(|&one| (one.into(), self.export_level as usize)).collect();
        let lighting = given.optional(self.lighting, "lighting")?.map(ThrongLighting::lighting).unwrap_or_default();
        let frame = Frame::new(self.number, self.completed, &views).lighting(lighting);
        let mut frame = frame.occlusion(&depth_buffers).export(&exports);
        let cascades: Vec<Camera>;
        if let Some(own) = given.optional(self.shadow_map, "shadow_map")? {
            cascades =
                given.sized_list(own.cascades, own.cascade_count, "cascades")?.iter().map(ThrongCamera::eye).collect();
            let mut map = ShadowMap::new(present(own.image, "image")?, own.layout, &cascades);
            if own.has_reversed_depth {
                map = map.reversed_depth();
            }
            frame = frame.shadow_map(if own.is_soft { map.soft() } else { map });
        }
        if self.transforms != 0 {
            // SAFETY: the caller's promise is the same.
            frame = unsafe { frame.transforms(self.transforms, self.transform_count) };
        }
        to(&frame)
    }
}
