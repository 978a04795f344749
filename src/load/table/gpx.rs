//! The points of a GPX file's tracks.

use std::io::{BufReader, Read};

use csv::StringRecord;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::source::{Header, Record, Source, Visit};
use crate::Result;

const COLUMNS: [&str; 5] = ["id", "time", "latitude", "longitude", "elevation"];
const ID: usize = 0;
const TIME: usize = 1;
const LATITUDE: usize = 2;
const LONGITUDE: usize = 3;
const ELEVATION: usize = 4;

pub fn read(source: &Source<'_>, whole: impl Read, visit: Visit<'_>) -> Result<()> {
    let header = Header { names: COLUMNS.map(String::from).into(), counts_items: true, ..Header::default() };
    let (mut reader, mut buffer) = (Reader::from_reader(BufReader::new(whole)), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    let mut cells: [String; 5] = Default::default();
    // The depths of the open track and point, and the cell that text goes to.
    let (mut depth, mut track, mut point, mut cell) = (0, None, None, None);
    let (mut tracks, mut points) = (0, 0);
    loop {
        buffer.clear();
        let fault =
            |cause: &dyn std::fmt::Display| source.fault(0, format_args!("not GPX, after {points} points: {cause}"));
        match reader.read_event_into(&mut buffer).map_err(|error| fault(&error))? {
            Event::Start(element) => {
                depth += 1;
                let (in_track, in_point) = (track == Some(depth - 1), point == Some(depth - 1));
                match element.local_name().as_ref() {
                    b"trk" | b"rte" => (track, tracks, cells[ID]) = (Some(depth), tracks + 1, (tracks + 1).to_string()),
                    b"trkpt" | b"rtept" => {
                        (point, cells[LATITUDE], cells[LONGITUDE]) =
                            (Some(depth), attribute(&element, "lat"), attribute(&element, "lon"));
                        [TIME, ELEVATION].into_iter().for_each(|column| cells[column].clear());
                    }
                    b"name" if in_track => (cell, cells[ID]) = (Some(ID), String::new()),
                    b"time" if in_point => cell = Some(TIME),
                    b"ele" if in_point => cell = Some(ELEVATION),
                    _ => {}
                }
            }
            Event::Text(text) if let Some(cell) = cell => cells[cell] += &String::from_utf8_lossy(&text),
            Event::CData(text) if let Some(cell) = cell => cells[cell] += &String::from_utf8_lossy(&text),
            Event::GeneralRef(name) if let Some(cell) = cell => {
                cells[cell] +=
                    &quick_xml::escape::unescape(&format!("&{};", String::from_utf8_lossy(&name))).unwrap_or_default();
            }
            Event::End(_) => {
                (cell, track) = (None, track.filter(|&track| track != depth));
                if point.take_if(|point| *point == depth).is_some() {
                    points += 1;
                    if !visit(&Record { header: &header, cells: &StringRecord::from_iter(&cells), number: points })? {
                        return Ok(());
                    }
                }
                depth -= 1;
            }
            Event::Eof if depth > 0 => return Err(fault(&"the file is cut off")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn attribute(element: &BytesStart<'_>, name: &str) -> String {
    let value = element.try_get_attribute(name).ok().flatten();
    value.and_then(|value| Some(value.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())).unwrap_or_default()
}
