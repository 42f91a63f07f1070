//! Models, looks and clips, from an asset folder.

use std::ffi::c_char;

use super::{
    arguments::call,
    handles::{self, ThrongHandle},
    status::ThrongStatus,
};
use crate::{Clip, Look, Model, Recipe, TeamMask, scene::Library};

/// An asset folder. It reads each file once, and none outside the folder.
pub type ThrongLibrary = ThrongHandle;
/// A skeleton, with parts and clips.
pub type ThrongModel = ThrongHandle;
/// What a character wears.
pub type ThrongLook = ThrongHandle;
pub type ThrongClip = ThrongHandle;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_library_open(folder: *const c_char, library: *mut ThrongLibrary) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            given.result(library, "library")?.write(handles::add(Library::new(given.text(folder, "folder")?)?));
            Ok(())
        })
    }
}

/// Loads a glTF, VRM or baked model by its path in the folder, or one of the built-in cast, such as `builtin:person`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_model_load(
    library: ThrongLibrary,
    path: *const c_char,
    model: *mut ThrongModel,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let (path, result) = (given.text(path, "path")?, given.result(model, "model")?);
            result
                .write(handles::add(handles::write(library, "library", |library: &mut Library| library.model(path))?));
            Ok(())
        })
    }
}

/// Makes a look from its text form, such as `look1|builtin:person`, and loads the files that it names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_look_parse(
    library: ThrongLibrary,
    text: *const c_char,
    look: *mut ThrongLook,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let (recipe, result): (Recipe, _) = (given.text(text, "text")?.parse()?, given.result(look, "look")?);
            let made = handles::write(library, "library", |library: &mut Library| {
                // There is no warning here to tell of a stand-in, so a missing body is an error.
                recipe.body().map(|body| library.model(body)).transpose()?;
                Ok(library.look(&recipe)?.0)
            })?;
            result.write(handles::add(made));
            Ok(())
        })
    }
}

/// Has the parts of this name take their wearer's team colour, for characters that are given the look from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_look_add_team_part(look: ThrongLook, name: *const c_char) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            handles::write(look, "look", |look: &mut Look| {
                look.set_team_mask(given.text(name, "name")?, Some(TeamMask::Whole))
            })
        })
    }
}

/// Any humanoid can play a humanoid's clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_clip_find(
    model: ThrongModel,
    name: *const c_char,
    clip: *mut ThrongClip,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let (model, name) = (handles::cloned::<Model>(model, "model")?, given.text(name, "name")?);
            given.result(clip, "clip")?.write(handles::add(model.clip(name)?.clone()));
            Ok(())
        })
    }
}

/// Names a time in a clip, for playbacks that start from now on and report events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_clip_add_event(clip: ThrongClip, name: *const c_char, seconds: f32) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let name = given.text(name, "name")?;
            handles::write(clip, "clip", |clip: &mut Clip| clip.with_event(name, seconds).map(|with| *clip = with))
        })
    }
}
