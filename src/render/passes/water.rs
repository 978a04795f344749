//! The surface of each water.

use std::f64::consts::TAU;
use std::time::Duration;

use glam::{Vec2, Vec3, Vec4};

use super::lighting::{LightSwitches, Lighting, LightingBindings, Screen};
use crate::render::constants::WAVE_GROUPS;
use crate::render::gpu::{
    Bindings, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Variants,
    bindings,
};
use crate::render::plan::{FramePlan, View};
use crate::scene::{WaterBody, WaterPlane};
use crate::shader_struct::shader_struct;

/// Cells along each side of the grid, for each group of waves.
const CELLS_PER_GROUP: u32 = 24;
const GRAVITY: f64 = 9.81;
/// Each wave's length against the longest's, its share of the height, and its heading in radians.
/// No two lengths have a simple ratio, so the sum does not repeat.
const SWELL: [(f32, f32, f32); 4] =
    [(1.0, 0.42, 0.35), (0.677, 0.27, -0.41), (0.463, 0.19, 1.13), (0.311, 0.12, -0.07)];
/// The longest and the shortest ripple, against the longest wave.
const RIPPLE_LENGTHS: (f32, f32) = (0.23, 0.011);
/// Spreads headings so that no two ripples line up.
const GOLDEN_RATIO: f32 = 1.618_034;

shader_struct! {
    /// Four waves side by side.
    struct Waves {
        /// Radians a metre.
        along_x: Vec4,
        along_z: Vec4,
        wavenumber: Vec4,
        amplitude: Vec4,
        phase: Vec4,
    }

    struct WaterBlock {
        /// The swell, then ever finer ripples.
        waves: [Waves; WAVE_GROUPS],
        center: Vec3,
        clarity: f32,
        color: Vec3,
        foam: f32,
        /// Unit vectors along the rectangle's sides, in the XZ plane.
        x_axis: Vec2,
        z_axis: Vec2,
        half_size: Vec2,
        /// The point of the rectangle nearest the eye, about which the grid is finest.
        focus: Vec2,
        /// The distance from the focus over which cells double in size.
        fineness: f32,
        grid_cells: f32,
        wave_groups: u32,
        _padding: u32,
    }
}

bindings! {
    struct WaterBindings for VERTEX_FRAGMENT {
        view: Uniform<View>,
        water: Uniform<WaterBlock>,
        depths: IntegerTexels,
        reflection: Texture,
    }
}

static SHADER: Shader = Shader { path: "water", groups: &[WaterBindings::LAYOUT, LightingBindings::LAYOUT] };

#[derive(Default)]
pub struct WaterKey {
    switches: LightSwitches,
    wave_groups: u32,
}

impl PipelineKey for WaterKey {
    fn describe(&self) -> PipelineDescriptor {
        let raster = RasterState {
            vertex: "surface_point",
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth: Some((DEPTH, DepthTest::Write)),
            ..RasterState::fullscreen("main", HDR)
        };
        let mut specialization = self.switches.specialization();
        specialization.push(("fixed_wave_groups", self.wave_groups));
        PipelineDescriptor { specialization, ..PipelineDescriptor::render(&SHADER, raster) }
    }
}

impl Variants for WaterKey {
    fn variants(_: &Setup) -> Vec<Self> {
        vec![Self::default()]
    }
}

/// What a water's surface shows.
pub struct Pictures<'a> {
    pub backdrop: &'a wgpu::TextureView,
    pub depths: &'a wgpu::TextureView,
    pub reflection: Option<&'a wgpu::TextureView>,
}

pub fn draw(
    cx: &mut Context,
    pass: &mut wgpu::RenderPass<'_>,
    plan: &FramePlan,
    lighting: &Lighting,
    pictures: Pictures<'_>,
) {
    let (Pictures { backdrop, depths, mut reflection }, camera) = (pictures, &plan.camera.view);
    let wave_groups = plan.settings.water_waves.div_ceil(4);
    // A lamp shows on water by its glints, and those need fine ripples.
    let switches = if wave_groups > 2 { lighting.switches } else { lighting.switches.simplified(false) };
    let lights = lighting.group(cx, switches, Screen::Backdrop(backdrop));
    if !cx.set_pipeline(pass, &WaterKey { switches: lights.switches, wave_groups }, &[]) {
        return;
    }
    pass.set_bind_group(1, &lights.group, &[]);
    let (view, cells) = (&cx.uploads.uniform(camera), CELLS_PER_GROUP * wave_groups);
    for plane in &plan.waters.visible {
        // The first takes the reflection. The default texture is clear, which leaves the rest the sky.
        let reflection = reflection.take().unwrap_or(&cx.defaults.texture);
        let water = &cx.uploads.uniform(&block(plane, camera, plan.moment.time, wave_groups));
        pass.set_bind_group(0, &cx.binder.group(&WaterBindings { view, water, depths, reflection }), &[]);
        pass.draw(0..2 * (cells + 1), 0..cells);
        cx.commands.counts.draw_calls += 1;
    }
}

fn block(plane: &WaterPlane, camera: &View, time: Duration, groups: u32) -> WaterBlock {
    let WaterPlane { body, center, axes: [x_axis, z_axis], half_size } = *plane;
    let eye = plane.local(camera.eye);
    let focus = eye.clamp(-half_size, half_size);
    let distance = (eye - focus).extend(camera.eye.y - center.y).length();
    WaterBlock {
        waves: std::array::from_fn(|group| {
            let waves: [_; 4] = std::array::from_fn(|lane| wave(&body, 4 * group + lane, 4 * groups as usize, time));
            let [along_x, along_z, wavenumber, amplitude, phase] =
                std::array::from_fn(|field| waves.map(|wave| wave[field]).into());
            Waves { along_x, along_z, wavenumber, amplitude, phase }
        }),
        center,
        clarity: body.clarity,
        color: body.color,
        foam: body.foam,
        x_axis,
        z_axis,
        half_size,
        focus,
        fineness: distance.max(body.wave_length).min(half_size.max_element()),
        grid_cells: (CELLS_PER_GROUP * groups) as f32,
        wave_groups: groups,
        _padding: 0,
    }
}

/// One wave of `count`, as the fields of `Waves`.
fn wave(body: &WaterBody, index: usize, count: usize, time: Duration) -> [f32; 5] {
    let (length, amplitude, heading) = SWELL.get(index).map_or_else(
        || {
            // However many ripples there are, they span the same lengths and are as steep in all.
            let (ripples, ripple) = ((count - SWELL.len()).max(1) as f32, (index - SWELL.len()) as f32);
            let length = RIPPLE_LENGTHS.0 * (RIPPLE_LENGTHS.1 / RIPPLE_LENGTHS.0).powf(ripple / (ripples + 2.0));
            let steepness = (6.0 * body.wave_height / body.wave_length).min(0.22) / ripples.sqrt();
            (length, steepness * length * body.wave_length / TAU as f32, 4.4 * (ripple * GOLDEN_RATIO).fract() - 1.9)
        },
        |&(length, share, heading)| (length, share * body.wave_height / 2.0, heading),
    );
    let wavenumber = TAU / f64::from(length * body.wave_length);
    // Deep-water dispersion. The phase wraps here, in double precision, so that an old world's waves stay even.
    let phase = (index as f64 * 2.4 - (GRAVITY * wavenumber).sqrt() * time.as_secs_f64()).rem_euclid(TAU);
    let along = Vec2::from_angle(heading) * wavenumber as f32;
    [along.x, along.y, wavenumber as f32, amplitude, phase as f32]
}
