//! A texture to draw to without a window, which can be read back as an image.

use image::RgbaImage;

use super::device::Gpu;
use super::readback::Readback;
use crate::Result;
use crate::scene::Image;

pub struct Canvas {
    gpu: Gpu,
    pub view: wgpu::TextureView,
}

impl Canvas {
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    /// Creates a canvas. `format` has four 8-bit channels, as RGBA or BGRA.
    pub fn new(gpu: &Gpu, [width, height]: [u32; 2], format: wgpu::TextureFormat) -> Self {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("canvas"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        Self { gpu: gpu.clone(), view: texture.create_view(&Default::default()) }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.view.texture().width(), self.view.texture().height()]
    }

    /// Encodes a copy of the canvas. Its image can be read once that has been submitted.
    pub fn copy(&self, encoder: &mut wgpu::CommandEncoder) -> CanvasCopy {
        let texture = self.view.texture();
        let stride = (texture.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let readback =
            Readback::new(&self.gpu, encoder, u64::from(stride) * u64::from(texture.height()), |encoder, buffer| {
                let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
                encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
            });
        let is_bgra = texture.format().remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm;
        CanvasCopy { readback, size: self.size(), stride: stride as usize, is_bgra }
    }

    /// Waits for everything that was drawn, and returns the image.
    pub fn read(&self) -> Result<Image> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let copy = self.copy(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
        copy.image()
    }
}

/// A canvas's pixels on their way back from the GPU.
pub struct CanvasCopy {
    readback: Readback,
    size: [u32; 2],
    /// The bytes from the start of one row to that of the next.
    stride: usize,
    is_bgra: bool,
}

impl CanvasCopy {
    /// Waits for the copy, and returns the image with straight alpha.
    pub fn image(self) -> Result<Image> {
        let [width, height] = self.size;
        let mut picture = RgbaImage::new(width, height);
        self.readback.read(|bytes| {
            for (row, padded) in picture.chunks_mut(width as usize * 4).zip(bytes.chunks(self.stride)) {
                row.copy_from_slice(&padded[..row.len()]);
            }
        })?;
        if self.is_bgra {
            picture.pixels_mut().for_each(|pixel| pixel.0.swap(0, 2));
        }
        picture.pixels_mut().for_each(|pixel| unmultiply(&mut pixel.0));
        Ok(Image::from_rgba(picture))
    }
}

/// Converts one pixel from premultiplied to straight alpha.
fn unmultiply([color @ .., alpha]: &mut [u8; 4]) {
    if let alpha @ 1..255 = u32::from(*alpha) {
        *color = color.map(|channel| ((u32::from(channel) * 255 + alpha / 2) / alpha).min(255) as u8);
    }
}
