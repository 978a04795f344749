//! Tests from pixels that a map's layers lie where their coordinates say, and look as they should.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2};
use image::{Rgb, RgbImage, RgbaImage};

use crate::measure::*;
use crate::support::{Project, stderr, weighted_centroid};

const TILES: &str = "map = 'tiles/{z}/{x}/{y}.png'";
/// Longitudes and latitudes in every hemisphere. The last two are less than a metre from the 180th meridian.
const ORIGINS: [[f64; 2]; 4] = [[8.2, 46.8], [-70.6, -33.4], [179.999_995, -16.8], [-179.999_995, 65.0]];
/// The metres east and north of the origin at which marks lie. One of them is across the 180th meridian.
const MARKS: [([u8; 3], [f64; 2]); 2] = [(RED, [4.0, 2.5]), (BLUE, [-5.0, -3.0])];

/// Returns the longitude and latitude that lie a few metres from an origin, by WGS 84's radii of curvature.
fn moved(origin: [f64; 2], [east, north]: [f64; 2]) -> DVec2 {
    let (sin, cos) = origin[1].to_radians().sin_cos();
    let squashing = 1.0 - 0.006_694_38 * sin * sin;
    let across = 6_378_137.0 / squashing.sqrt();
    let along = across * (1.0 - 0.006_694_38) / squashing;
    DVec2::from(origin) + DVec2::new((east / (across * cos)).to_degrees(), (north / along).to_degrees())
}

/// Returns a place among all the texels of a level, by OpenStreetMap's formula for tile numbers.
fn texel_of(place: DVec2, level: u32) -> DVec2 {
    let latitude = place.y.to_radians();
    let north = (latitude.tan() + 1.0 / latitude.cos()).ln();
    DVec2::new((place.x + 180.0) / 360.0, 0.5 - north / TAU) * f64::from(256 << level)
}

/// Writes the tiles of a level within `reach` texels of a place. `paint` colours the middle of each texel.
fn write_tiles(
    project: &Project,
    folder: &str,
    level: u32,
    place: DVec2,
    reach: f64,
    paint: impl Fn(DVec2) -> [u8; 3],
) {
    let [first, last] = [-reach, reach].map(|side| ((texel_of(place, level) + side) / 256.0).floor().as_i64vec2());
    for (x, y) in (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |y| (x, y))) {
        let corner = DVec2::new(x as f64, y as f64) * 256.0 + 0.5;
        let tile = RgbImage::from_fn(256, 256, |u, v| Rgb(paint(corner + DVec2::new(u.into(), v.into()))));
        let name = format!("{folder}/{level}/{}/{y}.png", x.rem_euclid(1 << level));
        project.write(&name, "");
        tile.save(project.path(&name)).unwrap();
    }
}

/// Returns the colour of the mark whose middle is within `radius` of a point, or else black.
fn marked(marks: &[([u8; 3], DVec2)], radius: f64, point: DVec2) -> [u8; 3] {
    marks.iter().find(|(_, middle)| middle.distance(point) < radius).map_or(BLACK, |&(color, _)| color)
}

/// Returns a project with a table at an origin, whose one object shows only at time 0.
fn mapped([longitude, latitude]: [f64; 2], keys: &str, others: &[&str]) -> Project {
    let node = format!("{{ name = 'log', tracks = {{ file = 't.csv', {keys} }} }}");
    let table = format!("time,lat,lon\n0,{latitude},{longitude}\n");
    darkroom("", &[others, &[&node]].concat()).with("t.csv", table)
}

/// Asserts to a pixel where the light of a mark's one channel is.
#[track_caller]
fn assert_mark(picture: &RgbaImage, color: [u8; 3], expected: [f64; 2]) {
    let channel = color.iter().position(|&level| level == 255).unwrap();
    let seen = weighted_centroid(picture, |pixel| f64::from(pixel[channel].saturating_sub(pixel[1])));
    let seen = seen.map(position_of_pixel);
    let expected = DVec2::from(expected).as_vec2();
    assert!(seen.is_some_and(|seen| seen.distance(expected) < 0.1), "{color:?} is at {seen:?}, not {expected}");
}

#[track_caller]
fn assert_marks(project: &Project) {
    let picture = project.screenshot("scene.toml --at 1");
    MARKS.into_iter().for_each(|(color, metres)| assert_mark(&picture, color, metres));
}

#[test]
fn a_mark_on_a_tile_lies_where_its_coordinates_say() {
    for origin in ORIGINS {
        let project = mapped(origin, TILES, &[ABOVE]);
        let marks = MARKS.map(|(color, metres)| (color, texel_of(moved(origin, metres), 19)));
        write_tiles(&project, "tiles", 19, origin.into(), 80.0, |texel| marked(&marks, 4.0, texel));
        assert_marks(&project);
    }
}

#[test]
fn a_mark_on_a_picture_lies_where_its_bounds_or_its_world_file_say() {
    for (index, origin) in ORIGINS.into_iter().enumerate() {
        let low = moved(origin, [-7.0, -5.0]);
        let high = moved(origin, [7.0, 5.0]);
        let marks = MARKS.map(|(color, [east, north])| (color, DVec2::new(east + 7.0, 5.0 - north) * 5.0));
        let picture = RgbImage::from_fn(70, 50, |x, y| Rgb(marked(&marks, 4.0, DVec2::new(x.into(), y.into()) + 0.5)));
        let project = if index % 2 == 0 {
            let east = (high.x + 180.0).rem_euclid(360.0) - 180.0;
            mapped(origin, &format!("map = 'a.png', map_bounds = [{}, {}, {east}, {}]", low.x, low.y, high.y), &[ABOVE])
        } else {
            let pixel = (high - low) / DVec2::new(70.0, -50.0);
            let first = DVec2::new(low.x, high.y) + pixel / 2.0;
            let world_file = format!("{}\n0\n0\n{}\n{}\n{}\n", pixel.x, pixel.y, first.x, first.y);
            mapped(origin, "map = 'a.png'", &[ABOVE]).with("a.pgw", world_file)
        };
        assert_marks(&project.with_image("a.png", picture));
    }
}

/// Returns GeoJSON with a square of 2 m round each mark. `place` gives the coordinates of some metres east and north.
fn squares(place: impl Fn([f64; 2]) -> [f64; 2]) -> String {
    let features = MARKS.map(|([red, green, blue], [east, north])| {
        let ring = [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]];
        let ring = ring.map(|[x, y]| place([east + f64::from(x), north + f64::from(y)]));
        let fill = format!("#{red:02x}{green:02x}{blue:02x}");
        serde_json::json!({
            "type": "Feature",
            "properties": { "fill": fill, "fill-opacity": 1, "stroke-width": 0 },
            "geometry": { "type": "Polygon", "coordinates": [ring] },
        })
    });
    serde_json::json!({ "type": "FeatureCollection", "features": features }).to_string()
}

#[test]
fn a_polygon_lies_where_its_coordinates_say() {
    for origin in ORIGINS {
        let wrapped = |place: DVec2| [(place.x + 180.0).rem_euclid(360.0) - 180.0, place.y];
        let shapes = squares(|metres| wrapped(moved(origin, metres)));
        let picture = mapped(origin, "map = 'a.geojson'", &[ABOVE]).with("a.geojson", shapes).screenshot("scene.toml");
        for (color, metres) in MARKS {
            assert_position(&picture, color, DVec2::from(metres).as_vec2());
        }
    }
}

#[test]
fn layers_are_in_a_tables_own_units_from_bottom_to_top() {
    let keys = "unit = 'cm', stretch = [2, 1], map = ['floor.png', 'a.geojson'], map_bounds = [-350, -500, 350, 500]";
    let project = mapped([0.0; 2], keys, &[ABOVE])
        .with("t.csv", "time,x,y\n0,0,0\n")
        .with("a.geojson", squares(|[east, north]| [east * 50.0, north * 100.0]))
        .with_image("floor.png", RgbImage::from_pixel(2, 2, Rgb(GREEN)));
    let picture = project.screenshot("scene.toml --at 1");
    assert_eq!(bounds_of(&picture, GREEN), Some([10, 10, 150, 110]));
    assert_position(&picture, RED, [4.0, 2.5]);
}

#[test]
fn a_continent_is_projected_with_true_distances_from_the_origin() {
    // Five degrees are 556,597 m along the equator, and 552,885 m up a meridian from it.
    let camera = "{ camera.ortho_height = 1.2e6, position = [0, 1e6, 0], rotation = [-90, 0, 0] }";
    let project = mapped([0.0; 2], TILES, &[camera]);
    let marks = [(RED, [5.0, 0.0]), (BLUE, [0.0, -5.0])].map(|(color, place)| (color, texel_of(place.into(), 4)));
    write_tiles(&project, "tiles", 4, DVec2::ZERO, 100.0, |texel| marked(&marks, 4.0, texel));
    let picture = project.screenshot("scene.toml --at 1");
    assert_mark(&picture, RED, [5.566, 0.0]);
    assert_mark(&picture, BLUE, [0.0, -5.529]);
}

#[test]
fn level_ground_has_its_tiles_colours_with_no_seam_and_takes_shadows() {
    const TAN: [u8; 3] = [210, 180, 140];
    let sun = "{ light = { kind = 'directional', intensity = 3 }, position = [1, 1, 0], look_at = [0, 0, 0] }";
    let project = mapped([0.0; 2], TILES, &[ABOVE, sun, "{ mesh = 'cube', position = [5, 3, 0] }"]);
    write_tiles(&project, "tiles", 18, DVec2::ZERO, 30.0, |_| TAN);
    let picture = project.screenshot("scene.toml --at 1 --tonemap aces --exposure 1");
    let mut left_half = picture.enumerate_pixels().filter(|&(x, ..)| x < 86);
    assert_eq!(left_half.find(|(.., pixel)| (0..3).any(|channel| pixel[channel].abs_diff(TAN[channel]) > 1)), None);
    assert!(light_at(&picture, [2.0, 0.0]).x < 0.5 * linear(TAN[0]));
}

#[test]
fn a_level_fades_into_the_next_and_a_missing_tile_shows_its_parent() {
    let project = mapped([0.0; 2], TILES, &[ABOVE]);
    write_tiles(&project, "tiles", 19, DVec2::ZERO, 60.0, |_| RED);
    write_tiles(&project, "tiles", 20, DVec2::ZERO, 120.0, |_| BLUE);
    std::fs::remove_dir_all(project.path(&format!("tiles/20/{}", 1 << 19))).unwrap();
    // A pixel grows from 0.15 m, which is a texel of level 20, to 0.3 m.
    let heights = (0..=20).map(|step| 18.0 * (f64::from(step) / 20.0).exp2());
    let zoom = heights.map(|height| format!(r#"{{"set": {{"camera": {{"camera": {{"ortho_height": {height}}}}}}}}}"#));
    let frames = project.with_feed(&Vec::from_iter(zoom)).record(&format!("{EACH_TICK} --at 0.1"));
    let blues = Vec::from_iter(frames.iter().map(|frame| light_at(frame, [-3.0, 1.0]).z));
    assert!(blues[0] > 0.99 && blues[19] < 0.01, "{blues:?}");
    assert!(blues.array_windows().all(|[before, after]| (0.0..0.4).contains(&(before - after))), "{blues:?}");
    assert_light(&frames[0], [3.0, 1.0], [1.0, 0.0, 0.0], 0.01);
}

/// Returns Terrarium's colour for a height in metres.
fn terrarium(height: f64) -> [u8; 3] {
    let [_, red, green, blue] = (((height + 32_768.0) * 256.0) as u32).to_be_bytes();
    [red, green, blue]
}

#[test]
fn objects_with_no_height_lie_on_relief_between_their_rows_too() {
    // A ridge runs north through the origin. It is 500 m high there, and falls by a metre in five to each side.
    let ridge = |texel: DVec2| 500.0 - (texel.x / f64::from(256 << 13) - 0.5).abs() * TAU * 6_378_137.0 / 5.0;
    let script = "function tick(world) print(world:find('log/1').world_position.y) end";
    let project = mapped([0.0; 2], "relief = 'heights/{z}/{x}/{y}.png'", &[])
        .with("t.csv", "id,time,lat,lon\n1,0,0,-0.0089832\n1,20,0,0.0089832\n")
        .with("script.luau", script);
    write_tiles(&project, "heights", 13, DVec2::ZERO, 200.0, |texel| terrarium(ridge(texel)));
    let printed =
        stderr(&project.run("scene.toml --script script.luau --tick-rate 0.2 --headless --fps 0.2 --duration 20"));
    let heights = Vec::from_iter(printed.lines().filter_map(|line| line.parse::<f32>().ok()));
    // A texel is 19 m wide, which rounds the crest off by up to 4 m.
    let expected = [400.0, 500.0, 400.0];
    assert!(
        heights.len() >= 3 && heights.iter().zip(expected).all(|(seen, due)| (seen - due).abs() < 4.0),
        "{printed}"
    );
}

#[test]
fn relief_has_no_cracks_between_levels() {
    let hills = |texel: DVec2| 300.0 + 150.0 * (texel.x / 9.0).sin() * (texel.y / 13.0).cos();
    let project = mapped([0.0; 2], "relief = 'heights/{z}/{x}/{y}.png'", &[]);
    write_tiles(&project, "heights", 13, DVec2::ZERO, 400.0, |texel| terrarium(hills(texel)));
    let picture = project.screenshot("scene.toml --at 1 --eye 0,900,1500 --target 0,300,500 --background #ff00ff");
    assert_eq!(position_of(&picture, [255, 0, 255]), None::<Vec2>);
}

#[test]
fn a_layer_that_cannot_be_laid_is_refused_with_its_cause() {
    let project = mapped([0.0; 2], "", &[])
        .with("flat.csv", "time,x,y\n0,0,0\n")
        .with("bad.geojson", r#"{"type": "Point", "coordinates": [500000, 6000000]}"#)
        .with("tiles/0/0/0.png", "<html>")
        .with_image("a.png", RgbImage::new(2, 2));
    for (flags, cause) in [
        ("t.csv --map a.png", "map_bounds"),
        ("t.csv --map tiles", "FOLDER/{z}/{x}/{y}.png"),
        ("t.csv --map bad.geojson", "not a longitude"),
        ("t.csv --map tiles/{z}/{x}/{y}.png", "tile 0/0/0"),
        ("t.csv --map nowhere/{z}/{x}/{y}.png", "nowhere"),
        ("t.csv --track relief=a.png", "Terrarium"),
        ("flat.csv --map tiles/{z}/{x}/{y}.png", "latitudes"),
    ] {
        let said = project.fails(1, &format!("{flags} --screenshot out.png"));
        assert!(said.contains(cause), "{flags}: {said}");
    }
    assert!(stderr(&project.run("t.csv --check")).contains("--map"));
    assert!(!stderr(&project.run("flat.csv --check")).contains("--map"));
}
