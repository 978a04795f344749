//! Scenes whose pictures can be worked out by hand, and ways to measure those pictures.
//!
//! Both cameras see 16 by 12 metres at ten pixels a metre, and six points a pixel. A position in a picture is in metres
//! from its middle, to the right and up.

use glam::{Vec2, Vec3};
use image::RgbaImage;

use crate::support::{Project, centroid};

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const YELLOW: [u8; 3] = [255, 255, 0];
pub const BLACK: [u8; 3] = [0, 0, 0];

/// A camera that sees +X to the right and +Y up.
pub const FRONT: &str = "{ name = 'camera', camera.ortho_height = 12, position = [0, 0, 10] }";
/// A camera that sees +X to the right and −Z up.
pub const ABOVE: &str = "{ name = 'camera', camera.ortho_height = 12, position = [0, 10, 0], rotation = [-90, 0, 0] }";

/// A water surface with no waves or foam.
pub const STILL_WATER: &str = "{ water = { wave_height = 0, foam = 0 } }";

/// Flags for one frame on each tick of `feed.jsonl`, from tick 0 up to but not including its last.
pub const EACH_TICK: &str = "scene.toml --feed feed.jsonl --fps 10";

/// Restores the default shadow map size. The darkroom's texels are too coarse to locate an edge to a pixel.
pub const FULL_SHADOWS: &str = "--set render.shadow_size=2048";

/// Settings under which only the scene's own lights shine, and only the sRGB curve lies between that light and the
/// picture.
const DARKROOM: &str = "
environment = { background = '#000000', ambient = 0, default_sun = false }
render = { tonemap = 'none', antialias = false, bloom = false, ambient_occlusion = false, shadow_size = 512 }
materials.red = { color = '#ff0000', unlit = true }
materials.green = { color = '#00ff00', unlit = true }
materials.blue = { color = '#0000ff', unlit = true }
materials.yellow = { color = '#ffff00', unlit = true }
materials.white = { unlit = true }
materials.matte = { roughness = 1 }
";

/// Returns a project whose scene has these materials besides the darkroom's. Each node is a TOML inline table.
pub fn darkroom(materials: &str, nodes: &[impl AsRef<str>]) -> Project {
    let nodes: Vec<&str> = nodes.iter().map(AsRef::as_ref).collect();
    Project::with_scene(&format!("{DARKROOM}{materials}\nnode = [\n{}\n]", nodes.join(",\n")))
}

/// Returns a darkroom project with one red cube, named `ball`, that is seen from the front.
pub fn red_cube() -> Project {
    darkroom("", &[FRONT, "{ name = 'ball', mesh = 'cube', material = 'red' }"])
}

/// Records ten frames a second, and returns the x of whatever is red in each frame.
pub fn red_xs(project: &Project, flags: &str) -> Vec<Option<f32>> {
    let frames = project.record(&format!("scene.toml --fps 10 {flags}"));
    frames.iter().map(|frame| position_of(frame, RED).map(|position| position.x)).collect()
}

impl Project {
    /// Writes `feed.jsonl`, with one line for each item.
    pub fn with_feed(self, lines: &[impl AsRef<str>]) -> Self {
        self.with("feed.jsonl", lines.iter().map(|line| line.as_ref().replace('\n', " ") + "\n").collect::<String>())
    }

    pub fn with_image(self, name: &str, image: impl Into<image::DynamicImage>) -> Self {
        image.into().save(self.path(name)).unwrap();
        self
    }

    /// Records 0.4 s at 40 frames a second, and asserts that a screenshot from between two ticks equals its frame.
    #[track_caller]
    pub fn record_as_screenshots_show(&self, flags: &str) -> Vec<RgbaImage> {
        let frames = self.record(&format!("{flags} --fps 40 --duration 0.4"));
        assert!(self.screenshot(&format!("{flags} --at 0.325")) == frames[13], "a screenshot differs from its frame");
        frames
    }
}

/// Returns the total light in one channel of the picture, in square metres of white.
pub fn area_of(picture: &RgbaImage, channel: usize) -> f32 {
    picture.pixels().map(|pixel| linear(pixel[channel])).sum::<f32>() / 100.0
}

/// Returns the box `[left, top, right, bottom]` around the pixels of a colour. `right` and `bottom` are exclusive.
pub fn bounds_of(picture: &RgbaImage, color: [u8; 3]) -> Option<[u32; 4]> {
    let matching = picture.enumerate_pixels().filter(|(.., pixel)| (0..3).all(|i| pixel[i].abs_diff(color[i]) < 100));
    let boxes = matching.map(|(x, y, _)| [x, y, x + 1, y + 1]);
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

/// Decodes sRGB, by IEC 61966-2-1.
pub fn linear(level: u8) -> f32 {
    let encoded = f32::from(level) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// Returns the mean linear light of the four pixels nearest to a position.
pub fn light_at(picture: &RgbaImage, position: impl Into<Vec2>) -> Vec3 {
    let corner = (Vec2::new(80.0, 60.0) + position.into() * Vec2::new(10.0, -10.0)).round().as_uvec2();
    let pixels = (0..4).map(|index| picture.get_pixel(corner.x - index % 2, corner.y - index / 2).0);
    pixels.map(|[red, green, blue, _]| Vec3::from([red, green, blue].map(linear))).sum::<Vec3>() / 4.0
}

#[track_caller]
pub fn assert_light(picture: &RgbaImage, position: impl Into<Vec2>, expected: impl Into<Vec3>, within: f32) {
    let position = position.into();
    let expected = expected.into();
    let seen = light_at(picture, position);
    assert!(seen.abs_diff_eq(expected, within), "at {position} the light is {seen}, not {expected}");
}

/// Converts pixel coordinates to metres from the middle of the picture.
pub fn position_of_pixel([x, y]: [f64; 2]) -> Vec2 {
    Vec2::new(x as f32 - 80.0, 60.0 - y as f32) / 10.0
}

/// Returns the centroid of the pixels of a colour, in metres.
pub fn position_of(picture: &RgbaImage, color: [u8; 3]) -> Option<Vec2> {
    centroid(picture, color).map(position_of_pixel)
}

/// Asserts a colour's centroid to a little over half a pixel, which is as exactly as a square's edges locate it.
#[track_caller]
pub fn assert_position(picture: &RgbaImage, color: [u8; 3], expected: impl Into<Vec2>) {
    let seen = position_of(picture, color);
    let expected = expected.into();
    assert!(seen.is_some_and(|seen| seen.abs_diff_eq(expected, 0.06)), "{color:?} is at {seen:?}, not {expected}");
}

/// Returns where a point appears to a level camera at `eye` that looks along −Z with the default 45° lens.
pub fn in_perspective(eye: impl Into<Vec3>, point: impl Into<Vec3>) -> Vec2 {
    let ray = point.into() - eye.into();
    ray.truncate() / -ray.z * 6.0 / 22.5_f32.to_radians().tan()
}

/// Counts the pixels that differ by more than `levels` in some channel.
pub fn differing(a: &RgbaImage, b: &RgbaImage, levels: u8) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > levels)).count()
}

/// Returns the mean absolute difference for each colour channel, in 8-bit levels.
pub fn mean_difference(a: &RgbaImage, b: &RgbaImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let total: f64 = a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
    total / f64::from(3 * a.width() * a.height())
}
