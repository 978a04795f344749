//! Copies of a model, each walking at a speed of its own.

use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;

use crate::options::{Options, Subject};
use crate::scene::{GROUND, TICK, cell};

const SPACING: f32 = 6.25;
const MIDDLE: Vec3 = Vec3::new(0.0, GROUND, -85.0);

/// On a copy until its clip has started.
#[derive(Component)]
struct Walk {
    graph: Handle<AnimationGraph>,
    clip: AnimationNodeIndex,
    speed: f32,
}

pub fn spawn(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
    options: Res<Options>,
) {
    let Subject::Characters(path) = &options.subject else { return };
    let (graph, clip) = AnimationGraph::from_clip(assets.load(GltfAssetLabel::Animation(0).from_asset(path.clone())));
    let graph = graphs.add(graph);
    let model = assets.load(GltfAssetLabel::Scene(0).from_asset(path.clone()));
    for index in 0..options.count {
        let walk = Walk { graph: graph.clone(), clip, speed: 1.0 + index as f32 / options.count as f32 };
        let place = Transform::from_translation(MIDDLE + cell(index, options.count) * SPACING);
        commands.spawn((WorldAssetRoot(model.clone()), place, walk)).observe(start);
    }
}

pub fn are_loading(world: &mut World) -> bool {
    world.query::<&Walk>().iter(world).next().is_some()
}

fn start(
    ready: On<WorldInstanceReady>,
    mut commands: Commands,
    walks: Query<&Walk>,
    children: Query<&Children>,
    mut players: Query<&mut AnimationPlayer>,
) {
    let walk = walks.get(ready.entity).expect("each copy has a walk");
    for node in children.iter_descendants(ready.entity) {
        if let Ok(mut player) = players.get_mut(node) {
            // The tick that passes before frame 0 brings it round to its start.
            player.play(walk.clip).repeat().set_speed(walk.speed).set_seek_time(1.0 - walk.speed * TICK.as_secs_f32());
            commands.entity(node).insert(AnimationGraphHandle(walk.graph.clone()));
        }
    }
    commands.entity(ready.entity).remove::<Walk>();
}
