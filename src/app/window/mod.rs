//! The window's event loop.

mod alert;
mod answering;
mod controls;
mod directing;
mod exploring;
mod gui;
mod inspector;
mod keys;
mod listening;
mod mouse;
mod pacing;
mod placement;
mod pointing;
mod refinement;
mod requests;
mod session;
#[cfg_attr(not(feature = "speaker"), path = "no_speaker.rs")]
mod speaker;
#[cfg(test)]
mod tests;
mod title;
mod transport;
mod typing;
mod viewer;
mod watch;
#[cfg(target_os = "linux")]
mod x_server;

use std::path::Path;
use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use super::{Options, SharedLogic, Shutdown, Stats, WindowOptions};
use crate::terminal::quoted;
use crate::{Error, ErrorKind, Result};
use alert::Alert;
use session::Session;
use viewer::Viewer;

/// The connection to the display. A process can make only one event loop, so it is kept for a later window.
#[derive(Default)]
pub struct Desktop(Option<EventLoop<()>>);

impl Desktop {
    /// Loads the scene, opens a window, and runs until that closes.
    pub fn run(
        &mut self,
        options: &Options,
        window: WindowOptions,
        logic: Option<SharedLogic>,
        stats: &mut Stats,
        shutdown: &mut Shutdown,
    ) -> Result<()> {
        let session = Session::load(options, window.paused, logic, stats)?;
        let event_loop = self.event_loop().map_err(|error| {
            if options.player.is_some() {
                return error;
            }
            let command = screenshot_command(options.sources.file.as_deref());
            error.reworded(format!("{error}. To draw without one:\n    {command}"))
        })?;
        let waiting = Some((session, stats));
        let mut handler = Handler { options, window, waiting, viewer: None, shutdown, outcome: Ok(()) };
        let ran = event_loop.run_app_on_demand(&mut handler).map_err(lost_display);
        handler.outcome.and(ran)
    }

    /// Shows a game's fatal error in a window, until that is closed or `duration` has passed.
    pub fn alert(&mut self, game: &str, error: &Error, log: Option<&Path>, duration: Option<Duration>) -> Result<()> {
        let mut alert = Alert::new(game, error, log, duration)?;
        self.event_loop()?.run_app_on_demand(&mut alert).map_err(lost_display)?;
        alert.outcome
    }

    fn event_loop(&mut self) -> Result<&mut EventLoop<()>> {
        let event_loop = self.0.take().map_or_else(connect, Ok)?;
        Ok(self.0.insert(event_loop))
    }
}

fn connect() -> Result<EventLoop<()>> {
    let event_loop = EventLoop::new().map_err(|error| {
        log::info!("{error}");
        Error::new(ErrorKind::Window, "there is no display to open a window on")
    })?;
    #[cfg(target_os = "linux")]
    if winit::platform::x11::EventLoopExtX11::is_x11(&event_loop) {
        x_server::exit_when_lost();
    }
    if cfg!(windows) {
        keep_waking(event_loop.create_proxy());
    }
    Ok(event_loop)
}

fn lost_display(error: EventLoopError) -> Error {
    Error::new(ErrorKind::Window, "the connection to the display was lost").with_source(error)
}

/// Returns a command that draws the same file with no window.
fn screenshot_command(file: Option<&Path>) -> String {
    match file {
        None => "inbetween --screenshot out.png".to_owned(),
        Some(file) if file.as_os_str().as_encoded_bytes().starts_with(b"-") => {
            format!("inbetween --screenshot out.png -- {}", quoted(file))
        }
        Some(file) => format!("inbetween {} --screenshot out.png", quoted(file)),
    }
}

/// Wakes the event loop from a thread. While a window is dragged or resized, Windows runs a loop of its own.
/// That loop passes on redraws and user events, but never calls `about_to_wait`, and heeds no timeout.
fn keep_waking(event_loop: EventLoopProxy<()>) {
    _ = std::thread::Builder::new().name("wake".into()).spawn(move || {
        while event_loop.send_event(()).is_ok() {
            std::thread::sleep(pacing::POLL);
        }
    });
}

/// Receives winit's events. winit allows a window only once its loop runs, so the session waits here until then.
struct Handler<'a> {
    options: &'a Options,
    window: WindowOptions,
    waiting: Option<(Session, &'a mut Stats)>,
    viewer: Option<Viewer<'a>>,
    shutdown: &'a mut Shutdown,
    outcome: Result<()>,
}

impl Handler<'_> {
    fn schedule(&mut self, event_loop: &ActiveEventLoop) {
        match self.viewer.as_mut().and_then(Viewer::schedule) {
            Some(wake) => event_loop.set_control_flow(ControlFlow::WaitUntil(wake)),
            None => event_loop.exit(),
        }
        // A player cannot mend a game and restart it, so its failure ends the run.
        let failure = self.viewer.as_ref().and_then(|viewer| viewer.session.failure.as_ref());
        if let Some(error) = failure.filter(|_| self.options.player.is_some()) {
            self.exit_on(Err(error.clone()), event_loop);
        }
    }

    /// Keeps `outcome` and ends the event loop, if it is an error and there was none before.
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
        let is_redraw = event == WindowEvent::RedrawRequested;
        let outcome = self.viewer.as_mut().map_or(Ok(()), |viewer| viewer.handle(event));
        self.exit_on(outcome, event_loop);
        // Each frame asks for the next, so that frames go on while Windows runs its own loop.
        if is_redraw {
            self.schedule(event_loop);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        self.schedule(event_loop);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.schedule(event_loop);
    }

    /// Shuts down here, since the surface has to go while the display is still connected. Also, after Cmd-Q macOS ends
    /// the process as soon as this returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(stats) = self.viewer.take().map(Viewer::close) {
            self.outcome = self.shutdown.run(self.outcome.clone(), stats);
        }
    }
}
