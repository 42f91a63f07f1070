//! Triangles as `shaders/passes/visibility_buffer/raster.comp` takes them: in runs that list their own vertices, so that
//! a group projects each of those once.

use super::DrawVertex;

pub(crate) const CLUSTER_TRIANGLES: usize = 64;

pub(crate) struct Cluster {
    /// Skin vertices.
    pub vertices: Vec<u32>,
    /// A byte for each corner's place in that list, then one for the zone.
    pub triangles: [u32; CLUSTER_TRIANGLES],
}

/// They keep the triangles' order, which numbers them.
pub(crate) fn clusters(indices: &[u32], draw_vertices: &[DrawVertex]) -> impl Iterator<Item = Cluster> {
    // For each skin vertex, its place in the last cluster that used it.
    let mut places: Vec<u8> = Vec::new();
    indices.chunks(3 * CLUSTER_TRIANGLES).map(move |indices| {
        let (mut vertices, mut triangles) = (Vec::with_capacity(indices.len()), [0; CLUSTER_TRIANGLES]);
        for (packed, corners) in triangles.iter_mut().zip(indices.as_chunks::<3>().0) {
            let corners = corners.map(|index| draw_vertices[index as usize]);
            let [a, b, c] = corners.map(|DrawVertex { skin_vertex, .. }| {
                places.resize(places.len().max(skin_vertex as usize + 1), 0);
                let place = &mut places[skin_vertex as usize];
                if vertices.get(usize::from(*place)) != Some(&skin_vertex) {
                    *place = vertices.len() as u8;
                    vertices.push(skin_vertex);
                }
                *place
            });
            *packed = u32::from_le_bytes([a, b, c, corners[0].zone()]);
        }
        Cluster { vertices, triangles }
    })
}
