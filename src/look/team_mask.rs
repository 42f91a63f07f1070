use crate::{asset::Texture, rig::Region};

/// Where a part takes its character's [team colour](crate::Crowd::set_team_color).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TeamMask {
    /// All over.
    Whole,
    /// In one region of a humanoid's body, with or without an outfit.
    Region(Region),
    /// As much as this texture's red channel says.
    Texture(Texture),
}

impl TeamMask {
    pub(crate) fn texture(&self) -> Option<&Texture> {
        if let Self::Texture(texture) = self { Some(texture) } else { None }
    }

    pub(crate) fn covers(&self, region: Region) -> bool {
        !matches!(self, Self::Region(own) if *own != region)
    }
}
