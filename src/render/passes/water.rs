//! The scene mirrored in the water, and the water's own surface.

use std::f64::consts::TAU;
use std::time::Duration;

use glam::{Vec2, Vec3, Vec4};

use super::cull::CulledView;
use super::deferred::GBuffer;
use super::forward::{self, Screen};
use crate::render::kit::{Bind, DEPTH, Group, HDR, Load, Pass, Recipe, Recorder, shader_struct};
use crate::render::lighting::Lighting;
use crate::render::painter::{Brush, Painter, Style};
use crate::render::views::View;
use crate::render::waters::Waters;
use crate::render::{Context, shaders};
use crate::scene::{Sheet, WaterBody};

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
    struct Waves {
        along_x: Vec4,
        along_z: Vec4,
        wavenumber: Vec4,
        amplitude: Vec4,
        phase: Vec4,
    }

    struct WaterBlock {
        waves: [Waves; 6],
        center: Vec3,
        clarity: f32,
        color: Vec3,
        foam: f32,
        x_axis: Vec2,
        z_axis: Vec2,
        half_size: Vec2,
        focus: Vec2,
        fineness: f32,
        _padding: [u32; 3],
    }
}

/// Everything above the water, shaded forward. It is clear where the sky would be.
pub fn draw_mirror(
    recorder: &mut Recorder<'_>,
    painter: &Painter<'_>,
    lighting: &Lighting,
    mirror: &CulledView,
) -> wgpu::TextureView {
    let size = mirror.view.size.as_uvec2();
    let lighting = &lighting.simplified(painter.context.settings.reflection_scale > 0.25);
    let (image, depth_buffer) = (recorder.target("mirror", size, HDR), recorder.target("mirror depth", size, DEPTH));
    let (lights, sorted) = (lighting.group(recorder, None), painter.sort(recorder, mirror, "mirrored instances"));
    let recipe = |style: &Style| Some(forward::recipe(style, lighting, Screen::Nothing));
    let brush = Brush { view: mirror.view, lighting: Some(&lights), recipe: &recipe };
    let mut pass = recorder.pass("mirror", &[(&image, Load::Clear)], Some((&depth_buffer, Load::Clear)));
    painter.draw_opaque(recorder, &mut pass, mirror, &brush);
    painter.draw_sorted(recorder, &mut pass, &sorted, &brush, |_| true);
    image
}

pub fn draw_surfaces(
    recorder: &mut Recorder<'_>,
    pass: &mut Pass,
    context: &Context<'_>,
    (lighting, lights): (&Lighting, &Group),
    camera: &View,
    waters: &Waters,
    (gbuffer, mut reflection): (&GBuffer, Option<&wgpu::TextureView>),
) {
    let groups = context.settings.water_waves.div_ceil(4);
    let cells = 24 * groups;
    // A lamp shows on water by its glints, and those need fine ripples.
    let lighting = if groups > 2 { lighting } else { &lighting.simplified(false) };
    let stand_in = recorder.kit.stand_ins.texture.clone();
    let primitive = wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() };
    let view = Bind::Value(recorder.uniform(camera));
    let view = recorder.group(&[view]);
    for sheet in &waters.visible {
        // The first takes the mirror image. The stand-in is clear, which leaves the rest the sky.
        let mirror = reflection.take().unwrap_or(&stand_in);
        let block = Bind::Value(recorder.uniform(&block(sheet, camera, context.moment.time, groups)));
        let own = recorder.group(&[block, Bind::Texels(&gbuffer.depths), Bind::Texture(mirror)]);
        let constants = lighting.constants(false, [("grid_cells", cells), ("wave_groups", groups)]);
        let recipe = Recipe { primitive, ..Recipe::geometry(&shaders::WATER, "surface_point", constants) };
        recorder.prepare(pass, recipe, &[Some(&view), Some(lights), Some(&own)]);
        pass.raw.draw(0..2 * (cells + 1), 0..cells);
        recorder.counts.draw_calls += 1;
    }
}

fn block(sheet: &Sheet, camera: &View, time: Duration, groups: u32) -> WaterBlock {
    let Sheet { body, center, axes: [x_axis, z_axis], half_size } = *sheet;
    let eye = sheet.local(camera.eye);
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
        _padding: [0; 3],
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
