//! Scene files with ranks, variety, terrain and scenery, and saving materials.

use std::collections::HashSet;

use throng::{
    Crowd, Look,
    glam::{Vec2, Vec3, Vec3Swizzles},
    scene::{BuiltScene, Library, Scene, Troupe},
};

use super::fixtures::assets;
use crate::support::{files::write, refusal::assert_refused};

const SHIPPED: [&str; 2] =
    [include_str!("../../examples/scenes/battle.toml"), include_str!("../../examples/scenes/town.toml")];

fn read(text: &str) -> throng::Result<Scene> {
    Scene::from_toml(format!("version = 1\n{text}").as_bytes())
}

fn spawned(scene: &Scene) -> (Crowd, Vec<Troupe>, BuiltScene) {
    let (built, mut crowd) = (scene.build_all().unwrap(), Crowd::new());
    crowd.set_ground(built.ground.as_ref());
    let troupes = built.groups.iter().map(|group| group.spawn(&mut crowd).unwrap()).collect();
    (crowd, troupes, built)
}

fn places(crowd: &Crowd) -> Vec<Vec3> {
    crowd.ids().map(|id| crowd.world_transform(id).unwrap().translation.into()).collect()
}

/// Its parts, with their dyes to the nearest sixteenth.
fn appearance(look: &Look) -> HashSet<(String, [u8; 4])> {
    look.parts().map(|part| (part.name().into(), look.color(part).to_srgb8().map(|byte| byte / 16))).collect()
}

#[test]
fn the_shipped_scenes_are_short_and_read_back_as_they_are_written() {
    for (text, count) in SHIPPED.into_iter().zip([20_000, 2000]) {
        let scene = Scene::from_toml(text.as_bytes()).unwrap();
        assert!(text.lines().count() < 60);
        assert_eq!(Scene::from_toml(scene.to_toml().unwrap().as_bytes()).unwrap(), scene);
        assert_eq!(spawned(&scene).0.len(), count);
    }
}

#[test]
fn no_two_neighbours_in_the_town_look_alike() {
    let (crowd, _, built) = spawned(&Scene::from_toml(SHIPPED[1].as_bytes()).unwrap());
    let (places, looks) = (places(&crowd), Vec::from_iter(crowd.ids().map(|id| appearance(crowd.look(id).unwrap()))));
    let pairs = (0..places.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
    let near = pairs.filter(|&(one, other)| places[one].distance(places[other]) < 4.0);
    let differences = Vec::from_iter(near.map(|(one, other)| looks[one].difference(&looks[other]).count()));
    assert!(differences.len() > 10_000 && differences.iter().all(|&parts| parts >= 2));
    let hats = looks.iter().filter(|look| look.iter().any(|(name, _)| name.starts_with("Hat_"))).count();
    assert!((630..770).contains(&hats) && built.scenery.len() == 79, "{hats}");
}

#[test]
fn ranks_face_their_goal_keep_together_and_stop_there_on_the_ground() {
    let group = "count = 12, formation = 'ranks', files = 4, jitter = 0, height = [0.7, 1.3], center = [5, 0, 0]";
    let march = "goal = [25, 0, 0], clips = ['walk'], arrival_clips = ['wave']";
    let scene =
        read(&format!("groups = [{{ {group}, {march} }}]\nterrain = {{ size = 200, hill_spacing = 40 }}")).unwrap();
    let (mut crowd, mut troupes, built) = spawned(&scene);
    let start = places(&crowd);
    let spread = |axis: usize| HashSet::<i32>::from_iter(start.iter().map(|place| place[axis].round() as i32)).len();
    assert_eq!([spread(0), spread(2)], [3, 4]);
    assert!(crowd.ids().all(|id| crowd.transform(id).unwrap().z_axis.normalize().x > 0.999));
    let mut moves_at = |seconds: f64| {
        crowd.set_time(seconds).and_then(|()| troupes[0].travel(&mut crowd)).unwrap();
        let (now, ground) = (places(&crowd), built.ground.as_ref().unwrap());
        assert!(now.iter().all(|place| place.y > 0.1 && (place.y - ground.height_at(place.xz())).abs() < 1e-3));
        Vec::from_iter(now.iter().zip(&start).map(|(now, then)| (now - then).xz()))
    };
    let on_the_way = moves_at(5.0);
    assert!((2.0..15.0).contains(&on_the_way[0].x) && on_the_way.iter().all(|one| one.distance(on_the_way[0]) < 1e-3));
    assert!(moves_at(100.0).iter().all(|one| one.distance(Vec2::X * 20.0) < 1e-3));
}

#[test]
fn a_facing_turns_a_group_and_jitter_scatters_it() {
    let (turned, ..) = spawned(&read("groups = [{ count = 4, facing = 90 }]").unwrap());
    assert!(turned.ids().all(|id| turned.transform(id).unwrap().z_axis.normalize().x > 0.999));
    let grid =
        |jitter: f32| places(&spawned(&read(&format!("groups = [{{ count = 100, jitter = {jitter} }}]")).unwrap()).0);
    let strays =
        Vec::from_iter(grid(0.0).iter().zip(grid(0.25)).map(|(even, loose)| (even - loose).abs().max_element()));
    assert!((0.45..=0.5).contains(&strays.into_iter().fold(0.0, f32::max)));
}

#[test]
fn a_key_that_could_do_nothing_is_refused_by_its_line() {
    let cases = [
        ("groups = [{ formation = 'rings', goal = [1, 0, 0] }]", "a grid, ranks or a circle"),
        ("groups = [{ arrival_clips = ['idle'] }]", "needs a `goal`"),
        ("groups = [{ team_parts = ['Top'] }]", "needs a `team_color`"),
        ("groups = [{ height = [1, 2, 3] }]", "a list of two"),
        ("groups = [{ chances = { Hat_Cap = 35 } }]", "0 to 1"),
        ("groups = [{ chances = { Hat_Cup = 1 } }]", "did you mean `Hat_Cap`"),
        ("groups = [{ dyes = { Tpo = 'Navy' } }]", "did you mean `Top`"),
        ("scenery = [{ count = 2 }]", "needs a `model`"),
        ("terrain = { image = 'absent.png' }", "absent.png"),
        ("light = { environment = 'absent.hdr' }", "absent.hdr"),
    ];
    for (text, words) in cases {
        assert_refused(read(text).and_then(|scene| scene.build_all()), &[words, "line 2"]);
    }
    let standing = read("groups = [{ clips = ['idle'], goal = [1, 0, 0] }]").and_then(|scene| scene.build_all());
    assert_refused(standing.and_then(|built| built.groups[0].spawn(&mut Crowd::new())), &["walk or run"]);
}

#[test]
fn a_saved_material_reads_back_the_same() {
    let folder = assets();
    let mut library = Library::new(&folder).unwrap();
    let (red, first) = (library.image("Textures/red.png").unwrap(), library.material("material-1.toml").unwrap());
    let path_of =
        |image: &throng::Image| Ok(if *image == red { "Textures/red.png" } else { "Models/card.gltf#image1" }.into());
    let text = first.to_toml(path_of).unwrap();
    write(&folder, "saved.toml", &text);
    let second = library.material("saved.toml").unwrap();
    assert_eq!((second.name(), second.metallic(), second.roughness()), ("worn brass", 0.75, 0.25));
    assert_eq!((second.base_color(), second.alpha_mode()), (first.base_color(), throng::AlphaMode::Cutout(0.375)));
    for slot in [throng::TextureSlot::BaseColor, throng::TextureSlot::Normal, throng::TextureSlot::Occlusion] {
        assert!(second.texture(slot).is_some() && second.texture(slot) == first.texture(slot), "{slot:?}");
    }
    assert_eq!(second.to_toml(path_of).unwrap(), text);
}
