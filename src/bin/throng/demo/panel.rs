//! The panel of controls, and the messages over the crowd.

use egui::{Align2, Area, CollapsingHeader, Color32, Context, Frame, Id, Key, RichText, Slider, TextEdit, Ui, Window};
use throng::{Wind, glam::Vec3};

use super::{
    card, graph,
    opening::Source,
    session::{Action, DEBUG_VIEWS, MOST_CHARACTERS, Session},
    style::{ACCENT, MARGIN, scrolling},
};
use crate::options::{Antialiasing, Show};

const WIDTH: f32 = 280.0;
const NOTICE_SECONDS: u64 = 5;
const WIND_DIRECTION: Vec3 = Vec3::new(0.8, 0.0, 0.6);

pub fn show(context: &Context, session: &mut Session) {
    if session.shows_panel {
        let window = Window::new("throng").anchor(Align2::LEFT_TOP, [MARGIN; 2]).title_bar(false).resizable(false);
        window.default_width(WIDTH).show(context, |ui| scrolling(ui, WIDTH, |ui| controls(ui, session)));
        if session.wants_comparison && !context.input(|input| input.pointer.any_down()) {
            session.wants_comparison = false;
            session.actions.push(Action::Compare);
        }
    }
    session.attempt(|session| card::show(context, session));
    messages(context, session);
}

fn controls(ui: &mut Ui, session: &mut Session) {
    ui.spacing_mut().slider_width = 130.0;
    ui.horizontal(|ui| {
        ui.label(RichText::new("throng").heading().color(ACCENT));
        let visible = session.meter.frames.back().map_or(0, |frame| frame.gpu.visible);
        ui.label(format!("{visible} in view, {:.1} frames a second", session.meter.frames_a_second()))
            .on_hover_text(&session.presenter.gpu().info().name);
    });
    crowd_size(ui, session);
    ui.horizontal(|ui| {
        ui.selectable_value(&mut session.camera.flies, false, "Orbit").on_hover_text("C switches");
        ui.selectable_value(&mut session.camera.flies, true, "Fly").on_hover_text("C switches");
        ui.separator();
        ui.checkbox(&mut session.is_paused, "Pause").on_hover_text("P");
    });
    ui.weak(if session.camera.flies {
        "Drag to look. W A S D fly; Q and E sink and rise."
    } else {
        "Drag to orbit, right-drag to pan, scroll to zoom."
    });
    ui.weak("Click a character to dress it or knock it over.");
    let mut section = |title: &str, contents: fn(&mut Ui, &mut Session)| {
        let header = CollapsingHeader::new(RichText::new(title).strong()).default_open(true);
        header.show_unindented(ui, |ui| contents(ui, session));
    };
    section("Files", files);
    section("Cost of a frame", cost);
    section("Detail and fur", quality);
}

fn crowd_size(ui: &mut Ui, session: &mut Session) {
    let (now, key) = (session.world.crowd.len(), Id::new("crowd size"));
    let mut count = ui.data_mut(|data| data.remove_temp(key)).unwrap_or(now);
    let slider = Slider::new(&mut count, 1..=MOST_CHARACTERS.max(now)).logarithmic(true).update_while_editing(false);
    // A new crowd is too much work for every step of a drag.
    if ui.add(slider.clamping(egui::SliderClamping::Edits).text("characters")).is_pointer_button_down_on() {
        ui.data_mut(|data| data.insert_temp(key, count));
    } else if count != now {
        session.actions.push(Action::SetCount(count));
    }
}

fn cost(ui: &mut Ui, session: &mut Session) {
    graph::pass_times(ui, &session.meter);
    graph::counts(ui, &session.meter);
    ui.horizontal(|ui| {
        let button = ui.button("Compare again").on_hover_text("Draws one frame both ways (B)");
        session.actions.extend(button.clicked().then_some(Action::Compare));
        let mut settings = session.presenter.offscreen().renderer().settings();
        if ui.checkbox(&mut settings.per_part_draws, "Draw part by part").changed() {
            session.actions.push(Action::SetSettings(settings));
        }
    });
}

fn quality(ui: &mut Ui, session: &mut Session) {
    let before = session.presenter.offscreen().renderer().settings();
    let (mut settings, stage) = (before, &mut session.world.stage);
    let slider = |value, most| Slider::new(value, 0.0..=most).clamping(egui::SliderClamping::Edits).fixed_decimals(1);
    ui.add(slider(&mut settings.lod_error, 8.0).text("error in pixels"));
    ui.add(slider(&mut settings.fur_quality, 2.0).text("fur quality"));
    let mut wind = stage.wind.push.length();
    if ui.add(slider(&mut wind, 2.0).text("wind")).changed() {
        stage.wind = Wind::new(stage.wind.push.normalize_or(WIND_DIRECTION) * wind);
    }
    ui.horizontal(|ui| {
        ui.checkbox(&mut settings.shell_culling, "Thin far fur");
        ui.checkbox(&mut settings.impostors, "Impostors");
    });
    ui.horizontal(|ui| {
        let mut has_shadows = stage.shadow_distance.is_some();
        if ui.checkbox(&mut has_shadows, "Shadows").changed() {
            stage.shadow_distance =
                throng::standalone::Stage::new(stage.eye, stage.target).shadow_distance.filter(|_| has_shadows);
            session.wants_comparison = true;
        }
        let [none, now] = [Antialiasing::Samples(1), session.antialiasing];
        let choices = [
            ("MSAA", now.samples() > 1, Antialiasing::Samples(4)),
            ("TAA", now == Antialiasing::Temporal, Antialiasing::Temporal),
        ];
        for (name, mut is_on, choice) in choices {
            if ui.checkbox(&mut is_on, name).changed() {
                session.actions.push(Action::SetAntialiasing(if is_on { choice } else { none }));
            }
        }
    });
    ui.horizontal(|ui| {
        for (view, label, _) in DEBUG_VIEWS {
            ui.selectable_value(&mut settings.debug_view, view, label).on_hover_text("V steps through these");
        }
    });
    if let Some((_, _, key)) = DEBUG_VIEWS[1..].iter().find(|(view, ..)| *view == settings.debug_view) {
        ui.weak(*key);
    }
    session.actions.extend((settings != before).then_some(Action::SetSettings(settings)));
}

fn files(ui: &mut Ui, session: &mut Session) {
    let key = Id::new("path");
    let mut path: String = ui.data(|data| data.get_temp(key)).unwrap_or_default();
    let field = TextEdit::singleline(&mut path).hint_text("Drop a glTF on the window, or type its path");
    let is_entered = ui.add(field.desired_width(f32::INFINITY)).lost_focus() && ui.input(|i| i.key_pressed(Key::Enter));
    if is_entered && !path.trim().is_empty() {
        session.actions.push(Action::Open(Source::File(path.trim().into())));
    }
    ui.data_mut(|data| data.insert_temp(key, path));
    ui.horizontal(|ui| {
        let buttons = [
            ("Save scene", "F5", Action::SaveScene),
            ("Screenshot", "F12", Action::SaveScreenshot),
            ("Town", "People and foxes", Action::Open(Source::Show(Show::Town))),
            ("Battle", "Two armies, steered by a compute shader", Action::Open(Source::Show(Show::Battle))),
        ];
        for (label, hint, action) in buttons {
            session.actions.extend(ui.button(label).on_hover_text(hint).clicked().then_some(action));
        }
    });
}

/// An error stays until it is clicked, or until there is other news.
fn messages(context: &Context, session: &mut Session) {
    session.notice.take_if(|notice| !notice.is_error && notice.since.elapsed().as_secs() >= NOTICE_SECONDS);
    let text = match (&session.opening, &session.notice) {
        _ if context.input(|input| !input.raw.hovered_files.is_empty()) => "Drop it to make a crowd of it".into(),
        (Some(opening), _) => RichText::new(format!("Opening {}…", opening.name)),
        (_, Some(notice)) if notice.is_error => RichText::new(&notice.text).color(Color32::from_rgb(0xff, 0x8f, 0x85)),
        (_, Some(notice)) => RichText::new(&notice.text),
        (None, None) => return,
    };
    let taken = if session.shows_panel { WIDTH + 2.0 * MARGIN } else { 0.0 };
    let width = (context.content_rect().width() - taken - 6.0 * MARGIN).clamp(100.0, 700.0);
    let area = Area::new(Id::new("message")).anchor(Align2::CENTER_BOTTOM, [taken / 2.0, -2.0 * MARGIN]);
    let shown = area.order(egui::Order::Foreground).show(context, |ui| {
        ui.set_max_width(width);
        Frame::popup(ui.style()).fill(ui.visuals().window_fill).show(ui, |ui| ui.label(text.size(15.0)));
    });
    session.notice.take_if(|_| shown.response.clicked());
}
