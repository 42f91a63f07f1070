//! The slice of a camera's frustum that one shadow cascade serves.

use glam::{Vec3, Vec4};

/// Positions are measured from the cascade's camera.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slice {
    pub eye: Vec3,
    /// Those of the near end, then those of the far end.
    pub corners: [Vec3; 8],
}

impl Slice {
    /// Its equation is zero at the far end and a half at the eye, like the margin of a cascade's square.
    pub fn far_plane(&self) -> Vec4 {
        let [.., corner, right, below, _] = self.corners;
        let normal = (right - corner).normalize().cross((below - corner).normalize());
        normal.extend(-normal.dot(corner)) * (0.5 / normal.dot(self.eye - corner))
    }

    /// Planes along the light that hold the slice, each moved out by `margin`.
    pub fn outline(&self, light: Vec3, margin: f32) -> impl Iterator<Item = Vec4> {
        let pairs = self.corners.iter().flat_map(|from| self.corners.iter().map(move |to| (*from, *to)));
        pairs.filter_map(move |(from, to)| {
            let normal = (to - from).cross(light).try_normalize()?;
            let least = self.corners.iter().map(|corner| normal.dot(*corner - from)).fold(0.0, f32::min);
            let is_edge = least > -margin / 64.0 && (to - from).length() > margin;
            is_edge.then(|| normal.extend(margin - least - normal.dot(from)))
        })
    }
}
