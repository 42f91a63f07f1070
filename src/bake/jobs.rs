//! Everything that is baked, each with what it depends on.

use super::{
    BakedClip, Baker, Compression, Geometry, GeometryOptions, Impostor, Job, Probes, body_class::Class,
    content_hash::Content, refit::refit, texture,
};
use crate::{
    asset::{AlphaMode, BlockFamily, Clip, Image, Material, Mesh, Mipmaps, Part, Prebaked, Skin, Usage, UvSet},
    look::Look,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct GeometryJob {
    pub mesh: Mesh,
    pub options: GeometryOptions,
}

impl GeometryJob {
    pub fn of(skin: &Skin, look: &Look) -> Self {
        Self { mesh: skin.mesh.clone(), options: GeometryOptions::new(skin, look) }
    }

    /// What a baked model brought for other options, if that will do. A prop takes the class of whatever bone it is
    /// fixed to, and tangents that are not needed do no harm.
    pub(super) fn adapted(&self, baker: &Baker) -> Option<Geometry> {
        let GeometryOptions { tangent_set, classes } = &self.options;
        let sole = classes.first().copied().filter(|&first| classes.iter().all(|&class| class == first));
        let others = sole.into_iter().flat_map(|_| (0..=0x7f).map(|bits| vec![Class(bits); classes.len()]));
        let sets = [None, Some(UvSet::First), Some(UvSet::Second)];
        let in_each_set = |classes: Vec<Class>| {
            let usable = sets.into_iter().filter(|set| tangent_set.is_none() || set == tangent_set);
            usable.map(move |tangent_set| GeometryOptions { tangent_set, classes: classes.clone() })
        };
        let mut options = [classes.clone()].into_iter().chain(others).flat_map(in_each_set);
        let mut geometry = options.find_map(|options| baker.brought(&Self { mesh: self.mesh.clone(), options }))?;
        if let Some(class) = sole {
            geometry.draw_vertices.iter_mut().for_each(|vertex| *vertex = vertex.with_class(class));
        }
        Some(geometry)
    }
}

impl Job for GeometryJob {
    const NAME: &'static str = "geometry 1";
    type Output = Geometry;

    fn describe(&self, content: &mut Content<'_>) -> Option<()> {
        let GeometryOptions { tangent_set, classes } = &self.options;
        content.mesh(&self.mesh)?.numbers(tangent_set.map(|set| set as usize));
        content.numbers(classes.iter().map(|class| class.0.into()));
        Some(())
    }

    fn prebaked(&self) -> Option<&Prebaked> {
        Some(&self.mesh.0.prebaked)
    }

    fn run(&self, baker: &Baker) -> Geometry {
        if let Some(adapted) = (!self.mesh.0.prebaked.is_empty()).then(|| self.adapted(baker)).flatten() {
            return adapted;
        }
        let mut geometry = Geometry::build(&self.mesh, &self.options);
        refit(&self.mesh.0, &mut geometry, baker.threads);
        geometry
    }

    fn accepts(&self, geometry: &Geometry) -> bool {
        geometry.is_sound(&self.mesh.0)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ProbesJob {
    pub skin: Skin,
    pub geometry: GeometryJob,
}

impl Job for ProbesJob {
    const NAME: &'static str = "probes 1";
    type Output = Probes;

    fn describe(&self, content: &mut Content<'_>) -> Option<()> {
        self.geometry.describe(content.list(GeometryJob::NAME.as_bytes()).binding(&self.skin))
    }

    fn prebaked(&self) -> Option<&Prebaked> {
        self.geometry.prebaked()
    }

    fn run(&self, baker: &Baker) -> Probes {
        Probes::build(&self.skin, &baker.run(&self.geometry))
    }

    fn accepts(&self, probes: &Probes) -> bool {
        probes.is_sound(&self.skin)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ImpostorJob {
    pub part: Part,
    pub geometry: GeometryJob,
    pub is_see_through: bool,
    /// They share an allowance.
    pub parts_in_file: usize,
}

impl ImpostorJob {
    pub fn new(part: &Part, geometry: &GeometryJob, drawn: &Material) -> Self {
        let (is_see_through, parts_in_file) = (drawn.alpha_mode() != AlphaMode::Opaque, part.skin().parts_in_file);
        Self { part: part.clone(), geometry: geometry.clone(), is_see_through, parts_in_file }
    }
}

impl Job for ImpostorJob {
    const NAME: &'static str = "impostor 1";
    type Output = Impostor;

    fn describe(&self, content: &mut Content<'_>) -> Option<()> {
        self.geometry.describe(content.list(GeometryJob::NAME.as_bytes()).binding(self.part.skin()))?;
        content.numbers([
            self.part.0.surface,
            self.part.material().is_double_sided().into(),
            self.is_see_through.into(),
            Impostor::most_texels(self.parts_in_file),
        ]);
        Some(())
    }

    fn prebaked(&self) -> Option<&Prebaked> {
        self.geometry.prebaked()
    }

    fn run(&self, baker: &Baker) -> Impostor {
        Impostor::build(&self.part, &baker.run(&self.geometry), self.is_see_through, self.parts_in_file, baker.threads)
    }

    fn accepts(&self, impostor: &Impostor) -> bool {
        impostor.is_sound(self.part.skin())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct MipmapsJob {
    pub image: Image,
    pub usage: Usage,
    compression: Compression,
    device: Option<BlockFamily>,
}

impl MipmapsJob {
    pub fn new(image: &Image, usage: Usage, baker: &Baker) -> Self {
        Self { image: image.clone(), usage, compression: baker.compression, device: baker.block_family }
    }
}

impl Job for MipmapsJob {
    const NAME: &'static str = "mipmaps 1";
    type Output = Mipmaps;

    fn describe(&self, content: &mut Content<'_>) -> Option<()> {
        content.image(&self.image)?.numbers([self.usage as usize, self.compression as usize]);
        content.numbers(self.device.map(|family| family as usize));
        Some(())
    }

    fn prebaked(&self) -> Option<&Prebaked> {
        None
    }

    fn run(&self, baker: &Baker) -> Mipmaps {
        texture::mipmaps(&self.image, self.usage, self.compression, self.device, baker.threads)
    }

    fn accepts(&self, mipmaps: &Mipmaps) -> bool {
        mipmaps.is_whole(self.image.size()) && mipmaps.suits(self.device)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ClipJob(pub Clip);

impl Job for ClipJob {
    const NAME: &'static str = "clip 1";
    type Output = BakedClip;

    fn describe(&self, content: &mut Content<'_>) -> Option<()> {
        content.clip(&self.0).map(drop)
    }

    fn prebaked(&self) -> Option<&Prebaked> {
        Some(&self.0.0.prebaked)
    }

    fn run(&self, _: &Baker) -> BakedClip {
        BakedClip::new(&self.0)
    }

    fn accepts(&self, baked: &BakedClip) -> bool {
        baked.is_sound(&self.0)
    }
}
