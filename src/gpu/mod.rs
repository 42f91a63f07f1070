//! What a host lends to a [`Renderer`](crate::Renderer): its device and its allocator.

mod allocator;
mod asset_heap;
mod barriers;
mod buffer;
mod capabilities;
mod commons;
mod device;
mod features;
mod granules;
mod heap;
mod image;
mod table;
mod textures;
mod timer;

pub use allocator::{Allocation, Allocator, MemoryLocation, MemoryRequest};
pub(crate) use asset_heap::AssetHeap;
pub(crate) use barriers::{Access, Barriers};
pub(crate) use buffer::{Buffer, Growable, Staging};
pub use capabilities::Capabilities;
pub(crate) use commons::{Common, Commons};
pub use device::Device;
pub(crate) use device::{Owned, Retired, Vulkan};
pub use features::Features;
#[cfg(feature = "gpu-allocator")]
pub use gpu_allocator;
pub(crate) use granules::{Block, GRANULE};
pub(crate) use heap::Heap;
pub(crate) use table::Table;
pub(crate) use textures::{Borrowed, Textures};
pub(crate) use timer::Timer;
#[cfg(feature = "vk-mem")]
pub use vk_mem;
