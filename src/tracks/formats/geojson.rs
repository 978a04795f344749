//! Reads a GeoJSON feature as rows: one for a point, and one for each vertex of a line.

use serde_json::Value;

use super::json::Rows;
use crate::Result;
use crate::tracks::source::{Source, Visit};

/// The JSON pointers at which a line's list of times may be. The last is in OGC Moving Features' own geometry.
const TIME_LISTS: [&str; 6] = [
    "/properties/coordTimes",
    "/properties/coordinateProperties/times",
    "/properties/datetimes",
    "/properties/times",
    "/properties/timestamps",
    "/temporalGeometry/datetimes",
];
/// In a line with no list of times, a vertex's last coordinate is a time since 1970, and not a height, if it is above
/// this.
const HIGHEST: f64 = 1e8;

pub fn is_feature(item: &Value) -> bool {
    item["type"] == "Feature" || item["temporalGeometry"].is_object()
}

/// Visits each row of a feature. Returns false once the visitor wants no more.
pub fn visit_feature(
    source: &Source<'_>,
    mut feature: Value,
    rows: &mut Rows,
    line: u64,
    visit: Visit<'_>,
) -> Result<bool> {
    let mut take = |pointer: &str| feature.pointer_mut(pointer).map(Value::take).unwrap_or_default();
    let times = TIME_LISTS.map(&mut take).into_iter().find(Value::is_array);
    let geometry =
        ["/temporalGeometry", "/geometry"].map(&mut take).into_iter().find(Value::is_object).unwrap_or_default();
    let properties = take("/properties");
    if !feature["id"].is_null() {
        rows.set("id", &feature["id"]);
    }
    for (key, value) in properties.as_object().into_iter().flatten() {
        // A property that is a list is skipped. It usually has a value for each vertex, and each would become a column.
        if !value.is_array() && key != "coordinateProperties" {
            rows.flatten(value, &mut key.clone());
        }
    }

    let coordinates = &geometry["coordinates"];
    let lines = match geometry["type"].as_str() {
        Some("LineString" | "MovingPoint" | "MultiPoint") => std::slice::from_ref(coordinates),
        Some("MultiLineString") => items(coordinates),
        // A point is one row. Any other shape is one row with no position, which is later left out with a warning.
        kind => {
            set_position(rows, if kind == Some("Point") { items(coordinates) } else { &[] });
            let time = coordinates.get(3).filter(|time| time.is_number());
            rows.header.time = time.map(|time| rows.set("time", time)).or(rows.header.time);
            return rows.visit(line, visit);
        }
    };
    let times = times.as_ref().map(|times| {
        Vec::from_iter(
            items(times).iter().flat_map(|time| time.as_array().map_or(std::slice::from_ref(time), Vec::as_slice)),
        )
    });
    let vertices: usize = lines.iter().map(|line| items(line).len()).sum();
    if let Some(times) = times.as_ref().filter(|times| times.len() != vertices) {
        return Err(source.fault_in(
            &rows.header,
            line,
            format_args!("a line has {vertices} positions and {} times", times.len()),
        ));
    }
    let mut times = times.map(Vec::into_iter);
    rows.set("feature", &(rows.segment + 1).into());
    for vertices in lines {
        rows.segment += 1;
        for vertex in items(vertices) {
            let (position, time) = match (&mut times, items(vertex)) {
                (Some(times), position) => (position, times.next()),
                (None, [position @ .., time]) if position.len() >= 3 || time.as_f64() > Some(HIGHEST) => {
                    (position, Some(time))
                }
                (None, position) => (position, None),
            };
            set_position(rows, position);
            let column = rows.set("time", time.unwrap_or(&Value::Null));
            rows.header.time = time.map(|_| column).or(rows.header.time);
            if !rows.visit(line, visit)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn set_position(rows: &mut Rows, position: &[Value]) {
    rows.set("longitude", position.first().unwrap_or(&Value::Null));
    rows.set("latitude", position.get(1).unwrap_or(&Value::Null));
    // A position with no height leaves any property named `altitude` alone.
    if let Some(height) = position.get(2) {
        rows.set("altitude", height);
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
