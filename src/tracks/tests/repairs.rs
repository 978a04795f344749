//! Tests which rows are left out, replaced or respaced, and which must not be.

use super::*;

/// Returns a walk to the east at about a metre a second. `odd` may replace a row's latitude and longitude.
fn walk(odd: impl Fn(i32) -> Option<&'static str>) -> String {
    table_text("time,lat,lon", 40, |t| {
        format!("{},{}", 1_750_000_000 + 5 * t, odd(t).map_or(format!("50,8.{:05}", 7 * t), String::from))
    })
}

fn without_rows(text: &str, left_out: &[usize]) -> String {
    let kept = text.lines().enumerate().filter(|(line, _)| *line == 0 || !left_out.contains(&(line - 1)));
    kept.map(|(_, line)| format!("{line}\n")).collect()
}

#[track_caller]
fn keeps_all(text: &str) {
    let table = read(text, &[]).unwrap();
    assert_eq!((rows(&table).len(), table.report.warnings()), (text.lines().count() - 1, &[][..]));
}

#[test]
fn rows_with_no_fix_and_lone_spikes_are_left_out_with_their_count_and_first_line() {
    let clean = walk(|_| None);
    for (position, left_out) in
        [("91,181", &[7][..]), ("0,0", &[0, 1, 2, 3, 20]), ("50.005,8", &[7, 9, 30]), ("54,11", &[0, 20, 21, 39])]
    {
        let text = walk(|t| left_out.contains(&(t as usize)).then_some(position));
        let table = reads_as(&text, &without_rows(&clean, left_out));
        warns(&table, &[&format!("t.csv:{}: left out {} row", left_out[0] + 2, left_out.len())]);
    }
    let spike = table_text("t,x,y", 20, |t| format!("{t},{},0", if t == 5 { 9999 } else { t }));
    warns(&reads_as(&spike, &without_rows(&spike, &[5])), &["t.csv:7"]);
    assert_eq!(rows(&read(spike, &["strays=keep"]).unwrap()).len(), 20);
}

#[test]
fn with_y_up_a_missing_y_keeps_the_height_and_a_missing_z_leaves_the_row_out() {
    let table = read("t,x,y,z\n0,0,5,1\n1,1,,2\n2,2,6,\n3,3,7,4\n", &["up=y"]).unwrap();
    let positions = Vec::from_iter(rows(&table).into_iter().map(|(_, _, position)| position));
    assert_eq!(positions, [[0, 5000, 1000], [1000, 5000, 2000], [3000, 7000, 4000]]);
}

#[test]
fn rows_from_before_the_clock_was_set_are_left_out() {
    let clean = walk(|_| None);
    for early in
        [&["315964812", "315964817"][..], &["0"; 1], &["946684800", "946684801", "946684802", "946684803", "946684804"]]
    {
        let rows = String::from_iter(early.iter().map(|time| format!("{time},50,8\n")));
        let table = reads_as(clean.replacen('\n', &format!("\n{rows}"), 1), &clean);
        warns(&table, &[&format!("t.csv:2: left out {} row", early.len())]);
    }
}

#[test]
fn a_jump_that_lasts_a_fast_object_a_short_log_and_a_later_session_keep_their_rows() {
    keeps_all(&table_text("t,x,y", 40, |t| format!("{t},{},0", t + 5000 * (t / 20))));
    keeps_all(&walk(|t| (t >= 30).then_some("54,11")));
    keeps_all(&table_text("t,id,x,y", 200, |row| {
        format!("{},{},{},{}", row / 10, row % 10, row / 10 * if row % 10 == 0 { 900 } else { 1 }, row % 10)
    }));
    keeps_all("t,x,y\n0,0,0\n1,1,0\n2,900,0\n3,3,0\n4,4,0\n");
    keeps_all("t,x,y\n0,0,0\n1,1,0\n90000,2,0\n");
    keeps_all(&table_text("time,x,y", 40, |t| format!("{},{t},0", 1_750_000_000 + t + 40_000_000 * (t / 34))));
    // A ball lies nearly still, is kicked at a wall and comes back.
    let kick = |t: i32| f64::from(t % 2) / 100.0 + f64::from((3 - (t - 30).abs()).max(0));
    keeps_all(&table_text("t,x,y", 60, |t| format!("{t},{},0", kick(t))));
    // An animal rests for hours, and is once seen two kilometres off.
    keeps_all(&table_text("time,lat,lon", 40, |t| {
        format!("{},50.0000{},8.0{}", 1_750_000_000 + 3600 * t, t % 3, if t == 9 { 3 } else { 0 })
    }));
    keeps_all(&table_text("t,lat,lon", 20, |t| format!("{t},0,{}", f64::from(t - 10) / 1e4)));
}

#[test]
fn rows_that_share_a_coarse_time_are_spread_over_it_and_a_correction_replaces_its_row() {
    let twin = table_text("t,x,y", 12, |row| format!("{},{},0", 15 * row, 9 * row));
    let coarse = table_text("time,x,y,sats", 12, |row| format!("6/13/2026 8:0{},{},0,{}", row / 4, 9 * row, row % 4));
    warns(&reads_as(coarse, &twin), &["t.csv:3: spread 9 rows"]);
    warns(&reads_as(twin.replace("\n30,", "\n30,70,7\n30,"), &twin), &["t.csv:4: replaced 1 row"]);
    warns(&reads_as(format!("{twin}15,9,0\n"), &twin), &["t.csv:3: left out 1 row"]);
}

#[test]
fn a_path_with_many_rows_for_each_coarse_time_is_still_one_object() {
    let path = |time: fn(i32) -> f64| table_text("t,x,y", 75, |row| format!("{},{},{}", time(row), 3 * row, row % 2));
    let twin = path(|row| f64::from(row) / 25.0);
    warns(&reads_as(path(|row| f64::from(row / 25)), &twin), &["spread 72 rows"]);
}

#[test]
fn a_snapshot_of_scattered_objects_is_not_one_object_with_a_coarse_clock() {
    // Many layouts are tried, since only some happen to put the last object of one time near the first of the next.
    for multiplier in 20..60 {
        let text = table_text("time,id,x,y", 50, |row| {
            format!("{},car{row},{},{}", row / 25, row * row * multiplier % 101, row * row * row % 103)
        });
        refused(&text, &[], &["share their time", "id=COLUMN"]);
        assert_eq!(read(text, &["id=id"]).unwrap().objects.len(), 50);
    }
}

#[test]
fn periods_play_one_after_another() {
    let played = |name: &str, time: fn(i32) -> i32| {
        table_text(&format!("{name},t,id,x,y"), 40, |row| {
            format!("{},{},{},{},{}", row / 20 + 1, time(row), row % 2, row / 2, 9 * (row % 2))
        })
    };
    let twin = played("period", |row| row / 2);
    reads_as(played("period", |row| row % 20 / 2), &twin);
    let given = read(played("leg", |row| row % 20 / 2), &["period=leg"]).unwrap();
    assert_eq!(rows(&given), rows(&read(twin, &[]).unwrap()));
}

#[test]
fn in_a_world_that_wraps_an_object_waits_and_then_jumps() {
    let text = table_text("t,id,x,y", 120, |row| {
        format!("{},{},{},{}", row / 3, row % 3, (row / 3 + 7 * (row % 3)) % 20, row % 3)
    });
    keeps_all(&text);
    let table = read(text, &[]).unwrap();
    let interval = table.objects[0].interval(19 * SECOND + SECOND / 2);
    assert_eq!((interval.is_shown, interval.ends.map(|end| end.position.x)), (true, [19.0; 2]));
    assert!(table.objects[0].glides_to(19) && table.objects[0].glides_to(21));
    assert!(!read(CLEAN, &["max_step=2"]).unwrap().objects[1].glides_to(1));
}

#[test]
fn the_second_that_the_clock_first_shows_is_the_start_and_not_the_next_day() {
    let table = read("time,x,y\n2020-01-01T14:00:00.5,0,0\n2020-01-01T14:00:09.5,1,0\n", &[]).unwrap();
    assert_eq!(table.calendar.find("14:00:00").unwrap().as_secs_f64(), 0.0);
    assert_eq!(table.calendar.find("14:00:02").unwrap().as_secs_f64(), 1.5);
}
