//! Logic in Rust: a moon circles a planet in four ticks a second, and Space sends it the other way.
//!
//!     cargo run --release --example orbit
//!     cargo run --release --example orbit -- --interpolation compare

use std::process::ExitCode;

use inbetween::{App, Color, Input, Logic, Material, Node, Result, Shape, Vec3, World};

struct Orbit {
    degrees_per_second: f32,
}

impl Logic for Orbit {
    fn init(&mut self, world: &mut World) -> Result<()> {
        world.set_material("ocean", &Material::new().color(Color::hex(0x2f6fd0)).roughness(0.4))?;
        world.spawn(&Node::new().mesh(Shape::Sphere).material("ocean").scale(2.0))?;
        let hub = world.spawn(&Node::new().name("hub"))?;
        world.spawn(&Node::new().parent(hub).mesh(Shape::Sphere).position([2.5, 0.0, 0.0]).scale(0.5))?;
        Ok(())
    }

    fn tick(&mut self, world: &mut World, input: &Input) -> Result<()> {
        if input.pressed("Space") {
            self.degrees_per_second *= -1.0;
        }
        world.turn("hub", Vec3::Y, self.degrees_per_second * world.dt() as f32)
    }
}

fn main() -> ExitCode {
    let flags = ["--tick-rate", "4", "--eye", "0,3,8"];
    App::from_args().flags(flags).logic(Orbit { degrees_per_second: 120.0 }).main()
}
