//! Tests HUD boxes that lay themselves out, from pixels. A picture is 180 pixels high, so four points make a pixel.

use image::{Rgba, RgbaImage};

use crate::support::{Project, stderr};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];

/// Returns a scene of HUD boxes. The first is called `top`, and the others are its children.
fn boxes(top: &str, children: &[String]) -> Project {
    let children = String::from_iter(children.iter().map(|keys| format!("{{ parent = 'top', {keys} }},")));
    Project::with_scene(&format!(
        "environment.background = '#000000'
        node = [{{ name = 'top', hud = {{ offset = [40, 40], background = '#ffffff', {top} }} }}, {children}]"
    ))
}

fn child([red, green, blue]: [u8; 3], keys: &str) -> String {
    format!("name = '{red} {green} {blue}', hud = {{ background = '#{red:02x}{green:02x}{blue:02x}', {keys} }}")
}

fn three() -> [String; 3] {
    [child(RED, "size = [80, 40]"), child(GREEN, "size = [120, 80]"), child(BLUE, "size = [40, 40]")]
}

fn shot(project: &Project, flags: &str) -> RgbaImage {
    project.screenshot(&format!("scene.toml --size 320x180 {flags}"))
}

/// Returns the left, top, right and bottom of a colour, in points.
fn bounds(picture: &RgbaImage, color: [u8; 3]) -> Option<[u32; 4]> {
    let pixels = picture.enumerate_pixels().filter(|(.., pixel)| pixel.0[..3] == color);
    let corners = pixels.map(|(x, y, _)| [x, y, x + 1, y + 1].map(|pixel| 4 * pixel));
    corners.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

fn all_bounds(project: &Project) -> [[u32; 4]; 4] {
    let picture = shot(project, "");
    [WHITE, RED, GREEN, BLUE].map(|color| bounds(&picture, color).unwrap_or_default())
}

#[test]
fn a_column_a_row_and_a_grid_place_their_children_and_fit_them() {
    let laid_out = |keys: &str| all_bounds(&boxes(&format!("padding = [20, 12], gap = 8, {keys}"), &three()));
    assert_eq!(
        laid_out("flow = 'column'"),
        [[40, 40, 200, 240], [60, 52, 140, 92], [60, 100, 180, 180], [60, 188, 100, 228]]
    );
    assert_eq!(
        laid_out("flow = 'row'"),
        [[40, 40, 336, 144], [60, 52, 140, 92], [148, 52, 268, 132], [276, 52, 316, 92]]
    );
    // The first two children fill the width exactly.
    assert_eq!(
        laid_out("flow = 'grid', size = [248, 0]"),
        [[40, 40, 288, 192], [60, 52, 140, 92], [148, 52, 268, 132], [60, 140, 100, 180]]
    );
}

#[test]
fn a_hidden_child_takes_no_room_and_an_anchor_aligns_one_across_the_flow() {
    let children = [
        child(RED, "size = [40, 40]") + ", visible = false",
        child(GREEN, "size = [120, 40]"),
        child(BLUE, "size = [40, 40], anchor = 'right'"),
    ];
    assert_eq!(
        all_bounds(&boxes("flow = 'column', padding = 4", &children)),
        [[40, 40, 168, 128], [0; 4], [44, 44, 164, 84], [124, 84, 164, 124]]
    );
}

#[test]
fn a_box_with_clip_hides_what_passes_it_takes_no_click_there_and_scrolls_to_its_end() {
    let script = "function tick(world) for _, click in world.input.clicks do print(click.node) end end";
    let input = r#"{"clicks": [{"screen": [50, 110]}, {"screen": [50, 150]}]}
        {"wheel": -1, "pointer": {"screen": [50, 50]}}
        {"wheel": -9, "pointer": {"screen": [50, 50]}}
        {"clicks": [{"screen": [50, 110]}]}"#;
    let project =
        boxes("flow = 'column', size = [200, 80], clip = true", &three()).with("a.luau", script).with("a.jsonl", input);
    let at = |seconds: f64| {
        let picture = shot(&project, &format!("--input a.jsonl --at {seconds}"));
        [RED, GREEN, BLUE].map(|color| bounds(&picture, color).map(|[_, top, _, bottom]| [top, bottom]))
    };
    assert_eq!(at(0.1), [Some([40, 80]), Some([80, 120]), None]);
    assert_eq!(at(0.2), [None, Some([40, 120]), None]);
    assert_eq!(at(0.3), [None, Some([40, 80]), Some([80, 120])]);
    let printed = stderr(&project.run("scene.toml --script a.luau --input a.jsonl --check"));
    assert_eq!(printed, "node 0 255 0\nnil\nnode 0 0 255\n");
}

#[test]
fn contents_that_are_anchored_at_the_bottom_show_their_end_and_scroll_up() {
    let project = Project::with_scene(
        "environment.background = '#000000'
        node = [{ name = 'log', hud = { size = [80, 80], clip = true } },
            { name = 'lines', parent = 'log', hud = { flow = 'column', anchor = 'bottom-left' } },
            { parent = 'lines', hud = { size = [80, 80], background = '#ff0000' } },
            { parent = 'lines', hud = { size = [80, 80], background = '#00ff00' } }]",
    )
    .with("a.jsonl", r#"{"wheel": 5, "pointer": {"screen": [9, 9]}}"#);
    let seen = |flags| [RED, GREEN].map(|color| bounds(&shot(&project, flags), color));
    assert_eq!(seen(""), [None, Some([0, 0, 80, 80])]);
    assert_eq!(seen("--input a.jsonl --at 0.1"), [Some([0, 0, 80, 80]), None]);
}

#[test]
fn a_log_that_is_scrolled_up_keeps_its_place_as_it_grows_until_logic_scrolls_it() {
    let script = "function tick(world)
        world:spawn{ parent = 'lines', hud = { size = { 80, 40 }, background = if world.tick == 2 then '#ff0000' else '#0000ff' } }
        if world.tick == 6 then world:find('log'):set{ hud = { scroll = 0 } } end
    end";
    let project = Project::with_scene(
        "node = [{ name = 'log', hud = { size = [80, 40], clip = true } },
            { name = 'lines', parent = 'log', hud = { flow = 'column', anchor = 'bottom-left' } }]",
    );
    let project =
        project.with("a.luau", script).with("a.jsonl", r#"{"tick": 4, "wheel": 1, "pointer": {"screen": [9, 9]}}"#);
    let frames = project.record("scene.toml --script a.luau --input a.jsonl --fps 10 --duration 0.7");
    assert_eq!(
        Vec::from_iter(frames.iter().map(|frame| bounds(frame, RED).is_some())),
        [false, false, true, false, true, true, false]
    );
}

#[test]
fn a_box_with_on_screen_stays_in_the_picture_and_takes_a_click_s_place_as_its_offset() {
    let script = "function respond(world)
        world:spawn{ hud = { offset = world.input.clicks[1].screen, size = { 200, 80 }, background = '#ff0000', on_screen = true } }
    end";
    let project = Project::with_scene("script = 'a.luau'").with("a.luau", script);
    project.write("a.jsonl", r#"{"between": [{"time": 0, "clicks": [{"screen": [1200, 400]}]}]}"#);
    assert_eq!(bounds(&shot(&project, "--input a.jsonl"), RED), Some([1080, 400, 1280, 480]));
}

#[test]
fn a_new_child_that_flows_stays_under_a_box_that_covers_its_parent() {
    let project = Project::with_scene(
        "environment.background = '#000000'
        node = [{ name = 'log', hud.flow = 'column' }, { hud = { size = [40, 80], background = '#00ff00' } },
            { parent = 'log', hud = { size = [80, 80], background = '#ff0000' } }]",
    );
    assert_eq!(bounds(&shot(&project, ""), RED), Some([40, 0, 80, 80]));
}

#[test]
fn a_slice_keeps_its_edges_and_stretches_its_middle() {
    let project = boxes("size = [400, 200], image = 'frame.png', slice = 16", &[]);
    let is_middle = |x, y| (16..32).contains(&x) && (16..32).contains(&y);
    let frame =
        RgbaImage::from_fn(48, 48, |x, y| Rgba(if is_middle(x, y) { [0, 255, 0, 255] } else { [255, 0, 0, 255] }));
    frame.save(project.path("frame.png")).unwrap();
    let picture = shot(&project, "");
    assert_eq!(
        [RED, GREEN, WHITE].map(|color| bounds(&picture, color)),
        [Some([40, 40, 440, 240]), Some([56, 56, 424, 224]), None]
    );
}

#[test]
fn each_span_has_its_colour_and_a_tint_multiplies_a_box_and_its_children() {
    let spans = "hud = { font_size = 160, color = '#0000ff', text = [{ text = '█', color = '#ff0000' }, '█'] }";
    let picture = shot(&boxes("size = [4, 4]", &[spans.into()]), "");
    let [red, blue] = [RED, BLUE].map(|color| bounds(&picture, color).unwrap());
    assert!(red[2] <= blue[0] && blue[0] - red[2] <= 8 && red[1] == blue[1]);

    let project = Project::with_scene(
        "environment.background = '#000000'
        node = [{ name = 'a', tint = '#ffff00', hud = { size = [80, 80], background = '#00ffff' } },
            { parent = 'a', tint = '#ff00ff', hud = { size = [40, 40], image = 'white.png' } }]",
    );
    RgbaImage::from_pixel(2, 2, Rgba([255; 4])).save(project.path("white.png")).unwrap();
    let picture = shot(&project, "");
    assert_eq!([GREEN, RED].map(|color| bounds(&picture, color)), [Some([0, 0, 80, 80]), Some([0, 0, 40, 40])]);
}

#[test]
fn a_wrong_layout_key_is_named() {
    for (keys, cause) in [
        ("label = { flow = 'row' }", "only a `hud`"),
        ("hud = { padding = [1, 2, 3] }", "one number or two"),
        ("hud = { slice = -1 }", "outside 0 to"),
        ("hud = { text = [{ text = 'a', colour = '#ffffff' }] }", "did you mean `color`"),
        ("hud = { text = [{ text = ['a'] }] }", "expected a text"),
    ] {
        let said = Project::with_scene(&format!("[[node]]\n{keys}")).fails(1, "scene.toml --check");
        assert!(said.contains(cause) && said.contains("scene.toml:2"), "{said}");
    }
}
