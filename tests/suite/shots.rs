//! Tests a film's shots from pixels: their pace, their cameras and their captions.

use glam::Vec2;
use image::RgbaImage;

use crate::measure::*;
use crate::support::{Project, stderr};

/// A red ball that goes 2 m a second to the right, from x = −6.
const BALL: &str = "{ name = 'ball', mesh = 'cube', material = 'red', position = [-6, 0, 0], velocity = [2, 0, 0] }";
const LANDMARK: &str = "{ name = 'post', mesh = 'sphere', material = 'green', position = [0, 2, 0] }";
/// From this far, the default lens sees 12 m from the bottom of the picture to its top.
const TEN_PIXELS_A_METRE: &str = "distance = 14.4853, heading = 0, pitch = 0";

fn with_shots(project: Project, shots: &[impl AsRef<str>]) -> Project {
    let tables = Vec::from_iter(shots.iter().map(|shot| format!("{{ {} }}", shot.as_ref())));
    project.with("shots.toml", format!("shot = [\n{}\n]", tables.join(",\n")))
}

fn film(project: &Project, flags: &str) -> Vec<RgbaImage> {
    project.record(&format!("scene.toml --shots shots.toml {flags}"))
}

fn xs(frames: &[RgbaImage], color: [u8; 3]) -> Vec<f32> {
    frames.iter().map(|frame| position_of(frame, color).map_or(f32::NAN, |position| position.x)).collect()
}

#[track_caller]
fn assert_near(seen: &[f32], expected: &[f32], within: f32) {
    let are_near = seen.len() == expected.len() && seen.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within);
    assert!(are_near, "{seen:?} is not {expected:?}");
}

fn width_of(picture: &RgbaImage, color: [u8; 3]) -> u32 {
    bounds_of(picture, color).map_or(0, |[left, _, right, _]| right - left)
}

#[test]
fn a_ball_is_where_arithmetic_puts_it_through_a_change_of_speed_a_freeze_a_reversal_and_a_cut() {
    let shots = [
        "seconds = 1",
        "seconds = 1, speed = 3, ease = 0",
        "seconds = 1, speed = 0, ease = 0",
        "seconds = 1, to = 2, ease = 0",
        "seconds = 1, from = 0.5, speed = 1",
    ];
    let frames = film(&with_shots(darkroom("", &[FRONT, BALL]), &shots), "--fps 2");
    let times = [0.0, 0.5, 1.0, 2.5, 4.0, 4.0, 4.0, 3.0, 0.5, 1.0];
    assert_near(&xs(&frames, RED), &times.map(|time| 2.0 * time - 6.0), 0.06);
}

#[test]
fn speed_eases_with_no_corner_and_a_shot_still_ends_at_its_time() {
    let shots = ["seconds = 1, speed = 1", "seconds = 1, speed = 3", "seconds = 2, to = 5", "seconds = 0.2"];
    let xs = xs(&film(&with_shots(darkroom("", &[FRONT, BALL]), &shots), "--fps 5"), RED);
    // An ease from speed 1 to 3 covers 2 s of the world in its second.
    assert_near(&[xs[5], xs[10], xs[20]], &[-4.0, 0.0, 4.0], 0.06);
    let steps = Vec::from_iter(xs.array_windows().map(|[from, to]| to - from));
    assert!(steps.iter().all(|&step| step > 0.0), "{steps:?}");
    assert_near(&[steps[5], steps[10]], &[steps[4], steps[9]], 0.25);
}

#[test]
fn a_target_stays_in_the_middle_at_the_size_that_its_distance_gives() {
    let table = "{ name = 'log', tracks = { file = 't.csv', color_by = 'none' }, each = { mesh = 'sphere', material = 'red' } }";
    let hub = "{ name = 'hub', spin = { axis = [0, 0, 1], degrees_per_second = 90 } }";
    let on_hub = "{ name = 'ball', parent = 'hub', mesh = 'cube', material = 'red', position = [3, 0, 0] }";
    for (nodes, name, flags) in
        [(&[BALL][..], "ball", ""), (&[table], "log/7", ""), (&[hub, on_hub], "ball", "--tick-rate 1")]
    {
        let project = darkroom("", nodes).with("t.csv", "id,t,x,y\n7,0,0,0\n7,9,45,18\n");
        let first = format!("seconds = 1, target = '{name}', distance = 5.328, heading = 0, pitch = 0");
        let frames = film(
            &with_shots(project, &[&first, "seconds = 1, speed = 0.25", "seconds = 2, speed = -0.2"]),
            &format!("--fps 3 {flags}"),
        );
        for frame in &frames {
            assert!(position_of(frame, RED).is_some_and(|position| position.length() < 0.1), "{name} {flags}");
        }
        // The cube's front is 4.828 m off, where the picture is 4 m high.
        assert!(nodes[0] != BALL || frames.iter().all(|frame| width_of(frame, RED) == 30));
    }
}

#[test]
fn distance_changes_by_ratios_and_a_long_move_pulls_back() {
    let far_post = "{ mesh = 'cube', material = 'blue', position = [60, 0, 0] }";
    let project = darkroom("", &["{ mesh = 'quad', material = 'red', scale = 4 }", far_post]);
    let shots = [
        "seconds = 0.5, target = [0, 0, 0], distance = 57.94, heading = 0, pitch = 0",
        "seconds = 1, distance = 6.438",
        "seconds = 1, target = [60, 0, 0]",
    ];
    let frames = film(&with_shots(project, &shots), "--fps 2");
    // The pictures are 48 m and 5.33 m high, and the one halfway is 16 m.
    assert_eq!([1, 2, 3].map(|frame| width_of(&frames[frame], RED)), [10, 30, 90]);
    assert!(width_of(&frames[4], RED) > 0 && width_of(&frames[4], BLUE) > 0);
}

#[test]
fn the_scenes_own_camera_shows_until_a_shot_has_one_and_is_left_smoothly() {
    let shots = ["seconds = 1".to_owned(), format!("seconds = 2, target = [4, 0, 0], {TEN_PIXELS_A_METRE}")];
    let xs = xs(&film(&with_shots(darkroom("", &[FRONT, LANDMARK]), &shots), "--fps 5"), GREEN);
    assert_near(&[xs[0], xs[5], xs[10], xs[14]], &[0.0, 0.0, -4.0, -4.0], 0.06);
    assert!(xs[6] > -0.6 && xs[9] < -3.4, "{xs:?}");
}

/// Returns a place near a straight way along X. Its noise is up to half a metre each way.
fn noisy_x(step: u32) -> f32 {
    step as f32 * 0.1 - 3.0 + (step.wrapping_mul(2_654_435_761).wrapping_mul(step + 7) % 1001) as f32 / 1000.0 - 0.5
}

fn noisy_feed() -> Project {
    let steps = (1..=60).map(|step| format!(r#"{{"set": {{"ball": {{"position": [{}, 0, 0]}}}}}}"#, noisy_x(step)));
    let ball = "{ name = 'ball', mesh = 'cube', material = 'red', position = [-3, 0, 0] }";
    darkroom("", &[ball, LANDMARK]).with_feed(&Vec::from_iter(steps))
}

#[test]
fn a_targets_noise_does_not_shake_the_camera() {
    let rows = String::from_iter((0..=60).map(|step| format!("7,{},{},0\n", f64::from(step) / 20.0, noisy_x(step))));
    let table = darkroom("", &["{ name = 'log', tracks = { file = 't.csv', strays = 'keep', size = 0.1 } }", LANDMARK]);
    let table = table.with("t.csv", format!("id,t,x,y\n{rows}"));
    for (project, name, flags) in [(noisy_feed(), "ball", "--feed feed.jsonl --tick-rate 20"), (table, "log/7", "")] {
        let shot = format!("seconds = 1, from = 1, target = '{name}', {TEN_PIXELS_A_METRE}");
        let xs = xs(&film(&with_shots(project, &[shot]), &format!("--fps 20 {flags}")), GREEN);
        // Unsmoothed, the steps would differ by about 0.7 m.
        assert!(xs.array_windows().all(|[a, b, c]| (a - 2.0 * b + c).abs() < 0.1), "{name}: {xs:?}");
    }
}

#[test]
fn parts_equal_the_whole_with_smoothing_chasing_going_back_and_blur() {
    let shots = [
        format!("seconds = 0.5, from = 1, speed = 3, target = 'ball', {TEN_PIXELS_A_METRE}, caption = 'One'"),
        "seconds = 0.5, speed = -2, chase = true, heading = 100, distance = 9".to_owned(),
    ];
    let project = with_shots(noisy_feed(), &shots);
    let flags = "--feed feed.jsonl --fps 8 --samples 2 --set render.shutter=0.5";
    let whole = film(&project, flags);
    for part in ["6..", "3..6", "..3"] {
        project.run(&format!("scene.toml --shots shots.toml {flags} --history 0 --record parts --frames {part}"));
    }
    assert!(
        Vec::from_iter(project.list("parts").iter().map(|name| project.picture(&format!("parts/{name}")))) == whole
    );
}

#[test]
fn the_camera_waits_where_a_target_will_appear_and_stays_where_it_went() {
    let mut lines = vec!["{}"; 20];
    lines[4] = r#"{"spawn": [{"name": "ball", "position": [1, 0, 0], "velocity": [4, 0, 0]}]}"#;
    lines[14] = r#"{"despawn": ["ball"]}"#;
    let shot = format!("seconds = 2.5, target = 'ball', {TEN_PIXELS_A_METRE}");
    let frames = film(&with_shots(darkroom("", &[LANDMARK]).with_feed(&lines), &[shot]), "--feed feed.jsonl --fps 2");
    assert_near(&xs(&frames, GREEN), &[-1.0, -1.0, -3.0, -5.0, -5.0], 0.1);
}

#[test]
fn a_chase_looks_the_way_that_its_target_faces() {
    let car = "{ name = 'car', rotation = [0, 90, 0] }";
    let ahead_and_left = "{ mesh = 'sphere', material = 'green', position = [6, 0, -2] }";
    let shot = "seconds = 1, target = 'car', chase = true, distance = 8.4853, pitch = 0";
    let frames = film(&with_shots(darkroom("", &[car, ahead_and_left]), &[shot]), "--fps 1");
    assert_position(&frames[0], GREEN, [-2.0, 0.0]);
}

#[test]
fn the_camera_never_goes_under_the_ground() {
    let grounds = [
        "{ mesh = 'plane', material = 'blue', scale = 200 }",
        "{ terrain = { size = [200, 8, 200], seed = 1 }, material = 'blue' }",
    ];
    for ground in grounds {
        let shot = "seconds = 1, target = [0, 9, 0], distance = 40, heading = 0, pitch = -25, fov = 120";
        let frame = &film(&with_shots(darkroom("", &[ground]), &[shot]), "--fps 1")[0];
        // From underneath, the ground could not be seen.
        assert_light(frame, [0.0, -5.5], [0.0, 0.0, 1.0], 0.01);
    }
}

#[test]
fn blur_follows_a_shots_speed_and_its_camera_and_never_crosses_a_cut() {
    let shots = ["seconds = 1, speed = 0", "seconds = 2, from = 1, speed = 2", "seconds = 1, from = 3, speed = 0"];
    let flags = "--fps 1 --samples 16 --set render.shutter=0.5";
    let smear = |frame: &RgbaImage, channel: usize| (0..160).filter(|&x| frame.get_pixel(x, 60)[channel] > 20).count();
    let frames = film(&with_shots(darkroom("", &[FRONT, BALL]), &shots), flags);
    // In the third frame the cube of 1 m has gone 2 m with the shutter open.
    assert_near(&Vec::from_iter(frames.iter().map(|frame| smear(frame, 0) as f32)), &[10.0, 10.0, 29.0, 10.0], 2.0);

    let post = "{ mesh = 'quad', material = 'green' }";
    let shot = format!("seconds = 1, from = 3, target = 'ball', {TEN_PIXELS_A_METRE}");
    let frame = &film(
        &with_shots(
            darkroom(
                "",
                &[
                    &BALL.replace("cube", "quad").replace("0, 0], v", "3, 0], v"),
                    &post.replace(" }", ", position = [3, 3, 0] }"),
                ],
            ),
            &[shot],
        ),
        flags,
    )[0];
    assert_near(&[smear(frame, 0) as f32, smear(frame, 1) as f32], &[10.0, 20.0], 2.0);
}

#[test]
fn a_caption_fades_in_and_out_at_the_bottom() {
    let shots = ["seconds = 2, caption = '<b>Goal</b>'", "seconds = 0.2"];
    let frames = film(&with_shots(darkroom("", &[FRONT]), &shots), "--fps 5 --size 320x240");
    let brightest = |frame: &RgbaImage| frame.pixels().map(|pixel| pixel[0]).max().unwrap();
    let [first, rising, full, falling, after] = [0, 1, 5, 9, 10].map(|frame| brightest(&frames[frame]));
    assert!(first == 0 && after == 0 && rising.abs_diff(falling) <= 1 && (30..full - 30).contains(&rising));
    let middle = position_of(&frames[5], [full; 3]).unwrap() - Vec2::new(8.0, 0.0);
    assert!(middle.x.abs() < 1.0 && middle.y < -14.0, "{middle}");
}

#[test]
fn a_scene_may_hold_its_shots_and_a_table_takes_its_own_times() {
    let table =
        "{ name = 'log', tracks = { file = 't.csv', color_by = 'none' }, each = { mesh = 'cube', material = 'red' } }";
    let project =
        darkroom("", &[ABOVE, table]).with("t.csv", "t,x,y\n2020-01-01T11:00:00,0,0\n2020-01-01T12:00:00,6,0\n");
    let scene = std::fs::read_to_string(project.path("scene.toml")).unwrap();
    project.write("scene.toml", scene + "\n[[shot]]\nseconds = 2\nfrom = '11:10'\nto = 11:50:00\n");
    assert_near(&xs(&project.record("scene.toml --fps 1"), RED), &[1.0, 3.0], 0.06);
}

#[test]
fn a_bad_shot_gets_its_file_and_line_before_any_frame() {
    let project = darkroom("", &[BALL]).with("t.csv", "id,t,x,y\n7,0,0,0\n7,9,1,0\n").with_feed(&["{}"; 30]);
    for (file, keys, cause) in [
        ("scene.toml", "target = 'bal'", "did you mean `ball`"),
        ("scene.toml --feed feed.jsonl", "target = 'nobody'", "unknown node `nobody`"),
        ("t.csv --track id=id", "target = '7'", "did you mean `tracks/7`"),
        ("t.csv", "to = 9.5", "outside the table"),
        ("t.csv", "from = '11:00'", "not dates"),
        ("scene.toml", "speed = 2\nto = 3", "not both"),
        ("scene.toml", "pich = 3", "did you mean `pitch`"),
    ] {
        project.write("shots.toml", format!("[[shot]]\nseconds = 1\n\n[[shot]]\nseconds = 1\n{keys}\n"));
        for mode in ["--record frames", "--check"] {
            let said = project.fails(1, &format!("{file} --shots shots.toml {mode}"));
            assert!(said.contains("shots.toml:6") && said.contains(cause), "{keys}: {said}");
        }
        assert!(!project.path("frames").exists());
    }
    project.write("shots.toml", "[[shot]]\nspeed = 1\n");
    assert!(project.fails(1, "scene.toml --shots shots.toml --check").contains("needs `seconds`"));
    project.write("shots.toml", "[[shot]]\nseconds = 1\nfrom = 1\n");
    assert!(
        stderr(&project.run("scene.toml --shots shots.toml --at 2 --screenshot a.png")).contains("--at does nothing")
    );
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Xvfb"]
fn f10_adds_the_view_to_the_users_text_and_a_saved_file_plays() {
    use crate::desktop::Desktop;

    const MINE: &str = "# My film.\r\n[[shot]] # The opening.\r\nseconds = 1\r\nspeed = 0";
    let project = darkroom("", &[BALL, LANDMARK]).with("shots.toml", MINE);
    let mut desktop =
        Desktop::focused(project, "scene.toml --shots shots.toml --paused --samples 1 --at 2 --eye 3,1,12");
    desktop.xdotool("key F10");
    let text = |desktop: &Desktop| std::fs::read_to_string(desktop.project.path("shots.toml")).unwrap();
    desktop.until("a second shot", |desktop| text(desktop).matches("[[shot]]").count() == 2);
    assert!(text(&desktop).starts_with(MINE) && !text(&desktop).replace("\r\n", "").contains('\n'));
    let filmed = film(&desktop.project, "--at 2 --fps 1 --duration 4").pop().unwrap();
    assert!(differing(&filmed, &desktop.project.screenshot("scene.toml --at 2 --eye 3,1,12"), 8) < 4);

    desktop
        .project
        .write("shots.toml", format!("shot = [{{ seconds = 1, target = [4, 0, 0], {TEN_PIXELS_A_METRE} }}]"));
    desktop.until_seen(GREEN, [200.0 - 4.0 * 25.0, 150.0 - 2.0 * 25.0]);
    desktop.quit();
}
