//! Characters that ride on the bones of others.

use glam::Affine3A;

use super::{CharacterId, Crowd, characters::check_transform, modifier::Seat};
use crate::{Result, animation::Layer, asset::BoneId, error::ensure, rig::Rig};

/// The most riders that can be stacked on one character. Each level is a dispatch.
const MAX_LEVELS: u32 = 4;

impl Crowd {
    /// Seats a character on a bone of another, which carries it from then on.
    ///
    /// `mount_from_rider` says where it sits while the mount is at the origin in its rest pose. It becomes the rider's
    /// [`transform`](Self::transform). Riders may carry riders, four deep.
    pub fn mount(
        &mut self,
        rider: CharacterId,
        mount: CharacterId,
        bone: BoneId,
        mount_from_rider: Affine3A,
    ) -> Result<()> {
        self.look(mount)?.skeleton().check(bone)?;
        check_transform(&mount_from_rider)?;
        let is_limp = self.character(rider)?.animator.newest(Layer::LIMP).is_some();
        ensure!(!is_limp, "rider", "it is limp, so physics has its transform; have it recover or get up first");
        let carriers: Vec<_> = std::iter::successors(Some(mount), |&id| self.mount_of(id).ok()?).collect();
        ensure!(!carriers.contains(&rider), "mount", "it is the rider, or is carried by it");
        let levels = carriers.len() as u32 + self.levels_on(rider.index);
        ensure!(levels <= MAX_LEVELS, "mount", "that would stack {levels} riders; {MAX_LEVELS} are allowed");
        self.leave_seat(rider)?;
        self.modifiers_mut(rider)?.seat = Some(Seat { mount, bone });
        self.riders.insert((mount.index, rider.index));
        self.rider_levels = self.rider_levels.max(levels);
        self.touch(mount.index());
        self.teleport(rider, mount_from_rider)
    }

    /// Leaves a rider upright where it is in the world. So does despawning its mount.
    pub fn dismount(&mut self, rider: CharacterId) -> Result<()> {
        if self.mount_of(rider)?.is_none() {
            return Ok(());
        }
        let upright = self.over_ground(rider, self.upright_at(rider, self.now)?)?;
        self.leave_seat(rider)?;
        // One that was carried out of the range of transforms keeps that of its seat.
        self.set_transform(rider, upright).or(Ok(()))
    }

    /// The character that carries this one.
    pub fn mount_of(&self, rider: CharacterId) -> Result<Option<CharacterId>> {
        Ok(self.character(rider)?.seat().map(|seat| seat.mount))
    }

    /// The one that carries all the others, which is itself if it does not ride.
    #[cfg(feature = "ragdoll")]
    pub(crate) fn lowest_mount(&self, id: CharacterId) -> Result<CharacterId> {
        self.mount_of(id)?.map_or(Ok(id), |mount| self.lowest_mount(mount))
    }

    /// The bones of a row that others sit on. Some may be listed twice.
    pub(crate) fn seats_on(&self, row: u32) -> impl Iterator<Item = BoneId> {
        self.riders_of(row).filter_map(|rider| Some(self.character(rider).ok()?.seat()?.bone))
    }

    fn riders_of(&self, row: u32) -> impl Iterator<Item = CharacterId> {
        self.riders.range((row, 0)..=(row, u32::MAX)).filter_map(|&(_, rider)| self.id_at(rider as usize))
    }

    /// Marks it and all that it carries as not having moved to where they are.
    pub(super) fn cut(&mut self, id: CharacterId) -> Result<()> {
        self.touch(id.index());
        self.character_mut(id)?.cut = self.revision;
        self.riders_of(id.index).collect::<Vec<_>>().into_iter().try_for_each(|rider| self.cut(rider))
    }

    fn levels_on(&self, row: u32) -> u32 {
        self.riders_of(row).map(|rider| 1 + self.levels_on(rider.index)).max().unwrap_or(0)
    }

    fn leave_seat(&mut self, rider: CharacterId) -> Result<()> {
        if let Some(Seat { mount, .. }) = self.character_mut(rider)?.modifiers.as_mut().and_then(|all| all.seat.take())
        {
            self.riders.remove(&(mount.index, rider.index));
            self.rider_levels *= u32::from(!self.riders.is_empty());
            [mount, rider].iter().for_each(|id| self.touch(id.index()));
        }
        Ok(())
    }

    /// Frees all that depends on a character that is about to go.
    pub(super) fn detach(&mut self, id: CharacterId) -> Result<()> {
        self.riders_of(id.index).collect::<Vec<_>>().into_iter().try_for_each(|rider| self.dismount(rider))?;
        if self.markers.has_any_on(id.index) {
            let world = self.world_transform(id)?;
            self.revision.0 += 1;
            self.markers.unanchor(id.index, |point| world.transform_point3(point), self.revision);
        }
        self.leave_seat(id)
    }

    /// Moves a character's modifiers and riders to the like bones of the rig that it is about to have.
    pub(super) fn carry_over(&mut self, id: CharacterId, to: &Rig) -> Result<()> {
        let from = self.look(id)?.rig().clone();
        self.character_mut(id)?.modifiers.iter_mut().for_each(|all| all.carry(&from, to));
        for rider in self.riders_of(id.index).collect::<Vec<_>>() {
            if let Some(seat) = &mut self.modifiers_mut(rider)?.seat {
                seat.bone = from.counterpart(seat.bone, to).unwrap_or(to.hips_or_root());
            }
            self.touch(rider.index());
        }
        Ok(())
    }
}
