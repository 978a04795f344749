//! Tests which cell a flipbook shows, and that cells do not bleed into each other.

use image::{Rgba, RgbaImage};

use crate::measure::*;
use crate::motion::A_WEEK_ON;
use crate::support::Project;
use crate::textures::card;

/// Returns a project with a flipbook material for each mode. The sheet has 5 by 4 cells, whose red is ten times their
/// index.
fn flipbooks(nodes: &[&str]) -> Project {
    let materials = ["loop", "once", "ping-pong"].map(|mode| {
        let flipbook = format!("{{ columns = 5, rows = 4, frame_ms = 100, mode = '{mode}' }}");
        format!("materials.{mode} = {{ texture = 'sheet.png', unlit = true, flipbook = {flipbook} }}\n")
    });
    let sheet = RgbaImage::from_fn(40, 32, |x, y| Rgba([(10 * (y / 8 * 5 + x / 8)) as u8, 255, 0, 255]));
    darkroom(&materials.concat(), nodes).with_image("sheet.png", sheet)
}

/// Returns the flipbook cell shown in the left, middle and right thirds of a picture.
fn cells(picture: &RgbaImage) -> [u32; 3] {
    let red = |sixths: u32| picture.get_pixel(picture.width() * sixths / 6, picture.height() / 2)[0];
    [1, 3, 5].map(|sixths| (u32::from(red(sixths)) + 5) / 10)
}

const BOOKS: [&str; 4] = [
    FRONT,
    "{ name = 'left', mesh = 'quad', material = 'loop', scale = 12, position = [-12, 0, 0] }",
    "{ name = 'middle', mesh = 'quad', material = 'once', scale = 12 }",
    "{ name = 'right', mesh = 'quad', material = 'ping-pong', scale = 12, position = [12, 0, 0] }",
];

/// Returns the cells that `BOOKS` show after this many tenths of a second. A ping-pong shows each end once.
fn expected_cells(tenths: u32) -> [u32; 3] {
    [tenths % 20, tenths.min(19), 19 - (tenths % 38).abs_diff(19)]
}

#[test]
fn flipbooks_are_exact_at_any_frame_rate_and_tick_rate() {
    let project = flipbooks(&BOOKS);
    for (fps, tick_rate, first, last) in [(4, 10.0, 0, 5), (30, 0.7, 0, 4), (144, 60.0, 2, 3)] {
        let flags = format!("--fps {fps} --tick-rate {tick_rate} --at {first} --duration {}", last - first);
        let shown: Vec<_> = project.record(&format!("scene.toml --size 24x8 {flags}")).iter().map(cells).collect();
        let expected: Vec<_> = (first * fps..last * fps).map(|frame| expected_cells(frame * 10 / fps)).collect();
        assert_eq!(shown, expected, "{flags}");
    }
}

#[test]
fn a_flipbook_starts_when_its_node_appears_or_takes_the_material() {
    let line = r#"{"set": {"left": {"material": "loop"}, "middle": {"material": "loop"}}, "despawn": ["right"],
        "spawn": [{"mesh": "quad", "material": "once", "scale": 12, "position": [12, 0, 0]}]}"#;
    let project = flipbooks(&BOOKS).with_feed(&[line]);
    let frames = project.record("scene.toml --size 24x8 --feed feed.jsonl --tick-ms 250 --fps 20 --duration 0.5");
    let shown: Vec<_> = frames[4..].iter().map(cells).collect();
    assert_eq!(shown, [[2, 2, 2], [2, 0, 0], [3, 0, 0], [3, 1, 1], [4, 1, 1], [4, 2, 2]]);
}

#[test]
fn flipbooks_are_exact_after_a_week() {
    let frames = flipbooks(&BOOKS).record(&format!("{A_WEEK_ON} --size 24x8 --duration 0.5"));
    let expected: Vec<_> = (0..30).map(|frame| expected_cells(6_048_000 + frame / 6)).collect();
    assert_eq!(frames.iter().map(cells).collect::<Vec<_>>(), expected);
}

#[test]
fn a_flipbooks_cells_never_bleed() {
    let materials = "materials.book = { texture = 'sheet.png', unlit = true, flipbook = { columns = 3, rows = 3 } }";
    let nodes = [
        FRONT.to_owned(),
        card("book", -4.0, 6.0),
        card("book", 1.0, 1.0),
        card("book", 3.0, 0.4),
        card("book", 5.0, 0.2),
    ];
    for side in [192, 75, 100] {
        let is_middle = |at: u32| (side..2 * side).contains(&(3 * at + 1));
        let sheet = RgbaImage::from_fn(side, side, |x, y| {
            Rgba(if is_middle(x) && is_middle(y) { [0, 255, 0, 255] } else { [255, 0, 0, 255] })
        });
        let picture = darkroom(materials, &nodes).with_image("sheet.png", sheet).screenshot("scene.toml --at 0.45");
        assert!(picture.pixels().all(|pixel| pixel[0] == 0), "a sheet of {side}");
        assert!((area_of(&picture, 1) - 37.2).abs() < 0.1);
    }
}
