//! Recognises formats that are not read, and says how to convert each.

use std::path::Path;

use crate::terminal::quoted;

pub const NOT_A_TABLE: &str =
    "it is not a scene (.toml), a model (.gltf, .glb) or a table of times and positions; a script takes --script";

/// Each format's magic number, its description, and advice on converting it. `FILE` stands for the file's name.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"\xd0\xcf\x11\xe0", "an Excel workbook", SAVE_AS_CSV),
    (b"#ROSBAG", "a ROS bag", "export a topic with `rostopic echo -p -b FILE /TOPIC > log.csv`"),
    (b"\x89MCAP", "an MCAP recording", "export a topic as CSV, as Foxglove and PlotJuggler can"),
    (b"SQLite format 3", "an SQLite database, such as a ROS 2 bag or a GeoPackage", "export its rows as CSV"),
    (b"ARROW1", "an Arrow or Feather file", "save it as Parquet, as with pandas' `to_parquet`"),
    (b"\x89HDF", "an HDF5 or NetCDF file", "save its rows as Parquet or CSV"),
    (b"ULog\x01", "a PX4 ULog", "convert it with `ulog2csv FILE`"),
    (b"PAR1", "a gzipped Parquet file", UNPACK),
    (b"\x28\xb5\x2f\xfd", "packed with Zstandard", UNPACK),
    (b"\xfd7zXZ", "packed with xz", UNPACK),
    (b"BZh9", "packed with bzip2", UNPACK),
];
const SAVE_AS_CSV: &str = "save the sheet as CSV";
const UNPACK: &str = "unpack it first";

/// Returns what a file is and what to do with it, if its first bytes show that it is not a readable table.
pub fn advice(head: &[u8], path: &Path) -> Option<String> {
    let Some((format, conversion)) = identify(head) else {
        // A logger that loses power may leave zeros at the end of good text.
        let is_binary = head.split(|&byte| byte == 0).skip(1).any(|rest| !rest.is_empty());
        return is_binary.then(|| format!("it has zero bytes, which text does not, so {NOT_A_TABLE}"));
    };
    Some(format!("it is {format}, which inbetween does not read; {}", conversion.replace("FILE", &quoted(path))))
}

fn identify(head: &[u8]) -> Option<(&'static str, String)> {
    let start = &head[..head.len().min(4096)];
    let has = |text: &str| start.windows(text.len()).any(|window| window == text.as_bytes());
    let lines = || start.split(|&byte| byte == b'\n');
    let by_gpsbabel = |format: &str| format!("convert it with `gpsbabel -i {format} -f FILE -o gpx -F log.gpx`");
    let is_xml = start.trim_ascii_start().starts_with(b"<");
    let is_zip = start.starts_with(b"PK\x03\x04");
    Some(match SIGNATURES.iter().find(|(signature, ..)| start.starts_with(signature)) {
        Some(&(_, format, conversion)) => (format, conversion.to_owned()),
        None if is_zip && has(".kml") => {
            ("a KMZ archive of KML", "unzip it, and convert its KML to GPX with gpsbabel".into())
        }
        None if is_zip && ["[Content_Types]", "xl/", "docProps/", "_rels/", "opendocument"].into_iter().any(has) => {
            ("a spreadsheet's workbook", SAVE_AS_CSV.into())
        }
        None if is_zip => ("a ZIP archive", UNPACK.into()),
        None if start.get(8..12) == Some(b".FIT") => ("a FIT activity", by_gpsbabel("garmin_fit")),
        None if is_xml && has("<kml") => ("KML", by_gpsbabel("kml")),
        None if is_xml && has("<TrainingCenterDatabase") => ("a TCX activity", by_gpsbabel("gtrnctr")),
        None if is_xml && has("<fcd-export") => ("SUMO's XML", "convert it with SUMO's `xml2csv.py FILE`".into()),
        None if lines().take(3).any(|line| line.starts_with(b"!AIVD")) => {
            ("raw AIS in NMEA sentences", "decode it to JSON with `gpsdecode < FILE`".into())
        }
        None if lines().take(3).any(is_nmea_sentence) => ("an NMEA log", by_gpsbabel("nmea")),
        None if start.starts_with(b"A") && has("\nHFDTE") => ("an IGC flight log", by_gpsbabel("igc")),
        None => return None,
    })
}

/// Returns whether a line starts like `$GPRMC,`.
fn is_nmea_sentence(line: &[u8]) -> bool {
    matches!(line, [b'$', b'G' | b'P' | b'B', name @ .., ] if name.get(4) == Some(&b',') && name[..4].iter().all(u8::is_ascii_uppercase))
}
