//! The scenes on a ground, drawn by Bevy without a window. `benches/run` measures this from outside, by the
//! `frame N` line that it writes to standard error when the GPU has finished each frame.

mod characters;
mod options;
mod scene;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use bevy::asset::UnapprovedPathMode;
use bevy::prelude::*;
use bevy::render::render_resource::{PipelineCache, PollType};
use bevy::render::renderer::RenderDevice;
use bevy::render::settings::{InstanceFlags, WgpuSettings};
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::render::{Extract, Render, RenderApp, RenderPlugin, RenderSystems};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;

use options::Options;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 144);

/// The number of the frame being drawn; none while warming up or taking the picture.
#[derive(Resource, Clone, Copy, Default)]
struct Frame(Option<u32>);

/// How many frames in a row have been drawn with every pipeline compiled.
#[derive(Resource, Clone, Default)]
struct SettledFrames(Arc<AtomicU32>);

fn main() -> ExitCode {
    let Some(options) = Options::parse(std::env::args().skip(1)) else {
        eprintln!("{}", options::USAGE);
        return ExitCode::from(2);
    };
    let settled = SettledFrames::default();
    let mut app = headless_app(options.clone(), settled.clone());

    step(&mut app, Duration::ZERO, None);
    while characters::are_loading(app.world_mut()) {
        step(&mut app, Duration::ZERO, None);
    }
    // Easing runs a tick behind logic, so the first tick must have run before frame 0 can show time 0.
    step(&mut app, scene::TICK, None);
    while settled.0.load(Ordering::Relaxed) < 2 {
        step(&mut app, Duration::ZERO, None);
    }

    for frame in 0..options.frames {
        step(&mut app, if frame == 0 { Duration::ZERO } else { FRAME }, Some(frame));
    }
    // Each frame is drawn while the next one's logic runs, and the last should be no exception.
    step(&mut app, Duration::ZERO, None);

    if let Some(path) = options.screenshot {
        let target = app.world().resource::<scene::Target>().0.clone();
        let request = app.world_mut().spawn(Screenshot::image(target)).observe(save_to_disk(path)).id();
        while app.world().get_entity(request).is_ok() {
            step(&mut app, Duration::ZERO, None);
        }
    }
    ExitCode::SUCCESS
}

fn headless_app(options: Options, settled: SettledFrames) -> App {
    let mut settings = WgpuSettings::default();
    // Only DirectX 12 needs this, and Bevy is faster without it.
    settings.instance_flags.remove(InstanceFlags::VALIDATION_INDIRECT_CALL);
    let render = RenderPlugin { render_creation: settings.into(), synchronous_pipeline_compilation: true, ..default() };
    let window = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };

    let assets = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };

    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(window).set(render).set(assets))
        .insert_resource(options)
        .add_plugins(scene::plugin);
    app.sub_app_mut(RenderApp)
        .init_resource::<Frame>()
        .insert_resource(settled)
        .add_systems(ExtractSchedule, |from: Extract<Res<Frame>>, mut to: ResMut<Frame>| *to = **from)
        .add_systems(Render, finish_frame.in_set(RenderSystems::PostCleanup));
    app.finish();
    app.cleanup();
    app
}

fn step(app: &mut App, elapsed: Duration, frame: Option<u32>) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(elapsed)).insert_resource(Frame(frame));
    app.update();
    assert!(app.should_exit().is_none(), "Bevy stopped drawing");
}

/// Waits on the render thread, so that Bevy keeps the benefit of running the next frame's logic meanwhile.
fn finish_frame(
    device: Res<RenderDevice>,
    pipelines: Res<PipelineCache>,
    settled: Res<SettledFrames>,
    frame: Res<Frame>,
) {
    device.poll(PollType::wait_indefinitely()).expect("the GPU finishes the frame");
    if pipelines.pipelines().next().is_some() && pipelines.waiting_pipelines().next().is_none() {
        settled.0.fetch_add(1, Ordering::Relaxed);
    } else {
        settled.0.store(0, Ordering::Relaxed);
    }
    if let Some(number) = frame.0 {
        // The line goes out in one write, because the harness stops the program at each write.
        let line = format!("frame {number}\n");
        eprint!("{line}");
    }
}
