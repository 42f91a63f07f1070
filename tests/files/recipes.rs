use throng::{
    Attachment, BodyZone, Color, FurRecipe, HumanBone, Look, MissingBones, Recipe, Transform, Visibility, Wind,
    builtin,
    glam::{Quat, Vec3},
};

use super::fixtures::{LOOK, RED, pixel};
use crate::support::{random::Random, refusal::assert_refused};

/// What the sample look says, by the setters.
pub fn guard() -> throng::Result<Recipe> {
    let mut recipe = Recipe::new();
    recipe.set_body(Some("builtin:person"))?;
    recipe.set_parts(Some(&["Skin", "Face", "Top", "Bottom", "Shoes", "Hat_Top", "Coat_Long", "Hair_Bob"]));
    recipe.set_outfit(Some("Honey,Navy,#102030,Brown,sleeves".parse()?))?;
    recipe.set_color("Coat_Long", Color::linear(0.56, 0.14, 0.16))?;
    recipe.set_color("Hair_Bob", Color::hex(0x35241c))?;
    recipe.set_visibility("Hat_Top", Visibility::Hidden);
    recipe.set_visibility("Face", Visibility::ShadowOnly);
    let offset = Transform {
        translation: Vec3::Y * 0.125,
        rotation: Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
        scale: Vec3::splat(0.5),
    };
    recipe.attach(Attachment::fixed("card", "LeftHand", offset))?;
    recipe.attach(Attachment::bound("builtin:person", MissingBones::FollowParent).with_parts(&["Prop_Glasses"]))?;
    recipe.set_material("Shoes", Some("material-1.toml"))?;
    recipe.set_all_materials(Some("material-1.toml"))?;
    recipe.set_tint(Color::linear(1.0, 0.5, 0.25).with_alpha(0.75))?;
    recipe.set_outfitted("Skin", Some(false));
    recipe.set_hidden_zones("Skin", &[BodyZone::Legs, BodyZone::Torso]);
    recipe.set_morph("smile", Some(0.5))?;
    recipe.set_bone(HumanBone::Head, Some("Head"));
    recipe.set_bone(HumanBone::LeftToes, None);

    let (mut coat, mut wind) = (FurRecipe::default(), Wind::new(Vec3::new(1.0, 0.0, 2.0)));
    (wind.gusts, wind.frequency) = (0.25, 3.0);
    coat.pattern = Some("Textures/red.png".into());
    (coat.distribution, coat.chaos_map) = (Some("card#image0".into()), Some("card#image1".into()));
    let fur = &mut coat.settings;
    (fur.shells, fur.length, fur.density, fur.draw_distance) = (12, 0.03, 150.0, 40.0);
    (fur.root_color, fur.tip_color) = ("Brown".parse()?, Color::linear(1.25, 1.0, 1.0));
    (fur.root_thickness, fur.tip_thickness, fur.taper, fur.spread) = (1.5, 0.25, 2.0, -0.5);
    (fur.chaos, fur.gravity, fur.wind, fur.sway) = (0.75, 0.125, Some(wind), 0.0625);
    (fur.uses_surface_color, fur.casts_shadows) = (false, true);
    recipe.set_fur("Coat_Long", Some(&coat))?;
    Ok(recipe)
}

#[test]
fn the_frozen_look_reads_and_writes_the_same() {
    assert_eq!(LOOK.parse::<Recipe>().unwrap(), guard().unwrap());
    assert_eq!(guard().unwrap().to_string(), LOOK.trim_end());
    assert_eq!(Recipe::new().to_string(), "look1");
}

#[test]
fn any_recipe_round_trips_on_one_line() {
    let mut random = Random(1);
    for _ in 0..3000 {
        let recipe = random.recipe();
        let text = recipe.to_string();
        assert!(!text.contains(char::is_control), "{text:?}");
        assert_eq!(text.parse::<Recipe>().unwrap(), recipe, "{text}");
    }
}

#[test]
fn fields_from_a_later_release_are_passed_on() {
    let mut recipe: Recipe = format!("{}|Gold|wings=2;%7C||halo", LOOK.trim_end()).parse().unwrap();
    assert_eq!(recipe.color("Hair_Bob"), Color::hex(0x35241c));
    recipe.set_fur("Coat_Long", None).unwrap();
    assert!(recipe.to_string().ends_with("left_toes=||Gold|wings=2;%7C||halo"), "{recipe}");
}

#[test]
fn bad_text_names_its_field() {
    for (text, words) in [
        ("look2|x", &["version `look2`"][..]),
        ("", &["must start with `look1`"]),
        ("look1||||Hat=Crimsom", &["colors", "did you mean `Crimson`"]),
        ("look1||||Hat=255 0 0", &["colors", "8-bit"]),
        ("look1||||Hat", &["colors", "NAME=VALUE"]),
        ("look1|||||a\nb", &["one line"]),
        ("look1|||||%FF", &["hidden", "UTF-8"]),
        ("look1|%2E%2E/x.glb", &["body", "`..`"]),
        (&LOOK.replace("=12,", "=999,"), &["fur", "shells"]),
        (&LOOK.replace(",1,40", ",1"), &["fur", "there are 18"]),
        (&format!("look1|||||{}", "a".repeat(Recipe::MAX_TEXT_LEN)), &["over the limit"]),
        (&format!("look1|||||{}", ",".repeat(Recipe::MAX_TEXT_LEN / 2)), &["over the limit"]),
    ] {
        assert_refused(text.parse::<Recipe>(), words);
    }
}

#[test]
fn lists_set_many_parts_or_none() {
    let mut recipe = Recipe::new();
    recipe.set_visibilities(" Hat ; Cape%3B2 ;50%;", Visibility::Hidden).unwrap();
    recipe.set_colors("Coat=0.56 0.14 0.16; Hair = navy").unwrap();
    recipe.set_materials("Skin=skin.toml;Armour=./Metal//damaged.toml").unwrap();
    assert!(["Hat", "Cape;2", "50%"].iter().all(|name| recipe.visibility(name) == Visibility::Hidden));
    assert_eq!(recipe.color("Hair"), "Navy".parse().unwrap());
    assert_eq!(recipe.material("Armour"), Some("Metal/damaged.toml"));

    let before = recipe.clone();
    assert_refused(recipe.set_colors("Coat=Teal;Hair=-1 0 0"), &["not negative"]);
    assert_refused(recipe.set_materials("Skin=;Armour=/etc/x"), &["relative"]);
    assert_eq!(recipe, before);
}

#[test]
fn a_failed_list_leaves_a_look_as_it_was() {
    let mut look = Look::new(&builtin::person());
    let before = look.clone();
    assert_refused(look.set_visibilities("Hat_Cap;Hat_Tpo", Visibility::Hidden), &["did you mean `Hat_Top`"]);
    assert_refused(look.set_colors("Top=Navy;Botom=Navy"), &["did you mean `Bottom`"]);
    assert_eq!(look, before);
}

#[test]
fn no_path_in_a_recipe_leaves_the_folder() {
    let outside =
        ["../a", "a/../../b", "/a", "//host/a", "C:/a", "C:a", "a\\b", ".. /a", "a/...", "a:b", "nul.png", "", "a\0"];
    for path in outside {
        let (mut recipe, mut fur) = (Recipe::new(), FurRecipe::default());
        fur.distribution = Some(path.into());
        assert_refused(recipe.set_body(Some(path)), &["path"]);
        assert_refused(recipe.set_material("a", Some(path)), &["path"]);
        assert_refused(recipe.set_all_materials(Some(path)), &["path"]);
        assert_refused(recipe.attach(Attachment::bound(path, MissingBones::Refuse)), &["path"]);
        assert_refused(recipe.set_fur("a", Some(&fur)), &["path"]);
        assert_eq!(recipe, Recipe::new());
    }
    assert_refused(Recipe::new().set_body(Some("builtin:../a")), &["path"]);
}

#[test]
fn fur_with_an_image_is_refused_rather_than_losing_it() {
    let mut fur = FurRecipe::default();
    fur.settings.pattern = Some(pixel(RED));
    assert_refused(Recipe::new().set_fur("a", Some(&fur)), &["by path"]);
}

#[test]
fn a_very_bright_colour_is_not_written_as_if_it_were_8_bit() {
    let bright = Color::linear(255.0, 0.0, 1e20).with_alpha(0.5);
    assert_eq!(bright.to_string().parse::<Color>().unwrap(), bright);
}
