//! Bind groups whose layouts follow from what is in them.

use std::collections::HashMap;
use std::num::NonZeroU64;

use wgpu::{BindingResource, BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType};

/// A value in this frame's uniform buffer.
#[derive(Clone, Copy, Debug)]
pub struct Uniform {
    pub(super) offset: u64,
    pub(super) size: u64,
}

/// One resource. Its place in the list is its binding number.
#[derive(Clone, Copy)]
pub enum Bind<'a> {
    Value(Uniform),
    /// A whole buffer, as a uniform.
    Block(&'a wgpu::Buffer),
    Read(&'a wgpu::Buffer),
    Write(&'a wgpu::Buffer),
    /// For a sampler.
    Texture(&'a wgpu::TextureView),
    /// For `textureLoad` alone. GL can load from a depth texture only when it is bound like this.
    Texels(&'a wgpu::TextureView),
    Depth(&'a wgpu::TextureView),
    Sampler(&'a wgpu::Sampler),
    /// The bilinear sampler that clamps to the edge.
    Smooth,
    /// The same, comparing depths.
    Comparison,
}

impl<'a> Bind<'a> {
    fn binding_type(self) -> BindingType {
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let texture = |sample_type| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        match self {
            Self::Value(_) | Self::Block(_) => buffer(BufferBindingType::Uniform),
            Self::Read(_) => buffer(BufferBindingType::Storage { read_only: true }),
            Self::Write(_) => buffer(BufferBindingType::Storage { read_only: false }),
            Self::Texture(_) => texture(TextureSampleType::Float { filterable: true }),
            Self::Texels(view) => match view.texture().format().sample_type(None, None) {
                Some(TextureSampleType::Uint) => texture(TextureSampleType::Uint),
                _ => texture(TextureSampleType::Float { filterable: false }),
            },
            Self::Depth(_) => texture(TextureSampleType::Depth),
            Self::Sampler(_) | Self::Smooth => BindingType::Sampler(SamplerBindingType::Filtering),
            Self::Comparison => BindingType::Sampler(SamplerBindingType::Comparison),
        }
    }

    fn resource(self, binder: &'a Binder) -> BindingResource<'a> {
        match self {
            Self::Value(Uniform { offset, size }) => BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &binder.uniforms,
                offset,
                size: NonZeroU64::new(size),
            }),
            Self::Block(buffer) | Self::Read(buffer) | Self::Write(buffer) => buffer.as_entire_binding(),
            Self::Texture(view) | Self::Texels(view) | Self::Depth(view) => BindingResource::TextureView(view),
            Self::Sampler(sampler) => BindingResource::Sampler(sampler),
            Self::Smooth => BindingResource::Sampler(&binder.smooth),
            Self::Comparison => BindingResource::Sampler(&binder.comparison),
        }
    }
}

#[derive(Clone)]
pub struct Group {
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) group: wgpu::BindGroup,
}

/// Room for every view and every water at once, many times over.
const UNIFORM_BYTES: u64 = 256 << 10;

pub struct Binder {
    pub uniforms: wgpu::Buffer,
    smooth: wgpu::Sampler,
    comparison: wgpu::Sampler,
    layouts: HashMap<(ShaderStages, Vec<BindingType>), wgpu::BindGroupLayout>,
}

impl Binder {
    pub fn new(device: &wgpu::Device) -> Self {
        let smooth = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        Self {
            uniforms: super::scratch::buffer(device, "uniforms", UNIFORM_BYTES, wgpu::BufferUsages::UNIFORM),
            smooth: device.create_sampler(&smooth),
            comparison: device.create_sampler(&wgpu::SamplerDescriptor {
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..smooth
            }),
            layouts: HashMap::new(),
        }
    }

    pub fn group(&mut self, device: &wgpu::Device, stages: ShaderStages, binds: &[Bind<'_>]) -> Group {
        let key = (stages, binds.iter().map(|bind| bind.binding_type()).collect());
        let layout = self.layouts.entry(key).or_insert_with_key(|(_, types)| {
            let entries = (0..).zip(types).map(|(binding, &ty)| {
                // No vertex shader reads a texture.
                let hidden =
                    if matches!(ty, BindingType::Buffer { .. }) { ShaderStages::NONE } else { ShaderStages::VERTEX };
                wgpu::BindGroupLayoutEntry { binding, visibility: stages - hidden, ty, count: None }
            });
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries.collect::<Vec<_>>(),
            })
        });
        let layout = layout.clone();
        let entries =
            (0..).zip(binds).map(|(binding, bind)| wgpu::BindGroupEntry { binding, resource: bind.resource(self) });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries.collect::<Vec<_>>(),
        });
        Group { layout, group }
    }
}
