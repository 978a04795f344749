//! Screenshots, recordings and figures: which moments they show, and that they lose nothing.

use std::fs::{self, File};
use std::process::Command;

use image::RgbaImage;

use crate::support::{Project, centroid, succeed};

const RED: [u8; 3] = [255, 0, 0];

/// A red square that crosses a blue picture from x = 20 px at 100 px a second.
const SLIDER: &str = r##"
environment = { background = "#0000ff" }
render = { tonemap = "none", antialias = false, bloom = false }
materials.red = { color = "#ff0000", unlit = true }

[[node]]
name = "front"
camera = { ortho_height = 12 }
position = [0, 0, 10]

[[node]]
name = "above"
camera = { ortho_height = 12 }
position = [0, 3, 10]

[[node]]
name = "square"
mesh = "quad"
material = "red"
position = [-6, 0, 0]
velocity = [10, 0, 0]
"##;

/// The world time that a picture of `SLIDER` shows, to the centisecond.
fn centiseconds(picture: &RgbaImage) -> i32 {
    (centroid(picture, RED).expect("the square is in view")[0] - 20.0).round() as i32
}

fn times(project: &Project, flags: &str) -> Vec<i32> {
    project.record(&format!("scene.toml {flags}")).iter().map(centiseconds).collect()
}

#[test]
fn frames_show_at_plus_speed_times_k_over_fps() {
    let project = Project::with_scene(SLIDER);
    assert_eq!(times(&project, "--at 0.13 --speed 2 --fps 50 --duration 0.075"), [13, 17, 21, 25]);
    assert_eq!(times(&project, "--fps 25 --duration 0.24 --interpolation off"), [0, 0, 0, 10, 10, 20]);
    assert_eq!(centiseconds(&project.screenshot("scene.toml --at 1.07 --tick-rate 1000")), 107);
}

#[test]
fn frame_times_give_one_more_frame_than_lines_and_stalls_are_cut() {
    let project = Project::with_scene(SLIDER).with("times.txt", "\u{feff}10\r\n\r\n5000\r\n0\r\n 30.0");
    assert_eq!(times(&project, "--frame-times times.txt --max-stall 0.25"), [0, 1, 26, 26, 29]);
}

#[test]
fn a_recording_lasts_as_long_as_its_feed_from_a_file_or_a_pipe() {
    let project = Project::with_scene(SLIDER).with("feed.jsonl", "{}\n".repeat(4)).with("empty.jsonl", "");
    assert_eq!(times(&project, "--feed feed.jsonl --fps 10"), [0, 10, 20, 30]);
    assert_eq!(times(&project, "--feed feed.jsonl --fps 20 --at 0.1 --speed 2"), [10, 20, 30]);
    assert_eq!(times(&project, "--feed feed.jsonl --fps 5 --duration 0.8"), [0, 20, 40, 60]);
    let feed = File::open(project.path("feed.jsonl")).unwrap();
    succeed(project.command("scene.toml --feed - --fps 12 --record piped").stdin(feed));
    assert_eq!(project.list("piped").len(), 5);
    assert!(project.fails(1, "scene.toml --feed empty.jsonl --headless").contains("--duration"));
}

#[test]
fn flags_choose_and_place_the_camera() {
    let project = Project::with_scene(SLIDER);
    let seen = |flags| centroid(&project.screenshot(&format!("scene.toml {flags}")), RED).unwrap();
    assert_eq!(seen(""), [20.0, 60.0]);
    assert_eq!(seen("--camera above"), [20.0, 90.0]);
    // At 90°, a picture 120 px high spans 12 m at a distance of 6 m.
    assert_eq!(seen("--eye -3,2,6 --target -3,2,0 --fov 90"), [50.0, 80.0]);
}

#[test]
fn an_eye_at_the_origin_looks_along_minus_z() {
    let project = Project::with_scene("[[node]]\nmesh = 'cube'\nposition = [0, 0, -3]");
    let picture = project.screenshot("scene.toml --eye 0,0,0 --size 32x32 --background transparent");
    assert_eq!([picture.get_pixel(16, 16)[3], picture.get_pixel(0, 0)[3]], [255, 0]);
}

#[test]
fn the_view_stays_where_the_last_camera_ended() {
    let feed = r#"{"set": {"front": {"position": [-1, 0, 10]}}, "despawn": ["front", "above"]}"#;
    let project = Project::with_scene(SLIDER).with("feed.jsonl", feed);
    assert_eq!(centroid(&project.screenshot("scene.toml --feed feed.jsonl --at 0.5"), RED), Some([80.0, 60.0]));
}

#[test]
fn framing_fits_any_size_of_thing_in_wide_and_tall_pictures() {
    for (scale, size) in [(0.04, "160x60"), (1e4, "60x160"), (1e-5, "160x60"), (1e-9, "160x60"), (1e10, "160x60")] {
        let scene = format!("[[node]]\nmesh = 'sphere'\nscale = {scale:?}\nposition = [{scale:?}, 0, 0]");
        let picture =
            Project::with_scene(&scene).screenshot(&format!("scene.toml --size {size} --background transparent"));
        let covered = picture.pixels().filter(|pixel| pixel[3] > 127).count() as f64;
        let diameter = 2.0 * (covered / std::f64::consts::PI).sqrt();
        assert!((50.0..59.0).contains(&diameter), "{diameter} px of 60 at {size}");
    }
}

#[test]
fn a_camera_node_sees_a_cube_from_three_sides_away_at_any_scale() {
    for side in [3e-7, 3e-3, 3.0, 3e6] {
        let distance = 3.0 * side;
        let scene = format!(
            "node = [{{ mesh = 'cube', scale = {side:?} }}, {{ camera = {{ fov = 90 }}, position = [0, 0, {distance:?}] }}]"
        );
        let picture = Project::with_scene(&scene).screenshot("scene.toml --size 100x100 --background transparent");
        // Its face is 2.5 sides away, where the picture is 5 sides high.
        assert_eq!(picture.pixels().filter(|pixel| pixel[3] > 127).count(), 20 * 20, "{side}");
    }
}

#[test]
fn png_alpha_is_straight() {
    let scene = SLIDER.replace(r##"color = "#ff0000""##, r##"color = "#ff000080", alpha = "blend""##);
    let picture = Project::with_scene(&scene).screenshot("scene.toml --background transparent");
    let [red, green, _, alpha] = picture.get_pixel(20, 60).0;
    assert!(red >= 250 && green <= 4 && alpha.abs_diff(128) <= 1, "{red} {green} {alpha}");
    assert_eq!(picture.get_pixel(100, 10)[3], 0);
}

#[test]
fn stats_have_every_figure() {
    let stats = Project::with_scene(SLIDER).stats("scene.toml --duration 0.5 --fps 20");
    assert_eq!([&stats["frames"], &stats["ticks"], &stats["nodes"]], [10, 5, 3]);
    assert!(stats["adapter"].is_string());
    for count in ["draw_calls", "pipeline_changes", "material_changes"] {
        assert!(stats[count].as_u64().unwrap() >= 1, "{count}");
    }
    for key in ["host_ms", "frame_ms", "tick_ms", "upload_bytes"] {
        let [median, mean, p99, max] = ["median", "mean", "p99", "max"].map(|name| stats[key][name].as_f64().unwrap());
        assert!(0.0 <= median && median <= p99 && p99 <= max && 0.0 < mean && mean <= max, "{key}: {}", stats[key]);
    }
}

#[test]
fn a_shorter_recording_replaces_old_frames_and_nothing_else() {
    let others = ["00001.jpg", "1.png", "20240101.png", "90210.png", "notes.txt"];
    let project = Project::with_scene(SLIDER);
    project.run("scene.toml --record out --fps 10 --duration 0.5");
    others.iter().for_each(|name| project.write(&format!("out/{name}"), "mine"));
    fs::remove_file(project.path("out/00003.png")).unwrap();
    project.run("scene.toml --record out --fps 10 --duration 0.2 --at 1");
    assert_eq!(
        project.list("out"),
        ["00000.png", "00001.jpg", "00001.png", "1.png", "20240101.png", "90210.png", "notes.txt"]
    );
    assert_eq!(centiseconds(&project.picture("out/00001.png")), 110);
}

#[test]
fn a_failed_capture_leaves_old_files_whole() {
    let old = ["old.png", "old.gif", "stats.json", "out/00000.png", "out/00007.png"];
    let project = Project::with_scene(SLIDER).with("feed.jsonl", "{}\n{}\n{\"set\":");
    old.iter().for_each(|name| project.write(name, "old"));
    let before = (project.list(""), project.list("out"));
    for capture in ["--screenshot old.png --at 1", "--record old.gif --fps 10", "--record out --fps 10"] {
        let said = project.fails(1, &format!("scene.toml --feed feed.jsonl --stats stats.json --overwrite {capture}"));
        assert!(said.contains("feed.jsonl:3"), "{said}");
    }
    assert_eq!((project.list(""), project.list("out")), before);
    assert!(old.iter().all(|name| fs::read(project.path(name)).unwrap() == b"old"));
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let project = Project::with_scene(SLIDER);
    for (flag, path) in
        [("--screenshot", "nowhere/a.png"), ("--record", "scene.toml/out"), ("--record", "nowhere/a.gif")]
    {
        assert!(project.fails(1, &format!("scene.toml --duration 0.1 {flag} {path}")).contains(path));
    }
}

/// Each frame as a player shows it, and its delay in centiseconds.
fn play_gif(project: &Project, flags: &str) -> Vec<(RgbaImage, u16)> {
    project.run(&format!("scene.toml --record out.GIF {flags}"));
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(File::open(project.path("out.GIF")).unwrap()).unwrap();
    let mut screen = RgbaImage::new(decoder.width().into(), decoder.height().into());
    let play = |frame: gif::Frame| {
        let painted = screen.chunks_mut(4).zip(frame.buffer.chunks(4)).filter(|(_, new)| new[3] > 0);
        painted.for_each(|(old, new)| old.copy_from_slice(new));
        let shown = screen.clone();
        if frame.dispose == gif::DisposalMethod::Background {
            screen.fill(0);
        }
        (shown, frame.delay)
    };
    decoder.into_iter().map(Result::unwrap).map(play).collect()
}

#[test]
fn a_gif_carries_the_remainder_of_its_delays_and_leaves_no_trail() {
    let project = Project::with_scene(SLIDER);
    let summary =
        |flags| Vec::from_iter(play_gif(&project, flags).iter().map(|(frame, delay)| (centiseconds(frame), *delay)));
    assert_eq!(summary("--fps 30 --duration 0.2"), [(0, 3), (3, 4), (7, 3), (10, 3), (13, 4), (17, 3)]);
    assert_eq!(summary("--duration 0.12 --background transparent"), [(0, 4), (4, 4), (8, 4)]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_of_odd_size_has_its_frames_rate_and_colours() {
    let project = Project::with_scene(SLIDER);
    project.run("scene.toml --record=-a;b:c.mp4 --size 161x121 --fps 20 --duration 0.25");
    // Played at half its rate, it shows every other frame.
    let decode = ["-i", "file:-a;b:c.mp4", "-vf", "fps=10:round=up", "%d.png"];
    succeed(Command::new("ffmpeg").current_dir(project.path("")).args(decode));
    for (name, expected) in [("1.png", 0), ("2.png", 10), ("3.png", 20)] {
        assert!(centiseconds(&project.picture(name)).abs_diff(expected) <= 1, "{name}");
    }
    assert!(!project.path("4.png").exists());
}
