use std::path::PathBuf;

use serde_json::{Value, json};
use throng::{AlphaMode, DetailLevel, Look, Material, Model, Part, Rig, TextureSlot};

use crate::{assets, error::Result, loading::Loading, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or baked model
    model: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    loading: Loading,
}

/// The sections and their columns, in the order they are printed.
const SECTIONS: &[(&str, &[&str])] = &[
    ("parts", &["name", "material", "bone", "vertices", "triangles", "detail_levels"]),
    ("materials", &["name", "alpha_mode", "alpha_cutoff", "double_sided", "textures"]),
    ("textures", &["index", "width", "height"]),
    ("bones", &["name", "parent", "human_bone", "zone", "region"]),
    ("clips", &["index", "name", "seconds"]),
    ("morphs", &[]),
    ("variants", &[]),
    ("warnings", &[]),
];

pub fn run(arguments: &Arguments) -> Result<()> {
    let report = {
        let _progress = output::progress("Reading", None);
        describe(&assets::open(&arguments.model, &arguments.loading)?)
    };
    if arguments.json {
        return output::print(report);
    }
    for &(section, columns) in SECTIONS {
        let items = report[section].as_array().map_or(&[][..], Vec::as_slice);
        output::print(format_args!("{section} ({})", items.len()))?;
        let heading = (!columns.is_empty()).then(|| columns.iter().map(|column| column.replace('_', " ")).collect());
        let row = |item: &Value| {
            if columns.is_empty() {
                vec![cell(item)]
            } else {
                columns.iter().map(|column| cell(&item[column])).collect()
            }
        };
        if !items.is_empty() {
            output::print(output::table(&heading.into_iter().chain(items.iter().map(row)).collect::<Vec<_>>()))?;
        }
    }
    Ok(())
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        Value::Object(fields) if fields.contains_key("triangles") => cell(&fields["triangles"]),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ")
        }
        Value::Number(number) if number.is_f64() => format!("{:.3}", number.as_f64().unwrap_or_default()),
        other => other.to_string(),
    }
}

/// A variant as material files write it: `BaseColor` is `base_color`.
fn snake_case(variant: impl std::fmt::Debug) -> String {
    let spell = |letter: char| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase());
    format!("{variant:?}").chars().flat_map(spell).skip(1).collect()
}

fn describe(model: &Model) -> Value {
    let (skeleton, images, rig) = (model.skeleton(), model.images(), Rig::detect(model.skeleton()));
    let part = |(part, levels): (&Part, Vec<DetailLevel>)| {
        let levels = levels.into_iter().map(|level| json!({"error": level.error, "triangles": level.triangles, "skinned_vertices": level.skinned_vertices}));
        json!({
            "name": part.name(),
            "material": part.material().name(),
            "bone": part.rigid_bone().and_then(|bone| skeleton.name(bone)),
            "vertices": part.mesh().positions().len(),
            "triangles": part.indices().len() / 3,
            "detail_levels": levels.collect::<Vec<_>>(),
        })
    };
    let material = |material: &Material| {
        let texture = |&slot: &TextureSlot| {
            let image = material.texture(slot)?.image();
            Some((snake_case(slot), json!(images.iter().position(|known| *known == image))))
        };
        let (mode, cutoff) = match material.alpha_mode() {
            AlphaMode::Cutout(cutoff) => ("cutout".into(), Some(cutoff)),
            other => (snake_case(other), None),
        };
        let textures: serde_json::Map<_, _> = TextureSlot::ALL.iter().filter_map(texture).collect();
        json!({"name": material.name(), "alpha_mode": mode, "alpha_cutoff": cutoff, "double_sided": material.is_double_sided(), "textures": textures})
    };
    let bone = |bone| {
        json!({
            "name": skeleton.name(bone),
            "parent": skeleton.parent(bone).and_then(|parent| skeleton.name(parent)),
            "human_bone": rig.human_bone(bone).map(|role| role.to_string()),
            "zone": rig.zone(bone).map(|zone| zone.to_string()),
            "region": rig.region(bone, false).map(|region| region.to_string()),
        })
    };
    let (mut materials, mut morphs) = (std::collections::HashSet::new(), std::collections::HashSet::new());
    let clips = model.clips().iter().enumerate();
    let textures = images.iter().map(|image| image.size()).enumerate();
    json!({
        "humanoid": rig.is_humanoid(),
        "parts": model.parts().iter().zip(Look::new(model).detail_levels()).map(part).collect::<Vec<_>>(),
        "materials": model.parts().iter().map(Part::material).filter(|one| materials.insert(*one)).map(material).collect::<Vec<_>>(),
        "textures": textures.map(|(index, [width, height])| json!({"index": index, "width": width, "height": height})).collect::<Vec<_>>(),
        "bones": skeleton.bones().map(bone).collect::<Vec<_>>(),
        "clips": clips.map(|(index, clip)| json!({"index": index, "name": clip.name(), "seconds": clip.duration()})).collect::<Vec<_>>(),
        "morphs": model.parts().iter().flat_map(|part| part.mesh().morph_names()).filter(|name| morphs.insert(*name)).collect::<Vec<_>>(),
        "variants": model.variants(),
        "warnings": model.warnings().iter().map(output::in_flags).collect::<Vec<_>>(),
    })
}
