//! Tests of the decisions that depend on the operating system, and of the watch on files.

use std::fs;
use std::time::{Duration, Instant};

use super::WINDOW;
use crate::app::WindowOptions;
use crate::app::window::pacing::Pacing;
use crate::app::window::watch::Watch;
use crate::files::FileVersion;

#[test]
fn the_default_size_is_in_whole_points_and_a_given_one_in_pixels() {
    let first = |has_default_size, scale| WindowOptions { has_default_size, ..WINDOW }.first_size([1280, 720], scale);
    assert_eq!(first(true, 2.0), [2560, 1440]);
    assert_eq!([first(true, 0.9), first(true, 1.5), first(false, 2.0)], [[1280, 720]; 3]);
}

#[test]
fn smoothing_starts_when_the_screen_becomes_known_and_never_without_vsync() {
    for vsync in [true, false] {
        let mut pacing = Pacing::new(WindowOptions { vsync, ..WINDOW });
        let start = Instant::now();
        pacing.follow_screen(start, || None);
        // This screen refreshes every 1,000 s, so a smoothed frame is far longer than any real one.
        pacing.follow_screen(start + Duration::from_secs(1), || Some(1));
        assert_eq!([pacing.frame_time() > Duration::from_secs(900), pacing.announces_frames()], [vsync; 2]);
    }
}

#[test]
fn a_file_is_watched_through_the_loss_of_its_folders() {
    let root = tempfile::tempdir().unwrap();
    let build = root.path().join("build");
    let file = build.join("scenes/a.toml");
    let save = |text: &str| fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, text)).unwrap();
    save("1");
    let watch = Watch::new();
    watch.add([(file.clone(), FileVersion::of(&file))]);
    let steps: [&dyn Fn(); _] = [
        &|| fs::remove_dir_all(&build).unwrap(),
        &|| save("22"),
        &|| fs::rename(&build, root.path().join("old")).unwrap(),
        &|| save("333"),
        &|| save("4444"),
    ];
    for (number, step) in steps.iter().enumerate() {
        step();
        let is_seen = |_| {
            std::thread::sleep(Duration::from_millis(20));
            watch.has_changed()
        };
        assert!((0..3000).any(is_seen), "step {number}");
    }
}
