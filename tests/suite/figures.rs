//! Tests what is drawn with a table so that it can be read: its framing, ground, guides, legend, charts and title.

use image::RgbaImage;

use crate::measure::*;
use crate::support::{Project, stderr};

const SQUARE: &str = "id,t,x,y,z\na,0,0,0,163\na,1,40,0,163\na,2,40,20,165\na,3,0,20,164\n";

/// Returns a project that shows a table with these keys. Its objects are white points, 10 cm wide.
fn figure(camera: &str, table: &str, keys: &str) -> Project {
    let each = "each = { mesh = 'cube', scale = 0.1, material = 'white' }";
    let node = format!("{{ name = 'log', tracks = {{ file = 't.csv', color_by = 'none', {keys} }}, {each} }}");
    darkroom("", &[camera, &node]).with("t.csv", table)
}

/// Returns the box around the pixels that are clearly red.
fn red_bounds(picture: &RgbaImage) -> [u32; 4] {
    let mut mask = picture.clone();
    mask.pixels_mut().for_each(|pixel| pixel[0] = if pixel[0].saturating_sub(pixel[1]) > 30 { 255 } else { 0 });
    mask.pixels_mut().for_each(|pixel| pixel.0[1..3].fill(0));
    bounds_of(&mask, RED).expect("something is red")
}

#[test]
fn a_table_by_itself_fills_the_frame() {
    let picture = Project::new().with("t.csv", SQUARE).screenshot("t.csv --size 320x180 --track palette=['red']");
    let [left, top, right, bottom] = red_bounds(&picture);
    assert!(left > 0 && top > 0 && right < 320 && bottom < 180);
    assert!(right - left > 256 || bottom - top > 144, "{:?}", [left, top, right, bottom]);
}

#[test]
fn a_marker_is_no_wider_than_22_points_from_close_by() {
    let project = Project::new().with("t.csv", "t,x,y\n0,0,0\n9,9000,0\n");
    let flags = "t.csv --size 360x360 --track palette=['red'] --track routes=false --eye 0,30,30 --target 0,0,0";
    let [left, _, right, _] = red_bounds(&project.screenshot(flags));
    assert!((10..=12).contains(&(right - left)), "{left} to {right}");
}

#[test]
fn the_ground_is_under_the_lowest_row_and_a_line_ties_an_object_to_it() {
    let table = "t,x,y,z\n0,-4,0,-3\n1,2.05,0,4\n";
    let picture = figure(FRONT, table, "ground = true").screenshot("scene.toml --at 1");
    let column = Vec::from_iter((0..120).filter(|&y| picture.get_pixel(100, y)[0] > 40));
    assert!(
        column[0].abs_diff(20) <= 1 && column[column.len() - 1].abs_diff(89) <= 1 && column.len() >= 69,
        "{column:?}"
    );
}

#[test]
fn axes_show_the_bodys_x_y_and_z() {
    // The body has turned a quarter of the way round from east to north.
    let table = "t,x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,0.7071068,0.7071068\n";
    let picture = figure(ABOVE, table, "axes = 4").screenshot("scene.toml --size 640x480");
    let [red, green] = [0, 1].map(|channel| {
        let excess = |pixel: [u8; 4]| f64::from(pixel[channel] > 150 && pixel[1 - channel] < 100);
        crate::support::weighted_centroid(&picture, excess).unwrap()
    });
    for (seen, due) in [(red, [320.0, 160.0]), (green, [240.0, 240.0])] {
        assert!((seen[0] - due[0]).hypot(seen[1] - due[1]) < 3.0, "{seen:?}, not {due:?}");
    }
}

#[test]
fn a_charts_cursor_goes_evenly_with_time() {
    let project = figure(FRONT, "t,x,y,load\n0,0,0,0\n4,1,0,5\n", "plot = 'load', palette = ['red']");
    let cursors = project.record("scene.toml --size 320x180 --fps 1 --at 1 --duration 3").into_iter().map(|frame| {
        let brightness = |x: u32| (152..166).map(|y| frame.get_pixel(x, y)[2]).min();
        (20..310).max_by_key(|&x| brightness(x)).unwrap()
    });
    let [first, second, third] = Vec::from_iter(cursors)[..] else { panic!("three frames") };
    assert!((68..80).contains(&(second - first)) && (third - second).abs_diff(second - first) <= 1);
}

#[test]
fn a_bar_runs_up_through_its_palette() {
    let keys = "color_by = 'x', legend = true, palette = ['#ff0000', '#0000ff']";
    let node = format!("{{ tracks = {{ file = 't.csv', {keys} }}, each.scale = 0 }}");
    let picture = darkroom("", &[FRONT, &node]).with("t.csv", SQUARE).screenshot("scene.toml --size 480x360 --at 9");
    let [red, blue] = [RED, BLUE].map(|color| bounds_of(&picture, color).unwrap());
    assert_eq!(red[3] - blue[1], 80);
}

#[test]
fn a_title_is_text_on_any_scene() {
    let project = red_cube();
    let with_title = project.screenshot("scene.toml --size 320x240 --title <b>'{x}\"");
    let [_, top, _, bottom] = bounds_of(&with_title, [255; 3]).unwrap();
    assert!(top >= 5 && bottom <= 22);
    assert_eq!(bounds_of(&project.screenshot("scene.toml --size 320x240"), [255; 3]), None);
}

#[test]
fn a_film_passes_over_idle_time_unless_it_has_a_speed() {
    let table = "id,t,x,y\na,0,0,0\na,1,1,0\nb,100,0,1\nb,101,1,1\n";
    let project = Project::new().with("t.csv", table);
    let frames = |flags: &str| project.stats(&format!("t.csv --size 16x16 --quality low {flags}"))["frames"].clone();
    assert_eq!([frames("--fps 2"), frames("--fps 0.1 --speed 1")], [4, 10]);
    let film = project.record("t.csv --at 50 --fps 2 --quality low");
    assert!(film[0] == project.screenshot("t.csv --at 50 --quality low"));
    assert!(film[1] == project.screenshot("t.csv --at 100.5 --quality low"));
}

#[test]
fn several_tables_share_a_clock_and_an_origin_and_a_script_reads_their_rows() {
    let script = "function tick(world)
        if world.tick == 15 then
            local truth = world:find('truth/7')
            print(truth.row.mode, truth.row.load + 1, world:find('guess/7').row.mode, world:find('truth').row)
            print(math.round(world:find('guess/7').world_position.x - truth.world_position.x))
        end
    end";
    let project = Project::new()
        .with("truth.csv", "id,time,lat,lon,mode,load\n7,100,0,0,rest,1\n7,101,0,0,walk,2.5\n7,102,0,0,run,3\n")
        .with("guess.csv", "id,time,lat,lon,mode\n7,101,0,0.001,lost\n7,102,0,0.001,found\n")
        .with("script.luau", script);
    let said =
        stderr(&project.run("truth.csv guess.csv --track id=id --script script.luau --headless --fps 1 --duration 3"));
    assert!(said.contains("walk\t3.5\tlost\tnil\n111\n"), "{said}");
}

#[test]
fn a_printed_scene_draws_the_same_from_another_folder() {
    let flags = "a.csv b.csv --track where=t<3 --track plot=speed --title Two --map m.geojson --tonemap aces";
    let project = Project::new()
        .with("a.csv", SQUARE)
        .with("b.csv", SQUARE.replace("40", "30"))
        .with("m.geojson", r#"{"type": "LineString", "coordinates": [[0, 0], [30, 30]]}"#);
    let printed = project.run(&format!("{flags} --print-scene")).stdout;
    let elsewhere = Project::with_scene(&String::from_utf8(printed).unwrap());
    let retitled = "--title Other --at 1.5";
    assert!(
        elsewhere.screenshot(&format!("scene.toml {retitled}")) == project.screenshot(&format!("{flags} {retitled}"))
    );
    assert!(elsewhere.screenshot("scene.toml --at 1.5") == project.screenshot(&format!("{flags} --at 1.5")));
}
