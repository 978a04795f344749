//! The window's event loop.

mod controls;
mod gui;
mod inspector;
mod keys;
mod pacing;
mod pointer;
mod session;
#[cfg(test)]
mod tests;
mod title;
mod viewer;
mod watch;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::{Options, SharedLogic, Stats, WindowOptions};
use crate::{Error, ErrorKind, Result};
use session::Session;
use viewer::Viewer;

pub fn run(options: &Options, window: WindowOptions, logic: Option<SharedLogic>, stats: &mut Stats) -> Result<()> {
    let session = Session::load(options, window.paused, logic, stats)?;
    let event_loop = EventLoop::new().map_err(|error| {
        log::info!("{error}");
        let file = options.sources.file.as_ref().map(|file| format!(" {file:?}")).unwrap_or_default();
        let advice = format!("To draw without one:\n    inbetween{file} --screenshot out.png");
        Error::new(ErrorKind::Window, format!("there is no display to open a window on. {advice}"))
    })?;
    let mut handler = Handler { options, window, waiting: Some((session, stats)), viewer: None, outcome: Ok(()) };
    let ran = event_loop.run_app(&mut handler).map_err(|error| Error::caused_by(ErrorKind::Window, error));
    handler.outcome.and(ran)
}

/// winit allows a window only once its loop runs, so the session waits here until then.
struct Handler<'a> {
    options: &'a Options,
    window: WindowOptions,
    waiting: Option<(Session, &'a mut Stats)>,
    viewer: Option<Viewer<'a>>,
    outcome: Result<()>,
}

impl Handler<'_> {
    fn exit_on(&mut self, outcome: Result<()>, event_loop: &ActiveEventLoop) {
        if outcome.is_err() && self.outcome.is_ok() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((session, stats)) = self.waiting.take() else { return };
        let opened = Viewer::open(event_loop, self.options, self.window, session, stats);
        match opened {
            Ok(viewer) => self.viewer = Some(viewer),
            Err(error) => self.exit_on(Err(error), event_loop),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.viewer.as_mut().map_or(Ok(()), |viewer| viewer.handle(event));
        self.exit_on(outcome, event_loop);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match self.viewer.as_mut().and_then(Viewer::schedule) {
            Some(wake) => event_loop.set_control_flow(ControlFlow::WaitUntil(wake)),
            None => event_loop.exit(),
        }
    }

    /// The surface has to go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.viewer = None;
    }
}
