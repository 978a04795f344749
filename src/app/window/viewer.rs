//! An open window. It keeps the clock, says when ticks and frames are due, and never waits for a tick.

use std::sync::Arc;
use std::time::Instant;

use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;
use winit::window::{Fullscreen, Window};

use super::gui::Gui;
use super::inspector::Inspector;
use super::listening::Listening;
use super::mouse::Mouse;
use super::pacing::Pacing;
use super::refinement::Refinement;
use super::requests::Requests;
use super::session::Session;
use super::title::Title;
use crate::app::{Options, Placement, Player, Stats, WindowOptions, interrupt};
use crate::playback::in_points;
use crate::render::{Counts, Drawn, Frame, FrameRenderer, Missing, Renderer};
use crate::scene::{Pointer, Rect, RunSettings};
use crate::{Error, ErrorKind, Result};

pub struct Viewer<'a> {
    /// The inspector's renderer, which is made with the first frame on each device.
    pub gui: Option<Gui>,
    pub renderer: Renderer,
    pub window: Arc<Window>,
    /// The size of the picture on the screen, in pixels.
    pub size: [u32; 2],
    pub session: Session,
    pub inspector: Inspector,
    pub mouse: Mouse,
    /// What the pointer was on in the last frame, if the scene has a use for that.
    pub pointer: Option<Pointer>,
    pub modifiers: ModifiersState,
    pub stats: &'a mut Stats,
    /// Whether the picture on the screen is out of date.
    pub stale: bool,
    pub closing: bool,
    pub refinement: Refinement,
    pub requests: Requests,
    /// Where a packed game's window is. No other window keeps this, since finding it asks the display several things.
    placement: Option<Placement>,
    title: Title,
    pacing: Pacing,
    has_stats_file: bool,
    occluded: bool,
    /// It is `None` under `--mute`.
    listening: Option<Listening>,
}

impl<'a> Viewer<'a> {
    pub fn open(
        event_loop: &ActiveEventLoop,
        options: &Options,
        window_options: WindowOptions,
        session: Session,
        stats: &'a mut Stats,
    ) -> Result<Self> {
        let scale = event_loop.primary_monitor().map_or(1.0, |screen| screen.scale_factor());
        let title = Title::new();
        let placement = options.player.as_ref().and_then(Player::first_placement);
        let mut attributes = Window::default_attributes()
            .with_title(title.text_for(&session))
            .with_inner_size(PhysicalSize::<u32>::from(window_options.first_size(options.size, scale)))
            .with_fullscreen(window_options.fullscreen.then_some(Fullscreen::Borderless(None)));
        if let Some(placement) = placement {
            attributes = placement.restore(attributes, event_loop.available_monitors());
        }
        let window =
            event_loop.create_window(attributes).map_err(|error| Error::caused_by(ErrorKind::Window, error))?;
        let window = Arc::new(window);
        let renderer = Renderer::with_vsync(Arc::clone(&window), window_options.vsync)?;
        let mut listening = (!options.is_muted).then(Listening::default);
        listening.iter_mut().for_each(|listening| listening.prepare(&session));
        let mut inspector = Inspector::default();
        // A game that names its window is a finished product, so its picture gets no hint.
        if session.run.window.title.is_none() && options.player.is_none() {
            inspector.announce("F1: inspector and keys");
        }
        Ok(Self {
            gui: None,
            renderer,
            pacing: Pacing::new(window_options),
            placement: options.player.as_ref().and_then(|_| Placement::of(&window, placement)),
            window,
            size: [1; 2],
            requests: Requests::after(&session.run.playback.settings),
            listening,
            session,
            inspector,
            mouse: Mouse::default(),
            pointer: None,
            modifiers: ModifiersState::empty(),
            refinement: Refinement::default(),
            title,
            stats,
            has_stats_file: options.stats.is_some(),
            stale: true,
            occluded: false,
            closing: false,
        })
    }

    pub fn handle(&mut self, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested if !self.closing => return self.redraw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.closing = true,
            WindowEvent::Occluded(occluded) => {
                self.occluded = occluded;
                self.stale = true;
            }
            WindowEvent::Resized(_) | WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => {
                if self.session.player.is_some() {
                    self.placement = Placement::of(&self.window, self.placement);
                }
                self.stale = true;
            }
            event => self.control(event),
        }
        Ok(())
    }

    /// Closes the window and returns the figures. Triangles are counted only now, and only for `--stats`, since
    /// counting waits for the GPU.
    pub fn close(mut self) -> &'a mut Stats {
        if self.has_stats_file {
            self.stats.triangles = self.renderer.frames().and_then(|frames| frames.count_triangles()).unwrap_or(0);
        }
        // A replay's choices are not the player's.
        if let Some(player) = self.session.player.as_ref().filter(|_| self.session.sources.input.is_none()) {
            let fullscreen = Some(self.window.fullscreen().is_some());
            let settings = RunSettings { fullscreen, ..self.session.run.chosen_settings.clone() };
            if let Err(error) = player.remember(self.placement, settings) {
                log::warn!("{error}");
            }
        }
        self.stats
    }

    /// Asks for a frame if one is due, and returns the latest time to wake at. `None` means that the window should
    /// close.
    pub fn schedule(&mut self) -> Option<Instant> {
        let now = Instant::now();
        if now >= self.pacing.next_poll() {
            self.update();
            if self.pacing.is_unseen() {
                self.session.catch_up();
                if let Some(listening) = &mut self.listening {
                    listening.follow(&mut self.session, |session| session.frame(self.size).vantage.viewpoint);
                }
            }
        }
        self.stale |= self.session.run.ticker.ask_for_answer();
        self.follow_settings();
        self.title.refresh(&self.window, &self.session, self.stats);
        self.follow_typing();
        self.stats.nodes = self.session.run.playback.node_count();
        let end = if self.is_starting() { None } else { self.pacing.end() };
        let is_over = self.session.is_over() && !self.is_starting();
        if self.closing || is_over || interrupt::check().is_err() || end.is_some_and(|end| now >= end) {
            return None;
        }
        let sample = if self.occluded { None } else { self.refinement.due() };
        let wanted = (self.stale || self.session.is_moving() || sample.is_some_and(|due| due <= now)) && !self.occluded;
        if wanted && now >= self.pacing.next_frame {
            self.window.request_redraw();
        }
        let frame = (wanted && now < self.pacing.next_frame).then_some(self.pacing.next_frame);
        [Some(self.pacing.next_poll()), frame, end, sample.filter(|&due| due > now)].into_iter().flatten().min()
    }

    /// Advances the session by the real time since its last update. Time that passes while `is_starting` is dropped.
    pub fn update(&mut self) {
        let elapsed = self.pacing.elapsed();
        if !self.is_starting() {
            self.stale |= self.session.update(elapsed, self.stats);
        }
    }

    /// Returns whether world time is held for the first picture. It is not held if nobody can see the window.
    fn is_starting(&self) -> bool {
        self.stats.frames == 0 && !self.pacing.is_unseen()
    }

    /// Fits the session to the renderer's device, if that is a new one.
    fn follow_adapter(&mut self) -> Result<()> {
        let gpu = self.renderer.frames()?.gpu();
        self.gui.take_if(|gui| !gui.is_on(gpu));
        if self.gui.is_none() {
            self.stats.adapter = Some(gpu.name());
            self.session.preset = self.renderer.quality();
        }
        Ok(())
    }

    /// Gets the screen's next texture, which may wait. Only then does it read the clock, and draw that moment.
    fn redraw(&mut self) -> Result<()> {
        let asked = Instant::now();
        let is_first = self.stats.frames == 0;
        self.follow_adapter()?;
        let Self { renderer, gui, window, session, inspector, mouse, stats, pacing, refinement, .. } = self;
        pacing.follow_screen(asked, || window.current_monitor()?.refresh_rate_millihertz());
        let tick_before = session.run.playback.moment().tick;
        let draw = |frames: &mut FrameRenderer, target: &wgpu::TextureView| {
            let start = Instant::now();
            self.stale = !is_first && session.update(pacing.frame_time(), stats);
            session.catch_up();
            self.size = [target.texture().width(), target.texture().height()];
            frames.set_timing(self.has_stats_file || inspector.open);
            let corners = mouse.selection().map(|pixels| pixels.map(|pixel| in_points(pixel, self.size)));
            let selection = corners.map(|[from, to]| Rect::between(from, to));
            let covered = in_points(inspector.covered(self.size), self.size);
            session.show_selected(inspector.tree.selected().filter(|_| inspector.open), covered.x, self.size);
            let frame = Frame { selection, covered, ..session.frame(self.size) };
            // The world's time is held until the first picture is complete, and so is its sound.
            if let Some(listening) = self.listening.as_mut().filter(|_| !is_first) {
                listening.follow(session, |_| frame.vantage.viewpoint);
            }
            let is_on_picture = mouse.is_inside && !inspector.covers(mouse.position);
            self.pointer = session.point(is_on_picture.then_some(mouse.position), &frame);
            let drawn = match draw_refined(frames, session, refinement, &frame, target) {
                Some(drawn) => drawn,
                None => draw_scene(frames, session, &frame, target, is_first)?,
            };
            let host = drawn.submitted() - start;

            let gui = gui.get_or_insert_with(|| Gui::new(window, frames.gpu(), frames.format()));
            inspector.progress = drawn.counts.is_none().then_some([drawn.pipelines_built, drawn.pipelines_requested]);
            self.stale |= draw_inspector(gui, window, inspector, session, target) || !drawn.is_complete;
            if pacing.announces_frames() {
                window.pre_present_notify();
            }
            Ok((drawn, host, frames.stage_times()))
        };
        let Some((drawn, host, stage_times)) = renderer.present_with(window.inner_size().into(), draw)? else {
            self.pacing.skip_frame();
            self.refinement.start_again();
            self.stale = true;
            return Ok(());
        };

        let whole = self.pacing.end_frame(asked);
        self.mouse.frame_length = whole;
        if is_first {
            self.pacing.restart();
        }
        if let Some(counts) = drawn.counts {
            if is_first {
                self.session.sources.note_start()?;
            }
            self.stats.add_frame(host, whole, &drawn);
            self.stats.add_stages(&stage_times);
            let reached_a_tick = self.session.run.playback.moment().tick != tick_before;
            self.inspector.meters.record(whole, reached_a_tick, counts, stage_times);
            log::debug!(target: "inbetween::frames", "frame {}", self.stats.frames - 1);
        }
        Ok(())
    }
}

/// Draws a frame with its legend and clock, and waits for no pipeline.
fn draw(frames: &mut FrameRenderer, session: &Session, frame: &Frame, target: &wgpu::TextureView) -> Result<Drawn> {
    frames.draw(&session.run.playback, frame, &session.annotate(frame)?, target, Missing::Skip)
}

/// Draws the next sample of a paused picture. Returns `None` if the picture is not being refined, or cannot be yet.
fn draw_refined(
    frames: &mut FrameRenderer,
    session: &Session,
    refinement: &mut Refinement,
    frame: &Frame,
    target: &wgpu::TextureView,
) -> Option<Drawn> {
    let refined = refinement.follow(session, frame)?;
    if !refinement.has_settled() {
        return None;
    }
    // A sample counts only if all its pipelines were built, both those known before and any that it asked for.
    let requested = frames.pipelines().requested();
    if frames.pipelines().built() == requested
        && let Ok(drawn) = draw(frames, session, &refinement.next(refined), target)
        && drawn.is_complete
        && drawn.pipelines_requested == requested
    {
        return Some(drawn);
    }
    refinement.start_again();
    None
}

/// Draws a frame that is not being refined. After the first frame, any error but the GPU's is shown as the session's
/// failure, and the window stays open.
fn draw_scene(
    frames: &mut FrameRenderer,
    session: &mut Session,
    frame: &Frame,
    target: &wgpu::TextureView,
    is_first: bool,
) -> Result<Drawn> {
    match draw(frames, session, frame, target) {
        Err(error) if !is_first && error.kind() != ErrorKind::Gpu => {
            session.fail(error);
            Ok(Drawn { counts: Some(Counts::default()), is_complete: true, ..Drawn::default() })
        }
        drawn => drawn,
    }
}

/// Draws the inspector over the picture. Returns whether another frame is needed.
fn draw_inspector(
    gui: &mut Gui,
    window: &Window,
    inspector: &mut Inspector,
    session: &mut Session,
    target: &wgpu::TextureView,
) -> bool {
    if !inspector.has_something_to_show(session) {
        return false;
    }
    let controls = |session: &Session| {
        let times = (session.clock.time(), session.directing.playhead);
        (session.picture, session.clock.is_running(), times, session.director.camera.followed())
    };
    let before = controls(session);
    gui.draw(window, target, |ui| inspector.show(ui, session)) || controls(session) != before
}
