//! Tests water: its clarity, reflections and waves, and transparent objects near it.

use crate::measure::*;
use crate::motion::A_WEEK_ON;
use crate::support::{Project, weighted_centroid};

#[test]
fn deeper_water_hides_more_of_the_bed() {
    let beds = [(-6, 0.1), (-3, 1.0), (0, 3.0), (3, 8.0), (6, 40.0)];
    let slabs =
        beds.map(|(x, y)| format!("{{ mesh = 'plane', material = 'sand', position = [{x}, -{y}, 0], scale = 2 }}"));
    let nodes = [&[ABOVE, STILL_WATER].map(String::from)[..], &slabs].concat();
    let picture = darkroom("materials.sand.unlit = true", &nodes).screenshot("scene.toml");
    let through = beds.map(|(x, _)| light_at(&picture, [x as f32, 0.0]).max_element());
    assert!(through.is_sorted_by(|shallow, deep| shallow > deep), "{through:?}");
    // The default clarity is 3 m, which lets about a third through.
    assert!(through[0] > 0.9 && (0.28..0.42).contains(&through[2]) && through[4] < 0.001, "{through:?}");
}

#[test]
fn transparent_objects_sort_above_and_below_water() {
    let materials = "materials.rose = { color = '#ff000080', unlit = true, alpha = 'blend' }
        materials.lime = { color = '#00ff0080', unlit = true, alpha = 'blend' }
        materials.moss = { color = '#00bc00', unlit = true }
        materials.mud = { color = '#000000', unlit = true }";
    let nodes = [
        ABOVE,
        STILL_WATER,
        "{ mesh = 'plane', material = 'mud', position = [0, -2.02, 0], scale = 30 }",
        "{ mesh = 'plane', material = 'rose', position = [-1, 1, 0], scale = 4 }",
        "{ mesh = 'plane', material = 'lime', position = [1, -2, 0], scale = 4 }",
        "{ mesh = 'plane', material = 'moss', position = [6, -2, 0], scale = 2 }",
        // This plane crosses the surface, with its middle below it.
        "{ mesh = 'plane', material = 'lime', position = [0, -0.5, 4], rotation = [0, 0, 20], scale = [8, 1, 2] }",
    ];
    let picture = darkroom(materials, &nodes).screenshot("scene.toml");
    // An opaque green of half strength measures how much the water dims anything at that depth.
    let sunk = light_at(&picture, [6.0, 0.0]).y;
    assert!((0.1..0.4).contains(&sunk), "{sunk}");
    assert_light(&picture, [-2.0, 0.0], [0.5, 0.0, 0.0], 0.01);
    assert_light(&picture, [2.0, 0.0], [0.0, sunk, 0.0], 0.01);
    assert_light(&picture, [0.0, 0.0], [0.5, sunk / 2.0, 0.0], 0.01);
    assert_light(&picture, [3.0, -4.0], [0.0, 0.5, 0.0], 0.01);
    assert!((0.1..0.4).contains(&light_at(&picture, [-3.0, -4.0]).y));
}

#[test]
fn a_mirror_image_lies_as_far_below_the_water_as_its_object_is_above() {
    let nodes = [
        "{ camera = {}, position = [0, 3, 12] }",
        "{ position = [0, 1, 0], water = { wave_height = 0, foam = 0 } }",
        "{ mesh = 'quad', material = 'red', position = [2, 2.5, 0] }",
        "{ mesh = 'quad', material = 'green', position = [-2, 0, 0] }",
    ];
    let project = darkroom("", &nodes);
    let picture = project.screenshot("scene.toml");
    let in_water = weighted_centroid(&picture, |[red, ..]| f64::from((70..200).contains(&red))).map(position_of_pixel);
    let expected = in_perspective([0.0, 3.0, 12.0], [2.0, -0.5, 0.0]);
    assert!(in_water.is_some_and(|seen| seen.distance(expected) < 0.1), "{in_water:?} is not {expected}");

    let mirror = project.screenshot("scene.toml --show reflection");
    assert!(position_of(&mirror, RED).is_some());
    assert_eq!(position_of(&mirror, GREEN), None, "what is under the water has no mirror image");
}

#[test]
fn waves_advance_evenly_after_a_week_and_stand_still_with_the_clock() {
    let nodes = [
        "{ camera = {}, position = [0, 3, 0], look_at = [0, 0, -5] }",
        "{ look_at = [1, -1, 1], light = { kind = 'directional', shadows = false } }",
        "{ water = { wave_height = 0.5, wave_length = 4 } }",
    ];
    let project = darkroom("", &nodes).with("times.txt", "16\n".repeat(8) + "0");
    let frames = project.record(&format!("{A_WEEK_ON} --frame-times times.txt --set environment.ambient=4"));
    let steps: Vec<_> = frames[..9].windows(2).map(|pair| mean_difference(&pair[0], &pair[1])).collect();
    let mean = steps.iter().sum::<f64>() / 8.0;
    assert!(mean > 0.1 && steps.iter().all(|step| (step / mean - 1.0).abs() < 0.15), "{steps:?}");
    assert_eq!(differing(&frames[8], &frames[9], 0), 0);
}

/// Returns a project with a still, black pond whose bed slopes up to a straight shore along X, at Z = 0.
fn shore(camera: &str) -> Project {
    let nodes = [
        camera,
        "{ look_at = [0, -1, 0.5], light = { kind = 'directional', shadows = false } }",
        "{ mesh = 'plane', material = 'mud', rotation = [10, 0, 0], scale = 200 }",
        "{ water = { color = '#000000', wave_height = 0 } }",
    ];
    darkroom("materials.mud = { color = '#000000', unlit = true }", &nodes)
}

#[test]
fn foam_on_a_still_pond_has_gaps_along_the_shore_and_moves_evenly() {
    let frames = shore(ABOVE)
        .with("times.txt", "50\n".repeat(8) + "3000")
        .record(&format!("{A_WEEK_ON} --frame-times times.txt"));
    for frame in [&frames[0], &frames[9]] {
        let along = Vec::from_iter((0..160).map(|x| linear(frame.get_pixel(x, 62)[1])));
        let brightest = along.iter().copied().fold(0.0, f32::max);
        let gaps = along.iter().filter(|&&light| light < 0.25 * brightest).count();
        assert!(brightest > 0.4 && (30..130).contains(&gaps), "{along:?}");
        assert!(light_at(frame, [0.0, -5.0]).y < 0.01, "deep water has no foam");
    }
    let steps = Vec::from_iter(frames[..9].windows(2).map(|pair| mean_difference(&pair[0], &pair[1])));
    assert!(steps.iter().all(|step| (step / steps[0] - 1.0).abs() < 0.25), "{steps:?}");
    assert!(mean_difference(&frames[8], &frames[9]) > 8.0 * steps[0], "{steps:?}");
}

#[test]
fn foam_that_is_too_fine_to_see_is_drawn_as_its_mean() {
    let project = shore("{ camera.ortho_height = 48, position = [0, 10, 0], rotation = [-90, 0, 0] }");
    let picture = project.screenshot("scene.toml");
    let supersampled = project.screenshot("scene.toml --size 640x480 --set render.supersample=2");
    let ratio = 16.0 * area_of(&picture, 1) / area_of(&supersampled, 1);
    assert!((0.75..1.25).contains(&ratio), "{ratio}");
}
