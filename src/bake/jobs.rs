//! Everything that is baked, each with what it depends on.

use std::fmt;

use super::{
    BakedClip, Baker, Geometry, GeometryOptions, Impostor, Job, Mipmaps, Probes, Ready, Usage, baker::Held,
    content_hash::Content, refit::refit,
};
use crate::{
    asset::{AlphaMode, Clip, Image, Material, Mesh, Part, Skin, TextureSlot},
    look::{Fur, Look, Visibility, Worn},
};

/// Keeps what was baked in its [`Baker`]. Drop it once a frame has drawn the look or played the clip.
#[derive(Clone, Default)]
#[must_use = "what is baked is forgotten when this is dropped"]
pub struct Baked(Vec<Held>);

impl Baker {
    /// Bakes the levels of detail, impostors and mipmaps of every part that is not hidden.
    pub fn bake_look(&self, look: &Look) -> Baked {
        let mut baked = Baked::default();
        for (_, worn) in shown_parts(look) {
            let geometry = self.run(&GeometryJob::of(worn.part.skin(), look));
            baked.hold(&geometry);
            baked.hold(&self.run(&ProbesJob { skin: worn.part.skin().clone(), geometry: geometry.clone() }));
            baked.hold(&self.run(&ImpostorJob::new(&worn.part, &geometry, worn.drawn_material(&look.0))));
            for (image, usage) in textures_of(worn.drawn_material(&look.0), None).filter(|one| one.1.reads_alpha()) {
                baked.hold(&self.run(&MipmapsJob { image: image.clone(), usage }));
            }
        }
        baked
    }

    /// Bakes the poses that far characters share. Give it the clip as it is [for their skeleton](Clip::for_skeleton).
    pub fn bake_clip(&self, clip: &Clip) -> Baked {
        Baked(vec![self.run(&ClipJob(clip.clone())).held()])
    }
}

impl Baked {
    pub(crate) fn hold<T: Send + Sync + 'static>(&mut self, ready: &Ready<T>) {
        self.0.push(ready.held());
    }
}

impl fmt::Debug for Baked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baked").finish_non_exhaustive()
    }
}

/// Each part that is not hidden, with its place in the look.
pub(crate) fn shown_parts(look: &Look) -> impl Iterator<Item = (usize, &Worn)> {
    look.0.worn.iter().enumerate().filter(|(_, worn)| worn.visibility != Visibility::Hidden)
}

/// Each image that a part is drawn with, and how it is read.
pub(crate) fn textures_of<'a>(
    material: &'a Material,
    fur: Option<&'a Fur>,
) -> impl Iterator<Item = (&'a Image, Usage)> {
    let own = TextureSlot::ALL.iter().filter_map(|&slot| Some((material.texture(slot)?, Usage::of(material, slot))));
    let maps =
        fur.into_iter().flat_map(|fur| [&fur.distribution, &fur.chaos_map]).flatten().map(|map| (map, Usage::Data));
    let pattern = fur.and_then(|fur| fur.pattern.as_ref()).map(|image| (image, Usage::Data));
    own.chain(maps).map(|(texture, usage)| (&texture.image, usage)).chain(pattern)
}

#[derive(Hash)]
pub(crate) struct GeometryJob {
    pub mesh: Mesh,
    pub options: GeometryOptions,
}

impl GeometryJob {
    pub fn of(skin: &Skin, look: &Look) -> Self {
        Self { mesh: skin.mesh.clone(), options: GeometryOptions::new(skin, look) }
    }
}

impl Job for GeometryJob {
    type Output = Geometry;

    fn describe(&self, content: &mut Content<'_>) -> Option<()> {
        let GeometryOptions { tangent_set, classes } = &self.options;
        content.mesh(&self.mesh)?.numbers(tangent_set.map(|set| set as usize));
        content.numbers(classes.iter().map(|class| class.0.into()));
        Some(())
    }

    fn run(&self) -> Geometry {
        let mut geometry = Geometry::build(&self.mesh, &self.options);
        refit(&self.mesh.0, &mut geometry);
        geometry
    }
}

#[derive(Hash)]
pub(crate) struct ProbesJob {
    pub skin: Skin,
    pub geometry: Ready<Geometry>,
}

impl Job for ProbesJob {
    type Output = Probes;

    fn describe(&self, content: &mut Content<'_>) -> Option<()> {
        content.list(&self.geometry.digest).binding(&self.skin);
        Some(())
    }

    fn run(&self) -> Probes {
        Probes::build(&self.skin, &self.geometry)
    }
}

#[derive(Hash)]
pub(crate) struct ImpostorJob {
    pub part: Part,
    pub geometry: Ready<Geometry>,
    pub is_see_through: bool,
}

impl ImpostorJob {
    pub fn new(part: &Part, geometry: &Ready<Geometry>, drawn: &Material) -> Self {
        Self { part: part.clone(), geometry: geometry.clone(), is_see_through: drawn.alpha_mode() != AlphaMode::Opaque }
    }
}

impl Job for ImpostorJob {
    type Output = Impostor;

    fn describe(&self, content: &mut Content<'_>) -> Option<()> {
        let (part, skin) = (&self.part, self.part.skin());
        content.list(&self.geometry.digest).binding(skin);
        content.numbers([
            part.0.surface,
            part.material().is_double_sided().into(),
            self.is_see_through.into(),
            Impostor::most_texels(skin),
        ]);
        Some(())
    }

    fn run(&self) -> Impostor {
        Impostor::build(&self.part, &self.geometry, self.is_see_through)
    }
}

#[derive(Hash)]
pub(crate) struct MipmapsJob {
    pub image: Image,
    pub usage: Usage,
}

impl Job for MipmapsJob {
    type Output = Mipmaps;

    fn describe(&self, content: &mut Content<'_>) -> Option<()> {
        content.image(&self.image)?.numbers([self.usage as usize]);
        Some(())
    }

    fn run(&self) -> Mipmaps {
        Mipmaps::new(&self.image, self.usage)
    }
}

#[derive(Hash)]
pub(crate) struct ClipJob(pub Clip);

impl Job for ClipJob {
    type Output = BakedClip;

    fn describe(&self, content: &mut Content<'_>) -> Option<()> {
        content.clip(&self.0).map(drop)
    }

    fn run(&self) -> BakedClip {
        BakedClip::new(&self.0)
    }
}
