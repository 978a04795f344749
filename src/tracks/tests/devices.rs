//! Tests tables in the shapes that loggers and public datasets write. All values are invented.

use super::*;

const START: i32 = 1_780_000_000;

fn latitude(row: i32) -> String {
    format!("{:.5}", 39.9 + f64::from(row) * 1e-4 + 1e-5)
}

fn longitude(row: i32) -> String {
    format!("{:.5}", 116.3 + f64::from(row) * 2e-4 + 1e-5)
}

/// Returns a drive of 30 rows, each of which `line` writes from its time, latitude and longitude.
fn drive(header: &str, line: impl Fn(i32, String, String) -> String) -> String {
    table_text(header, 30, |row| line(START + row, latitude(row), longitude(row)))
}

fn plain_drive() -> String {
    drive("time,lat,lon", |time, lat, lon| format!("{time},{lat},{lon}"))
}

#[test]
fn a_point_of_reference_is_neither_the_position_nor_an_object() {
    let with_home = drive("time,HOME.latitude,HOME.longitude,OSD.latitude,OSD.longitude", |time, lat, lon| {
        format!("{time},39.9,116.3,{lat},{lon}")
    });
    reads_as(with_home, &plain_drive());
    let local = table_text("t,ref_lat,ref_lon,x,y,xy_valid", 9, |row| format!("{row},48.1,11.5,{row},2,1"));
    let table = reads_as(local, &table_text("t,x,y", 9, |row| format!("{row},{row},2")));
    assert!(table.report.guesses().contains(&"id=none".to_owned()));
}

#[test]
fn a_summary_or_a_third_line_of_headings_is_no_row() {
    let rest = |time, lat, lon| format!("{time},{lat},{lon}");
    for header in [
        "Pilot,Start Latitude,Start Longitude,Start Time,Hours\nA,40.0,116.1,1780000000,0.5\nTime,Latitude,Longitude",
        "Trajectory\n0,2,255,My Track,0\n0\ntime,lat,lon",
        "time,latitude,longitude\nunix time,deg,deg\n100: gps,100: gps,100: gps",
    ] {
        reads_as(drive(header, rest), &plain_drive());
    }
}

#[test]
fn a_name_over_two_columns_is_an_object_of_a_wide_table() {
    let line = |row: i32| format!("{row},{row},1,{row},2,{row},3");
    let paired = table_text(",Home,,Home,,,\n,7,,9,,,\nTime [s],A,,B,,Ball,", 9, line);
    reads_as(paired, &table_text("t,A_x,A_y,B_x,B_y,Ball_x,Ball_y", 9, line));
}

#[test]
fn a_position_may_be_one_cell_or_have_its_letters_in_its_name() {
    for text in [
        drive("Timestamp,Position,Altitude", |time, lat, lon| format!("{time},\"{lat},{lon}\",0")),
        drive("time,speed,geometry", |time, lat, lon| format!("{time},3,POINT ({lon} {lat})")),
        drive("time,LATITUDE N/S,LONGITUDE E/W", |time, lat, lon| format!("{time},{lat}N,{lon}E")),
    ] {
        reads_as(text, &plain_drive());
    }
}

#[test]
fn columns_with_no_header_are_judged_by_their_values() {
    reads_as(drive("", |time, lat, lon| format!("{lat} {lon} {time}")), &plain_drive());
    reads_as(drive("", |time, lat, lon| format!("{time},{lon},{lat}")), &plain_drive());
    let with_heading = table_text("", 64, |row| format!("{row}.5,{row}.25,1.5,{:.2}", f64::from(row) / 10.0 - 3.15));
    reads_as(with_heading, &table_text("t,x,y", 64, |row| format!("{row}.5,{row}.25,1.5")));
    let millimetres = table_text("", 30, |row| format!("{row}.5,{},{},1.7,1.25,0.4", row * 900, row * -300));
    refused(millimetres, &[], &["--track x=COLUMN"]);
}

#[test]
fn a_fix_that_is_repeated_until_the_next_moves_evenly_and_a_stop_stays_one() {
    let log = |fix_of: fn(i32) -> i32| {
        table_text("time [ms],lat,lon", 101, |row| format!("{},{},116.3", row * 100, latitude(fix_of(row))))
    };
    let table = reads_as(log(|row| row / 10 * 10), &log(|row| row));
    warns(&table, &["t.csv:3:", "moved 90 rows"]);
    assert!(read(log(|row| row.min(40) + row.max(60)), &[]).unwrap().report.warnings().is_empty());
}

#[test]
fn a_clock_that_counts_down_is_negated_and_a_date_cannot_be() {
    let table = read("left,x,y\n10,0,0\n9,1,0\n7,3,0\n", &["time=-left"]).unwrap();
    assert_eq!(rows(&table), [("1", 0, [0; 3]), ("1", 1000, [1000, 0, 0]), ("1", 3000, [3000, 0, 0])]);
    refused("t,x,y\n2026-06-01,0,0\n2026-06-02,1,0\n", &["time=-t"], &["counts down"]);
}

#[test]
fn a_heading_that_is_always_zero_was_not_logged() {
    let table = read(table_text("t,x,y,heading", 9, |row| format!("{row},{row},0,0")), &[]).unwrap();
    assert!((table.objects[0].rows[4].pose().rotation * Vec3::Z).abs_diff_eq(Vec3::X, 1e-3));
}
