//! Clips, the clock and events.

use std::ffi::{CString, c_char};

use super::{
    arguments::{call, choice},
    assets::ThrongClip,
    characters::{Hosted, ThrongCharacter, ThrongCrowd, edit, edit_many},
    handles,
    status::{ThrongStatus, guarded},
};
use crate::{ClipEventKind, Layer, Playback, Repeat, Result, animation::Source};

pub const THRONG_LOOP: u32 = 0;
/// It then fades back to what the layer played before.
pub const THRONG_ONCE: u32 = 1;
/// Its last pose stays.
pub const THRONG_HOLD: u32 = 2;

/// There are no more.
pub const THRONG_EVENT_NONE: u32 = 0;
/// The clip passed a time that `throng_clip_add_event` named.
pub const THRONG_EVENT_NAMED: u32 = 1;
/// A clip that does not loop reached its end.
pub const THRONG_EVENT_FINISHED: u32 = 2;
/// Time jumped so far that named events are left out.
pub const THRONG_EVENT_SKIPPED: u32 = 3;

#[repr(C)]
pub struct ThrongPlayback {
    pub size: usize,
    /// Zero fades the layer out.
    pub clip: ThrongClip,
    /// 1 is the clip's own pace, and 0 pauses it.
    pub speed: f32,
    /// Where it starts, from 0 to 1.
    pub phase: f32,
    pub fade_seconds: f32,
    /// `THRONG_LOOP`, `THRONG_ONCE` or `THRONG_HOLD`.
    pub repeat: u32,
    /// Zero, or a second clip that is kept in step and has the share `mix`.
    pub second_clip: ThrongClip,
    pub mix: f32,
    /// Higher layers are applied over lower ones.
    pub layer: u8,
    pub is_additive: bool,
    pub reports_events: bool,
}

#[repr(C)]
pub struct ThrongEvent {
    pub size: usize,
    /// A `THRONG_EVENT_` constant.
    pub kind: u32,
    pub character: ThrongCharacter,
    pub layer: u8,
    /// On the crowd's clock.
    pub time: f64,
    /// That of a named event, or else of the clip. It lasts until the crowd's next event is read.
    pub name: *const c_char,
}

impl ThrongPlayback {
    fn playback(&self) -> Result<Playback> {
        let clip = |handle| handles::cloned(handle, "clip");
        let source = match (self.clip, self.second_clip) {
            (0, 0) => Playback::of(Source::Nothing),
            (only, 0) => Playback::new(&clip(only)?),
            (first, second) => Playback::blend(&clip(first)?, &clip(second)?, self.mix),
        };
        let repeat = choice(
            self.repeat,
            &[(THRONG_LOOP, Repeat::Loop), (THRONG_ONCE, Repeat::Once), (THRONG_HOLD, Repeat::Hold)],
            "repeat",
        )?;
        let timed = source.speed(self.speed).phase(self.phase).fade(self.fade_seconds).repeat(repeat);
        let mut playback = timed.layer(Layer(self.layer));
        if self.is_additive {
            playback = playback.additive();
        }
        Ok(if self.reports_events { playback.report_events() } else { playback })
    }
}

/// Starts a playback for each of `count` characters. It costs the CPU nothing while it runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_play(
    crowd: ThrongCrowd,
    count: usize,
    characters: *const ThrongCharacter,
    playbacks: *const ThrongPlayback,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let playbacks = given.sized_list(playbacks, count, "playbacks")?.iter().map(ThrongPlayback::playback);
            let playbacks = playbacks.collect::<Result<Vec<_>>>()?;
            edit_many(given, crowd, (characters, count), |crowd, ids| {
                ids.iter().zip(&playbacks).try_for_each(|(&id, playback)| crowd.check_play(id, playback))?;
                ids.iter().zip(playbacks).try_for_each(|(&id, playback)| crowd.play(id, playback))
            })
        })
    }
}

/// Moves the crowd's clock on.
#[unsafe(no_mangle)]
pub extern "C" fn throng_advance(crowd: ThrongCrowd, seconds: f64) -> ThrongStatus {
    guarded(|| edit(crowd, |crowd| crowd.advance(seconds)))
}

/// Takes the oldest event. Set its size first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_next_event(crowd: ThrongCrowd, event: *mut ThrongEvent) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let result = given.sized_result(event, "event")?;
            handles::write(crowd, "crowd", |hosted: &mut Hosted| {
                result.write(next_event(hosted));
                Ok(())
            })
        })
    }
}

fn next_event(hosted: &mut Hosted) -> ThrongEvent {
    hosted.unread_events.extend(hosted.crowd.drain_events());
    let (size, (character, layer, time)) = (size_of::<ThrongEvent>(), Default::default());
    let Some(event) = hosted.unread_events.pop_front() else {
        return ThrongEvent { size, kind: THRONG_EVENT_NONE, character, layer, time, name: c"".as_ptr() };
    };
    let (kind, name) = match &event.kind {
        ClipEventKind::Named(name) => (THRONG_EVENT_NAMED, &**name),
        ClipEventKind::Finished => (THRONG_EVENT_FINISHED, event.clip.name()),
        ClipEventKind::Skipped(_) => (THRONG_EVENT_SKIPPED, event.clip.name()),
    };
    hosted.event_name = CString::new(name.replace('\0', "")).unwrap_or_default();
    let (character, name) = (event.character.into(), hosted.event_name.as_ptr());
    ThrongEvent { size, kind, character, layer: event.layer.0, time: event.time, name }
}
