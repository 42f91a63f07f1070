//! Models from arrays go through the same checks as files.

use throng::{
    AlphaMode, Clip, Color, Image, Keys, Material, Mesh, MeshBuilder, Model, Morph, Part, Skeleton, Transform, UvSet,
    glam::{Affine3A, Quat, Vec2, Vec3, Vec4},
};

use super::checks::*;

fn triangle() -> MeshBuilder {
    Mesh::builder(vec![Vec3::ZERO, Vec3::X, Vec3::Y])
}

fn chain(length: usize, rest: Transform) -> throng::Result<Skeleton> {
    let mut builder = Skeleton::builder();
    (0..length).fold(None, |parent, number| Some(builder.bone(format!("bone{number}"), parent, rest)));
    builder.build()
}

#[test]
fn a_model_from_arrays_moves() -> throng::Result<()> {
    let skeleton = chain(2, Transform::from_translation(Vec3::Y))?;
    let tip = skeleton.bone("bone1")?;
    let mesh = triangle().weights(vec![[0; 4]; 3], vec![[0.0; 4]; 3]).morph(Morph::new("rise", vec![Vec3::Z; 3]));
    let joints = [(tip, skeleton.rest_matrices()[tip.index()].inverse())];
    let part = Part::skinned("flag", &mesh.build()?, &Material::builder("cloth").build()?, &skeleton, &joints)?;
    let clip = Clip::builder("grow", &skeleton)
        .scale(tip, Keys::linear(vec![0.0, 2.0], vec![Vec3::ONE, Vec3::new(5.0, 1.0, 1.0)]))
        .morph("rise", Keys::step(vec![0.0], vec![0.5]));
    let model = Model::new(&skeleton, vec![part], vec![clip.build()?])?;
    assert_near(points(&model, Some(("grow", 1.0)))[1], [3.0, 0.0, 0.5]);
    assert_refused(model.clip("gorw"), "did you mean `grow`?");
    Ok(())
}

#[test]
fn bad_meshes_are_refused() {
    let cases = [
        (Mesh::builder(Vec::new()), "0 corners"),
        (Mesh::builder(vec![Vec3::splat(1e20); 3]), "positions: vertex 0"),
        (triangle().indices(vec![0, 1]), "2 corners"),
        (triangle().indices(vec![0, 1, 3]), "vertex 3 is used"),
        (triangle().normals(vec![Vec3::Z; 2]), "normals: there are 2 for 3"),
        (triangle().tangents(vec![Vec4::NAN; 3]), "tangents: vertex 0"),
        (triangle().uvs(UvSet::Second, vec![Vec2::INFINITY; 3]), "texture coordinates"),
        (triangle().colors(vec![Color::WHITE; 4]), "colours: there are 4"),
        (triangle().weights(vec![[0; 4]; 2], vec![[1.0; 4]; 3]), "joints: there are 2"),
        (triangle().weights(vec![[0; 4]; 3], vec![[-1.0; 4]; 3]), "weights: vertex 0"),
        (triangle().morph(Morph::new("smile", vec![Vec3::Z; 3]).with_normals(Vec::new())), "morph `smile`"),
    ];
    for (builder, cause) in cases {
        assert_refused(builder.build(), cause);
    }
}

#[test]
fn bad_skeletons_are_refused() {
    let rest = Transform::IDENTITY;
    assert_refused(chain(0, rest), "0 bones");
    assert_refused(chain(65_536, rest), "65536 bones");
    chain(1024, rest).unwrap();
    assert_refused(chain(1025, rest), "more than 1024 bones deep");
    assert_refused(chain(1, Transform::from_translation(Vec3::NAN)), "bone `bone0`, translation");
    assert_refused(chain(1, Transform { rotation: Quat::from_array([0.0; 4]), ..rest }), "not a rotation");
    assert_refused(chain(3, Transform { scale: Vec3::splat(1e20), ..rest }), "overflow together");
    let mut builder = Skeleton::builder();
    builder.bone("orphan", chain(2, rest).unwrap().bones().last(), rest);
    assert_refused(builder.build(), "not an earlier bone");
}

#[test]
fn bad_parts_clips_and_models_are_refused() -> throng::Result<()> {
    let (skeleton, other) = (chain(1, Transform::IDENTITY)?, chain(2, Transform::IDENTITY)?);
    let (bone, foreign, place) = (skeleton.bone("bone0")?, other.bone("bone1")?, Affine3A::IDENTITY);
    let (material, plain) = (Material::builder("").build()?, triangle().build()?);
    let weighted = triangle().weights(vec![[1; 4]; 3], vec![[1.0; 4]; 3]).build()?;
    assert_refused(Part::skinned("cape", &plain, &material, &skeleton, &[(bone, place)]), "part `cape`, mesh");
    assert_refused(Part::skinned("cape", &weighted, &material, &skeleton, &[(bone, place)]), "use joint 1");
    assert_refused(Part::rigid("hat", &plain, &material, &skeleton, foreign, place), "belongs to another skeleton");
    assert_refused(Part::rigid("hat", &plain, &material, &skeleton, bone, Affine3A::NAN), "bind matrix");

    let clip = || Clip::builder("wave", &skeleton);
    let keys = |times: &[f32], count| Keys::linear(times.to_vec(), vec![Vec3::ONE; count]);
    let cases = [
        (clip().scale(bone, keys(&[], 0)), "there are none"),
        (clip().scale(bone, keys(&[0.0], 2)), "1 times need 1 values, not 2"),
        (clip().scale(bone, keys(&[1.0, 0.0], 2)), "goes backward"),
        (clip().scale(bone, keys(&[f32::NAN], 1)), "its time is NaN"),
        (clip().scale(foreign, keys(&[0.0], 1)), "belongs to another skeleton"),
        (clip().rotation(bone, Keys::step(vec![0.0], vec![Quat::from_array([0.0; 4])])), "not a rotation"),
        (clip().morph("smile", Keys::step(vec![0.0], vec![f32::NAN])), "clip `wave`, morph `smile`"),
    ];
    for (builder, cause) in cases {
        assert_refused(builder.build(), cause);
    }
    assert_refused(Model::new(&other, Vec::new(), vec![clip().build()?]), "another skeleton");
    Ok(())
}

#[test]
fn bad_materials_and_images_are_refused() {
    let material = || Material::builder("paint");
    let cases = [
        (material().metallic(1.5), "material `paint`, metallic"),
        (material().roughness(f32::NAN), "roughness"),
        (material().base_color(Color::linear(-1.0, 0.0, 0.0)), "base colour"),
        (material().normal_scale(f32::INFINITY), "normal scale"),
        (material().alpha_mode(AlphaMode::Cutout(-0.5)), "alpha cutoff"),
    ];
    for (builder, cause) in cases {
        assert_refused(builder.build(), cause);
    }
    assert_refused(Image::new([0, 1], Vec::new()), "each side");
    assert_refused(Image::new([16_385, 1], vec![0; 4 * 16_385]), "each side");
    assert_refused(Image::new([2, 2], vec![0; 12]), "takes 16 bytes, not 12");
}
