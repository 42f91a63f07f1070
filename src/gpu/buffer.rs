use ash::vk;

use super::{Device, MemoryLocation, MemoryRequest, Owned, Retired, Vulkan, device::Memory};
use crate::{Error, Result};

pub(crate) struct Buffer {
    pub raw: Owned<vk::Buffer>,
    memory: Memory,
    size: u64,
    address: u64,
}

impl Buffer {
    pub fn new(device: &Device, purpose: &'static str, size: u64, location: MemoryLocation) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        device.check_size(purpose, size)?;
        let usage = match location {
            MemoryLocation::Device => {
                let drawing = Usage::INDIRECT_BUFFER | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER;
                let tracing = Some(Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR)
                    .filter(|_| device.info().has_acceleration_structures);
                Usage::STORAGE_BUFFER
                    | Usage::TRANSFER_DST
                    | Usage::TRANSFER_SRC
                    | drawing
                    | tracing.unwrap_or_default()
            }
            MemoryLocation::Upload => Usage::TRANSFER_SRC | Usage::UNIFORM_BUFFER,
            MemoryLocation::Readback => Usage::TRANSFER_DST | Usage::STORAGE_BUFFER,
        };
        let info = vk::BufferCreateInfo::default().size(size).usage(usage | Usage::SHADER_DEVICE_ADDRESS);
        let info = info.sharing_mode(device.sharing_mode()).queue_family_indices(&device.info().queue_families);
        // SAFETY: the description is valid for any size above zero, and the buffer is bound once, to memory that
        // meets its requirements, before its address is taken.
        unsafe {
            let raw = device.own("vkCreateBuffer", device.raw().create_buffer(&info, None))?;
            let mut requirements = device.raw().get_buffer_memory_requirements(*raw);
            // Shaders read whole vectors from the start of a buffer.
            requirements.alignment = requirements.alignment.max(256);
            let memory = device.allocate(MemoryRequest::new(purpose, requirements, location, true))?;
            if location != MemoryLocation::Device && memory.mapped().is_none() {
                return Err(Error::Allocation { purpose, bytes: size, cause: "the allocator did not map it".into() });
            }
            device.raw().bind_buffer_memory(*raw, memory.memory(), memory.offset()).or_fail("vkBindBufferMemory")?;
            device.name(*raw, purpose);
            let address = device.raw().get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(*raw));
            Ok(Self { raw, memory, size, address })
        }
    }

    /// The contents of an upload or readback buffer.
    ///
    /// # Safety
    /// No frame in flight uses the buffer.
    pub unsafe fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the allocator mapped `size` coherent bytes, `&mut self` excludes the host's other uses, and the
        // caller excludes the device's.
        self.memory
            .mapped()
            .map_or(&mut [], |start| unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), self.size as usize) })
    }
}

/// A buffer that follows the size that is needed. Its contents are lost when it changes.
pub(crate) struct Growable {
    purpose: &'static str,
    location: MemoryLocation,
    pub buffer: Option<Buffer>,
}

impl Growable {
    pub fn new(purpose: &'static str, location: MemoryLocation) -> Self {
        Self { purpose, location, buffer: None }
    }

    /// Returns whether the buffer was replaced.
    pub fn fit(&mut self, device: &Device, retired: &mut Retired, needed: u64) -> Result<bool> {
        let Some(fresh) = self.replacement(device, needed)? else { return Ok(false) };
        if let Some(old) = self.buffer.replace(fresh) {
            retired.push(old);
        }
        Ok(true)
    }

    /// The same, but the first buffer to be replaced goes to `outgrown`, for its contents.
    pub(super) fn fit_keeping(
        &mut self,
        device: &Device,
        retired: &mut Retired,
        needed: u64,
        outgrown: &mut Option<Buffer>,
    ) -> Result<()> {
        match self.replacement(device, needed)?.and_then(|fresh| self.buffer.replace(fresh)) {
            Some(old) if outgrown.is_some() => retired.push(old),
            Some(old) => *outgrown = Some(old),
            None => {}
        }
        Ok(())
    }

    /// A buffer to take this one's place, if it does not suit.
    fn replacement(&self, device: &Device, needed: u64) -> Result<Option<Buffer>> {
        const SMALLEST: u64 = 4096;
        // Smaller buffers are never shrunk, so a need that comes and goes does not allocate each time.
        const WORTH_SHRINKING: u64 = 4 << 20;
        // Lavapipe may load a few elements past the end of a list, in lanes that are off.
        let needed = needed.saturating_add(256);
        let size = self.buffer.as_ref().map_or(0, |buffer| buffer.size);
        if size >= needed.max(SMALLEST) && (size < WORTH_SHRINKING || size / 4 < needed) {
            return Ok(None);
        }
        let roomy = needed.max(size.min(needed).saturating_add(size.min(needed) / 2).min(device.max_allocation()));
        Buffer::new(device, self.purpose, roomy.max(SMALLEST), self.location).map(Some)
    }

    pub fn raw(&self) -> vk::Buffer {
        self.buffer.as_ref().map_or(vk::Buffer::null(), |buffer| *buffer.raw)
    }

    /// The low word, then the high one.
    pub fn address(&self) -> [u32; 2] {
        let address = self.buffer.as_ref().map_or(0, |buffer| buffer.address);
        [address as u32, (address >> 32) as u32]
    }

    /// # Safety
    /// As for [`Buffer::bytes`].
    pub unsafe fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the caller's promise is the same.
        self.buffer.as_mut().map_or(&mut [], |buffer| unsafe { buffer.bytes() })
    }
}

/// Fills a frame's upload buffer from the front.
pub(crate) struct Staging<'a> {
    pub buffer: vk::Buffer,
    bytes: &'a mut [u8],
    used: usize,
}

impl<'a> Staging<'a> {
    pub fn new(buffer: vk::Buffer, bytes: &'a mut [u8]) -> Self {
        Self { buffer, bytes, used: 0 }
    }

    pub fn align(&mut self, bytes: usize) {
        self.used = self.used.next_multiple_of(bytes);
    }

    /// Returns where the data went.
    pub fn push(&mut self, data: &[u8]) -> u64 {
        let start = self.used;
        self.used += data.len();
        self.bytes[start..self.used].copy_from_slice(data);
        start as u64
    }
}
