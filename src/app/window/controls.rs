//! What keys and the mouse do.

use std::path::PathBuf;
use std::time::Instant;

use glam::Vec2;
use winit::event::{Ime, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::Fullscreen;

use super::keys::{self, Shortcut};
use super::mouse::{Gesture, Press};
use super::viewer::Viewer;
use crate::Result;
use crate::app::capture::save_png;
use crate::keys::Choice;
use crate::limits::SPEED;
use crate::logic::{Button, Click, Input};
use crate::playback::in_points;
use crate::scene::{Image, aspect_of};

/// A notch of the wheel zooms by this power of two.
const ZOOM_RATE: f32 = 0.2;
/// Scrolling this many pixels on a touchpad counts as a notch of the wheel.
const NOTCH_PIXELS: f32 = 50.0;
/// If nothing reads input, the pointer brings up a feed's timeline within this many logical pixels of the bottom edge.
const TIMELINE_REACH: f32 = 30.0;
/// The lowest speed that the keys can set.
const SLOWEST: f64 = 1.0 / 1024.0;

impl Viewer<'_> {
    /// Passes an input event to the inspector, a shortcut, the camera or logic.
    pub(super) fn control(&mut self, event: WindowEvent) {
        let mut typing = false;
        let mut on_panel = false;
        if let Some(gui) = &mut self.gui
            && self.inspector.has_controls(&self.session)
        {
            typing = gui.is_typing();
            on_panel = self.inspector.covers(self.mouse.position);
            gui.offer(&self.window, &event);
            self.stale = true;
        }
        match event {
            // A key that was already held when the window got the focus is ignored, since it was pressed for another
            // program.
            WindowEvent::KeyboardInput { event, is_synthetic: true, .. } if event.state.is_pressed() => {}
            WindowEvent::KeyboardInput { event, .. } => self.key(&event, typing),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Ime(Ime::Commit(text)) if !typing => self.type_text(&text),
            WindowEvent::Ime(Ime::Preedit(text, _)) if !typing => self.compose(text),
            WindowEvent::Ime(Ime::Disabled) => self.compose(String::new()),
            WindowEvent::CursorLeft { .. } => {
                self.mouse.is_inside = false;
                self.stale |= self.session.follows_pointer();
            }
            WindowEvent::CursorMoved { position, .. } => self.point(Vec2::new(position.x as f32, position.y as f32)),
            WindowEvent::MouseInput { state, button, .. } if !(on_panel && state.is_pressed()) => {
                self.button(button, state.is_pressed());
            }
            WindowEvent::MouseWheel { delta, .. } if !on_panel => self.turn_wheel(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / NOTCH_PIXELS,
            }),
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => self.zoom(delta as f32),
            WindowEvent::Focused(false) => {
                self.mouse.cancel();
                self.stale = true;
                self.session.run.ticker.input(Input::release_all);
            }
            WindowEvent::DroppedFile(file) if self.session.player.is_none() => {
                let opened = self.session.open(file);
                self.report(opened);
            }
            _ => {}
        }
    }

    /// Handles a key. `typing` says that a field of the inspector has the cursor.
    fn key(&mut self, event: &KeyEvent, typing: bool) {
        let down = event.state.is_pressed();
        // Ctrl with Alt does not count as a command, since that is how Windows reports AltGr, which types text.
        let is_command = self.modifiers.super_key() || (self.modifiers.control_key() && !self.modifiers.alt_key());
        if down
            && !typing
            && !is_command
            && let Some(text) = &event.text
        {
            self.type_text(text);
        }
        let PhysicalKey::Code(code) = event.physical_key else { return };
        if down && is_command && code == KeyCode::KeyF && self.session.can_explore() {
            self.inspector.rows.wants_cursor = true;
        }
        let has_timeline_keys = !self.session.run.reads_input && !typing;
        let shortcut = match keys::shortcut(code, has_timeline_keys) {
            Some(shortcut) if self.session.player.is_some() && !shortcut.is_for_players() => None,
            Some(Shortcut::Quit) if self.session.run.window.gives_escape_to_logic => None,
            Some(Shortcut::AddShot) if down && self.session.run.reads_input && !self.inspector.open => None,
            // Logic may have had the key's press, from before the inspector was opened.
            Some(Shortcut::AddShot) if !down => None,
            shortcut => shortcut,
        };
        match shortcut {
            Some(Shortcut::Quit) if typing => {}
            Some(shortcut) if down && (!event.repeat || matches!(shortcut, Shortcut::Step | Shortcut::StepBack)) => {
                self.perform(shortcut)
            }
            Some(_) => {}
            None if down && typing => {}
            None if down => self.session.run.ticker.input(|input| input.press(&keys::name(code))),
            None => self.session.run.ticker.input(|input| input.release(&keys::name(code))),
        }
    }

    /// Gives logic typed text. Of the control characters, only newline and backspace pass.
    fn type_text(&self, text: &str) {
        let text = text.replace('\r', "\n").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\u{8}'), "");
        self.session.run.ticker.input(|input| input.type_text(&text));
    }

    /// Shows the text that an input method is composing. An empty text ends the composition.
    fn compose(&mut self, text: String) {
        self.session.composing = text;
        self.stale = true;
    }

    /// Handles the pointer's move to a position, in pixels.
    fn point(&mut self, position: Vec2) {
        let drag = self.mouse.move_to(position, self.window.scale_factor() as f32, Instant::now());
        match drag {
            Some((Gesture::Orbit, from)) => self.session.director.camera.orbit((position - from) / self.size[1] as f32),
            Some((Gesture::Pan, from)) => {
                self.session.director.camera.pan(in_points(from, self.size), in_points(position, self.size))
            }
            _ => {}
        }
        let is_low = position.y > self.size[1] as f32 - TIMELINE_REACH * self.window.scale_factor() as f32;
        if is_low && drag.is_none() && !self.session.run.reads_input && self.session.sources.feed.is_some() {
            self.inspector.wants_timeline = true;
            self.stale = true;
        }
        self.stale |= drag.is_some() || self.session.follows_pointer();
    }

    fn turn_wheel(&mut self, notches: f32) {
        self.session.run.ticker.input(|input| input.turn_wheel(notches));
        let screen = in_points(self.mouse.position, self.size);
        let has_scrolled = self.session.sources.input.is_none()
            && self.session.run.playback.scroll(screen, notches, aspect_of(self.size));
        self.stale |= has_scrolled;
        if !has_scrolled && !self.pointer.is_some_and(|pointer| pointer.is_on_hud()) {
            self.zoom(notches * ZOOM_RATE);
        }
    }

    fn zoom(&mut self, doublings: f32) {
        self.session.director.camera.zoom(doublings);
        self.stale = true;
    }

    fn button(&mut self, button: MouseButton, down: bool) {
        let button = match button {
            MouseButton::Left => Button::Left,
            MouseButton::Right => Button::Right,
            MouseButton::Middle => Button::Middle,
            _ => return,
        };
        if down {
            self.press(button);
            return self.session.run.ticker.input(|input| input.press(button.key()));
        }
        // A press that has moved and then been held still for long enough has become a drag by now.
        if self.mouse.is_inside {
            self.point(self.mouse.position);
        }
        match self.mouse.release(button) {
            Some(Press { click, is_drag: false, .. }) => {
                self.inspector.tree.select(click.node);
                let is_a_row = click.node.and_then(|id| self.session.run.playback.node(id)?.tracked()).is_some();
                self.inspector.open |= is_a_row && !self.session.run.reads_input && self.session.player.is_none();
                self.stale = true;
                self.session.run.ticker.input(|input| input.click(click));
            }
            Some(Press { gesture: Gesture::Select | Gesture::Plain, start, .. }) => {
                let drag = self.session.drag(button, [start, self.mouse.position], self.size);
                self.session.run.ticker.input(|input| input.drag(drag));
                self.stale = true;
            }
            _ => {}
        }
        self.session.run.ticker.input(|input| input.release(button.key()));
    }

    /// Notes what is under the pointer as a button goes down, and decides what a drag would do.
    fn press(&mut self, button: Button) {
        let pointer = self.session.pick(self.mouse.position, self.size);
        let camera = &self.session.director.camera;
        let gesture = match (button, camera.is_map()) {
            _ if pointer.is_on_hud() || !camera.is_movable() => Gesture::Plain,
            (Button::Left, true) => Gesture::Select,
            (Button::Left, false) | (Button::Middle, true) => Gesture::Orbit,
            _ if camera.can_pan() => Gesture::Pan,
            _ => Gesture::Plain,
        };
        self.mouse.press(Click::at(button, pointer), gesture, Instant::now());
    }

    pub(super) fn perform(&mut self, shortcut: Shortcut) {
        // The time up to now must pass at the old speed, before the shortcut changes it.
        self.update();
        self.stale = true;
        let clock = &mut self.session.clock;
        let picture = &mut self.session.picture;
        match shortcut {
            Shortcut::Inspector => self.inspector.toggle(),
            Shortcut::Interpolation => {
                let name = cycle(&mut picture.interpolation);
                self.inspector.announce(format!("Interpolation: {name}"));
            }
            Shortcut::Show => self.inspector.announce(format!("Showing: {}", cycle(&mut picture.show))),
            Shortcut::ResetView => self.session.director.camera.reset(),
            Shortcut::Pause => self.session.toggle_pause(),
            Shortcut::Step | Shortcut::StepBack => self.session.step(shortcut == Shortcut::StepBack),
            Shortcut::Start => self.session.scrub_to(std::time::Duration::ZERO),
            Shortcut::End => self.session.rejoin(),
            Shortcut::Slower | Shortcut::Faster => {
                let factor = if shortcut == Shortcut::Faster { 2.0 } else { 0.5 };
                clock.speed = (clock.speed.abs() * factor).clamp(SLOWEST, SPEED).copysign(clock.speed);
                self.inspector.announce(format!("Speed: {}", clock.speed));
            }
            Shortcut::Restart => {
                let reloaded = self.session.reload();
                self.report(reloaded);
            }
            Shortcut::AddShot => {
                let added = self.session.add_shot();
                let added = added.map(|path| self.inspector.announce(format!("Added a shot to {}", path.display())));
                self.report(added);
            }
            Shortcut::Fullscreen => {
                self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
            }
            Shortcut::Screenshot => {
                let saved = self.save_screenshot();
                self.report(saved);
            }
            Shortcut::Quit => self.closing = true,
        }
    }

    /// Logs an error and shows it in the window, which stays open.
    fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            log::warn!("{error}");
            self.inspector.announce(error.to_string());
            self.stale = true;
        }
    }

    /// Saves the picture under the first free name in the working directory, or in a player's own folder.
    fn save_screenshot(&mut self) -> Result<()> {
        let (folder, stem) = match &self.session.player {
            Some(player) => (player.screenshots_folder()?, player.game.as_str()),
            None => (PathBuf::new(), "inbetween"),
        };
        let mut names = (1..u32::MAX).map(|number| folder.join(format!("{stem}-{number:03}.png")));
        let Some(path) = names.find(|path| !path.exists()) else { return Ok(()) };
        save_png(&self.image()?, &path, &self.session.sources.guard)?;
        self.inspector.announce(format!("Saved {}", path.display()));
        Ok(())
    }

    /// Draws the displayed moment to an image, without the inspector. A paused picture is refined to the end first.
    pub(super) fn image(&mut self) -> Result<Image> {
        let frame = self.session.frame(self.size);
        let playback = &self.session.run.playback;
        let refined = self.refinement.follow(&self.session, &frame);
        let annotations = self.session.annotate(&frame)?;
        loop {
            let next = refined.map_or(frame, |refined| self.refinement.next(refined));
            self.renderer.draw_image(playback, &next, &annotations)?;
            if self.refinement.due().is_none() {
                break;
            }
        }
        self.stale = true;
        self.renderer.read_image()
    }
}

/// Moves on to the next choice, and returns its name.
fn cycle<T: Choice>(value: &mut T) -> &'static str {
    let later = T::VALUES.iter().skip_while(|choice| choice.word() != value.word()).nth(1);
    *value = *later.unwrap_or(&T::VALUES[0]);
    value.word()
}
