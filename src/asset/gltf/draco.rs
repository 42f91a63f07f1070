//! Primitives packed with `KHR_draco_mesh_compression`.

use std::collections::HashMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, MeshDecoder, PointAttribute, PointIndex};
use gltf_json::{
    accessor::ComponentType,
    mesh::{Primitive, Semantic},
    validation::Checked,
};
use serde_json::Value;

use super::{
    accessor::Unpacked,
    document::{Document, attribute},
    guard::guarded,
    messages::one_line,
    untyped::index_in,
};
use crate::{Error, Result, error::ensure};

const ELEMENT: &str = "Draco data";
/// The decoder's tables for a triangle, and its copies of one attribute of a vertex.
const TRIANGLE_BYTES: u64 = 128;
const ATTRIBUTE_BYTES: u64 = 32;

pub(super) struct Draco<'a> {
    primitive: &'a Primitive,
    fields: &'a Value,
    /// The most that the stream may hold. Encoders split vertices, and not all exporters count them again.
    pub max_vertices: u64,
    pub max_triangles: u64,
}

pub(super) struct Decoded {
    pub triangles: Vec<u32>,
    /// By the index of the accessor that each stands in for.
    pub attributes: HashMap<usize, Unpacked>,
}

impl<'a> Draco<'a> {
    pub fn of(document: &Document<'_>, primitive: &'a Primitive) -> Option<Self> {
        let fields = primitive.extensions.as_ref()?.others.get("KHR_draco_mesh_compression")?;
        let vertices = attribute(primitive, Semantic::Positions).map_or(0, |accessor| document.count(accessor));
        let triangles = primitive.indices.map_or(vertices, |accessor| document.count(accessor) / 3);
        let [max_vertices, max_triangles] = [vertices, triangles].map(|count| 2 * count + 64);
        Some(Self { primitive, fields, max_vertices, max_triangles })
    }

    /// Counts the work of decoding.
    pub fn reserve(&self, document: &Document<'_>) -> Result<()> {
        let view = self.fields["bufferView"].as_u64().and_then(|view| document.root.buffer_views.get(view as usize));
        document.budget.reserve(view.map_or(0, |view| view.byte_length.0), 1)?;
        document.budget.reserve(self.max_triangles, TRIANGLE_BYTES)?;
        document.budget.reserve(self.max_attribute_bytes(), 2)
    }

    fn max_attribute_bytes(&self) -> u64 {
        let listed = self.fields["attributes"].as_object().map_or(0, |attributes| attributes.len());
        self.max_vertices.saturating_mul(ATTRIBUTE_BYTES * (listed as u64 + 1))
    }

    pub fn decode(&self, document: &Document<'_>) -> Result<Decoded> {
        let view = index_in(&self.fields["bufferView"]).ok_or_else(|| Error::invalid(ELEMENT, "it has no view"))?;
        let mesh = self.decode_stream(document.view(view)?.0)?;
        let vertices = mesh.num_points();
        ensure!(vertices as u64 <= self.max_vertices, ELEMENT, "it holds far more than its accessors say");
        let mut attributes = HashMap::new();
        for (semantic, accessor) in &self.primitive.attributes {
            let Checked::Valid(semantic) = semantic else { continue };
            let name = semantic.to_string();
            // An attribute that is not listed comes from its accessor as usual.
            let Some(id) = self.fields["attributes"][&name].as_u64().filter(|_| !name.starts_with('_')) else {
                continue;
            };
            let source = id.try_into().ok().and_then(|id| mesh.attribute_by_unique_id(id));
            let unpacked = source.and_then(|source| unpack(source, vertices));
            let missing = || Error::invalid(ELEMENT, format_args!("it has no usable attribute {id} for {name}"));
            attributes.insert(accessor.value(), unpacked.ok_or_else(missing)?);
        }
        Ok(Decoded { triangles: mesh.faces().iter().flatten().map(|corner| corner.0).collect(), attributes })
    }

    fn decode_stream(&self, bytes: &[u8]) -> Result<draco_core::Mesh> {
        let limits = DecodeLimits::default()
            .with_max_points(self.max_vertices)
            .with_max_faces(self.max_triangles)
            .with_max_decoded_bytes(self.max_attribute_bytes());
        guarded(ELEMENT, || {
            let mut mesh = draco_core::Mesh::new();
            match MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh) {
                Ok(()) => Ok(mesh),
                Err(cause) if cause.kind() == ErrorKind::LimitExceeded => {
                    Err(Error::invalid(ELEMENT, "it holds far more than its accessors say"))
                }
                Err(cause) => Err(Error::invalid(ELEMENT, format_args!("it cannot be decoded: {}", one_line(cause)))),
            }
        })
    }
}

/// Draco stores each distinct value once; an accessor has one for each vertex.
fn unpack(source: &PointAttribute, vertices: usize) -> Option<Unpacked> {
    let kind = match source.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Int32 | DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        _ => return None,
    };
    let components = Some(usize::from(source.num_components())).filter(|count| (1..=4).contains(count))?;
    let (size, stride) = (kind.size() * components, usize::try_from(source.byte_stride()).ok()?);
    let mut bytes = Vec::with_capacity(vertices * size);
    for vertex in 0..vertices as u32 {
        let start = (source.mapped_index(PointIndex(vertex)).0 as usize).checked_mul(stride)?;
        bytes.extend_from_slice(source.buffer().data().get(start..)?.get(..size)?);
    }
    Some(Unpacked { kind, components, bytes })
}
