//! The jobs that a look or a clip needs, and running many of them at once.

use std::{
    cmp::Reverse,
    collections::HashSet,
    sync::{Mutex, PoisonError},
};

use super::{Baked, Baker, ClipJob, GeometryJob, ImpostorJob, MipmapsJob, ProbesJob};
use crate::{
    asset::{Clip, Image, Material, Part, Usage},
    binary::Digest,
    look::{Look, Visibility, Worn},
    parallel,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    Geometry(GeometryJob),
    Probes(ProbesJob),
    Impostor(ImpostorJob),
    Mipmaps(MipmapsJob),
    Clip(ClipJob),
}

macro_rules! for_any_job {
    ($need:expr, |$job:ident| $work:expr) => {
        match $need {
            Need::Geometry($job) => $work,
            Need::Probes($job) => $work,
            Need::Impostor($job) => $work,
            Need::Mipmaps($job) => $work,
            Need::Clip($job) => $work,
        }
    };
}

impl Need {
    /// `drawn` gives the material that stands for each of the look's own. Some may be listed twice.
    pub fn of_look(look: &Look, baker: &Baker, drawn: impl Fn(&Material) -> Material) -> Vec<Self> {
        let of_worn = |(_, worn): (usize, &Worn)| {
            let maps = worn.fur.iter().flat_map(|fur| [&fur.distribution, &fur.chaos_map]).flatten();
            let of_fur = maps.map(|map| map.image()).chain(worn.fur.iter().flat_map(|fur| &fur.pattern));
            let of_team = worn.team_mask.iter().filter_map(|mask| Some(mask.texture()?.image()));
            let mut needs = Self::of_part(&worn.part, look, &drawn(worn.drawn_material(&look.0)), baker);
            needs.extend(of_fur.chain(of_team).map(|image| Self::of_image((image, Usage::Data), baker)));
            needs
        };
        shown_parts(look).flat_map(of_worn).collect()
    }

    pub(super) fn of_part(part: &Part, look: &Look, material: &Material, baker: &Baker) -> Vec<Self> {
        let geometry = GeometryJob::of(part.skin(), look);
        let probes = ProbesJob { skin: part.skin().clone(), geometry: geometry.clone() };
        let impostor = ImpostorJob::new(part, &geometry, material);
        let images = material.images().map(|image| Self::of_image(image, baker));
        [Self::Geometry(geometry), Self::Probes(probes), Self::Impostor(impostor)].into_iter().chain(images).collect()
    }

    pub fn of_image((image, usage): (&Image, Usage), baker: &Baker) -> Self {
        Self::Mipmaps(MipmapsJob::new(image, usage, baker))
    }

    pub fn of_clip(clip: &Clip) -> Self {
        Self::Clip(ClipJob(clip.clone()))
    }

    pub fn digest(&self, baker: &Baker) -> Digest {
        for_any_job!(self, |job| baker.digest(job))
    }

    pub fn known_digest(&self, baker: &Baker) -> Option<Digest> {
        for_any_job!(self, |job| baker.known_digest(job))
    }

    pub fn is_baked(&self, baker: &Baker) -> bool {
        for_any_job!(self, |job| baker.has(job))
    }

    /// The output lasts only if the baker is [keeping](Baker::keeping) it.
    pub fn bake(&self, baker: &Baker) {
        for_any_job!(self, |job| drop(baker.run(job)));
    }

    /// Large meshes take longest, so they start first, and what waits for them starts last.
    pub fn turn(&self) -> (u8, Reverse<usize>, usize) {
        let size = |job: &GeometryJob| job.mesh.positions().len();
        match self {
            Self::Geometry(job) => (0, Reverse(size(job)), 0),
            Self::Mipmaps(_) | Self::Clip(_) => (1, Reverse(0), 0),
            Self::Probes(ProbesJob { geometry, .. }) | Self::Impostor(ImpostorJob { geometry, .. }) => {
                (2, Reverse(0), size(geometry))
            }
        }
    }
}

/// Each part that is not hidden, with its place in the look.
pub(crate) fn shown_parts(look: &Look) -> impl Iterator<Item = (usize, &Worn)> {
    look.0.worn.iter().enumerate().filter(|(_, worn)| worn.visibility != Visibility::Hidden)
}

/// Counts the steps of one bake for its [`Baker::with_progress`].
pub(crate) struct Steps {
    done: Mutex<usize>,
    count: usize,
}

impl Steps {
    pub fn new(count: usize) -> Self {
        Self { done: Mutex::new(0), count }
    }
}

impl Baker {
    /// Bakes the levels of detail, impostors and mipmaps of every part that is not hidden.
    pub fn bake_look(&self, look: &Look) -> Baked {
        self.bake_looks([look])
    }

    /// The same for many looks, which keeps more cores busy.
    pub fn bake_looks<'a>(&self, looks: impl IntoIterator<Item = &'a Look>) -> Baked {
        let looks: HashSet<_> = looks.into_iter().collect();
        let needs: HashSet<_> = looks.into_iter().flat_map(|look| Need::of_look(look, self, Material::clone)).collect();
        let needs = Vec::from_iter(needs);
        self.bake_all(&needs, &Steps::new(needs.len()), |_| false)
    }

    /// Packs a clip's keys, and bakes the poses that far characters share. Give it the clip as it is
    /// [for their skeleton](Clip::for_skeleton).
    pub fn bake_clip(&self, clip: &Clip) -> Baked {
        self.bake_all(&[Need::of_clip(clip)], &Steps::new(1), |_| false)
    }

    /// `is_stored` says whether the caller has an output already.
    pub(crate) fn bake_all(&self, needs: &[Need], steps: &Steps, is_stored: impl Fn(&Digest) -> bool + Sync) -> Baked {
        let (baked, mut needs) = (Baked::default(), Vec::from_iter(needs));
        let baker = self.keeping(&baked);
        needs.sort_by_key(|need| need.turn());
        parallel::map(self.threads, &needs, |need| {
            if !is_stored(&need.digest(self)) {
                need.bake(&baker);
            }
            if let Some(report) = &self.progress {
                // Under the lock, so that reports come in order.
                let mut done = steps.done.lock().unwrap_or_else(PoisonError::into_inner);
                *done += 1;
                report(*done, steps.count);
            }
        });
        baked
    }
}
