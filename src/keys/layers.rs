//! The list of materials that a terrain is covered with.

use std::fmt;
use std::path::PathBuf;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Form, Material, Value};
use crate::{Error, Result, limits};

/// One layer of a terrain. Make one from a material's name, or from a [`Material`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Layer {
    /// The name of a material. The layer follows later changes to that material.
    Named(String),
    /// The keys of a material that only this layer has.
    Inline(Box<Material>),
}

impl From<&str> for Layer {
    fn from(name: &str) -> Self {
        Self::Named(name.to_owned())
    }
}

impl From<String> for Layer {
    fn from(name: String) -> Self {
        Self::Named(name)
    }
}

impl From<Material> for Layer {
    fn from(keys: Material) -> Self {
        Self::Inline(Box::new(keys))
    }
}

impl Value for Layer {
    fn form() -> Form {
        Form::Text.or(Material::form())
    }

    fn check(&self) -> Result<()> {
        match self {
            Self::Named(name) => name.check(),
            Self::Inline(keys) => keys.check(),
        }
    }

    fn has_path(&self) -> bool {
        matches!(self, Self::Inline(keys) if keys.has_path())
    }

    fn visit_paths(&mut self, visit: &mut dyn FnMut(&mut PathBuf)) {
        if let Self::Inline(keys) = self {
            keys.visit_paths(visit);
        }
    }
}

impl<'de> Deserialize<'de> for Layer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LayerReader)
    }
}

struct LayerReader;

impl<'de> Visitor<'de> for LayerReader {
    type Value = Layer;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a material's name, or a table of material keys")
    }

    fn visit_str<E>(self, name: &str) -> Result<Layer, E> {
        Ok(name.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Layer, A::Error> {
        Material::deserialize(MapAccessDeserializer::new(keys)).map(Layer::from)
    }
}

/// A terrain's layers. Make them from a `Vec` or an array of anything that makes a [`Layer`].
///
/// ```
/// let island = inbetween::Terrain::new().seed(3).layers(["sand", "grass", "rock"]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layers(pub(crate) Vec<Layer>);

impl<T: Into<Layer>> From<Vec<T>> for Layers {
    fn from(layers: Vec<T>) -> Self {
        Self(layers.into_iter().map(T::into).collect())
    }
}

impl<T: Into<Layer>, const N: usize> From<[T; N]> for Layers {
    fn from(layers: [T; N]) -> Self {
        Vec::from(layers).into()
    }
}

impl Value for Layers {
    fn form() -> Form {
        Layer::form().list()
    }

    fn check(&self) -> Result<()> {
        Error::check_count(self.0.len(), limits::TERRAIN_LAYERS, "layers")?;
        self.0.check()
    }

    fn has_path(&self) -> bool {
        self.0.iter().any(Layer::has_path)
    }

    fn visit_paths(&mut self, visit: &mut dyn FnMut(&mut PathBuf)) {
        self.0.iter_mut().for_each(|layer| layer.visit_paths(visit));
    }
}

impl<'de> Deserialize<'de> for Layers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LayersReader)
    }
}

struct LayersReader;

impl<'de> Visitor<'de> for LayersReader {
    type Value = Layers;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of materials")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Layers, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Layers)
    }

    /// Takes an empty table as an empty list, since Luau has one value for both.
    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Layers, A::Error> {
        match table.next_key::<IgnoredAny>()? {
            None => Ok(Layers::default()),
            Some(_) => Err(de::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }
}
