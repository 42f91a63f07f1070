//! The calls that change one character's colours. None of them touches its look or its row, so they cost next to nothing.

use super::{CharacterId, Crowd, effects::Effects};
use crate::{Result, asset::Color, error::ensure};

impl Crowd {
    /// Recolours whatever has a [`TeamMask`](crate::TeamMask). Unlike a dye it replaces the hue, so blue on red is blue.
    pub fn set_team_color(&mut self, id: CharacterId, color: Option<Color>) -> Result<()> {
        let bits = color.map_or(Ok(0), |color| Ok(pack(color, "team colour", 1.0, 10)? | Effects::HAS_TEAM_COLOR))?;
        self.edit_effects(id, |own| own.team_color_and_flags = own.team_color_and_flags & Effects::HAS_OUTLINE | bits)
    }

    /// Adds light to all of a character, as for the flash of a hit. Black clears it, and it stops at 16.
    pub fn set_added_color(&mut self, id: CharacterId, color: Color) -> Result<()> {
        let bits = pack(color, "added colour", Effects::MAX_ADDED_COLOR, 10)?;
        self.edit_effects(id, |own| own.added_color = bits)
    }

    /// Fades a character and its shadow, from 1 down to 0, where it is not drawn. What is opaque is dithered.
    pub fn set_opacity(&mut self, id: CharacterId, opacity: f32) -> Result<()> {
        ensure!((0.0..=1.0).contains(&opacity), "opacity", "{opacity} is not from 0 to 1");
        let bits = (((1.0 - opacity) * 255.0 + 0.5) as u32) << Effects::FADE_SHIFT;
        self.edit_effects(id, |own| {
            own.outline_and_fade = own.outline_and_fade & ((1 << Effects::FADE_SHIFT) - 1) | bits
        })
    }

    /// A character's opacity, to the nearest 255th.
    pub fn opacity(&self, id: CharacterId) -> Result<f32> {
        Ok(1.0 - self.effects.get(self.row_of(id)?).fade() as f32 / 255.0)
    }

    /// Draws a line round a character, as for one that is selected.
    pub fn set_outline(&mut self, id: CharacterId, color: Option<Color>) -> Result<()> {
        let bits = color.map_or(Ok(0), |color| pack(color, "outline", 1.0, 8))?;
        let flag = if color.is_some() { Effects::HAS_OUTLINE } else { 0 };
        self.edit_effects(id, |own| {
            own.outline_and_fade = own.fade() << Effects::FADE_SHIFT | bits;
            own.team_color_and_flags = own.team_color_and_flags & !Effects::HAS_OUTLINE | flag;
        })
    }

    /// Sets 32 bits that your own shader gets as `fragment.user_data`. They start as zero.
    pub fn set_user_data(&mut self, id: CharacterId, bits: u32) -> Result<()> {
        self.edit_effects(id, |own| own.user_data = bits)
    }

    /// What [`set_user_data`](Self::set_user_data) set.
    pub fn user_data(&self, id: CharacterId) -> Result<u32> {
        Ok(self.effects.get(self.row_of(id)?).user_data)
    }

    fn edit_effects(&mut self, id: CharacterId, edit: impl FnOnce(&mut Effects)) -> Result<()> {
        let mut effects = self.effects.get(self.row_of(id)?);
        edit(&mut effects);
        self.revision.0 += 1;
        self.effects.set(id.index(), effects, self.revision);
        Ok(())
    }
}

fn pack(color: Color, element: &str, most: f32, width: u32) -> Result<u32> {
    let [red, green, blue, _] = color.validated(element)?.to_linear();
    let steps = |channel: f32| ((channel / most).min(1.0).sqrt() * ((1 << width) - 1) as f32 + 0.5) as u32;
    Ok(steps(red) | steps(green) << width | steps(blue) << (2 * width))
}
