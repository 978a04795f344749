//! Tests tables through the binary, mostly from pixels.

use std::collections::BTreeSet;

use image::RgbaImage;

use crate::measure::*;
use crate::support::{Project, repository, stderr, succeed};

/// Returns a project that shows a table from above at ten pixels a metre, with the table's x to the right and its y up.
fn tracked(table: &str, keys: &str, each: &str) -> Project {
    let node =
        format!("{{ name = 'log', tracks = {{ file = 't.csv', {keys} }}, each = {{ material = 'white', {each} }} }}");
    darkroom("", &[ABOVE, &node]).with("t.csv", table)
}

fn cubes(table: &str) -> Project {
    tracked(table, "color_by = 'color'", "mesh = 'cube'")
}

#[track_caller]
fn assert_at(picture: &RgbaImage, color: [u8; 3], expected: [f32; 2]) {
    let seen = position_of(picture, color);
    assert!(
        seen.is_some_and(|seen| seen.abs_diff_eq(expected.into(), 0.04)),
        "{color:?} is at {seen:?}, not {expected:?}"
    );
}

#[test]
fn uneven_rows_and_mixed_rates_are_exact_at_any_tick_rate() {
    let fast = (0..=20).map(|row| format!("a,{},{},1,#ff0000\n", f64::from(row) / 10.0, f64::from(row) / 5.0));
    let table = String::from_iter(["id,t,x,y,color\n".to_owned()].into_iter().chain(fast))
        + "b,0,0,-1,#00ff00\nb,1,2,-1,#00ff00\nb,2,4,-1,#00ff00\nc,0,0,3,#0000ff\nc,0.1,-2,3,#0000ff\nc,0.4,-2,4.2,#0000ff\nc,2,-5.2,4.2,#0000ff";
    let project = cubes(&table).with("idle.luau", "function tick() end");
    let uneven =
        [[0.0, 3.0], [-2.0, 3.6], [-2.2, 4.2], [-2.7, 4.2], [-3.2, 4.2], [-3.7, 4.2], [-4.2, 4.2], [-4.7, 4.2]];
    for flags in ["", "--script idle.luau --tick-rate 0.7"] {
        let frames = project.record(&format!("scene.toml --fps 4 {flags}"));
        assert_eq!(frames.len(), 8);
        for (index, frame) in frames.iter().enumerate() {
            assert_at(frame, RED, [index as f32 / 2.0, 1.0]);
            assert_at(frame, GREEN, [index as f32 / 2.0, -1.0]);
            assert_at(frame, BLUE, uneven[index]);
        }
    }
}

#[test]
fn an_object_shows_from_its_first_row_to_its_last_and_does_not_glide_over_a_gap() {
    let table = "id,t,x,y,color\nb,0,0,4,#00ff00\na,1,0,0,#ff0000\na,2,1,0,#ff0000\na,5,4,0,#ff0000\na,6,5,0,#ff0000";
    let frames = tracked(
        table,
        "color_by = 'color', max_gap = 2, trail = 9",
        "mesh = 'cube', trail = { color = '#0000ff', width = 18, fade = false }",
    )
    .record("scene.toml --fps 2 --duration 7");
    let positions = Vec::from_iter(
        frames.iter().map(|frame| position_of(frame, RED).map(|position| (position.x * 2.0).round() / 2.0)),
    );
    let expected = [
        None,
        None,
        Some(0.0),
        Some(0.5),
        Some(1.0),
        None,
        None,
        None,
        None,
        None,
        Some(4.0),
        Some(4.5),
        Some(5.0),
        None,
    ];
    assert_eq!(positions, expected);
    for (x, blue) in [(0.5, 1.0), (2.5, 0.0), (4.2, 1.0)] {
        assert_light(&frames[12], [x, 0.0], [0.0, 0.0, blue], 0.02);
    }
}

#[test]
fn a_label_is_drawn_with_its_current_rows_text() {
    let labelled = |[first, second]: [&str; 2]| {
        tracked(
            &format!("t,x,y,flight\n0,0,0,{first}\n1,1,0,{second}\n2,2,0,{second}"),
            "id = 'none', label_by = 'flight'",
            "mesh = 'cube', label = { font_size = 90 }",
        )
    };
    let frames = labelled(["KLM1234", "Å7"]).record("scene.toml --fps 1 --at 1.5 --speed -1 --duration 2");
    assert!(frames[0] == labelled(["Å7"; 2]).screenshot("scene.toml --at 1.5"));
    assert!(frames[1] == labelled(["KLM1234"; 2]).screenshot("scene.toml --at 0.5"));
    assert!(frames[1] != labelled(["Å7"; 2]).screenshot("scene.toml --at 0.5"));
}

#[test]
fn degrees_are_metres_across_the_180th_meridian() {
    // On the equator, 0.00004° is 4.453 m east and 4.423 m north.
    let project = cubes(
        "time,lat,lon,color\n2020-01-01T10:00:00Z,-0.00004,179.99996,#ff0000\n2020-01-01T10:00:08Z,0.00004,-179.99996,#ff0000",
    );
    for (at, share) in [("0", -1.0), ("10:00:04", 0.0), ("2020-01-01T10:00:07", 0.75)] {
        assert_at(&project.screenshot(&format!("scene.toml --at {at}")), RED, [4.453 * share, 4.423 * share]);
    }
}

#[test]
fn a_heading_passes_north_and_with_none_it_faces_its_way() {
    let nose = "function init(world) world:spawn{ parent = 'log/1', mesh = 'sphere', material = 'white', tint = '#00ff00', position = { 0, 0, 4 } } end";
    for (table, expected) in [("t,x,y,heading\n0,0,0,350\n2,0,0,10", [0.0, 4.0]), ("t,x,y\n0,1,0\n2,-1,0", [-4.0, 0.0])]
    {
        let project = tracked(table, "", "mesh = 'cube'").with("nose.luau", nose);
        assert_at(&project.screenshot("scene.toml --script nose.luau --at 1"), GREEN, expected);
    }
}

#[test]
fn logic_reads_an_object_and_the_camera_follows_it() {
    let script = "function tick(world)
        local node = world:find('log/a/b')
        assert(math.abs(node.world_position.x - world.time * 2) < 1e-4 and node.visible)
        assert(world:raycast(vector.create(world.time * 2, 5, 0), vector.create(0, -1, 0)).node == node) end";
    let project = cubes("id,t,x,y,color\na/b,0,0,0,#ff0000\na/b,50,100,0,#ff0000\nc,0,3,2,#00ff00\nc,50,3,2,#00ff00")
        .with("read.luau", script);
    let picture = project.screenshot("scene.toml --script read.luau --follow log/a/b --at 2.25");
    assert_at(&picture, RED, [0.0, 0.0]);
    assert_at(&picture, GREEN, [-1.5, 2.0]);
    assert!(project.fails(1, "scene.toml --check --follow log/d").contains("--follow: unknown node `log/d`"));
}

#[test]
fn a_table_as_file_says_its_guess_once_and_a_long_one_plays_in_a_minute() {
    let project = Project::new();
    let output =
        succeed(project.command("--quality low --headless --fps 0.1 --stats -").arg(repository("assets/ferries.csv")));
    let message = stderr(&output);
    let [guess, summary, hint] = Vec::from_iter(message.lines())[..] else { panic!("{message}") };
    assert!(
        guess.contains("--track time=time --track longitude=lon --track latitude=lat --track id=ferry"),
        "{message}"
    );
    assert!(summary.contains("5 objects") && hint.contains("--map"), "{message}");
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["frames"], 6);
}

#[test]
fn a_marker_too_small_to_see_leaves_a_dot() {
    let project = Project::new().with("t.csv", "t,x,y,c\n0,0,0,#ff0000\n9,9000,9000,#ff0000");
    let picture = project.screenshot("t.csv --size 480x360 --track color_by=c --track size=0.01 --track routes=false");
    let [left, top, right, bottom] = bounds_of(&picture, RED).unwrap();
    // Nine points are four and a half pixels.
    assert!((4..=5).contains(&(right - left)) && (4..=5).contains(&(bottom - top)) && left < 240 && top > 180);
}

#[test]
fn a_bare_nan_in_json_leaves_names_that_look_like_it_alone() {
    let names = ["NaN", "NaNa", "-Infinity", "a NaN b"];
    let mut rows = String::new();
    for (time, extra) in ["1", "NaN", "-Infinity"].into_iter().enumerate() {
        for (y, name) in names.into_iter().enumerate() {
            rows += &format!(r#"{{"id": "{name}", "time": {time}, "x": {time}, "y": {y}, "extra": {extra}}}"#);
            rows += "\n";
        }
    }
    let script = "function init(world)
        for _, node in world:near(vector.zero, 100) do print(`node: {node.name}`) end
    end";
    let project = Project::with_scene("node = [{ name = 'log', tracks = { file = 't.jsonl', id = 'id' } }]")
        .with("t.jsonl", rows)
        .with("names.luau", script);
    let output = stderr(&project.run("scene.toml --script names.luau --check"));
    let seen = BTreeSet::from_iter(output.lines().filter_map(|line| line.strip_prefix("node: log/")));
    assert_eq!(seen, BTreeSet::from(names), "{output}");
    assert!(output.contains("4 objects, 12 rows"), "{output}");
}

#[test]
fn a_table_records_backwards() {
    let project = cubes("t,x,y,color\n0,0,0,#ff0000\n1,1,0,#ff0000\n2,4,0,#ff0000");
    let frames = project.record("scene.toml --speed -1 --fps 1 --duration 2");
    assert_eq!(frames.len(), 2);
    assert_at(&frames[0], RED, [4.0, 0.0]);
    assert_at(&frames[1], RED, [1.0, 0.0]);
}

#[test]
fn rows_with_no_time_or_no_fix_are_pointed_out() {
    let project = Project::new().with("t.csv", "id,time,lat,lon\na,0,51,1\na,,51,1\na,2,0,0\na,3,51,1\nb,0,51,1\n");
    let message = String::from_utf8(project.run("t.csv --track time=time --track id=id --check").stderr).unwrap();
    assert!(
        message.contains("t.csv:3: left out 1 row with no position")
            && message.contains("t.csv:4: left out 1 row at 0, 0"),
        "{message}"
    );
    assert!(project.fails(1, "t.csv --track time=time --track id=id --follow b --check").contains("`tracks/b`"));
}

#[test]
fn a_table_comes_from_standard_input() {
    let project = Project::new().with("t.csv", "t,x,y\n0,0,0\n2,4,1\n");
    let mut command = project.command("- --at 1 --screenshot piped.png");
    let message = stderr(&succeed(command.stdin(std::fs::File::open(project.path("t.csv")).unwrap())));
    assert!(message.contains("standard input: 1 object, 2 rows"), "{message}");
    assert!(project.picture("piped.png") == project.screenshot("t.csv --at 1"));
    project.fails(2, "- --feed - --check");
}

#[test]
fn an_object_or_a_copy_that_steps_further_than_max_step_jumps() {
    let table = tracked(
        "t,x,y,c\n0,4,0,#ff0000\n0.1,5,0,#ff0000\n0.2,-5,0,#ff0000\n0.3,-4,0,#ff0000",
        "color_by = 'c', max_step = 3",
        "mesh = 'cube'",
    );
    let copies =
        "{ name = 'p', copies = 1, max_step = 3, each = { mesh = 'cube', material = 'red', position = [4, 0, 0] } }";
    let lines = [
        r#"{"arrays": {"p": {"position": [5, 0, 0]}}}"#,
        r#"{"arrays": {"p": {"position": [-5, 0, 0]}}}"#,
        r#"{"set": {"p/0": {"position": [-4, 0, 0]}}}"#,
    ];
    let fed = darkroom("", &[ABOVE, copies]).with_feed(&lines);
    for frames in [table.record("scene.toml --fps 20"), fed.record("scene.toml --fps 20 --feed feed.jsonl")] {
        assert_eq!(frames.len(), 6);
        frames.iter().zip([4.0, 4.5, 5.0, 5.0, -5.0, -4.5]).for_each(|(frame, x)| assert_at(frame, RED, [x, 0.0]));
    }
}

#[test]
fn a_title_from_a_script_with_no_tick_costs_no_ticks() {
    let title = "function init(world) world:spawn{ hud = 'The morning ferries' } end\n";
    let project = cubes("id,t,x,y,color\na,0,0,0,red\na,100,1,0,red\n")
        .with("title.luau", title)
        .with("ticking.luau", format!("{title}function tick() end"));
    let ticks =
        |script| project.stats(&format!("scene.toml --script {script} --at 20 --duration 1 --fps 1"))["ticks"].clone();
    assert_eq!(["title.luau", "ticking.luau"].map(ticks), [0, 200]);
}
