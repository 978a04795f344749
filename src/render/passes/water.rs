//! Draws the surface of each water.

use std::f64::consts::TAU;
use std::time::Duration;

use glam::{Vec2, Vec3, Vec4};

use super::lighting::{LightSwitches, Lighting, LightingBindings, Screen};
use crate::render::constants::WAVE_GROUPS;
use crate::render::gpu::{
    Bindings, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Variants,
    bindings, sample_counts,
};
use crate::render::plan::{FramePlan, View};
use crate::scene::{WaterBody, WaterPlane};
use crate::shader_struct::shader_struct;

/// The number of cells along each side of the grid, for each group of waves.
const CELLS_PER_GROUP: u32 = 24;
const GRAVITY: f64 = 9.81;
/// For each wave of the swell: its length as a fraction of the longest's, its share of the height, and its heading in
/// radians. No two lengths have a simple ratio, so the sum does not repeat.
const SWELL: [(f32, f32, f32); 4] =
    [(1.0, 0.42, 0.35), (0.677, 0.27, -0.41), (0.463, 0.19, 1.13), (0.311, 0.12, -0.07)];
/// The lengths of the longest and the shortest ripple, as fractions of the longest wave's.
const RIPPLE_LENGTHS: (f32, f32) = (0.23, 0.011);
/// Multiples of the golden ratio spread the ripples' headings, so that no two line up.
const GOLDEN_RATIO: f32 = 1.618_034;
/// For each surge of the foam: its length in metres, its heading in radians, and its period in seconds. Foam keeps this
/// pace on any water, so it moves on a still pond too.
const FOAM_SURGES: [(f32, f32, f64); 4] = [(7.3, 0.4, 9.1), (4.1, 2.2, 6.7), (2.6, 4.4, 5.3), (1.7, 5.9, 7.9)];
/// How far each surge thickens and thins the foam, as a share of its full thickness.
const SURGE_AMPLITUDE: f32 = 0.2;
/// The two noises of the foam's lace drift round circles of this radius in their cells, so their offsets stay small.
const DRIFT_RADIUS: f32 = 6.0;
/// The seconds in which each noise goes round. They go opposite ways.
const DRIFT_PERIODS: [f64; 2] = [71.0, -53.0];

shader_struct! {
    /// Four waves, with one in each component of the vectors.
    struct Waves {
        /// The X component of the wave vector, in radians a metre. `along_z` is its Z component.
        along_x: Vec4,
        along_z: Vec4,
        wavenumber: Vec4,
        amplitude: Vec4,
        phase: Vec4,
    }

    /// The uniforms of one water.
    struct WaterBlock {
        /// The first group is the swell, and the rest are ever finer ripples.
        waves: [Waves; WAVE_GROUPS],
        /// The slow waves that gather foam into patches. They do not move the surface.
        foam_surges: Waves,
        /// The offsets of the two noises that make the foam's lace.
        foam_drift: Vec4,
        center: Vec3,
        clarity: f32,
        color: Vec3,
        foam: f32,
        /// This and `z_axis` are unit vectors along the rectangle's sides, in the XZ plane.
        x_axis: Vec2,
        z_axis: Vec2,
        half_size: Vec2,
        /// The point of the rectangle that is nearest the eye, about which the grid is finest.
        focus: Vec2,
        /// The distance from the focus at which cells are twice as wide as at the focus.
        fineness: f32,
        /// The number of cells along each side of the grid.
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

pub struct WaterKey {
    switches: LightSwitches,
    wave_groups: u32,
    sample_count: u32,
}

impl PipelineKey for WaterKey {
    fn describe(&self) -> PipelineDescriptor {
        let raster = RasterState {
            vertex: "surface_point",
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth: Some((DEPTH, DepthTest::Write)),
            sample_count: self.sample_count,
            ..RasterState::fullscreen("main", HDR)
        };
        let mut specialization = self.switches.specialization();
        specialization.push(("fixed_wave_groups", self.wave_groups));
        let constants = vec![("is_multisampled", (self.sample_count > 1).into())];
        PipelineDescriptor { constants, specialization, ..PipelineDescriptor::render(&SHADER, raster) }
    }
}

impl Variants for WaterKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        let general = |sample_count| Self { switches: LightSwitches::default(), wave_groups: 0, sample_count };
        sample_counts(setup.features).map(general).collect()
    }
}

/// The textures that a water's surface refracts and reflects.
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
    let Pictures { backdrop, depths, mut reflection } = pictures;
    let camera = &plan.camera.view;
    let wave_groups = plan.settings.water_waves.div_ceil(4);
    // Water with two groups of waves or fewer gets no light from lamps, and hard shadows. A lamp shows on water by its
    // glints, and those need fine ripples.
    let switches = if wave_groups > 2 { lighting.switches } else { lighting.switches.simplified(false) };
    let lights = lighting.group(cx, switches, Screen::Backdrop(backdrop));
    let key = WaterKey { switches: lights.switches, wave_groups, sample_count: plan.sample_count };
    if !cx.set_pipeline(pass, &key, &[]) {
        return;
    }
    lights.group.bind(pass, 1);
    let view = &cx.uploads.uniform(camera);
    let cells = CELLS_PER_GROUP * wave_groups;
    for plane in &plan.waters.visible {
        // Only the first water gets the reflection. The others get a transparent texture, and so reflect the sky.
        let reflection = reflection.take().unwrap_or(&cx.defaults.texture);
        let water = &cx.uploads.uniform(&block(plane, camera, plan.moment.time, wave_groups));
        cx.binder.group(&WaterBindings { view, water, depths, reflection }).bind(pass, 0);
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
            Waves::of(std::array::from_fn(|lane| wave(&body, 4 * group + lane, 4 * groups as usize, time)))
        }),
        foam_surges: Waves::of(
            FOAM_SURGES.map(|(length, heading, period)| surge(length, heading, phase_of(time, period))),
        ),
        foam_drift: bytemuck::cast(DRIFT_PERIODS.map(|period| DRIFT_RADIUS * Vec2::from_angle(phase_of(time, period)))),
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

/// One sine wave on a water.
#[derive(Clone, Copy)]
struct Wave {
    /// The wave vector in the XZ plane, in radians a metre.
    along: Vec2,
    wavenumber: f32,
    amplitude: f32,
    phase: f32,
}

impl Waves {
    fn of(waves: [Wave; 4]) -> Self {
        Self {
            along_x: waves.map(|wave| wave.along.x).into(),
            along_z: waves.map(|wave| wave.along.y).into(),
            wavenumber: waves.map(|wave| wave.wavenumber).into(),
            amplitude: waves.map(|wave| wave.amplitude).into(),
            phase: waves.map(|wave| wave.phase).into(),
        }
    }
}

/// Returns the phase of a cycle of `period` seconds. It wraps in double precision, so it stays exact in an old world.
fn phase_of(time: Duration, period: f64) -> f32 {
    (TAU * (time.as_secs_f64() / period).fract()) as f32
}

/// Returns one of the foam's surges.
fn surge(length: f32, heading: f32, phase: f32) -> Wave {
    let wavenumber = TAU as f32 / length;
    Wave { along: Vec2::from_angle(heading) * wavenumber, wavenumber, amplitude: SURGE_AMPLITUDE, phase }
}

/// Returns the wave of this index, out of `count` in all.
fn wave(body: &WaterBody, index: usize, count: usize, time: Duration) -> Wave {
    let (length, amplitude, heading) = match SWELL.get(index) {
        Some(&(length, share, heading)) => (length, share * body.wave_height / 2.0, heading),
        None => {
            // However many ripples there are, they span about the same range of lengths, and their sum is as steep.
            let ripples = (count - SWELL.len()).max(1) as f32;
            let ripple = (index - SWELL.len()) as f32;
            let length = RIPPLE_LENGTHS.0 * (RIPPLE_LENGTHS.1 / RIPPLE_LENGTHS.0).powf(ripple / (ripples + 2.0));
            let steepness = (6.0 * body.wave_height / body.wave_length).min(0.22) / ripples.sqrt();
            let amplitude = steepness * length * body.wave_length / TAU as f32;
            let heading = 4.4 * (ripple * GOLDEN_RATIO).fract() - 1.9;
            (length, amplitude, heading)
        }
    };
    let wavenumber = TAU / f64::from(length * body.wave_length);
    // The speed follows deep-water dispersion. The phase wraps here, in double precision, so that waves stay smooth in
    // a world that has run for long.
    let phase = (index as f64 * 2.4 - (GRAVITY * wavenumber).sqrt() * time.as_secs_f64()).rem_euclid(TAU);
    let along = Vec2::from_angle(heading) * wavenumber as f32;
    Wave { along, wavenumber: wavenumber as f32, amplitude, phase: phase as f32 }
}
