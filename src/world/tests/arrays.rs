//! Tests of `copies`, `arrays` and `put`, from feeds and scripts.

use glam::Vec3;

use crate::Result;
use crate::logic::tests::harness::{Harness, assert_says};

const PAIR: &str = "node = [{ name = 'p', copies = 2, each = { mesh = 'cube', position = [0, 4, 0] } }]";

#[test]
fn copies_come_and_go_at_the_end_and_each_reaches_them_all() -> Result<()> {
    let feed = r#"{"set": {"p": {"copies": 3, "each": {"position": [0, 6, 0]}}}}
        {"set": {"p": {"copies": 1, "name": "q"}}}
        {"set": {"q": {"copies": null}}}"#;
    let mut run = Harness::of(PAIR, feed, "")?;
    run.show(0.5)?.assert_at("p/1", [0.0, 5.0, 0.0]);
    assert!(run.node("p/2").is_none());
    run.show(1.0)?.assert_at("p/2", [0.0, 6.0, 0.0]);
    assert_eq!(run.node("p/2").unwrap().parts().len(), 1);
    run.show(2.0)?.assert_at("q/0", [0.0, 6.0, 0.0]);
    assert_eq!((run.playback.node_count(), run.show(3.0)?.playback.node_count()), (2, 1));
    Ok(())
}

#[test]
fn put_spawns_a_new_name_and_sets_an_old_one_before_set_does() -> Result<()> {
    let feed = r#"{"put": {"a": {"position": [2, 0, 0], "over": 1}, "b": {"parent": "a"}}}
        {"set": {"a": {"position": [4, 0, 0]}}, "put": {"a": {"position": [9, 9, 9]}}}"#;
    let mut run = Harness::of("", feed, "")?;
    run.show(1.0)?.assert_at("b", [2.0, 0.0, 0.0]);
    run.show(1.5)?.assert_at("b", [3.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn arrays_take_over_from_a_glide_and_pass_by_a_despawned_copy() -> Result<()> {
    let feed = r#"{"set": {"p/1": {"position": [0, 104, 0], "over": 10}}, "despawn": ["p/0"]}
        {"arrays": {"p": {"position": [0, 0, 0, 2, 5, 0], "scale": [1, 3], "rotation": [0, 0, 0, 1, 0, 2, 0, 0]}}}"#;
    let mut run = Harness::of(PAIR, feed, "")?;
    run.show(1.5)?.assert_at("p/1", [1.0, 5.0, 0.0]);
    run.show(4.0)?.assert_at("p/1", [2.0, 5.0, 0.0]);
    assert!(run.matrix("p/1").transform_vector3(Vec3::X).abs_diff_eq(Vec3::X * -3.0, 1e-5));
    Ok(())
}

#[test]
fn a_script_gives_a_buffer_or_vectors() -> Result<()> {
    let script = "function tick(world)
        local bytes = buffer.create(24)
        buffer.writef32(bytes, 12, 6)
        local vectors = { vector.zero, vector.create(8, 0, 0) }
        world:find('p'):arrays{ position = if world.tick == 1 then bytes else vectors, visible = { false, true } }
    end";
    let mut run = Harness::of(PAIR, "", script)?;
    run.show(0.5)?.assert_at("p/1", [3.0, 2.0, 0.0]);
    run.show(1.5)?.assert_at("p/1", [7.0, 0.0, 0.0]);
    assert!(!run.node("p/0").unwrap().visible);
    Ok(())
}

#[test]
fn a_bad_array_names_its_line_and_key_and_none_of_the_line_shows() {
    for (arrays, said) in [
        (r#""p": {"position": [1, 2, 3]}"#, "arrays.p.position: it has 3 numbers, and 2 copies need 6"),
        (r#""p": {"scale": "AAAA"}"#, "arrays.p.scale: it has 3 bytes, and 2 copies need 8 or 24"),
        (r#""p": {"tint": "no!"}"#, "arrays.p.tint: not base64"),
        (r#""p": {"visible": [1, 0.5]}"#, "0.5 is not a whole number from 0 to 255"),
        (r#""p": {"rotation": [0, 0, 0, 1, 0, 0, 0, 0]}"#, "a quaternion cannot be zero"),
        (r#""p": {"scale": [1, 1e30]}"#, "beyond"),
        (r#""p": {"scale": "AACAPwAAwH8="}"#, "NaN is not a finite number"),
        (r#""p/0": {}"#, "`p/0` has no `copies`"),
    ] {
        let line = format!(r#"{{"set": {{"p": {{"position": [1, 0, 0]}}}}, "arrays": {{{arrays}}}}}"#);
        let mut run = Harness::of(PAIR, format!("{{}}\n{line}"), "").unwrap();
        assert_says(run.show(2.0), &["feed.jsonl:2", said]);
        run.playback.advance_to(std::time::Duration::MAX);
        run.assert_at("p", Vec3::ZERO);
    }
}

#[test]
fn a_node_has_one_kind_of_children() {
    assert_says(Harness::of("node = [{ copies = 1, model = 'a.glb' }]", "", ""), &["model"]);
    assert_says(Harness::of("node = [{ copies = 1, tracks.file = 'a.csv' }]", "", ""), &["one of `model`, `copies`"]);
    assert_says(Harness::of("node = [{ copies = 1, each.copies = 1 }]", "", ""), &["each.copies"]);
    assert_says(Harness::of("node = [{ copies = 1200000 }]", "", ""), &["copies", "1200000 nodes at most"]);
}

/// Returns the width of a copy along X.
fn width_of(run: &Harness, name: &str) -> f32 {
    run.matrix(name).transform_vector3(Vec3::X).length()
}

#[test]
fn markers_get_a_shape_and_a_width_that_suits_their_first_positions() -> Result<()> {
    let feed = r#"{"arrays": {"p": {"position": [0, 0, 0, 80, 0, 0]}}}
        {"arrays": {"p": {"position": [0, 0, 0, 800, 0, 0]}}}"#;
    for (keys, parts, width) in [
        ("markers = true", 1, 80.0 / 40.0),
        ("markers = true, each.scale = 3", 1, 3.0),
        ("markers = true, each.mesh = 'cone'", 1, 1.0),
        ("markers = false", 0, 1.0),
    ] {
        let mut run = Harness::of(&format!("node = [{{ name = 'p', copies = 2, {keys} }}]"), feed, "")?;
        run.show(2.0)?;
        assert_eq!((run.node("p/1").unwrap().parts().len(), width_of(&run, "p/1")), (parts, width), "{keys}");
    }
    assert_says(Harness::of("node = [{ markers = true }]", "", ""), &["markers", "beside `copies`"]);
    Ok(())
}

#[test]
fn markers_that_start_in_one_place_grow_as_they_spread_until_they_are_given_a_size() -> Result<()> {
    let feed = r#"{"arrays": {"p": {"position": [1, 0, 0, 1, 0, 0]}}}
        {"arrays": {"p": {"position": [0, 0, 0, 40, 0, 0]}}}
        {"set": {"p": {"each": {"scale": 0.5}}}, "arrays": {"p": {"position": [0, 0, 0, 400, 0, 0]}}}"#;
    let mut run = Harness::of("node = [{ name = 'p', copies = 2, markers = true }]", feed, "")?;
    for (tick, width) in [(1.0, 0.2), (2.0, 1.0), (3.0, 0.5)] {
        run.show(tick)?;
        assert_eq!(width_of(&run, "p/0"), width);
    }
    Ok(())
}

#[test]
fn far_positions_in_64_bits_keep_their_precision() -> Result<()> {
    let line = |xs: [f64; 2]| {
        let bytes = Vec::from_iter(xs.into_iter().flat_map(|x| [x, 2.0, 0.0]).flat_map(f64::to_le_bytes));
        let position = base64_simd::STANDARD.encode_to_string(bytes);
        serde_json::json!({ "arrays": { "p": { "position": position } } }).to_string() + "\n"
    };
    // At nine million metres, 32 bits have a step of one metre.
    let feed = "{}\n".to_owned() + &line([9e6 - 0.25, 9e6 + 0.25]) + &line([9e6, 9e6 + 0.125]);
    let mut run = Harness::of("node = [{ name = 'p', copies = 2, markers = true }]", feed, "")?;
    run.show(3.0)?.assert_at("p/1", [0.125, 2.0, 0.0]);
    assert_eq!(run.playback.summary.origin, Vec3::new(9e6, 0.0, 0.0));
    Ok(())
}
