use ash::vk;
use glam::{
    Affine3A, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles,
    camera::rh::{proj::vulkan, view::look_to_mat4},
};

use super::{Target, cascade_slice::Slice, target::Output};
use crate::{
    Result,
    error::ensure,
    renderer::records::{self, flag},
};

/// Where a view looks from, its projection, and the part of the target that it fills.
///
/// Any projection to Vulkan's clip space will do: perspective or orthographic, with standard, reversed or infinite
/// depth, and Y flipped in the matrix, in the viewport or not at all. Winding is worked out from it.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    world_from_view: Affine3A,
    clip_from_view: Mat4,
    viewport: vk::Viewport,
    receivers: Option<Slice>,
    jitter: Vec2,
    follows_cut: bool,
    mip_bias: f32,
    /// The projection of a second eye from this one's view space, and where that eye is in it.
    second_eye: Option<(Mat4, Vec3)>,
    /// Where the projection's centre is in view space. It is zero but in what [`eyes`](Self::eyes) gives.
    viewpoint: Vec3,
}

/// An outline is this share of the viewport's height wide, and at least a pixel.
const OUTLINE_WIDTH: f32 = 1.0 / 360.0;

impl Camera {
    /// A camera that fills a target of `size` pixels.
    pub fn new(world_from_view: Affine3A, clip_from_view: Mat4, size: [u32; 2]) -> Self {
        let viewport = vk::Viewport::default().width(size[0] as f32).height(size[1] as f32).max_depth(1.0);
        let (receivers, jitter, follows_cut, mip_bias, second_eye, viewpoint) = Default::default();
        Self {
            world_from_view,
            clip_from_view,
            viewport,
            receivers,
            jitter,
            follows_cut,
            mip_bias,
            second_eye,
            viewpoint,
        }
    }

    /// Two eyes, for a [stereo](Target::stereo) target. Both have the viewport, jitter and bias of the first. Any other
    /// method also answers for the first alone, so fit shadow cascades to a camera that sees all that both do.
    pub fn stereo(first: Self, second: Self) -> Self {
        let (own, other) = (first.world_from_view, second.world_from_view);
        // Their difference is taken first, so that it is exact far from the origin.
        let apart = Affine3A { translation: other.translation - own.translation, ..other };
        let own_from_other = Affine3A::from_mat3(own.matrix3.inverse().into()) * apart;
        let projection = second.clip_from_view * Mat4::from(own_from_other.inverse());
        Self { second_eye: Some((projection, own_from_other.translation.into())), ..first }
    }

    /// A perspective camera with +Y up, a vertical field of view of 45 degrees, and reversed depth with no far plane.
    /// The near plane is within a thousandth of the distance to `target` and within 0.001, so use a float depth format.
    pub fn look_at(eye: Vec3, target: Vec3, size: [u32; 2]) -> Self {
        Self::perspective(eye, target, 45f32.to_radians(), size)
    }

    /// Looks at `target` with +Y up, through a vertical field of view in radians: reversed depth, with no far plane.
    pub fn perspective(eye: Vec3, target: Vec3, field_of_view: f32, size: [u32; 2]) -> Self {
        // A power of two changes only the exponent of each depth, so no pixel depends on it.
        let near = (eye.distance(target).min(1.0) / 1000.0).log2().floor().exp2();
        let aspect = size[0].max(1) as f32 / size[1].max(1) as f32;
        Self::new(facing(eye, target - eye), vulkan::perspective_infinite_reverse(field_of_view, aspect, near), size)
    }

    /// Draws into this viewport, whose height may be negative, in place of the whole target.
    #[must_use]
    pub fn with_viewport(self, viewport: vk::Viewport) -> Self {
        Self { viewport, ..self }
    }

    /// Moves the picture right and down by this many pixels, for temporal antialiasing. Motion vectors leave it out, so
    /// give the projection without it.
    #[must_use]
    pub fn with_jitter(self, pixels: Vec2) -> Self {
        Self { jitter: pixels, ..self }
    }

    /// Adds this to the level of each mipmap that is read, from -8 to 8. An upscaler wants a negative one.
    #[must_use]
    pub fn with_mip_bias(self, mip_bias: f32) -> Self {
        Self { mip_bias, ..self }
    }

    /// Says that the view has jumped, so its motion vectors are zero in this frame.
    #[must_use]
    pub fn after_cut(self) -> Self {
        Self { follows_cut: true, ..self }
    }

    /// Where the camera is and how it is turned.
    pub fn world_from_view(&self) -> Affine3A {
        self.world_from_view
    }

    /// The projection.
    pub fn clip_from_view(&self) -> Mat4 {
        self.clip_from_view
    }

    /// The part of the target that it fills.
    pub fn viewport(&self) -> vk::Viewport {
        self.viewport
    }

    /// The origin and the unit direction of the ray through a place on the target, in pixels. A pixel's middle is at a half.
    pub fn ray(&self, pixel: Vec2) -> (Vec3, Vec3) {
        let (corner, size) = self.rectangle();
        let (view_from_clip, place) = (self.clip_from_view.inverse(), 2.0 * (pixel - corner) / size - 1.0);
        let [a, b] = [0.25, 0.75].map(|depth| view_from_clip.project_point3(place.extend(depth)));
        // An orthographic camera looks down -Z, as any other does.
        let (start, way) = if self.clip_from_view.row(3).xyz() == Vec3::ZERO {
            (a.lerp(b, a.z / (a.z - b.z)), (b - a) * (a.z - b.z).signum())
        } else {
            (Vec3::ZERO, a)
        };
        (self.world_from_view.transform_point3(start), self.world_from_view.transform_vector3(way).normalize_or_zero())
    }

    /// Where a point of the world is on the target, in pixels, or `None` if it is behind the eye.
    pub fn pixel_of(&self, point: Vec3) -> Option<Vec2> {
        let relative = point - Vec3::from(self.world_from_view.translation);
        let (clip, (corner, size)) = (self.steady_clip_from_relative() * relative.extend(1.0), self.rectangle());
        (clip.w > 0.0).then(|| corner + (clip.xy() / clip.w + 1.0) / 2.0 * size)
    }

    fn rectangle(&self) -> (Vec2, Vec2) {
        (Vec2::new(self.viewport.x, self.viewport.y), Vec2::new(self.viewport.width, self.viewport.height))
    }

    /// Itself, and for a stereo one its second eye, which measures positions from the same place.
    pub(crate) fn eyes(&self) -> impl Iterator<Item = Self> + use<> {
        let first = Self { second_eye: None, ..*self };
        let second = self.second_eye.map(|(clip_from_view, viewpoint)| Self { clip_from_view, viewpoint, ..first });
        [first].into_iter().chain(second)
    }

    /// Cameras for a shadow map of the sun, each covering one slice of this camera's view.
    ///
    /// `splits` are the distances from the eye at which the slices start and end, so five give four cascades. The
    /// cameras use standard depth and move in whole texels, so shadow edges do not crawl. They reach toward the sun
    /// by the last split, to take in casters that are off screen.
    pub fn shadow_cascades<'a>(
        &self,
        sun_direction: Vec3,
        splits: &'a [f32],
        resolution: u32,
    ) -> impl Iterator<Item = Self> + use<'a> {
        let (camera, world_from_light) = (*self, facing(Vec3::ZERO, sun_direction));
        splits.windows(2).map(move |slice| {
            let corners = camera.corners(slice[0], slice[1]);
            // A sphere keeps its size as the camera turns. The smallest has its centre on the slice's axis.
            let [near, far] = [0, 4].map(|first| corners[first..first + 4].iter().sum::<Vec3>() / 4.0);
            let spread = corners[4].distance_squared(far) - corners[0].distance_squared(near);
            let center = near.lerp(far, (0.5 + spread / (2.0 * near.distance_squared(far))).clamp(0.0, 1.0));
            let radius = corners.iter().map(|corner| corner.distance(center)).fold(0.0, f32::max);
            let radius = radius * (1.0 + 8.0 / resolution as f32);
            let texel = 2.0 * radius / resolution as f32;
            let in_light = world_from_light.inverse().transform_point3(camera.world_from_view.transform_point3(center));
            let snapped = Affine3A::from_translation((in_light / texel).round() * texel);
            let reach = radius + splits[splits.len() - 1];
            let projection = vulkan::orthographic(-radius, radius, -radius, radius, -reach, radius);
            Self::new(world_from_light * snapped, projection, [resolution; 2])
        })
    }

    /// Promises that this shadow cascade is read only for what `camera` sees from `near` to `far` along its axis.
    ///
    /// Characters whose shadows cannot fall there are then left out of it, which is most of those in a coarse cascade.
    /// The crowd's shaders keep the promise by moving on to the next cascade at `far`; yours must do the same.
    #[must_use]
    pub fn only_for(self, camera: &Self, near: f32, far: f32) -> Self {
        let eye = Vec3::from(camera.world_from_view.translation - self.world_from_view.translation);
        let corners = camera.corners(near, far).map(|corner| eye + camera.world_from_view.transform_vector3(corner));
        Self { receivers: Some(Slice { eye, corners }), ..self }
    }

    /// In view space: those of the near end of a slice of the frustum, then those of the far end.
    fn corners(&self, near: f32, far: f32) -> [Vec3; 8] {
        let view_from_clip = self.clip_from_view.inverse();
        std::array::from_fn(|index| {
            let [x, y] = [index & 1, index >> 1 & 1].map(|bit| bit as f32 * 2.0 - 1.0);
            let [a, b] = [0.25, 0.75].map(|z| view_from_clip.project_point3(Vec3::new(x, y, z)));
            a.lerp(b, ([near, far][index >> 2].copysign(a.z) - a.z) / (b.z - a.z))
        })
    }

    /// Positive where a cascade may be read, in positions measured from it.
    pub(crate) fn far_plane(&self) -> Vec4 {
        self.receivers.map_or(Vec4::W, |slice| slice.far_plane())
    }

    pub(crate) fn follows_cut(&self) -> bool {
        self.follows_cut
    }

    pub(crate) fn clip_from_relative(&self) -> Mat4 {
        let size = Vec2::new(self.viewport.width, self.viewport.height);
        let shift = if self.is_empty() { Vec2::ZERO } else { 2.0 * self.jitter / size };
        Mat4::from_translation(shift.extend(0.0)) * self.steady_clip_from_relative()
    }

    pub(crate) fn steady_clip_from_relative(&self) -> Mat4 {
        self.clip_from_view * Mat4::from_mat3a(self.world_from_view.matrix3.inverse())
    }

    /// The x, y and w rows of a projection to shares of the viewport, for positions measured from `other`.
    pub(crate) fn shares_from(&self, other: &Self) -> [[f32; 4]; 3] {
        let apart = other.world_from_view.translation - self.world_from_view.translation;
        let clip = self.steady_clip_from_relative() * Mat4::from_translation(apart.into());
        [clip.row(0) * 0.5, clip.row(1) * 0.5f32.copysign(self.viewport.height), clip.row(3)].map(Vec4::into)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.viewport.width == 0.0 || self.viewport.height == 0.0
    }

    pub(crate) fn check(&self, limits: &vk::PhysicalDeviceLimits) -> Result<()> {
        let invertible = self.clip_from_relative().as_dmat4().determinant().is_normal();
        ensure!(
            self.world_from_view.is_finite() && invertible,
            "camera",
            "its matrices must be finite and invertible, and its jitter finite"
        );
        ensure!(
            self.far_plane().is_finite(),
            "cascade",
            "the slice that it is only for must be finite, and end past the eye"
        );
        ensure!(self.mip_bias.abs() <= 8.0, "mip bias", "{} is not from -8 to 8", self.mip_bias);
        let vk::Viewport { x, y, width, height, min_depth, max_depth } = self.viewport;
        let [widest, tallest] = limits.max_viewport_dimensions.map(|limit| limit as f32);
        let [low, high] = limits.viewport_bounds_range;
        let fits = (0.0..=widest).contains(&width)
            && height.abs() <= tallest
            && [x, y, x + width, y + height].iter().all(|edge| (low..=high).contains(edge))
            && [min_depth, max_depth].iter().all(|depth| (0.0..=1.0).contains(depth));
        ensure!(fits, "viewport", "{:?} is not finite, or is over this device's {widest}x{tallest}", self.viewport);
        Ok(())
    }

    /// World units that a pixel spans, for each unit of clip-space w.
    pub(crate) fn pixel_size(&self) -> f32 {
        let rows = self.clip_from_relative().transpose();
        let across = rows.x_axis.xyz().length() * self.viewport.width;
        2.0 / across.max(rows.y_axis.xyz().length() * self.viewport.height.abs()).max(1e-20)
    }

    pub(crate) fn record(&self, target: &Target, lod_error: f32) -> records::View {
        let (reversed_depth, viewport, vk::Rect2D { offset, extent }) =
            (target.reversed_depth, self.viewport, self.scissor());
        let [half_width, half_height] = [viewport.width / 2.0, viewport.height / 2.0];
        let clip_from_relative = self.clip_from_relative();
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_relative.row(row));
        let is_orthographic = w.xyz() == Vec3::ZERO;
        let forward =
            if is_orthographic { z.xyz().normalize() * if reversed_depth { -1.0 } else { 1.0 } } else { w.xyz() };
        let handedness = x.xyz().normalize().cross(y.xyz().normalize()).dot(forward) * self.viewport.height;
        // What is drawn may stray into the view by the allowed error.
        let [wide, tall] = [half_width, half_height].map(|half| w * (1.0 + lod_error / half.abs()));
        let frustum =
            if self.is_empty() { [Vec4::NEG_W; 6] } else { [wide + x, wide - x, tall + y, tall - y, z, w - z] };
        // Filtering and bias read a few texels past a receiver.
        let outline = self
            .receivers
            .iter()
            .filter(|_| is_orthographic)
            .flat_map(|slice| slice.outline(forward, 6.0 * self.pixel_size()));
        let mut planes = [[0.0; 4]; records::MAX_PLANES as usize];
        let plane_count = planes
            .iter_mut()
            .zip(frustum.into_iter().chain(outline))
            .map(|(place, plane)| *place = plane.into())
            .count();
        let center =
            [viewport.x + half_width - offset.x as f32 - 0.5, viewport.y + half_height - offset.y as f32 - 0.5];
        records::View {
            clip_from_relative: clip_from_relative.to_cols_array_2d(),
            relative_from_clip: clip_from_relative.as_dmat4().inverse().as_mat4().to_cols_array_2d(),
            cells_from_relative: [x * half_width + w * center[0], y * half_height + w * center[1], z, w]
                .map(Vec4::into),
            cells_per_pixel: 1.0,
            lod_error,
            planes,
            plane_count: plane_count as u32,
            samples: target.samples.as_raw(),
            depth_step: target.depth_step(),
            eye: self.world_from_view.translation.into(),
            pixel_size: self.pixel_size(),
            backward: if is_orthographic { -forward } else { Vec3::ZERO }.into(),
            flags: flag(target.casts_shadows, records::VIEW_CASTS_SHADOWS)
                | flag(target.blended().encodes_srgb, records::VIEW_ENCODES_SRGB)
                | flag(target.blended().has(Output::Color), records::VIEW_HAS_COLOR)
                | flag(target.has_opaque_fur && !target.casts_shadows, records::VIEW_HAS_OPAQUE_FUR)
                | flag(reversed_depth, records::VIEW_REVERSED)
                | flag(handedness < 0.0, records::VIEW_CLOCKWISE),
            viewport: [half_width, half_height, center[0], center[1]],
            origin: [offset.x, offset.y],
            size: [extent.width, extent.height],
            mip_bias: self.mip_bias,
            outline_width: (viewport.height.abs() * OUTLINE_WIDTH).max(1.0),
            viewpoint: self.world_from_view.transform_vector3(self.viewpoint).into(),
            depth_range: [viewport.min_depth, viewport.max_depth],
            ..Default::default()
        }
    }

    pub(crate) fn scissor(&self) -> vk::Rect2D {
        let vk::Viewport { x, y, width, height, .. } = self.viewport;
        let [left, top] = [x, y.min(y + height)].map(|edge| edge.floor().max(0.0));
        let [right, bottom] = [x + width, y.max(y + height)].map(f32::ceil);
        vk::Rect2D {
            offset: vk::Offset2D { x: left as i32, y: top as i32 },
            extent: vk::Extent2D { width: (right - left) as u32, height: (bottom - top) as u32 },
        }
    }
}

fn facing(eye: Vec3, direction: Vec3) -> Affine3A {
    let direction = direction.normalize_or(Vec3::NEG_Z);
    let up = if direction.y.abs() > 0.9999 { Vec3::NEG_Z } else { Vec3::Y };
    Affine3A::from_translation(eye) * Affine3A::from_mat4(look_to_mat4(Vec3::ZERO, direction, up).transpose())
}
