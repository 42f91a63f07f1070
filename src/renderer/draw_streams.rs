//! The few kinds of draw that every part falls into. A view records at most one multi-draw for each.

use crate::asset::{AlphaMode, Material, TextureSlot, UvSet};

/// A fragment shader with its blend state, in drawing order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Shading {
    /// At most base and shade colour textures, on the first UV set as it is.
    Simple,
    Full,
    SimpleCutout,
    FullCutout,
    Shells,
    Blended,
    Outline,
    /// Not streams: they shade what was rasterised in compute.
    ResolveTriangles,
    ResolveImpostors,
    /// Not a stream: it lays down the depth of simple parts, so that each of their pixels is shaded once.
    DepthFirst,
    /// Not a stream: it draws the list of fur when the blended parts are in that too.
    Mixed,
    /// Not a stream: it shades the blended layer of impostors.
    ResolveBlended,
}

impl Shading {
    pub const ALL: [Self; 12] = [
        Self::Simple,
        Self::Full,
        Self::SimpleCutout,
        Self::FullCutout,
        Self::Shells,
        Self::Blended,
        Self::Outline,
        Self::ResolveTriangles,
        Self::ResolveImpostors,
        Self::DepthFirst,
        Self::Mixed,
        Self::ResolveBlended,
    ];

    pub fn is_see_through(self) -> bool {
        matches!(self, Self::Shells | Self::Blended | Self::Outline | Self::Mixed | Self::ResolveBlended)
    }

    /// Whether its vertex shader is `mesh.vert`.
    pub fn draws_meshes(self) -> bool {
        !self.is_resolve() && !matches!(self, Self::Shells | Self::Mixed | Self::Outline)
    }

    pub fn is_resolve(self) -> bool {
        matches!(self, Self::ResolveTriangles | Self::ResolveImpostors | Self::ResolveBlended)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Faces {
    Front,
    /// The front faces of mirrored instances, which wind the other way.
    Mirrored,
    Both,
    BothMirrored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stream {
    pub shading: Shading,
    pub faces: Faces,
}

impl Stream {
    pub const COUNT: usize = 19;
    /// It has no slots: each furred part lists one command, whose instances are its shells.
    pub const FUR: Self = Self { shading: Shading::Shells, faces: Faces::Both };
    /// One order must hold for all blended parts, so the fragment shader culls their back faces.
    pub const BLENDED: Self = Self { shading: Shading::Blended, faces: Faces::Both };

    /// It has no slots either: each outlined part lists one command, whose instances are its copies.
    pub const OUTLINE: Self = Self { shading: Shading::Outline, faces: Faces::Both };

    /// `can_be_simple` is false for a part with flat shading, fur or a texture for its team mask.
    pub fn of(material: &Material, can_be_simple: bool) -> Self {
        let shading = match (material.alpha_mode(), can_be_simple && is_simple(material)) {
            (AlphaMode::Blended, _) => return Self::BLENDED,
            (AlphaMode::Opaque, true) => Shading::Simple,
            (AlphaMode::Opaque, false) => Shading::Full,
            (AlphaMode::Cutout(_), true) => Shading::SimpleCutout,
            (AlphaMode::Cutout(_), false) => Shading::FullCutout,
        };
        Self { shading, faces: if material.is_double_sided() { Faces::Both } else { Faces::Front } }
    }

    /// Every stream, in drawing order.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let faces = [Faces::Front, Faces::Mirrored, Faces::Both, Faces::BothMirrored];
        let solid = Shading::ALL[..4].iter().flat_map(move |&shading| faces.map(|faces| Self { shading, faces }));
        solid.chain([Self::OUTLINE, Self::FUR, Self::BLENDED])
    }

    pub fn index(self) -> usize {
        if self.is_sorted() { 12 + self.shading as usize } else { self.shading as usize * 4 + self.faces as usize }
    }

    /// Whether it is drawn from far to near, with a command for each instance.
    pub fn is_sorted(self) -> bool {
        self.shading >= Shading::Shells
    }

    /// Where this stream's instances go while they fade.
    fn fading(self) -> Self {
        match self.shading {
            Shading::Simple => Self { shading: Shading::SimpleCutout, ..self },
            Shading::Full => Self { shading: Shading::FullCutout, ..self },
            _ => self,
        }
    }

    /// All that its instances may go to, in the order of a batch's slots.
    pub fn variants(self, has_mirrored: bool, has_fading: bool) -> [Self; 4] {
        let fading = if has_fading { self.fading() } else { self };
        let mirrored = |stream: Self| if has_mirrored { stream.mirrored() } else { stream };
        [self, mirrored(self), fading, mirrored(fading)]
    }

    /// Where this stream's mirrored instances go.
    fn mirrored(self) -> Self {
        match self.faces {
            _ if self.is_sorted() => self,
            Faces::Front | Faces::Mirrored => Self { faces: Faces::Mirrored, ..self },
            Faces::Both | Faces::BothMirrored => Self { faces: Faces::BothMirrored, ..self },
        }
    }
}

/// Whether it has at most base and shade colour textures, on the first UV set as it is.
pub(crate) fn is_simple(material: &Material) -> bool {
    TextureSlot::ALL.iter().all(|&slot| {
        material.texture(slot).is_none_or(|texture| {
            matches!(slot, TextureSlot::BaseColor | TextureSlot::Shade)
                && texture.uv_set == UvSet::First
                && texture.transform == glam::Affine2::IDENTITY
        })
    })
}
