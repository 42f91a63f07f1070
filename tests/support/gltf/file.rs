use bytemuck::Pod;
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

/// A glTF file with one buffer, open to any edit.
#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl File {
    /// One node with one primitive, which has no attributes yet.
    pub fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"name": "thing", "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}],
            "buffers": [{"byteLength": 0}],
        });
        Self { json, binary: Vec::new() }
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds to one of the top-level lists, and returns the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        if self.json[list].is_null() {
            self.json[list] = json!([]);
        }
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = json!(self.binary.len());
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod>(&mut self, kind: u32, shape: &str, elements: &[T]) -> usize {
        let view = self.view(bytemuck::cast_slice(elements));
        let index = self.zeros(kind, shape, elements.len() as u64);
        self.json["accessors"][index]["bufferView"] = json!(view);
        index
    }

    /// An accessor with no view.
    pub fn zeros(&mut self, kind: u32, shape: &str, count: u64) -> usize {
        self.push("accessors", json!({"componentType": kind, "type": shape, "count": count}))
    }

    pub fn attribute<T: Pod>(&mut self, name: &str, kind: u32, shape: &str, elements: &[T]) -> usize {
        let index = self.accessor(kind, shape, elements);
        self.primitive()["attributes"][name] = json!(index);
        index
    }

    /// Adds an image with a texture of its own, and returns a reference for a material.
    pub fn texture(&mut self, image: &[u8]) -> Value {
        let view = self.view(image);
        let source = self.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
        json!({"index": self.push("textures", json!({"source": source}))})
    }

    pub fn material(&mut self, material: Value) {
        self.primitive()["material"] = json!(self.push("materials", material));
    }

    pub fn require(&mut self, extension: &str) {
        self.push("extensionsUsed", json!(extension));
        self.push("extensionsRequired", json!(extension));
    }

    /// Sets the value at a JSON pointer, whose last step may be new.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match self.json.pointer_mut(parent).unwrap() {
            Value::Array(items) => items[key.parse::<usize>().unwrap()] = value,
            object => object[key] = value,
        }
        self
    }

    pub fn glb(&self) -> Vec<u8> {
        glb(self.json.to_string().as_bytes(), &self.binary)
    }

    /// The JSON alone, with the buffer in a percent-encoded data URI.
    pub fn gltf(&self) -> String {
        let data: String = self.binary.iter().map(|byte| format!("%{byte:02x}")).collect();
        self.clone().with("/buffers/0/uri", json!(format!("data:application/octet-stream,{data}"))).json.to_string()
    }

    pub fn from_glb(bytes: &[u8]) -> Option<Self> {
        let length = u32::from_le_bytes(bytes.get(12..16)?.try_into().ok()?) as usize;
        let json = serde_json::from_slice(bytes.get(20..20 + length)?).ok()?;
        Some(Self { json, binary: bytes.get(28 + length..)?.to_vec() })
    }
}

pub fn glb(json: &[u8], binary: &[u8]) -> Vec<u8> {
    let word = |value: usize| (value as u32).to_le_bytes();
    let padding = &b"   "[..json.len().next_multiple_of(4) - json.len()];
    let length = json.len() + padding.len();
    let header = [*b"glTF", word(2), word(28 + length + binary.len()), word(length), *b"JSON"];
    [header.as_flattened(), json, padding, &word(binary.len()), b"BIN\0", binary].concat()
}
