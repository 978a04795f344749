//! Render targets and buffers that each frame fills afresh. A frame that draws the scene frees those that it did not
//! ask for, so an effect that is off holds no memory.

use std::collections::HashMap;
use std::marker::PhantomData;

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::render::constants::{MULTISAMPLES, STORAGE_LIMIT};

pub const HDR: TextureFormat = TextureFormat::Rgba16Float;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// The least size of a buffer in bytes. A binding must hold at least one element, and no struct in an array is larger.
const SMALLEST_BUFFER: u64 = 256;

/// Creates a 2D texture that shaders can read. It can be drawn to unless it is compressed, and copied to unless it
/// holds depth.
pub fn texture(device: &wgpu::Device, label: &str, size: UVec2, format: TextureFormat, levels: u32) -> wgpu::Texture {
    let usage = match format {
        _ if format.is_depth_stencil_format() => TextureUsages::RENDER_ATTACHMENT,
        _ if format.is_compressed() => TextureUsages::COPY_DST,
        _ => TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
    };
    let usage = usage | TextureUsages::TEXTURE_BINDING;
    device.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: levels,
        usage,
        ..attachment(label, size, format)
    })
}

/// Describes a 2D texture that can only be drawn to.
fn attachment(label: &str, size: UVec2, format: TextureFormat) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    }
}

/// Returns a view of one mip level.
pub fn level(texture: &wgpu::Texture, base_mip_level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..Default::default() })
}

/// Creates a buffer of at least `size` bytes, which can also be copied to and from.
pub fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: size.max(SMALLEST_BUFFER).next_multiple_of(16),
        usage: usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// Returns the new size for a buffer that is too small. It adds an eighth, so that slow growth seldom needs another.
pub fn grown(old: u64, needed: u64) -> u64 {
    (old + old / 8).min(STORAGE_LIMIT as u64).max(needed)
}

/// The handle of a render target. Declare it as a `static`: passes share a texture only by naming the same one.
pub struct Target {
    /// The name that a graphics debugger shows.
    label: &'static str,
    pub format: TextureFormat,
    is_multisampled: bool,
}

impl Target {
    pub const fn new(label: &'static str, format: TextureFormat) -> Self {
        Self { label, format, is_multisampled: false }
    }

    /// Returns the handle of a multisampled target. No shader can read one, because wgpu's GL back end cannot bind it.
    pub const fn multisampled(label: &'static str, format: TextureFormat) -> Self {
        Self { label, format, is_multisampled: true }
    }

    fn create(&self, device: &wgpu::Device, size: UVec2, levels: u32) -> wgpu::Texture {
        if !self.is_multisampled {
            return texture(device, self.label, size, self.format, levels);
        }
        let single = attachment(self.label, size, self.format);
        device.create_texture(&wgpu::TextureDescriptor { sample_count: MULTISAMPLES, ..single })
    }
}

/// The handle of a buffer of `T` that each frame fills afresh. Declare it as a `static`.
pub struct ScratchBuffer<T> {
    /// The name that a graphics debugger shows.
    label: &'static str,
    usage: BufferUsages,
    elements: PhantomData<T>,
}

impl<T> ScratchBuffer<T> {
    pub const fn new(label: &'static str, usage: BufferUsages) -> Self {
        Self { label, usage, elements: PhantomData }
    }

    /// Returns the handle of a buffer that is used only as a storage binding.
    pub const fn storage(label: &'static str) -> Self {
        Self::new(label, BufferUsages::STORAGE)
    }
}

/// The identity of a handle, which is the address of its `static`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Address(usize);

impl Address {
    fn of<T>(handle: &'static T) -> Self {
        Self(std::ptr::from_ref(handle).addr())
    }
}

struct Entry<T> {
    value: T,
    /// Whether the value was asked for since the last call of `free_unused`.
    is_used: bool,
}

/// A pool of the textures and buffers that frames ask for.
///
/// - A handle gets the same texture for as long as each frame asks for it at the same size.
/// - A handle gets the same buffer until it asks for more than that holds. The contents are then lost.
/// - Nothing is cleared, so a frame must write before it reads, unless it knows what the frame before left there.
pub struct Scratch {
    device: wgpu::Device,
    targets: HashMap<(Address, UVec2, u32), Entry<wgpu::TextureView>>,
    buffers: HashMap<Address, Entry<wgpu::Buffer>>,
}

impl Scratch {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), targets: HashMap::new(), buffers: HashMap::new() }
    }

    /// Returns the texture of this handle and size. It holds whatever was last drawn to it.
    pub fn target(&mut self, target: &'static Target, size: UVec2) -> wgpu::TextureView {
        self.target_with_levels(target, size, 1)
    }

    pub fn target_with_levels(&mut self, target: &'static Target, size: UVec2, levels: u32) -> wgpu::TextureView {
        let size = size.max(UVec2::ONE);
        let entry = self.targets.entry((Address::of(target), size, levels)).or_insert_with(|| {
            let texture = target.create(&self.device, size, levels);
            Entry { value: texture.create_view(&Default::default()), is_used: true }
        });
        entry.is_used = true;
        entry.value.clone()
    }

    /// Returns a buffer with room for at least `count` elements.
    pub fn buffer<T>(&mut self, handle: &'static ScratchBuffer<T>, count: usize) -> wgpu::Buffer {
        let needed = (count * size_of::<T>()) as u64;
        let value = match self.buffers.remove(&Address::of(handle)) {
            Some(old) if old.value.size() >= needed => old.value,
            old => {
                let old_size = old.map_or(0, |old| old.value.size());
                buffer(&self.device, handle.label, grown(old_size, needed), handle.usage)
            }
        };
        self.buffers.insert(Address::of(handle), Entry { value: value.clone(), is_used: true });
        value
    }

    /// Frees everything that was not asked for since the last call.
    pub fn free_unused(&mut self) {
        self.targets.retain(|_, entry| std::mem::take(&mut entry.is_used));
        self.buffers.retain(|_, entry| std::mem::take(&mut entry.is_used));
    }
}
