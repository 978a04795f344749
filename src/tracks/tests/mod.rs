//! Tests what is read from tables as people save them.

mod devices;
mod dialects;
mod doubts;
mod formats;
#[cfg(feature = "parquet")]
mod parquet;
mod repairs;
mod roles;
mod showing;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::Result;
use crate::files::Files;
use crate::load::{assigned_keys, tracks_of};
use crate::scene::{SECOND, Table};

fn read(bytes: impl Into<Vec<u8>>, flags: &[&str]) -> Result<Table> {
    let mut files = Files::disk();
    files.add(Path::new("t.csv"), bytes.into());
    let keys = tracks_of(&assigned_keys(&Vec::from_iter(flags.iter().map(|flag| flag.to_string())))?)?.file("t.csv");
    super::read(&files, &keys)?.show(&keys, None)
}

/// Returns each row's id, its time in milliseconds, and its world position in millimetres.
fn rows(table: &Table) -> Vec<(&str, i64, [i32; 3])> {
    let rows = table.objects.iter().flat_map(|object| object.rows.iter().map(move |row| (&*object.id, row)));
    rows.map(|(id, row)| (id, row.time / 1_000_000, (row.position * 1e3).round().as_ivec3().into())).collect()
}

/// Asserts that a table puts its objects where a plain twin does, and that its printed guesses read it alike.
#[track_caller]
fn reads_as(text: impl AsRef<[u8]>, twin: &str) -> Table {
    let table = read(text.as_ref(), &[]).unwrap();
    assert_eq!(rows(&table), rows(&read(twin, &[]).unwrap()));
    let guesses = Vec::from_iter(table.report.guesses().iter().map(String::as_str));
    assert_eq!(rows(&read(text.as_ref(), &guesses).unwrap()), rows(&table), "{guesses:?}");
    table
}

/// Asserts that there is one warning, and that it contains these parts.
#[track_caller]
fn warns(table: &Table, parts: &[&str]) {
    let warnings = table.report.warnings();
    assert!(
        warnings.len() == 1 && parts.iter().all(|part| warnings[0].contains(part)),
        "{parts:?} are not in {warnings:?}"
    );
}

/// Returns a table's text, which is a header and a line for each number below `count`.
fn table_text(header: &str, count: i32, line: impl Fn(i32) -> String) -> String {
    String::from_iter([header.to_owned()].into_iter().chain((0..count).map(line)).map(|line| line + "\n"))
}

/// Asserts that a table is refused with a short message that contains these parts.
#[track_caller]
fn refused(text: impl AsRef<[u8]>, flags: &[&str], parts: &[&str]) {
    let message = read(text.as_ref(), flags).unwrap_err().to_string();
    assert!(message.len() < 500, "{message}");
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}

const CLEAN: &str = "id,time,x,y\n7,0,1.5,2.25\n7,0.5,2.5,2.25\n10,0,-1,0\n10,2,-1,4\n";

#[test]
fn one_table_saved_in_many_ways_reads_alike() -> Result<()> {
    let expected = [
        ("7", 0, [1500, 0, -2250]),
        ("7", 500, [2500, 0, -2250]),
        ("10", 0, [-1000, 0, 0]),
        ("10", 2000, [-1000, 0, -4000]),
    ];
    let timed = |times: [&str; 3]| {
        format!("id,time,x,y\n7,{},1.5,2.25\n7,{},2.5,2.25\n10,{0},-1,0\n10,{},-1,4\n", times[0], times[1], times[2])
    };
    let objects =
        [(7, 0.0, 1.5, 2.25), (7, 0.5, 2.5, 2.25), (10, 0.0, -1.0, 0.0), (10, 2.0, -1.0, 4.0)].map(|(id, t, x, y)| {
            format!(r#"{{"agent": {id}, "t": {t}, "position": {{"x": {x}, "y": {y}}}, "velocity": {{"x": 9}}}}"#)
        });
    let variants = [
        CLEAN.to_owned(),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', ", ").replace('\n', "\r\n\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        format!("\u{feff}{}", CLEAN.trim_end().to_uppercase()),
        format!("Run 3 of 5, 2024\n\n# made by a logger\n{CLEAN},,,\n{CLEAN}"),
        format!("Trial 12;;;\n{}", CLEAN.replace(',', ";")),
        format!("# {}", CLEAN.replace(',', " ")),
        "\"ID\",\"Time\",\"X\",\"Y\"\n\"10\",2,\"-1\",4\n7,0.5,9,9\n10,0,-1,0\n7,0,\"1,5\",2.25\n7,0.5,2.5,2.25\n7,1,,\n7,2,NaN,1\n".into(),
        "id,time,x,y\n-,ms,cm,[cm]\n7,0,150,225\n7,500,250,225\n10,0,-100,0\n10,2000,-100,400\n".into(),
        "row,trackId,t [ms],p_x [mm],y/mm,v_x\n1,7,0,1500,2250,1\n2,7,500,2500,2250,1\n3,10,0,-1000,0,1\n4,10,2000,-1000,4000,1\n".into(),
        "# framerate: 2 fps\n#ID frame x/m y/m\n7 4 1.5 2.25\n7 5 2.5 2.25\n10 4 -1 0\n10 8 -1 4\n".into(),
        CLEAN.replace("id,time,x,y\n", ""),
        timed(["1533132000", "1533132000.5", "1533132002"]),
        timed(["1533132000000", "1533132000500", "1.533132002e12"]),
        timed(["1533132000000000000", "1533132000500000000", "1533132002000000000"]),
        timed(["2018-08-01T14:00:00Z", "2018-08-01 16:00:00.5+02:00", "2018-08-01T09:00:02-0500"]),
        timed(["12/08/2018 23:59:58", "12/08/2018 23:59:58.5", "13/08/2018 00:00:00"]),
        timed(["8/12/2018 11:59:58 PM", "8/12/2018 11:59:58.5 PM", "8/13/2018 12:00:00 AM"]),
        timed(["9:00:00", "9:00:00.5", "9:00:02"]),
        timed(["2018-08-01,23:59:58", "2018-08-01,23:59:58.5", "2018-08-02,00:00:00"]).replace("time", "date,time"),
        objects.join("\n"),
        format!("[\n{}\n]", objects.join(",\n")),
    ];
    for text in variants {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed.write_all(text.as_bytes()).unwrap();
        for bytes in [text.clone().into_bytes(), packed.finish().unwrap()] {
            assert_eq!(
                rows(&read(bytes, &[]).unwrap_or_else(|error| panic!("{error} for {text}"))),
                expected,
                "{text}"
            );
        }
    }
    Ok(())
}

#[test]
fn what_is_ambiguous_names_its_flag_and_a_bad_cell_its_place() -> Result<()> {
    let dates = "time,x,y\n01/02/2020 10:00,0,0\n01/03/2020 10:00,1,0\n";
    refused(dates, &[], &["day or its month", "time_format=%d/%m/%Y %H:%M"]);
    assert_eq!(read(dates, &["time_format=%m/%d/%Y %H:%M"])?.length, 86_400 * SECOND);
    refused(CLEAN.replace("time", "Frame"), &[], &["--track rate="]);
    refused("time,x,y\n0,1,1\n0,2,2\n1,3,3\n1,4,4\n", &[], &["--track id="]);
    refused("a,b,c\n1,2,3\n", &[], &["--track time=", "a, b, c"]);
    refused(CLEAN, &["x=xx"], &["x: unknown column `xx`"]);
    refused(CLEAN, &["trial=2"], &["--track trial=2", "did you mean `trail`"]);
    refused(
        format!("title\r\n{}\r\n7,3,abc,1", CLEAN.replace('\n', "\r\n")),
        &[],
        &["t.csv:8: column 3 (x): `abc` is not a number"],
    );
    refused(format!("{CLEAN}7,soon,1,1"), &[], &["t.csv:6: column 2 (time): `soon`"]);
    refused(format!("{CLEAN}7,3,1,5,2,5"), &[], &["t.csv:6", "6 cells"]);
    refused("t,lat,lon\n0,91,0\n", &[], &["t.csv:2: column 2 (lat)", "±90"]);
    refused(format!("{CLEAN}7,\"{}", "3".repeat(2 << 20)), &[], &["1 MiB"]);
    refused("{\"set\": {}}", &[], &["--feed"]);
    refused("", &[], &["t.csv"]);
    Ok(())
}

#[test]
fn degrees_become_metres_on_the_ellipsoid_and_cross_the_180th_meridian() -> Result<()> {
    // At 60° a degree of latitude is 111,412 m, and one of longitude 55,800 m.
    let gpx = r#"<?xml version="1.0"?><gpx><metadata><time>2001-01-01T00:00:00Z</time></metadata><trk><name>A &amp; B</name><trkseg>
        <trkpt lat="59.999" lon="179.999"><ele>5</ele><time>2020-01-01T00:00:00Z</time></trkpt>
        <trkpt lat="60.001" lon="-179.999"><time>2020-01-01T00:00:09Z</time></trkpt></trkseg></trk></gpx>"#;
    let table = read(gpx, &[])?;
    let object = &table.objects[0];
    let expected = [Vec3::new(-55.8, 5.0, 111.412), Vec3::new(55.8, 5.0, -111.412)];
    assert!(
        object.id == "A & B"
            && object.rows.iter().zip(expected).all(|(row, expected)| row.position.distance(expected) < 0.01),
        "{object:?}"
    );
    let named_x = read("t,X,Y\n0,10.0001,60\n1,10.0011,60\n", &["origin=60,10.0001"])?;
    assert!(named_x.objects[0].rows[1].position.distance(55.8 * Vec3::X) < 0.01);
    Ok(())
}

#[test]
fn eastings_in_the_millions_keep_their_millimetres() -> Result<()> {
    let table = read("t,easting,northing\n0,458000.001,5429000.002\n1,458000.003,5429000.001\n", &[])?;
    assert_eq!(
        (table.offset, rows(&table)),
        (Vec3::new(458e3, 0.0, -5429e3), vec![("1", 0, [1, 0, -2]), ("1", 1000, [3, 0, -1])])
    );
    Ok(())
}

#[test]
fn a_quaternion_goes_by_its_names_and_turns_with_the_axes() -> Result<()> {
    let table = read("t,x,y,z,qw,qx,qy,qz\n0,0,0,0,0.7071,0,0,0.7071\n", &[])?;
    assert!((table.objects[0].rows[0].pose().rotation * Vec3::Z).distance(Vec3::NEG_Z) < 1e-3);
    Ok(())
}

#[test]
fn the_clock_and_at_are_in_the_tables_own_offset() -> Result<()> {
    let calendar = read("time,x,y\n2018-08-01T23:00:00+02:00,0,0\n2018-08-02T05:00:00+02:00,1,0\n", &[])?.calendar;
    assert_eq!(calendar.text(Duration::from_secs(3601)), "2018-08-02 00:00:01 UTC+02");
    for text in ["1:30", "01:30:00", "2018-08-02T01:30:00", "2018-08-01T23:30Z"] {
        assert_eq!(calendar.find(text)?, Duration::from_secs(9000), "{text}");
    }
    assert!(calendar.find("2018-08-01T22:00").unwrap_err().to_string().contains("starts later"));
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_table_is_read_or_refused(edits in prop::collection::vec((0..CLEAN.len(), 0..16_usize), 1..5), flag in 0..4_usize) {
        let pieces = ["", "\"", ",", ";", "\n", "#", "é", "-", "1e308", "9223372036854775807", "inf", ":", "/", "{", "<", " "];
        let mut text = CLEAN.as_bytes().to_vec();
        for (at, piece) in edits {
            let at = at.min(text.len() - 1);
            text.splice(at..=at, pieces[piece].bytes());
        }
        if let Ok(table) = read(text, &[["color_by=speed", "color_by=x", "rate=1e-6", "latitude=3"][flag]]) {
            prop_assert!(table.objects.iter().flat_map(|object| &*object.rows).all(|row| row.position.is_finite() && row.time >= 0));
        }
    }
}
