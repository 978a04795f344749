//! Uses the renderer inside a program that has its own window and loop. The arrow keys roll a ball, and
//! a click drops a crate.
//!
//!     cargo run --release --example embed

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use inbetween::{
    Button, Camera, Click, Color, Input, Logic, Material, Node, Playback, Renderer, Result, Shape, Simulation, Vec2,
    Vec3, World,
};
use winit::application::ApplicationHandler;
use winit::event::{ElementState, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::window::{Window, WindowId};

struct Game;

impl Logic for Game {
    fn init(&mut self, world: &mut World) -> Result<()> {
        world.spawn(&Node::new().camera(Camera::new()).position([0.0, 7.0, 11.0]).look_at(Vec3::ZERO))?;
        world.set_material("grass", &Material::new().color(Color::hex(0x4a7c3a)))?;
        world.spawn(&Node::new().mesh(Shape::Plane).material("grass").scale(12.0))?;
        world.spawn(&Node::new().name("ball").mesh(Shape::Sphere).position([0.0, 0.5, 0.0])).map(drop)
    }

    fn tick(&mut self, world: &mut World, input: &Input) -> Result<()> {
        let axis = |less, more| f32::from(input.down(more)) - f32::from(input.down(less));
        let step = Vec3::new(axis("ArrowLeft", "ArrowRight"), 0.0, axis("ArrowUp", "ArrowDown")) * 0.5;
        world.set("ball", &Node::new().position(world.pose("ball")?.position + step))?;
        for point in input.clicks().iter().filter_map(|click| click.position) {
            world.spawn(&Node::new().mesh(Shape::Cube).position(point + Vec3::Y * 0.5))?;
        }
        Ok(())
    }
}

struct Program {
    /// The window and its renderer, from when the event loop starts until the window closes.
    screen: Option<(Renderer, Arc<Window>)>,
    simulation: Simulation,
    playback: Playback,
    input: Input,
    /// The mouse's position in pixels.
    cursor: Vec2,
    last_frame: Instant,
}

impl Program {
    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        let Some((renderer, window)) = &mut self.screen else { return Ok(()) };
        let size = window.inner_size().into();
        match event {
            WindowEvent::RedrawRequested => {
                let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
                let time = self.playback.time() + elapsed.min(Duration::from_millis(250));
                // The picture blends towards the next tick, so that one must have been made.
                while self.playback.horizon() <= time {
                    self.playback.push(self.simulation.tick_with(&self.input.take(), &mut Game)?)?;
                }
                self.playback.advance_to(time);
                renderer.present(&self.playback, size)?;
                window.request_redraw();
            }
            WindowEvent::KeyboardInput { event, .. } => match (event.physical_key, event.state) {
                (PhysicalKey::Code(code), ElementState::Pressed) => self.input.press(&format!("{code:?}")),
                (PhysicalKey::Code(code), ElementState::Released) => self.input.release(&format!("{code:?}")),
                _ => {}
            },
            WindowEvent::Focused(false) => self.input.release_all(),
            WindowEvent::CursorMoved { position, .. } => self.cursor = Vec2::new(position.x as f32, position.y as f32),
            WindowEvent::MouseInput { state: ElementState::Pressed, button: MouseButton::Left, .. } => {
                let hit = self.playback.pick(self.cursor, size);
                self.input.click(Click::new(Button::Left, hit.map(|hit| hit.node), hit.map(|hit| hit.position)));
            }
            // The renderer has to go while the event loop still runs.
            WindowEvent::CloseRequested => self.screen = None,
            _ => {}
        }
        Ok(())
    }
}

impl ApplicationHandler for Program {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let window = event_loop.create_window(Window::default_attributes().with_title("embed"));
        let window = Arc::new(window.expect("a window opens"));
        self.screen = Some((Renderer::for_window(Arc::clone(&window)).expect("there is an adapter"), window));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.handle(event).expect("the game runs");
        if self.screen.is_none() {
            event_loop.exit();
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut program = Program {
        screen: None,
        simulation: Simulation::new(10.0)?,
        playback: Playback::new(),
        input: Input::new(),
        cursor: Vec2::ZERO,
        last_frame: Instant::now(),
    };
    Ok(EventLoop::new()?.run_app(&mut program)?)
}
