//! Reads the points of a GPX file's tracks. If a file has no track, its routes are read, or else its waypoints.

use std::collections::HashMap;
use std::io::{BufReader, Read};

use csv::StringRecord;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::BUFFER_BYTES;
use super::unread::NOT_A_TABLE;
use crate::limits::{TABLE_ITEM_BYTES, TABLE_OBJECTS};
use crate::tracks::source::{Header, Record, Row, Source, Unvisited, Visit};
use crate::{Error, Result};

const COLUMNS: [&str; 5] = ["id", "time", "latitude", "longitude", "elevation"];
const ID: usize = 0;
const TIME: usize = 1;
const LATITUDE: usize = 2;
const LONGITUDE: usize = 3;
const ELEVATION: usize = 4;

pub fn read(source: &Source<'_>, visit: Visit<'_>) -> Result<Unvisited> {
    let mut unvisited = Unvisited::default();
    for point_name in ["trkpt", "rtept", "wpt"] {
        let mut walk = Walk { point_name, ..Walk::default() };
        walk.read(source, visit)?;
        unvisited = walk.unvisited;
        if walk.points > 0 {
            break;
        }
    }
    Ok(unvisited)
}

/// The state of one pass over the file, which looks for one kind of point.
#[derive(Default)]
struct Walk {
    point_name: &'static str,
    cells: [String; 5],
    depth: usize,
    /// The depth of the open track or route.
    track: Option<usize>,
    /// The depth of the open point.
    point: Option<usize>,
    /// The index of the cell to which text is added.
    open_cell: Option<usize>,
    line: u64,
    point_line: u64,
    points: u64,
    tracks: u32,
    segment: u32,
    /// Whether the open track has been given a unique name.
    is_named: bool,
    /// How many tracks have had each name.
    namesakes: HashMap<String, u32>,
    unvisited: Unvisited,
}

impl Walk {
    fn read(&mut self, source: &Source<'_>, visit: Visit<'_>) -> Result<()> {
        let header = Header {
            names: COLUMNS.map(String::from).into(),
            units: ["", "", "deg", "deg", "m"].map(String::from).into(),
            id: Some(ID),
            ..Header::default()
        };
        let mut reader = Reader::from_reader(BufReader::with_capacity(BUFFER_BYTES, source.text()?).take(0));
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        self.line = 1;
        self.cells[ID] = "1".to_owned();
        loop {
            self.line += buffer.iter().filter(|&&byte| byte == b'\n').count() as u64;
            buffer.clear();
            reader.get_mut().set_limit(TABLE_ITEM_BYTES as u64);
            let event = reader.read_event_into(&mut buffer);
            if reader.get_ref().limit() == 0 {
                return Err(source
                    .fault_at(self.line, format_args!("an element may have {} MiB at most", TABLE_ITEM_BYTES >> 20)));
            }
            match event {
                Ok(Event::Start(element)) if self.depth == 0 && element.local_name().as_ref() != b"gpx" => {
                    return Err(source.fault(format_args!("it is XML, but not GPX. So {NOT_A_TABLE}")));
                }
                Ok(Event::Start(element)) => self.open(&element),
                Ok(Event::Text(text)) => self.add_text(&String::from_utf8_lossy(&text)),
                Ok(Event::CData(text)) => self.add_text(&String::from_utf8_lossy(&text)),
                Ok(Event::GeneralRef(name)) => {
                    let reference = format!("&{};", String::from_utf8_lossy(&name));
                    self.add_text(&quick_xml::escape::unescape(&reference).unwrap_or_default());
                }
                Ok(Event::End(_)) => {
                    if self.close() && !self.visit_point(&header, visit)? {
                        return Ok(());
                    }
                }
                Ok(Event::Eof) if self.depth == 0 => return Ok(()),
                // The parser reports a syntax error when the file ends inside a tag, so both cases mean that the file
                // is cut off.
                Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => {
                    self.unvisited.cut_off = Some(if self.point.is_some() { self.point_line } else { self.line });
                    return Ok(());
                }
                Ok(_) => {}
                Err(error) => return Err(source.fault_at(self.line, format_args!("this is not GPX: {error}"))),
            }
        }
    }

    fn open(&mut self, element: &BytesStart<'_>) {
        let is_in_track = self.track == Some(self.depth);
        let is_in_point = self.point == Some(self.depth);
        self.depth += 1;
        match element.local_name().as_ref() {
            name if name == self.point_name.as_bytes() => {
                self.point = Some(self.depth);
                self.point_line = self.line;
                self.cells[LATITUDE] = attribute(element, "lat");
                self.cells[LONGITUDE] = attribute(element, "lon");
                self.cells[TIME].clear();
                self.cells[ELEVATION].clear();
            }
            name @ (b"trk" | b"rte") if self.point_name.as_bytes().starts_with(name) => {
                self.track = Some(self.depth);
                self.tracks += 1;
                self.is_named = false;
                self.cells[ID].clear();
            }
            b"rtept" => self.unvisited.planned.add(self.line),
            b"trkseg" => self.segment += 1,
            b"name" if is_in_track && !self.is_named => self.open_cell = Some(ID),
            b"time" if is_in_point => self.open_cell = Some(TIME),
            b"ele" if is_in_point => self.open_cell = Some(ELEVATION),
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        if let Some(cell) = self.open_cell {
            self.cells[cell] += text;
        }
    }

    /// Closes an element, and returns whether it was a point.
    fn close(&mut self) -> bool {
        let depth = self.depth;
        self.depth = depth.saturating_sub(1);
        self.open_cell = None;
        self.track.take_if(|track| *track == depth);
        self.point.take_if(|point| *point == depth).is_some()
    }

    fn visit_point(&mut self, header: &Header, visit: Visit<'_>) -> Result<bool> {
        if !std::mem::replace(&mut self.is_named, true) {
            self.name_track()?;
        }
        self.points += 1;
        let cells = StringRecord::from_iter(&self.cells);
        visit(&Record { segment: self.segment, ..Record::new(header, Row::Texts(&cells), self.point_line) })
    }

    /// Gives the open track a unique name. A track with no name takes its number, and the second track of one name gets
    /// a 2 after it.
    fn name_track(&mut self) -> Result<()> {
        Error::check_count(self.namesakes.len(), TABLE_OBJECTS, "objects")?;
        let own = self.cells[ID].trim();
        let base = if own.is_empty() { self.tracks.max(1).to_string() } else { own.to_owned() };
        let mut name = base.clone();
        while self.namesakes.contains_key(&name) {
            let count = self.namesakes.entry(base.clone()).or_default();
            *count += 1;
            name = format!("{base} {count}");
        }
        self.namesakes.insert(name.clone(), 1);
        self.cells[ID] = name;
        Ok(())
    }
}

fn attribute(element: &BytesStart<'_>, name: &str) -> String {
    let value = element.try_get_attribute(name).ok().flatten();
    value.and_then(|value| Some(value.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())).unwrap_or_default()
}
