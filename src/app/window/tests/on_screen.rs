//! A real window, with faults that only a test from inside can cause.

use std::sync::mpsc::channel;
use std::time::Duration;

use winit::platform::x11::EventLoopBuilderExtX11;

use super::*;
use crate::Image;
use crate::app::{Player, WindowFlags};
use crate::render::tests::adapters::break_device;

/// Runs a window, and calls `after_frame` each time that it has tried to present, until that returns true.
struct Driver<'a, F> {
    handler: Handler<'a>,
    after_frame: F,
    /// This is called once the window is open, before any frame.
    on_open: &'a mut dyn FnMut(&mut Viewer<'_>),
    /// Whether `about_to_wait` is withheld, as Windows does while the window is dragged.
    is_modal: bool,
}

impl<F: FnMut(&mut Viewer<'_>) -> bool> ApplicationHandler for Driver<'_, F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.handler.resumed(event_loop);
        (self.on_open)(self.handler.viewer.as_mut().unwrap());
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        // Events of the previous test's window may still arrive.
        if self.handler.viewer.as_ref().is_none_or(|viewer| viewer.window.id() != window) {
            return;
        }
        let is_frame = event == WindowEvent::RedrawRequested;
        self.handler.window_event(event_loop, window, event);
        if let Some(viewer) = self.handler.viewer.as_mut().filter(|viewer| is_frame && !viewer.closing) {
            viewer.closing = (self.after_frame)(viewer);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        self.handler.user_event(event_loop, ());
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !self.is_modal {
            self.handler.about_to_wait(event_loop);
        }
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.handler.exiting(event_loop);
    }
}

/// Runs a session in a window, and returns the `--stats` that were written by the time that the loop had exited.
fn drive(
    event_loop: &mut EventLoop<()>,
    session: Session,
    is_modal: bool,
    mut on_open: impl FnMut(&mut Viewer<'_>),
    after_frame: impl FnMut(&mut Viewer<'_>) -> bool,
) -> serde_json::Value {
    let folder = TempDir::new().unwrap();
    let shutdown = &mut Shutdown {
        logic: None,
        input_out: None,
        save: None,
        stats_path: Some(folder.path().join("stats.json")),
        guard: Default::default(),
    };
    let options = options(Sources::default(), 0.0);
    let mut stats = Stats::default();
    // The duration ends a test that would otherwise hang.
    let window =
        WindowOptions { duration: Some(Duration::from_secs(120)), fps_cap: is_modal.then_some(30.0), ..WINDOW };
    let waiting = Some((session, &mut stats));
    let handler = Handler { options: &options, window, waiting, viewer: None, shutdown, outcome: Ok(()) };
    let mut driver = Driver { handler, after_frame, on_open: &mut on_open, is_modal };
    event_loop.run_app_on_demand(&mut driver).unwrap();
    driver.handler.outcome.unwrap();
    serde_json::from_slice(&std::fs::read(folder.path().join("stats.json")).unwrap()).unwrap()
}

fn the_picture_is_the_same_after_the_device_is_destroyed(event_loop: &mut EventLoop<()>) {
    let session = Session::load(&options(Sources::default(), 0.25), true, None, &mut Stats::default()).unwrap();
    let mut images = Vec::<Image>::new();
    let after_frame = |viewer: &mut Viewer<'_>| {
        if viewer.stats.frames > images.len() as u64 {
            images.push(viewer.image().unwrap());
            viewer.renderer.frames().unwrap().gpu().device.destroy();
            viewer.stale = true;
        }
        images.len() == 3
    };
    drive(event_loop, session, false, |_| {}, after_frame);
    let [first, second, third] = &images[..] else { panic!("{} pictures", images.len()) };
    assert!(first.pixels().chunks(4).any(|pixel| pixel != &first.pixels()[..4]), "the demo is blank");
    assert!(first.pixels() == second.pixels() && first.pixels() == third.pixels());
}

fn the_next_adapter_takes_over_the_window_from_one_that_fails(event_loop: &mut EventLoop<()>) {
    let (session, _folder) = session(FRONT, 0.0, None);
    let mut broken = String::new();
    let on_open = |viewer: &mut Viewer<'_>| broken = break_device(&mut viewer.renderer);
    let stats = drive(event_loop, session, false, on_open, |viewer| viewer.stats.frames > 0);
    assert!(stats["frames"] == 1 && stats["adapter"].as_str().unwrap() != broken, "{stats}");
}

fn a_dropped_file_opens_unless_the_game_is_packed(event_loop: &mut EventLoop<()>) {
    let (session, folder) = session(FRONT, 0.0, None);
    let dropped = folder.path().join("morphed.gltf");
    let player = Player::of("A game under test", WindowFlags { size: None, fullscreen: false }).unwrap();
    let on_open = |viewer: &mut Viewer<'_>| {
        // The last case leaves no player, so closing the window stores no preferences.
        for (player, opens) in [(Some(player.clone()), false), (None, true)] {
            viewer.session.player = player;
            viewer.handle(WindowEvent::DroppedFile(dropped.clone())).unwrap();
            assert_eq!(viewer.session.sources.file.as_ref() == Some(&dropped), opens);
        }
    };
    drive(event_loop, session, false, on_open, |_| true);
}

fn the_start_shows_progress_and_takes_input_while_no_pipeline_is_built(event_loop: &mut EventLoop<()>) {
    let (session, _folder) = session(FRONT, 0.0, None);
    let (keep, kept) = channel();
    let mut shown = 0;
    let on_open = |viewer: &mut Viewer<'_>| keep.send(viewer.renderer.frames().unwrap().pipelines().pause()).unwrap();
    let after_frame = |viewer: &mut Viewer<'_>| {
        shown += 1;
        if shown == 5 {
            viewer.perform(keys::Shortcut::Inspector);
        }
        if shown == 10 {
            assert!(matches!(viewer.inspector.progress, Some([0, all]) if all > 20) && viewer.inspector.open);
            kept.recv().unwrap()();
        }
        viewer.stats.frames > 0
    };
    drive(event_loop, session, false, on_open, after_frame);
    assert!(shown > 10);
}

fn frames_and_input_go_on_while_an_object_waits_for_its_pipeline(event_loop: &mut EventLoop<()>) {
    let (tell, told) = channel();
    let logic = move |world: &mut World, input: &Input| {
        if input.pressed("Space") {
            world.set_material("veil", &crate::Material::new().alpha(crate::Alpha::Add))?;
            world.spawn(&crate::Node::new().mesh(crate::Shape::Cube).material("veil"))?;
        }
        _ = tell.send(input.pressed("KeyW"));
        Ok(())
    };
    let (mut session, _folder) = session(FRONT, 0.0, Some(Box::new(logic)));
    session.clock.paused = false;
    let mut resume = None;
    let mut frames_with_cube = 0;
    let mut has_heard = false;
    let after_frame = |viewer: &mut Viewer<'_>| {
        if viewer.stats.frames > 0 && resume.is_none() {
            resume = Some(viewer.renderer.frames().unwrap().pipelines().pause());
            viewer.session.run.ticker.input(|input| input.press("Space"));
        }
        frames_with_cube += u32::from(viewer.session.run.playback.node_count() == 2);
        if frames_with_cube == 10 {
            viewer.session.run.ticker.input(|input| input.press("KeyW"));
        }
        has_heard = told.try_iter().any(|pressed| pressed) && viewer.renderer.progress() < 1.0;
        has_heard
    };
    drive(event_loop, session, false, |_| {}, after_frame);
    assert!(has_heard);
}

fn frames_go_on_after_each_fault_of_the_surface(event_loop: &mut EventLoop<()>) {
    use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Timeout};

    let (session, _folder) = session(FRONT, 0.0, None);
    let mut faults = vec![Lost, Outdated, Timeout, Occluded];
    let mut frames = 0;
    let after_frame = |viewer: &mut Viewer<'_>| {
        viewer.stale = true;
        if viewer.stats.frames == std::mem::replace(&mut frames, viewer.stats.frames) {
            return false;
        }
        let renderer = &mut viewer.renderer;
        let size = viewer.size;
        let gpu = renderer.frames().unwrap().gpu().clone();
        let never = |_: &mut _, _: &_| -> Result<()> { panic!("there is nothing to draw on") };
        assert!([[0, 0], [0, 9]].iter().all(|&size| renderer.present_with(size, never).unwrap().is_none()));
        let Some(fault) = faults.pop() else { return true };
        assert!(renderer.fail_to_configure());
        renderer.provoke(fault);
        assert!(renderer.present_with(size, never).unwrap().is_none());
        assert!(renderer.frames().unwrap().gpu().is_same(&gpu));
        false
    };
    assert_eq!(drive(event_loop, session, false, |_| {}, after_frame)["frames"], 5);
}

fn ticks_and_frames_go_on_in_a_loop_that_never_says_it_will_wait(event_loop: &mut EventLoop<()>) {
    let (mut session, _folder) = session(FRONT, 0.0, None);
    session.clock.paused = false;
    keep_waking(event_loop.create_proxy());
    let after_frame = |viewer: &mut Viewer<'_>| viewer.session.run.playback.moment().tick >= 5;
    assert!(drive(event_loop, session, true, |_| {}, after_frame)["ticks"].as_u64().unwrap() >= 5);
}

/// These cases share one test, since a process can make only one event loop.
#[test]
#[ignore = "needs a display"]
fn the_window_outlasts_faults_of_its_device_surface_compiler_and_loop() {
    let event_loop = &mut EventLoop::builder().with_any_thread(true).build().unwrap();
    the_start_shows_progress_and_takes_input_while_no_pipeline_is_built(event_loop);
    frames_and_input_go_on_while_an_object_waits_for_its_pipeline(event_loop);
    the_picture_is_the_same_after_the_device_is_destroyed(event_loop);
    frames_go_on_after_each_fault_of_the_surface(event_loop);
    a_dropped_file_opens_unless_the_game_is_packed(event_loop);
    // A run on one named driver has no second adapter.
    if std::env::var_os("INBETWEEN_TEST_DRIVER").is_none() {
        the_next_adapter_takes_over_the_window_from_one_that_fails(event_loop);
    }
    ticks_and_frames_go_on_in_a_loop_that_never_says_it_will_wait(event_loop);
}
