//! Opens the graphics device, reports what it can do, and collects its errors.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::readback::Readback;
use super::scratch::HDR;
use super::tuning::Tuning;
use crate::render::constants::MULTISAMPLES;
use crate::{Error, ErrorKind, Result};

/// An open device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub tuning: Tuning,
    /// The reason why the device was lost, once it has been.
    lost: Arc<OnceLock<String>>,
    /// The first error that the device reported.
    fault: Arc<OnceLock<Error>>,
}

impl Gpu {
    /// The optional features that are used where an adapter has them.
    pub const FEATURES: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY
        .union(wgpu::Features::DEPTH_CLIP_CONTROL)
        .union(wgpu::Features::INDIRECT_FIRST_INSTANCE)
        .union(wgpu::Features::TEXTURE_COMPRESSION_BC);

    pub fn new(adapter: wgpu::Adapter) -> Result<Self> {
        let tuning = Tuning::new(is_software(&adapter), std::env::var_os(Tuning::VARIABLE).as_deref())?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & Self::FEATURES,
            required_limits: wgpu::Limits::default().using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
            Error::new(ErrorKind::Gpu, format!("cannot use {}: {error}", adapter.get_info().name)).with_source(error)
        })?;

        let gpu = Self { adapter, device, queue, tuning, lost: Arc::default(), fault: Arc::default() };
        let lost = Arc::clone(&gpu.lost);
        let fault = Arc::clone(&gpu.fault);
        gpu.device.set_device_lost_callback(move |reason, why| _ = lost.set(format!("{reason:?} {why}")));
        gpu.device.on_uncaptured_error(Arc::new(move |error| {
            _ = fault.set(Error::new(ErrorKind::Gpu, format!("the graphics device failed: {error}")));
        }));
        log::info!("drawing with {}", gpu.name());
        Ok(gpu)
    }

    pub fn name(&self) -> String {
        name_of(&self.adapter.get_info())
    }

    pub fn is_software(&self) -> bool {
        is_software(&self.adapter)
    }

    /// Whether depth can be clamped, which lets a shadow pass pancake casters onto its near plane.
    pub fn can_clamp_depth(&self) -> bool {
        self.device.features().contains(wgpu::Features::DEPTH_CLIP_CONTROL)
    }

    /// Whether an indirect draw can start past the first instance, as those of coarser levels of detail do.
    pub fn can_name_first_instance(&self) -> bool {
        self.device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE)
    }

    /// Whether the scene's targets can be multisampled, and shaded at each sample. Only an old GL driver lacks either.
    pub fn can_multisample(&self) -> bool {
        let formats = self.adapter.get_texture_format_features(HDR).flags;
        let downlevel = self.adapter.get_downlevel_capabilities().flags;
        formats.sample_count_supported(MULTISAMPLES) && downlevel.contains(wgpu::DownlevelFlags::MULTISAMPLED_SHADING)
    }

    /// Waits for all submitted work, and returns a buffer's contents.
    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let size = buffer.size() - buffer.size() % size_of::<T>() as u64;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let copy = |encoder: &mut wgpu::CommandEncoder, to: &_| encoder.copy_buffer_to_buffer(buffer, 0, to, 0, size);
        let readback = Readback::new(self, &mut encoder, size, copy);
        self.queue.submit([encoder.finish()]);
        readback.read(bytemuck::pod_collect_to_vec)
    }

    /// Whether block-compressed textures are uploaded as they are. Otherwise they are unpacked first.
    pub fn keeps_textures_compressed(&self) -> bool {
        self.tuning.compresses && self.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC)
    }

    /// Whether both handles are of one device.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.lost, &other.lost)
    }

    /// Whether the device was lost. It never comes back: open another, and give the same playback to a new renderer.
    pub fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    /// Returns an error if the device was lost or has reported one.
    pub fn check(&self) -> Result<()> {
        match (self.lost.get(), self.fault.get()) {
            (Some(why), _) => Err(Error::new(ErrorKind::Gpu, format!("the graphics device was lost: {why}"))),
            (None, Some(fault)) => Err(fault.clone()),
            (None, None) => Ok(()),
        }
    }

    /// Runs `compile`. If the device finds an error meanwhile, `check` reports it as a fault in the user's shader
    /// `file`.
    pub fn blame<T>(&self, file: &Path, compile: impl FnOnce() -> T) -> T {
        let outer = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let inner = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let compiled = compile();
        if let Some(error) = pollster::block_on(inner.pop()).or(pollster::block_on(outer.pop())) {
            let cause = format!("{} cannot compile this shader: {:.600}", self.name(), error.to_string());
            _ = self.fault.set(Error::new(ErrorKind::File, cause).at(file.display()));
        }
        compiled
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<()> {
        self.wait_for(None)
    }

    /// Blocks until one submission is done, or with `None` until all are.
    pub fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let polled = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        // The device's own report says more than a failed poll does, so it comes first.
        self.check()?;
        polled.map(drop).map_err(|error| Error::caused_by(ErrorKind::Gpu, error))
    }
}

/// Returns an adapter's name with its back end.
pub fn name_of(adapter: &wgpu::AdapterInfo) -> String {
    format!("{} ({:?})", adapter.name, adapter.backend)
}

fn is_software(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == wgpu::DeviceType::Cpu
}
