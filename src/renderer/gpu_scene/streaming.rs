//! Lets a look's assets in a few at a time, and has another thread bake those that the host has not.

use std::{
    collections::{BTreeSet, HashMap},
    hash::{BuildHasher, RandomState},
    sync::{Arc, OnceLock, mpsc},
};

use super::{assets::Assets, stores::Stores};
use crate::{
    asset::{Clip, Material, Part},
    bake::{Baked, Baker, GeometryJob, ImpostorJob, Job, MipmapsJob, ProbesJob, Ready, shown_parts, textures_of},
    crowd::Character,
    gpu::Textures,
    look::{Look, Worn},
};

type Task = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Worker(Option<mpsc::Sender<Task>>);

/// What the worker was asked for.
struct Request {
    /// Holds the output until that is stored.
    done: Arc<OnceLock<Baked>>,
    /// Those who wait ask again in every frame.
    is_wanted: bool,
}

#[derive(Default)]
pub(super) struct Streaming {
    /// The rows whose looks are not in yet.
    pub waiting: BTreeSet<u32>,
    /// The bytes that this frame may still take on, or `None` if there is no budget.
    left: Option<u64>,
    /// What this frame has found of each look, since many characters share one.
    verdicts: HashMap<Look, bool>,
    worker: Worker,
    /// By a hash of the job.
    requests: HashMap<u64, Request>,
    hasher: RandomState,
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

impl Streaming {
    pub fn begin_frame(&mut self, budget: Option<u64>) {
        self.left = budget.map(|bytes| bytes.max(1));
    }

    pub fn end_frame(&mut self) {
        self.verdicts.clear();
        self.requests.retain(|_, request| std::mem::take(&mut request.is_wanted));
    }

    /// Takes in what it can of a character's assets, and returns whether all are in. With no budget it returns true,
    /// and leaves them to be stored as they are used.
    pub fn admit(
        &mut self,
        character: &Character,
        is_look_stored: impl FnOnce() -> bool,
        stores: &mut Stores,
        textures: &mut Textures,
    ) -> bool {
        if self.left.is_none() {
            return true;
        }
        let (look, mut has_clips) = (&character.look, true);
        for (clip, _) in character.animator.entries.iter().flat_map(|entry| entry.playback.clips()) {
            has_clips &= self.admit_clip(clip, &mut stores.assets);
        }
        if !is_look_stored() && !self.verdicts.contains_key(look) {
            let mut is_in = true;
            for worn in shown_parts(look).map(|(_, worn)| worn) {
                let material = stores.materials.as_edited(worn.drawn_material(&look.0));
                is_in &= self.admit_mesh(&worn.part, &material, look, &mut stores.assets)
                    & self.admit_textures(worn, &material, stores, textures);
            }
            self.verdicts.insert(look.clone(), is_in);
        }
        has_clips && self.verdicts.get(look) != Some(&false)
    }

    /// A clip bakes quickly, and a character that waited for one would stand still.
    fn admit_clip(&mut self, clip: &Clip, assets: &mut Assets) -> bool {
        if self.has_room() {
            self.spend(assets, |assets| _ = assets.clip(clip));
        }
        assets.has_clip(clip)
    }

    fn admit_mesh(&mut self, part: &Part, material: &Material, look: &Look, assets: &mut Assets) -> bool {
        let (skin, job) = (part.skin(), || GeometryJob::of(part.skin(), look));
        let stored = assets.stored_geometry(&job()).or_else(|| {
            let _held = self.take(job(), &assets.baker)?;
            Some(self.spend(assets, |assets| assets.geometry(&job())))
        });
        let Some(geometry) = stored else { return false };
        if !assets.has_probes(skin, &geometry)
            && let Some(_held) =
                self.take(ProbesJob { skin: skin.clone(), geometry: geometry.source.clone() }, &assets.baker)
        {
            assets.probes(skin, &geometry);
        }
        let job = || ImpostorJob::new(part, &geometry.source, material);
        if !assets.has_impostor(&job(), &geometry) {
            let is_stored = assets.has_equal_impostor(&job());
            let held = if is_stored { None } else { self.take(job(), &assets.baker) };
            if is_stored || held.is_some() {
                self.spend(assets, |assets| assets.impostor(&job(), &geometry));
            }
        }
        assets.has_probes(skin, &geometry) && assets.has_impostor(&job(), &geometry)
    }

    fn admit_textures(&mut self, worn: &Worn, material: &Material, stores: &Stores, textures: &mut Textures) -> bool {
        textures_of(material, worn.fur.as_deref()).all(|(image, usage)| {
            if textures.lacks_mipmaps(image, usage) {
                let Some(mipmaps) = self.take(MipmapsJob { image: image.clone(), usage }, &stores.assets.baker) else {
                    return false;
                };
                textures.provide(image, usage, mipmaps);
            }
            if self.has_room() && !textures.has_slot(image, usage) {
                textures.slot(image, usage);
                self.charge(4 * image.size().map(u64::from).iter().product::<u64>());
            }
            textures.has_slot(image, usage)
        })
    }

    /// A job's output, once that is baked and this frame has room. The worker is asked for it if nobody has baked it.
    fn take<J: Job>(&mut self, job: J, baker: &Baker) -> Option<Ready<J::Output>> {
        let key = self.hasher.hash_one((std::any::TypeId::of::<J>(), &job));
        // In this order, a request that has just been done is not taken for one that is of no use.
        let was_done = self.requests.get_mut(&key).is_some_and(|request| {
            request.is_wanted = true;
            request.done.get().is_some()
        });
        if let Some(ready) = baker.peek(&job) {
            return self.has_room().then(|| self.requests.remove(&key)).map(|_| ready);
        }
        // One that is done and of no use was for assets that have gone since, or for another baker.
        if was_done || !self.requests.contains_key(&key) {
            let (request, baker) = (Arc::new(OnceLock::new()), baker.clone());
            let wanted = Arc::downgrade(&request);
            self.requests.insert(key, Request { done: request, is_wanted: true });
            self.worker.run(Box::new(move || {
                if let Some(request) = wanted.upgrade() {
                    let mut baked = Baked::default();
                    baked.hold(&baker.run(&job));
                    request.get_or_init(|| baked);
                }
            }));
        }
        None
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
