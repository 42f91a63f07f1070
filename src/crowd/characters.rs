//! The table of characters, with their transforms and looks.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap, HashMap},
    fmt,
    sync::atomic::{AtomicU32, Ordering},
};

use glam::{Affine3A, Vec3, Vec3A};

use super::{
    Changes, CharacterId, ClipEvent, Ground, Revision,
    effects::{EffectTable, Effects},
    marker::Markers,
    modifier::{Modifiers, Ramp, Seat},
    retarget_cache::RetargetCache,
};
use crate::{
    Error, Result,
    animation::{Animator, Fixed, Layer, PoseStages},
    asset::{BoneId, Material, MaterialBuilder, Watch},
    error::ensure,
    look::Look,
};

/// Beyond this, products of coordinates overflow on the GPU.
const MAX_TRANSFORM_VALUE: f32 = 1e12;

pub(crate) struct Character {
    pub look: Look,
    pub animator: Animator,
    pub modifiers: Option<Box<Modifiers>>,
    /// When its newest entry in the crowd's deadline queue is due.
    pub(super) deadline: Option<Fixed>,
    /// When it last came to be where and as it is without moving there.
    pub cut: Revision,
}

impl Character {
    pub fn pose_stages(&self, time: Fixed) -> PoseStages<'_> {
        PoseStages {
            animator: &self.animator,
            skeleton: self.look.skeleton(),
            morph_overrides: &self.look.0.morphs,
            time,
        }
    }

    pub fn seat(&self) -> Option<Seat> {
        self.modifiers.as_ref()?.seat
    }

    /// In model space.
    pub fn up(&self) -> Vec3 {
        self.look.rig().up().unwrap_or(Vec3::Y)
    }

    /// The identity for a bone that is scaled to nothing.
    pub fn bone_from_rest(&self, bone: BoneId) -> Affine3A {
        Some(self.look.skeleton().rest_matrices()[bone.index()].inverse())
            .filter(Affine3A::is_finite)
            .unwrap_or_default()
    }
}

#[derive(Default)]
pub(crate) struct Row {
    pub character: Option<Character>,
    pub changed: Revision,
}

/// Characters with their looks, transforms and animations. It needs no GPU.
///
/// Model and world space are right-handed with +Y up, as in glTF.
pub struct Crowd {
    pub(crate) identity: u32,
    pub(crate) rows: Vec<Row>,
    /// Odd while the row is in use. Apart from the rows, so that moving a character reads little memory.
    pub(crate) generations: Vec<u32>,
    /// The three rows of each `world_from_model`, as the GPU reads them.
    pub(crate) transforms: Vec<[[f32; 4]; 3]>,
    free_rows: Vec<u32>,
    len: usize,
    pub(crate) now: Fixed,
    pub(super) deadlines: BinaryHeap<Reverse<(Fixed, u32)>>,
    /// The rows that may have root motion or events to report.
    pub(super) ticking: BTreeSet<u32>,
    pub(super) events: Vec<ClipEvent>,
    pub(crate) revision: Revision,
    pub(crate) row_changes: Changes,
    pub(crate) transform_changes: Changes,
    pub(crate) has_had_mirrored: bool,
    /// What each edited material is drawn as.
    pub(crate) edited_materials: HashMap<Watch<MaterialBuilder>, Material>,
    pub(crate) last_material_edit: Revision,
    pub(super) retarget_cache: RetargetCache,
    pub(crate) ground: Option<Ground>,
    pub(crate) markers: Markers,
    pub(crate) effects: EffectTable,
    /// The row of each mount, with that of each of its riders.
    pub(super) riders: BTreeSet<(u32, u32)>,
    /// No stack of riders is higher.
    pub(crate) rider_levels: u32,
}

impl Crowd {
    /// The most characters that a crowd holds.
    pub const MAX_LEN: usize = 1 << 24;

    /// An empty crowd at time zero.
    pub fn new() -> Self {
        static NEXT_IDENTITY: AtomicU32 = AtomicU32::new(1);
        Self {
            identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed),
            rows: Vec::new(),
            generations: Vec::new(),
            transforms: Vec::new(),
            free_rows: Vec::new(),
            len: 0,
            now: Fixed::default(),
            deadlines: BinaryHeap::new(),
            ticking: BTreeSet::new(),
            events: Vec::new(),
            revision: Revision::default(),
            row_changes: Changes::default(),
            transform_changes: Changes::default(),
            has_had_mirrored: false,
            edited_materials: HashMap::new(),
            last_material_edit: Revision::default(),
            retarget_cache: RetargetCache::default(),
            ground: None,
            markers: Markers::default(),
            effects: EffectTable::default(),
            riders: BTreeSet::new(),
            rider_levels: 0,
        }
    }

    /// Adds a character in its rest pose.
    pub fn spawn(&mut self, look: &Look, world_from_model: Affine3A) -> Result<CharacterId> {
        check_transform(&world_from_model)?;
        ensure!(self.len < Self::MAX_LEN, "crowd", "it already has {} characters", self.len);
        let index = self.free_rows.pop().map_or(self.rows.len(), |row| row as usize);
        if index == self.rows.len() {
            self.rows.push(Row::default());
            self.generations.push(0);
            self.transforms.push(Default::default());
        }
        self.generations[index] += 1;
        self.touch(index);
        self.rows[index].character = Some(Character {
            look: look.clone(),
            animator: Animator::default(),
            modifiers: None,
            deadline: None,
            cut: self.revision,
        });
        self.len += 1;
        self.store_transform(index, &world_from_model);
        Ok(self.id_of(index))
    }

    /// Removes a character.
    pub fn despawn(&mut self, id: CharacterId) -> Result<()> {
        let index = self.row_of(id)?;
        self.detach(id)?;
        self.rows[index].character = None;
        self.generations[index] = id.generation.wrapping_add(1);
        // A row whose generations have run out is left empty, so that no old handle ever comes back to life.
        if self.generations[index] != 0 {
            self.free_rows.push(id.index);
        }
        self.len -= 1;
        self.touch(index);
        self.effects.set(index, Effects::default(), self.revision);
        Ok(())
    }

    /// The number of characters.
    pub fn len(&self) -> usize {
        self.len
    }

    /// One more than the greatest [`CharacterId::index`] that there has been.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no characters.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether the handle names a character of this crowd.
    pub fn contains(&self, id: CharacterId) -> bool {
        id.crowd == self.identity && self.generations.get(id.index()) == Some(&id.generation)
    }

    /// Every character, in the order of [`CharacterId::index`].
    pub fn ids(&self) -> impl Iterator<Item = CharacterId> + '_ {
        (0..self.rows.len()).filter_map(|index| self.id_at(index))
    }

    /// The character in a row, if there is one.
    pub fn id_at(&self, index: usize) -> Option<CharacterId> {
        (self.generations.get(index)? % 2 == 1).then(|| self.id_of(index))
    }

    /// A character's `world_from_model` transform, as it was set. With a ground or a mount, see
    /// [`world_transform`](Self::world_transform).
    pub fn transform(&self, id: CharacterId) -> Result<Affine3A> {
        let [x, y, z] = self.transforms[self.row_of(id)?];
        Ok(Affine3A::from_cols_array_2d(&[0, 1, 2, 3].map(|column| [x[column], y[column], z[column]])))
    }

    /// Moves a character. Any finite transform is allowed, mirrored and flattened ones too.
    pub fn set_transform(&mut self, id: CharacterId, world_from_model: Affine3A) -> Result<()> {
        self.set_transforms(&[id], &[world_from_model])
    }

    /// Puts a character somewhere without its having moved there: in the next frame, its motion vectors hold only the
    /// camera's motion. With [`Frame::transforms`](crate::Frame::transforms), the mark counts and the transform does not.
    pub fn teleport(&mut self, id: CharacterId, world_from_model: Affine3A) -> Result<()> {
        self.set_transform(id, world_from_model)?;
        self.cut(id)
    }

    /// Moves many characters at once. If any handle or transform is bad, none moves.
    pub fn set_transforms(&mut self, ids: &[CharacterId], world_from_model: &[Affine3A]) -> Result<()> {
        let count = world_from_model.len();
        ensure!(ids.len() == count, "transforms", "there are {count} for {} characters", ids.len());
        for (&id, transform) in ids.iter().zip(world_from_model) {
            self.row_of(id)?;
            check_transform(transform)?;
        }
        self.revision.0 += 1;
        for (id, transform) in ids.iter().zip(world_from_model) {
            self.store_transform(id.index(), transform);
        }
        Ok(())
    }

    /// What a character wears.
    pub fn look(&self, id: CharacterId) -> Result<&Look> {
        Ok(&self.character(id)?.look)
    }

    /// Dresses a character anew. Its animation goes on, retargeted if the look has another body.
    pub fn set_look(&mut self, id: CharacterId, look: &Look) -> Result<()> {
        if look.skeleton() != self.look(id)?.skeleton() {
            let mut animator = self.character(id)?.animator.clone();
            for entry in &mut animator.entries {
                entry.playback = self.retarget_cache.playback(entry.playback.clone(), look.rig())?;
            }
            self.character_mut(id)?.animator = animator;
            self.cut(id)?;
        }
        if look.rig() != self.look(id)?.rig() {
            self.carry_over(id, look.rig())?;
        }
        self.character_mut(id)?.look = look.clone();
        self.touch(id.index());
        Ok(())
    }

    /// Changes what one character wears. If `edit` fails, nothing changes.
    pub fn edit_look(&mut self, id: CharacterId, edit: impl FnOnce(&mut Look) -> Result<()>) -> Result<()> {
        let mut look = self.look(id)?.clone();
        edit(&mut look)?;
        self.set_look(id, &look)
    }

    /// Draws `material` as `edited` wherever this crowd uses it, from the next frame on.
    ///
    /// Name the same `material` for each later edit. Changing factors costs the same for any number of wearers;
    /// changing the alpha mode, the sidedness or which textures there are dresses the crowd again.
    pub fn edit_material(&mut self, material: &Material, edited: &Material) {
        self.revision.0 += 1;
        self.last_material_edit = self.revision;
        if self.edited_materials.len() == self.edited_materials.capacity() {
            self.edited_materials.retain(|original, _| original.is_alive());
        }
        self.edited_materials.insert(material.0.watch(), edited.clone());
    }

    #[inline]
    pub(crate) fn row_of(&self, id: CharacterId) -> Result<usize> {
        if self.contains(id) { Ok(id.index()) } else { Err(Error::StaleHandle("character")) }
    }

    pub(crate) fn character(&self, id: CharacterId) -> Result<&Character> {
        self.rows[self.row_of(id)?].character.as_ref().ok_or(Error::StaleHandle("character"))
    }

    pub(super) fn character_mut(&mut self, id: CharacterId) -> Result<&mut Character> {
        let index = self.row_of(id)?;
        self.rows[index].character.as_mut().ok_or(Error::StaleHandle("character"))
    }

    pub(super) fn modifiers_mut(&mut self, id: CharacterId) -> Result<&mut Modifiers> {
        let Character { modifiers, animator, .. } = self.character_mut(id)?;
        let presence = Ramp::steady(animator.newest(Layer::LIMP).map_or(1.0, |_| 0.0));
        Ok(modifiers.get_or_insert_with(|| Box::new(Modifiers { presence, ..Modifiers::default() })))
    }

    fn id_of(&self, index: usize) -> CharacterId {
        CharacterId { index: index as u32, generation: self.generations[index], crowd: self.identity }
    }

    pub(super) fn touch(&mut self, index: usize) {
        self.revision.0 += 1;
        self.rows[index].changed = self.revision;
        self.row_changes.mark(index, self.revision);
    }

    #[inline]
    fn store_transform(&mut self, index: usize, transform: &Affine3A) {
        self.has_had_mirrored |= transform.matrix3.determinant() < 0.0;
        self.transforms[index] = matrix_rows(transform);
        self.transform_changes.mark(index, self.revision);
    }
}

impl Default for Crowd {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Crowd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd").field("len", &self.len).field("time", &self.now.get()).finish_non_exhaustive()
    }
}

#[inline]
pub(crate) fn matrix_rows(matrix: &Affine3A) -> [[f32; 4]; 3] {
    let [x, y, z, _] = glam::Mat4::from(*matrix).transpose().to_cols_array_2d();
    [x, y, z]
}

#[inline]
pub(crate) fn check_transform(transform: &Affine3A) -> Result<()> {
    let sum = transform.x_axis.abs() + transform.y_axis.abs() + transform.z_axis.abs() + transform.translation.abs();
    ensure!(
        sum.cmple(Vec3A::splat(MAX_TRANSFORM_VALUE)).all(),
        "transform",
        "{transform} is not finite, or is too large"
    );
    Ok(())
}
