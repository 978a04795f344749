//! Writes small glTF files.

use serde_json::{Value, json};

use crate::support::Project;

/// The binary buffer of a glTF file, with its buffer views and accessors.
#[derive(Default)]
pub struct Accessors {
    bytes: Vec<u8>,
    views: Vec<Value>,
    list: Vec<Value>,
}

impl Accessors {
    /// Adds an accessor with a buffer view of its own, and returns its index.
    pub fn add(&mut self, mut accessor: Value, bytes: &[u8]) -> usize {
        accessor["bufferView"] = self.views.len().into();
        self.views.push(json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()}));
        self.bytes.extend(bytes);
        self.list.push(accessor);
        self.list.len() - 1
    }

    /// Adds an accessor of floats, and returns its index.
    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let kind = if N == 1 {
            "SCALAR"
        } else if N == 16 {
            "MAT4"
        } else {
            &format!("VEC{N}")
        };
        let bound = |pick: fn(f32, f32) -> f32| {
            (0..N).map(|axis| values.iter().map(|value| value[axis]).reduce(pick)).collect::<Vec<_>>()
        };
        let min = bound(f32::min);
        let max = bound(f32::max);
        let accessor = json!({"componentType": 5126, "type": kind, "count": values.len(), "min": min, "max": max});
        self.add(accessor, bytemuck::cast_slice(values.as_flattened()))
    }

    /// Adds the positions of a square that is 0.6 m across and centred at height `y`, and returns the accessor's index.
    pub fn square(&mut self, y: f32) -> usize {
        let corners = [[-0.3, -0.3], [0.3, -0.3], [0.3, 0.3], [-0.3, -0.3], [0.3, 0.3], [-0.3, 0.3]];
        self.floats(&corners.map(|[right, up]| [right, y + up, 0.0]))
    }

    /// Returns a clip of one channel, whose keyframes are spread evenly over a second. `target` is a node and a
    /// property.
    pub fn clip<const N: usize>(
        &mut self,
        name: &str,
        target: (usize, &str),
        easing: &str,
        values: &[[f32; N]],
    ) -> Value {
        let keys = values.len() / if easing == "CUBICSPLINE" { 3 } else { 1 };
        let times: Vec<_> = (0..keys).map(|key| [key as f32 / (keys - 1) as f32]).collect();
        json!({
            "name": name,
            "samplers": [{"input": self.floats(&times), "output": self.floats(values), "interpolation": easing}],
            "channels": [{"sampler": 0, "target": {"node": target.0, "path": target.1}}],
        })
    }

    /// Writes `NAME.gltf` and `NAME.bin`. A document with no materials gets unlit red, green and blue ones.
    pub fn write(self, project: &Project, name: &str, mut document: Value) {
        let unlit = |color| json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}});
        if document["materials"].is_null() {
            document["materials"] = [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1]].map(unlit).into();
        }
        document["extensionsUsed"] = json!(["KHR_materials_unlit"]);
        document["asset"] = json!({"version": "2.0"});
        document["buffers"] = json!([{"uri": format!("{name}.bin"), "byteLength": self.bytes.len()}]);
        document["bufferViews"] = self.views.into();
        document["accessors"] = self.list.into();
        project.write(&format!("{name}.gltf"), document.to_string());
        project.write(&format!("{name}.bin"), self.bytes);
    }
}
