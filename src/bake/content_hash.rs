//! Hashes what an asset holds, so that equal assets from different files share what is baked from them.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use bytemuck::Pod;

use crate::{
    asset::{Clip, ClipData, Image, ImageData, ImageForm, Mesh, MeshData, Shared, Skeleton, Skin, Track, Watch},
    binary::Digest,
};

/// The digests of the assets that are too large to read twice.
#[derive(Default)]
pub(super) struct KnownDigests {
    meshes: Known<MeshData>,
    images: Known<ImageData>,
    clips: Known<ClipData>,
}

type Known<T> = Mutex<HashMap<Watch<T>, Digest>>;

/// A digest in the making. Its methods give `None` if they would have to read a large asset, and may not.
pub(crate) struct Content<'a> {
    hasher: blake3::Hasher,
    known: &'a KnownDigests,
    may_read: bool,
}

impl<'a> Content<'a> {
    pub(super) fn new(known: &'a KnownDigests, may_read: bool) -> Self {
        Self { hasher: blake3::Hasher::new(), known, may_read }
    }

    pub(super) fn finish(&self) -> Digest {
        self.hasher.finalize().into()
    }

    /// The length goes first, so that no two lists of lists are alike.
    pub fn list<T: Pod>(&mut self, items: &[T]) -> &mut Self {
        self.hasher.update(&(items.len() as u64).to_le_bytes()).update(bytemuck::cast_slice(items));
        self
    }

    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = usize>) -> &mut Self {
        self.list(&numbers.into_iter().map(|number| number as u64).collect::<Vec<_>>())
    }

    pub fn mesh(&mut self, mesh: &Mesh) -> Option<&mut Self> {
        self.large(&self.known.meshes, &mesh.0, |content, mesh| {
            content.list(&mesh.positions).optional(&mesh.normals).optional(&mesh.tangents);
            content.optional(&mesh.uvs[0]).optional(&mesh.uvs[1]);
            content.list(&mesh.colors.iter().flatten().map(|color| color.to_linear()).collect::<Vec<_>>());
            content.numbers([mesh.surfaces.len(), mesh.morphs.len()]);
            mesh.surfaces.iter().for_each(|indices| _ = content.list(indices));
            content.list(&mesh.morph_offsets.starts).list(&mesh.morph_offsets.items);
            let influences = || (0..mesh.positions.len()).map(|vertex| mesh.influences(vertex));
            let pairs = influences().flatten().map(|one| [one.joint.into(), one.weight.to_bits()]);
            content.numbers(influences().map(<[_]>::len)).list(&pairs.collect::<Vec<[u32; 2]>>());
        })
    }

    pub fn image(&mut self, image: &Image) -> Option<&mut Self> {
        self.large(&self.known.images, &image.0, |content, data| {
            content.list(&image.size());
            match &data.form {
                ImageForm::Rgba(pixels) => _ = content.list(b"pixels").list(pixels),
                ImageForm::File(bytes, _) => _ = content.list(b"file").list(bytes),
                ImageForm::Baked(all) => all.iter().for_each(|(&usage, one)| {
                    content.numbers([usage as usize, one.format as usize]).list(&one.bytes);
                }),
            }
        })
    }

    /// All that the device reads of it.
    pub fn clip(&mut self, clip: &Clip) -> Option<&mut Self> {
        self.large(&self.known.clips, &clip.0, |content, data| {
            content.skeleton(&data.skeleton).list(&[data.duration]);
            for (channel, track) in data.bones.iter().flatten().enumerate() {
                let Some(track) = track else { continue };
                content.numbers([channel]).track(track);
            }
            for morph in &data.morphs {
                let owner = morph.owner.into_iter().flat_map(<[usize; 2]>::from);
                content.numbers([]).list(morph.name.as_bytes()).numbers(owner).track(&morph.track);
            }
        })
    }

    /// How a mesh is bound, without the mesh.
    pub fn binding(&mut self, skin: &Skin) -> &mut Self {
        let matrices: Vec<_> = skin.joints.iter().map(|joint| joint.bone_from_mesh.to_cols_array()).collect();
        self.skeleton(&skin.skeleton).numbers(skin.joints.iter().map(|joint| joint.bone.index())).list(&matrices)
    }

    fn track(&mut self, track: &Track) -> &mut Self {
        self.numbers([track.interpolation as usize]).list(&track.times).list(&track.values)
    }

    fn skeleton(&mut self, skeleton: &Skeleton) -> &mut Self {
        let rests = || skeleton.list().iter().map(|bone| bone.rest);
        self.numbers(skeleton.list().iter().map(|bone| bone.parent.map_or(0, |parent| parent.index() + 1)));
        self.list(&rests().map(|rest| [rest.translation, rest.scale]).collect::<Vec<_>>());
        self.list(&rests().map(|rest| rest.rotation).collect::<Vec<_>>())
    }

    fn optional<T: Pod>(&mut self, items: &Option<Vec<T>>) -> &mut Self {
        self.list(items.as_deref().unwrap_or_default())
    }

    fn large<T>(&mut self, known: &Known<T>, asset: &Shared<T>, read: impl FnOnce(&mut Self, &T)) -> Option<&mut Self> {
        let lock = || known.lock().unwrap_or_else(PoisonError::into_inner);
        let found = lock().get(&asset.watch()).copied();
        let digest = found.or_else(|| {
            let mut own = self.may_read.then(|| Self::new(self.known, true))?;
            read(&mut own, asset);
            let mut known = lock();
            if known.len() == known.capacity() {
                known.retain(|asset, _| asset.is_alive());
            }
            Some(*known.entry(asset.watch()).or_insert(own.finish()))
        })?;
        Some(self.list(&digest))
    }
}
