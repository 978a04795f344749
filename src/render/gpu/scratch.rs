//! Render targets and buffers that each frame fills afresh.

use std::marker::PhantomData;

use glam::UVec2;
use rustc_hash::FxHashMap;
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

/// The handle of a render target. Passes share a texture by naming equal handles.
#[derive(PartialEq, Eq, Hash)]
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

/// The identity of a buffer's handle, which is the address of its `static`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Address(usize);

impl Address {
    fn of<T>(handle: &'static T) -> Self {
        Self(std::ptr::from_ref(handle).addr())
    }
}

struct Entry<T> {
    value: T,
    /// Whether this frame has asked for the value.
    is_used: bool,
}

/// A target's texture.
#[derive(Clone)]
pub struct Levels {
    pub whole: wgpu::TextureView,
    /// A view of each mip level, from the largest down.
    pub each: Vec<wgpu::TextureView>,
}

impl Levels {
    fn of(texture: &wgpu::Texture) -> Self {
        let each = (0..texture.mip_level_count()).map(|index| level(texture, index)).collect();
        Self { whole: texture.create_view(&Default::default()), each }
    }

    fn fits(&self, size: UVec2, levels: u32) -> bool {
        let texture = self.whole.texture();
        UVec2::new(texture.width(), texture.height()) == size && texture.mip_level_count() >= levels
    }

    fn bytes(&self) -> u64 {
        let texture = self.whole.texture();
        let sizes =
            (0..texture.mip_level_count()).map(|level| texture.size().mip_level_size(level, texture.dimension()));
        let one_sample: u64 = sizes.map(|size| texture.format().theoretical_memory_footprint(size)).sum();
        one_sample * u64::from(texture.sample_count())
    }
}

/// A tally of the render targets that a renderer has made.
#[derive(Clone, Copy, Debug, Default)]
pub struct TargetUse {
    pub created: u64,
    pub peak_bytes: u64,
    bytes: u64,
}

impl TargetUse {
    pub fn add(&mut self, bytes: u64) {
        self.created += 1;
        self.bytes += bytes;
        self.peak_bytes = self.peak_bytes.max(self.bytes);
    }

    pub fn remove(&mut self, bytes: u64) {
        self.bytes -= bytes;
    }
}

/// A pool of the textures and buffers that frames ask for.
///
/// - A handle has one texture, until it asks for another size or for more mip levels.
/// - A handle has one buffer, until it asks for more than that holds.
/// - Neither is freed for going unused, until `finish_frame` is told to. So an effect can come and go at no cost.
/// - Nothing is cleared, so a frame must write before it reads, unless it knows what the frame before left there.
pub struct Scratch {
    device: wgpu::Device,
    targets: FxHashMap<&'static Target, Entry<Levels>>,
    buffers: FxHashMap<Address, Entry<wgpu::Buffer>>,
    /// Whether this frame has replaced a texture or a buffer.
    has_replaced: bool,
    pub target_use: TargetUse,
}

impl Scratch {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            targets: FxHashMap::default(),
            buffers: FxHashMap::default(),
            has_replaced: false,
            target_use: TargetUse::default(),
        }
    }

    /// Returns the first level of this handle's texture. It holds whatever was last drawn to it.
    pub fn target(&mut self, target: &'static Target, size: UVec2) -> wgpu::TextureView {
        self.target_with_levels(target, size, 1).each[0].clone()
    }

    /// Returns this handle's texture, which has at least this many mip levels.
    pub fn target_with_levels(&mut self, target: &'static Target, size: UVec2, levels: u32) -> &Levels {
        let size = size.max(UVec2::ONE);
        if let Some(old) = self.targets.get(target).filter(|old| !old.value.fits(size, levels)) {
            self.target_use.remove(old.value.bytes());
            self.targets.remove(target);
            self.has_replaced = true;
        }
        let entry = self.targets.entry(target).or_insert_with(|| {
            let value = Levels::of(&target.create(&self.device, size, levels));
            self.target_use.add(value.bytes());
            Entry { value, is_used: true }
        });
        entry.is_used = true;
        &entry.value
    }

    /// Returns a buffer with room for at least `count` elements.
    pub fn buffer<T>(&mut self, handle: &'static ScratchBuffer<T>, count: usize) -> wgpu::Buffer {
        let needed = (count * size_of::<T>()) as u64;
        let create = |size| buffer(&self.device, handle.label, size, handle.usage);
        let entry = self.buffers.entry(Address::of(handle));
        let entry = entry.or_insert_with(|| Entry { value: create(needed), is_used: true });
        if entry.value.size() < needed {
            entry.value = create(grown(entry.value.size(), needed));
            self.has_replaced = true;
        }
        entry.is_used = true;
        entry.value.clone()
    }

    /// Ends a frame, and with `frees_unused` frees everything that it did not ask for. Returns whether the frame has let
    /// go of any texture or buffer.
    pub fn finish_frame(&mut self, frees_unused: bool) -> bool {
        let count = self.targets.len() + self.buffers.len();
        let is_freed = |is_used: &mut bool| !std::mem::take(is_used) && frees_unused;
        for (_, entry) in self.targets.extract_if(|_, entry| is_freed(&mut entry.is_used)) {
            self.target_use.remove(entry.value.bytes());
        }
        self.buffers.retain(|_, entry| !is_freed(&mut entry.is_used));
        std::mem::take(&mut self.has_replaced) || self.targets.len() + self.buffers.len() < count
    }
}
