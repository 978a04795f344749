//! Builds the scene that shows a table by itself: its objects over a ground with a labelled grid, all in view.

use std::path::Path;

use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::color::Color;
use crate::keys::{
    Anchor, Camera, Controls, Environment, Line, Material, Node, Panel, Patch, Render, Shape, Tracks, Value,
    in_plain_words, numeral,
};
use crate::load::SceneFile;
use crate::scene::{Assets, Markers, SECOND, Table};
use crate::{Error, ErrorKind, Result};

/// The direction from the camera's target to the camera, which is south of it and 50° up.
const TOWARD_CAMERA: Vec3 = Vec3::new(0.0, 0.766_044, 0.642_788);
const FOV: f32 = 30.0;
/// The share of the picture that the ground may fill, which leaves room for its labels.
const FILL: f32 = 0.86;
/// The rough number of grid cells across the table's extent.
const CELLS: f32 = 10.0;
/// The rough number of points in all routes together.
const ROUTE_POINTS: usize = 20_000;
/// If a table has more objects than this, no routes are drawn. A route is a faint line along an object's whole
/// trajectory.
const MOST_ROUTES: usize = 1000;
/// The keys whose column may be negated.
const COLUMN_KEYS: [&str; 9] = ["x", "y", "z", "latitude", "longitude", "altitude", "heading", "yaw", "rotation"];

/// Parses each `--track KEY=VALUE`, and merges them.
pub fn assigned_tracks(assignments: &[String]) -> Result<Tracks> {
    let mut keys = Tracks::new();
    for assignment in assignments {
        let usage = |cause: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Usage, cause).at(format_args!("--track {assignment}"))
        };
        let (key, text) = assignment
            .split_once('=')
            .map(|(key, text)| (key.trim(), text.trim()))
            .ok_or_else(|| usage(&"expected KEY=VALUE"))?;
        // A shell strips quotes, so what is not a TOML value is a string.
        let value = |text: &str| match text.trim().parse() {
            // A negative integer here is the number of a negated column, which the key takes as a string.
            Ok(toml::Value::Integer(..0)) if COLUMN_KEYS.contains(&key) => text.trim().into(),
            parsed => parsed.unwrap_or_else(|_| text.trim().into()),
        };
        let value = match value(text) {
            list @ toml::Value::Array(_) => list,
            _ if matches!(key, "rotation" | "origin") => {
                toml::Value::Array(text.trim_matches(['[', ']']).split(',').map(value).collect())
            }
            other => other,
        };
        let one: Tracks = toml::Table::from_iter([(key.to_owned(), value)])
            .try_into()
            .map_err(|error: toml::de::Error| usage(&in_plain_words(error.message())))?;
        one.check().map_err(|error| usage(&error))?;
        keys.merge(&one);
    }
    Ok(keys)
}

/// Returns the scene for a table. If the world is given the same `assets`, the file is read only once. `followed` is
/// the name of a node that the camera starts close to.
pub fn table_scene(
    assets: &mut dyn Assets,
    path: &Path,
    assigned: &Tracks,
    aspect: f32,
    followed: Option<&str>,
) -> Result<SceneFile> {
    let mut given = Tracks::new().file(path);
    given.merge(assigned);
    let table = &assets.table(&given)?.0;
    let [low, high] = table.bounds;
    let longest_side = (high - low).max_element();
    let extent = if longest_side > 1e-6 { longest_side } else { 1.0 };
    let size = given.size.or(Markers { count: table.objects.len() }.width_in_table(extent));
    let mut keys = Tracks::new().clock(true).legend(true).size(size).trail(fitting_trail(table, extent));
    keys.merge(&given);

    // The ground is at a height of zero if the lowest position is above zero by no more than the table's extent, and
    // otherwise at the lowest position. It is then lowered by half a marker.
    let least = low.y;
    let zero = -table.offset.y;
    let level = if (zero..=zero + extent).contains(&least) { zero } else { least } - size / 2.0;
    let grid = Grid::about(table, extent, level);
    let mut nodes = vec![
        Node::new().name("tracks").tracks(keys.clone()),
        placed(Node::new().name("ground").pickable(false), table, Vec3::ZERO),
    ];
    let [corner, opposite] = grid.corners();
    let ground = Node::new()
        .mesh(Shape::Plane)
        .material("ground")
        .position(corner.midpoint(opposite))
        .scale((opposite - corner).with_y(1.0));
    nodes.push(ground.parent("ground"));
    nodes.extend(grid.lines(table).into_iter().map(|line| line.parent("ground")));
    if keys.trail.or(0.0) > 0.0 {
        nodes.extend(routes(table).map(|route| route.parent("ground")));
    }
    if let Some(place) = table.place {
        let [north, east] = [(place.x, ["S", "N"]), (place.y, ["W", "E"])]
            .map(|(degrees, sides)| format!("{:.4}° {}", degrees.abs(), sides[usize::from(degrees >= 0.0)]));
        let caption =
            Panel::new().text(format!("east and north of {north}, {east}")).font_size(14.0).color(Color::hex(0xa8b2c0));
        nodes.push(Node::new().parent("ground").hud(caption.anchor(Anchor::TopLeft).offset([18.0, 62.0])));
    }

    let (mut target, mut distance) = framing([corner, opposite.with_y(high.y.max(level))], aspect);
    if let Some(object) =
        followed.and_then(|name| table.objects.iter().find(|object| name.strip_prefix("tracks/") == Some(&object.id)))
    {
        target = object.rows[0].position;
        distance /= 3.0;
    }
    let camera = Node::new()
        .camera(Camera::new().fov(FOV).controls(Controls::Map))
        .position(TOWARD_CAMERA * distance)
        .look_at(Vec3::ZERO);
    nodes.extend([placed(Node::new().name("view"), table, target), camera.name("camera").parent("view")]);
    let render = Render::new().shadow_distance((2.0 * distance).clamp(1e-3, 1e7)).ambient_occlusion(false).bloom(false);
    let ground = Material::new().color(Color::hex(0x39424e)).roughness(1.0);
    Ok(SceneFile::of(nodes, [("ground", ground)], Environment::new().background(Color::hex(0x14181e)), render))
}

/// Sets a node's position from one that is relative to the table's offset.
fn placed(node: Node, table: &Table, position: Vec3) -> Node {
    Node { position: Patch::Set(table.offset.as_dvec3() + position.as_dvec3()), ..node }
}

/// Returns a trail length in seconds. It is the time in which an object at the mean speed crosses a seventh of the
/// table's extent, or all of it if there are under five objects. It is limited to a third of the table's duration and
/// to about 50,000 rows in all trails, but covers at least one step within `PATH_SECONDS`.
fn fitting_trail(table: &Table, extent: f32) -> f32 {
    let mut metres = 0.0;
    let mut seconds = 0.0;
    for object in table.objects.iter().step_by(table.objects.len().div_ceil(100)) {
        for row in (1..object.rows.len()).take(10_000).filter(|&row| object.glides_to(row)) {
            metres += object.rows[row].position.distance(object.rows[row - 1].position);
            seconds += (object.rows[row].time - object.rows[row - 1].time) as f32 / SECOND as f32;
        }
    }
    let [step, length] = [table.step, table.length].map(|nanos| nanos as f32 / SECOND as f32);
    let share = if table.objects.len() < 5 { 1.0 } else { 1.0 / 7.0 };
    let most = (step * 50_000.0 / table.objects.len() as f32).min(length / 3.0);
    (share * extent * seconds / metres).min(most).max(step).min(crate::limits::PATH_SECONDS)
}

/// Returns faint lines along the objects' whole routes, so that the first picture shows what is to come.
fn routes(table: &Table) -> impl Iterator<Item = Node> {
    let objects = if table.objects.len() <= MOST_ROUTES { &table.objects[..] } else { &[] };
    let stride = objects.iter().map(|object| object.rows.len()).sum::<usize>().div_ceil(ROUTE_POINTS).max(1);
    let color = Color::hex(0xc0ccdc).with_alpha((0.5 / objects.len() as f32).clamp(0.006, 0.12));
    let segments = objects.iter().flat_map(|object| object.unbroken_runs());
    segments.filter(|rows| rows.len() > 1).take(2 * MOST_ROUTES).filter_map(move |rows| {
        let points = Vec::from_iter(rows.iter().step_by(stride).chain(rows.last()).map(|row| row.position));
        if points.iter().all(|point| *point == points[0]) {
            return None;
        }
        Some(Node::new().line(Line::new().points(points).color(color).width(1.0)))
    })
}

/// Returns the camera's target and distance at which all of a box is in view.
fn framing([low, high]: [Vec3; 2], aspect: f32) -> (Vec3, f32) {
    let target = low.midpoint(high);
    let up = TOWARD_CAMERA.cross(Vec3::X);
    let slope = FILL * (FOV.to_radians() / 2.0).tan();
    let corners =
        (0..8).map(|bits| Vec3::select(glam::BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), high, low) - target);
    let distance_for =
        |corner: Vec3| corner.dot(TOWARD_CAMERA) + (corner.x.abs() / aspect).max(corner.dot(up).abs()) / slope;
    let distance = corners.map(distance_for).fold(0.0, f32::max);
    (target, distance)
}

/// A grid with lines at round numbers of the table's own coordinates.
struct Grid {
    /// The distance between lines, in metres.
    step: f64,
    /// The first and last lines along X and along Z, in steps.
    first: [i64; 2],
    last: [i64; 2],
    /// The height of the ground.
    level: f32,
    offset: DVec3,
}

impl Grid {
    fn about(table: &Table, extent: f32, level: f32) -> Self {
        let rough = f64::from(extent / CELLS);
        let decade = 10_f64.powf(rough.log10().floor());
        let step = decade * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * decade * 1.3 >= rough).unwrap_or(10.0);
        let [low, high] = table.bounds.map(|corner| (corner.as_dvec3() + table.offset.as_dvec3()).xz() / step);
        Self {
            step,
            first: (low - 0.2).floor().as_i64vec2().into(),
            last: (high + 0.2).ceil().as_i64vec2().into(),
            level,
            offset: table.offset.as_dvec3(),
        }
    }

    fn point(&self, [x, z]: [i64; 2]) -> Vec3 {
        (DVec3::new(x as f64, 0.0, z as f64) * self.step - self.offset).as_vec3().with_y(self.level)
    }

    fn corners(&self) -> [Vec3; 2] {
        [self.first, self.last].map(|corner| self.point(corner))
    }

    fn lines(&self, table: &Table) -> Vec<Node> {
        let (unit, metres) = if self.step >= 1000.0 { ("km", 1000.0) } else { ("m", 1.0) };
        let line = |steps: i64, ends: [[i64; 2]; 2], offset: [f32; 2]| {
            let [start, end] = ends.map(|end| self.point(end));
            let text = format!("{} {unit}", numeral(steps as f64 * self.step / metres + 0.0).0);
            let label = Panel::new().font_size(14.0).color(Color::hex(0xa8b2c0)).declutter(true);
            let offset = [offset[0] * (8.0 + 4.5 * text.len() as f32), offset[1]];
            let line = Line::new().points([Vec3::ZERO, end - start]).color(Color::WHITE.with_alpha(0.06)).width(1.0);
            Node::new().position(start).line(line).label(label.text(text).offset(offset))
        };
        let [west, north] = self.first;
        let [east, south] = self.last;
        let across = (west..=east).map(|x| line(x, [[x, south], [x, north]], [0.0, 14.0]));
        let sign = if table.is_y_up { 1 } else { -1 };
        across.chain((north..=south).map(|z| line(sign * z, [[west, z], [east, z]], [-1.0, -4.0]))).collect()
    }
}
