//! A real window, with faults that only a test from inside can cause.

use std::sync::mpsc::channel;
use std::time::Duration;

use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::platform::x11::EventLoopBuilderExtX11;

use super::*;
use crate::Image;

/// Runs a window, and calls `after_frame` each time that it has tried to present, until that says it is done.
struct Driver<'a, F> {
    handler: Handler<'a>,
    after_frame: F,
    /// Called once the window is open, before any frame.
    on_open: &'a mut dyn FnMut(&mut Viewer<'_>),
}

impl<F: FnMut(&mut Viewer<'_>) -> bool> ApplicationHandler for Driver<'_, F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.handler.resumed(event_loop);
        (self.on_open)(self.handler.viewer.as_mut().unwrap());
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        // The end of the window before this one is still to be told.
        if self.handler.viewer.as_ref().is_none_or(|viewer| viewer.window.id() != window) {
            return;
        }
        let is_frame = event == WindowEvent::RedrawRequested;
        self.handler.window_event(event_loop, window, event);
        if let Some(viewer) = self.handler.viewer.as_mut().filter(|viewer| is_frame && !viewer.closing) {
            viewer.closing = (self.after_frame)(viewer);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.handler.about_to_wait(event_loop);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.handler.exiting(event_loop);
    }
}

fn drive(
    event_loop: &mut EventLoop<()>,
    session: Session,
    mut on_open: impl FnMut(&mut Viewer<'_>),
    after_frame: impl FnMut(&mut Viewer<'_>) -> bool,
) -> Result<()> {
    let (options, mut stats) = (options(Sources::default(), 0.0), Stats::default());
    // Ends a test that would otherwise hang.
    let window = WindowOptions { duration: Some(Duration::from_secs(120)), ..WINDOW };
    let waiting = Some((session, &mut stats));
    let handler = Handler { options: &options, window, waiting, viewer: None, outcome: Ok(()) };
    let mut driver = Driver { handler, after_frame, on_open: &mut on_open };
    event_loop.run_app_on_demand(&mut driver).unwrap();
    driver.handler.outcome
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
    drive(event_loop, session, |_| {}, after_frame).unwrap();
    let [first, second, third] = &images[..] else { panic!("{} pictures", images.len()) };
    assert!(first.pixels().chunks(4).any(|pixel| pixel != &first.pixels()[..4]), "the demo is blank");
    assert!(first.pixels() == second.pixels() && first.pixels() == third.pixels());
}

fn the_start_shows_progress_and_takes_input_while_no_pipeline_is_built(event_loop: &mut EventLoop<()>) {
    let (session, _folder) = session(FRONT, 0.0, None);
    let ((keep, kept), mut shown) = (channel(), 0);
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
    drive(event_loop, session, on_open, after_frame).unwrap();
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
    let (mut resume, mut frames_with_cube, mut has_heard) = (None, 0, false);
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
    drive(event_loop, session, |_| {}, after_frame).unwrap();
    assert!(has_heard);
}

/// One test, since a process can make only one event loop.
#[test]
#[ignore = "needs a display"]
fn the_window_outlasts_a_lost_device_and_a_stalled_compiler() {
    let event_loop = &mut EventLoop::builder().with_any_thread(true).build().unwrap();
    the_start_shows_progress_and_takes_input_while_no_pipeline_is_built(event_loop);
    frames_and_input_go_on_while_an_object_waits_for_its_pipeline(event_loop);
    the_picture_is_the_same_after_the_device_is_destroyed(event_loop);
}
