//! A crowd, and who is in it, where, and in what colours.

use std::{
    collections::{HashSet, VecDeque},
    ffi::{CString, c_char},
};

use glam::{Affine3A, Mat4};

use super::{
    arguments::{Arguments, ThrongTransform, call},
    assets::ThrongLook,
    handles::{self, ThrongHandle},
    status::{ThrongStatus, guarded},
};
use crate::{CharacterId, ClipEvent, Color, Crowd, Look, Result, crowd::check_transform, error::ensure};

pub type ThrongCrowd = ThrongHandle;

/// It is refused after it is despawned, and by any other crowd. All zeros stands for nobody.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongCharacter {
    /// Its row, as in an attachment of ids and in a buffer of transforms. Those of the despawned are used again.
    pub index: u32,
    pub opaque: [u32; 2],
}

/// All zeros but for the size is a character as it starts.
#[repr(C)]
pub struct ThrongEffects {
    pub size: usize,
    pub has_team_color: bool,
    pub has_outline: bool,
    /// Colours are linear.
    pub team_color: [f32; 3],
    pub outline: [f32; 3],
    /// Light that is added, as for the flash of a hit.
    pub added_color: [f32; 3],
    /// From 0 to 1, where it is not drawn.
    pub fade: f32,
    /// It reaches your own shader.
    pub user_data: u32,
}

/// What a `ThrongCrowd` stands for.
#[derive(Default)]
pub struct Hosted {
    pub crowd: Crowd,
    pub unread_events: VecDeque<ClipEvent>,
    /// That of the event last read.
    pub event_name: CString,
}

impl From<CharacterId> for ThrongCharacter {
    fn from(id: CharacterId) -> Self {
        Self { index: id.index, opaque: [id.generation, id.crowd] }
    }
}

impl From<ThrongCharacter> for CharacterId {
    fn from(ThrongCharacter { index, opaque: [generation, crowd] }: ThrongCharacter) -> Self {
        Self { index, generation, crowd }
    }
}

pub fn edit<R>(crowd: ThrongCrowd, with: impl FnOnce(&mut Crowd) -> Result<R>) -> Result<R> {
    handles::write(crowd, "crowd", |hosted: &mut Hosted| with(&mut hosted.crowd))
}

/// It checks every character first, so that a stale one changes none.
pub fn edit_many(
    given: Arguments<'_>,
    crowd: ThrongCrowd,
    (characters, count): (*const ThrongCharacter, usize),
    with: impl FnOnce(&mut Crowd, &[CharacterId]) -> Result<()>,
) -> Result<()> {
    let ids: Vec<CharacterId> = given.list(characters, count, "characters")?.iter().map(|&one| one.into()).collect();
    edit(crowd, |crowd| ids.iter().try_for_each(|&id| crowd.look(id).map(drop)).and_then(|()| with(crowd, &ids)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_create(crowd: *mut ThrongCrowd) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| given.result(crowd, "crowd").map(|result| _ = result.write(handles::add(Hosted::default()))))
    }
}

/// Adds `count` characters in one look, each with its `world_from_model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_spawn(
    crowd: ThrongCrowd,
    look: ThrongLook,
    count: usize,
    transforms: *const ThrongTransform,
    characters: *mut ThrongCharacter,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let (look, transforms) =
                (handles::cloned::<Look>(look, "look")?, given.list(transforms, count, "transforms")?);
            let results = given.results(characters, count, "characters")?;
            transforms.iter().try_for_each(|transform| check_transform(&transform.into()))?;
            edit(crowd, |crowd| {
                ensure!(count <= Crowd::MAX_LEN - crowd.len(), "crowd", "it holds at most {}", Crowd::MAX_LEN);
                for (result, transform) in results.iter_mut().zip(transforms) {
                    result.write(crowd.spawn(&look, transform.into())?.into());
                }
                Ok(())
            })
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_despawn(
    crowd: ThrongCrowd,
    count: usize,
    characters: *const ThrongCharacter,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            edit_many(given, crowd, (characters, count), |crowd, ids| {
                let mut seen = HashSet::new();
                ids.iter().filter(|&id| seen.insert(id)).try_for_each(|&id| crowd.despawn(id))
            })
        })
    }
}

/// Gives each its `world_from_model`. With `is_teleport`, the move makes no motion vectors and swings no springs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_move(
    crowd: ThrongCrowd,
    count: usize,
    characters: *const ThrongCharacter,
    transforms: *const ThrongTransform,
    is_teleport: bool,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let transforms: Vec<Affine3A> =
                given.list(transforms, count, "transforms")?.iter().map(Into::into).collect();
            edit_many(given, crowd, (characters, count), |crowd, ids| {
                crowd.set_transforms(ids, &transforms)?;
                ids.iter().zip(transforms).filter(|_| is_teleport).try_for_each(|(&id, to)| crowd.teleport(id, to))
            })
        })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_set_look(crowd: ThrongCrowd, character: ThrongCharacter, look: ThrongLook) -> ThrongStatus {
    guarded(|| {
        let look = handles::cloned(look, "look")?;
        edit(crowd, |crowd| crowd.set_look(character.into(), &look))
    })
}

/// Gives them all the same effects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_effects(
    crowd: ThrongCrowd,
    count: usize,
    characters: *const ThrongCharacter,
    effects: *const ThrongEffects,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let own = given.sized(effects, "effects")?;
            let color = |[red, green, blue]: [f32; 3], name| Color::linear(red, green, blue).validated(name);
            let (team, outline) = (color(own.team_color, "team_color")?, color(own.outline, "outline")?);
            let added = color(own.added_color, "added_color")?;
            ensure!((0.0..=1.0).contains(&own.fade), "fade", "{} is not from 0 to 1", own.fade);
            edit_many(given, crowd, (characters, count), |crowd, ids| {
                ids.iter().try_for_each(|&id| {
                    crowd.set_team_color(id, own.has_team_color.then_some(team))?;
                    crowd.set_outline(id, own.has_outline.then_some(outline))?;
                    crowd.set_added_color(id, added)?;
                    crowd.set_opacity(id, 1.0 - own.fade)?;
                    crowd.set_user_data(id, own.user_data)
                })
            })
        })
    }
}

/// Where a bone is in the world now, as for a socket.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bone_transform(
    crowd: ThrongCrowd,
    character: ThrongCharacter,
    bone: *const c_char,
    world_from_bone: *mut ThrongTransform,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let (id, result) = (character.into(), given.result(world_from_bone, "world_from_bone")?);
            let found = handles::read(crowd, "crowd", |Hosted { crowd, .. }| {
                crowd.bone_transform(id, crowd.look(id)?.skeleton().bone(given.text(bone, "bone")?)?)
            })?;
            result.write(ThrongTransform { rows: [0, 1, 2].map(|row| Mat4::from(found).row(row).into()) });
            Ok(())
        })
    }
}

/// The nearest character on a ray, or all zeros for nobody. `origin` and `direction` are three floats each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_raycast(
    crowd: ThrongCrowd,
    origin: *const f32,
    direction: *const f32,
    character: *mut ThrongCharacter,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let (origin, direction) = (given.point(origin, "origin")?, given.point(direction, "direction")?);
            let result = given.result(character, "character")?;
            let hit = handles::read(crowd, "crowd", |Hosted { crowd, .. }| crowd.raycast(origin, direction))?;
            result.write(hit.map(|hit| hit.character.into()).unwrap_or_default());
            Ok(())
        })
    }
}
