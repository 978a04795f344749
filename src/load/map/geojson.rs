//! Reads the shapes of a GeoJSON file, with their simplestyle.

use glam::DVec2;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::chart::nearest_turn;
use crate::{Error, ErrorKind, Result};

/// An edge is straight in degrees, and so curved on the ground. It is divided into steps of at most this many degrees.
const LONGEST_STEP: f64 = 0.1;
/// The most points of a file, counting those that dividing its edges adds.
const MOST_POINTS: usize = 20_000_000;
/// Simplestyle's colour for a line or a fill that names none.
const DEFAULT_COLOR: &str = "#555555";

/// One point, line or polygon.
pub struct Shape {
    pub kind: ShapeKind,
    /// A polygon's rings, or a line's or a point's one list of points.
    pub paths: Vec<Vec<DVec2>>,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ShapeKind {
    Point,
    Line,
    Polygon,
}

/// The colours are sRGB with straight alpha.
#[derive(Clone, Copy)]
pub struct Style {
    pub fill: [u8; 4],
    pub stroke: [u8; 4],
    pub marker: [u8; 4],
    /// The width of a stroke in points.
    pub width: f32,
}

/// Any object of GeoJSON. Its `type` is not a tag for serde, which would hold the whole file in memory twice.
#[derive(Deserialize)]
struct Object {
    r#type: String,
    #[serde(default, alias = "geometries")]
    features: Vec<Object>,
    geometry: Option<Box<Object>>,
    properties: Option<Map<String, Value>>,
    #[serde(default)]
    coordinates: Value,
}

/// Returns a file's shapes in its own coordinates, in the order in which they are drawn.
pub fn read(text: &str, is_geographic: bool) -> Result<Vec<Shape>> {
    let root: Object =
        serde_json::from_str(text).map_err(|error| Error::new(ErrorKind::File, format!("not GeoJSON: {error}")))?;
    let mut reader = Reader { shapes: Vec::new(), point_count: 0, is_geographic };
    reader.add(&root, Style::of(&Map::new())?)?;
    Ok(reader.shapes)
}

struct Reader {
    shapes: Vec<Shape>,
    point_count: usize,
    is_geographic: bool,
}

impl Reader {
    fn add(&mut self, object: &Object, inherited: Style) -> Result<()> {
        let style = object.properties.as_ref().map_or(Ok(inherited), Style::of)?;
        let name = object.r#type.as_str();
        let kind = match name.trim_start_matches("Multi") {
            "Point" => ShapeKind::Point,
            "LineString" => ShapeKind::Line,
            "Polygon" => ShapeKind::Polygon,
            "Feature" => return object.geometry.iter().try_for_each(|geometry| self.add(geometry, style)),
            "FeatureCollection" | "GeometryCollection" => {
                let mut members = object.features.iter().enumerate();
                return members
                    .try_for_each(|(index, member)| self.add(member, style).map_err(|error| error.in_key(index)));
            }
            _ => return Err(Error::new(ErrorKind::File, format!("`{name:.40}` is no type of GeoJSON"))),
        };
        let one = std::slice::from_ref(&object.coordinates);
        for part in if name.starts_with("Multi") { items(&object.coordinates)? } else { one } {
            let paths = match kind {
                ShapeKind::Point => vec![self.path(std::slice::from_ref(part), None)?],
                ShapeKind::Line => vec![self.path(items(part)?, None)?],
                ShapeKind::Polygon => self.rings(items(part)?)?,
            };
            self.shapes.push(Shape { kind, paths, style });
        }
        Ok(())
    }

    fn rings(&mut self, rings: &[Value]) -> Result<Vec<Vec<DVec2>>> {
        let mut paths: Vec<Vec<DVec2>> = Vec::new();
        for ring in rings {
            let outer_start = paths.first().and_then(|outer| outer.first()).copied();
            paths.push(self.path(items(ring)?, outer_start)?);
        }
        Ok(paths)
    }

    /// Reads a list of positions. Longitudes go the short way from `near` and from each other, so a path may cross 180°.
    fn path(&mut self, positions: &[Value], near: Option<DVec2>) -> Result<Vec<DVec2>> {
        let mut points: Vec<DVec2> = Vec::new();
        for position in positions {
            let numbers = position[0].as_f64().zip(position[1].as_f64());
            let mut point = DVec2::from(numbers.ok_or_else(|| malformed(position))?);
            let count_before = points.len();
            if self.is_geographic {
                if point.y.abs() > 90.0 || point.x.abs() > 540.0 {
                    return Err(Error::new(ErrorKind::File, format!("{position} is not a longitude and a latitude")));
                }
                // An edge from one side of the world to the other is meant to go the long way.
                let spans_world = |last: &DVec2| (point.x - last.x).abs() == 360.0;
                if let Some(last) = points.last().copied().or(near).filter(|last| !spans_world(last)) {
                    point.x = nearest_turn(point.x, last.x);
                }
                if let Some(&last) = points.last() {
                    let steps = (last.distance(point) / LONGEST_STEP).ceil();
                    points.extend((1..steps as u32).map(|step| last.lerp(point, f64::from(step) / steps)));
                }
            }
            points.push(point);
            self.point_count += points.len() - count_before;
            Error::check_count(self.point_count, MOST_POINTS, "points")?;
        }
        Ok(points)
    }
}

fn items(list: &Value) -> Result<&[Value]> {
    list.as_array().map(Vec::as_slice).ok_or_else(|| malformed(list))
}

fn malformed(value: &Value) -> Error {
    Error::new(
        ErrorKind::File,
        format!("`{:.60}` does not fit the coordinates of this type of shape", value.to_string()),
    )
}

impl Style {
    fn of(properties: &Map<String, Value>) -> Result<Self> {
        let number = |name: &str, default: f64| {
            let given = properties.get(name).and_then(|value| value.as_f64().or_else(|| value.as_str()?.parse().ok()));
            given.filter(|number| number.is_finite()).unwrap_or(default) as f32
        };
        let color = |name: &str, opacity: f32| {
            let text = properties.get(name).and_then(Value::as_str).unwrap_or(DEFAULT_COLOR);
            let parsed = color::parse_color(if text == "none" { "transparent" } else { text });
            let parsed = parsed.or_else(|_| color::parse_color(&format!("#{text}")));
            let parsed = parsed.map_err(|_| Error::bad_value(format!("`{text:.40}` is no colour")).in_key(name))?;
            Ok(parsed.to_alpha_color::<color::Srgb>().multiply_alpha(opacity.clamp(0.0, 1.0)).to_rgba8().to_u8_array())
        };
        Ok(Self {
            fill: color("fill", number("fill-opacity", 0.6))?,
            stroke: color("stroke", number("stroke-opacity", 1.0))?,
            marker: color("marker-color", 1.0)?,
            width: number("stroke-width", 2.0).clamp(0.0, 100.0),
        })
    }
}
