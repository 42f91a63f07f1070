//! Characters that between them use every kind of draw.

use throng::{
    AlphaMode, Camera, Color, Crowd, Fur, Look, Material, Playback, Texture, TextureSlot, builtin,
    glam::{Affine3A, Vec3},
};

use crate::support::{drawing::*, harness::SIDE};

pub const KINDS: usize = 6;

pub fn look(kind: usize) -> Look {
    let checks = Texture::new(&image(2, &[[255; 4], [255, 0, 0, 0], [0, 255, 0, 0], [0, 0, 255, 255]]));
    let paint = Material::builder("checks").texture(TextureSlot::BaseColor, checks.clone());
    match kind {
        0 => {
            let (mut fox, mut fur) = (Look::new(&builtin::animal()), Fur::for_size(3.0));
            fur.shells = 4;
            fox.set_fur("Body", Some(&fur)).unwrap();
            fox
        }
        1 => prop(square(), paint.alpha_mode(AlphaMode::Cutout(0.5)).double_sided(true)),
        2 => prop(square(), paint.texture(TextureSlot::Normal, checks)),
        3 => prop(square(), unlit(Color::linear(1.0, 0.5, 0.0).with_alpha(0.5)).alpha_mode(AlphaMode::Blended)),
        4 => {
            let mut smiling = builtin::look(4);
            smiling.set_morph("smile", Some(1.0)).unwrap();
            smiling
        }
        seed => builtin::look(seed as u64),
    }
}

/// Adds one of each kind, in a row at this distance behind the origin.
pub fn add_row(crowd: &mut Crowd, distance: f32) {
    for kind in 0..KINDS {
        let (look, place) = (look(kind), Vec3::new(kind as f32 - 2.5, 0.0, -distance - kind as f32 * 0.1));
        let id = crowd.spawn(&look, Affine3A::from_translation(place)).unwrap();
        for model in [builtin::person(), builtin::animal()].iter().filter(|model| model.skeleton() == look.skeleton()) {
            crowd.play(id, Playback::new(model.clip("walk").unwrap()).phase(0.3)).unwrap();
        }
    }
}

pub fn row() -> Crowd {
    let mut crowd = Crowd::new();
    add_row(&mut crowd, 0.0);
    crowd
}

pub fn overview() -> Camera {
    Camera::look_at(Vec3::new(0.0, 3.0, 7.0), Vec3::ZERO, [SIDE; 2])
}
