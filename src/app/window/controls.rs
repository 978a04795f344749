//! What keys and the mouse do.

use std::path::PathBuf;

use glam::Vec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::PhysicalKey;
use winit::window::Fullscreen;

use super::keys::{self, Shortcut};
use super::viewer::Viewer;
use crate::Result;
use crate::app::capture::save_png;
use crate::app::{Interpolation, PictureOptions};
use crate::limits::SPEED;
use crate::logic::{Button, Input};
use crate::scene::Image;

/// Doublings of the distance for a notch of the wheel, and the pixels of a touchpad that make a notch.
const ZOOM_RATE: f32 = 0.2;
const NOTCH_PIXELS: f32 = 50.0;
const SLOWEST: f64 = 1.0 / 1024.0;

impl Viewer<'_> {
    pub(super) fn control(&mut self, event: WindowEvent) {
        let (mut typing, mut on_panel) = (false, false);
        if let Some(gui) = self.gui.as_mut().filter(|_| self.inspector.open) {
            typing = gui.is_typing();
            on_panel = self.inspector.covers(self.pointer.position);
            gui.offer(&self.window, &event);
            self.stale = true;
        }
        match event {
            // A key that was already held when the window got the focus was pressed for some other program.
            WindowEvent::KeyboardInput { event, is_synthetic: true, .. } if event.state.is_pressed() => {}
            WindowEvent::KeyboardInput { event, .. } => self.key(&event, typing),
            WindowEvent::CursorMoved { position, .. } => self.point(Vec2::new(position.x as f32, position.y as f32)),
            WindowEvent::MouseInput { state, button, .. } if !(on_panel && state.is_pressed()) => {
                self.button(button, state.is_pressed());
            }
            WindowEvent::MouseWheel { delta, .. } if !on_panel => self.zoom(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches * ZOOM_RATE,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / NOTCH_PIXELS * ZOOM_RATE,
            }),
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => self.zoom(delta as f32),
            WindowEvent::Focused(false) => {
                self.pointer.cancel();
                self.session.run.ticker.input(Input::release_all);
            }
            WindowEvent::DroppedFile(file) => {
                let opened = self.session.open(file);
                self.report(opened);
            }
            _ => {}
        }
    }

    fn key(&mut self, event: &KeyEvent, typing: bool) {
        let (PhysicalKey::Code(code), down) = (event.physical_key, event.state.is_pressed()) else { return };
        match keys::shortcut(code) {
            Some(Shortcut::Quit) if typing => {}
            Some(shortcut) if down && (!event.repeat || shortcut == Shortcut::Step) => self.perform(shortcut),
            Some(_) => {}
            None if down && typing => {}
            None if down => self.session.run.ticker.input(|input| input.press(&keys::name(code))),
            None => self.session.run.ticker.input(|input| input.release(&keys::name(code))),
        }
    }

    fn point(&mut self, position: Vec2) {
        let Some((button, drag)) = self.pointer.move_to(position, self.window.scale_factor() as f32) else { return };
        let drag = drag / self.size[1] as f32;
        if button == Button::Left {
            self.session.camera.orbit(drag)
        } else {
            self.session.camera.pan(drag)
        }
        self.stale = true;
    }

    fn zoom(&mut self, doublings: f32) {
        self.session.camera.zoom(doublings);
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
            let click = self.session.pick(button, self.pointer.position, self.size);
            self.pointer.press(click);
        } else if let Some(click) = self.pointer.release(button) {
            self.inspector.tree.select(click.node);
            self.session.run.ticker.input(|input| input.click(click));
        }
    }

    pub(super) fn perform(&mut self, shortcut: Shortcut) {
        // The time up to now passes under the old rules.
        self.update();
        self.stale = true;
        let (clock, picture) = (&mut self.session.clock, &mut self.session.picture);
        match shortcut {
            Shortcut::Inspector => self.inspector.toggle(),
            Shortcut::Interpolation => {
                let name = cycle(&mut picture.interpolation, &Interpolation::NAMED);
                self.inspector.announce(format!("Interpolation: {name}"));
            }
            Shortcut::Show => {
                self.inspector.announce(format!("Showing: {}", cycle(&mut picture.show, &PictureOptions::SHOWS)))
            }
            Shortcut::ResetView => self.session.camera.reset(),
            Shortcut::Pause => clock.paused ^= true,
            Shortcut::Step => clock.step(),
            Shortcut::Slower | Shortcut::Faster => {
                let factor = if shortcut == Shortcut::Faster { 2.0 } else { 0.5 };
                clock.speed = (clock.speed * factor).clamp(SLOWEST, SPEED);
                self.inspector.announce(format!("Speed: {}", clock.speed));
            }
            Shortcut::Restart => {
                let reloaded = self.session.reload();
                self.report(reloaded);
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

    /// Tells of something that could not be done, and carries on.
    fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            log::warn!("{error}");
            self.inspector.announce(error.to_string());
            self.stale = true;
        }
    }

    /// To the first free name in the working directory.
    fn save_screenshot(&mut self) -> Result<()> {
        let mut names = (1..u32::MAX).map(|number| PathBuf::from(format!("inbetween-{number:03}.png")));
        let Some(path) = names.find(|path| !path.exists()) else { return Ok(()) };
        save_png(&self.image()?, &path)?;
        self.inspector.announce(format!("Saved {}", path.display()));
        Ok(())
    }

    /// The displayed moment, without the inspector.
    pub(super) fn image(&mut self) -> Result<Image> {
        let frame = self.session.frame(self.size);
        self.renderer.draw_image(&self.session.run.playback, &frame)?;
        self.renderer.read_image()
    }
}

/// Moves on to the next choice, and gives its name.
fn cycle<T: Copy + PartialEq>(value: &mut T, choices: &[(&'static str, T)]) -> &'static str {
    let next = choices.iter().position(|(_, choice)| choice == value).map_or(0, |index| index + 1);
    let (name, choice) = choices[next % choices.len()];
    *value = choice;
    name
}
