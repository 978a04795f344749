//! The colours that stand for a table's numbers or categories.

use std::fmt;

use glam::Vec3;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

use super::{Form, Value};
use crate::color::Color;
use crate::{Error, Result, limits};

/// Lists some of `colorous`'s constants, each with its name.
macro_rules! named {
    ($($name:ident)*) => { &[$((stringify!($name), &colorous::$name)),*] };
}

const GRADIENTS: &[(&str, &colorous::Gradient)] = named!(
    TURBO VIRIDIS INFERNO MAGMA PLASMA CIVIDIS WARM COOL CUBEHELIX RAINBOW SINEBOW SPECTRAL BLUES GREENS GREYS
    ORANGES PURPLES REDS BLUE_GREEN BLUE_PURPLE GREEN_BLUE ORANGE_RED PURPLE_BLUE_GREEN PURPLE_BLUE PURPLE_RED
    RED_PURPLE YELLOW_GREEN_BLUE YELLOW_GREEN YELLOW_ORANGE_BROWN YELLOW_ORANGE_RED BROWN_GREEN PURPLE_GREEN
    PINK_GREEN PURPLE_ORANGE RED_BLUE RED_GREY RED_YELLOW_BLUE RED_YELLOW_GREEN
);
const SETS: &[(&str, &[colorous::Color])] =
    named!(TABLEAU10 CATEGORY10 ACCENT DARK2 PAIRED PASTEL1 PASTEL2 SET1 SET2 SET3);

/// A palette's name, such as `"turbo"` or `"set1"`, or a list of colours.
#[derive(Clone, Debug, PartialEq)]
pub struct Palette(Written);

#[derive(Clone, Debug, PartialEq)]
enum Written {
    Name(String),
    List(Vec<Color>),
}

/// A palette whose name has been looked up.
pub enum Scheme {
    Gradient(colorous::Gradient),
    /// The list has at least one colour.
    List(Vec<Color>),
}

impl Palette {
    pub(crate) fn scheme(&self) -> Result<Scheme> {
        let name = match &self.0 {
            Written::List(colors) if colors.is_empty() => return Err(Error::bad_value("it needs at least one colour")),
            Written::List(colors) => return Ok(Scheme::List(colors.clone())),
            Written::Name(name) => name,
        };
        let is_named = |known: &str| known.eq_ignore_ascii_case(&name.replace('-', "_"));
        if let Some(&(_, gradient)) = GRADIENTS.iter().find(|(known, _)| is_named(known)) {
            return Ok(Scheme::Gradient(*gradient));
        }
        if let Some((_, set)) = SETS.iter().find(|(known, _)| is_named(known)) {
            return Ok(Scheme::List(set.iter().copied().map(converted).collect()));
        }
        if let Some(colors) = name.split(',').map(|text| Color::from_css(text.trim())).collect() {
            return Ok(Scheme::List(colors));
        }
        let names = GRADIENTS.iter().map(|(name, _)| name).chain(SETS.iter().map(|(name, _)| name));
        let names = Vec::from_iter(names.map(|name| name.to_lowercase()));
        Err(Error::unknown("palette", name, names.iter().map(String::as_str)))
    }
}

impl Scheme {
    pub const FOR_NUMBERS: Self = Self::Gradient(colorous::VIRIDIS);

    /// Returns Tableau's ten colours, followed by a paler copy of each.
    pub fn for_categories() -> Self {
        let strong = colorous::TABLEAU10.map(converted);
        Self::List(strong.into_iter().chain(strong.map(|color| mixed(color, Color::WHITE, 0.55))).collect())
    }

    /// Returns the colour at a share of the way from the scheme's first end to its second.
    pub fn at(&self, share: f32) -> Color {
        match self {
            Self::Gradient(gradient) => converted(gradient.eval_continuous(share.into())),
            Self::List(colors) => {
                let place = share * (colors.len() - 1) as f32;
                mixed(colors[place.floor() as usize], colors[place.ceil() as usize], place.fract())
            }
        }
    }

    /// Returns the colour of one of `count` categories. A list starts again when it runs out.
    pub fn of_category(&self, index: usize, count: usize) -> Color {
        match self {
            Self::Gradient(_) => self.at(index as f32 / (count.max(2) - 1) as f32),
            Self::List(colors) => colors[index % colors.len()],
        }
    }

    /// Returns how many categories get colours of their own.
    pub fn distinct_count(&self) -> usize {
        match self {
            Self::Gradient(_) => usize::MAX,
            Self::List(colors) => colors.len(),
        }
    }
}

fn converted(color: colorous::Color) -> Color {
    Color::hex(u32::from_be_bytes([0, color.r, color.g, color.b]))
}

/// Mixes two colours in sRGB, where even steps look about even.
fn mixed(from: Color, to: Color, share: f32) -> Color {
    let encoded = |color: Color| Vec3::from(color.srgb_bytes().map(f32::from)) / 255.0;
    let Vec3 { x, y, z } = encoded(from).lerp(encoded(to), share);
    Color::srgb(x, y, z).with_alpha(from.0.w + (to.0.w - from.0.w) * share)
}

impl From<&str> for Palette {
    fn from(name: &str) -> Self {
        Self(Written::Name(name.to_owned()))
    }
}

impl<const N: usize> From<[Color; N]> for Palette {
    fn from(colors: [Color; N]) -> Self {
        Vec::from(colors).into()
    }
}

impl From<Vec<Color>> for Palette {
    fn from(colors: Vec<Color>) -> Self {
        Self(Written::List(colors))
    }
}

impl Value for Palette {
    fn form() -> Form {
        Form::Text.or(Form::Text.list())
    }

    fn check(&self) -> Result<()> {
        match self.scheme()? {
            Scheme::Gradient(_) => Ok(()),
            Scheme::List(colors) => Error::check_count(colors.len(), limits::PALETTE_COLORS, "colours"),
        }
    }
}

impl<'de> Deserialize<'de> for Palette {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PaletteReader)
    }
}

struct PaletteReader;

impl<'de> Visitor<'de> for PaletteReader {
    type Value = Palette;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a palette's name, or a list of colours")
    }

    fn visit_str<E>(self, name: &str) -> Result<Palette, E> {
        Ok(name.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Palette, A::Error> {
        let texts = Vec::<String>::deserialize(SeqAccessDeserializer::new(list))?;
        let color = |text: &String| {
            Color::from_css(text)
                .ok_or_else(|| de::Error::custom(format!("`{text:.40}` is no `#rrggbb` or colour name")))
        };
        texts.iter().map(color).collect::<Result<Vec<_>, _>>().map(Palette::from)
    }
}
