use glam::{Affine3A, Quat, Vec3};

use super::*;
use crate::{
    Clip, Color, Image, Keys, Look, Material, Mesh, MeshBuilder, Model, Morph, Part, Skeleton, Transform, UvSet,
    asset::Usage,
};

fn skeleton(height: f32) -> Skeleton {
    let mut bones = Skeleton::builder();
    bones.bone("root", None, Transform::from_translation(Vec3::Y * height));
    bones.build().unwrap()
}

fn triangle() -> MeshBuilder {
    Mesh::builder(vec![Vec3::ZERO, Vec3::X, Vec3::Y])
}

/// Each call makes every asset anew.
fn look(mesh: MeshBuilder, height: f32, is_double_sided: bool) -> Look {
    let (skeleton, material) = (skeleton(height), Material::builder("").double_sided(is_double_sided).build().unwrap());
    let part = Part::rigid("", &mesh.build().unwrap(), &material, &skeleton, skeleton.first_bone(), Affine3A::IDENTITY);
    Look::new(&Model::new(&skeleton, vec![part.unwrap()], Vec::new()).unwrap())
}

fn impostor(look: &Look) -> ImpostorJob {
    let part = look.parts().next().unwrap().clone();
    ImpostorJob::new(&part, &GeometryJob::of(part.skin(), look), part.material())
}

#[test]
fn what_another_thread_baked_serves_an_equal_look_for_as_long_as_it_is_held() {
    let baker = Baker::new();
    let baked = std::thread::scope(|scope| scope.spawn(|| baker.bake_look(&look(triangle(), 0.0, false))).join());
    let job = impostor(&look(triangle(), 0.0, false));
    assert!(!baker.has(&job), "it must not read a mesh to answer");
    baker.digest(&job);
    assert!(baker.has(&job));
    drop(baked);
    assert!(!baker.has(&job));
}

#[test]
fn every_difference_that_matters_changes_the_digest() {
    let (baker, up) = (Baker::new(), || vec![Vec3::Z; 3]);
    let meshes = [
        triangle(),
        Mesh::builder(vec![Vec3::ZERO, Vec3::X, Vec3::Z]),
        triangle().indices(vec![0, 2, 1]),
        triangle().normals(up()),
        triangle().tangents(vec![glam::Vec4::ONE; 3]),
        triangle().uvs(UvSet::First, vec![glam::Vec2::ONE; 3]),
        triangle().uvs(UvSet::Second, vec![glam::Vec2::ONE; 3]),
        triangle().colors(vec![Color::BLACK; 3]),
        triangle().morph(Morph::new("", up())),
        triangle().morph(Morph::new("", up()).with_normals(up())),
        triangle().weights(vec![[0, 1, 0, 0]; 3], vec![[0.6, 0.4, 0.0, 0.0]; 3]),
        triangle().weights(vec![[0, 1, 0, 0]; 3], vec![[0.7, 0.3, 0.0, 0.0]; 3]),
    ];
    let looks = meshes.into_iter().map(|mesh| look(mesh, 0.0, false));
    let looks = looks.chain([look(triangle(), 1.0, false), look(triangle(), 0.0, true)]);
    let mut digests: Vec<_> = looks.map(|look| baker.digest(&impostor(&look))).collect();

    for (height, time, angle) in [(0.0, 1.0, 1.0), (1.0, 1.0, 1.0), (0.0, 2.0, 1.0), (0.0, 1.0, 2.0)] {
        let skeleton = skeleton(height);
        let keys = Keys::linear(vec![0.0, time], vec![Quat::IDENTITY, Quat::from_rotation_x(angle)]);
        let clip = Clip::builder("", &skeleton).rotation(skeleton.first_bone(), keys).build().unwrap();
        digests.push(baker.digest(&ClipJob(clip)));
    }
    for (size, byte, usage) in [
        ([2, 1], 0, Usage::Cutout),
        ([1, 2], 0, Usage::Cutout),
        ([2, 1], 9, Usage::Cutout),
        ([2, 1], 0, Usage::Blended),
    ] {
        digests.push(baker.digest(&MipmapsJob::new(&Image::new(size, vec![byte; 8]).unwrap(), usage, &baker)));
    }
    assert_eq!(digests.iter().collect::<std::collections::HashSet<_>>().len(), digests.len());
}

#[test]
fn a_baked_prop_serves_in_any_body_zone_and_shares_its_mesh_with_another_file() {
    let baker = Baker::new();
    let [low, high] = [0.0, 1.0].map(|height| {
        let look = look(triangle(), height, false);
        let model = Model::new(look.skeleton(), look.parts().cloned().collect(), Vec::new()).unwrap();
        impostor(&Look::new(&Model::from_bytes(&baker.bake_model(&model), &Default::default()).unwrap())).geometry
    });
    assert_eq!(baker.digest(&low), baker.digest(&high));
    let in_hand =
        GeometryJob { options: GeometryOptions { tangent_set: None, classes: vec![body_class::Class(3)] }, ..low };
    assert!(baker.brought(&in_hand).is_none());
    let built = Geometry::build(&in_hand.mesh, &in_hand.options);
    let adapted = in_hand.adapted(&baker).unwrap();
    assert_eq!(
        bytemuck::cast_slice::<_, u8>(&adapted.draw_vertices),
        bytemuck::cast_slice::<_, u8>(&built.draw_vertices)
    );
}
