use std::time::Duration;

/// What one completed frame did. The counts come from the GPU, or from the commands that were recorded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// The number that the host gave the frame.
    pub frame: u64,
    /// Characters in the frustum of any view that is not a shadow map.
    pub visible: u64,
    /// Characters whose poses were worked out. The others share baked ones.
    pub posed: u64,
    /// Characters that are impostors in any view.
    pub impostors: u64,
    /// Those of them that would have had more detail, but for [`Settings::detail_limit`](super::Settings::detail_limit).
    pub over_limit: u64,
    /// Meshes that occlusion kept from being drawn, over all characters and views.
    pub occluded_meshes: u64,
    /// Triangles submitted, over all views.
    pub triangles: u64,
    /// Vertices skinned in compute.
    pub skinned_vertices: u64,
    /// Vertices that did not fit the skinning budget, and were left to the vertex shader.
    pub fallback_vertices: u64,
    /// Fur shells drawn, over all parts and views.
    pub shells: u64,
    /// `vkCmdDraw*` calls.
    pub draw_calls: u64,
    /// `vkCmdDispatch*` calls.
    pub dispatches: u64,
    /// The [`Settings::small_triangle_size`](super::Settings::small_triangle_size) in force, or zero if nothing could be
    /// rasterised in compute.
    pub small_triangle_size: f32,
    /// Whether the frame was part of a trial of another size.
    pub is_tuning: bool,
    /// Characters and edited materials that are held up by [`Settings::upload_budget`](super::Settings::upload_budget).
    pub waiting: u64,
    /// Bytes copied to the device for meshes, clips and textures.
    pub asset_upload_bytes: u64,
    /// Bytes copied to the device for characters and their looks.
    pub crowd_upload_bytes: u64,
    /// The GPU time of each pass, in the order they ran. Empty if the queue has no timestamps, or
    /// [`Settings::timestamps`](super::Settings::timestamps) is off.
    pub pass_times: Vec<(&'static str, Duration)>,
    /// From the start of the first pass to the end of the last, with any work of the host's in between.
    pub gpu_time: Option<Duration>,
}
