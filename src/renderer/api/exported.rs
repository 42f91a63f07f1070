use ash::vk;

use crate::crowd::CharacterId;

/// Where the device has one posed part of a character that [`Frame::export`](super::Frame::export) named.
///
/// It is written by compute shaders in `prepare`, and lasts until the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportedPart {
    /// Whose it is.
    pub character: CharacterId,
    /// Its place among the [`parts`](crate::Look::parts) of the look.
    pub part: usize,
    /// Positions in model space, as `R32G32B32_SFLOAT`, [`VERTEX_STRIDE`](Self::VERTEX_STRIDE) bytes apart.
    pub vertices: vk::DeviceAddress,
    /// How many there are. Parts of one mesh share them.
    pub vertex_count: u32,
    /// Three 32-bit indices for each triangle. A hidden triangle has three zeros.
    pub indices: vk::DeviceAddress,
    /// How many triangles there are. It changes only with the look and the level.
    pub triangle_count: u32,
    /// The character's `world_from_model` as it is drawn, as a `VkTransformMatrixKHR`.
    pub transform: vk::DeviceAddress,
}

impl ExportedPart {
    /// The bytes from one position to the next.
    pub const VERTEX_STRIDE: u64 = 16;

    /// Its description for `vkCmdBuildAccelerationStructuresKHR`, in model space. Add [`transform`](Self::transform) to
    /// have it in the world.
    pub fn triangles(&self) -> vk::AccelerationStructureGeometryTrianglesDataKHR<'static> {
        let at = |device_address| vk::DeviceOrHostAddressConstKHR { device_address };
        vk::AccelerationStructureGeometryTrianglesDataKHR::default()
            .vertex_format(vk::Format::R32G32B32_SFLOAT)
            .vertex_data(at(self.vertices))
            .vertex_stride(Self::VERTEX_STRIDE)
            .max_vertex(self.vertex_count - 1)
            .index_type(vk::IndexType::UINT32)
            .index_data(at(self.indices))
    }
}
