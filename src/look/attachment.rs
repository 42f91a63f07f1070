use glam::{Quat, Vec3};

use super::{asset_path, list};
use crate::{Error, Result, asset::Transform, error::quoted, rig::MissingBones};

/// Another file's parts in a [`Recipe`](super::Recipe), and how they are held on.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Attachment {
    pub(crate) model: String,
    pub(crate) mount: Mount,
    /// Empty for all of them.
    pub(crate) parts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mount {
    Bound(MissingBones),
    Fixed { bone: String, offset: Transform },
}

impl Attachment {
    /// Parts whose bones are matched by name, as by [`Model::parts_bound_to`](crate::Model::parts_bound_to).
    pub fn bound(model: &str, missing: MissingBones) -> Self {
        Self { model: model.into(), mount: Mount::Bound(missing), parts: Vec::new() }
    }

    /// A rigid prop on one bone, as by [`Model::parts_fixed_to`](crate::Model::parts_fixed_to).
    pub fn fixed(model: &str, bone: &str, offset: Transform) -> Self {
        Self { model: model.into(), mount: Mount::Fixed { bone: bone.into(), offset }, parts: Vec::new() }
    }

    /// Takes only the parts with these names. With no names, it takes them all.
    pub fn with_parts(self, names: &[&str]) -> Self {
        Self { parts: names.iter().map(|&name| name.into()).collect(), ..self }
    }

    /// The path of the model.
    pub fn model(&self) -> &str {
        &self.model
    }

    pub(super) fn validated(self) -> Result<Self> {
        if let Mount::Fixed { offset, .. } = &self.mount {
            offset.validated()?;
        }
        Ok(Self { model: asset_path::model(&self.model)?, ..self })
    }

    /// `MODEL=MOUNT`, then `,PART` for each part.
    pub(crate) fn to_text(&self) -> String {
        let mount = match &self.mount {
            Mount::Bound(MissingBones::Refuse) => "bound".into(),
            Mount::Bound(MissingBones::FollowParent) => "follow".into(),
            Mount::Fixed { bone, offset: Transform { translation, rotation, scale } } => {
                let offset = [&translation.to_array()[..], &rotation.to_array(), &scale.to_array()].concat();
                format!("fixed,{},{}", list::escape(bone), list::spaced(&offset))
            }
        };
        let values = [mount].into_iter().chain(self.parts.iter().map(|name| list::escape(name)));
        format!("{}={}", list::escape(&self.model), list::join(values, ","))
    }

    pub(super) fn from_text(model: String, text: &str) -> Result<Self> {
        let values: Vec<_> = text.split(',').map(str::trim).collect();
        let (mount, parts) = match values.as_slice() {
            ["bound", parts @ ..] => (Mount::Bound(MissingBones::Refuse), parts),
            ["follow", parts @ ..] => (Mount::Bound(MissingBones::FollowParent), parts),
            ["fixed", bone, offset, parts @ ..] => {
                let numbers = list::numbers::<10>(offset)?;
                let [translation, scale] = [0, 7].map(|first| Vec3::from_slice(&numbers[first..]));
                let offset = Transform { translation, rotation: Quat::from_slice(&numbers[3..]), scale };
                (Mount::Fixed { bone: list::unescape(bone)?, offset }, parts)
            }
            _ => return Err(Error::invalid(quoted(text), "write `bound`, `follow` or `fixed,BONE,OFFSET`")),
        };
        Ok(Self { model, mount, parts: parts.iter().map(|name| list::unescape(name)).collect::<Result<_>>()? })
    }
}
