//! Scenes whose pictures can be worked out by hand, and ways to measure those pictures.
//!
//! Both cameras see 16 by 12 metres at ten pixels a metre, and six points a pixel. Places in a picture are in metres from its
//! middle, to the right and up.

use glam::{Vec2, Vec3};
use image::RgbaImage;

use crate::support::{Project, centroid};

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const YELLOW: [u8; 3] = [255, 255, 0];
pub const BLACK: [u8; 3] = [0, 0, 0];

/// Sees +X to the right and +Y up.
pub const FRONT: &str = "{ name = 'camera', camera.ortho_height = 12, position = [0, 0, 10] }";
/// Sees +X to the right and −Z up.
pub const ABOVE: &str = "{ name = 'camera', camera.ortho_height = 12, position = [0, 10, 0], rotation = [-90, 0, 0] }";

/// Flags for one frame on each tick of `feed.jsonl`, from tick 0 up to but not including its last.
pub const EACH_TICK: &str = "scene.toml --feed feed.jsonl --fps 10";

/// The default size in place of the darkroom's, whose texels are too coarse to place an edge to a pixel.
pub const FULL_SHADOWS: &str = "--set render.shadow_size=2048";

/// No light but the scene's own, and nothing between that light and the picture but the sRGB curve.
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

/// A project whose scene has these materials besides the darkroom's, and nodes written as inline tables.
pub fn darkroom(materials: &str, nodes: &[impl AsRef<str>]) -> Project {
    let nodes: Vec<&str> = nodes.iter().map(AsRef::as_ref).collect();
    Project::with_scene(&format!("{DARKROOM}{materials}\nnode = [\n{}\n]", nodes.join(",\n")))
}

impl Project {
    pub fn with_feed(self, lines: &[impl AsRef<str>]) -> Self {
        self.with("feed.jsonl", lines.iter().map(|line| line.as_ref().replace('\n', " ") + "\n").collect::<String>())
    }

    pub fn with_image(self, name: &str, image: impl Into<image::DynamicImage>) -> Self {
        image.into().save(self.path(name)).unwrap();
        self
    }

    /// Records 0.4 s at 40 frames a second, and holds a screenshot from between two ticks against its frame.
    #[track_caller]
    pub fn record_as_screenshots_show(&self, flags: &str) -> Vec<RgbaImage> {
        let frames = self.record(&format!("{flags} --fps 40 --duration 0.4"));
        assert!(self.screenshot(&format!("{flags} --at 0.325")) == frames[13], "a screenshot differs from its frame");
        frames
    }
}

/// The light in one channel of the whole picture, in square metres of white.
pub fn area_of(picture: &RgbaImage, channel: usize) -> f32 {
    picture.pixels().map(|pixel| linear(pixel[channel])).sum::<f32>() / 100.0
}

/// The first column and row that have a colour, and those just past the last.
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

/// The mean linear light of the four pixels nearest a place.
pub fn light_at(picture: &RgbaImage, place: impl Into<Vec2>) -> Vec3 {
    let corner = (Vec2::new(80.0, 60.0) + place.into() * Vec2::new(10.0, -10.0)).round().as_uvec2();
    let pixels = (0..4).map(|index| picture.get_pixel(corner.x - index % 2, corner.y - index / 2).0);
    pixels.map(|[red, green, blue, _]| Vec3::from([red, green, blue].map(linear))).sum::<Vec3>() / 4.0
}

#[track_caller]
pub fn assert_light(picture: &RgbaImage, place: impl Into<Vec2>, due: impl Into<Vec3>, within: f32) {
    let (place, due) = (place.into(), due.into());
    let seen = light_at(picture, place);
    assert!(seen.abs_diff_eq(due, within), "at {place} the light is {seen}, not {due}");
}

pub fn place_of_pixel([x, y]: [f64; 2]) -> Vec2 {
    Vec2::new(x as f32 - 80.0, 60.0 - y as f32) / 10.0
}

/// The middle of all that has a colour.
pub fn place_of(picture: &RgbaImage, color: [u8; 3]) -> Option<Vec2> {
    centroid(picture, color).map(place_of_pixel)
}

/// To a little over half a pixel, which is as well as the edges of a square tell.
#[track_caller]
pub fn assert_place(picture: &RgbaImage, color: [u8; 3], due: impl Into<Vec2>) {
    let (seen, due) = (place_of(picture, color), due.into());
    assert!(seen.is_some_and(|seen| seen.abs_diff_eq(due, 0.06)), "{color:?} is at {seen:?}, not {due}");
}

/// Where a point appears to a level camera at `eye` that looks along −Z with the default 45° lens.
pub fn in_perspective(eye: impl Into<Vec3>, point: impl Into<Vec3>) -> Vec2 {
    let ray = point.into() - eye.into();
    ray.truncate() / -ray.z * 6.0 / 22.5_f32.to_radians().tan()
}

/// How many pixels differ by more than `levels` in some channel.
pub fn differing(a: &RgbaImage, b: &RgbaImage, levels: u8) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > levels)).count()
}

/// In levels, over the colour channels.
pub fn mean_difference(a: &RgbaImage, b: &RgbaImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let total: f64 = a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
    total / f64::from(3 * a.width() * a.height())
}
