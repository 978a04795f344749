//! Draws a picture with no window: a cube with a texture made in memory, a quarter of a second into its turn.
//!
//!     cargo run --release --example picture -- cube.png

use std::error::Error;
use std::time::Duration;

use inbetween::{
    Filter, Image, Input, Logic, Material, Node, Playback, Renderer, Result, Shape, Simulation, Vec3, World,
};

struct Turntable;

impl Logic for Turntable {
    fn init(&mut self, world: &mut World) -> Result<()> {
        let [orange, white] = [[255, 120, 20, 255], [255; 4]];
        world.add_texture("checks", Image::new([2, 2], [orange, white, white, orange].concat())?)?;
        world.set_material("paint", &Material::new().texture("checks").filter(Filter::Nearest))?;
        world.spawn(&Node::new().name("cube").mesh(Shape::Cube).material("paint")).map(drop)
    }

    fn tick(&mut self, world: &mut World, _: &Input) -> Result<()> {
        world.turn("cube", Vec3::Y, -6.0)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut simulation = Simulation::new(10.0)?;
    let mut playback = Playback::new();
    let time = Duration::from_millis(250);
    while playback.horizon() <= time {
        playback.push(simulation.tick_with(&Input::new(), &mut Turntable)?)?;
    }
    playback.advance_to(time);
    let image = Renderer::new()?.render(&playback, [640, 360])?;
    Ok(std::fs::write(std::env::args_os().nth(1).unwrap_or("picture.png".into()), image.to_png()?)?)
}
