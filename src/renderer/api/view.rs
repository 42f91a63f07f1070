use ash::vk;

/// A camera or a shadow cascade that lasts from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewId(pub(crate) u64);

/// The part of a view that one call draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Opaque and cutout parts, which write depth. With [`Late`](Self::Late), it is all that a shadow map or a depth-only
    /// target needs.
    Opaque,
    /// With [occlusion](super::Frame::occlusion), the rest of what is opaque: what has come into sight, and all that is
    /// small. Without, it draws nothing.
    Late,
    /// Outlines, and then fur and blended parts from far to near. Draw it after all that is opaque, the host's too.
    Blended,
}

/// The depth attachment of a view, lent for one frame's occlusion.
#[derive(Clone, Copy, Debug)]
pub struct DepthBuffer {
    pub(crate) view: ViewId,
    pub(crate) image: vk::ImageView,
    pub(crate) second_eye: Option<vk::ImageView>,
    pub(crate) layout: vk::ImageLayout,
}

impl DepthBuffer {
    /// `image` is a 2D view of the depth aspect alone, of an image made for sampling. It will be in `layout` when
    /// [`Renderer::cull_hidden`](crate::Renderer::cull_hidden) runs.
    pub fn new(view: ViewId, image: vk::ImageView, layout: vk::ImageLayout) -> Self {
        Self { view, image, second_eye: None, layout }
    }

    /// The same for a stereo view, with a 2D view of each eye's layer. It counts as two.
    pub fn stereo(view: ViewId, [image, second]: [vk::ImageView; 2], layout: vk::ImageLayout) -> Self {
        Self { view, image, second_eye: Some(second), layout }
    }

    pub(crate) fn images(&self) -> impl Iterator<Item = vk::ImageView> + use<> {
        [self.image].into_iter().chain(self.second_eye)
    }
}
