//! Tests that the error for an ambiguous table names the flag that decides it.

use super::*;

#[test]
fn a_time_with_no_unit_must_give_possible_speeds() {
    let timed = |start: i64, step: i64| {
        table_text("timestamp,x,y", 30, |row| format!("{},{},0", start + step * i64::from(row), f64::from(row) / 10.0))
    };
    for (text, unit) in
        [(timed(120_000_000, 100_000), "us"), (timed(1_200_000_000, 100_000), "us"), (timed(0, 100), "ms")]
    {
        refused(&text, &[], &["--track time_unit="]);
        assert_eq!(read(text, &[&format!("time_unit={unit}")]).unwrap().length, 29 * SECOND / 10);
    }
    refused("time,x,y\n46174.333333,0,0\n46174.375,1,0\n", &[], &["spreadsheet's days", "--track time_unit="]);
    refused("time,lat,lon\n0,50,8\n0.5,51,8\n1,52,8\n", &[], &["--track time_unit="]);
    assert_eq!(read("time,lat,lon\n46174,50,8\n46175,50.0001,8\n", &[]).unwrap().length, SECOND);
}

#[test]
fn an_unknown_unit_an_open_decimal_mark_and_an_unreadable_column_are_errors() {
    let furlongs = "t,x [furlong],y\n0,0,0\n1,1,0\n";
    refused(furlongs, &[], &["unknown unit `furlong`", "--track unit="]);
    assert!(read(furlongs, &["unit=km"]).is_ok());
    refused("t,x,y\n0,0,0\n1,1 furlong,0\n2,2,0\n", &[], &["t.csv:3", "unknown unit"]);
    let either = "t\tx\ty\n0\t800\t1\n1\t1,255\t1\n";
    refused(either, &[], &["t.csv:3", "`1,255`", "--track decimal="]);
    for (mark, x) in [("point", 1255.0), ("comma", 1.255)] {
        assert_eq!(read(either, &[&format!("decimal={mark}")]).unwrap().objects[0].rows[1].position.x, x);
    }
    refused("t,lat,lon,altitude\n0,50,8,FL350\n1,50,8,FL351\n", &[], &["t.csv:2: column 4 (altitude)"]);
}

#[test]
fn time_that_starts_again_with_nothing_to_say_why_is_an_error() {
    for offset in [0.0, 0.5] {
        let text =
            table_text("t,x,y", 40, |row| format!("{},{row},0", f64::from(row % 20) + offset * f64::from(row / 20)));
        refused(text, &[], &["--track id=", "--track period="]);
    }
}

#[test]
fn heights_that_only_an_aeroplane_in_feet_could_have_are_feet() {
    // At the equator 0.02° in ten seconds is 223 m/s, which a balloon does not reach.
    let flying = |degrees: f64| {
        table_text("t,lat,lon,alt", 9, |row| format!("{},0,{},35000", 10 * row, 9.0 + degrees * f64::from(row)))
    };
    let aeroplane = read(flying(0.02), &[]).unwrap();
    warns(&aeroplane, &["feet", "altitude_unit=m"]);
    let heights = [aeroplane, read(flying(0.001), &[]).unwrap(), read(flying(0.02), &["altitude_unit=m"]).unwrap()];
    assert_eq!(heights.map(|table| table.objects[0].rows[0].position.y), [10_668.0, 35_000.0, 35_000.0]);
}

#[test]
fn the_summary_shows_a_misreading_at_a_glance() {
    let text = table_text("id,t,x,y,z", 62, |row| {
        format!("{},{},{},{},{}", row % 2, 3 * (row / 2), 60 * (row / 2), 40 * (row % 2), 5 * (row % 2))
    });
    let summary = "2 objects, 62 rows, 1.5 min long, 1.8 km by 40 m and 5 m high, usually moving at 20 m/s";
    assert_eq!(read(text, &[]).unwrap().report.summary(), summary);
}
