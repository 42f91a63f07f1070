//! Bands of colour in the rings of a large built-in crowd. From afar, clothes of every colour would add up to grey.

use throng::{
    Color, Crowd, Look, TeamMask,
    glam::{Vec3, Vec3Swizzles},
    scene::Formation,
    standalone::Stage,
};

use crate::{error::Result, options::WorldOptions};

const LEAST_COUNT: usize = 10_000;
const COLORS: [u32; 6] = [0xe8202a, 0xff8a12, 0xffd92a, 0x12b866, 0x1479f2, 0x8f35e0];
const BANDS: f32 = 12.0;
/// One in this many wears its own clothes.
const BYSTANDERS: usize = 11;
const GARMENTS: [&str; 5] = ["Top", "Bottom", "Coat_", "Hat_", "Prop_Balloon"];

pub fn is_held(options: &WorldOptions) -> bool {
    let is_stock = options.input.is_none() && options.show.is_none() && options.dress.outfit.is_none();
    let is_rings = options.formation().is_none_or(|formation| formation == Formation::Rings);
    is_stock && is_rings && !options.plain && options.count.is_some_and(|count| count >= LEAST_COUNT)
}

pub fn dress(look: &mut Look) -> Result<()> {
    let is_garment = |name: &&str| GARMENTS.iter().any(|garment| name.starts_with(garment));
    let names: Vec<String> = look.parts().map(|part| part.name()).filter(is_garment).map(Into::into).collect();
    Ok(names.iter().try_for_each(|name| look.set_team_mask(name, Some(TeamMask::Whole)))?)
}

pub fn color(crowd: &mut Crowd) -> Result<()> {
    let radii = crowd.ids().map(|id| Ok((id, crowd.transform(id)?.translation.xz().length())));
    let radii = radii.collect::<Result<Vec<_>>>()?;
    let edge = radii.iter().fold(f32::MIN_POSITIVE, |edge, &(_, radius)| edge.max(radius));
    for (id, radius) in radii.into_iter().filter(|(id, _)| id.index() % BYSTANDERS != 0) {
        let band = ((1.0 - radius / edge) * BANDS) as usize;
        crowd.set_team_color(id, Some(Color::hex(COLORS[band % COLORS.len()])))?;
    }
    Ok(())
}

/// From above, most of a crowd is the ground between its people. A dark one and clear air let their colours show.
pub fn set_stage(stage: &mut Stage) {
    stage.ground_color = Some(Color::hex(0x2c3140));
    stage.lighting.fog_density *= 0.25;
    stage.lighting.exposure *= 1.25;
}

/// An eye and a target that are low enough to have the horizon.
pub fn overview(width: f32) -> (Vec3, Vec3) {
    (Vec3::new(0.0, 0.22, 0.92) * width, Vec3::Z * 0.2 * width)
}
