//! Dresses a character step by step, as a creator screen would, and draws each step from left to right.
//!
//! `cargo run --example character_creator [OUT.png]`

use std::{env, error::Error, fs};

use throng::{
    Attachment, BodyZone, Color, Crowd, NamedColor, Outfit, Recipe, Transform, Visibility,
    glam::{Affine3A, Vec3},
    scene::Library,
    standalone::{Gpu, Offscreen, Stage},
};

const BODY: [&str; 5] = ["Skin", "Face", "Top", "Bottom", "Shoes"];
const GOLD: &str = "version = 1\nbase_color = \"#ffd36b\"\nmetallic = 0.7\nroughness = 0.3\n";
const SPACING: f32 = 1.05;

type Step = fn(&mut Recipe) -> throng::Result<()>;

const STEPS: [(&str, Step); 8] = [
    ("the mannequin", |_| Ok(())),
    ("an outfit", |recipe| {
        let (skin, cloth) = (NamedColor::SKIN_TONES[4].color(), NamedColor::CLOTH.iter().map(|cloth| cloth.color()));
        let cloth: Vec<_> = cloth.collect();
        recipe.set_outfit(Some(Outfit::new(skin, cloth[5], cloth[3], cloth[11])))
    }),
    ("parts and dyes", |recipe| {
        recipe.set_parts(Some(&[&BODY[..], &["Hair_Bob", "Hat_Top", "Coat_Long"]].concat()));
        recipe.set_colors("Coat_Long=0.56 0.14 0.16;Hair_Bob=#35241c;Hat_Top=Charcoal")
    }),
    ("a material file and a smile", |recipe| {
        recipe.set_materials("Coat_Long=gold.toml")?;
        recipe.set_color("Coat_Long", Color::WHITE)?;
        recipe.set_morph("smile", Some(1.0))
    }),
    ("a first-person head, which leaves its shadow", |recipe| {
        recipe.set_visibility("Coat_Long", Visibility::Hidden);
        recipe.set_hidden_zones("Skin", &[BodyZone::Head]);
        recipe.set_visibilities("Face;Hair_Bob;Hat_Top", Visibility::ShadowOnly)
    }),
    ("a pet fixed to a bone", |recipe| {
        recipe.set_hidden_zones("Skin", &[]);
        recipe.set_visibilities("Face;Hair_Bob", Visibility::Shown)?;
        recipe.set_visibility("Hat_Top", Visibility::Hidden);
        let offset = Transform { scale: Vec3::splat(0.5), ..Transform::from_translation(Vec3::Y * 0.27) };
        recipe.attach(Attachment::fixed("builtin:animal", "Head", offset))
    }),
    ("another body", |recipe| {
        let outfit = recipe.outfit();
        *recipe = Recipe::new();
        recipe.set_body(Some("builtin:brute"))?;
        recipe.set_outfit(outfit)
    }),
    ("a body that this machine lacks, tinted", |recipe| {
        recipe.set_body(Some("Bodies/dragon.glb"))?;
        recipe.set_tint(Color::linear(0.5, 0.7, 1.0))
    }),
];

fn main() -> Result<(), Box<dyn Error>> {
    let out = env::args().nth(1).unwrap_or("character_creator.png".into());
    let assets = tempfile::tempdir()?;
    fs::write(assets.path().join("gold.toml"), GOLD)?;
    let mut library = Library::new(&assets)?.with_body_folder("Bodies")?;
    let (mannequin, _) = library.look(&Recipe::new())?;
    let person = library.model("builtin:person")?;

    let (mut crowd, mut recipe) = (Crowd::new(), Recipe::new());
    for (index, (title, step)) in STEPS.iter().enumerate() {
        step(&mut recipe)?;
        let saved = recipe.to_string();
        println!("{}. {title}\n   {saved}", index + 1);
        let (look, warnings) = library.look(&saved.parse()?)?;
        warnings.iter().for_each(|warning| println!("   warning: {warning}"));

        // Each starts as the walking mannequin. The walk goes on in any look, and on any body.
        let place = Vec3::X * SPACING * (index as f32 - (STEPS.len() - 1) as f32 / 2.0);
        let character = crowd.spawn(&mannequin, Affine3A::from_translation(place))?;
        crowd.play(character, person.clip("walk")?)?;
        crowd.set_look(character, &look)?;
    }
    crowd.set_time(0.15)?;

    let mut stage = Stage::new(Vec3::new(0.0, 2.4, 11.0), Vec3::Y * 1.0);
    stage.field_of_view = 15f32.to_radians();
    Offscreen::new(&Gpu::new()?, [1280, 400], 4)?.render(&crowd, &stage)?.save_png(&out)?;
    println!("wrote {out}");
    Ok(())
}
