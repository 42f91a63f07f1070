//! The bindless array: every texture of every material, in one descriptor set.

use std::collections::{HashMap, VecDeque, hash_map::Entry};

use ash::vk;

use super::{Device, Owned, Retired, Staging, Vulkan, image::SampledImage};
use crate::{
    Result,
    asset::{Filter, Image, ImageData, Sampler, Watch, Wrap},
    bake::{Mipmaps, Ready, Usage},
    error::ensure,
};

const MAX_TEXTURES: u32 = 16_384;
/// As many as there are kinds of [`Sampler`].
const MAX_SAMPLERS: u32 = 108;

type ImageKey = (Watch<ImageData>, Usage);

/// An image of the host's.
pub(crate) struct Borrowed {
    pub view: vk::ImageView,
    pub layout: vk::ImageLayout,
    pub size: [u32; 2],
}

pub(crate) struct Textures {
    pub set: vk::DescriptorSet,
    pub layout: Owned<vk::DescriptorSetLayout>,
    _pool: Owned<vk::DescriptorPool>,
    capacity: u32,
    images: HashMap<ImageKey, SampledImage>,
    /// For images that are not made yet.
    provided: HashMap<ImageKey, Ready<Mipmaps>>,
    borrowed: HashMap<Watch<ImageData>, Borrowed>,
    sampler_capacity: u32,
    /// In the order of their slots. The last may not be made yet.
    sampler_kinds: Vec<Sampler>,
    samplers: Vec<Owned<vk::Sampler>>,
    slots: HashMap<ImageKey, u32>,
    slots_made: u32,
    /// With the last frame that may read each.
    freed_slots: VecDeque<(u64, u32)>,
    free_slots: Vec<u32>,
    undescribed: Vec<ImageKey>,
    unfilled: Vec<ImageKey>,
    filled_last_frame: Vec<ImageKey>,
}

impl Textures {
    pub fn new(device: &Device) -> Result<Self> {
        use vk::DescriptorBindingFlags as Flags;
        let capacity = MAX_TEXTURES.min(device.info().max_textures);
        let sampler_capacity = MAX_SAMPLERS.min(device.info().max_samplers);
        let sizes = [(vk::DescriptorType::SAMPLED_IMAGE, capacity), (vk::DescriptorType::SAMPLER, sampler_capacity)]
            .map(|(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count });
        let stages = vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT | vk::ShaderStageFlags::COMPUTE;
        let bindings = [0, 1].map(|index| {
            let vk::DescriptorPoolSize { ty, descriptor_count } = sizes[index as usize];
            let binding = vk::DescriptorSetLayoutBinding::default().binding(index).stage_flags(stages);
            binding.descriptor_type(ty).descriptor_count(descriptor_count)
        });
        let flags = [Flags::PARTIALLY_BOUND | Flags::UPDATE_AFTER_BIND | Flags::UPDATE_UNUSED_WHILE_PENDING; 2];
        let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let layout_info = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
            .bindings(&bindings)
            .push_next(&mut flags);
        let pool_info = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)
            .max_sets(1)
            .pool_sizes(&sizes);
        // SAFETY: the flags are among the required features, and the count is within the device's limits.
        let (layout, pool, set) = unsafe {
            let layout = device
                .own("vkCreateDescriptorSetLayout", device.raw().create_descriptor_set_layout(&layout_info, None))?;
            let pool = device.own("vkCreateDescriptorPool", device.raw().create_descriptor_pool(&pool_info, None))?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(std::slice::from_ref(&layout));
            let set = device.raw().allocate_descriptor_sets(&info).or_fail("vkAllocateDescriptorSets")?[0];
            (layout, pool, set)
        };
        Ok(Self {
            set,
            layout,
            _pool: pool,
            capacity,
            images: HashMap::new(),
            provided: HashMap::new(),
            borrowed: HashMap::new(),
            sampler_capacity,
            sampler_kinds: Vec::new(),
            samplers: Vec::new(),
            slots: HashMap::new(),
            slots_made: 0,
            freed_slots: VecDeque::new(),
            free_slots: Vec::new(),
            undescribed: Vec::new(),
            unfilled: Vec::new(),
            filled_last_frame: Vec::new(),
        })
    }

    pub fn borrow(&mut self, image: Borrowed) -> Image {
        let stand_in = Image::new([1, 1], vec![128, 128, 128, 255]).expect("that is one pixel");
        self.borrowed.insert(stand_in.0.watch(), image);
        stand_in
    }

    pub fn is_borrowed(&self, image: &Image) -> bool {
        self.borrowed.contains_key(&image.0.watch())
    }

    /// Whether the image needs baked mipmaps before it gets a slot.
    pub fn lacks_mipmaps(&self, image: &Image, usage: Usage) -> bool {
        let key = (image.0.watch(), usage);
        usage.reads_alpha()
            && !self.is_borrowed(image)
            && !self.images.contains_key(&key)
            && !self.provided.contains_key(&key)
    }

    pub fn provide(&mut self, image: &Image, usage: Usage, mipmaps: Ready<Mipmaps>) {
        self.provided.insert((image.0.watch(), usage), mipmaps);
    }

    /// The size of what shaders read for this image.
    pub fn size(&self, image: &Image) -> [u32; 2] {
        self.borrowed.get(&image.0.watch()).map_or(image.size(), |borrowed| borrowed.size)
    }

    pub fn has_slot(&self, image: &Image, usage: Usage) -> bool {
        self.slots.contains_key(&(image.0.watch(), usage))
    }

    /// An image's place in the array. Nothing is there until [`create`](Self::create) has succeeded.
    pub fn slot(&mut self, image: &Image, usage: Usage) -> u32 {
        *self.slots.entry((image.0.watch(), usage)).or_insert_with_key(|key| {
            self.undescribed.push(key.clone());
            self.free_slots.pop().unwrap_or_else(|| {
                self.slots_made += 1;
                self.slots_made - 1
            })
        })
    }

    /// The same, for a sampler.
    pub fn sampler_slot(&mut self, sampler: Sampler) -> u32 {
        let known = self.sampler_kinds.iter().position(|kind| *kind == sampler);
        known.unwrap_or_else(|| {
            self.sampler_kinds.push(sampler);
            self.sampler_kinds.len() - 1
        }) as u32
    }

    /// Once there is room for the slots that lie past the array's end, forgets them and returns true. Every record
    /// that may name one must then be made again.
    pub fn forget_overflow(&mut self) -> bool {
        let overflowed = || self.slots.values().filter(|&&slot| slot >= self.capacity).count();
        if self.slots_made <= self.capacity || overflowed() > self.free_slots.len() {
            return false;
        }
        self.slots.retain(|_, slot| *slot < self.capacity);
        self.slots_made = self.capacity;
        true
    }

    /// Makes the images and descriptors of new slots, and returns the bytes that [`upload`](Self::upload) will stage.
    pub fn create(&mut self, device: &Device) -> Result<u64> {
        let describe = |binding: u32, slot: u32, ty: vk::DescriptorType, info: vk::DescriptorImageInfo| {
            let write =
                vk::WriteDescriptorSet::default().dst_set(self.set).dst_binding(binding).dst_array_element(slot);
            let write = write.descriptor_type(ty).image_info(std::slice::from_ref(&info));
            // SAFETY: each slot is checked to be inside its array, and is new or was freed by a frame that has completed.
            unsafe { device.raw().update_descriptor_sets(&[write], &[]) };
        };
        while let Some(&kind) = self.sampler_kinds.get(self.samplers.len()) {
            let (slot, capacity) = (self.samplers.len() as u32, self.sampler_capacity);
            ensure!(slot < capacity, "textures", "this device allows only {capacity} kinds of sampler");
            let sampler = create_sampler(device, kind)?;
            describe(1, slot, vk::DescriptorType::SAMPLER, vk::DescriptorImageInfo::default().sampler(*sampler));
            self.samplers.push(sampler);
        }
        while let Some(key) = self.undescribed.last() {
            if let (Some(source), Some(&slot)) = (key.0.get().map(Image), self.slots.get(key)) {
                ensure!(slot < self.capacity, "textures", "more than {} are loaded at once", self.capacity);
                let own = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
                let (image_view, image_layout) = match (self.borrowed.get(&key.0), self.images.entry(key.clone())) {
                    (Some(borrowed), _) => (borrowed.view, borrowed.layout),
                    (None, Entry::Occupied(entry)) => (*entry.get().view, own),
                    (None, Entry::Vacant(entry)) => {
                        let mipmaps = self.provided.get(key).filter(|all| !all.0.is_empty()).cloned();
                        let image = SampledImage::new(device, &source, key.1, mipmaps)?;
                        self.provided.remove(key);
                        self.unfilled.push(key.clone());
                        (*entry.insert(image).view, own)
                    }
                };
                let info = vk::DescriptorImageInfo::default().image_view(image_view).image_layout(image_layout);
                describe(0, slot, vk::DescriptorType::SAMPLED_IMAGE, info);
            }
            self.undescribed.pop();
        }
        Ok(self.unfilled.iter().filter_map(|key| self.images.get(key)).map(SampledImage::staged_bytes).sum())
    }

    /// # Safety
    /// `commands` is recording outside a render pass.
    pub unsafe fn upload(&mut self, device: &Device, commands: vk::CommandBuffer, staging: &mut Staging<'_>) {
        for key in self.filled_last_frame.drain(..) {
            self.images.entry(key).and_modify(|image| image.mipmaps = None);
        }
        for key in self.unfilled.drain(..) {
            if let (Some(source), Some(image)) = (key.0.get().map(Image), self.images.get(&key)) {
                // SAFETY: an image stays on the list until a frame that fills it is submitted, and was made for it.
                unsafe { image.fill(device, commands, staging, &source) };
                self.filled_last_frame.push(key);
            }
        }
    }

    pub fn abandon_last_frame(&mut self) {
        self.unfilled.append(&mut self.filled_last_frame);
    }

    /// Lets go of the images that nobody holds any more.
    pub fn sweep(&mut self, retired: &mut Retired) {
        self.images.extract_if(|key, _| !key.0.is_alive()).for_each(|(_, image)| retired.push(image));
        self.provided.retain(|key, _| key.0.is_alive());
        self.borrowed.retain(|image, _| image.is_alive());
        let freed = self.slots.extract_if(|key, _| !key.0.is_alive()).map(|(_, slot)| (retired.frame, slot));
        self.freed_slots.extend(freed.filter(|(_, slot)| *slot < self.capacity));
    }

    pub fn release(&mut self, completed: u64) {
        while let Some((_, slot)) = self.freed_slots.pop_front_if(|(frame, _)| *frame <= completed) {
            self.free_slots.push(slot);
        }
    }
}

fn create_sampler(device: &Device, sampler: Sampler) -> Result<Owned<vk::Sampler>> {
    let filter = |filter| if filter == Filter::Nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    let [u, v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let is_trilinear = [Some(sampler.magnify), Some(sampler.minify), sampler.mipmap] == [Some(Filter::Linear); 3];
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampler.magnify))
        .min_filter(filter(sampler.minify))
        .mipmap_mode(if sampler.mipmap == Some(Filter::Linear) {
            vk::SamplerMipmapMode::LINEAR
        } else {
            vk::SamplerMipmapMode::NEAREST
        })
        .address_mode_u(u)
        .address_mode_v(v)
        .anisotropy_enable(device.info().features.anisotropy && is_trilinear)
        .max_anisotropy(device.info().limits.max_sampler_anisotropy.min(4.0))
        // A quarter keeps to the full image and still tells minifying from magnifying.
        .max_lod(if sampler.mipmap.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 });
    // SAFETY: anisotropy is asked for only where it is enabled, and within its limit.
    device.own("vkCreateSampler", unsafe { device.raw().create_sampler(&info, None) })
}
