//! Tests which moments screenshots and recordings show, and how each output format stores them.

use std::fs::File;
use std::process::Command;

use image::RgbaImage;

use crate::film::{EVEN_SKY, under_even_sky};
use crate::measure::*;
use crate::support::{Project, centroid, stderr, succeed};

/// A scene in which a red square crosses a blue picture, from x = 20 px at 100 px a second.
pub const SLIDER: &str = r##"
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

/// Returns the world time that a picture of `SLIDER` shows, in centiseconds.
pub fn centiseconds(picture: &RgbaImage) -> i32 {
    (centroid(picture, RED).expect("the square is in view")[0] - 20.0).round() as i32
}

/// Records `SLIDER` and returns the world time of each frame, in centiseconds.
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
fn png_alpha_is_straight() {
    let scene = SLIDER.replace(r##"color = "#ff0000""##, r##"color = "#ff000080", alpha = "blend""##);
    let picture = Project::with_scene(&scene).screenshot("scene.toml --background transparent");
    let [red, green, _, alpha] = picture.get_pixel(20, 60).0;
    assert!(red >= 250 && green <= 4 && alpha.abs_diff(128) <= 1, "{red} {green} {alpha}");
    assert_eq!(picture.get_pixel(100, 10)[3], 0);
}

/// Records a GIF and returns each frame as a player shows it, with its delay in centiseconds.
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
    // Decoding the video at half its frame rate yields every other frame.
    let decode = ["-i", "file:-a;b:c.mp4", "-vf", "fps=10:round=up", "%d.png"];
    succeed(Command::new("ffmpeg").current_dir(project.path("")).args(decode));
    for (name, expected) in [("1.png", 0), ("2.png", 10), ("3.png", 20)] {
        assert!(centiseconds(&project.picture(name)).abs_diff(expected) <= 1, "{name}");
    }
    assert!(!project.path("4.png").exists());
}

#[test]
fn a_long_frame_time_counts_as_written_unless_a_stall_is_given() {
    let moving = "{ mesh = 'cube', material = 'red', velocity = [2, 0, 0] }";
    let project = darkroom("", &[FRONT, moving]).with("times.txt", "2500");
    for (flags, expected) in [("", 5.0), ("--max-stall 1", 2.0)] {
        let frames = project.record(&format!("scene.toml --frame-times times.txt {flags}"));
        assert_eq!(position_of(&frames[1], RED).map(|position| position.x), Some(expected));
    }
}

#[test]
fn a_recording_made_in_parts_at_once_equals_the_whole() {
    let ground = "{ mesh = 'plane', material = 'matte', scale = 40 }";
    let ball = "{ name = 'ball', mesh = 'sphere', position = [0, 1, 0], velocity = [6, 0, 0], trail.seconds = 0.3, particles.rate = 40 }";
    let lines = ["{}", r#"{"teleport": {"ball": {"position": [-3, 1, 0]}}}"#, "{}", "{}"];
    let project = under_even_sky("", &[ABOVE, ground, ball]).with_feed(&lines).with("parts/00009.png", "kept");
    let flags = format!(
        "{EVEN_SKY} --feed feed.jsonl --fps 15 --samples 2 --set render.shutter=1 --set render.bounce=true --turntable 3"
    );
    project.run(&format!("{flags} --record whole"));
    let parts = ["3..100", "0..3"]
        .map(|part| project.command(&format!("{flags} --record parts --frames {part}")).spawn().unwrap());
    assert!(parts.map(|mut part| part.wait().unwrap().success()) == [true; 2]);
    assert_eq!((project.list("whole").len(), project.list("parts").len()), (6, 7));
    let bytes = |path: String| std::fs::read(project.path(&path)).unwrap();
    assert!(project.list("whole").iter().all(|name| bytes(format!("whole/{name}")) == bytes(format!("parts/{name}"))));
    assert!(stderr(&project.run(&format!("{flags} --record parts --frames 50..60"))).contains("ends before frame 50"));
    assert!(project.fails(2, "scene.toml --record a.gif --frames 0..1").contains("folder"));
}
