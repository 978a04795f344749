//! A window's surface, which provides the textures that frames are drawn to.

use std::fmt;
use std::sync::Arc;

use raw_window_handle::{DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle};
use wgpu::{CurrentSurfaceTexture, PresentMode, SurfaceTexture, TextureFormat};

use super::adapters::Adapters;
use super::device::Gpu;
use crate::limits::TEXTURE_SIDE;
use crate::{Error, ErrorKind, Result};

/// The surface formats, best first. Those without sRGB come first, because the renderer dithers after encoding sRGB,
/// and so does the encoding itself.
const FORMATS: [TextureFormat; 4] = [
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgba8UnormSrgb,
];

/// The number of surface failures in a row after which the device is taken to be unable to draw to the window.
const MOST_FAILURES: u32 = 20;

/// The caller's window, from any windowing library.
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

/// A surface that is configured again when the window's size changes, and created again when it is lost.
pub struct Swapchain {
    instance: wgpu::Instance,
    window: Window,
    /// The surface is `None` after a failure, until the next frame creates another.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// The number of failures since a texture was last acquired.
    failures: u32,
    /// A fault that a test has provoked, which the next frame gets in place of a texture.
    pub fault: Option<CurrentSurfaceTexture>,
}

impl Swapchain {
    /// Creates a surface for the window, and opens a device that can draw to it.
    pub fn open(window: &Window, adapters: &mut Adapters) -> Result<(Self, Gpu)> {
        let instance = Adapters::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone())));
        // With no driver the surface fails too, but the missing adapter is the more useful error.
        let surface = instance.create_surface(Arc::clone(&window.handles));
        let gpu = adapters.open(&instance, surface.as_ref().ok())?;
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

    /// Returns the next texture to draw to, or `None` if there is none for now. The surface is resized here and not at
    /// each event, so that many resizes between two frames cost only one.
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
                // Only the surface is dropped. The device and its pipelines serve the next one.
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
            // The window can change again meanwhile. The error scope keeps that from counting as a fault of the device.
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

    /// Asks for a texture in a format that no surface has, and returns whether that failed.
    #[cfg(all(test, target_os = "linux"))]
    pub fn fail_to_configure(&mut self, gpu: &Gpu) -> bool {
        let format = std::mem::replace(&mut self.config.format, TextureFormat::R8Uint);
        self.is_configured = false;
        let texture = self.acquire(gpu, [self.config.width, self.config.height]);
        self.config.format = format;
        texture.is_none()
    }
}
