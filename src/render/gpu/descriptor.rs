//! Describes a pipeline as plain data, and builds it from that.

use std::borrow::Cow;

use naga::ShaderStage;
use wgpu::TextureFormat;

use super::module::Module;
use super::shader::Shader;
use crate::render::constants::MULTISAMPLES;
use crate::scene::Features;

/// Identifies one pipeline. Each pass has its own type of key, which holds everything that its pipelines differ by.
pub trait PipelineKey {
    fn describe(&self) -> PipelineDescriptor;
}

/// Lists the keys of one type whose pipelines are built ahead of the first frame that needs them.
///
/// `Scope` is what the list depends on: a `Setup` for a pipeline that every scene shares, or a `DrawKind` for one that
/// draws a kind of material. `passes/registry.rs` names each type of key, and lists the general form of each variant.
pub trait Variants<Scope = Setup>: PipelineKey + Sized {
    fn variants(scope: &Scope) -> Vec<Self>;
}

/// Everything but materials that decides which pipelines a renderer needs.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// The format of the window or image that frames are drawn to.
    pub format: TextureFormat,
    pub can_clamp_depth: bool,
    /// The features that the scene has used so far.
    pub features: Features,
    /// Whether to list the pipelines that only a picture of many samples uses.
    pub has_samples: bool,
}

/// Returns each number of samples that the scene's targets can have. A reflection, a paused window and `--show` have one
/// even while the scene is multisampled.
pub fn sample_counts(features: Features) -> impl Iterator<Item = u32> {
    [1].into_iter().chain(features.multisampling.then_some(MULTISAMPLES))
}

/// The names and values of a shader's `override` constants.
pub type Overrides = Vec<(&'static str, u32)>;
pub type VertexBuffers = &'static [Option<wgpu::VertexBufferLayout<'static>>];

/// Everything that is needed to build a pipeline. Equal descriptors share one pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PipelineDescriptor {
    pub shader: &'static Shader,
    /// The hash of a material's own shader, which replaces `lib/hooks.wgsl`.
    pub hooks: Option<u64>,
    /// The constants that change what the pipeline does.
    pub constants: Overrides,
    /// The constants that only make the pipeline faster. Without them it is the general pipeline, which draws the same.
    pub specialization: Overrides,
    /// The state of a render pipeline, or `None` for a compute pipeline.
    pub raster: Option<RasterState>,
}

/// The entry points and fixed-function state of a render pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RasterState {
    /// The name of the vertex entry point.
    pub vertex: &'static str,
    pub buffers: VertexBuffers,
    pub primitive: wgpu::PrimitiveState,
    pub depth: Option<(TextureFormat, DepthTest)>,
    /// The slope-scaled depth bias: a face is pushed back by the change in its depth over this many pixels.
    pub slope_bias: u8,
    /// The name of the fragment entry point, or `None` for a pipeline that writes only depth.
    pub fragment: Option<&'static str>,
    pub targets: Vec<TextureFormat>,
    pub blend: Blend,
    /// The number of samples in a pixel of the targets.
    pub sample_count: u32,
}

/// How a pipeline's output combines with what its target holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    Replace,
    /// The output is premultiplied colour, which goes over the target.
    Over,
    /// The colour goes over the target, and the alphas add up. On an opaque surface, the sum marks the output's share of
    /// the pixel as one that shows as typed.
    OverAddingAlpha,
    /// Each channel keeps the lesser of the two values.
    Min,
}

impl Blend {
    fn state(self) -> Option<wgpu::BlendState> {
        let min = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::One,
            dst_factor: wgpu::BlendFactor::One,
            operation: wgpu::BlendOperation::Min,
        };
        let add = wgpu::BlendComponent { operation: wgpu::BlendOperation::Add, ..min };
        match self {
            Self::Replace => None,
            Self::Over => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            Self::OverAddingAlpha => Some(wgpu::BlendState { color: wgpu::BlendComponent::OVER, alpha: add }),
            Self::Min => Some(wgpu::BlendState { color: min, alpha: min }),
        }
    }
}

/// How a pipeline uses the depth buffer. Depth is reversed: nearer is greater, and an empty pixel is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DepthTest {
    /// Passes a fragment that is at least as near as the buffer, and writes its depth.
    Write,
    /// Passes a fragment that is at least as near as the buffer, and writes no depth.
    Read,
    /// Passes a fragment whose depth a prepass has written.
    Equal,
    /// Passes a fragment that is farther than the buffer. For a full-screen triangle, that is wherever something has
    /// been drawn.
    Covered,
    /// Passes every fragment, and writes its depth.
    Overwrite,
}

impl RasterState {
    /// Returns the state that runs a fragment shader on every pixel of the viewport.
    pub fn fullscreen(fragment: &'static str, target: TextureFormat) -> Self {
        Self {
            vertex: "cover_screen",
            buffers: &[],
            primitive: wgpu::PrimitiveState::default(),
            depth: None,
            slope_bias: 0,
            fragment: Some(fragment),
            targets: vec![target],
            blend: Blend::Replace,
            sample_count: 1,
        }
    }
}

impl PipelineDescriptor {
    pub fn compute(shader: &'static Shader) -> Self {
        Self { shader, hooks: None, constants: Vec::new(), specialization: Vec::new(), raster: None }
    }

    pub fn render(shader: &'static Shader, raster: RasterState) -> Self {
        Self { raster: Some(raster), ..Self::compute(shader) }
    }

    /// Returns the same pipeline without its specialisation.
    pub fn general(&self) -> Self {
        Self { specialization: Vec::new(), ..self.clone() }
    }

    /// Returns all the constants, in the form that wgpu takes.
    pub fn overrides(&self) -> Vec<(&'static str, f64)> {
        self.constants.iter().chain(&self.specialization).map(|&(name, value)| (name, f64::from(value))).collect()
    }

    /// Compiles one of the pipeline's stages. The constants are those that are still to be set in the result.
    fn compile(
        &self,
        device: &wgpu::Device,
        module: &Module,
        entry: (ShaderStage, &str),
    ) -> (wgpu::ShaderModule, Vec<(&'static str, f64)>) {
        let overrides = self.overrides();
        let named = overrides.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        let (source, constants) = match module.pruned(entry, &named) {
            Some(pruned) => (wgpu::ShaderSource::Naga(Cow::Owned(pruned)), Vec::new()),
            None => (wgpu::ShaderSource::Wgsl(module.source().into()), overrides),
        };
        (device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(self.shader.path), source }), constants)
    }

    pub(super) fn build(&self, device: &wgpu::Device, module: &Module) -> Pipeline {
        let groups: Vec<_> = self.shader.groups.iter().map(|group| group.create(device)).collect();
        let bind_group_layouts = &groups.iter().map(Some).collect::<Vec<_>>();
        let layout =
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        let label = Some(self.shader.path);
        // Shaders clear their own workgroup memory in parallel, where wgpu would have one invocation clear it all.
        let options =
            |constants| wgpu::PipelineCompilationOptions { constants, zero_initialize_workgroup_memory: false };
        let Some(raster) = &self.raster else {
            let (module, constants) = &self.compile(device, module, (ShaderStage::Compute, "main"));
            return Pipeline::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module,
                entry_point: None,
                compilation_options: options(constants),
                cache: None,
            }));
        };
        let blend = raster.blend.state();
        let targets = raster.targets.iter().map(|&format| Some(wgpu::ColorTargetState { blend, ..format.into() }));
        let targets = &targets.collect::<Vec<_>>();
        let (vertex_module, vertex_constants) = &self.compile(device, module, (ShaderStage::Vertex, raster.vertex));
        let fragment = raster.fragment.map(|entry| self.compile(device, module, (ShaderStage::Fragment, entry)));
        Pipeline::Render(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: vertex_module,
                entry_point: Some(raster.vertex),
                compilation_options: options(vertex_constants),
                buffers: raster.buffers,
            },
            fragment: fragment.as_ref().map(|(module, constants)| wgpu::FragmentState {
                module,
                entry_point: raster.fragment,
                compilation_options: options(constants),
                targets,
            }),
            primitive: raster.primitive,
            depth_stencil: raster.depth.map(|(format, test)| depth_state(format, test, raster.slope_bias)),
            multisample: wgpu::MultisampleState { count: raster.sample_count, ..Default::default() },
            multiview_mask: None,
            cache: None,
        }))
    }
}

#[derive(Clone)]
pub enum Pipeline {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

fn depth_state(format: TextureFormat, test: DepthTest, slope_bias: u8) -> wgpu::DepthStencilState {
    let compare = match test {
        DepthTest::Write | DepthTest::Read => wgpu::CompareFunction::GreaterEqual,
        DepthTest::Equal => wgpu::CompareFunction::Equal,
        DepthTest::Covered => wgpu::CompareFunction::Less,
        DepthTest::Overwrite => wgpu::CompareFunction::Always,
    };
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(matches!(test, DepthTest::Write | DepthTest::Overwrite)),
        depth_compare: Some(compare),
        stencil: wgpu::StencilState::default(),
        bias: wgpu::DepthBiasState { slope_scale: 0.0 - f32::from(slope_bias), ..Default::default() },
    }
}
