//! Tests the quirks and faults of each format.

use super::*;

const WALK: &str = "id,time,lon,lat\nvan,1750000000,4,52\nvan,1750000005,4.001,52\nvan,1750000010,4.002,52.001\n";

fn gpx(body: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<gpx>\n{body}</gpx>\n")
}

fn points(element: &str, seconds: std::ops::Range<u32>) -> String {
    let point = |second| {
        let time = format!("<time>2026-01-01T00:00:{second:02}Z</time>");
        format!("<{element} lat=\"50\" lon=\"8.{second:04}\">{time}</{element}>\n")
    };
    seconds.map(point).collect()
}

#[test]
fn utf_16_and_a_header_with_line_breaks_or_a_name_short_read_as_plain_text_does() {
    let utf_16 =
        Vec::from_iter(format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes));
    reads_as(utf_16, CLEAN);
    reads_as("\"Time\n(ms)\",\"X\r\n(cm)\",\"Y\n(cm)\"\n0,50,0\n500,150,0\n", "t,x,y\n0,0.5,0\n0.5,1.5,0\n");
    reads_as("\"t\" \"x\" \"y\"\n\"1\" 0 7 8\n\"2\" 0.5 9 8\n", "t,x,y\n0,7,8\n0.5,9,8\n");
}

#[test]
fn a_quote_that_swallows_rows_is_an_error_where_it_opens_and_a_note_of_two_lines_is_none() {
    let with_notes = |notes: [&str; 5]| table_text("t,x,y,note", 5, |t| format!("{t},{t},0,{}", notes[t as usize]));
    refused(with_notes(["a", "\"big", "c", "d", "e"]), &[], &["t.csv:3: a quote opens"]);
    refused(with_notes(["a", "\"big", "c", "d\"", "e"]), &[], &["t.csv:3: a quote opens"]);
    refused(with_notes(["\"a\nb\"", "", "\"big", "d", "e"]), &[], &["t.csv:5: a quote opens"]);
    reads_as(with_notes(["a", "\"two\nlines, 1\"", "5\" nail", "d", "e"]), &with_notes([""; 5]));
}

#[test]
fn a_file_that_is_cut_off_gives_its_whole_rows_and_a_warning() {
    let whole = table_text("t,x,y", 8, |t| format!("{t},{t}.50,12.25"));
    for rest in ["8,8.50,12.2", "8,8.50,1", "8,8.", "8,8.50,\"12"] {
        warns(&reads_as(format!("{whole}{rest}"), &whole), &["t.csv:10", "1 row", "cut off"]);
    }
    assert_eq!(read(format!("{whole}8,8.50,12.25"), &[]).unwrap().objects[0].rows.len(), 9);

    let items = "{\"t\": 0, \"x\": 0, \"y\": NaN},\n{\"t\": 1, \"x\": 1, \"y\": 0},\n{\"t\": 2, \"x\": 2, \"y\": 0},\n{\"t\": 3, \"x";
    for text in [format!("[{items}"), items.replace(",\n", "\n"), format!("{{\"count\": 4, \"data\": [{items}")] {
        let table = reads_as(text, "t,x,y\n1,1,0\n2,2,0\n");
        assert!(table.report.warnings()[1].starts_with("t.csv:4: left out 1 row"), "{:?}", table.report);
    }
    let track = gpx(&format!("<trk><trkseg>\n{}</trkseg></trk>", points("trkpt", 0..3)));
    let table = read(&track[..track.rfind("</time>").unwrap() + 3], &[]).unwrap();
    assert_eq!(table.objects[0].rows.len(), 2);
    warns(&table, &["t.csv:6", "cut off"]);
}

#[test]
fn each_gpx_track_is_an_object_a_segment_is_a_gap_and_a_route_counts_only_alone() {
    let route = format!("<rte><name>plan</name>\n{}</rte>", points("rtept", 0..3));
    let segments = format!("<trkseg>{}</trkseg><trkseg>{}</trkseg>", points("trkpt", 10..13), points("trkpt", 13..15));
    let track = format!("<trk><name>Ride</name>{segments}</trk>");
    let waypoints = "<wpt lat=\"1\" lon=\"2\"><name>a well</name></wpt>".repeat(50_000);
    let table = read(gpx(&format!("{route}{waypoints}{track}{track}")), &[]).unwrap();
    assert_eq!(Vec::from_iter(table.objects.iter().map(|object| &*object.id)), ["Ride", "Ride 2"]);
    assert_eq!(table.length, 4 * SECOND);
    assert_eq!(
        [1, 3, 5, 7].map(|halves| table.objects[1].interval(halves * SECOND / 2).is_shown),
        [true, true, false, true]
    );
    warns(&table, &["t.csv:4", "3 rows", "route"]);
    assert_eq!(read(gpx(&route), &[]).unwrap().objects[0].id, "plan");
}

#[test]
fn geojson_has_timed_points_trips_and_lines_with_lists_of_times() {
    let positions = ["4, 52", "4.001, 52", "4.002, 52.001"];
    let dates = ["40", "45", "50"].map(|second| format!("\"2025-06-15T15:06:{second}Z\""));
    let feature = |properties: &str, kind: &str, coordinates: &str| {
        let geometry = format!(r#"{{"type": "{kind}", "coordinates": [{coordinates}]}}"#);
        format!(r#"{{"type": "Feature", "properties": {{"id": "van"{properties}}}, "geometry": {geometry}}}"#)
    };
    let line = |end: &dyn Fn(usize) -> String| {
        [0, 1, 2].map(|index| format!("[{}{}]", positions[index], end(index))).join(",")
    };
    let bare = line(&|_| String::new());
    let times = dates.join(",");
    let variants = [
        [0, 1, 2]
            .map(|index| feature(&format!(", \"timestamp\": {}", dates[index]), "Point", positions[index]))
            .join(",\n"),
        feature("", "LineString", &line(&|index| format!(", 0, {}", 1_750_000_000 + 5 * index))),
        feature("", "LineString", &line(&|index| format!(", {}", 1_750_000_000_000 + 5000 * index))),
        feature(&format!(", \"time\": {}, \"coordTimes\": [{times}]", dates[0]), "LineString", &bare),
        feature(&format!(", \"coordTimes\": [[{times}]]"), "MultiLineString", &format!("[{bare}]")),
        feature(&format!(", \"datetimes\": [{times}]"), "LineString", &bare),
        format!(
            r#"{{"id": "van", "temporalGeometry": {{"type": "MovingPoint", "datetimes": [{times}], "coordinates": [{bare}]}}}}"#
        ),
    ];
    for features in variants {
        reads_as(format!(r#"{{"type": "FeatureCollection", "bbox": [4, 52, 5, 53], "features": [{features}]}}"#), WALK);
        reads_as(features, WALK);
    }
    refused(feature(", \"coordTimes\": [1]", "LineString", &bare), &[], &["3 positions and 1 times"]);
    refused(feature("", "LineString", &bare), &[], &["the time"]);
}

#[test]
fn a_format_that_is_not_read_is_named_with_a_way_to_convert_it() {
    let files: [(&[u8], [&str; 2]); 10] = [
        (
            b"$GPRMC,123519,A,4807.038,N,01131.000,E,022.4,084.4,230394,003.1,W*6A\n",
            ["NMEA", "gpsbabel -i nmea -f t.csv"],
        ),
        (b"AXXX001\r\nHFDTE010626\r\nB1101355206343N00006198WA0058700558\r\n", ["IGC", "gpsbabel -i igc"]),
        (b"<?xml version=\"1.0\"?>\n<kml></kml>", ["KML", "gpsbabel -i kml"]),
        (b"\x0e\x10\x00\x00\x00\x00\x00\x00.FIT\x00\x00", ["FIT", "garmin_fit"]),
        (b"PK\x03\x04\x14\x00[Content_Types].xml", ["workbook", "CSV"]),
        (b"#ROSBAG V2.0\n", ["ROS bag", "rostopic"]),
        (b"\x89MCAP0\r\n", ["MCAP", "CSV"]),
        (br#"{"t":{"0":0,"1":1},"x":{"0":0,"1":1},"y":{"0":0,"1":1}}"#, ["pandas", "records"]),
        (br#"{"columns":["t","x","y"],"data":[[0,0,0],[1,1,1]]}"#, ["pandas", "records"]),
        (b"<html><body>Not found</body></html>", ["XML", "not GPX"]),
    ];
    for (file, parts) in files {
        refused(file, &[], &parts);
    }
}
