//! A window's surface, and the textures that it gives to draw on.

use std::fmt;
use std::sync::Arc;

use raw_window_handle::{DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle};
use wgpu::{CurrentSurfaceTexture, PresentMode, SurfaceTexture, TextureFormat};

use super::device::Gpu;
use crate::limits::TEXTURE_SIDE;
use crate::{Error, ErrorKind, Result};

/// Best first. The renderer encodes sRGB itself, so that it can dither.
const FORMATS: [TextureFormat; 4] = [
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgba8UnormSrgb,
];

/// After this many failures in a row, the device itself may be unable to draw to the window.
const MOST_FAILURES: u32 = 20;

/// The caller's window, of whatever library.
#[derive(Clone)]
pub struct Window {
    handles: Arc<dyn wgpu::DisplayAndWindowHandle>,
    vsync: bool,
}

impl Window {
    pub fn new(handles: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static, vsync: bool) -> Self {
        Self { handles: Arc::new(handles), vsync }
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.handles.display_handle()
    }
}

impl fmt::Debug for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Window").field("vsync", &self.vsync).finish_non_exhaustive()
    }
}

pub struct Swapchain {
    instance: wgpu::Instance,
    window: Window,
    /// `None` after a failure, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// The failures since the last texture was acquired.
    failures: u32,
    /// What the next frame gets in place of a texture, where a test provokes a fault.
    pub fault: Option<CurrentSurfaceTexture>,
}

impl Swapchain {
    /// With a device that can draw to it.
    pub fn open(window: &Window) -> Result<(Self, Gpu)> {
        let instance = Gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone())));
        // With no driver there is no surface either, and the missing adapter is the news.
        let surface = instance.create_surface(Arc::clone(&window.handles));
        let gpu = Gpu::new(&instance, surface.as_ref().ok())?;
        let surface = surface.map_err(|error| Error::caused_by(ErrorKind::Window, error))?;
        let offered = surface.get_capabilities(&gpu.adapter).formats;
        let format = FORMATS.into_iter().find(|format| offered.contains(format));
        let Some((format, default)) = format.zip(surface.get_default_config(&gpu.adapter, 1, 1)) else {
            return Err(Error::new(ErrorKind::Window, format!("{} cannot draw to this window", gpu.name())));
        };
        let present_mode = if window.vsync { PresentMode::Fifo } else { PresentMode::AutoNoVsync };
        let config = wgpu::SurfaceConfiguration { format, present_mode, ..default };
        let window = window.clone();
        let surface = Some(surface);
        Ok((Self { instance, window, surface, config, is_configured: false, failures: 0, fault: None }, gpu))
    }

    /// Whether new surfaces keep failing, so that only a new device can help.
    pub fn is_lost(&self) -> bool {
        self.failures >= MOST_FAILURES
    }

    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    /// The next texture to draw on, if there is one for now. Sizing the surface here and not on
    /// each event makes a storm of resizes cost one.
    pub fn acquire(&mut self, gpu: &Gpu, size: [u32; 2]) -> Option<SurfaceTexture> {
        let size = size.map(|side| side.min(TEXTURE_SIDE));
        if size.contains(&0) {
            return None;
        }
        match self.next_texture(gpu, size) {
            CurrentSurfaceTexture::Success(texture) => {
                self.failures = 0;
                return Some(texture);
            }
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.failures = 0;
                self.is_configured = false;
                return Some(texture);
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.is_configured = false,
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                // Only the surface goes. The device and its pipelines serve the next one.
                self.surface = None;
                self.is_configured = false;
                self.failures += 1;
            }
        }
        None
    }

    fn next_texture(&mut self, gpu: &Gpu, size: [u32; 2]) -> CurrentSurfaceTexture {
        if self.surface.is_none() {
            self.surface = self.instance.create_surface(Arc::clone(&self.window.handles)).ok();
        }
        let Some(surface) = &self.surface else { return CurrentSurfaceTexture::Lost };
        if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            // The window can change again meanwhile, and that is no fault of the device's.
            let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            surface.configure(&gpu.device, &self.config);
            if let Some(error) = pollster::block_on(scope.pop()) {
                log::info!("cannot configure the surface: {error}");
                return CurrentSurfaceTexture::Validation;
            }
            // A lost device fails with no error, and says so only when polled. wgpu would panic on the next call.
            if gpu.wait().is_err() {
                return CurrentSurfaceTexture::Lost;
            }
            self.is_configured = true;
        }
        self.fault.take().unwrap_or_else(|| surface.get_current_texture())
    }

    /// Asks for a texture in a format that no surface has, and says whether that failed.
    #[cfg(all(test, target_os = "linux"))]
    pub fn fail_to_configure(&mut self, gpu: &Gpu) -> bool {
        let format = std::mem::replace(&mut self.config.format, TextureFormat::R8Uint);
        self.is_configured = false;
        let texture = self.acquire(gpu, [self.config.width, self.config.height]);
        self.config.format = format;
        texture.is_none()
    }
}
