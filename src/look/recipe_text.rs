//! A recipe as one line: `look1`, then its fields with `|` between them. Blank fields at the end are left out.

use std::{collections::BTreeMap, fmt, str::FromStr};

use super::{
    Attachment, FurRecipe, Recipe, Visibility,
    list::{self, escape},
};
use crate::{
    Error, Result,
    error::{ensure, quoted},
};

const HEADER: &str = "look1";

struct Field {
    name: &'static str,
    write: fn(&Recipe) -> String,
    /// Never given a blank.
    read: fn(&mut Recipe, &str) -> Result<()>,
}

/// Stored looks depend on this order. A new field goes at the end, where older releases pass it on.
const FIELDS: [Field; 16] = [
    Field {
        name: "body",
        write: |recipe| or_blank(recipe.body.as_deref().map(escape)),
        read: |recipe, text| recipe.set_body(Some(&list::unescape(text)?)),
    },
    Field {
        name: "parts",
        write: |recipe| match &recipe.parts {
            Some(parts) if parts.is_empty() => ";".into(),
            parts => names(parts.iter().flatten()),
        },
        read: |recipe, text| list::names(text).map(|names| recipe.parts = Some(names.into_iter().collect())),
    },
    Field {
        name: "outfit",
        write: |recipe| or_blank(recipe.outfit),
        read: |recipe, text| recipe.set_outfit(Some(text.parse()?)),
    },
    Field { name: "colors", write: |recipe| pairs(&recipe.colors, ToString::to_string), read: Recipe::set_colors },
    Field {
        name: "hidden",
        write: |recipe| names(recipe.names_with(Visibility::Hidden)),
        read: |recipe, text| recipe.set_visibilities(text, Visibility::Hidden),
    },
    Field {
        name: "shadow_only",
        write: |recipe| names(recipe.names_with(Visibility::ShadowOnly)),
        read: |recipe, text| recipe.set_visibilities(text, Visibility::ShadowOnly),
    },
    Field {
        name: "attach",
        write: |recipe| list::join(recipe.attachments.iter().map(Attachment::to_text), ";"),
        read: |recipe, text| {
            recipe.set_each(text, |recipe, model, text| recipe.attach(Attachment::from_text(model.into(), text)?))
        },
    },
    Field {
        name: "materials",
        write: |recipe| pairs(&recipe.materials, |path| escape(path)),
        read: Recipe::set_materials,
    },
    Field {
        name: "material",
        write: |recipe| or_blank(recipe.material.as_deref().map(escape)),
        read: |recipe, text| recipe.set_all_materials(Some(&list::unescape(text)?)),
    },
    Field { name: "tint", write: |recipe| or_blank(recipe.tint), read: |recipe, text| recipe.set_tint(text.parse()?) },
    Field {
        name: "outfitted",
        write: |recipe| pairs(&recipe.outfitted, |&covered| u8::from(covered).to_string()),
        read: |recipe, text| {
            recipe.set_each(text, |recipe, name, text| {
                list::flag(text).map(|covered| recipe.set_outfitted(name, Some(covered)))
            })
        },
    },
    Field {
        name: "hidden_zones",
        write: |recipe| pairs(&recipe.hidden_zones, |zones| list::join(zones.iter().map(ToString::to_string), ",")),
        read: |recipe, text| {
            recipe.set_each(text, |recipe, name, text| {
                let zones: Result<Vec<_>> = text.split(',').map(|zone| zone.trim().parse()).collect();
                zones.map(|zones| recipe.set_hidden_zones(name, &zones))
            })
        },
    },
    Field {
        name: "morphs",
        write: |recipe| pairs(&recipe.morphs, ToString::to_string),
        read: |recipe, text| {
            recipe.set_each(text, |recipe, name, text| recipe.set_morph(name, Some(list::number(text)?)))
        },
    },
    Field {
        name: "bones",
        write: |recipe| {
            let bones =
                recipe.bones.iter().map(|(role, bone)| format!("{role}={}", or_blank(bone.as_deref().map(escape))));
            list::join(bones, ";")
        },
        read: |recipe, text| {
            recipe.set_each(text, |recipe, role, bone| {
                recipe.set_bone(role.parse()?, list::optional(bone)?.as_deref());
                Ok(())
            })
        },
    },
    Field {
        name: "fur",
        write: |recipe| pairs(&recipe.fur, FurRecipe::to_text),
        read: |recipe, text| {
            recipe.set_each(text, |recipe, name, text| recipe.set_fur(name, Some(&FurRecipe::from_text(text)?)))
        },
    },
    Field {
        name: "variant",
        write: |recipe| or_blank(recipe.variant.as_deref().map(escape)),
        read: |recipe, text| list::optional(text).map(|name| recipe.variant = name),
    },
];

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn names<'a>(names: impl Iterator<Item = &'a String>) -> String {
    list::join(names.map(|name| escape(name)), ";")
}

fn pairs<T>(settings: &BTreeMap<String, T>, write: impl Fn(&T) -> String) -> String {
    list::join(settings.iter().map(|(name, value)| format!("{}={}", escape(name), write(value))), ";")
}

impl Recipe {
    /// The longest text form that is read, in bytes.
    pub const MAX_TEXT_LEN: usize = u16::MAX as usize;

    pub(super) fn check_text_len(len: usize) -> Result<()> {
        ensure!(
            len <= Self::MAX_TEXT_LEN,
            "look text",
            "it takes {len} bytes, over the limit of {}",
            Self::MAX_TEXT_LEN
        );
        Ok(())
    }

    /// Reads the text form from its field number `first` on, counted from zero.
    pub(crate) fn read_fields(&mut self, first: usize, text: &str) -> Result<()> {
        let mut texts = text.splitn(FIELDS.len() - first + 1, '|');
        for (field, text) in FIELDS[first..].iter().zip(&mut texts).filter(|(_, text)| !text.trim().is_empty()) {
            (field.read)(self, text).map_err(|error| error.within(format_args!("look text, {}", field.name)))?;
        }
        self.set_newer_fields(texts.next().unwrap_or_default())
    }

    fn set_newer_fields(&mut self, text: &str) -> Result<()> {
        ensure!(!text.contains(list::breaks_line), "look text", "it must be one line, with no control characters");
        self.newer_fields = text.trim_end_matches(|last: char| last == '|' || last.is_whitespace()).into();
        Ok(())
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = list::join(FIELDS.iter().map(|field| (field.write)(self)), "|");
        f.write_str(format!("{HEADER}|{fields}|{}", self.newer_fields).trim_end_matches('|'))
    }
}

impl FromStr for Recipe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').trim();
        Self::check_text_len(text.len())?;
        ensure!(!text.contains(list::breaks_line), "look text", "it must be one line, with no control characters");
        let (header, fields) = text.split_once('|').unwrap_or((text, ""));
        let header = header.trim();
        let is_other_version =
            header != HEADER && header.strip_prefix("look").is_some_and(|n| n.parse::<u32>().is_ok());
        ensure!(!is_other_version, "look text", "it is in version {}; this release reads `{HEADER}`", quoted(header));
        ensure!(header == HEADER, "look text", "it must start with `{HEADER}`");

        let mut recipe = Self::new();
        recipe.read_fields(0, fields)?;
        // `1e30` grows when it is written, and whatever is read must be fit to pass on.
        Self::check_text_len(recipe.to_string().len())?;
        Ok(recipe)
    }
}
