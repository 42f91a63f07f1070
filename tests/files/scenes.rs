use std::fs;

use throng::{
    Attachment, Color, Crowd, LoadOptions, Recipe, Transform, Wind, builtin,
    glam::{Quat, Vec3},
    scene::{Formation, Scene, SceneCamera, SceneGroup},
};

use super::{
    fixtures::{LOOK, SCENE, assets, part_names},
    recipes::guard,
};
use crate::support::{files::write, random::Random, refusal::assert_refused};

fn read(text: &str) -> throng::Result<Scene> {
    Scene::from_toml(text.as_bytes())
}

#[test]
fn the_frozen_scene_reads_the_same() {
    let mut scene = Scene::default();
    scene.models.insert("card".into(), "Models/card.gltf".into());
    scene.looks.insert("guard".into(), guard().unwrap());
    scene.looks.insert("brute".into(), "look1|builtin:brute".parse().unwrap());
    let [mut squad, mut people] = [(); 2].map(|()| SceneGroup::default());
    (squad.looks, squad.clips) = (vec!["guard".into(), "brute".into()], vec!["walk".into(), "wave".into()]);
    (squad.count, squad.clips_from) = (4, Some("builtin:person".into()));
    (squad.spacing, squad.center, squad.scale) = (3.0, Vec3::new(10.0, 0.0, -5.0), Some(2.0));
    (people.count, people.formation) = (8, Formation::Rings);
    scene.groups = vec![squad, people];
    scene.camera.insert(SceneCamera::new(Vec3::new(5.0, 6.0, 14.0), Vec3::new(5.0, 1.0, -2.0))).field_of_view_degrees =
        50.0;
    let light = &mut scene.light;
    (light.sun_direction, light.sun_color) = (Some(Vec3::new(-1.0, -2.0, -1.0)), Some(Color::linear(1.5, 1.25, 1.0)));
    [light.sky_color, light.ground_color, light.fog_color] = [0x68a9dc, 0x403020, 0xeeeae2].map(Color::hex).map(Some);
    (light.fog_density, light.exposure, light.tone_mapping) = (Some(0.01), Some(1.25), Some(false));
    scene.wind = Wind::new(Vec3::X * 0.5);
    (scene.wind.gusts, scene.wind.frequency) = (0.5, 2.0);

    assert_eq!(read(SCENE).unwrap(), scene);
    assert_eq!(read(&scene.to_toml().unwrap()).unwrap(), scene);
}

#[test]
fn a_scene_spawns_what_it_describes() {
    let folder = assets();
    let (groups, _) = Scene::load(folder.path().join("scene-1.toml")).unwrap().build().unwrap();
    let mut crowd = Crowd::new();
    let troupes: Vec<_> = groups.iter().map(|group| group.spawn(&mut crowd).unwrap()).collect();
    let (&[guard, brute, _, _], people) = (troupes[0].ids(), troupes[1].ids()) else { panic!("there are not four") };
    assert_eq!(people.len(), 8);
    assert!(crowd.look(people[3]).unwrap().parts().eq(builtin::look(3).parts()));
    assert!(part_names(crowd.look(guard).unwrap()).starts_with(&["Bottom", "Card", "Coat_Long"]));
    let (scale, _, place) = crowd.transform(guard).unwrap().to_scale_rotation_translation();
    assert_eq!((scale, place), (Vec3::splat(2.0), Vec3::new(8.5, 0.0, -6.5)));
    assert_eq!(crowd.look(brute).unwrap().skeleton(), builtin::brute().skeleton());
    let before = crowd.pose(brute).unwrap();
    crowd.advance(0.3).unwrap();
    assert_ne!(crowd.pose(brute).unwrap().locals(), before.locals());
}

#[test]
fn any_look_round_trips_through_a_scene() {
    let mut random = Random(3);
    for _ in 0..300 {
        let mut scene = Scene::default();
        scene.looks.extend((0..4).map(|_| (random.name(), random.recipe())));
        scene.looks.insert("later".into(), format!("{}|wings||halo", LOOK.trim_end()).parse().unwrap());
        assert_eq!(read(&scene.to_toml().unwrap()).unwrap(), scene);
    }
}

#[test]
fn an_offset_too_large_to_save_is_refused_when_it_is_read() {
    assert_refused(
        read("version = 1\nlooks.a.attach = { model = 'm', bone = 'b', scale = 1e30 }"),
        &["line 2", "scale"],
    );
    assert_refused("look1|||||||m=fixed,b,1e30 0 0 0 0 0 1 1 1 1".parse::<Recipe>(), &["attach", "translation"]);
}

#[test]
fn three_numbers_are_a_rotation_in_degrees() {
    let scene = read("version = 1\nlooks.a.attach = { model = 'm', bone = 'b', rotation = [0, 90, 0] }").unwrap();
    let offset = Transform { rotation: Quat::from_rotation_y(90f32.to_radians()), ..Transform::IDENTITY };
    assert_eq!(scene.looks["a"].attachments(), [Attachment::fixed("m", "b", offset)]);
}

#[test]
fn mistakes_name_the_file_the_line_and_the_nearest_name() {
    let folder = assets();
    for (right, wrong, advice) in [
        ("shadow_only =", "shadow_onyl =", "did you mean `shadow_only`"),
        ("[camera]", "[camra]", "did you mean `camera`"),
        ("\"Skin\", \"Face\"", "\"Skim\", \"Face\"", "did you mean `Skin`"),
        ("Hair_Bob = ", "Hair_Bbo = ", "did you mean `Hair_Bob`"),
        ("hidden = [\"Hat_Top\"]", "hidden = [\"Hat_Tpo\"]", "did you mean `Hat_Top`"),
        ("[\"Face\"]", "[\"Fase\"]", "did you mean `Face`"),
        ("fur.Coat_Long]", "fur.Coat_Lung]", "did you mean `Coat_Long`"),
        ("\"Sky\"", "\"Skye\"", "did you mean `Sky`"),
        ("Honey,", "Hony,", "did you mean `Honey`"),
        ("\"torso\"", "\"torzo\"", "did you mean `torso`"),
        ("smile", "smle", "did you mean `smile`"),
        ("left_toes", "left_tose", "did you mean `left_toes`"),
        ("\"Head\"", "\"Heed\"", "did you mean `Head`"),
        ("\"wave\"", "\"wafe\"", "did you mean `wave`"),
        ("[\"guard\",", "[\"gaurd\",", "did you mean `guard`"),
        ("\"builtin:brute\"", "\"builtin:brut\"", "did you mean `builtin:brute`"),
        ("body = \"builtin:brute\"", "body = \"crad\"", "did you mean `card`"),
        ("body = \"builtin:brute\"", "body = \"../a.glb\"", "[models]"),
        ("Models/card.gltf", "Models/absent.gltf", "absent.gltf"),
        ("Shoes = \"material-1.toml\"", "Shoes = \"absent.toml\"", "absent.toml"),
        ("shells = 12", "shells = 500", "shells"),
        ("gravity = 0.125", "gravity = -1", "gravity"),
        ("gusts = 0.5", "gusts = 5", "gusts"),
        ("count = 8", "count = 1.000", "whole number"),
        ("field_of_view = 50", "field_of_view = 0.8", "degrees"),
    ] {
        let line = 1 + SCENE.lines().position(|line| line.contains(right)).unwrap();
        write(&folder, "wrong.toml", SCENE.replacen(right, wrong, 1));
        let built = Scene::load(folder.path().join("wrong.toml")).and_then(|scene| scene.build());
        assert_refused(built, &[&format!("wrong.toml: line {line}"), advice]);
    }
}

#[test]
fn counts_have_limits() {
    assert_refused(read(&SCENE.replace("count = 8", "count = 16_777_216")), &["characters"]);
    for (key, item, most) in [("groups.clips", "'a',", 256), ("looks.a.attach", "'a',", 1024)] {
        let list = |count: usize| read(&format!("version = 1\n{key} = [{}]", item.repeat(count)));
        assert!(list(most).is_ok());
        assert_refused(list(most + 1), &["over the limit"]);
    }
}

#[test]
fn only_the_models_table_reaches_outside_the_folder() {
    let folder = assets();
    let text = "version = 1\nmodels.card = '..\\Models\\card.gltf'\nlooks.a.body = 'card'\ngroups.looks = 'a'";
    write(&folder, "Scenes/a.toml", text);
    let (groups, _) = Scene::load(folder.path().join("Scenes/a.toml")).unwrap().build().unwrap();
    assert_eq!(part_names(groups[0].members()[0].look()), ["Card"]);
    assert_eq!(groups[0].members()[0].scale(), 1.75);
}

#[test]
fn options_confine_a_scene_and_limit_it_and_its_models() {
    let folder = assets();
    write(&folder, "Scenes/a.toml", "version = 1\nmodels.card = '../Models/card.gltf'\ngroups = [{}, {}]");
    let open = |options: LoadOptions| Scene::load_with(folder.path().join("Scenes/a.toml"), &options)?.build();
    let usual = LoadOptions::default;
    assert_eq!(open(usual().confine_to(folder.path())).unwrap().0.len(), 2);
    assert_refused(open(usual().confine_to(folder.path().join("Scenes"))), &["card.gltf", "confined"]);
    assert_refused(open(usual().confine_to(folder.path().join("Models"))), &["a.toml", "confined"]);
    assert_refused(open(usual().max_text_bytes(20)), &["max_text_bytes"]);
    assert_refused(open(usual().max_groups(1)), &["groups", "limit of 1"]);
    assert_refused(open(usual().max_triangles(0)), &["max_triangles"]);

    let long = format!("version = 1\n#{}", "x".repeat(64 << 20));
    assert_refused(read(&long), &["max_text_bytes"]);
    assert!(Scene::from_toml_with(long.as_bytes(), &usual().max_text_bytes(65 << 20)).is_ok());
}

#[test]
#[cfg(unix)]
fn a_confined_scene_cannot_tell_what_exists_outside() {
    let folder = assets();
    std::os::unix::fs::symlink(folder.path(), folder.path().join("Models/link")).unwrap();
    let options = LoadOptions::default().confine_to(folder.path().join("Models"));
    let outcome = |line: &str| {
        write(&folder, "Models/a.toml", format!("version = 1\n{line}"));
        let built = Scene::load_with(folder.path().join("Models/a.toml"), &options).unwrap().build();
        built.map(drop).map_err(|error| error.to_string())
    };
    let lines = [
        "models.a = '../Private/card.gltf'",
        "models.a = '../Private/../Models/card.gltf'",
        "models.a = 'link/Private/card.gltf'",
        "looks.a.body = 'link/Private/card.gltf'",
    ];
    let before = lines.map(outcome);
    write(&folder, "Private/card.gltf", "{}");
    assert_eq!(lines.map(outcome), before);
    assert_eq!(before.map(|outcome| outcome.is_ok()), [false, true, false, false]);
}

#[test]
fn fur_that_is_too_short_to_see_gives_a_warning() {
    let warnings = |fur: &str| read(&format!("version = 1\nlooks.a.fur.Top = {{ {fur} }}")).unwrap().build().unwrap().1;
    assert!(warnings("size = 0.01")[0].to_string().contains("`size = 2`"));
    assert!(warnings("size = 1").is_empty() && warnings("length = 0").is_empty());
}

#[test]
fn a_built_in_model_may_have_a_name_too() {
    let scene = read("version = 1\nmodels.man = 'builtin:person'\nlooks.a.body = 'man'\ngroups.looks = 'a'").unwrap();
    let member = scene.build().unwrap().0[0].members()[0].clone();
    assert_eq!((part_names(member.look()).len(), member.scale()), (5, 1.0));
}

#[test]
fn saving_replaces_the_file_whole_or_not_at_all() {
    let folder = assets();
    let (path, files) = (folder.path().join("scene-1.toml"), || fs::read_dir(&folder).unwrap().count());
    let (mut scene, before, permissions) =
        (Scene::load(&path).unwrap(), files(), path.metadata().unwrap().permissions());
    scene.groups[0].spacing = f32::NAN;
    assert_refused(scene.save(&path), &["spacing"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), SCENE);

    scene.groups[0].spacing = 4.0;
    scene.looks.insert("new".into(), Recipe::new());
    assert_refused(scene.save(folder.path().join("Models")), &["Models"]);
    // A write in place would show through a second name for the old file.
    fs::hard_link(&path, folder.path().join("Models/old.toml")).unwrap();
    scene.save(&path).unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("Models/old.toml")).unwrap(), SCENE);
    assert_eq!(Scene::load(&path).unwrap(), scene);
    assert_eq!((files(), path.metadata().unwrap().permissions()), (before, permissions));
}
