//! Colours, written in sRGB and kept in linear light.

use std::str::FromStr;
use std::sync::LazyLock;

use glam::{Vec3, Vec4};

use crate::weight::weigh_inline;
use crate::{Error, Result};

/// A colour with straight alpha.
///
/// ```
/// use inbetween::Color;
/// assert_eq!("#FF8000".parse::<Color>()?, Color::hex(0xff8000));
/// # Ok::<(), inbetween::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub(crate) Vec4);

weigh_inline!(Color);

impl Color {
    pub(crate) const WHITE: Self = Self(Vec4::ONE);
    pub(crate) const BLACK: Self = Self(Vec4::W);

    /// Returns an opaque colour from sRGB channels, each 0 to 1.
    pub fn srgb(red: f32, green: f32, blue: f32) -> Self {
        Self(Vec3::new(red, green, blue).map(linear_from_srgb).extend(1.0))
    }

    /// Returns an opaque colour from `0xrrggbb`.
    pub fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
        Self::srgb(red, green, blue)
    }

    /// Returns the same colour with this opacity, 0 to 1.
    #[must_use]
    pub fn with_alpha(self, alpha: f32) -> Self {
        Self(self.0.with_w(alpha))
    }

    /// Parses `#rrggbb`, `#rrggbbaa` or a CSS colour name.
    pub(crate) fn from_css(text: &str) -> Option<Self> {
        if !text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return text.parse().ok();
        }
        // The crate knows only the spelling `gray`, and CSS has both.
        let name = text.to_ascii_lowercase().replace("grey", "gray");
        let named = color::parse_color(&name).ok()?.to_alpha_color::<color::Srgb>().to_rgba8();
        // CSS's `transparent` would hide an object, so it counts as no colour.
        (named.a == u8::MAX).then(|| Self::hex(u32::from_be_bytes([0, named.r, named.g, named.b])))
    }

    pub(crate) fn rgb(self) -> Vec3 {
        self.0.truncate()
    }

    pub(crate) fn srgb_bytes(self) -> [u8; 3] {
        self.rgb().to_array().map(|linear| (srgb_from_linear(linear) * 255.0).round() as u8)
    }

    pub(crate) fn premultiplied(self) -> Vec4 {
        (self.rgb() * self.0.w).extend(self.0.w)
    }

    pub(crate) fn unpacked(packed: PackedColor) -> Self {
        Self(Vec4::from(packed.map(f32::from)) / 65535.0)
    }

    pub(crate) fn packed(self) -> PackedColor {
        unorm16(self.0)
    }
}

/// A linear RGBA colour with 16 bits a channel.
pub type PackedColor = [u16; 4];

/// Quantises four values from 0 to 1 to 16-bit normalised integers.
pub fn unorm16(value: Vec4) -> [u16; 4] {
    (value * 65535.0 + 0.5).to_array().map(|part| part as u16)
}

/// Converts 8-bit sRGB with straight alpha to a packed linear colour.
pub fn packed_from_srgb([red, green, blue, alpha]: [u8; 4]) -> PackedColor {
    static LEVELS: LazyLock<[u16; 256]> =
        LazyLock::new(|| std::array::from_fn(|level| Color::hex(level as u32).packed()[2]));
    let levels = &*LEVELS;
    [levels[usize::from(red)], levels[usize::from(green)], levels[usize::from(blue)], u16::from(alpha) * 257]
}

impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        match digits.map(|digits| (digits.len(), u32::from_str_radix(digits, 16))) {
            Some((6, Ok(rgb))) => Ok(Self::hex(rgb)),
            Some((8, Ok(rgba))) => Ok(Self::hex(rgba >> 8).with_alpha((rgba & 0xff) as f32 / 255.0)),
            _ => Err(Error::bad_value(format!("`{text:.40}` is not a colour; write \"#rrggbb\" or \"#rrggbbaa\""))),
        }
    }
}

/// Decodes a channel with the sRGB transfer function of IEC 61966-2-1.
fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn srgb_from_linear(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
