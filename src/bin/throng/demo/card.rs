//! The card of the character that was clicked: what it wears, and what can be done to it.

use egui::{Align2, Button, Context, Grid, RichText, Ui, Window};
use throng::{CharacterId, Color, Fur, Look, Part, Recipe, Visibility};

use super::{
    session::{Action, Session},
    style::{ACCENT, MARGIN, scrolling},
};
use crate::{error::Result, output};

const WIDTH: f32 = 215.0;

pub fn show(context: &Context, session: &mut Session) -> Result<()> {
    let Some(id) = session.selected else { return Ok(()) };
    let window =
        Window::new("character").anchor(Align2::RIGHT_TOP, [-MARGIN, MARGIN]).title_bar(false).resizable(false);
    let shown = window.default_width(WIDTH).show(context, |ui| scrolling(ui, WIDTH, |ui| contents(ui, session, id)));
    shown.and_then(|shown| shown.inner).unwrap_or(Ok(()))
}

fn contents(ui: &mut Ui, session: &mut Session, id: CharacterId) -> Result<()> {
    let before = session.world.crowd.look(id)?;
    ui.label(RichText::new(format!("Character {}", id.index() + 1)).heading().color(ACCENT));
    ui.horizontal(|ui| {
        let knock = ui.add_enabled(crate::falling::can_fall(before), Button::new("Knock over")).on_hover_text("K");
        let is_knocked = knock.on_disabled_hover_text("It has no skin to fit a ragdoll to").clicked();
        session.actions.extend(is_knocked.then_some(Action::KnockOver));
        let is_dressed = ui.button("Dress at random").on_hover_text("R").clicked();
        session.actions.extend(is_dressed.then_some(Action::DressAtRandom));
    });
    ui.separator();
    let Some((_, member)) = session.world.members().find(|(other, _)| *other == id) else { return Ok(()) };
    let (mut look, worn, wardrobe) = (before.clone(), Recipe::new().matching(before)?, session.world.wardrobe(before));
    let size = member.rest_bounds().size().max_element().max(f32::MIN_POSITIVE);
    let mut fur = Fur::for_size(size);
    fur.draw_distance *= member.scale().abs();
    let mut names: Vec<&str> = Vec::new();
    for part in wardrobe.iter().chain(before.parts()) {
        names.extend((!names.contains(&part.name())).then_some(part.name()));
    }
    let rows = Grid::new("parts")
        .striped(true)
        .spacing([6.0, 2.0])
        .show(ui, |ui| names.into_iter().try_for_each(|name| part_row(ui, &mut look, name, &worn, wardrobe, &fur)));
    session.actions.extend((look != *before).then_some(Action::Dress(look)));
    rows.inner
}

fn part_row(ui: &mut Ui, look: &mut Look, name: &str, worn: &Recipe, wardrobe: &[Part], fur: &Fur) -> Result<()> {
    let is_worn = look.parts().any(|part| part.name() == name);
    let mut is_shown = is_worn && worn.visibility(name) == Visibility::Shown;
    let label: String = output::printable(name).replace('_', " ").chars().take(18).collect();
    if ui.checkbox(&mut is_shown, label).changed() {
        look.wear(wardrobe.iter().filter(|part| part.name() == name))?;
        look.set_visibility(name, if is_shown { Visibility::Shown } else { Visibility::Hidden })?;
    }
    if is_shown {
        let [red, green, blue, _] = worn.color(name).to_srgb8();
        let mut dye = [red, green, blue];
        if ui.color_edit_button_srgb(&mut dye).changed() {
            look.set_color(name, Color::hex(u32::from_be_bytes([0, dye[0], dye[1], dye[2]])))?;
        }
        let mut has_fur = worn.fur(name).is_some();
        if ui.checkbox(&mut has_fur, "fur").changed() {
            look.set_fur(name, has_fur.then_some(fur))?;
        }
    }
    ui.end_row();
    Ok(())
}
