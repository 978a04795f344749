//! Tests of the world.

#[cfg(feature = "script")]
mod arrays;
#[cfg(feature = "script")]
mod effect_keys;
mod far_positions;
mod groups;
#[cfg(feature = "script")]
mod rays;
mod refusals;
mod terrain;
mod tracks;

use std::time::Duration;

use serde_json::Value as Json;

use super::World;
use crate::Result;
use crate::files::Files;
use crate::keys::{Material, Node};
use crate::load::Library;

const TICK: Duration = Duration::from_millis(100);
const SHIPS: &str = "id,time,x,y,flag\na,0,0,0,red\na,1,1,0,red\nb,0,0,2,blue\nb,1,1,2,blue\n";

/// A world whose keys may name a table `ships.csv`, a model `figure.gltf`, a heightmap `ground.r16` and a material `red`.
struct TestWorld {
    world: World,
}

impl TestWorld {
    /// Spawns a list of nodes in tick 0, and begins tick 1.
    fn of(nodes: Json) -> Self {
        let mut world = World::new(Box::new(Library::new(Files::disk())));
        world.set_dt(TICK.as_secs_f64());
        world.add_file("ships.csv", SHIPS);
        world.add_file("figure.gltf", include_str!("../../../tests/compat/additions/figure.gltf"));
        world.add_file("ground.r16", [0; 8]);
        world.set_material("red", &Material::new()).unwrap();
        world.spawn_all(serde_json::from_value::<Vec<Node>>(nodes).unwrap()).unwrap();
        let mut test = Self { world };
        test.next_tick();
        test
    }

    fn set(&mut self, node: &str, keys: Json) -> Result<()> {
        self.world.set(node, &keys_of(keys))
    }

    fn next_tick(&mut self) {
        self.world.finish_tick();
        self.world.begin_tick(TICK * (self.world.tick() as u32 + 1));
        self.world.run_behaviours();
    }
}

fn keys_of(json: Json) -> Node {
    serde_json::from_value(json).unwrap()
}
