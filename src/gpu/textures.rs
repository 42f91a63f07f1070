//! The bindless array: every texture of every material, in one descriptor set.

use std::collections::{HashMap, HashSet, VecDeque};

use ash::vk;

use super::{Device, Owned, Retired, Staging, Vulkan, image::SampledImage};
use crate::{
    Result,
    asset::{Filter, Image, ImageData, Mipmaps, Sampler, Usage, Watch, Wrap},
    bake::{Baker, MipmapsJob},
    binary::Digest,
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

/// What the slots of equal images share.
struct Content {
    is_srgb: bool,
    /// Until a frame that fills the image is sure to be submitted.
    mipmaps: Option<Mipmaps>,
    image: Option<SampledImage>,
}

#[derive(Clone, Copy)]
struct Slot {
    index: u32,
    /// `None` for a borrowed image.
    content: Option<Digest>,
}

pub(crate) struct Textures {
    pub set: vk::DescriptorSet,
    pub layout: Owned<vk::DescriptorSetLayout>,
    _pool: Owned<vk::DescriptorPool>,
    capacity: u32,
    contents: HashMap<Digest, Content>,
    borrowed: HashMap<Watch<ImageData>, Borrowed>,
    sampler_capacity: u32,
    /// In the order of their slots. The last may not be made yet.
    sampler_kinds: Vec<Sampler>,
    samplers: Vec<Owned<vk::Sampler>>,
    slots: HashMap<ImageKey, Slot>,
    slots_made: u32,
    /// With the last frame that may read each.
    freed_slots: VecDeque<(u64, u32)>,
    free_slots: Vec<u32>,
    undescribed: Vec<ImageKey>,
    unfilled: Vec<Digest>,
    filled_last_frame: Vec<Digest>,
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
            contents: HashMap::new(),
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

    /// The size of what shaders read for this image.
    pub fn size(&self, image: &Image) -> [u32; 2] {
        self.borrowed.get(&image.0.watch()).map_or(image.size(), |borrowed| borrowed.size)
    }

    pub fn has_slot(&self, image: &Image, usage: Usage) -> bool {
        self.slots.contains_key(&(image.0.watch(), usage))
    }

    pub fn has_content(&self, digest: &Digest) -> bool {
        self.contents.contains_key(digest)
    }

    /// The bytes that filling it stages.
    pub fn waiting_bytes(&self, digest: &Digest) -> u64 {
        self.contents.get(digest).and_then(|content| content.mipmaps.as_ref()).map_or(0, SampledImage::staged_bytes)
    }

    /// An image's place in the array. Nothing is there until [`create`](Self::create) has succeeded.
    pub fn slot(&mut self, image: &Image, usage: Usage, baker: &Baker) -> u32 {
        let is_own = !self.is_borrowed(image);
        let slot = self.slots.entry((image.0.watch(), usage)).or_insert_with_key(|key| {
            let job = MipmapsJob::new(image, usage, baker);
            let content = is_own.then(|| baker.digest(&job)).inspect(|&digest| {
                let bake =
                    || Content { is_srgb: usage.is_srgb(), mipmaps: Some((*baker.run(&job)).clone()), image: None };
                self.contents.entry(digest).or_insert_with(bake);
            });
            self.undescribed.push(key.clone());
            let index = self.free_slots.pop().unwrap_or_else(|| {
                self.slots_made += 1;
                self.slots_made - 1
            });
            Slot { index, content }
        });
        slot.index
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
        let overflowed = || self.slots.values().filter(|slot| slot.index >= self.capacity).count();
        if self.slots_made <= self.capacity || overflowed() > self.free_slots.len() {
            return false;
        }
        self.slots.retain(|_, slot| slot.index < self.capacity);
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
            if let Some(&Slot { index, content }) = self.slots.get(key).filter(|_| key.0.is_alive()) {
                ensure!(index < self.capacity, "textures", "more than {} are loaded at once", self.capacity);
                let mut described = self.borrowed.get(&key.0).map(|borrowed| (borrowed.view, borrowed.layout));
                if let Some((digest, content)) =
                    content.and_then(|digest| Some((digest, self.contents.get_mut(&digest)?)))
                {
                    if let (None, Some(mipmaps)) = (&content.image, &content.mipmaps) {
                        content.image = Some(SampledImage::new(device, mipmaps, content.is_srgb)?);
                        self.unfilled.push(digest);
                    }
                    described =
                        content.image.as_ref().map(|image| (*image.view, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL));
                }
                if let Some((view, layout)) = described {
                    let info = vk::DescriptorImageInfo::default().image_view(view).image_layout(layout);
                    describe(0, index, vk::DescriptorType::SAMPLED_IMAGE, info);
                }
            }
            self.undescribed.pop();
        }
        Ok(self.unfilled.iter().map(|digest| self.waiting_bytes(digest)).sum())
    }

    /// # Safety
    /// `commands` is recording outside a render pass.
    pub unsafe fn upload(&mut self, device: &Device, commands: vk::CommandBuffer, staging: &mut Staging<'_>) {
        for digest in self.filled_last_frame.drain(..) {
            self.contents.entry(digest).and_modify(|content| content.mipmaps = None);
        }
        for digest in self.unfilled.drain(..) {
            if let Some(Content { image: Some(image), mipmaps: Some(mipmaps), .. }) = self.contents.get(&digest) {
                // SAFETY: an image stays on the list until a frame that fills it is submitted, and was made for it.
                unsafe { image.fill(device, commands, staging, mipmaps) };
                self.filled_last_frame.push(digest);
            }
        }
    }

    pub fn abandon_last_frame(&mut self) {
        self.unfilled.append(&mut self.filled_last_frame);
    }

    /// Lets go of the images that nobody holds any more.
    pub fn sweep(&mut self, retired: &mut Retired) {
        self.borrowed.retain(|image, _| image.is_alive());
        let freed = self.slots.extract_if(|key, _| !key.0.is_alive()).map(|(_, slot)| (retired.frame, slot.index));
        self.freed_slots.extend(freed.filter(|(_, slot)| *slot < self.capacity));
        let used: HashSet<_> = self.slots.values().filter_map(|slot| slot.content.as_ref()).collect();
        self.contents
            .extract_if(|digest, _| !used.contains(digest))
            .for_each(|(_, content)| retired.push(content.image));
        [&mut self.unfilled, &mut self.filled_last_frame]
            .into_iter()
            .for_each(|list| list.retain(|digest| used.contains(digest)));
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
