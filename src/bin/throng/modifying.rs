//! The options that adjust every character's pose.

use throng::{
    Crowd, Ground, Marker, Model, Modifier, SpringRig,
    glam::{Vec2, Vec3},
};

use crate::{
    error::Result,
    parse::{parse_point, parse_slope},
};

/// The slope goes on this far each way. Its cells are small enough for a float to place a foot in one.
const HALF_SLOPE: f32 = 4096.0;
const CELLS: usize = 256;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Modifiers")]
pub struct ModifyOptions {
    /// Everyone looks at this point; in `bench` it moves about
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    pub look_at: Option<Vec3>,
    /// Everyone stands, with planted feet, on ground that rises toward +X
    #[arg(long, value_name = "DEGREES", value_parser = parse_slope, allow_negative_numbers = true)]
    pub slope: Option<f32>,
    /// How many characters get a VRM's spring bones and constraints
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    springs: usize,
}

impl ModifyOptions {
    /// Takes a point over level ground to as high over the slope.
    pub fn over_slope(&self, point: Vec3) -> Vec3 {
        point + Vec3::Y * point.x * self.slope.unwrap_or(0.0).to_radians().tan()
    }

    /// Returns the marker that they look at.
    pub fn apply(&self, crowd: &mut Crowd, model: &Model) -> Result<Option<Marker>> {
        self.add_springs(crowd, model)?;
        let ids: Vec<_> = crowd.ids().filter(|_| self.slope.is_some() || self.look_at.is_some()).collect();
        if let Some(rise) = self.slope.map(|degrees| degrees.to_radians().tan()) {
            let (corner, spacing) = (Vec2::splat(-HALF_SLOPE), 2.0 * HALF_SLOPE / CELLS as f32);
            crowd.set_ground(Some(&Ground::from_fn(corner, spacing, [CELLS + 1; 2], |place| place.x * rise)?));
            let planted = ids.iter().try_for_each(|&id| crowd.modify(id, Modifier::plant_feet()));
            planted.map_err(|_| "--slope: a character has no feet that can be found")?;
        }
        let Some(point) = self.look_at else { return Ok(None) };
        let marker = crowd.add_marker(point).map_err(|error| format!("--look-at: {error}"))?;
        let mut has_looker = crowd.is_empty();
        for id in ids {
            // Those with no known head, such as animals, are left as they are.
            has_looker |= crowd.modify(id, Modifier::look_at(&marker)).is_ok();
        }
        has_looker.then_some(Some(marker)).ok_or("--look-at: no character has a bone that is known as a head".into())
    }

    fn add_springs(&self, crowd: &mut Crowd, model: &Model) -> Result<()> {
        let rig = SpringRig::new(model.skeleton(), model.dynamics());
        let rig = rig.inspect_err(|error| crate::output::note(format_args!("warning: nothing will swing: {error}")));
        let Some(rig) = rig.ok().filter(|rig| !rig.is_empty()) else { return Ok(()) };
        let wearers = crowd.ids().filter(|&id| crowd.look(id).is_ok_and(|look| look.skeleton() == model.skeleton()));
        let wearers: Vec<_> = wearers.take(self.springs).collect();
        Ok(wearers.into_iter().try_for_each(|id| crowd.modify(id, Modifier::springs(&rig)))?)
    }
}
