//! Turns animations into clips.

use glam::{Quat, Vec3};
use gltf_json::{
    self as json,
    animation::{Interpolation as FileInterpolation, Property},
    validation::Checked,
};

use super::{
    accessor::Accessors,
    document::{Document, at, lookup},
    messages::label,
    nodes::Hierarchy,
    vrm::animated_expressions,
};
use crate::{
    Error, Result,
    asset::{Clip, ClipBuilder, Interpolation, Keys},
    error::ensure,
};

pub(super) fn read_clips(document: &Document<'_>, hierarchy: &Hierarchy) -> Result<Vec<Clip>> {
    let expressions = animated_expressions(document);
    let read = |(index, animation): (usize, &json::Animation)| {
        let mut builder = Clip::builder(animation.name.clone().unwrap_or_default(), &hierarchy.skeleton);
        for (number, channel) in animation.channels.iter().enumerate() {
            let expression = expressions.get(&channel.target.node.value()).copied();
            builder = add_channel(document, hierarchy, animation, channel, expression, builder).map_err(|error| {
                error.within(format_args!("{}, channel {number}", label("animation", index, &animation.name)))
            })?;
        }
        builder.build().map_err(|error| error.within(format_args!("animation {index}")))
    };
    document.root.animations.iter().enumerate().map(read).collect()
}

fn add_channel(
    document: &Document<'_>,
    hierarchy: &Hierarchy,
    animation: &json::Animation,
    channel: &json::animation::Channel,
    expression: Option<&str>,
    mut builder: ClipBuilder,
) -> Result<ClipBuilder> {
    let node = lookup(&document.root.nodes, channel.target.node, "node")?;
    let sampler = lookup(&animation.samplers, channel.sampler, "sampler")?;
    let accessors = Accessors::new(document);
    let times = accessors.floats::<1>(sampler.input)?.into_flattened();
    let interpolation = match sampler.interpolation {
        Checked::Valid(FileInterpolation::Step) => Interpolation::Step,
        Checked::Valid(FileInterpolation::Linear) => Interpolation::Linear,
        Checked::Valid(FileInterpolation::CubicSpline) => Interpolation::Cubic,
        Checked::Invalid => return Err(Error::invalid("interpolation", "it is not one that glTF defines")),
    };
    let vectors = || Ok::<_, Error>(accessors.floats(sampler.output)?.into_iter().map(Vec3::from_array).collect());
    if let Some(name) = expression.filter(|_| channel.target.path == Checked::Valid(Property::Translation)) {
        document.budget.reserve(name.len() as u64, 1)?;
        // The tangents of a spline are not weights.
        let weight = |[x, ..]: [f32; 3]| if interpolation == Interpolation::Cubic { x } else { x.clamp(0.0, 1.0) };
        let values = accessors.floats(sampler.output)?.into_iter().map(weight).collect();
        return Ok(builder.morph(name, Keys { times, values, interpolation }));
    }
    Ok(match (channel.target.path, hierarchy.bones[channel.target.node.value()]) {
        (Checked::Valid(Property::Translation), Some(bone)) => {
            builder.translation(bone, Keys { times, values: vectors()?, interpolation })
        }
        (Checked::Valid(Property::Scale), Some(bone)) => {
            builder.scale(bone, Keys { times, values: vectors()?, interpolation })
        }
        (Checked::Valid(Property::Rotation), Some(bone)) => {
            let values = accessors.floats(sampler.output)?.into_iter().map(Quat::from_array).collect();
            builder.rotation(bone, Keys { times, values, interpolation })
        }
        (Checked::Valid(Property::MorphTargetWeights), _) => {
            let Some(mesh) = node.mesh else { return Ok(builder) };
            let names = at(&document.morph_names, mesh.value(), "mesh")?;
            let morphs = names.len();
            let weights = accessors.floats::<1>(sampler.output)?.into_flattened();
            let whole = morphs == 0 || weights.len() % morphs == 0;
            ensure!(whole, "output", "{} weights do not divide among {morphs} morph targets", weights.len());
            for (morph, name) in names.iter().cloned().enumerate() {
                let values = weights.iter().copied().skip(morph).step_by(morphs).collect();
                let owner = (channel.target.node.value(), morph);
                builder = builder.owned_morph(name, Some(owner), Keys { times: times.clone(), values, interpolation });
            }
            builder
        }
        // The node is outside the scene or only carries a skinned mesh, or the path belongs to an extension.
        _ => builder,
    })
}
