//! Tests levels of detail, culling by groups and occlusion culling, from pixels and from `--stats`.

use image::RgbaImage;

use crate::measure::{FRONT, darkroom, differing};
use crate::support::Project;

fn triangles(project: &Project, flags: &str) -> u64 {
    project.stats(&format!("scene.toml --fps 1 --duration 1 {flags}"))["triangles"].as_u64().unwrap()
}

#[test]
fn triangles_counts_what_is_in_view() {
    let cubes = ["[0, 0, 0]", "[3, 0, 0]", "[99, 0, 0]"].map(|at| format!("{{ mesh = 'cube', position = {at} }}"));
    let [none, three] = [&[][..], &cubes].map(|cubes| triangles(&darkroom("", &[&[FRONT.into()], cubes].concat()), ""));
    assert_eq!(three - none, 2 * 12);
}

/// Returns the least distance from the middle of the picture to a dark pixel, and the greatest to a lit one.
fn radii(picture: &RgbaImage) -> [f32; 2] {
    let reach = |(x, y): (u32, u32)| (x as f32 - 79.5).hypot(y as f32 - 59.5);
    let of = |lit| picture.enumerate_pixels().filter(move |(_, _, pixel)| (pixel[0] > 127) == lit);
    [
        of(false).map(|(x, y, _)| reach((x, y))).fold(f32::MAX, f32::min),
        of(true).map(|(x, y, _)| reach((x, y))).fold(0.0, f32::max),
    ]
}

#[test]
fn a_balls_outline_moves_by_no_more_than_the_error_allowed() {
    let project = darkroom("", &[FRONT, "{ mesh = 'sphere', material = 'red', scale = 10, rotation = [30, 20, 0] }"]);
    let mut counts = Vec::new();
    for error in [0.0, 1.0, 4.0, 16.0] {
        let flags = format!("--set render.lod_error={error}");
        let [inner, outer] = radii(&project.screenshot(&format!("scene.toml {flags}")));
        // The whole mesh is itself up to 0.3 pixels inside its ball.
        assert!(inner >= 50.0 - 0.3 - error && outer <= 50.0 + error, "{inner} to {outer} at {error}");
        counts.push(triangles(&project, &flags));
    }
    assert!(counts.is_sorted_by(|finer, coarser| finer > coarser), "{counts:?}");
}

#[test]
fn coarse_terrain_has_no_cracks() {
    let above = "{ camera.fov = 60, position = [-30, 25, 0], look_at = [-20, 0, 0] }";
    let project = darkroom("", &[above, "{ terrain = { size = [200, 6, 200], seed = 3 }, material = 'red' }"]);
    let [fine, coarse] = [0, 8].map(|error| format!("--set render.lod_error={error}"));
    assert!(2 * triangles(&project, &coarse) < triangles(&project, &fine));
    assert!(project.screenshot(&format!("scene.toml {coarse} --size 320x240")).pixels().all(|pixel| pixel[0] > 127));
}

#[test]
fn a_field_draws_alike_at_rest_in_motion_and_after_any_past() {
    let field = |keys: &str| {
        let cubes = (0..3000).map(|index| {
            let position = [index % 60 - 30, index % 3, -index / 60];
            format!("{{ name = 'c{index}', mesh = 'cube', scale = 0.5, position = {position:?}, {keys} }}")
        });
        let stage = [
            "{ camera = {}, position = [0, 6, 6], look_at = [0, 0, -6] }",
            "{ light.kind = 'directional', look_at = [2, -1, -1] }",
            "{ mesh = 'plane', scale = 200, position = [0, -0.25, 0] }",
        ];
        darkroom("", &Vec::from_iter(stage.map(String::from).into_iter().chain(cubes)))
    };
    let lines =
        [r#"{"set": {"c2999": {"position": [0, 4, 0]}}}"#, "{}", r#"{"set": {"c390": {"visible": false}}}"#, "{}"];
    let flags = "scene.toml --feed feed.jsonl";
    let resting = field("").with_feed(&lines).record_as_screenshots_show(flags);
    // The cubes spin too slowly to change a pixel, but each is posed and culled in every frame.
    let moving = field("spin.degrees_per_second = 1e-6").with_feed(&lines).screenshot(&format!("{flags} --at 0.325"));
    assert!(differing(&resting[0], &resting[13], 8) > 20);
    assert_eq!(differing(&moving, &resting[13], 2), 0);
}

#[test]
fn occlusion_culling_drops_what_a_wall_hides_and_changes_no_pixel() {
    let turned = "{ camera = {}, position = [1, 2, 9], rotation = [-8, 5, 20] }";
    // 2,500 cubes are enough to be culled by groups, and 300 are too few.
    for (camera, count, tint) in [(FRONT, 300, "#ffffff"), (turned, 2500, "#ffffff"), (turned, 300, "#ffffff80")] {
        let cubes = (0..count).map(|index| {
            let position =
                [(index * 7 % 23) as f32 * 0.6 - 6.6, (index * 5 % 17) as f32 * 0.6 - 5.0, -2.0 - index as f32 / 200.0];
            format!(
                "{{ mesh = 'cube', material = '{}', scale = 0.3, position = {position:?} }}",
                ["matte", "red"][index % 2]
            )
        });
        // The two walls leave a slit between them.
        let walls = [-3.1, 3.1]
            .map(|x| format!("{{ mesh = 'cube', scale = [6, 9, 1], position = [{x}, 0, 0], tint = '{tint}' }}"));
        let stage = [camera, "{ light.kind = 'directional', look_at = [1, -1, -2] }"].map(String::from);
        let project = darkroom("", &Vec::from_iter(stage.into_iter().chain(walls).chain(cubes)));
        let [off, on] = [false, true].map(|is_on| format!("--size 317x239 --set render.occlusion_culling={is_on}"));
        assert!(
            project.screenshot(&format!("scene.toml {off}")) == project.screenshot(&format!("scene.toml {on}")),
            "{camera}"
        );
        let saved = triangles(&project, &off) - triangles(&project, &on);
        assert!(if tint.len() == 7 { saved > count as u64 } else { saved == 0 }, "{saved} behind {tint} for {camera}");
    }
}
