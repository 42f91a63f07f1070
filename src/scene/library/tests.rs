//! What a recipe puts in a look, which the public API does not show without drawing it.

use std::fs;

use glam::Affine3A;
use tempfile::TempDir;

use super::Library;
use crate::{Color, FurRecipe, HumanBone, Image, Look, Material, Model, Part, Recipe, Visibility, builtin, look::Worn};

fn worn<'a>(look: &'a Look, name: &str) -> &'a Worn {
    look.0.worn.iter().find(|worn| worn.part.name() == name).unwrap()
}

/// A library in which each path holds `model`.
fn library_with(model: &Model, paths: &[&str]) -> (TempDir, Library) {
    let folder = tempfile::tempdir().unwrap();
    let mut library = Library::new(&folder).unwrap();
    for path in paths.iter().map(|path| library.folder.join(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, []).unwrap();
        library.models.insert(path, model.clone());
    }
    (folder, library)
}

#[test]
fn every_setting_reaches_the_look() {
    let (_folder, mut library) = library_with(&builtin::person(), &["a.png", "b.png", "c.png"]);
    let [a, b, c] = ["a.png", "b.png", "c.png"].map(|path| {
        let image = Image::new([1, 1], vec![0; 4]).unwrap();
        library.images.insert((library.folder.join(path), None), image.clone());
        image
    });
    let [own, all] = ["own.toml", "all.toml"].map(|path| {
        fs::write(library.folder.join(path), "version = 1").unwrap();
        library.material(path).unwrap()
    });
    let text = "look1|||Honey,Navy,Sky,Brown|Top=Teal|Shoes|Face||Bottom=own.toml|all.toml|0.5 1 1|Top=0|Skin=torso,legs\
                |smile=0.5|left_toes=;neck=Head";
    let (mut recipe, mut fur) = (text.parse::<Recipe>().unwrap(), FurRecipe::default());
    [fur.pattern, fur.distribution, fur.chaos_map] = ["a.png", "b.png", "c.png"].map(|path| Some(path.into()));
    fur.settings.shells = 7;
    recipe.set_fur("Top", Some(&fur)).unwrap();
    let (look, _) = library.look(&recipe).unwrap();

    let [skin, face, top, bottom, shoes] = ["Skin", "Face", "Top", "Bottom", "Shoes"].map(|name| worn(&look, name));
    assert_eq!((look.0.outfit, look.0.tint), (recipe.outfit(), Color::linear(0.5, 1.0, 1.0)));
    assert_eq!((top.color, skin.color), ("Teal".parse().unwrap(), Color::WHITE));
    assert_eq!((shoes.visibility, face.visibility), (Visibility::Hidden, Visibility::ShadowOnly));
    assert_eq!([bottom, top, face].map(|worn| worn.drawn_material(&look.0)), [&own, &all, &all]);
    assert!(skin.shows_outfit(&look.0));
    assert_eq!((skin.hidden_zones, look.morph("smile")), (0b1_0010, Some(0.5)));
    assert_eq!(look.rig().bone(HumanBone::LeftToes), None);
    assert_eq!(look.rig().bone(HumanBone::Neck), look.skeleton().bone("Head").ok());
    let fur = top.fur.as_ref().unwrap();
    assert_eq!((fur.shells, &fur.pattern), (7, &Some(a)));
    assert_eq!([&fur.distribution, &fur.chaos_map].map(|map| map.as_ref().unwrap().image()), [&b, &c]);
}

#[test]
fn lists_reach_a_look() {
    let (_folder, mut library) = library_with(&builtin::person(), &[]);
    fs::write(library.folder.join("a.toml"), "version = 1").unwrap();
    let mut look = Look::new(&builtin::person());
    look.set_visibilities("Hat_Cap;Hat_Top", Visibility::ShadowOnly).unwrap();
    look.set_colors("Top=Navy;Hat_Top=0.5 0.25 0").unwrap();
    library.set_materials(&mut look, "Top=a.toml;Hat_Top=a.toml;Top=").unwrap();
    let hat = worn(&look, "Hat_Top");
    assert_eq!((hat.visibility, hat.color), (Visibility::ShadowOnly, Color::linear(0.5, 0.25, 0.0)));
    assert_eq!((&hat.material, &worn(&look, "Top").material), (&library.material("a.toml").ok(), &None));
}

#[test]
fn a_body_from_the_body_folder_keeps_its_textures_and_its_stand_in_does_not() {
    let (_folder, library) = library_with(&builtin::brute(), &["Bodies/a.glb", "Bodies2/a.glb"]);
    let mut library = library.with_body_folder("Bodies").unwrap();
    for (body, named, shows) in
        [("Bodies/a", None, false), ("Bodies/a", Some(true), true), ("Bodies2/a", None, true), ("Bodies/b", None, true)]
    {
        let mut recipe: Recipe = format!("look1|{body}.glb||Honey,Navy,Sky,Brown").parse().unwrap();
        recipe.set_outfitted("Top", named);
        let (look, _) = library.look(&recipe).unwrap();
        assert_eq!(worn(&look, "Top").shows_outfit(&look.0), shows, "{body}");
    }
}

#[test]
fn a_part_name_wins_over_a_material_name() {
    let (person, material) = (builtin::person(), Material::builder("m").build().unwrap());
    let (mesh, skeleton) = (person.parts()[0].mesh(), person.skeleton());
    let bone = skeleton.bones().next().unwrap();
    let parts =
        ["a", "b", "z"].map(|name| Part::rigid(name, mesh, &material, skeleton, bone, Affine3A::IDENTITY).unwrap());
    let (_folder, mut library) = library_with(&Model::new(skeleton, parts.into(), Vec::new()).unwrap(), &["a.glb"]);
    let (look, _) = library.look(&"look1|a.glb|||a=Navy;m=Teal;z=Plum".parse().unwrap()).unwrap();
    assert_eq!(["a", "b", "z"].map(|name| worn(&look, name).color.to_string()), ["Navy", "Teal", "Plum"]);
}

#[test]
fn a_seeded_look_keeps_its_dyes_in_every_release() {
    let (_folder, mut library) = library_with(&builtin::person(), &[]);
    let text = "look1||Skin;Top;Bottom;Shoes;Face;Hair_Ponytail;Hat_Top;Coat_Dress||Skin=Honey;Top=White;Bottom=Plum;\
                Shoes=Charcoal;Hair_Ponytail=#d3a559;Hat_Top=Charcoal;Coat_Dress=Mustard";
    let (frozen, _) = library.look(&text.parse().unwrap()).unwrap();
    for seeded in &builtin::look(7).0.worn {
        assert_eq!(seeded.color, worn(&frozen, seeded.part.name()).color, "{}", seeded.part.name());
    }
}
