//! All that a window keeps on the graphics device. After a loss it is dropped and made again.

use std::sync::Arc;

use wgpu::{CurrentSurfaceTexture, PresentMode, SurfaceTexture, TextureFormat};
use winit::window::Window;

use super::overlay::Overlay;
use crate::limits::TEXTURE_SIDE;
use crate::render::{Gpu, Renderer};
use crate::{Error, ErrorKind, Result};

/// Best first. The renderer encodes sRGB itself, so that it can dither.
const FORMATS: [TextureFormat; 4] = [
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgba8UnormSrgb,
];

pub struct Display {
    pub renderer: Renderer,
    pub overlay: Overlay,
    surface: wgpu::Surface<'static>,
    pub gpu: Gpu,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    surface_lost: bool,
    /// Of the texture that was acquired last.
    pub size: [u32; 2],
}

impl Display {
    pub fn open(window: &Arc<Window>, vsync: bool) -> Result<Self> {
        let instance = Gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(Arc::clone(window))));
        // With no driver there is no surface either, and the missing adapter is the news.
        let surface = instance.create_surface(Arc::clone(window));
        let gpu = Gpu::new(&instance, surface.as_ref().ok())?;
        let surface = surface.map_err(|error| Error::new(ErrorKind::Window, error))?;
        let offered = surface.get_capabilities(&gpu.adapter).formats;
        let format = FORMATS.into_iter().find(|format| offered.contains(format));
        let Some((format, default)) = format.zip(surface.get_default_config(&gpu.adapter, 1, 1)) else {
            return Err(Error::new(ErrorKind::Window, format!("{} cannot draw to this window", gpu.name())));
        };
        let present_mode = if vsync { PresentMode::Fifo } else { PresentMode::AutoNoVsync };
        Ok(Self {
            renderer: Renderer::new(&gpu, format),
            overlay: Overlay::new(window, &gpu, format),
            surface,
            gpu,
            config: wgpu::SurfaceConfiguration { format, present_mode, ..default },
            configured: false,
            surface_lost: false,
            size: [1; 2],
        })
    }

    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    pub fn is_lost(&self) -> bool {
        self.surface_lost || self.gpu.is_lost()
    }

    /// The next texture to draw on, if there is one for now. Sizing the surface here and not on
    /// each event makes a storm of resizes cost one.
    pub fn acquire(&mut self, window: &Window) -> Option<SurfaceTexture> {
        let size = <[u32; 2]>::from(window.inner_size()).map(|side| side.min(TEXTURE_SIDE));
        if size.contains(&0) {
            return None;
        }
        if !self.configured || size != self.size {
            [self.config.width, self.config.height] = size;
            // The window can change again meanwhile, and that is no fault of the device's.
            let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            self.surface.configure(&self.gpu.device, &self.config);
            if let Some(error) = pollster::block_on(scope.pop()) {
                log::info!("cannot configure the surface: {error}");
                self.surface_lost = true;
                return None;
            }
            (self.configured, self.size) = (true, size);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Some(texture),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.configured = false;
                return Some(texture);
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.configured = false,
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => self.surface_lost = true,
        }
        None
    }
}
