//! What a scene does when its file says nothing, and what saving it keeps.

use std::fs;

use throng::{
    Crowd, Look, Material, Mesh, Part, builtin,
    glam::{Affine3A, Vec3},
    scene::{Group, Member, Scene},
};

use super::fixtures::{assets, part_names};
use crate::support::{files::write, refusal::assert_refused};

fn spawned(scene: &Scene) -> Crowd {
    let mut crowd = Crowd::new();
    scene.build().unwrap().0.iter().for_each(|group| drop(group.spawn(&mut crowd).unwrap()));
    crowd
}

#[test]
fn saving_keeps_comments_and_layout() {
    let folder = assets();
    let text = "# The watch\nversion = 1\n\n[looks.guard] # Tall ones\ntint = 'Navy'  # Royal\n\n\
                # By the gate\n[[groups]]\nlooks = 'guard'\ncount = 3 # Enough\n";
    write(&folder, "watch.toml", text);
    let path = folder.path().join("watch.toml");
    let mut scene = Scene::load(&path).unwrap();
    scene.save(&path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
    scene.groups[0].count = 5;
    scene.save(&path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), text.replace("count = 3", "count = 5"));
}

#[test]
fn a_group_with_no_count_shows_each_of_its_looks() {
    let text = "version = 1\nlooks.a = {}\nlooks.b.body = 'builtin:brute'\ngroups.looks = ['a', 'b']";
    let crowd = spawned(&Scene::from_toml(text.as_bytes()).unwrap());
    let skeletons: Vec<_> = crowd.ids().map(|id| crowd.look(id).unwrap().skeleton().clone()).collect();
    assert_eq!(skeletons, [builtin::person(), builtin::brute()].map(|model| model.skeleton().clone()));
}

#[test]
fn a_scale_of_zero_is_refused() {
    assert_refused(Scene::from_toml(b"version = 1\ngroups.scale = 0"), &["line 2", "scale of 0"]);
    let member = Member::new(&builtin::look(0), []).with_scale(0.0);
    assert_refused(Group::new(vec![member], 1).spawn(&mut Crowd::new()), &["scale"]);
}

#[test]
fn a_hat_does_not_change_the_fitted_size() {
    let bare = Look::new(&builtin::brute());
    // X lies along each of the brute's bones, so it points up from the head.
    let (skeleton, mesh) =
        (bare.skeleton(), Mesh::builder(vec![Vec3::ZERO, Vec3::Y * 0.2, Vec3::X * 2.0]).build().unwrap());
    let (head, felt) = (bare.rig().bone(throng::HumanBone::Head).unwrap(), Material::builder("").build().unwrap());
    let mut hatted = bare.clone();
    hatted.wear([&Part::rigid("hat", &mesh, &felt, skeleton, head, Affine3A::IDENTITY).unwrap()]).unwrap();
    let [hatted, bare] = [hatted, bare].map(|look| Member::new(&look, []).fitted());
    assert!(hatted.rest_bounds().max.y > bare.rest_bounds().max.y + 0.5);
    assert_eq!(hatted.scale(), bare.scale());
}

#[test]
fn paths_work_in_any_letter_case_and_with_backslashes() {
    let folder = assets();
    let text = "version = 1\nmodels.card = 'MODELS\\Card.GLTF'\nlooks.a = { body = 'card', material = 'Material-1.TOML' }\n\
                looks.b.body = 'models\\CARD.gltf'\ngroups.looks = ['a', 'b']";
    write(&folder, "a.toml", text);
    let crowd = spawned(&Scene::load(folder.path().join("a.toml")).unwrap());
    assert!(crowd.len() == 2 && crowd.ids().all(|id| part_names(crowd.look(id).unwrap()) == ["Card"]));
    write(&folder, "b.toml.txt", text);
    assert_refused(Scene::load(folder.path().join("b.toml")), &["b.toml.txt"]);
}

#[test]
fn a_hundred_thousand_characters_can_be_listed_one_by_one() {
    let group = |n: usize| format!("[[groups]]\nlooks = 'a'\nclips = 'idle'\ncenter = [{}, 0, {}]\n", n % 300, n / 300);
    let text = format!("version = 1\nlooks.a = {{}}\n{}", (0..100_000).map(group).collect::<String>());
    let crowd = spawned(&Scene::from_toml(text.as_bytes()).unwrap());
    assert_eq!(crowd.len(), 100_000);
    assert_eq!(crowd.transform(crowd.ids().last().unwrap()).unwrap().translation.round(), [99.0, 0.0, 333.0].into());
}

#[test]
fn a_variant_and_a_fur_distance_that_scales_survive_saving() {
    let text = "version = 1\n[looks.a]\nvariant = 'Red'\nfur = { Skin = { size = 100 }, Top = { draw_distance = 9 } }";
    let scene = Scene::from_toml(text.as_bytes()).unwrap();
    let recipe = &scene.looks["a"];
    assert_eq!(recipe.variant(), Some("Red"));
    assert_eq!(recipe.to_string().matches('+').count(), 1);
    assert_eq!(recipe.to_string().parse::<throng::Recipe>().unwrap(), *recipe);
    assert_eq!(Scene::from_toml(scene.to_toml().unwrap().as_bytes()).unwrap(), scene);
}
