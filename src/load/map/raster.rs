//! A grid of colours or heights that can be read between its texels.

use glam::{DVec2, U8Vec4, Vec4};

/// What a raster holds at each point.
pub trait Texel: Copy + Default + Send + Sync {
    /// Converts a pixel of a tile's file.
    fn decoded(pixel: [u8; 4]) -> Self;
    fn to_vector(self) -> Vec4;
    fn from_vector(vector: Vec4) -> Self;
}

/// An sRGB colour with premultiplied alpha.
pub type Ink = [u8; 4];

impl Texel for Ink {
    fn decoded(pixel: [u8; 4]) -> Self {
        let alpha = f32::from(pixel[3]) / 255.0;
        if pixel[3] == u8::MAX {
            pixel
        } else {
            Self::from_vector(pixel.to_vector() * Vec4::new(alpha, alpha, alpha, 1.0))
        }
    }

    fn to_vector(self) -> Vec4 {
        U8Vec4::from(self).as_vec4()
    }

    fn from_vector(vector: Vec4) -> Self {
        (vector + 0.5).as_u8vec4().into()
    }
}

/// Returns an opaque colour with some ink over it.
pub fn over(under: Ink, ink: Ink) -> Ink {
    match ink[3] {
        u8::MAX => ink,
        alpha => Ink::from_vector(ink.to_vector() + under.to_vector() * (1.0 - f32::from(alpha) / 255.0)),
    }
}

/// A height in metres.
impl Texel for f32 {
    /// Decodes Terrarium's height. A transparent pixel has none, and counts as sea level.
    fn decoded([red, green, blue, alpha]: [u8; 4]) -> Self {
        if alpha == 0 { 0.0 } else { f32::from(red) * 256.0 + f32::from(green) + f32::from(blue) / 256.0 - 32_768.0 }
    }

    fn to_vector(self) -> Vec4 {
        Vec4::splat(self)
    }

    fn from_vector(vector: Vec4) -> Self {
        vector.x
    }
}

pub struct Raster<T> {
    pub width: usize,
    /// The texels, row by row from the top.
    pub texels: Vec<T>,
}

impl<T: Texel> Raster<T> {
    pub fn from_fn([width, height]: [usize; 2], mut texel: impl FnMut(usize, usize) -> T) -> Self {
        Self { width, texels: (0..width * height).map(|index| texel(index % width, index / width)).collect() }
    }

    pub fn decoded(image: &image::RgbaImage) -> Self {
        Self { width: image.width() as usize, texels: image.as_chunks().0.iter().copied().map(T::decoded).collect() }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.width, self.texels.len() / self.width]
    }

    pub fn get(&self, x: usize, y: usize) -> T {
        self.texels[y * self.width + x]
    }

    /// Reads bilinearly at a position in texels from the top left corner. Beyond its edges the raster repeats them.
    pub fn sample(&self, position: DVec2) -> Vec4 {
        let last = DVec2::from(self.size().map(|side| (side - 1) as f64));
        let clamped = (position - 0.5).max(DVec2::ZERO).min(last);
        let [left, top] = clamped.to_array().map(|along| along as usize);
        let [right, bottom] = clamped.ceil().to_array().map(|along| along as usize);
        let share = clamped.fract().as_vec2();
        let in_row = |y| self.get(left, y).to_vector().lerp(self.get(right, y).to_vector(), share.x);
        in_row(top).lerp(in_row(bottom), share.y)
    }

    /// Returns the raster at another size. Each step halves it at most, so that every texel counts.
    pub fn resized(self, size: [usize; 2]) -> Self {
        if self.size() == size {
            return self;
        }
        self.resampled([0, 1].map(|axis| size[axis].max(self.size()[axis].div_ceil(2)))).resized(size)
    }

    pub fn resampled(&self, size: [usize; 2]) -> Self {
        let [own, new] = [self.size(), size].map(|size| DVec2::from(size.map(|side| side as f64)));
        Self::from_fn(size, |x, y| T::from_vector(self.sample((DVec2::new(x as f64, y as f64) + 0.5) * own / new)))
    }
}
