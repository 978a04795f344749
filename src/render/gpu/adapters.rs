//! Chooses the adapter to draw with, and remembers those that have failed.

use wgpu::{Adapter, AdapterInfo, DeviceType, Instance, PowerPreference, Surface};

use super::device::{Gpu, name_of};
use crate::{Error, ErrorKind, Result};

/// What to do about a missing driver, on the system that the program was built for.
pub const DRIVER_ADVICE: &str = if cfg!(windows) {
    "Install the newest graphics driver from your GPU's maker, or through Windows Update"
} else if cfg!(target_os = "macos") {
    "Update macOS, which has the graphics driver. The Mac must support Metal"
} else {
    "Install your GPU's Vulkan driver, or the software one: on Debian and Ubuntu, `sudo apt install mesa-vulkan-drivers`"
};

/// The adapters that a renderer may still use.
#[derive(Default)]
pub struct Adapters {
    /// The one adapter to use, if no other may stand in for it.
    only: Option<AdapterInfo>,
    /// Each adapter that has failed, with its error, in the order in which they were tried.
    failures: Vec<(AdapterInfo, Error)>,
    /// How many of the failures the user has been told of.
    reported: usize,
}

impl Adapters {
    pub fn only(adapter: AdapterInfo) -> Self {
        Self { only: Some(adapter), ..Self::default() }
    }

    /// Creates a wgpu instance that obeys `WGPU_BACKEND` and wgpu's other environment variables.
    pub fn instance(mut descriptor: wgpu::InstanceDescriptor) -> Instance {
        // wgpu's validation of indirect arguments is off, because it would cost a pass of its own and only the cull
        // pass writes them. The drivers' debug layers stay off too, unless `WGPU_VALIDATION=1` asks for them.
        descriptor.flags = wgpu::InstanceFlags::empty();
        Instance::new(descriptor.with_env())
    }

    /// Lists the adapters that can draw without a window, in the order in which they are tried.
    pub fn list_headless() -> Result<Vec<Adapter>> {
        let adapters = ranked(&headless_instance());
        if adapters.is_empty() { Err(no_adapter()) } else { Ok(adapters) }
    }

    /// Opens a device for drawing without a window.
    pub fn open_headless(&mut self) -> Result<Gpu> {
        self.open(&headless_instance(), None)
    }

    /// Opens a device on the best adapter that has not failed, and that can draw to the surface if one is given. With
    /// none left, it returns the first one's error.
    pub fn open(&mut self, instance: &Instance, surface: Option<&Surface<'_>>) -> Result<Gpu> {
        for adapter in ranked(instance) {
            let info = adapter.get_info();
            if !self.may_use(&info) || surface.is_some_and(|surface| !adapter.is_surface_supported(surface)) {
                continue;
            }
            match Gpu::new(adapter) {
                Err(error) if error.kind() == ErrorKind::Gpu => self.reject(info, error),
                opened => return opened,
            }
        }
        Err(match self.failures.first() {
            None => no_adapter(),
            Some((_, error)) if error.kind() == ErrorKind::Gpu && self.only.is_none() => {
                error.clone().with_note(format_args!("No other adapter works. {DRIVER_ADVICE}"))
            }
            Some((_, error)) => error.clone(),
        })
    }

    /// Notes that an adapter has failed, so that it is not opened again.
    pub fn reject(&mut self, adapter: AdapterInfo, error: Error) {
        log::info!("{} failed: {error}", name_of(&adapter));
        self.failures.push((adapter, error));
    }

    /// Warns that `working` stands in for the adapters that have failed since the last call, if any have.
    pub fn report_failures(&mut self, working: &Gpu) {
        let names = Vec::from_iter(self.failures[self.reported..].iter().map(|(adapter, _)| name_of(adapter)));
        if !names.is_empty() {
            log::warn!("{} failed, so {} draws; --doctor says why", names.join(" and "), working.name());
            self.reported = self.failures.len();
        }
    }

    fn may_use(&self, adapter: &AdapterInfo) -> bool {
        let has_failed = self.failures.iter().any(|(failed, _)| failed == adapter);
        !has_failed && self.only.as_ref().is_none_or(|only| only == adapter)
    }
}

fn headless_instance() -> Instance {
    Adapters::instance(wgpu::InstanceDescriptor::new_without_display_handle())
}

/// Lists an instance's adapters, best first. Those of one type keep wgpu's order: Vulkan, Metal, DirectX 12 and GL.
fn ranked(instance: &Instance) -> Vec<Adapter> {
    let saves_power = PowerPreference::from_env() == Some(PowerPreference::LowPower);
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::IntegratedGpu if saves_power => 0,
        DeviceType::DiscreteGpu => 1,
        DeviceType::IntegratedGpu => 2,
        // GL gives this type to a GPU whose kind it cannot tell.
        DeviceType::Other => 3,
        DeviceType::VirtualGpu => 4,
        DeviceType::Cpu => 5,
    });
    adapters
}

fn no_adapter() -> Error {
    let chosen = std::env::var("WGPU_BACKEND").map(|name| format!(" for WGPU_BACKEND={name}")).unwrap_or_default();
    Error::new(ErrorKind::Gpu, format!("no graphics adapter was found{chosen}.\n{DRIVER_ADVICE}"))
}
