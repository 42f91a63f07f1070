//! The fox.

mod body;
mod bones;
mod motion;

pub use motion::{RUN, WALK};

use super::shape::material;
use crate::{Model, Result};

pub fn fox() -> Result<Model> {
    let armature = bones::armature()?;
    let parts = vec![
        body::body().skinned(&material("Body", 0.9)?, &armature, &[])?,
        body::face().rigid(&material("Face", 0.25)?, &armature, bones::HEAD)?,
    ];
    Model::new(&armature.skeleton, parts, motion::clips(&armature)?)
}
