//! Tests that many lamps cast at once, and that their shadows never jump.

use glam::Vec2;
use image::RgbaImage;
use serde_json::json;

use crate::measure::*;

pub const GROUND: &str = "{ mesh = 'plane', material = 'matte', scale = 60 }";
const POINT: &str = "kind = 'point'";
const SPOT: &str = "kind = 'spot', cone = 60, inner_cone = 55";

/// Returns the positions of a grid about the origin, with this distance between neighbours.
pub fn grid(columns: u8, rows: u8, spacing: f32) -> Vec<Vec2> {
    let middle = Vec2::new(f32::from(columns - 1), f32::from(rows - 1)) / 2.0;
    let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| Vec2::new(column.into(), row.into())));
    cells.map(|cell| (cell - middle) * spacing).collect()
}

/// Returns the ground, and a torch 1 m above each position with a board beside it. The board's shadow lies from 0.6 to
/// 1.4 m along X, and no other torch reaches there if they are 3 m apart.
pub fn torches(positions: &[Vec2], kind: &str) -> Vec<String> {
    let torch = |&Vec2 { x, y }: &Vec2| {
        let light = format!("light = {{ {kind}, intensity = 3, range = 2.1, shadows = true }}");
        [
            format!("{{ position = [{x}, 1, {}], rotation = [-90, 0, 0], {light} }}", -y),
            format!("{{ mesh = 'plane', material = 'matte', position = [{}, 0.5, {}], scale = 0.4 }}", x + 0.5, -y),
        ]
    };
    positions.iter().flat_map(torch).chain([GROUND.to_owned()]).collect()
}

/// Returns the strength of each torch's shadow, from the light 1 m to either side of it.
fn strengths(positions: &[Vec2], kind: &str) -> Vec<f32> {
    let nodes = [vec![ABOVE.to_owned()], torches(positions, kind)].concat();
    let picture = darkroom("", &nodes).screenshot(&format!("scene.toml {FULL_SHADOWS}"));
    let strength = |&position: &Vec2| {
        let lit = light_at(&picture, position + Vec2::Y).x;
        assert!(lit > 0.2, "{lit} at {position}");
        1.0 - light_at(&picture, position + Vec2::X).x / lit
    };
    positions.iter().map(strength).collect()
}

#[test]
fn sixteen_point_lights_cast_at_once_and_so_do_twenty_spots() {
    for (positions, kind) in [(grid(4, 4, 3.0), POINT), (grid(5, 4, 3.0), SPOT)] {
        let strengths = strengths(&positions, kind);
        assert!(strengths.iter().all(|&strength| strength > 0.99), "{kind}: {strengths:?}");
    }
}

#[test]
fn lamps_in_a_ring_do_not_all_lose_their_shadows_to_a_tie() {
    let ring = (0..30_u8).map(|index| 5.5 * Vec2::from_angle((12.0 * f32::from(index)).to_radians()));
    let lamp = |at: Vec2| {
        let light = "light = { intensity = 0.1, range = 0.55, shadows = true }";
        format!("{{ position = [{}, 0.4, {}], {light} }}", at.x, -at.y)
    };
    // The lid is between the lamps and the ground, and only lamps see it, since the camera sees its back.
    let lid = "{ mesh = 'plane', position = [0, 0.2, 0], rotation = [180, 0, 0], scale = 20 }";
    let nodes: Vec<_> = [ABOVE, GROUND, lid].map(String::from).into_iter().chain(ring.clone().map(lamp)).collect();
    let picture = darkroom("", &nodes).screenshot(&format!("scene.toml {FULL_SHADOWS}"));
    let mut lights: Vec<_> = ring.map(|position| light_at(&picture, position).x).collect();
    lights.sort_by(f32::total_cmp);
    assert!(lights[15] < 0.001, "sixteen have full shadows: {lights:?}");
    assert!(lights[19] > 0.01 && lights[19] < 0.8 * lights[24], "the next eight fade: {lights:?}");
    assert!(lights[24] > 0.1, "the rest have none: {lights:?}");
}

#[test]
fn no_frame_changes_much_more_than_its_neighbours_under_a_drifting_camera() {
    let camera = "{ camera = {}, position = [-1.5, 6, 8], rotation = [-40, 0, 0], velocity = [1, 0, -0.5] }";
    for positions in [grid(4, 3, 3.0), grid(7, 5, 3.0)] {
        let nodes = [vec![camera.to_owned()], torches(&positions, POINT)].concat();
        let frames = darkroom("", &nodes).record("scene.toml --fps 20 --duration 3 --set render.supersample=2");
        let changes: Vec<_> = frames.windows(2).map(|pair| mean_difference(&pair[0], &pair[1])).collect();
        for around in changes.windows(3) {
            assert!(around[1] < 1.1 * around[0].midpoint(around[2]), "{} torches: {changes:?}", positions.len());
        }
    }
}

fn red_light(picture: &RgbaImage, x: u32, y: u32) -> f32 {
    linear(picture.get_pixel(x, y)[0])
}

fn greatest_step(values: &[f32]) -> f32 {
    values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max)
}

fn extent(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max) - values.iter().copied().fold(f32::MAX, f32::min)
}

#[test]
fn past_sixteen_a_shadow_fades_as_lamps_swap_ranks_and_pass_in_and_out_of_view() {
    // The camera moves one pixel a frame, so a point of the ground can be followed exactly.
    let camera = "{ camera.ortho_height = 12, position = [0, 10, 0], rotation = [-90, 0, 0], velocity = [1, 0, 0] }";
    let nodes = [vec![camera.to_owned()], torches(&grid(12, 5, 3.0), POINT)].concat();
    let frames = darkroom("", &nodes).record(&format!("scene.toml --fps 10 --duration 6 {FULL_SHADOWS}"));
    let mut fading_pixels = 0;
    for (x, y) in (0..220).flat_map(|x| (0..120).map(move |y| (x, y))) {
        let in_view = (0..).zip(&frames).filter(|&(shift, _)| (shift..shift + 160).contains(&x));
        let lights: Vec<_> = in_view.map(|(shift, frame)| red_light(frame, x - shift, y)).collect();
        // A shadow takes away 0.55 of white at its near edge, and 0.26 at its middle.
        assert!(greatest_step(&lights) < 0.55 / 5.0, "at {x}, {y}: {lights:?}");
        fading_pixels += usize::from(extent(&lights) > 0.2);
    }
    assert!(fading_pixels > 100, "{fading_pixels}");
}

#[test]
fn a_shadow_sharpens_by_degrees_as_its_lamp_grows_on_screen() {
    let nodes = [
        ABOVE,
        GROUND,
        "{ name = 'lamp', position = [0, 3, 0], light = { intensity = 30, range = 5.5, shadows = true } }",
        "{ mesh = 'plane', material = 'matte', position = [1, 2, 0], rotation = [0, 30, 0], scale = 0.6 }",
    ];
    let ranges = (1..=30).map(|tick| 5.5 * 1.015_f32.powi(tick));
    let lines = Vec::from_iter(ranges.map(|range| json!({"set": {"lamp": {"light": {"range": range}}}}).to_string()));
    let project = darkroom("", &nodes).with_feed(&lines);
    let shadowed = project.record(EACH_TICK);
    let open = project.record(&format!("{EACH_TICK} --set render.lamp_shadows=false"));
    let mut greatest = [0.0_f32; 2];
    for (x, y) in (95..118).flat_map(|x| (45..75).map(move |y| (x, y))) {
        let share = |(shadowed, open)| red_light(shadowed, x, y) / red_light(open, x, y);
        let shares: Vec<_> = shadowed.iter().zip(&open).map(share).collect();
        greatest = [greatest[0].max(extent(&shares)), greatest[1].max(greatest_step(&shares))];
    }
    let [change, step] = greatest;
    assert!(change > 0.15 && step < change / 4.0, "{step} of {change}");
}

#[test]
fn a_ball_that_is_small_on_screen_does_not_shadow_its_own_lit_side() {
    let nodes = [
        FRONT,
        "{ position = [0, 0, 3], light = { intensity = 8, shadows = true } }",
        "{ mesh = 'sphere', material = 'matte', scale = 2 }",
    ];
    let project = darkroom("", &nodes);
    let flags = format!("scene.toml {FULL_SHADOWS} --set render.lod_error=2");
    let shadowed = project.screenshot(&flags);
    let open = project.screenshot(&format!("{flags} --set render.lamp_shadows=false --set render.lod_error=0"));
    for position in grid(5, 5, 0.2) {
        assert_light(&shadowed, position, light_at(&open, position), 0.03);
    }
}
