//! What a scene file holds.

use std::{collections::BTreeMap, path::PathBuf};

use glam::Vec3;

use super::{SceneTerrain, origin::Origin};
use crate::{
    asset::Color,
    look::{Recipe, Wind},
    scene::{Drill, Formation, Variety},
};

/// What a scene file holds, by name. Read one or start from the default, change its fields, then
/// [`build`](Self::build) or [`save`](Self::save) it.
///
/// ```
/// # use throng::{Crowd, scene::Scene};
/// let scene = Scene::from_toml(br#"
///     version = 1
///     looks.fox.body = "builtin:animal"
///     groups = [{ looks = ["fox"], count = 9, clips = ["run"] }]
/// "#)?;
/// let (groups, _warnings) = scene.build()?;
/// let mut crowd = Crowd::new();
/// groups[0].spawn(&mut crowd)?;
/// assert_eq!(crowd.len(), 9);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// What paths are relative to: the file's folder, or else empty for the working directory. It is not saved.
    pub folder: PathBuf,
    /// Paths of models, by names that looks and groups can use. Only these paths may leave the folder.
    pub models: BTreeMap<String, String>,
    /// Looks, by name.
    pub looks: BTreeMap<String, Recipe>,
    /// The characters.
    pub groups: Vec<SceneGroup>,
    /// What stands still. It plays no clip, and keeps its model's own size unless it has a scale.
    pub scenery: Vec<SceneGroup>,
    /// The ground. Every height in the scene is measured from it, the camera's too.
    pub terrain: Option<SceneTerrain>,
    /// The path of an `.hdr` image that lights the scene.
    pub environment: Option<String>,
    /// The camera, or `None` to leave it to the host.
    pub camera: Option<SceneCamera>,
    /// The light.
    pub light: SceneLight,
    /// The wind that fur feels.
    pub wind: Wind,
    pub(super) origin: Origin,
}

/// A [`Group`](crate::scene::Group) in a [`Scene`]. The default is one built-in person at the origin.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneGroup {
    /// Names of looks, taken in turn. With none, the characters are built-in people with seeded looks.
    pub looks: Vec<String>,
    /// In place of looks: a model, with every part.
    pub model: Option<String>,
    /// The number of characters.
    pub count: usize,
    /// Names of clips, taken in turn. With none, they play a clip named like `idle`, or else the first.
    pub clips: Vec<String>,
    /// The model that the clips come from, in place of each look's body.
    pub clips_from: Option<String>,
    /// How they stand.
    pub formation: Formation,
    /// About how far apart neighbours are.
    pub spacing: f32,
    /// Where the middle of the formation is.
    pub center: Vec3,
    /// The scale from model to world units. With `None`, a model from a file is made the size of a person.
    pub scale: Option<f32>,
    /// The least and the most that a character's size is multiplied by.
    pub height: [f32; 2],
    /// Degrees about +Y, where 0 faces +Z. With `None` they face their goal, or else +Z.
    pub facing_degrees: Option<f32>,
    /// Their files, jitter, speeds and goal.
    pub drill: Drill,
    /// Names of the clips that they play at the goal. With none, it is one named like `idle`.
    pub arrival_clips: Vec<String>,
    /// How their looks differ.
    pub variety: Variety,
    /// Their team's colour.
    pub team_color: Option<Color>,
    /// The parts that take it, named as for a [`Variety`]. With none, a humanoid's top does, and all of anything else.
    pub team_parts: Vec<String>,
}

impl Default for SceneGroup {
    fn default() -> Self {
        Self {
            looks: Vec::new(),
            model: None,
            count: 1,
            clips: Vec::new(),
            clips_from: None,
            formation: Formation::Grid,
            spacing: 2.0,
            center: Vec3::ZERO,
            scale: None,
            height: [1.0; 2],
            facing_degrees: None,
            drill: Drill::default(),
            arrival_clips: Vec::new(),
            variety: Variety::default(),
            team_color: None,
            team_parts: Vec::new(),
        }
    }
}

/// Where a [`Scene`] is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneCamera {
    /// Where the camera is.
    pub eye: Vec3,
    /// What it looks at, with +Y up.
    pub target: Vec3,
    /// The vertical field of view.
    pub field_of_view_degrees: f32,
}

impl SceneCamera {
    /// A camera with a 45 degree lens.
    pub fn new(eye: Vec3, target: Vec3) -> Self {
        Self { eye, target, field_of_view_degrees: 45.0 }
    }
}

/// The fields of [`Lighting`](crate::Lighting) that a [`Scene`] sets. The rest are left to the host.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneLight {
    /// The way that sunlight travels.
    pub sun_direction: Option<Vec3>,
    /// The light that a white matt surface gives back when it faces the sun.
    pub sun_color: Option<Color>,
    /// Ambient light from above.
    pub sky_color: Option<Color>,
    /// Ambient light from below.
    pub ground_color: Option<Color>,
    /// What distant things fade to.
    pub fog_color: Option<Color>,
    /// The share of light lost in each world unit.
    pub fog_density: Option<f32>,
    /// Multiplies all light.
    pub exposure: Option<f32>,
    /// Whether bright colours are bent toward white in place of clipping.
    pub tone_mapping: Option<bool>,
    /// How far from the eye a shadow map reaches. Zero is no shadows.
    pub shadow_distance: Option<f32>,
}
