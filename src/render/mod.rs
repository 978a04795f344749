//! Draws a stage at one moment. `draw_shot` is the frame.

mod copy;
mod gpu;
mod kit;
mod lighting;
mod painter;
mod passes;
mod shaders;
mod shadow_plan;
#[cfg(test)]
mod tests;
mod timer;
mod views;
mod waters;

use std::time::Instant;

use glam::UVec2;

use crate::scene::{Moment, Settings, Stage, Viewpoint};
use crate::{Error, ErrorKind, Result, limits};
use copy::SceneCopy;
pub use gpu::Gpu;
use kit::{Kit, Recorder};
use lighting::{Lighting, SunLight};
use painter::Painter;
use passes::cull::ViewList;
use passes::environment::Environment;
use passes::post::{Antialiasing, Output};
use passes::{clusters, cull, deferred, forward, inspect, post, resolve, shadow, water};
use shadow_plan::ShadowPlan;
pub use timer::StageTimes;
use timer::Timer;
use views::View;
use waters::Waters;

/// What to draw.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub size: [u32; 2],
    pub shot: Shot,
    /// Replaces the left half of the picture, and has the halves labelled "off" and "on".
    pub left: Option<Shot>,
    pub settings: Settings,
    pub show: Show,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub moment: Moment,
    pub viewpoint: Viewpoint,
}

/// The finished picture, or one stage's own output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    #[default]
    Final,
    Albedo,
    Normal,
    Depth,
    Shadow,
    Reflection,
}

/// What one frame asked of the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub draw_calls: u32,
    pub pipeline_changes: u32,
    pub material_changes: u32,
    pub upload_bytes: u64,
    /// When the frame's passes went to the queue. A driver may block a later submission until they are done.
    pub submitted: Option<Instant>,
}

/// What every pass of a shot reads.
struct Context<'a> {
    stage: &'a Stage,
    copy: &'a SceneCopy,
    settings: &'a Settings,
    show: Show,
    moment: Moment,
    viewpoint: &'a Viewpoint,
    /// With supersampling.
    size: UVec2,
    /// A factor on all light as it enters the shaders, which keeps it within half floats.
    exposure: f32,
}

pub struct Renderer {
    kit: Kit,
    copy: Option<SceneCopy>,
    environment: Environment,
    antialiasing: Antialiasing,
    timer: Timer,
}

impl Renderer {
    /// A renderer for 8-bit targets of one format. It writes sRGB, with alpha multiplied in after encoding.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            kit: Kit::new(gpu),
            copy: None,
            environment: Environment::default(),
            antialiasing: Antialiasing::new(format),
            timer: Timer::new(&gpu.device, false),
        }
    }

    pub fn set_timing(&mut self, enabled: bool) {
        if enabled != self.timer.is_enabled() {
            self.timer = Timer::new(&self.kit.gpu.device, enabled);
        }
    }

    /// The times of each frame that the GPU has finished since the last call.
    pub fn stage_times(&mut self) -> Vec<StageTimes> {
        self.timer.collect()
    }

    /// Uploads what the stage has changed, and submits a frame.
    pub fn draw(&mut self, stage: &mut Stage, frame: &Frame, target: &wgpu::TextureView) -> Result<Counts> {
        let size = UVec2::from(frame.size);
        let drawn_size = supersampled(size, frame.settings.supersample)?;
        let gpu = self.kit.gpu.clone();
        let mut recorder = Recorder::new(&mut self.kit);
        self.timer.start(&mut recorder);

        // A copy that fails half way through taking changes is not put back.
        let kept = self.copy.take().filter(|copy| copy.stage == stage.id);
        let mut copy = kept.unwrap_or_else(|| SceneCopy::new(&gpu.device, stage));
        copy.take_changes(&mut recorder, stage)?;
        let copy = self.copy.insert(copy);

        // Supersampling has smoothed the edges already, and smoothing them again would only blur.
        let antialias = frame.settings.antialias && frame.settings.supersample == 1 && frame.show == Show::Final;
        let smoothed = self.antialiasing.start(&gpu, size, antialias, target);
        let seam = frame.left.map_or(0, |_| size.x / 2);
        for (shot, columns) in [(frame.left, 0..seam), (Some(frame.shot), seam..size.x)] {
            let Some(Shot { moment, viewpoint }) = &shot else { continue };
            copy.show_moment(&mut recorder, stage, *moment);
            let (settings, exposure) = (&frame.settings, frame.settings.exposure.exp2());
            let context = Context {
                stage,
                copy,
                settings,
                show: frame.show,
                moment: *moment,
                viewpoint,
                size: drawn_size,
                exposure,
            };
            let output = Output { view: smoothed.as_deref().unwrap_or(target), size, columns: columns.clone() };
            draw_shot(&mut recorder, &context, &mut self.environment, &mut self.timer, &output);
            if columns.end < size.x {
                // The other half writes the same buffers.
                recorder.submit_early();
            }
        }
        if let Some(smoothed) = smoothed {
            recorder.submit();
            smoothed.resolve();
        }
        if frame.left.is_some() {
            post::caption(&mut recorder, target, size);
        }
        self.timer.end_stage(&mut recorder, "post");
        self.timer.finish(&mut recorder);
        let counts = recorder.finish();
        gpu.check().map(|()| counts)
    }
}

/// The frame: resolve, shadow, water, deferred, forward, post. A stage with nothing to do is skipped.
fn draw_shot(
    recorder: &mut Recorder<'_>,
    context: &Context<'_>,
    environment: &mut Environment,
    timer: &mut Timer,
    output: &Output<'_>,
) {
    let mut views = ViewList::new(context);
    let camera = views.add_camera(View::of_camera(context.viewpoint, context.size), false);
    let waters = Waters::in_sight(context, &camera.view);
    let mirror = waters.mirror_view(context, &camera.view).map(|view| views.add_camera(view, true));
    views.has_water = !waters.visible.is_empty();
    let suns = SunLight::all(context);
    let shadows = ShadowPlan::new(context, &camera.view, &suns, &mut views, &recorder.kit.gpu);

    let poses = resolve::pose(recorder, context);
    let painter = Painter::new(context, &poses, cull::cull(recorder, context, &poses, &views));
    let lamps = clusters::assign(recorder, context, &poses, &shadows, std::iter::once(&camera).chain(&mirror));
    let surroundings = environment.update(recorder, context, suns.first());
    timer.end_stage(recorder, "resolve");

    let atlas = shadow::draw(recorder, &painter, &shadows).inspect(|_| timer.end_stage(recorder, "shadow"));
    let lighting = Lighting::new(recorder, context, &suns, (&shadows, atlas), lamps, surroundings, &waters);

    let reflection = mirror.map(|mirror| water::draw_mirror(recorder, &painter, &lighting, &mirror));
    reflection.as_ref().inspect(|_| timer.end_stage(recorder, "water"));

    let opaque = deferred::draw(recorder, &painter, &lighting, &camera, views.has_water);
    opaque.gbuffer.as_ref().inspect(|_| timer.end_stage(recorder, "deferred"));

    if context.show != Show::Final {
        let shadows = (&shadows, lighting.atlas.as_ref());
        return inspect::draw(recorder, context, output, opaque.gbuffer.as_ref(), shadows, reflection.as_ref());
    }
    forward::draw(recorder, &painter, &lighting, &camera, &opaque, &waters, reflection.as_ref());
    timer.end_stage(recorder, "forward");

    post::draw(recorder, context, &opaque.picture, output);
}

fn supersampled(size: UVec2, supersample: u32) -> Result<UVec2> {
    let drawn = size.saturating_mul(UVec2::splat(supersample));
    if drawn.min_element() == 0 || drawn.max_element() > limits::TEXTURE_SIDE {
        let cause = format!(
            "a picture's sides go from 1 to {} pixels, and with supersampling this is {}x{}",
            limits::TEXTURE_SIDE,
            drawn.x,
            drawn.y
        );
        return Err(Error::new(ErrorKind::Limit, cause));
    }
    Ok(drawn)
}
