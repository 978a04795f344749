//! Tests with seeded sequences of every operation, on trees of every shape.

use std::collections::HashMap;

use glam::{Quat, Vec3};

use super::{Fixture, alike, arm};
use crate::id::NodeId;
use crate::keys::{Animation, Motion, Node};
use crate::scene::{Pose, Posed};
use crate::world::World;
use crate::{ErrorKind, Result};

/// Decides what logic does, and remembers the nodes that it spawned.
pub struct RandomLogic {
    state: u64,
    nodes: Vec<(NodeId, Motion)>,
}

impl RandomLogic {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, nodes: Vec::new() }
    }

    /// Returns a number from 0 up to 1, by Knuth's MMIX generator.
    pub fn fraction(&mut self) -> f32 {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 40) as f32 / (1 << 24) as f32
    }

    fn below(&mut self, count: usize) -> usize {
        (self.fraction() * count as f32) as usize
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::from_array(std::array::from_fn(|_| 2.0 * self.fraction() - 1.0))
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_scaled_axis(3.0 * self.vector())
    }

    /// Returns a random pose. Scales are uneven and often negative, but near one in size, so a long chain stays precise.
    fn pose(&mut self) -> Node {
        let scale = (1.0 + 0.1 * self.vector()) * (self.vector() + 0.6).signum();
        let keys = Node::new().position(self.vector());
        let keys = if self.one_in(3) { keys } else { keys.rotation(self.rotation()) };
        if self.one_in(2) { keys } else { keys.scale(scale) }
    }

    fn animation(&mut self) -> Animation {
        let clips = arm::clips();
        let clip = Animation::new().clip(clips[self.below(clips.len())].name.as_str());
        clip.speed(3.0 * self.vector().x).looped(!self.one_in(3)).fade(0.5 * self.fraction()).offset(self.fraction())
    }

    fn node(&mut self, world: &World) -> Option<NodeId> {
        self.nodes.retain(|(node, _)| world.contains(*node));
        let index = self.below(self.nodes.len());
        self.nodes.get(index).map(|(node, _)| *node)
    }

    /// Chooses a parent: a node, a joint of that node's model if it has one, or `None` for the top of the tree.
    fn parent(&mut self, world: &World) -> Option<NodeId> {
        let node = self.node(world)?;
        if self.one_in(5) {
            return None;
        }
        Some(hand_of(world, node).unwrap_or(node))
    }

    pub fn spawn_under(&mut self, world: &mut World, parent: Option<NodeId>) -> Result<NodeId> {
        let motion = [Motion::Linear, Motion::Linear, Motion::Curved, Motion::Stepped][self.below(4)];
        let mut keys = self.pose().motion(motion).billboard(self.one_in(20)).visible(!self.one_in(30));
        if self.one_in(5) {
            keys = keys.name(self.state.to_string()).model("arm.glb").animation(self.animation());
        }
        let node = world.spawn(&parent.into_iter().fold(keys, Node::parent))?;
        self.nodes.push((node, motion));
        Ok(node)
    }

    /// Spawns a node, or does something that plays out on the way to the tick.
    pub fn step(&mut self, world: &mut World) -> Result<()> {
        match (self.node(world), self.below(8)) {
            (Some(node), 0..3) => world.set(node, &self.pose()),
            (Some(node), 3) => world.turn(node, self.vector(), 800.0 * self.vector().x),
            (Some(node), 4) if hand_of(world, node).is_some() => {
                world.set(node, &Node::new().animation(self.animation()))
            }
            (Some(node), 4) => world.set(node, &Node::new().velocity(self.vector()).visible(!self.one_in(8))),
            _ => {
                let parent = self.parent(world);
                self.spawn_under(world, parent).map(drop)
            }
        }
    }

    /// Does something that happens at the tick's time.
    pub fn jump(&mut self, world: &mut World) -> Result<()> {
        let node = self.node(world);
        let parent = self.parent(world);
        let Some(node) = node else { return Ok(()) };
        let outcome = match (self.below(6), parent) {
            (0, _) => world.despawn(node),
            (1, Some(parent)) => world.set(node, &Node::new().parent(parent)),
            (1..4, _) => world.move_under(node, parent.map(Into::into)),
            _ => world.teleport(node, &self.pose()),
        };
        outcome.or_else(|error| if error.kind() == ErrorKind::ParentCycle { Ok(()) } else { Err(error) })
    }

    fn poses(&self, world: &World) -> HashMap<NodeId, (Pose, Motion)> {
        self.nodes.iter().filter_map(|&(node, motion)| Some((node, (world.pose(node).ok()?, motion)))).collect()
    }
}

fn hand_of(world: &World, node: NodeId) -> Option<NodeId> {
    world.find(&format!("{}/hand", world.name(node).ok()??))
}

#[test]
fn on_a_ticks_time_the_playback_is_the_world_whatever_the_order_of_operations() {
    for seed in 0..100 {
        let mut fixture = Fixture::of(&[]);
        let mut random = RandomLogic::new(seed);
        for tick in 1..=20 {
            fixture.tick(|world| {
                (0..12).try_for_each(|_| if random.one_in(4) { random.jump(world) } else { random.step(world) })
            });
            // A picture may pass over any number of ticks.
            if random.one_in(2) {
                continue;
            }
            let Fixture { world, playback, moment, .. } = fixture.show(f64::from(tick));
            assert!(random.poses(world).keys().all(|&node| playback.node(node).is_some()), "seed {seed}, tick {tick}");
            for node in playback.nodes.iter().flatten() {
                let drawn = playback.world_from_node(node, *moment, None);
                assert!(alike(drawn, world.world_from_node(node.id)), "seed {seed}, tick {tick}: {node:?}");
                assert_eq!(node.visible, world.is_visible(node.id).unwrap());
            }
        }
    }
}

#[test]
fn a_node_leaves_from_where_it_was_and_arrives_where_it_was_heading() {
    for seed in 0..100 {
        let mut fixture = Fixture::of(&[]);
        let mut random = RandomLogic::new(seed);
        for tick in 1..=20 {
            let before = random.poses(&fixture.world);
            let headings = fixture.tick(|world| {
                (0..9).try_for_each(|_| random.step(world))?;
                let headings = random.poses(world);
                (0..3).try_for_each(|_| random.jump(world)).map(|()| headings)
            });
            for (blend, is_arriving) in [(1e-6, false), (1.0 - 1e-6, true)] {
                let Fixture { playback, moment, .. } = fixture.show(f64::from(tick - 1) + blend);
                for (&id, &(heading, motion)) in &headings {
                    let drawn = playback.node(id).map(|node| playback.at(*moment, None).local_pose(node));
                    assert_eq!(drawn.is_some(), before.contains_key(&id), "seed {seed}, tick {tick}");
                    let Some(drawn) = drawn else { continue };
                    let due = if is_arriving && motion != Motion::Stepped { heading } else { before[&id].0 };
                    // A mirror flips at the tick.
                    let due = Pose { scale: due.scale.copysign(before[&id].0.scale), ..due };
                    assert!(alike(drawn.matrix(), due.matrix()), "seed {seed}, tick {tick}: {drawn:?} for {due:?}");
                }
            }
        }
    }
}
