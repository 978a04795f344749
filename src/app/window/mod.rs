//! The window's loop. It keeps the clock, says when ticks are due, and never waits for one.

mod controls;
mod display;
mod inspector;
mod keys;
mod overlay;
mod pointer;
mod session;
#[cfg(test)]
mod tests;
mod title;
mod watch;

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, Window, WindowId};

use super::{Options, SharedLogic, Stats, WindowOptions, interrupt};
use crate::scene::Quality;
use crate::time::{Smoother, nearest};
use crate::{Error, ErrorKind, Result};
use display::Display;
use inspector::Inspector;
use pointer::Pointer;
use session::Session;
use title::Title;

/// How often a window that is not drawing sees to ticks, saved files and Ctrl-C.
const POLL: Duration = Duration::from_millis(50);
/// A window that has not drawn for this long is out of sight, whether or not the system says so.
const UNSEEN: Duration = Duration::from_secs(1);
/// Devices lost in a row, with no frame between them, before giving up.
const MOST_LOSSES: u32 = 5;

pub fn run(options: &Options, window: WindowOptions, logic: Option<SharedLogic>, stats: &mut Stats) -> Result<()> {
    let session = Session::load(options, window.paused, logic, stats)?;
    let event_loop = EventLoop::new().map_err(|error| {
        log::info!("{error}");
        let file = options.sources.file.as_ref().map(|file| format!(" {file:?}")).unwrap_or_default();
        let advice = format!("To draw without one:\n    inbetween{file} --screenshot out.png");
        Error::new(ErrorKind::Window, format!("there is no display to open a window on. {advice}"))
    })?;
    let mut handler = Handler { options, window, waiting: Some((session, stats)), viewer: None, outcome: Ok(()) };
    let ran = event_loop.run_app(&mut handler).map_err(|error| Error::new(ErrorKind::Window, error));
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
        let outcome = opened.map(|viewer| self.viewer = Some(viewer));
        self.exit_on(outcome, event_loop);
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

struct Viewer<'a> {
    /// None between a loss and the next frame.
    display: Option<Display>,
    window: Arc<Window>,
    options: WindowOptions,
    session: Session,
    inspector: Inspector,
    pointer: Pointer,
    title: Title,
    stats: &'a mut Stats,
    wants_stage_times: bool,
    smoother: Option<Smoother>,
    /// What `--duration` counts from.
    opened: Instant,
    /// When the clock was last given the time.
    updated: Instant,
    /// When the last frame ended.
    drawn: Instant,
    /// The earliest that the next frame may start.
    next_frame: Instant,
    /// Whether the picture on the screen is out of date.
    stale: bool,
    occluded: bool,
    closing: bool,
    losses: u32,
}

impl<'a> Viewer<'a> {
    fn open(
        event_loop: &ActiveEventLoop,
        options: &Options,
        window_options: WindowOptions,
        mut session: Session,
        stats: &'a mut Stats,
    ) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("inbetween")
            .with_inner_size(PhysicalSize::<u32>::from(options.size))
            .with_fullscreen(window_options.fullscreen.then_some(Fullscreen::Borderless(None)));
        let window = event_loop.create_window(attributes).map_err(|error| Error::new(ErrorKind::Window, error))?;
        let window = Arc::new(window);
        let display = Display::open(&window, window_options.vsync)?;
        session.preset = if display.gpu.is_software() { Quality::Low } else { Quality::High };
        stats.adapter = Some(display.gpu.name());
        let mut inspector = Inspector::default();
        inspector.announce("F1: inspector and keys");
        let now = Instant::now();
        Ok(Self {
            display: Some(display),
            smoother: smoother(&window, window_options),
            window,
            options: window_options,
            session,
            inspector,
            pointer: Pointer::default(),
            title: Title::new(),
            stats,
            wants_stage_times: options.stats.is_some(),
            opened: now,
            updated: now,
            drawn: now,
            next_frame: now,
            stale: true,
            occluded: false,
            closing: false,
            losses: 0,
        })
    }

    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested if !self.closing => return self.redraw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.closing = true,
            WindowEvent::Occluded(occluded) => (self.occluded, self.stale) = (occluded, true),
            WindowEvent::Resized(_) => self.stale = true,
            // It may be on another screen now.
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => {
                (self.smoother, self.stale) = (smoother(&self.window, self.options), true);
            }
            event => self.control(event),
        }
        Ok(())
    }

    /// Asks for a frame if one is due, and says when to wake at the latest. None means to close.
    fn schedule(&mut self) -> Option<Instant> {
        let now = Instant::now();
        if now >= self.updated.max(self.drawn) + POLL {
            self.stale |= self.update(false);
            if now >= self.drawn + UNSEEN {
                self.session.catch_up();
            }
        }
        self.title.refresh(&self.window, &self.session, self.stats);
        self.stats.nodes = self.session.playback.stage.node_count();
        let end = self.options.duration.map(|duration| self.opened + duration);
        if self.closing || interrupt::check().is_err() || end.is_some_and(|end| now >= end) {
            return None;
        }
        let wanted = (self.stale || self.session.is_moving()) && !self.occluded;
        if wanted && now >= self.next_frame {
            self.window.request_redraw();
        }
        let frame = (wanted && now < self.next_frame).then_some(self.next_frame);
        [Some(self.updated.max(self.drawn) + POLL), frame, end].into_iter().flatten().min()
    }

    /// Gives the clock the time since it last had any. Says whether there is something new to draw.
    fn update(&mut self, in_frame: bool) -> bool {
        let now = Instant::now();
        let measured = now - std::mem::replace(&mut self.updated, now);
        let smoother = self.smoother.as_mut().filter(|_| in_frame);
        self.session.update(smoother.map_or(measured, |smoother| smoother.smooth(measured)), self.stats)
    }

    /// Draws a frame, on a new device if the last was lost. The stage has all that one needs.
    fn redraw(&mut self) -> Result<()> {
        let mut display = self.display.take().map_or_else(|| Display::open(&self.window, self.options.vsync), Ok)?;
        let outcome = self.draw(&mut display);
        if !display.is_lost() {
            self.display = Some(display);
            return outcome;
        }
        log::warn!("the graphics device or the window's surface was lost; starting them again");
        (self.losses, self.stale) = (self.losses + 1, true);
        if self.losses >= MOST_LOSSES {
            return Err(Error::new(ErrorKind::Gpu, "the graphics device or the window's surface keeps being lost"));
        }
        Ok(())
    }

    fn draw(&mut self, display: &mut Display) -> Result<()> {
        let asked = Instant::now();
        let Some(texture) = display.acquire(&self.window) else {
            (self.next_frame, self.stale) = (asked + POLL, true);
            return Ok(());
        };
        let (start, first) = (Instant::now(), self.stats.frames == 0);
        self.stale = !first && self.update(true);
        let tick_before = self.session.playback.moment.tick;
        self.session.catch_up();

        let (frame, target) = (self.session.frame(display.size), texture.texture.create_view(&Default::default()));
        display.renderer.set_timing(self.wants_stage_times || self.inspector.open);
        let counts = match display.renderer.draw(&mut self.session.playback.stage, &frame, &target) {
            Ok(counts) => counts,
            Err(error) if first || error.kind() == ErrorKind::Gpu => return Err(error),
            Err(error) => {
                self.session.fail(error);
                Default::default()
            }
        };
        let host = counts.submitted.unwrap_or_else(Instant::now) - start;
        if self.inspector.has_something_to_show(&self.session) {
            let controls = |session: &Session| (session.look, session.clock.is_running());
            let before = controls(&self.session);
            let unsettled =
                display.overlay.draw(&self.window, &target, |ui| self.inspector.show(ui, &mut self.session));
            self.stale |= unsettled || controls(&self.session) != before;
        }
        self.window.pre_present_notify();
        display.gpu.queue.present(texture);
        display.gpu.check()?;

        (self.drawn, self.losses) = (Instant::now(), 0);
        let stage_times = display.renderer.stage_times();
        self.stats.add_frame(host, self.drawn - asked, &counts);
        self.stats.add_stages(&stage_times);
        self.inspector.meters.record(self.drawn - asked, frame.shot.moment.tick != tick_before, counts, stage_times);
        log::debug!(target: "inbetween::frames", "frame {}", self.stats.frames - 1);
        if let Some(fps) = self.options.fps_cap {
            self.next_frame = (self.next_frame + nearest(fps.recip())).max(asked + nearest(0.5 / fps));
        }
        // The first frame compiles pipelines, and the world should not have run on meanwhile.
        if first {
            (self.opened, self.updated) = (self.drawn, self.drawn);
        }
        Ok(())
    }

    /// Of the picture on the screen, in pixels.
    fn size(&self) -> [u32; 2] {
        self.display.as_ref().map_or([1; 2], |display| display.size)
    }
}

fn smoother(window: &Window, options: WindowOptions) -> Option<Smoother> {
    let millihertz = window.current_monitor()?.refresh_rate_millihertz()?;
    (options.vsync && millihertz > 0).then(|| Smoother::new(f64::from(millihertz) / 1e3))
}
