//! Reads scene files, builds the scene that shows one model, and applies `--set` to either.

mod shots;
mod source;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::RgbaImage;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub use self::shots::ShotList;
use self::source::Source;
use super::images;
use crate::files::Files;
use crate::keys::{Animation, Environment, Form, Material, Node, Patch, Render, Shot, Value, in_plain_words, key_set};
use crate::scene::Assets;
use crate::world::{Author, World};
use crate::{Error, ErrorKind, Result, limits};

const VERSION: u32 = 1;

key_set! {
    /// A scene for inbetween. Units are metres, seconds and degrees, and +Y is up.
    struct Scene {
        /// The version of the scene format.
        version: u32 = VERSION,
        /// The number of logic ticks a second.
        tick_rate: f64 = 10.0 => limits::TICK_RATE,
        /// The length of a tick in milliseconds, in place of `tick_rate`.
        tick_ms: f64 => 1.0..=10_000.0,
        /// The Luau file that holds the scene's logic.
        script: PathBuf,
        /// The window's title, in place of the file's name and the frame rate.
        title: String,
        /// The window's icon, as a PNG.
        icon: PathBuf,
        /// Whether Escape closes the window. If it is false, logic receives the key.
        escape_quits: bool = true,
        /// What surrounds the scene.
        environment: Environment,
        /// How the picture is made.
        render: Render,
        /// The materials, by name.
        materials: BTreeMap<String, Material>,
        /// The nodes, in any order.
        node: Nodes,
        /// The shots of a film of the scene, in the order in which they play.
        shot: Vec<Shot>,
    }
    either tick_rate or tick_ms;
}

/// A scene's list of nodes. It is not checked here, since the world checks each node as it spawns it.
#[derive(Clone, Debug, Default, PartialEq)]
struct Nodes(Vec<Node>);

impl Value for Nodes {
    fn form() -> Form {
        Node::form().list()
    }
}

impl<'de> Deserialize<'de> for Nodes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Nodes {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of nodes; start each with `[[node]]`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Self)
    }
}

/// A scene's version alone. It can be read when the rest cannot, since a later version may have keys that this one does
/// not know.
#[derive(Deserialize)]
struct Versioned {
    #[serde(default)]
    version: Patch<u32>,
}

impl Versioned {
    fn check(&self) -> Result<()> {
        match self.version.or(VERSION) {
            VERSION => Ok(()),
            other => {
                let cause = format!("this program reads scenes of version {VERSION}, not {other}");
                Err(Error::bad_value(cause).in_key("version"))
            }
        }
    }
}

/// The scene keys that configure the window.
#[derive(Clone, Debug, Default)]
pub struct WindowKeys {
    pub title: Option<String>,
    pub icon: Option<Arc<RgbaImage>>,
    pub gives_escape_to_logic: bool,
}

/// A scene, ready to be put into a world. The default is an empty one.
#[derive(Debug, Default)]
pub struct SceneFile {
    keys: Scene,
    source: Option<Source>,
    /// The keys that flags have set, each with its flag, so that their errors are not blamed on the file.
    overridden: Vec<(String, String)>,
}

impl SceneFile {
    /// Reads everything except the `[[node]]` tables, which `populate` parses as it spawns them.
    pub fn read(files: &Files, path: &Path) -> Result<Self> {
        let source = Source::new(path.to_owned(), files.text(path, limits::SCENE_BYTES)?)?;
        let keys = source.head::<Scene>();
        let versioned = match &keys {
            Ok(keys) => Versioned { version: keys.version.clone() },
            Err(_) => source.head()?,
        };
        versioned.check().map_err(|error| source.locate(error))?;
        let keys = keys?;
        keys.check().map_err(|error| source.locate(error))?;
        if !keys.node.is_keep() && source.has_batches() {
            let error = Error::bad_value("give nodes as one list or as `[[node]]` tables, not both");
            return Err(source.locate(error.in_key("node")));
        }
        Ok(Self { keys, source: Some(source), overridden: Vec::new() })
    }

    /// Returns a scene of one node, named `model`. `animation` is a clip's name or `none`, and without it the first
    /// clip plays. If the world is given the same `assets`, the file is loaded only once.
    pub fn for_model(
        assets: &mut dyn Assets,
        path: &Path,
        animation: Option<&str>,
        variant: Option<&str>,
    ) -> Result<Self> {
        let model = &assets.model(path)?.0;
        let mut clips = model.clips.iter().map(|clip| clip.name.as_str());
        let clip = match animation {
            None => clips.next(),
            Some("none") => None,
            Some(name) if clips.clone().any(|clip| clip == name) => Some(name),
            Some(name) => {
                let unknown = Error::unknown("clip", name, clips.clone());
                let choices = clips.chain(["none"]).collect::<Vec<_>>().join(", ");
                let cause = format!("{unknown} (choose from {choices:.4000})");
                return Err(Error::new(unknown.kind(), cause).at(path.display()));
            }
        };
        let mut node = Node::new().name("model").model(path);
        if let Some(variant) = variant {
            node = node.variant(variant);
        }
        if let Some(clip) = clip {
            node = node.animation(Animation::new().clip(clip));
        }
        Ok(Self { keys: Scene::new().node(Nodes(vec![node])), ..Self::default() })
    }

    /// Returns a scene that is built in code.
    pub fn of(keys: toml::Table) -> Result<Self> {
        let keys =
            keys.try_into().map_err(|error: toml::de::Error| Error::bad_value(in_plain_words(error.message())))?;
        Ok(Self { keys, ..Self::default() })
    }

    /// Returns the description of a scene's keys, from which the schema is made.
    pub fn form() -> Form {
        Scene::form()
    }

    /// Returns the number of ticks a second.
    pub fn tick_rate(&self) -> f64 {
        self.keys.tick_ms.get().map_or(self.keys.or_default().tick_rate(), |milliseconds| 1000.0 / milliseconds)
    }

    pub fn script(&self) -> Option<PathBuf> {
        self.keys.script.get().map(|script| self.folder().join(script))
    }

    /// Returns the window's keys, with the icon read.
    pub fn window(&self, files: &Files) -> Result<WindowKeys> {
        let icon = self.keys.icon.try_map("icon", |icon| {
            let path = self.folder().join(icon);
            let bytes = files.bytes(&path, limits::ICON_BYTES);
            bytes
                .and_then(|bytes| images::icon(&bytes).map_err(|error| error.at(path.display())))
                .map_err(Error::flattened)
        });
        Ok(WindowKeys {
            title: self.keys.title.get().cloned(),
            icon: icon.map_err(|error| self.locate(error))?.map(Arc::new),
            gives_escape_to_logic: !self.keys.or_default().escape_quits(),
        })
    }

    /// Gives an error the place of its key: the flag that set that, or else its line in the file.
    fn locate(&self, error: Error) -> Error {
        let key = error.key().join(".") + ".";
        match (self.overridden.iter().rfind(|(set, _)| key.starts_with(&format!("{set}."))), &self.source) {
            (Some((_, flag)), _) => error.at(flag),
            (None, Some(source)) => source.locate(error),
            (None, None) => error,
        }
    }

    pub fn render(&self) -> Render {
        self.keys.render.get().cloned().unwrap_or_default()
    }

    /// Returns the folder that the scene's paths are relative to.
    pub fn folder(&self) -> &Path {
        self.source.as_ref().and_then(|source| source.path.parent()).unwrap_or(Path::new(""))
    }

    /// Applies a `KEY=VALUE` such as `render.bloom=false`. A path in it is relative to the working directory.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let flag = format!("--set {assignment}");
        let usage = |error: Error| Error::new(ErrorKind::Usage, error).at(&flag);
        let (key, value) = assignment.split_once('=').ok_or_else(|| usage(Error::bad_value("expected KEY=VALUE")))?;
        self.keys.merge(&assigned(key.trim(), value.trim()).map_err(usage)?);
        self.overridden.push((key.trim().to_owned(), flag));
        Ok(())
    }

    /// Merges keys into `[environment]`, as flags do. A path in them is relative to the working directory.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        self.overridden.extend(environment.hdr.get().map(|_| ("environment.hdr".into(), "--environment".into())));
        self.keys.merge(&with_absolute_paths(Scene::new().environment(environment))?);
        Ok(())
    }

    /// Adds the scene's materials, environment and nodes to a world.
    pub fn populate(mut self, world: &mut World) -> Result<()> {
        world.take_keys_from(Author::User, self.folder());
        let mut keys = std::mem::take(&mut self.keys);
        let source = &self.source;
        let locate = |error: Error| self.locate(error);

        if let Some(source) = source {
            let materials = keys.materials.get().into_iter().flat_map(BTreeMap::values);
            let files = materials.flat_map(Material::measured_files).chain(source.measured_files());
            world.check_room(files).map_err(|error| error.at(source.path.display()))?;
        }
        for (name, material) in keys.materials.get().into_iter().flatten() {
            world.set_material(name, material).map_err(|error| locate(error.in_key(name).in_key("materials")))?;
        }
        if let Some(environment) = keys.environment.get() {
            world.set_environment(environment).map_err(|error| locate(error.in_key("environment")))?;
        }

        let mut unparsed = None;
        let batches = source.iter().flat_map(Source::batches::<Scene>);
        let batches = batches.map_while(|batch| batch.map_err(|error| unparsed = Some(error)).ok());
        let nodes = take_nodes(&mut keys).into_iter().chain(batches.flat_map(|mut batch| take_nodes(&mut batch)));
        let spawned = world.spawn_all(nodes).map(drop);
        // A parse error is reported first, because it cuts the list of nodes short and so may have caused the world's
        // error.
        match unparsed {
            Some(error) => Err(error),
            None => spawned.map_err(|error| locate(error.in_key("node"))),
        }
    }
}

fn take_nodes(keys: &mut Scene) -> Vec<Node> {
    match std::mem::take(&mut keys.node) {
        Patch::Set(Nodes(nodes)) => nodes,
        Patch::Keep | Patch::Remove => Vec::new(),
    }
}

/// Parses one `--set` assignment as a scene that has only that key.
fn assigned(key: &str, value: &str) -> Result<Scene> {
    match key.split('.').next() {
        Some("node") => return Err(Error::bad_value("only keys outside nodes can be set")),
        Some("shot") => return Err(Error::bad_value("give shots in a file, with --shots")),
        _ => {}
    }
    let keys: Scene = parsed_assignment(key, value)?;
    if keys == Scene::new() || !keys.node.is_keep() {
        return Err(Error::bad_value("expected a key outside nodes, such as `render.bloom`"));
    }
    Versioned { version: keys.version.clone() }.check()?;
    keys.check()?;
    with_absolute_paths(keys)
}

fn parsed_assignment<T: serde::de::DeserializeOwned>(key: &str, value: &str) -> Result<T> {
    // A shell strips quotes, so what is not a TOML value is a string.
    let value = value.parse().unwrap_or_else(|_| toml::Value::from(value));
    toml::from_str(&format!("{key} = {value}")).map_err(|error| Error::bad_value(in_plain_words(error.message())))
}

/// Returns one `--set` assignment as TOML, and the paths among its values.
pub(super) fn assigned_paths(assignment: &str) -> Result<(toml::Table, Vec<PathBuf>)> {
    SceneFile::default().set(assignment)?;
    let (key, value) = assignment.split_once('=').unwrap_or_default();
    let mut paths = Vec::new();
    parsed_assignment::<Scene>(key.trim(), value.trim())?.visit_paths(&mut |path| paths.push(path.clone()));
    Ok((parsed_assignment(key.trim(), value.trim())?, paths))
}

fn with_absolute_paths(mut keys: Scene) -> Result<Scene> {
    let mut failure = None;
    keys.visit_paths(&mut |path| match std::path::absolute(&path) {
        Ok(absolute) => *path = absolute,
        Err(error) => failure = Some(Error::caused_by(ErrorKind::File, error)),
    });
    failure.map_or(Ok(keys), Err)
}
