//! Modifiers, markers, riders and the ground.

use std::ffi::c_char;

use glam::{Quat, Vec2, Vec3};

use super::{
    arguments::{Arguments, ThrongTransform, call},
    assets::ThrongModel,
    characters::{ThrongCharacter, ThrongCrowd, edit, edit_many},
    handles::{self, ThrongHandle},
    status::{ThrongStatus, guarded},
};
use crate::{Error, Goal, Ground, Model, Modifier, Result, Skeleton, SpringRig};

/// A point that many characters can look at or reach for, and that one call moves.
pub type ThrongMarker = ThrongHandle;

/// Turns the face toward the goal.
pub const THRONG_LOOK_AT: u32 = 0;
/// Brings the bone to the goal, by bending the two above it.
pub const THRONG_REACH: u32 = 1;
/// Replaces the bone's rotation on its parent.
pub const THRONG_ROTATE: u32 = 2;
/// Keeps the feet on the crowd's ground.
pub const THRONG_PLANT_FEET: u32 = 3;
/// Swings the spring bones of a VRM.
pub const THRONG_SPRINGS: u32 = 4;

/// It replaces the character's modifier of the same kind and bone.
#[repr(C)]
pub struct ThrongModifier {
    pub size: usize,
    /// From `THRONG_LOOK_AT` to `THRONG_SPRINGS`.
    pub kind: u32,
    /// From 0, which takes it away, to 1.
    pub weight: f32,
    pub fade_seconds: f32,
    /// The goal, unless there is a marker.
    pub point: [f32; 3],
    pub marker: ThrongMarker,
    /// The name of the one that reaches or rotates.
    pub bone: *const c_char,
    /// A quaternion: x, y, z and w.
    pub rotation: [f32; 4],
    /// The one whose springs they are.
    pub model: ThrongModel,
}

/// A height field.
#[repr(C)]
pub struct ThrongGround {
    pub size: usize,
    /// The x and z of the first height.
    pub corner: [f32; 2],
    pub spacing: f32,
    /// Along x.
    pub columns: u32,
    /// Along z.
    pub rows: u32,
    /// Row by row.
    pub heights: *const f32,
}

impl ThrongModifier {
    /// Gives what makes it for a skeleton.
    fn maker<'a>(&'a self, given: Arguments<'a>) -> Result<impl Fn(&Skeleton) -> Result<Modifier> + 'a> {
        let goal = match self.marker {
            0 => Goal::Point(Vec3::from(self.point)),
            marker => Goal::Marker(handles::cloned(marker, "marker")?),
        };
        let rig_of = |model: &Model| SpringRig::new(model.skeleton(), model.dynamics());
        let springs = (self.kind == THRONG_SPRINGS).then(|| handles::read(self.model, "model", rig_of)).transpose()?;
        Ok(move |skeleton: &Skeleton| {
            let bone = || skeleton.bone(given.text(self.bone, "bone")?);
            let modifier = match (self.kind, &springs) {
                (THRONG_LOOK_AT, _) => Modifier::look_at(goal.clone()),
                (THRONG_REACH, _) => Modifier::reach(bone()?, goal.clone()),
                (THRONG_ROTATE, _) => Modifier::rotate(bone()?, Quat::from_array(self.rotation)),
                (THRONG_PLANT_FEET, _) => Modifier::plant_feet(),
                (_, Some(rig)) => Modifier::springs(rig),
                (kind, None) => return Err(Error::invalid("kind", format_args!("{kind} is not one of its constants"))),
            };
            Ok(modifier.weight(self.weight).fade(self.fade_seconds))
        })
    }
}

/// Gives them all the same modifier.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_modify(
    crowd: ThrongCrowd,
    count: usize,
    characters: *const ThrongCharacter,
    modifier: *const ThrongModifier,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let make = given.sized(modifier, "modifier")?.maker(given)?;
            edit_many(given, crowd, (characters, count), |crowd, ids| {
                let made = ids.iter().map(|&id| make(crowd.look(id)?.skeleton())).collect::<Result<Vec<_>>>()?;
                ids.iter().zip(&made).try_for_each(|(&id, modifier)| crowd.check_modify(id, modifier))?;
                ids.iter().zip(made).try_for_each(|(&id, modifier)| crowd.modify(id, modifier))
            })
        })
    }
}

/// `point` is three floats: in the world if `character` is null, and otherwise in that one's model space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_marker_add(
    crowd: ThrongCrowd,
    point: *const f32,
    character: *const ThrongCharacter,
    marker: *mut ThrongMarker,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let (point, result) = (given.point(point, "point")?, given.result(marker, "marker")?);
            let made =
                edit(crowd, |crowd| match given.list(character, usize::from(!character.is_null()), "character")? {
                    &[carrier] => crowd.add_marker_on(carrier.into(), point),
                    _ => crowd.add_marker(point),
                })?;
            result.write(handles::add(made));
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_marker_move(
    crowd: ThrongCrowd,
    marker: ThrongMarker,
    point: *const f32,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let (marker, point) = (handles::cloned(marker, "marker")?, given.point(point, "point")?);
            edit(crowd, |crowd| crowd.move_marker(&marker, point))
        })
    }
}

/// Seats a rider on a bone of its mount. `mount_from_rider` is where it sits while that is in its rest pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mount(
    crowd: ThrongCrowd,
    rider: ThrongCharacter,
    mount: ThrongCharacter,
    bone: *const c_char,
    mount_from_rider: *const ThrongTransform,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let (bone, seat) = (given.text(bone, "bone")?, &given.list(mount_from_rider, 1, "mount_from_rider")?[0]);
            edit(crowd, |crowd| {
                let bone = crowd.look(mount.into())?.skeleton().bone(bone)?;
                crowd.mount(rider.into(), mount.into(), bone, seat.into())
            })
        })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_dismount(crowd: ThrongCrowd, rider: ThrongCharacter) -> ThrongStatus {
    guarded(|| edit(crowd, |crowd| crowd.dismount(rider.into())))
}

/// Characters then stand on it, and their own heights are measured from it. Null takes it away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_ground(crowd: ThrongCrowd, ground: *const ThrongGround) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let ground = given.optional(ground, "ground")?.map(|own| {
                let heights =
                    given.list(own.heights, (own.columns as usize).saturating_mul(own.rows as usize), "heights")?;
                Ground::new(Vec2::from(own.corner), own.spacing, own.columns as usize, heights.to_vec())
            });
            let ground = ground.transpose()?;
            edit(crowd, |crowd| {
                crowd.set_ground(ground.as_ref());
                Ok(())
            })
        })
    }
}
