//! Decompresses meshopt, which packs buffer views, and Draco, which packs whole primitives.

use std::collections::BTreeMap;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use gltf::json::accessor::Type;
use gltf::json::{self, Accessor, Index};
use serde::Deserialize;

use super::accessors::{Convert, Encoding};
use super::document::extension;
use super::{Reader, at_most, invalid};
use crate::{Result, limits};

/// The JSON of a buffer view's meshopt extension.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    buffer: Index<json::Buffer>,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Meshopt {
    pub fn of(view: &json::buffer::View) -> Result<Option<Self>> {
        let extensions = view.extensions.as_ref().map(|extensions| &extensions.others);
        Ok(extension(extensions, "KHR_meshopt_compression")?.or(extension(extensions, "EXT_meshopt_compression")?))
    }
}

impl Reader<'_> {
    /// Decompresses a buffer view. The decoders abort on counts and strides that the extension forbids, so those are
    /// refused first.
    pub(super) fn unpack_meshopt(&self, packing: &Meshopt) -> Result<Vec<u8>> {
        let &Meshopt { byte_stride: stride, count, mode, filter, .. } = packing;
        let packed = self.buffer_range(packing.buffer, packing.byte_offset, packing.byte_length)?;
        // The size counts twice, since the decoders' output is copied into bytes.
        self.memory.spend(count.saturating_mul(stride).saturating_mul(2))?;
        let unpacked = match (mode, stride) {
            (Mode::Triangles, 2) if count % 3 == 0 => meshopt::decode_index_buffer::<u16>(packed, count).map(bytes),
            (Mode::Triangles, 4) if count % 3 == 0 => meshopt::decode_index_buffer::<u32>(packed, count).map(bytes),
            (Mode::Indices, 2) => meshopt::decode_index_sequence::<u16>(packed, count).map(bytes),
            (Mode::Indices, 4) => meshopt::decode_index_sequence::<u32>(packed, count).map(bytes),
            (Mode::Attributes, 4..=256) if stride % 4 == 0 => match VERTEX_DECODERS[stride / 4 - 1](packed, count) {
                Ok(words) => Ok(bytes(unfiltered(words, filter, stride)?)),
                Err(error) => Err(error),
            },
            _ => {
                return Err(invalid(format!("meshopt's {mode:?} mode cannot hold {count} elements of {stride} bytes")));
            }
        };
        unpacked.map_err(|_| invalid("its meshopt data is corrupt"))
    }
}

fn bytes<T: Pod>(numbers: Vec<T>) -> Vec<u8> {
    cast_slice(&numbers).to_vec()
}

/// Reverses the filter that was applied to vertex data before it was compressed.
fn unfiltered(mut words: Vec<u32>, filter: Filter, stride: usize) -> Result<Vec<u32>> {
    match (filter, stride) {
        (Filter::None, _) => {}
        (Filter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        (Filter::Octahedral, 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        (Filter::Quaternion, 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        (Filter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        (Filter::Color, 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
        (Filter::Color, 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
        _ => return Err(invalid(format!("meshopt's {filter:?} filter cannot have a stride of {stride}"))),
    }
    Ok(words)
}

type VertexDecoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

macro_rules! vertex_decoders {
    ($($words:literal)*) => { [$(decode_vertices::<$words>),*] };
}

/// One decoder for each stride, in 4-byte words. The crate's safe decoder takes its stride from a type.
const VERTEX_DECODERS: [VertexDecoder; 64] = vertex_decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);

fn decode_vertices<const WORDS: usize>(packed: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    #[derive(Clone)]
    struct Vertex<const WORDS: usize>([u32; WORDS]);

    impl<const WORDS: usize> Default for Vertex<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }

    let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(packed, count)?;
    Ok(vertices.into_iter().flat_map(|vertex| vertex.0).collect())
}

/// A decoded Draco primitive.
pub struct Draco {
    mesh: draco_core::Mesh,
    /// The unique id in `mesh` of each compressed attribute, by its glTF name.
    attributes: BTreeMap<String, u32>,
}

impl Reader<'_> {
    pub(super) fn unpack_draco(&self, primitive: &json::mesh::Primitive) -> Result<Option<Draco>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Packing {
            buffer_view: Index<json::buffer::View>,
            attributes: BTreeMap<String, u32>,
        }

        let extensions = primitive.extensions.as_ref().map(|extensions| &extensions.others);
        let Some(Packing { buffer_view, attributes }) = extension(extensions, "KHR_draco_mesh_compression")? else {
            return Ok(None);
        };
        // The decoder needs several times as much memory as its output.
        let ceilings = DecodeLimits::default()
            .with_max_points(limits::VERTICES as u64)
            .with_max_faces((2 * limits::VERTICES).min(self.memory.left() / 128) as u64)
            .with_max_decoded_bytes(self.memory.left() as u64 / 4);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(self.view(buffer_view)?).with_limits(ceilings), &mut mesh)
            .map_err(|error| invalid(format!("cannot decode its Draco data: {error}")))?;
        at_most(mesh.num_points(), limits::VERTICES, "vertices")?;
        let attribute_bytes = (0..mesh.num_attributes()).map(|id| mesh.attribute(id).buffer().data_size());
        self.memory.spend(attribute_bytes.sum::<usize>() + 2 * size_of_val(mesh.faces()))?;
        Ok(Some(Draco { mesh, attributes }))
    }
}

impl Draco {
    pub fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub fn triangles(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// Returns an attribute's numbers, normalised as its accessor says, or `None` if the attribute is not compressed.
    pub fn attribute<T>(
        &self,
        name: &str,
        accessor: &Accessor,
        shape: Type,
        convert: Convert<T>,
    ) -> Result<Option<Vec<T>>> {
        let Some(&id) = self.attributes.get(name) else { return Ok(None) };
        let attribute = self.mesh.attribute_by_unique_id(id).ok_or_else(|| invalid("the Draco data lacks it"))?;
        let encoding = Encoding::of(accessor)?;
        let is_integer = attribute.data_type().is_integral();
        let stored = attribute.read_f32s(self.vertex_count(), shape.multiplicity()).into_iter().map(f64::from);
        let normalized = stored.map(|number| if is_integer { encoding.normalize(number) } else { number });
        normalized.map(convert).collect::<Result<_>>().map(Some)
    }
}
