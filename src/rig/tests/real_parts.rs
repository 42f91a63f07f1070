//! Attaching the parts of real files.

use glam::Affine3A;

use super::fixtures::{files::*, skinned};
use crate::{MissingBones, Part, Pose};

fn furthest_move(old: &Part, new: &Part, shift: glam::Vec3) -> f32 {
    let [old, new] = [old, new].map(|part| skinned(part, &Pose::rest(part.skeleton())));
    old.iter().zip(new).map(|(old, new)| new.distance(old + shift)).fold(0.0, f32::max)
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn parts_stay_where_they_were_on_a_like_body() {
    let table = [
        ("kaykit/Mage.glb", KNIGHT, 1e-4),
        (ROBOT, ROBOT, 1e-4),
        ("quaternius/outfits/Male_Peasant_Arms.gltf", BODY, 0.05),
        ("quaternius/outfits/Male_Ranger_Body.gltf", BODY, 0.05),
        ("quaternius/outfits/Hair_Beard.gltf", MESH2MOTION, 0.1),
    ];
    for (file, body, tolerance) in table {
        let (model, body) = (load(file), load(body));
        let bound = model.parts_bound_to(body.skeleton(), MissingBones::Refuse).unwrap();
        assert_eq!(bound.len(), model.parts().len());
        for (old, new) in model.parts().iter().zip(&bound) {
            assert!(furthest_move(old, new, glam::Vec3::ZERO) < tolerance, "{file}: {}", old.name());
            assert!(old.indices() == new.indices() && new.skin().node.is_none());
            assert_eq!(old.rigid_bone().is_some(), new.rigid_bone().is_some());
        }
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn a_hat_sits_on_its_socket() {
    let (hat, body) = (load("greenman/greenman_hat.glb"), load(GREENMAN));
    let socket = body.skeleton().bone("socket_hat").unwrap();
    let fixed = hat.parts_fixed_to(body.skeleton(), socket, Affine3A::IDENTITY).unwrap();
    assert!(furthest_move(&hat.parts()[0], &fixed[0], glam::Vec3::new(0.0, 1.862, -0.003)) < 1e-3);
}
