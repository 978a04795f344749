//! What the G-buffer cannot hold: unlit and layered surfaces, the sky, water, and all that is see-through.

use super::cull::CulledView;
use super::deferred::Opaque;
use super::water;
use crate::render::copy::Route;
use crate::render::kit::{self, Bind, DepthTest, Group, HDR, Load, Pass, Recipe, Recorder};
use crate::render::lighting::{Lighting, SORTED_SHEETS};
use crate::render::painter::{Brush, Painter, SortedItem, Style};
use crate::render::shaders;
use crate::render::views::View;
use crate::render::waters::Waters;
use crate::scene::keys::{Alpha, Background};

/// What the lighting group's `screen` texture is in a pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Nothing,
    Occlusion,
    Backdrop,
}

pub fn recipe(style: &Style, lighting: &Lighting, screen: Screen) -> Recipe {
    let traits = style.traits;
    let switches = [
        ("is_unlit", traits.unlit),
        ("is_blended", traits.alpha == Alpha::Blend),
        ("is_added", traits.alpha == Alpha::Add),
        ("has_clearcoat", traits.clearcoat),
        ("has_sheen", traits.sheen),
        ("has_iridescence", traits.iridescence),
        ("has_transmission", traits.transmission),
        ("has_backdrop", traits.transmission && screen == Screen::Backdrop),
    ];
    let has_occlusion = screen == Screen::Occlusion && traits.route != Route::Sorted;
    let constants = lighting.constants(has_occlusion, switches.map(|(name, on)| (name, on.into())));
    let blended = matches!(traits.alpha, Alpha::Blend | Alpha::Add);
    Recipe {
        blended,
        depth: if blended { DepthTest::Read } else { DepthTest::Write },
        ..style.recipe(&shaders::FORWARD, constants)
    }
}

/// Water and glass each need a copy of the picture behind them, so each ends a pass.
pub fn draw(
    recorder: &mut Recorder<'_>,
    painter: &Painter<'_>,
    lighting: &Lighting,
    camera: &CulledView,
    opaque: &Opaque,
    waters: &Waters,
    reflection: Option<&wgpu::TextureView>,
) {
    let sorted = painter.sort(recorder, camera, "sorted instances");
    let has_glass = sorted.items.iter().any(|item| item.transmits);
    let begin = |recorder: &mut Recorder<'_>, target: &wgpu::TextureView, load: Load| {
        recorder.pass("forward", &[(target, load)], Some((&opaque.depth_buffer, load)))
    };
    let draw_sorted = |recorder: &mut Recorder<'_>,
                       pass: &mut Pass,
                       lights: &Group,
                       screen: Screen,
                       water_side: f32,
                       wanted: &dyn Fn(&SortedItem) -> bool| {
        let recipe = |style: &Style| Some(recipe(style, lighting, screen));
        painter.draw_sorted(
            recorder,
            pass,
            &sorted,
            &Brush { view: View { water_side, ..camera.view }, lighting: Some(lights), recipe: &recipe },
            wanted,
        );
    };

    let mut pass = begin(recorder, &opaque.picture, if opaque.gbuffer.is_some() { Load::Keep } else { Load::Clear });
    let screen = if opaque.occlusion.is_some() { Screen::Occlusion } else { Screen::Nothing };
    let lights = lighting.group(recorder, opaque.occlusion.as_ref());
    let layered = |style: &Style| (style.traits.route == Route::Forward).then(|| recipe(style, lighting, screen));
    painter.draw_opaque(
        recorder,
        &mut pass,
        camera,
        &Brush { view: camera.view, lighting: Some(&lights), recipe: &layered },
    );
    if lighting.background == Background::Sky {
        draw_sky(recorder, &mut pass, lighting, &lights, &camera.view);
    }

    if let Some(gbuffer) = opaque.gbuffer.as_ref().filter(|_| !waters.visible.is_empty()) {
        // An object that may reach through a surface is drawn on both sides of it, and cut there.
        let sheets = || waters.visible.iter().take(SORTED_SHEETS).map(|sheet| sheet.center.y);
        let may_be_behind = |item: &SortedItem| {
            sheets()
                .any(|level| (item.bounds.center.y - level) * (camera.view.eye.y - level).signum() < item.bounds.radius)
        };
        draw_sorted(recorder, &mut pass, &lights, screen, 1.0, &may_be_behind);
        drop(pass);
        let backdrop = copy_picture(recorder, painter, opaque, 1);
        pass = begin(recorder, &opaque.picture, Load::Keep);
        let lights = lighting.group(recorder, Some(&backdrop));
        water::draw_surfaces(
            recorder,
            &mut pass,
            painter.context,
            (lighting, &lights),
            &camera.view,
            waters,
            (gbuffer, reflection),
        );
    }

    if !has_glass {
        return draw_sorted(recorder, &mut pass, &lights, screen, -1.0, &|_| true);
    }
    drop(pass);
    let backdrop = copy_picture(recorder, painter, opaque, painter.context.size.max_element().ilog2() + 1);
    // Glass hides what is drawn behind it, so blended objects go into its backdrop as well.
    let mut pass = begin(recorder, &kit::level(backdrop.texture(), 0), Load::Keep);
    draw_sorted(recorder, &mut pass, &lights, screen, -1.0, &|item| !item.transmits);
    drop(pass);
    recorder.make_mipmaps(backdrop.texture());
    let (lights, mut pass) = (lighting.group(recorder, Some(&backdrop)), begin(recorder, &opaque.picture, Load::Keep));
    draw_sorted(recorder, &mut pass, &lights, Screen::Backdrop, -1.0, &|_| true);
}

fn draw_sky(recorder: &mut Recorder<'_>, pass: &mut Pass, lighting: &Lighting, lights: &Group, view: &View) {
    let (surroundings, stand_in) = (&lighting.surroundings, recorder.kit.stand_ins.texture.clone());
    let view = Bind::Value(recorder.uniform(view));
    let (view, panorama) = (recorder.group(&[view]), recorder.group(&surroundings.panorama_binds(&stand_in)));
    let constants = vec![("has_panorama", surroundings.panorama.is_some().into())];
    recorder.cover(
        pass,
        Recipe::screen(&shaders::SKY, "main", constants),
        &[Some(&view), Some(lights), Some(&panorama)],
    );
}

fn copy_picture(recorder: &mut Recorder<'_>, painter: &Painter<'_>, opaque: &Opaque, levels: u32) -> wgpu::TextureView {
    let (picture, backdrop) =
        (opaque.picture.texture(), recorder.target_with_levels("backdrop", painter.context.size, HDR, levels));
    recorder.encoder.copy_texture_to_texture(
        picture.as_image_copy(),
        backdrop.texture().as_image_copy(),
        picture.size(),
    );
    backdrop
}
