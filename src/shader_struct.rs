//! Structs that Rust and the shaders share. Each is declared once, in Rust, and its WGSL is generated.
//!
//! A shader receives the declaration of every struct that its bindings name, and of every struct inside those.

use std::fmt::Write;

use glam::{Mat4, UVec2, UVec4, Vec2, Vec3, Vec4};

use crate::color::PackedColor;

/// Declares `#[repr(C)]` structs that a shader can read.
///
/// - A field whose name starts with `_` is padding, which a shader cannot name.
/// - `field: T as U` makes a shader read the field's bytes as the WGSL type of `U`. `as ()` hides the field, for when
///   the field before it is read as a type that covers both.
/// - `field: T = value` sets the field's value in `Default`. Other fields default to zero.
///
/// The fields must lie at offsets that WGSL allows. A test checks that for every struct that a shader uses.
macro_rules! shader_struct {
    (@read_as $type:ty) => { <$type as $crate::shader_struct::ShaderType>::WGSL };
    (@read_as $type:ty, $read_as:ty) => { <$read_as as $crate::shader_struct::ShaderType>::WGSL };
    ($(
        $(#[$doc:meta])*
        $vis:vis struct $name:ident {
            $($(#[$field_doc:meta])* $field_vis:vis $field:ident: $type:ty $(as $read_as:ty)? $(= $default:expr)?,)*
        }
    )*) => {$(
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        $vis struct $name {
            $($(#[$field_doc])* $field_vis $field: $type,)*
        }

        impl Default for $name {
            #[allow(clippy::needless_update, reason = "a struct may give every field a default")]
            fn default() -> Self {
                Self { $($($field: $default,)?)* ..bytemuck::Zeroable::zeroed() }
            }
        }

        impl $crate::shader_struct::ShaderType for $name {
            const WGSL: &'static $crate::shader_struct::WgslType = &$crate::shader_struct::WgslType::Struct {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: &[$($crate::shader_struct::Field {
                    name: stringify!($field),
                    offset: std::mem::offset_of!($name, $field),
                    wgsl: $crate::shader_struct::shader_struct!(@read_as $type $(, $read_as)?),
                }),*],
            };
        }
    )*};
}
pub(crate) use shader_struct;

/// A Rust type that has a counterpart in WGSL.
pub trait ShaderType {
    const WGSL: &'static WgslType;
}

/// A type as a shader sees it. Sizes, offsets and alignments are in bytes.
#[derive(Debug, PartialEq, Eq)]
pub enum WgslType {
    /// A scalar, a vector or a matrix.
    BuiltIn {
        name: &'static str,
        size: usize,
        alignment: usize,
    },
    Array {
        element: &'static WgslType,
        length: usize,
    },
    Struct {
        name: &'static str,
        size: usize,
        fields: &'static [Field],
    },
}

#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub wgsl: &'static WgslType,
}

/// Use `as AffineRows` to have a shader read three `Vec4`s as the matrix that `lib/math.wgsl` calls `Affine`.
pub enum AffineRows {}

macro_rules! built_in_types {
    ($($type:ty => $name:literal, $size:literal, $alignment:literal;)*) => {$(
        impl ShaderType for $type {
            const WGSL: &'static WgslType = &WgslType::BuiltIn { name: $name, size: $size, alignment: $alignment };
        }
    )*};
}

built_in_types! {
    () => "", 0, 1;
    u32 => "u32", 4, 4;
    i32 => "i32", 4, 4;
    f32 => "f32", 4, 4;
    UVec2 => "vec2u", 8, 8;
    UVec4 => "vec4u", 16, 16;
    Vec2 => "vec2f", 8, 8;
    Vec3 => "vec3f", 12, 16;
    Vec4 => "vec4f", 16, 16;
    Mat4 => "mat4x4f", 64, 16;
    AffineRows => "mat3x4f", 48, 16;
    // WGSL has no 16-bit integers, so a shader unpacks four of them from two words.
    PackedColor => "vec2u", 8, 8;
    [i16; 4] => "vec2u", 8, 8;
}

impl<T: ShaderType, const N: usize> ShaderType for [T; N] {
    const WGSL: &'static WgslType = &WgslType::Array { element: T::WGSL, length: N };
}

impl Field {
    /// Whether the WGSL struct has a member of this name.
    pub fn is_member(&self) -> bool {
        !self.name.starts_with('_') && self.wgsl.size() > 0
    }
}

impl WgslType {
    /// Appends this type to `structs` if it is a struct, and also each struct inside it. No struct is listed twice.
    pub fn collect_structs(&'static self, structs: &mut Vec<&'static Self>) {
        match self {
            Self::BuiltIn { .. } => {}
            Self::Array { element, .. } => element.collect_structs(structs),
            Self::Struct { .. } if structs.contains(&self) => {}
            Self::Struct { fields, .. } => {
                structs.push(self);
                for field in *fields {
                    field.wgsl.collect_structs(structs);
                }
            }
        }
    }

    /// Returns the WGSL that declares a struct, or nothing for any other type.
    ///
    /// A gap that WGSL's own alignment does not explain is filled with `u32` members. The attributes `@size` and
    /// `@align` would not do, because naga's GLSL writer drops them.
    pub fn declaration(&self) -> String {
        let Self::Struct { name, size, fields } = self else { return String::new() };
        let mut text = format!("struct {name} {{\n");
        let mut end = 0;
        let mut ends_in_struct = false;
        for field in fields.iter().filter(|field| field.is_member()) {
            write_padding(&mut text, end, field.offset, field.wgsl.alignment());
            _ = writeln!(text, "    {}: {},", field.name, field.wgsl.name());
            end = field.offset + field.wgsl.size();
            ends_in_struct = matches!(field.wgsl, Self::Struct { .. });
        }
        // In a uniform block, WGSL allows no member within the 16 bytes that a nested struct is rounded up to.
        if !ends_in_struct {
            write_padding(&mut text, end, *size, self.alignment());
        }
        text + "}\n"
    }

    fn name(&self) -> String {
        match self {
            Self::BuiltIn { name, .. } | Self::Struct { name, .. } => (*name).to_owned(),
            Self::Array { element, length } => format!("array<{}, {length}>", element.name()),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::BuiltIn { size, .. } | Self::Struct { size, .. } => *size,
            Self::Array { element, length } => element.size() * length,
        }
    }

    fn alignment(&self) -> usize {
        match self {
            Self::BuiltIn { alignment, .. } => *alignment,
            Self::Array { element, .. } => element.alignment(),
            Self::Struct { fields, .. } => fields.iter().map(|field| field.wgsl.alignment()).max().unwrap_or(1),
        }
    }
}

/// Fills the bytes from `start` to `end` with members, unless rounding `start` up to `alignment` skips them anyway.
fn write_padding(text: &mut String, start: usize, end: usize, alignment: usize) {
    if start.next_multiple_of(alignment) < end {
        for offset in (start..end).step_by(size_of::<u32>()) {
            _ = writeln!(text, "    _padding_{offset}: u32,");
        }
    }
}

/// Pads a short list with defaults, for a shader's array of fixed length.
pub fn padded<T: Default, const N: usize>(values: impl IntoIterator<Item = T>) -> [T; N] {
    let mut values = values.into_iter();
    std::array::from_fn(|_| values.next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    shader_struct! {
        struct Inner {
            cells: [u32; 2] as UVec2,
        }

        struct Outer {
            toward: Vec3,
            _padding_0: u32,
            up: Vec3 = Vec3::Y,
            _padding_1: u32,
            count: u32,
            _padding_2: u32,
            inner: [Inner; 3],
        }
    }

    #[test]
    fn a_gap_becomes_a_member_only_where_alignment_does_not_make_it() {
        let mut structs = Vec::new();
        <[Outer; 2]>::WGSL.collect_structs(&mut structs);
        Inner::WGSL.collect_structs(&mut structs);
        let text: String = structs.iter().map(|wgsl| wgsl.declaration()).collect();
        let expected = "struct Outer { toward: vec3f, up: vec3f, _padding_28: u32, count: u32, inner: array<Inner, 3>, } \
                        struct Inner { cells: vec2u, }";
        assert_eq!(text.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn a_field_is_zero_unless_it_has_a_default() {
        let outer = Outer::default();
        assert_eq!([outer.toward, outer.up], [Vec3::ZERO, Vec3::Y]);
    }
}
