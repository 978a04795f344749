//! Builds the scene that shows tables by themselves. It is an ordinary scene file with some keys turned on and a camera,
//! so it is built as TOML, and the same value is both drawn and printed.

mod assignments;
mod framing;
mod printing;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};
use toml::{Table as Keys, Value as Toml, toml};

pub use self::assignments::{assigned_keys, tracks_of};
use self::framing::{FOV, Margins, TableView, fitting_trail, view_of};
pub use self::printing::printed;
use crate::color::Color;
use crate::keys::{Scheme, Written};
use crate::scene::{Assets, BACKDROP_ALPHA, CHART_HEIGHT, Lease, Legend, PICTURE_POINTS, Table};
use crate::{Error, ErrorKind, Result, limits};

/// The names of the scene's nodes that are not tables.
const OWN_NAMES: [&str; 3] = ["view", "camera", TITLE_NAME];
/// The name of a printed scene's title, which `--title` replaces.
pub const TITLE_NAME: &str = "title";
/// The sRGB colours of the first tables that are shown together. They are bright, since each is often one thin line.
const TABLE_COLORS: [u32; 4] = [0x2ec4ff, 0xff9f1c, 0xff5d8f, 0x8be05a];
/// The points that the data leaves free at each edge of the picture, and the further ones for a legend and a title.
const MARGIN: f32 = 48.0;
const LEGEND_MARGIN: f32 = 110.0;
const TITLE_MARGIN: f32 = 28.0;
const TITLE_FONT_SIZE: f32 = 30.0;

/// What the scene of some tables is made from.
pub struct TableScene<'a> {
    pub files: Vec<&'a Path>,
    /// The keys that flags give every table.
    pub keys: Keys,
    pub aspect: f32,
    /// The name of a node that the camera starts close to.
    pub followed: Option<&'a str>,
    pub has_title: bool,
    pub first_view: FirstView,
}

/// The view that was fitted to the tables first. A window keeps it while its filter changes.
#[derive(Clone, Debug, Default)]
pub struct FirstView(Arc<OnceLock<TableView>>);

/// One table of the scene.
struct TableNode {
    name: String,
    keys: Keys,
    table: Lease<Table>,
}

impl TableScene<'_> {
    /// Returns the scene's keys. If the world is given the same `assets`, each file is read only once.
    pub fn build(&self, assets: &mut dyn Assets) -> Result<Keys> {
        Error::check_count(self.files.len(), limits::LISTED, "tables")?;
        let mut tables: Vec<TableNode> = Vec::new();
        for (index, name) in node_names(&self.files).into_iter().enumerate() {
            let keys = self.keys_of(index, tables.first().map(|first| &*first.table.0))?;
            tables.push(TableNode { name, table: assets.table(&tracks_of(&keys)?)?, keys });
        }
        share_color_range(&mut tables);

        let first_keys = tracks_of(&tables[0].keys)?;
        let map = first_keys.map.get().map(|_| assets.map(&first_keys, &tables[0].table.0)).transpose()?;
        let view = *self.first_view.0.get_or_init(|| {
            let all = Vec::from_iter(tables.iter().map(|node| &*node.table.0));
            let whole = view_of(&all, map.and_then(|map| map.picture_corners()), self.aspect, self.margins(&all));
            self.followed_start(&tables).map_or(whole, |target| TableView { target, to_camera: whole.to_camera / 3.0 })
        });
        let mut nodes = Vec::from_iter(tables.into_iter().map(TableNode::into_node));
        nodes.extend(camera_nodes(view, "map", FOV));
        Ok(toml! {
            node = nodes
            environment = { background = "#14181e" }
            render = { ambient_occlusion = false, bloom = false }
        })
    }

    /// Returns the keys of one table. It takes its origin from the `first`, which alone has the map.
    fn keys_of(&self, index: usize, first: Option<&Table>) -> Result<Keys> {
        let mut keys = toml! {
            file = (text_of_path(self.files[index])?)
            clock = true
            legend = true
            ground = true
        };
        if self.files.len() > 1 && !self.keys.contains_key("color_by") {
            let palette = tracks_of(&self.keys)?.palette.get().map(|palette| palette.scheme()).transpose()?;
            let are_few = self.files.len() <= TABLE_COLORS.len();
            let by_default =
                if are_few { Scheme::List(TABLE_COLORS.map(Color::hex).into()) } else { Scheme::for_categories() };
            let color = palette.unwrap_or(by_default).of_category(index, self.files.len());
            let hex = color.written();
            keys.extend(toml! { palette = [(hex.as_str().unwrap_or_default())] });
        }
        if let Some(origin) = first.and_then(|first| first.place) {
            keys.extend(toml! { origin = [(origin.x), (origin.y)] });
        }
        let is_given = |name: &str| {
            let is_of_first = ["map", "map_bounds", "map_credit"].contains(&name);
            let is_shared_out = name == "palette" && keys.contains_key(name);
            !(is_of_first && index > 0 || is_shared_out)
        };
        let given = Vec::from_iter(self.keys.clone().into_iter().filter(|(name, _)| is_given(name)));
        keys.extend(given);
        Ok(keys)
    }

    fn margins(&self, tables: &[&Table]) -> Margins {
        let has_legend = tables.len() > 1 || !matches!(tables[0].legend, None | Some(Legend::OneColor(_)));
        Margins {
            left: MARGIN,
            right: MARGIN + if has_legend { LEGEND_MARGIN } else { 0.0 },
            top: MARGIN + if self.has_title { TITLE_MARGIN } else { 0.0 },
            bottom: MARGIN + if tables[0].plots.is_empty() { 0.0 } else { CHART_HEIGHT },
        }
    }

    /// Returns where the followed object starts, if one is followed.
    fn followed_start(&self, tables: &[TableNode]) -> Option<DVec3> {
        let (name, id) = self.followed?.split_once('/')?;
        let table = &tables.iter().find(|node| node.name == name)?.table.0;
        let object = table.objects.iter().find(|object| object.id == id)?;
        Some(table.offset.as_dvec3() + object.rows[0].position.as_dvec3())
    }
}

impl TableNode {
    fn into_node(self) -> Keys {
        let Self { name, mut keys, table } = self;
        let trail = keys.entry("trail").or_insert_with(|| number(fitting_trail(&table.0)));
        // With no trails asked for, the picture is to show only where things are.
        let has_routes = trail.as_float().or(trail.as_integer().map(|seconds| seconds as f64)) != Some(0.0);
        keys.entry("routes").or_insert(has_routes.into());
        toml! {
            name = name
            markers = true
            tracks = keys
        }
    }
}

/// Gives tables that are coloured by a number one scale, so that one legend serves them all.
fn share_color_range(tables: &mut [TableNode]) {
    let ranges = tables.iter().filter_map(|node| match node.table.0.legend {
        Some(Legend::Bar { range, .. }) if !node.keys.contains_key("color_range") => Some(range),
        _ => None,
    });
    let shared = ranges.reduce(|[low, high], other| [low.min(other[0]), high.max(other[1])]);
    if let Some([low, high]) = shared.filter(|_| tables.len() > 1) {
        tables.iter_mut().for_each(|node| node.keys.extend(toml! { color_range = [low, high] }));
    }
}

/// Names each table after its file. One alone is `tracks`.
fn node_names(files: &[&Path]) -> Vec<String> {
    if files.len() == 1 {
        return vec!["tracks".to_owned()];
    }
    let mut names: Vec<String> = Vec::new();
    for file in files {
        let unpacked =
            if crate::files::has_extension(file, "gz") { file.with_extension("") } else { PathBuf::from(file) };
        let stem = unpacked.file_stem().unwrap_or_default().to_string_lossy();
        let numbered = (1..).map(|count| if count == 1 { stem.to_string() } else { format!("{stem} {count}") });
        let is_free = |name: &String| !names.contains(name) && !OWN_NAMES.contains(&name.as_str());
        names.extend(numbered.into_iter().find(is_free));
    }
    names
}

/// Returns a camera, and the node at its target that the mouse turns it about.
fn camera_nodes(view: TableView, controls: &str, fov: f32) -> [Keys; 2] {
    let to_camera = Vec::from(Vec3::to_array(&view.to_camera).map(number));
    let target = toml! {
        name = "view"
        position = (view.target.to_array().to_vec())
    };
    let camera = toml! {
        name = "camera"
        parent = "view"
        camera = { controls = controls, fov = (number(fov)) }
        position = to_camera
        look_at = [0, 0, 0]
    };
    [target, camera]
}

/// Returns the node of `--title`. A long title gets a smaller font, so that it fits a picture of this aspect ratio.
pub fn title_node(text: &str, aspect: f32) -> Keys {
    /// A letter is about this many ems wide.
    const LETTER_WIDTH: f32 = 0.6;
    let longest_line = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
    let fitting = (aspect * PICTURE_POINTS - MARGIN) / (LETTER_WIDTH * longest_line as f32);
    let font_size = number(fitting.clamp(10.0, TITLE_FONT_SIZE).floor());
    let background = format!("#000000{:02x}", (255.0 * BACKDROP_ALPHA) as u8);
    toml! { hud = { text = text, anchor = "top", offset = [0, 16], font_size = font_size, background = background } }
}

/// Converts a number by its shortest digits, so that 0.2 is not printed as 0.20000000298.
fn number(value: f32) -> Toml {
    value.to_string().parse().unwrap_or(f64::from(value)).into()
}

fn text_of_path(path: &Path) -> Result<&str> {
    path.to_str()
        .ok_or_else(|| Error::new(ErrorKind::File, "a table's path must be Unicode; rename it").at(path.display()))
}
