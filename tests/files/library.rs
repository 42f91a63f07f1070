use throng::{Attachment, Color, Look, MissingBones, Recipe, Transform, builtin, scene::Library};

use super::fixtures::{assets, card, part_names};
use crate::support::{corpus, files::write, refusal::assert_refused};

fn make(library: &mut Library, text: &str) -> throng::Result<Look> {
    library.look(&text.parse()?).map(|(look, _)| look)
}

#[test]
fn equal_recipes_share_a_look_and_others_share_their_parts() {
    let folder = assets();
    let mut library = Library::new(&folder).unwrap();
    let mut recipe = Recipe::new();
    recipe.attach(Attachment::fixed("Models/card.gltf", "Head", Transform::IDENTITY)).unwrap();
    let (first, warnings) = library.look(&recipe).unwrap();
    assert_eq!(part_names(&first), ["Bottom", "Card", "Face", "Shoes", "Skin", "Top"]);
    assert_eq!(first.parts().last().unwrap().rigid_bone(), first.skeleton().bone("Head").ok());
    assert_eq!(warnings, []);

    // Enough other looks to make the caches drop what is not in use.
    for step in 1..600 {
        let mut other = recipe.clone();
        other.set_color("Card", Color::hex(step)).unwrap();
        let (look, _) = library.look(&other).unwrap();
        assert!(look != first && look.parts().eq(first.parts()) && look.rig() == first.rig());
    }
    assert_eq!(library.look(&recipe.to_string().parse().unwrap()).unwrap().0, first);
    assert_eq!(library.material("./material-1.toml").unwrap(), library.material("material-1.toml").unwrap());
}

#[test]
fn bodies_are_listed_unread_and_loaded_when_picked() {
    let folder = assets();
    for path in ["Bodies/b.gltf", "Bodies/Elves/a.GLTF", "Bodies/._b.gltf", "Bodies/notes.txt"] {
        write(&folder, path, card());
    }
    write(&folder, "Bodies/broken.glb", "not a model");
    let mut library = Library::new(&folder).unwrap().with_body_folder("Bodies").unwrap();
    assert_eq!(library.bodies().unwrap(), ["Bodies/Elves/a.GLTF", "Bodies/b.gltf", "Bodies/broken.glb"]);
    assert_eq!(part_names(&make(&mut library, "look1|Bodies/b.gltf").unwrap()), ["Card"]);
    assert_refused(make(&mut library, "look1|Bodies/broken.glb"), &["broken.glb"]);
    assert!(library.with_body_folder("Absent").unwrap().bodies().unwrap().is_empty());
}

#[test]
fn the_mannequin_stands_in_until_the_body_arrives() {
    let folder = assets();
    let mut library = Library::new(&folder).unwrap().with_mannequin("builtin:brute").unwrap();
    let recipe: Recipe = "look1|Bodies/elf.gltf|Card||Card=Navy".parse().unwrap();
    let (look, warnings) = library.look(&recipe).unwrap();
    assert!(look.parts().eq(builtin::brute().parts()));
    assert!(matches!(&warnings[..], [warning] if warning.to_string().contains("Bodies/elf.gltf")));
    assert_eq!(library.look(&"look1|builtin:dragon".parse().unwrap()).unwrap().1.len(), 1);

    write(&folder, "Bodies/elf.gltf", card());
    let (look, warnings) = library.look(&recipe).unwrap();
    assert_eq!((part_names(&look), warnings), (vec!["Card"], Vec::new()));
}

#[test]
fn unknown_names_are_errors_but_unworn_parts_are_not() {
    let folder = assets();
    let mut library = Library::new(&folder).unwrap();
    assert!(make(&mut library, "look1||||Hat_Top=Navy").is_ok());
    assert_refused(make(&mut library, "look1||||Hat_Tpo=Navy"), &["did you mean `Hat_Top`"]);
    assert_refused(make(&mut library, "look1||Skim"), &["did you mean `Skin`"]);
    assert_refused(make(&mut library, "look1|builtin:animal||Honey,Navy,Navy,Navy"), &["not a humanoid"]);
    let mut recipe = Recipe::new();
    recipe.attach(Attachment::bound("Models/absent.glb", MissingBones::Refuse)).unwrap();
    assert_refused(library.look(&recipe), &["absent.glb"]);

    let mut look = builtin::look(0);
    let before = look.clone();
    assert_refused(library.set_materials(&mut look, "Skin=material-1.toml;Top=absent.toml"), &["absent.toml"]);
    assert_eq!(look, before);
}

#[test]
fn attachments_cannot_make_a_look_without_end() {
    let mut recipe = Recipe::new();
    for step in 0..Recipe::MAX_ATTACHMENTS {
        let offset = Transform::from_translation([step as f32; 3].into());
        recipe.attach(Attachment::fixed("builtin:person", "Head", offset)).unwrap();
    }
    assert_refused(recipe.attach(Attachment::bound("a.glb", MissingBones::Refuse)), &["limit"]);
    assert_refused(Library::new(".").unwrap().look(&recipe), &["4096 parts"]);
}

#[cfg(unix)]
#[test]
fn links_may_not_leave_the_folder() {
    use std::os::unix::fs::symlink;

    let (folder, outside) = (assets(), assets());
    let link = |target: std::path::PathBuf, path: &str| symlink(target, folder.path().join(path)).unwrap();
    link(outside.path().into(), "Models/out");
    link(outside.path().join("Models/card.gltf"), "Models/far.gltf");
    link("card.gltf".into(), "Models/near.gltf");
    link(".".into(), "Models/loop");
    write(&folder, "leak.toml", "version = 1\ntextures.normal = 'Models/out/Textures/red.png'");

    let mut library = Library::new(&folder).unwrap().with_body_folder("Models").unwrap();
    let (look, warnings) = library.look(&"look1|Models/far.gltf".parse().unwrap()).unwrap();
    assert_eq!((look.skeleton(), warnings.len()), (builtin::person().skeleton(), 1));
    assert_refused(library.model("Models/far.gltf"), &["leads out of the folder"]);
    assert_refused(library.image("Models/far.gltf#image0"), &["leads out of the folder"]);
    assert_refused(library.material("Models/out/material-1.toml"), &["leads out of the folder"]);
    assert_refused(library.material("leak.toml"), &["leak.toml", "line 2", "leads out of the folder"]);
    assert_refused(library.image("Models/..#image0"), &["`..`"]);
    assert_eq!(library.bodies().unwrap(), ["Models/card.gltf", "Models/near.gltf"]);
    assert_eq!(library.model("Models/near.gltf").unwrap(), library.model("Models/card.gltf").unwrap());
}

#[test]
fn a_model_may_not_read_outside_the_folder() {
    let outer = assets();
    let mut gltf: serde_json::Value = serde_json::from_str(&card()).unwrap();
    gltf["buffers"][0]["uri"] = "../material-1.toml".into();
    write(&outer, "inner/leak.gltf", gltf.to_string());
    assert_refused(Library::new(outer.path().join("inner")).unwrap().model("leak.gltf"), &["material-1.toml"]);
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn the_mage_lends_only_his_hat() {
    let corpus = corpus::folder();
    let mut library = Library::new(corpus).unwrap().with_body_folder("assets/kaykit").unwrap();
    assert_eq!(library.bodies().unwrap().len(), 3);
    let text = "look1|assets/kaykit/Knight.glb|Knight_Head|||||assets/kaykit/Mage.glb=bound,Mage_Hat";
    assert_eq!(part_names(&make(&mut library, text).unwrap()), ["Knight_Head", "Mage_Hat"]);
}

#[test]
fn files_that_nobody_uses_are_let_go() {
    let folder = assets();
    let mut library = Library::new(&folder).unwrap();
    let held = make(&mut library, "look1|Models/card.gltf").unwrap();
    let heavy = card().replace("\"materials\":[{", &format!("\"materials\":[{{\"name\":\"{}\",", "x".repeat(100_000)));
    let mut heap_after = |numbers: std::ops::Range<u32>| {
        for number in numbers {
            write(&folder, &format!("{number}.gltf"), &heavy);
            make(&mut library, &format!("look1|{number}.gltf")).unwrap();
        }
        crate::support::memory::held()
    };
    let [start, few, many] = [0..0, 0..4, 4..100].map(&mut heap_after);
    assert!(few - start > 400_000 && many - start < 4 * (few - start), "{start}, {few}, {many}");
    assert!(make(&mut library, "look1|Models/card.gltf").unwrap() == held);
}
