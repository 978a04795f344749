//! Bind group layouts, which name each resource as the shaders do.

use glam::UVec2;
use wgpu::{BindingResource, BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType};

use super::scratch::{self, DEPTH, HDR};
use super::uploads::Uniform;
use crate::shader_struct::WgslType;

/// The type of one binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A value in the frame's uniform buffer. Its offset is dynamic, so a bind group does not depend on it.
    Uniform,
    Storage,
    WritableStorage,
    /// A float texture that a sampler may filter.
    Texture,
    /// A float texture that is read only with `textureLoad`. GL can load from a depth texture only if it is bound as
    /// this.
    Texels,
    /// An unsigned integer texture, which is read with `textureLoad`.
    IntegerTexels,
    DepthTexture,
    Sampler,
    ComparisonSampler,
}

/// The layout of a bind group. A resource's index in `entries` is its binding number, which no shader spells out.
#[derive(Debug)]
pub struct Layout {
    pub name: &'static str,
    pub stages: ShaderStages,
    pub entries: &'static [(&'static str, Kind)],
    /// The types that the group's buffers hold. A shader with this layout receives their WGSL declarations.
    pub types: &'static [&'static WgslType],
}

/// The resources of one bind group. The `bindings!` macro implements this trait.
pub trait Bindings {
    const LAYOUT: &'static Layout;

    /// Returns the resources in the order of the layout's entries.
    fn resources(&self) -> Vec<BindingResource<'_>>;
}

/// The unit type stands for a group with no resources.
impl Bindings for () {
    const LAYOUT: &'static Layout =
        &Layout { name: "no bindings", stages: ShaderStages::NONE, entries: &[], types: &[] };

    fn resources(&self) -> Vec<BindingResource<'_>> {
        Vec::new()
    }
}

/// Declares a struct of resources, and the layout that goes with it.
///
/// A buffer that holds a `shader_struct!`, or an array of one, names it: `view: Uniform<View>`.
macro_rules! bindings {
    (@type Uniform) => { $crate::render::gpu::Uniform };
    (@type Storage) => { wgpu::Buffer };
    (@type WritableStorage) => { wgpu::Buffer };
    (@type Sampler) => { wgpu::Sampler };
    (@type ComparisonSampler) => { wgpu::Sampler };
    (@type $texture:ident) => { wgpu::TextureView };
    ($(
        $(#[$doc:meta])*
        $vis:vis struct $name:ident for $stages:ident { $($field:ident: $kind:ident $(<$contents:ty>)?,)* }
    )*) => {$(
        $(#[$doc])*
        $vis struct $name<'a> {
            $($vis $field: &'a $crate::render::gpu::bindings!(@type $kind),)*
        }

        impl $crate::render::gpu::Bindings for $name<'_> {
            const LAYOUT: &'static $crate::render::gpu::Layout = &$crate::render::gpu::Layout {
                name: stringify!($name),
                stages: wgpu::ShaderStages::$stages,
                entries: &[$((stringify!($field), $crate::render::gpu::Kind::$kind)),*],
                types: &[$($(<$contents as $crate::shader_struct::ShaderType>::WGSL,)?)*],
            };

            fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
                vec![$($crate::render::gpu::Resource::as_resource(self.$field)),*]
            }
        }
    )*};
}
pub(crate) use bindings;

/// Anything that can be bound.
pub trait Resource {
    fn as_resource(&self) -> BindingResource<'_>;
}

impl Resource for Uniform {
    fn as_resource(&self) -> BindingResource<'_> {
        let size = wgpu::BufferSize::new(self.size);
        BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset: self.offset, size })
    }
}

impl Resource for wgpu::Buffer {
    fn as_resource(&self) -> BindingResource<'_> {
        self.as_entire_binding()
    }
}

impl Resource for wgpu::TextureView {
    fn as_resource(&self) -> BindingResource<'_> {
        BindingResource::TextureView(self)
    }
}

impl Resource for wgpu::Sampler {
    fn as_resource(&self) -> BindingResource<'_> {
        BindingResource::Sampler(self)
    }
}

impl Kind {
    fn binding_type(self) -> BindingType {
        let has_dynamic_offset = self == Self::Uniform;
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let texture = |sample_type| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        match self {
            Self::Uniform => buffer(BufferBindingType::Uniform),
            Self::Storage => buffer(BufferBindingType::Storage { read_only: true }),
            Self::WritableStorage => buffer(BufferBindingType::Storage { read_only: false }),
            Self::Texture => texture(TextureSampleType::Float { filterable: true }),
            Self::Texels => texture(TextureSampleType::Float { filterable: false }),
            Self::IntegerTexels => texture(TextureSampleType::Uint),
            Self::DepthTexture => texture(TextureSampleType::Depth),
            Self::Sampler => BindingType::Sampler(SamplerBindingType::Filtering),
            Self::ComparisonSampler => BindingType::Sampler(SamplerBindingType::Comparison),
        }
    }
}

impl Layout {
    /// Creates the layout on a device. wgpu treats layouts with equal entries as one, so this may be called many times.
    pub fn create(&self, device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let entries = (0..).zip(self.entries).map(|(binding, (_, kind))| {
            let ty = kind.binding_type();
            // No vertex shader reads a texture, so textures and samplers are hidden from that stage.
            let hidden =
                if matches!(ty, BindingType::Buffer { .. }) { ShaderStages::NONE } else { ShaderStages::VERTEX };
            wgpu::BindGroupLayoutEntry { binding, visibility: self.stages - hidden, ty, count: None }
        });
        let entries = &entries.collect::<Vec<_>>();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(self.name), entries })
    }
}

/// Resources that any pass may bind.
#[derive(Clone)]
pub struct Defaults {
    /// One transparent texel, for a binding that a pipeline has but need not read.
    pub texture: wgpu::TextureView,
    /// One texel of zero, which does the same for `IntegerTexels`.
    pub integers: wgpu::TextureView,
    /// One texel of depth, which stands in for a missing shadow atlas.
    pub depth: wgpu::TextureView,
    /// A small buffer, for a storage binding that a dispatch has but does not use.
    pub buffer: wgpu::Buffer,
    /// A bilinear sampler that clamps to the edge.
    pub sampler: wgpu::Sampler,
    /// A bilinear sampler that compares depths, for shadows.
    pub comparison: wgpu::Sampler,
}

impl Defaults {
    pub fn new(device: &wgpu::Device) -> Self {
        let texel =
            |format| scratch::texture(device, "default", UVec2::ONE, format, 1).create_view(&Default::default());
        let linear = wgpu::FilterMode::Linear;
        let bilinear = wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() };
        let compare = Some(wgpu::CompareFunction::GreaterEqual);
        Self {
            texture: texel(HDR),
            integers: texel(wgpu::TextureFormat::Rgba32Uint),
            depth: texel(DEPTH),
            buffer: scratch::buffer(device, "default", 0, wgpu::BufferUsages::STORAGE),
            sampler: device.create_sampler(&bilinear),
            comparison: device.create_sampler(&wgpu::SamplerDescriptor { compare, ..bilinear }),
        }
    }
}
