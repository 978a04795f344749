//! Tests the keys that choose what of a table shows, and in what colours.

use super::*;
use crate::color::Color;
use crate::scene::Legend;

const MATCH: &str = "time,id,x,y,team,load\n\
    2020-01-01T13:59:58Z,a,0,0,home,1\n2020-01-01T13:59:59Z,a,1,0,home,10\n2020-01-01T14:00:00Z,a,4,0,home,2\n\
    2020-01-01T13:59:59Z,b,0,5,away,9\n2020-01-01T14:00:00Z,b,1,5,away,\n\
    2020-01-01T14:00:00Z,c,0,9,\"ref, first\",3\n";

/// Returns each row that passes some tests, as its id and its x.
fn passing(tests: &[&str]) -> String {
    let flags = Vec::from_iter(tests.iter().map(|test| format!("where={test}")));
    let table = read(MATCH, &Vec::from_iter(flags.iter().map(String::as_str))).unwrap();
    Vec::from_iter(rows(&table).iter().map(|(id, _, position)| format!("{id}{}", position[0] / 1000))).join(" ")
}

#[test]
fn a_row_must_pass_every_test() {
    for (tests, expected) in [
        (&["team=home"][..], "a0 a1 a4"),
        (&["Team = home,away"], "a0 a1 a4 b0 b1"),
        (&["team!=home,away"], "c0"),
        (&["team=ref, first"], "c0"),
        (&["load>2"], "a1 b0 c0"),
        (&["load>=2", "load<=9.0"], "a4 b0 c0"),
        (&["load="], "b1"),
        (&["time<14:00"], "a0 a1 b0"),
        (&["time>=2020-01-01T14:00:00Z", "id!=b"], "a4 c0"),
        (&["speed>2"], "a1 a4"),
    ] {
        assert_eq!(passing(tests), expected, "{tests:?}");
    }
}

#[test]
fn an_object_does_not_glide_over_rows_that_were_left_out() -> Result<()> {
    let table = read(MATCH, &["where=load<5"])?;
    assert!(table.objects[0].rows.len() == 2 && !table.objects[0].shows_until(1));
    assert_eq!(table.idle.first(), Some(&(0..2 * SECOND)));
    assert!(table.report.summary().ends_with("; `where` keeps 2 objects and 3 rows"));
    Ok(())
}

#[test]
fn a_test_that_cannot_be_put_is_refused() {
    refused(MATCH, &["where=team"], &["`team` is no test"]);
    refused(MATCH, &["where=taem=home"], &["taem", "team"]);
    refused(MATCH, &["where=load>heavy"], &["holds numbers"]);
    refused(MATCH, &["where=time<noon"], &["noon"]);
    refused(MATCH, &["where=team=none"], &["no row passes `team=none`"]);
}

#[test]
fn align_starts_every_object_at_zero() -> Result<()> {
    let times = Vec::from_iter(rows(&read(MATCH, &["align=true"])?).iter().map(|(_, time, _)| *time));
    assert_eq!(times, [0, 1000, 2000, 0, 1000, 0]);
    Ok(())
}

#[test]
fn a_palette_spans_its_range() -> Result<()> {
    let table = read(MATCH, &["color_by=load", "color_range=1,3", "palette=['#ff0000', '#00ff00', '#0000ff']"])?;
    assert_eq!(table.objects[0].colors, [0xff0000, 0x0000ff, 0x00ff00].map(|hex| Color::hex(hex).packed()));
    assert!(matches!(&table.legend, Some(Legend::Bar { title, range: [1.0, 3.0], .. }) if title == "load"));
    // The ends of ColorBrewer's Greys are white and black.
    let table = read(MATCH, &["color_by=load", "color_range=1,3", "palette=greys"])?;
    assert_eq!(table.objects[0].colors[..2], [Color::WHITE.packed(), Color::BLACK.packed()]);
    let table = read("id,t,x,y,team\nball,0,0,0,\n9,0,1,1,home\n", &["id=id", "color_by=team", "palette=red,white"])?;
    assert_eq!(
        Vec::from_iter(table.objects.iter().flat_map(|object| object.color)),
        [Color::hex(0xff0000), Color::WHITE]
    );
    refused(MATCH, &["palette=virdis"], &["viridis"]);
    refused(MATCH, &["color_by=load", "color_range=2,2"], &["color_range"]);
    Ok(())
}

#[test]
fn a_legend_lists_only_what_it_can_tell_apart() -> Result<()> {
    let crowd = |count| read(table_text("id,time,x,y", count, |id| format!("{id},0,{id},0")), &["id=id"]);
    assert!(matches!(crowd(10)?.legend, Some(Legend::Swatches { entries, .. }) if entries.len() == 10));
    assert!(crowd(11)?.legend.is_none());
    let flight = "time,lat,lon,alt [ft]\n0,0,0,100\n60,0,0.1,900\n";
    assert!(
        matches!(read(flight, &["color_by=speed"])?.legend, Some(Legend::Swatches { title, .. }) if title == "speed, m/s")
    );
    assert!(
        matches!(read(flight, &["color_by=altitude"])?.legend, Some(Legend::Bar { title, .. }) if title.contains("ft"))
    );
    Ok(())
}

#[test]
fn a_plot_has_a_number_for_each_row() -> Result<()> {
    let table = read(MATCH, &["plot=speed", "plot=load"])?;
    assert_eq!(table.plots, ["speed, m/s", "load"]);
    let values = Vec::from_iter(table.objects[0].plotted.iter().map(|series| &series.values[..]));
    assert_eq!(values, [[1.0, 3.0, 3.0], [1.0, 10.0, 2.0]]);
    refused(MATCH, &["plot=team"], &["plot", "team"]);
    Ok(())
}

#[test]
fn a_heading_is_from_local_north() -> Result<()> {
    // The object goes due north, 1,000 km east of the origin, where the map's north is about 9° out.
    let text = "time,lat,lon,heading\n0,45,12.7,0\n9,45.001,12.7,0\n";
    let table = read(text, &["origin=45,0", "heading=heading", "angle_unit=deg"])?;
    let rows = &table.objects[0].rows;
    let travel = (rows[1].position - rows[0].position).normalize();
    assert!(travel.angle_between(Vec3::NEG_Z) > 8_f32.to_radians());
    assert!(travel.angle_between(rows[0].pose().rotation * Vec3::Z) < 0.2_f32.to_radians());
    Ok(())
}
