//! Pipelines, built when first asked for. What a scene does not use is never compiled.

use std::collections::HashMap;

use crate::render::shaders::Shader;

/// Values for a shader's `override`s.
pub type Constants = Vec<(&'static str, u32)>;

/// Depth is reversed: nearer is greater, and nothing is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DepthTest {
    /// Keeps what is as near as anything so far, and records it.
    Write,
    /// The same, without recording it.
    Read,
    /// Keeps a screen triangle's pixels where something was drawn.
    Covered,
    /// As `Write`, pushed back along its slope so that a surface does not shadow itself.
    Caster,
}

/// All of a render pipeline but its layout and its targets, which the pass knows.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub shader: &'static Shader,
    pub vertex: &'static str,
    pub fragment: Option<&'static str>,
    pub constants: Constants,
    pub buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    pub primitive: wgpu::PrimitiveState,
    pub depth: DepthTest,
    /// Lays premultiplied colour over the target, in place of replacing it.
    pub blended: bool,
}

impl Recipe {
    /// Runs a fragment shader on every pixel of the viewport that nothing has been drawn to.
    pub fn screen(shader: &'static Shader, fragment: &'static str, constants: Constants) -> Self {
        Self {
            shader,
            vertex: "cover_screen",
            fragment: Some(fragment),
            constants,
            buffers: &[],
            primitive: wgpu::PrimitiveState::default(),
            depth: DepthTest::Read,
            blended: false,
        }
    }

    /// Draws solid geometry through `vertex` and the shader's `main`.
    pub fn geometry(shader: &'static Shader, vertex: &'static str, constants: Constants) -> Self {
        Self { vertex, depth: DepthTest::Write, ..Self::screen(shader, "main", constants) }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Targets {
    pub colors: Vec<wgpu::TextureFormat>,
    pub depth: Option<wgpu::TextureFormat>,
}

type GroupLayouts = Vec<Option<wgpu::BindGroupLayout>>;

#[derive(Default)]
pub struct Pipelines {
    modules: Modules,
    compute: HashMap<(&'static Shader, Constants), wgpu::ComputePipeline>,
    render: HashMap<(Recipe, Targets, GroupLayouts), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn compute(
        &mut self,
        device: &wgpu::Device,
        shader: &'static Shader,
        constants: Constants,
        group: &wgpu::BindGroupLayout,
    ) -> &wgpu::ComputePipeline {
        self.compute.entry((shader, constants)).or_insert_with_key(|(_, constants)| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(shader.name),
                layout: Some(&layout(device, &[Some(group)])),
                module: self.modules.get(device, shader),
                entry_point: None,
                compilation_options: options(&widened(constants)),
                cache: None,
            })
        })
    }

    pub fn render(
        &mut self,
        device: &wgpu::Device,
        recipe: Recipe,
        targets: Targets,
        groups: GroupLayouts,
    ) -> &wgpu::RenderPipeline {
        self.render.entry((recipe, targets, groups)).or_insert_with_key(|(recipe, targets, groups)| {
            let (shader, constants) = (recipe.shader, widened(&recipe.constants));
            log::debug!("compiling {} {} {:?} {:?}", shader.name, recipe.vertex, recipe.fragment, recipe.constants);
            let module = self.modules.get(device, shader);
            let blend = recipe.blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            let colors: Vec<_> =
                targets.colors.iter().map(|&format| Some(wgpu::ColorTargetState { blend, ..format.into() })).collect();
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(shader.name),
                layout: Some(&layout(device, &groups.iter().map(Option::as_ref).collect::<Vec<_>>())),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(recipe.vertex),
                    compilation_options: options(&constants),
                    buffers: recipe.buffers,
                },
                fragment: recipe.fragment.map(|entry| wgpu::FragmentState {
                    module,
                    entry_point: Some(entry),
                    compilation_options: options(&constants),
                    targets: &colors,
                }),
                primitive: recipe.primitive,
                depth_stencil: targets.depth.map(|format| depth_state(format, recipe.depth)),
                multisample: wgpu::MultisampleState::default(),
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

#[derive(Default)]
struct Modules(HashMap<&'static str, wgpu::ShaderModule>);

impl Modules {
    fn get(&mut self, device: &wgpu::Device, shader: &'static Shader) -> &wgpu::ShaderModule {
        self.0.entry(shader.name).or_insert_with(|| {
            let source = wgpu::ShaderSource::Wgsl(shader.source.into());
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(shader.name), source })
        })
    }
}

fn layout(device: &wgpu::Device, bind_group_layouts: &[Option<&wgpu::BindGroupLayout>]) -> wgpu::PipelineLayout {
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() })
}

fn widened(constants: &Constants) -> Vec<(&'static str, f64)> {
    constants.iter().map(|&(name, value)| (name, f64::from(value))).collect()
}

fn options<'a>(constants: &'a [(&'a str, f64)]) -> wgpu::PipelineCompilationOptions<'a> {
    wgpu::PipelineCompilationOptions { constants, ..Default::default() }
}

fn depth_state(format: wgpu::TextureFormat, test: DepthTest) -> wgpu::DepthStencilState {
    let compare =
        if test == DepthTest::Covered { wgpu::CompareFunction::Less } else { wgpu::CompareFunction::GreaterEqual };
    let slope_scale = if test == DepthTest::Caster { -1.0 } else { 0.0 };
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(matches!(test, DepthTest::Write | DepthTest::Caster)),
        depth_compare: Some(compare),
        stencil: wgpu::StencilState::default(),
        bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
    }
}
