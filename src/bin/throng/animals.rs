//! The furry side of the built-in plaza.

use throng::{Clip, Color, Fur, Look, builtin, scene::Member};

use crate::{error::Result, options::WorldOptions};

/// One character in this many is an animal.
const RARITY: usize = 4;
const FUR_DISTANCE: f32 = 30.0;
/// The root and tip colours of coats that are not the fox's own red.
const COATS: [Option<[u32; 2]>; 7] = [
    None,
    Some([0xb4b9c4, 0xeceef2]),
    None,
    Some([0x2c2b30, 0x9c9ca6]),
    None,
    Some([0xb98240, 0xf6dca4]),
    Some([0x3d2416, 0x8d5c36]),
];

/// Swaps some built-in people for foxes, and puts fur on winter coats. Options that only suit people turn it off.
pub fn mingle(members: &mut [Member], clips: &[Clip], options: &WorldOptions) -> Result<()> {
    let dress = &options.dress;
    let names_things = [&options.clips, &dress.parts, &dress.attach].iter().any(|names| !names.is_empty());
    if options.input.is_some() || dress.clips_from.is_some() || names_things {
        return Ok(());
    }
    let (animal, scale) = (builtin::animal(), options.scale.unwrap_or(1.0));
    let clips = clips.iter().map(|clip| animal.clip(clip.name()).cloned()).collect::<Result<Vec<_>, _>>()?;
    let bare = Member::new(&Look::new(&animal), &clips).with_scale(scale);
    let fox = |coat: Option<[u32; 2]>| {
        let (mut look, mut fur) = (bare.look().clone(), Fur::for_size(1.0));
        fur.draw_distance = FUR_DISTANCE * scale.abs();
        if let Some([root, tip]) = coat {
            (fur.uses_surface_color, fur.root_color, fur.tip_color) = (false, Color::hex(root), Color::hex(tip));
        }
        look.set_fur("Body", Some(&fur))?;
        dress.with_fur_and_skinning(bare.with_look(&look))
    };
    let foxes = COATS.into_iter().map(fox).collect::<Result<Vec<_>>>()?;
    let mut trim = Fur::for_size(1.0);
    (trim.shells, trim.draw_distance) = (16, FUR_DISTANCE * scale.abs());
    for (index, member) in members.iter_mut().enumerate() {
        if index % RARITY == 1 {
            *member = foxes[index / RARITY % foxes.len()].clone();
        } else if dress.fur.is_none() && member.look().parts().any(|part| part.name() == "Trim_Winter") {
            let mut look = member.look().clone();
            look.set_fur("Trim_Winter", Some(&trim))?;
            *member = member.with_look(&look);
        }
    }
    Ok(())
}
