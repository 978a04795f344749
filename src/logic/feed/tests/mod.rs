//! Tests of what a feed's lines do to the world.

mod damage;
mod reading;

use glam::Vec3;

use crate::Result;
use crate::logic::tests::harness::{Harness, assert_says};

const SCENE: &str = r#"
node = [
    { name = "ball", mesh = "cube" },
    { name = "near" },
    { name = "far", position = [100, 0, 0] },
    { name = "first", camera = {} },
    { name = "second", camera = {} },
    { name = "lamp", light = { intensity = 0, range = 7 } },
]"#;

fn fed(feed: impl AsRef<[u8]>) -> Harness {
    Harness::of(SCENE, feed, "").unwrap()
}

#[test]
fn line_n_makes_tick_n_and_the_world_carries_on_after_the_last() -> Result<()> {
    let mut run =
        fed("{\"set\": {\"ball\": {\"position\": [1, 0, 0]}}}\n{}\n{\"set\": {\"ball\": {\"velocity\": [0, 10, 0]}}}");
    assert_eq!(run.simulation.feed().unwrap().ticks()?, Some(3));
    run.show(0.25)?.assert_at("ball", [0.25, 0.0, 0.0]);
    run.show(3.0)?.assert_at("ball", Vec3::X);
    assert!(!run.simulation.feed().unwrap().has_next()?);
    run.show(5.0)?.assert_at("ball", [1.0, 2.0, 0.0]);
    Ok(())
}

#[test]
fn keys_apply_in_their_own_order_whatever_the_order_written() -> Result<()> {
    let mut run = fed(concat!(
        r#"{"set": {"new": {"position": [5, 0, 0]}}, "spawn": [{"name": "new", "parent": "later", "material": "red"},"#,
        r##"{"name": "later"}], "materials": {"red": {"color": "#F00000"}}}"##,
    ));
    assert!(run.show(0.9)?.node("new").is_none());
    run.show(1.0)?.assert_at("new", [5.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn entries_apply_in_the_order_written_and_a_repeated_key_loses_none() -> Result<()> {
    let mut run =
        fed(r#"{"set": {"near": {"name": "zed"}, "zed": {"name": "abe"}}, "set": {"abe": {"position": [0, 3, 0]}}}"#);
    run.show(1.0)?.assert_at("abe", [0.0, 3.0, 0.0]);
    Ok(())
}

#[test]
fn a_node_glides_and_then_vanishes_or_jumps() -> Result<()> {
    let mut run = fed(concat!(
        r#"{"despawn": ["ball", "ball", "never"], "set": {"ball": {"position": [10, 0, 0]}, "near": {"position": [1, 0, 0]}},"#,
        r#""teleport": {"near": {"position": [500, 0, 0]}}, "camera": "second"}"#,
    ));
    run.show(0.9)?.assert_at("ball", [9.0, 0.0, 0.0]);
    run.assert_at("near", [0.9, 0.0, 0.0]);
    assert_eq!(run.playback.summary.camera.node, run.node("first").map(|node| node.id));
    run.show(1.0)?.assert_at("near", [500.0, 0.0, 0.0]);
    assert!(run.node("ball").is_none());
    assert_eq!(run.playback.summary.camera.node, run.node("second").map(|node| node.id));
    Ok(())
}

#[test]
fn a_reparented_node_stays_where_it_is() -> Result<()> {
    let mut run = fed(concat!(
        "{\"teleport\": {\"ball\": {\"position\": [10, 0, 0]}}, \"set\": {\"ball\": {\"parent\": \"near\"}}}\n",
        "{\"reparent\": {\"ball\": \"far\"}}\n{\"reparent\": {\"ball\": null}}\n",
    ));
    for (moment, parent) in
        [(1.0, Some("near")), (1.5, Some("near")), (2.0, Some("far")), (2.5, Some("far")), (3.0, None)]
    {
        run.show(moment)?.assert_at("ball", [10.0, 0.0, 0.0]);
        assert_eq!(run.node("ball").unwrap().parent, parent.map(|name| run.node(name).unwrap().id));
    }
    Ok(())
}

#[test]
fn a_turn_of_270_degrees_is_at_135_halfway() -> Result<()> {
    let mut run = fed(r#"{"turn": {"ball": {"axis": [0, 0, 2], "degrees": 270}}}"#);
    let x = run.show(0.5)?.matrix("ball").transform_vector3(Vec3::X);
    assert!(x.distance(Vec3::new(-1.0, 1.0, 0.0).normalize()) < 1e-5, "{x}");
    Ok(())
}

#[test]
fn tables_merge_and_null_removes() -> Result<()> {
    let mut run = fed(
        "{\"set\": {\"lamp\": {\"light\": {\"intensity\": 10}}}}\n{\"set\": {\"lamp\": {\"light\": null}}, \"spawn\": null}",
    );
    let light = run.show(1.0)?.node("lamp").unwrap().light().unwrap();
    assert_eq!((light.intensity.get(), light.range.get()), (Some(&10.0), Some(&7.0)));
    assert!(run.show(2.0)?.node("lamp").unwrap().light().is_none());
    Ok(())
}

#[test]
fn an_untidy_file_reads_like_a_clean_one_and_keeps_its_line_numbers() -> Result<()> {
    let mut run =
        fed("\u{feff}{}\r\n\r\n \t\r\n {\"set\": {\"b\\u0061ll\": {\"position\": [2.0, 0, 0]}}} \r\n\u{feff}{}\n[]");
    assert_eq!(run.simulation.feed().unwrap().ticks()?, Some(4));
    run.show(2.0)?.assert_at("ball", [2.0, 0.0, 0.0]);
    assert_says(run.show(4.0), &["feed.jsonl:6: ", "expected an object"]);
    Ok(())
}

#[test]
fn a_bad_line_gives_its_place_and_cause_and_none_of_it_is_shown() -> Result<()> {
    let cases = [
        (r#""set": {"near": {"position": [1, 2"#, "set.near.position: the line is cut off"),
        (r#""set": {"near": {"position": [NaN, 0, 0]}}}"#, "set.near.position.0: NaN is not a finite number"),
        (r#""set": {"near": {"scale": -Infinity}}}"#, "set.near.scale: Infinity is not a finite number"),
        (r#""set": {"near": {"scale": nan}}}"#, "nan is not a finite number"),
        (r#""set": {"near": {"scale": 1e999}}}"#, "set.near.scale: too large to be a finite number"),
        (r#""set": {"near": {"position": [1e39, 0, 0]}}}"#, "set.near.position: inf is not a finite number"),
        (r#""set": {"near": {"position": [1, 2, 3, 4]}}}"#, "set.near.position: the list has too many items"),
        (
            r#""set": {"near": {"position": [1, 2]}}}"#,
            "set.near.position: found a list of 2, expected a list of 3 numbers",
        ),
        (r#""set": {"naer": {}}}"#, "unknown node `naer`; did you mean `near`?"),
        (
            r#""set": {"lamp": {"light": {"colour": 1}}}}"#,
            "set.lamp.light.colour: unknown key `colour`; did you mean `color`?",
        ),
        (r#""set": []}"#, "set: found a list"),
        (r#""spwan": []}"#, "unknown key `spwan`; did you mean `spawn`?"),
        (r#""spawn": [{}, {"mesh": "teapot"}]}"#, "spawn.1.mesh: found `teapot`, expected one of `cube`"),
        (r#""spawn": [{"name": "near"}]}"#, "spawn.0.name: duplicate name"),
        (r#""turn": {"near": {"axis": [0, 0, 0], "degrees": 1}}}"#, "turn.near.axis: an axis cannot be zero"),
        (r#""turn": {"near": {"axis": [0, 1, 0]}}}"#, "turn.near: a turn needs `degrees`"),
        (r#""reparent": {"near": "far", "far": "near"}}"#, "reparent.far: `far` would be its own ancestor"),
        (r#""despawn": [7]}"#, "despawn.0: found `7`, expected a string"),
        (r#""camera": "near"}"#, "camera: `near` has no `camera`"),
        ("'camera': 'second'}", "not JSON: key must be a string, at `'camera'"),
        (r#""camera": "second"} {}"#, "not JSON: trailing characters"),
    ];
    for (rest, cause) in cases {
        let mut run = fed(format!("{{}}\n{{\"set\": {{\"ball\": {{\"position\": [1, 0, 0]}}}}, {rest}\n"));
        assert_says(run.show(2.0), &["feed.jsonl:2: ", cause]);
        run.show(2.0)?.assert_at("ball", Vec3::ZERO);
    }
    Ok(())
}

#[test]
fn another_encoding_is_named() {
    assert_says(fed(b"{\"camera\": \"caf\xe9\"}").show(1.0), &["feed.jsonl:1: ", "UTF-8"]);
    assert!(fed(b"\xff\xfe{\0}\0\n\0").show(1.0).is_ok());
}

#[test]
fn paths_start_from_the_feed() -> Result<()> {
    let mut run = fed(r#"{"materials": {"dotted": {"texture": "a dot.png"}}}"#);
    image::RgbaImage::new(1, 1).save(run.folder().join("a dot.png")).unwrap();
    assert_eq!(run.show(1.0)?.playback.materials[1].from.maps.len(), 1);
    Ok(())
}
