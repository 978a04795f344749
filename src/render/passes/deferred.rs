//! Opaque and cut-out surfaces into a G-buffer, then ambient occlusion, then light once a pixel.

use wgpu::TextureFormat;

use super::cull::CulledView;
use crate::render::copy::Route;
use crate::render::kit::{Bind, DEPTH, DepthTest, HDR, Load, Recipe, Recorder, Uniform};
use crate::render::lighting::Lighting;
use crate::render::painter::{Brush, Painter, Style};
use crate::render::{Context, Show, shaders};

pub struct GBuffer {
    pub surfaces: wgpu::TextureView,
    /// The bits of a float, in metres. GL may not draw to a 32-bit float.
    pub depths: wgpu::TextureView,
}

/// The picture so far, for the forward stage to carry on with.
pub struct Opaque {
    pub picture: wgpu::TextureView,
    pub depth_buffer: wgpu::TextureView,
    /// `None` if the stage had nothing to do, and then the picture and depth buffer are yet to be cleared.
    pub gbuffer: Option<GBuffer>,
    pub occlusion: Option<wgpu::TextureView>,
}

pub fn draw(
    recorder: &mut Recorder<'_>,
    painter: &Painter<'_>,
    lighting: &Lighting,
    camera: &CulledView,
    has_water: bool,
) -> Opaque {
    let Context { size, settings, show, .. } = *painter.context;
    let (picture, depth_buffer) = (recorder.target("picture", size, HDR), recorder.target("depth buffer", size, DEPTH));
    let has_deferred = painter.has(|traits| traits.route == Route::Deferred);
    let occludes = settings.ambient_occlusion && painter.has(|traits| traits.route != Route::Sorted && !traits.unlit);
    // Whatever reads the G-buffer must find the opaque forward surfaces in it too.
    let is_read = occludes || has_water || show != Show::Final;
    if !has_deferred && !is_read {
        return Opaque { picture, depth_buffer, gbuffer: None, occlusion: None };
    }

    let surfaces = recorder.target("surfaces", size, TextureFormat::Rgba32Uint);
    let depths = recorder.target("depths", size, TextureFormat::R32Uint);
    let mut pass = recorder.pass(
        "G-buffer",
        &[(&surfaces, Load::Clear), (&depths, Load::Clear)],
        Some((&depth_buffer, Load::Clear)),
    );
    let recipe = |style: &Style| {
        (is_read || style.traits.route == Route::Deferred).then(|| style.recipe(&shaders::GBUFFER, Vec::new()))
    };
    painter.draw_opaque(recorder, &mut pass, camera, &Brush { view: camera.view, lighting: None, recipe: &recipe });
    drop(pass);

    let (gbuffer, view) = (GBuffer { surfaces, depths }, recorder.uniform(&camera.view));
    let occlusion = occludes.then(|| occlusion(recorder, painter.context, view, &gbuffer));
    let mut pass = recorder.pass("lighting", &[(&picture, Load::Clear)], Some((&depth_buffer, Load::Keep)));
    if has_deferred {
        let (view, lights) = (recorder.group(&[Bind::Value(view)]), lighting.group(recorder, occlusion.as_ref()));
        let inputs = recorder.group(&[Bind::Texels(&gbuffer.surfaces), Bind::Texels(&gbuffer.depths)]);
        let recipe = Recipe {
            vertex: "cast_rays",
            depth: DepthTest::Covered,
            ..Recipe::screen(&shaders::DEFERRED, "main", lighting.constants(occludes, []))
        };
        recorder.cover(&mut pass, recipe, &[Some(&view), Some(&lights), Some(&inputs)]);
    }
    Opaque { picture, depth_buffer, gbuffer: Some(gbuffer), occlusion }
}

fn occlusion(
    recorder: &mut Recorder<'_>,
    context: &Context<'_>,
    view: Uniform,
    gbuffer: &GBuffer,
) -> wgpu::TextureView {
    let noisy = recorder.target("horizons", (context.size + 1) / 2, HDR);
    let smooth = recorder.target("occlusion", context.size, HDR);
    let binds =
        [Bind::Value(view), Bind::Texels(&gbuffer.surfaces), Bind::Texels(&gbuffer.depths), Bind::Texels(&noisy)];
    recorder.filter(&noisy, Recipe::screen(&shaders::OCCLUSION, "horizons", Vec::new()), &binds[..3]);
    recorder.filter(&smooth, Recipe::screen(&shaders::OCCLUSION, "smoothed", Vec::new()), &binds);
    smooth
}
