//! A window that shows a fatal error. It is painted on the CPU, since the error may be that no adapter works.

use std::num::NonZeroU32;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use glam::Vec2;
use tiny_skia::{FillRule, Mask, PathBuilder, Transform};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use super::pacing::POLL;
use crate::app::interrupt;
use crate::keys::Align;
use crate::load::fallback_font;
use crate::scene::{Font, Fonts, PlacedGlyph, TextLayout};
use crate::{Error, ErrorKind, Result};

/// The size of an em, in logical pixels. The other lengths are in ems.
const FONT_SIZE: f32 = 15.0;
const TEXT_WIDTH: f32 = 42.0;
const MARGIN: f32 = 1.6;
/// The most lines and characters of the error that are shown, so that the window fits a screen. The log has them all.
const MOST_LINES: usize = 12;
const MOST_CHARACTERS: usize = 900;
/// The grey levels of the background and the text.
const PAPER: u32 = 245;
const INK: u32 = 20;

type Surface = softbuffer::Surface<Rc<Window>, Rc<Window>>;

pub struct Alert {
    title: String,
    text: TextLayout,
    /// When the window closes by itself.
    end: Option<Instant>,
    surface: Option<Surface>,
    pub outcome: Result<()>,
}

impl Alert {
    pub fn new(game: &str, error: &Error, log: Option<&Path>, duration: Option<Duration>) -> Result<Self> {
        let title = format!("{game} has stopped");
        let cause = String::from_iter(error.to_string().split_inclusive('\n').take(MOST_LINES));
        let log = log.map(|path| format!("This error is also in {}\n", path.display())).unwrap_or_default();
        let text = format!("{title}.\n\n{:.MOST_CHARACTERS$}\n\n{log}Press Escape to close.", cause.trim_end());
        let fonts = Fonts { own: &Font::built_in()?, fallback: &fallback_font };
        let text = TextLayout::new(fonts, &text.as_str().into(), TEXT_WIDTH, Align::Left)?;
        Ok(Self {
            title,
            text,
            end: duration.map(|duration| Instant::now() + duration),
            surface: None,
            outcome: Ok(()),
        })
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let size = (Vec2::new(TEXT_WIDTH, self.text.size.y) + 2.0 * MARGIN) * FONT_SIZE;
        let attributes =
            Window::default_attributes().with_title(&self.title).with_inner_size(LogicalSize::new(size.x, size.y));
        let window = Rc::new(event_loop.create_window(attributes).map_err(window_error)?);
        let context = softbuffer::Context::new(Rc::clone(&window)).map_err(window_error)?;
        self.surface = Some(Surface::new(&context, window).map_err(window_error)?);
        Ok(())
    }

    fn paint(&mut self) -> Result<()> {
        let Some(surface) = &mut self.surface else { return Ok(()) };
        let size = surface.window().inner_size();
        let Some((width, height)) = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height)) else {
            return Ok(());
        };
        let Some(mut coverage) = Mask::new(size.width, size.height) else { return Ok(()) };
        let em = FONT_SIZE * surface.window().scale_factor() as f32;
        let pixels_from_ems = Transform::from_translate(MARGIN, MARGIN).post_scale(em, em);
        for outline in self.text.glyphs.iter().filter_map(outline) {
            coverage.fill_path(&outline, FillRule::Winding, true, pixels_from_ems);
        }
        surface.resize(width, height).map_err(window_error)?;
        let mut pixels = surface.buffer_mut().map_err(window_error)?;
        for (pixel, &covered) in pixels.iter_mut().zip(coverage.data()) {
            let grey = PAPER - (PAPER - INK) * u32::from(covered) / 255;
            *pixel = grey * 0x01_01_01;
        }
        pixels.present().map_err(window_error)
    }
}

/// Returns a glyph's shape, in ems from the text's top left.
fn outline(PlacedGlyph { glyph, origin, .. }: &PlacedGlyph) -> Option<tiny_skia::Path> {
    let corner = *origin + glyph.corner;
    let mut path = PathBuilder::new();
    for curve in &glyph.curves {
        let [start, control, end] = curve.map(|point| corner + glyph.size * Vec2::from(point.map(f32::from)) / 65535.0);
        // The curves are in no order, so each is closed along the glyph's left edge. Those closing lines cancel out.
        path.move_to(corner.x, start.y);
        path.line_to(start.x, start.y);
        path.quad_to(control.x, control.y, end.x, end.y);
        path.line_to(corner.x, end.y);
        path.close();
    }
    path.finish()
}

fn window_error(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Window, error)
}

impl ApplicationHandler for Alert {
    /// Does nothing, since an event loop that a panic has left does not resume. The window opens in `about_to_wait`.
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        // The last events of the game's own window may still arrive.
        if self.surface.as_ref().is_none_or(|surface| surface.window().id() != window) {
            return;
        }
        match event {
            WindowEvent::RedrawRequested => self.outcome = self.paint(),
            WindowEvent::CloseRequested
            | WindowEvent::Destroyed
            | WindowEvent::KeyboardInput {
                event:
                    KeyEvent {
                        logical_key: Key::Named(NamedKey::Escape), state: ElementState::Pressed, repeat: false, ..
                    },
                is_synthetic: false,
                ..
            } => event_loop.exit(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.surface.is_none() {
            self.outcome = self.open(event_loop);
        }
        let now = Instant::now();
        if self.outcome.is_err() || interrupt::check().is_err() || self.end.is_some_and(|end| now >= end) {
            event_loop.exit();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(now + POLL));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.surface = None;
    }
}
