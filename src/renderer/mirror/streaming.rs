//! Lets a look's assets in a few at a time, and builds their levels, impostors and mipmaps on another thread.

use std::{
    collections::{BTreeSet, HashMap},
    hash::Hash,
    sync::{Arc, Mutex, PoisonError, mpsc},
};

use super::{
    Mirror,
    assets::{Assets, GeometryKey, ImpostorKey, ProbesKey},
    levels::build_probes,
};
use crate::{
    asset::{Image, Mipmaps, Part, Sampler, TextureSlot, Usage},
    crowd::Character,
    detail::{Geometry, Impostor, Probes, Recipe},
    gpu::{ImageKey, Textures},
    look::{Look, Visibility, Worn},
};

type Task = Box<dyn FnOnce() + Send>;

/// Results by key. Each is empty until the worker has made it.
struct Building<K, T>(HashMap<K, Arc<Mutex<Option<T>>>>);

impl<K, T> Default for Building<K, T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

#[derive(Default)]
struct Worker(Option<mpsc::Sender<Task>>);

#[derive(Default)]
pub(super) struct Streaming {
    /// The rows whose looks are not in yet.
    pub waiting: BTreeSet<u32>,
    /// The bytes that this frame may still take on, or `None` if there is no budget.
    left: Option<u64>,
    /// What this frame has found of each look, since many characters share one.
    verdicts: HashMap<Look, bool>,
    worker: Worker,
    geometries: Building<GeometryKey, Geometry>,
    impostors: Building<ImpostorKey, Impostor>,
    probes: Building<ProbesKey, Probes>,
    mipmaps: Building<ImageKey, Option<Mipmaps>>,
}

impl Worker {
    /// The thread starts with the first task, and ends after the renderer.
    fn run(&mut self, task: Task) {
        let sender = self.0.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel::<Task>();
            // If it cannot start, the receiver is dropped and tasks run here.
            let _ = std::thread::Builder::new()
                .name("throng".into())
                .spawn(|| receiver.into_iter().for_each(|task| task()));
            sender
        });
        if let Err(mpsc::SendError(task)) = sender.send(task) {
            task();
        }
    }
}

impl<K: Clone + Eq + Hash, T: Send + 'static> Building<K, T> {
    /// Starts the work if nobody has, and hands over its result once there is one and `may_take`.
    fn poll(
        &mut self,
        key: &K,
        worker: &mut Worker,
        may_take: bool,
        build: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let result = self.0.entry(key.clone()).or_insert_with(|| {
            let result = Arc::new(Mutex::new(None));
            let wanted = Arc::downgrade(&result);
            worker.run(Box::new(move || {
                if let Some(result) = wanted.upgrade() {
                    let built = build();
                    *result.lock().unwrap_or_else(PoisonError::into_inner) = Some(built);
                }
            }));
            result
        });
        let built = result.lock().unwrap_or_else(PoisonError::into_inner).take_if(|_| may_take)?;
        self.0.remove(key);
        Some(built)
    }
}

impl Streaming {
    pub fn begin_frame(&mut self, budget: Option<u64>) {
        self.left = budget.map(|bytes| bytes.max(1));
        if self.waiting.is_empty() {
            self.geometries.0.clear();
            self.impostors.0.clear();
            self.probes.0.clear();
            self.mipmaps.0.clear();
        }
    }

    pub fn end_frame(&mut self) {
        self.verdicts.clear();
    }

    fn has_room(&self) -> bool {
        self.left != Some(0)
    }

    /// Charges the frame for what `store` adds to the heap.
    fn spend<T>(&mut self, assets: &mut Assets, store: impl FnOnce(&mut Assets) -> T) -> T {
        let before = assets.heap.written;
        let stored = store(assets);
        self.charge(assets.heap.written - before);
        stored
    }

    fn charge(&mut self, bytes: u64) {
        self.left = self.left.map(|left| left.saturating_sub(bytes));
    }
}

impl Mirror {
    /// Takes in what it can of a character's assets, and returns whether all are in. With no budget it returns true,
    /// and leaves them to be stored as they are used.
    pub(super) fn admit(&mut self, character: &Character, textures: &mut Textures) -> bool {
        if self.streaming.left.is_none() {
            return true;
        }
        let mut has_clips = true;
        for (clip, _) in character.animator.entries.iter().flat_map(|entry| entry.playback.clips()) {
            if self.streaming.has_room() {
                self.streaming.spend(&mut self.assets, |assets| _ = assets.clip(clip));
            }
            has_clips &= self.assets.has_clip(clip);
        }
        let look = &character.look;
        if !self.dresses.contains_key(look) && !self.streaming.verdicts.contains_key(look) {
            let mut is_in = true;
            for worn in look.0.worn.iter().filter(|worn| worn.visibility != Visibility::Hidden) {
                is_in &= self.admit_mesh(&worn.part, look) & self.admit_textures(worn, look, textures);
            }
            self.streaming.verdicts.insert(look.clone(), is_in);
        }
        has_clips && self.streaming.verdicts.get(look) != Some(&false)
    }

    fn admit_mesh(&mut self, part: &Part, look: &Look) -> bool {
        let (streaming, assets) = (&mut self.streaming, &mut self.assets);
        let key = (part.mesh().0.watch(), Recipe::new(part.skin(), look));
        let geometry = assets.stored_geometry(&key).or_else(|| {
            let (mesh, recipe, has_room) = (part.mesh().clone(), key.1.clone(), streaming.has_room());
            let built = streaming
                .geometries
                .poll(&key, &mut streaming.worker, has_room, move || Geometry::build(&mesh, &recipe))?;
            Some(streaming.spend(assets, |assets| assets.geometry(key, || built)))
        });
        let Some(geometry) = geometry else { return false };
        let probes = (part.skin().0.watch(), geometry.number);
        if !assets.has_probes(&probes) {
            let (skin, source) = (part.skin().clone(), geometry.source.clone());
            if let Some(built) =
                streaming.probes.poll(&probes, &mut streaming.worker, true, move || build_probes(&skin, &source))
            {
                assets.probes(probes.clone(), || built);
            }
        }
        let key = Assets::impostor_key(part, &geometry);
        if !assets.has_impostor(&key) {
            let (own, source, has_room) = (part.clone(), geometry.source.clone(), streaming.has_room());
            let built =
                streaming.impostors.poll(&key, &mut streaming.worker, has_room, move || Impostor::build(&own, &source));
            let Some(built) = built else { return false };
            streaming.spend(assets, |assets| assets.impostor(key, || built));
        }
        assets.has_probes(&probes)
    }

    fn admit_textures(&mut self, worn: &Worn, look: &Look, textures: &mut Textures) -> bool {
        let material = self.assets.as_edited(worn.drawn_material(&look.0));
        let of_material =
            TextureSlot::ALL.iter().filter_map(|&slot| Some((material.texture(slot)?, material.usage(slot))));
        let of_fur =
            worn.fur.iter().flat_map(|fur| [&fur.distribution, &fur.chaos_map]).flatten().map(|map| (map, Usage::Data));
        let patterns =
            worn.fur.iter().flat_map(|fur| &fur.pattern).map(|image| (image, Usage::Data, Sampler::default()));
        let mut images =
            of_material.chain(of_fur).map(|(texture, usage)| (&texture.image, usage, texture.sampler)).chain(patterns);
        images.all(|(image, usage, sampler)| {
            if !textures.has_slot(image, usage, sampler)
                && self.admit_mipmaps(image, usage, textures)
                && self.streaming.has_room()
            {
                textures.slot(image, usage, sampler);
                self.streaming.charge(4 * image.size().map(u64::from).iter().product::<u64>());
            }
            textures.has_slot(image, usage, sampler)
        })
    }

    fn admit_mipmaps(&mut self, image: &Image, usage: Usage, textures: &mut Textures) -> bool {
        let (key, streaming) = ((image.0.watch(), usage), &mut self.streaming);
        if textures.lacks_mipmaps(&key) && !textures.is_borrowed(image) {
            let image = image.clone();
            let built = streaming.mipmaps.poll(&key, &mut streaming.worker, true, move || Mipmaps::new(&image, usage));
            let Some(built) = built else { return false };
            textures.provide(key, built);
        }
        true
    }
}
