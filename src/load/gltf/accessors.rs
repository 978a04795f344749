//! Reads glTF accessors, whose elements may be packed, interleaved, sparse, normalised or absent.

use std::ops::Range;

use gltf::json::accessor::{ComponentType, Type, sparse::Sparse};
use gltf::json::{Accessor, Index};

use super::document::{known, size};
use super::{Reader, invalid};
use crate::Result;
use crate::limits::MAGNITUDE;

/// How an accessor stores one number.
#[derive(Clone, Copy)]
pub struct Encoding {
    component: ComponentType,
    normalized: bool,
}

impl Encoding {
    pub fn of(accessor: &Accessor) -> Result<Self> {
        Ok(Self { component: known(&accessor.component_type, "componentType")?.0, normalized: accessor.normalized })
    }

    /// Reads the number at the start of `bytes`. An `f64` holds every component type exactly.
    fn read(self, bytes: &[u8]) -> f64 {
        self.normalize(match self.component {
            ComponentType::I8 => bytes[0].cast_signed().into(),
            ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        })
    }

    /// Scales a stored integer to the range 0 to 1, or −1 to 1, if the accessor is normalised.
    pub fn normalize(self, stored: f64) -> f64 {
        let one: f64 = match self.component {
            _ if !self.normalized => return stored,
            ComponentType::I8 => i8::MAX.into(),
            ComponentType::U8 => u8::MAX.into(),
            ComponentType::I16 => i16::MAX.into(),
            ComponentType::U16 => u16::MAX.into(),
            ComponentType::U32 => u32::MAX.into(),
            ComponentType::F32 => return stored,
        };
        (stored / one).max(-1.0)
    }
}

/// A function that converts a number to the type that the caller keeps, or refuses it.
pub type Convert<T> = fn(f64) -> Result<T>;

/// Converts a number that affects a model's shape, and refuses it unless it is finite and in range.
pub fn finite(number: f64) -> Result<f32> {
    if number.abs() <= MAGNITUDE.into() {
        return Ok(number as f32);
    }
    Err(invalid(format!("{number:e} is not a finite number within ±{MAGNITUDE:e}")))
}

/// Converts a number such as a normal, a UV or a joint's weight, and replaces it by zero unless it is finite and in
/// range. Exporters leave NaN normals and UVs on degenerate triangles.
pub fn finite_or_zero(number: f64) -> Result<f32> {
    Ok(if number.abs() <= MAGNITUDE.into() { number as f32 } else { 0.0 })
}

/// Converts a number that must be an index.
pub fn whole(number: f64) -> Result<u32> {
    if f64::from(number as u32) == number {
        Ok(number as u32)
    } else {
        Err(invalid(format!("{number} is not an index")))
    }
}

impl Reader<'_> {
    /// Returns the number of elements in an accessor.
    pub(super) fn count(&self, index: Index<Accessor>) -> Result<usize> {
        Ok(size(self.document.accessors.get(index)?.count))
    }

    /// Reads all of an accessor's elements, as a flat list of numbers.
    pub(super) fn numbers<T: Copy + Default>(
        &self,
        index: Index<Accessor>,
        shape: Type,
        convert: Convert<T>,
    ) -> Result<Vec<T>> {
        self.accessor(index, shape, 0..self.count(index)?, convert)
    }

    /// Reads a range of an accessor's elements, as a flat list of numbers. The accessor's type must be `shape`.
    pub(super) fn accessor<T: Copy + Default>(
        &self,
        index: Index<Accessor>,
        shape: Type,
        elements: Range<usize>,
        convert: Convert<T>,
    ) -> Result<Vec<T>> {
        self.document.accessors.with(index, |accessor| {
            let found = known(&accessor.type_, "type")?;
            let count = size(accessor.count);
            if found != shape {
                return Err(invalid(format!("its type is {found:?}, where {shape:?} is needed")));
            }
            if count < elements.end {
                return Err(invalid(format!("it has {count} elements, where {} are needed", elements.end)));
            }
            let encoding = Encoding::of(accessor)?;
            let width = shape.multiplicity();
            let stored = accessor.buffer_view.map(|view| {
                let stride = self.document.views.get(view)?.byte_stride.map(|stride| stride.0);
                Elements::new(self.view(view)?, accessor.byte_offset.map_or(0, size), stride, count, encoding, width)
            });
            let stored = stored.transpose()?;

            self.memory.spend_on::<T>(elements.len().saturating_mul(width))?;
            let mut numbers = vec![T::default(); elements.len() * width];
            if let Some(stored) = stored {
                for (element, numbers) in elements.clone().zip(numbers.chunks_exact_mut(width)) {
                    stored.read(element, numbers, convert)?;
                }
            }
            if let Some(sparse) = &accessor.sparse {
                let (targets, values) = self.sparse(sparse, encoding, width).map_err(|error| error.at("sparse"))?;
                for (source, target) in targets.into_iter().map(|target| target as usize).enumerate() {
                    if target >= count {
                        return Err(invalid(format!("sparse index {target} is past its {count} elements")));
                    } else if elements.contains(&target) {
                        values.read(source, &mut numbers[(target - elements.start) * width..][..width], convert)?;
                    }
                }
            }
            Ok(numbers)
        })
    }

    /// Returns the indices of the elements that a sparse accessor replaces, and their new values.
    fn sparse(&self, sparse: &Sparse, encoding: Encoding, width: usize) -> Result<(Vec<u32>, Elements<'_>)> {
        let Sparse { count, indices, values, .. } = sparse;
        let packed = |view, offset, encoding, width| {
            Elements::new(self.view(view)?, size(offset), None, size(*count), encoding, width)
        };
        let component = known(&indices.component_type, "componentType")?.0;
        let stored = packed(indices.buffer_view, indices.byte_offset, Encoding { component, normalized: false }, 1)?;
        self.memory.spend_on::<u32>(size(*count))?;
        let mut targets = vec![0; size(*count)];
        for (element, target) in targets.chunks_exact_mut(1).enumerate() {
            stored.read(element, target, whole)?;
        }
        Ok((targets, packed(values.buffer_view, values.byte_offset, encoding, width)?))
    }
}

/// Evenly spaced elements that have been checked to lie within their bytes.
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    encoding: Encoding,
}

impl<'a> Elements<'a> {
    fn new(
        view: &'a [u8],
        offset: usize,
        stride: Option<usize>,
        count: usize,
        encoding: Encoding,
        width: usize,
    ) -> Result<Self> {
        let length = width * encoding.component.size();
        let stride = stride.filter(|&stride| stride > 0).unwrap_or(length);
        if stride < length {
            return Err(invalid(format!("its elements of {length} bytes overlap at a `byteStride` of {stride}")));
        }
        let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(length));
        match view.get(offset..offset.saturating_add(needed)) {
            Some(bytes) => Ok(Self { bytes, stride, encoding }),
            None => Err(invalid(format!("{needed} bytes from {offset} run past the {} of its view", view.len()))),
        }
    }

    fn read<T>(&self, element: usize, numbers: &mut [T], convert: Convert<T>) -> Result<()> {
        let stored = self.bytes[element * self.stride..].chunks_exact(self.encoding.component.size());
        for (number, bytes) in numbers.iter_mut().zip(stored) {
            *number = convert(self.encoding.read(bytes))?;
        }
        Ok(())
    }
}
