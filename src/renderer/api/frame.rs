use ash::vk;

use super::{Camera, DepthBuffer, Lighting, LocalLight, ShadowMap, ViewId};
use crate::{asset::Environment, crowd::CharacterId, look::Wind};

/// What [`Renderer::prepare`](crate::Renderer::prepare) needs to know about one frame.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Frame<'a> {
    pub(crate) number: u64,
    pub(crate) completed: u64,
    pub(crate) views: &'a [(ViewId, Camera)],
    pub(crate) lighting: Lighting,
    pub(crate) local_lights: &'a [LocalLight],
    /// The address of the host's, and how many there are.
    pub(crate) transforms: Option<(vk::DeviceAddress, usize)>,
    pub(crate) wind: Wind,
    pub(crate) shadow_map: Option<ShadowMap<'a>>,
    pub(crate) far_shadow_start: Option<f32>,
    pub(crate) depth_buffers: &'a [DepthBuffer],
    pub(crate) capture: Option<CharacterId>,
    pub(crate) environment: Option<&'a Environment>,
    pub(crate) exports: &'a [(CharacterId, usize)],
}

impl<'a> Frame<'a> {
    /// `number` starts at 1 and rises with every frame. `completed` is the newest frame that the GPU has finished, or
    /// 0 for none. `views` are those that will be drawn, up to 16, shadow cascades included. A stereo one counts as two.
    pub fn new(number: u64, completed: u64, views: &'a [(ViewId, Camera)]) -> Self {
        Self {
            number,
            completed,
            views,
            lighting: Lighting::default(),
            local_lights: &[],
            transforms: None,
            wind: Wind::default(),
            shadow_map: None,
            far_shadow_start: None,
            depth_buffers: &[],
            capture: None,
            environment: None,
            exports: &[],
        }
    }

    /// Sets the light.
    pub fn lighting(self, lighting: Lighting) -> Self {
        Self { lighting, ..self }
    }

    /// Lights the crowd by an image, in place of the sky and ground colours. Its sun is not in it: take that from
    /// [`Lighting::from_environment`].
    pub fn environment(self, environment: &'a Environment) -> Self {
        Self { environment: Some(environment), ..self }
    }

    /// Also skins these characters for you, whether they are seen or not, each at a level of detail. Level 0 is the
    /// finest, and a part that has too few takes its coarsest. See [`Renderer::exported`](crate::Renderer::exported).
    pub fn export(self, characters: &'a [(CharacterId, usize)]) -> Self {
        Self { exports: characters, ..self }
    }

    /// Adds up to 64 point and spot lights. Every pixel tests each, so a host with more wants its own shader.
    pub fn local_lights(self, local_lights: &'a [LocalLight]) -> Self {
        Self { local_lights, ..self }
    }

    /// Places the characters by a buffer of yours, in place of the crowd's own transforms.
    ///
    /// It has a `world_from_model` for each [`index`](CharacterId::index) below [`Crowd::row_count`](crate::Crowd::row_count):
    /// three rows of four floats, as in `VkTransformMatrixKHR`. A character whose transform is not finite may not be drawn.
    ///
    /// # Safety
    /// `address` is that of `count` transforms on the device. They are visible to compute shaders before
    /// [`prepare`](crate::Renderer::prepare), and to vertex and fragment shaders before the draws, and do not change
    /// until those have run.
    pub unsafe fn transforms(self, address: vk::DeviceAddress, count: usize) -> Self {
        Self { transforms: Some((address, count)), ..self }
    }

    /// Sets the wind, for fur that has none of its own.
    pub fn wind(self, wind: Wind) -> Self {
        Self { wind, ..self }
    }

    /// Shades with this shadow map. The crowd casts into it only if its cascades are also among the frame's views.
    pub fn shadow_map(self, shadow_map: ShadowMap<'a>) -> Self {
        Self { shadow_map: Some(shadow_map), ..self }
    }

    /// Each character that is further than this from the eye adds a smudge of shadow to a grid over the ground, for where
    /// a shadow map ends or is too coarse. Your ground's shader reads it with `far_sunlight`, from `lighting.glsl`.
    pub fn far_shadows(self, distance: f32) -> Self {
        Self { far_shadow_start: Some(distance), ..self }
    }

    /// Turns on occlusion for up to four views. For each, draw [`Phase::Opaque`](super::Phase::Opaque) and your own
    /// occluders, end the pass, call [`Renderer::cull_hidden`](crate::Renderer::cull_hidden), and then draw
    /// [`Phase::Late`](super::Phase::Late). It changes no pixel.
    pub fn occlusion(self, depth_buffers: &'a [DepthBuffer]) -> Self {
        Self { depth_buffers, ..self }
    }

    /// Also copies back one character's vertices as the GPU posed them, at full detail, whether it is seen or not.
    /// [`Renderer::take_capture`](crate::Renderer::take_capture) gives them once the frame has completed.
    /// There are none while the character waits for its first look to stream in.
    pub fn capture(self, character: CharacterId) -> Self {
        Self { capture: Some(character), ..self }
    }
}
