//! Tests the resolve pass against the playback, which works out the same poses one at a time on the CPU.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

use crate::keys::{Animation, Node, Quality, Spin, Tracks, Up};
use crate::playback::tests::random::RandomLogic;
use crate::playback::tests::{Fixture, alike};
use crate::render::constants::VISIBLE;
use crate::render::gpu::Context;
use crate::render::passes::resolve;
use crate::render::plan::{Abilities, FramePlan, LampCache, SceneIndex};
use crate::render::resources::{GpuAssets, GpuScene, Scene, Transform};
use crate::render::{Adapters, Frame, Vantage};
use crate::scene::{Lens, Viewpoint};

/// Runs a frame as far as its resolve pass.
struct Resolver {
    cx: Context,
    assets: GpuAssets,
    index: SceneIndex,
    buffers: GpuScene,
}

impl Resolver {
    fn new() -> Self {
        let gpu = Adapters::default().open_headless().unwrap();
        let assets = GpuAssets::new(&gpu.device);
        let buffers = GpuScene::new(&gpu.device);
        Self { cx: Context::new(&gpu), assets, index: SceneIndex::default(), buffers }
    }

    fn forget_scene(&mut self) {
        self.index = SceneIndex::default();
        self.buffers = GpuScene::new(&self.cx.gpu.device);
    }

    /// Uploads the playback's changes as a frame does, and reads back the transform of every slot.
    fn transforms(&mut self, Fixture { playback, moment, .. }: &Fixture, viewpoint: &Viewpoint) -> Vec<Transform> {
        let Self { cx, assets, index, buffers } = self;
        index.update(playback).unwrap();
        buffers.update(cx, assets, playback, index).unwrap();
        let frame = Frame::of(playback, [1, 1], Quality::Low);
        let vantage = Vantage { moment: *moment, viewpoint: *viewpoint };
        let plan = FramePlan::new(playback, index, &mut LampCache::default(), &frame, &vantage, Abilities::default());
        buffers.poses.select(cx, playback, index, false).unwrap();
        let poses = resolve::encode(cx, &plan, Scene { batches: &index.batches, buffers, assets });
        cx.submit();
        cx.gpu.read(&poses.transforms).unwrap()
    }
}

#[track_caller]
fn assert_agree(
    transforms: &[Transform],
    Fixture { playback, moment, .. }: &Fixture,
    viewpoint: &Viewpoint,
    case: &str,
) {
    for node in playback.nodes.iter().flatten() {
        let Transform { matrix: [x, y, z], flags, .. } = transforms[node.id.slot() as usize];
        let gpu = Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose());
        let cpu = playback.world_from_node(node, *moment, Some(viewpoint));
        assert!(alike(gpu, cpu), "{case} at {moment:?}: {:?} is {gpu}, not {cpu}", node.id);
        assert_eq!(flags & VISIBLE != 0, playback.is_shown(node), "{case} at {moment:?}: {:?}", node.id);
    }
}

#[test]
fn on_random_trees_the_gpu_places_nodes_where_the_playback_does() {
    let mut resolver = Resolver::new();
    // Composing takes one more round at each power of five.
    for (seed, depth) in (0..).zip([0, 1, 4, 5, 24, 25, 124, 125, 200]) {
        let mut fixture = Fixture::of(&[]);
        let mut random = RandomLogic::new(seed);
        resolver.forget_scene();
        fixture.tick(|world| (0..=depth).try_fold(None, |parent, _| random.spawn_under(world, parent).map(Some)));
        for tick in 1..16 {
            // The chain is only moved at first, so that it is seen at its full depth.
            let jumps = if tick < 4 { 0 } else { 3 };
            for blend in [0.0, f64::from(random.fraction())] {
                let lens = [Lens::Perspective { fov: 45.0 }, Lens::Orthographic { height: 5.0 }][tick % 2];
                let viewpoint = Viewpoint::new(100.0 * random.vector(), random.rotation(), lens);
                let transforms = resolver.transforms(fixture.show(tick as f64 + blend), &viewpoint);
                assert_agree(&transforms, &fixture, &viewpoint, &format!("depth {depth}"));
                if blend == 0.0 {
                    fixture.tick(|world| {
                        (0..30).try_for_each(|_| random.step(world))?;
                        (0..jumps).try_for_each(|_| random.jump(world))
                    });
                }
            }
        }
    }
}

#[test]
fn the_gpu_blends_a_tracked_nodes_own_movement_and_carries_its_billboard() {
    // The object goes along +X at 2 m/s, so its track turns it by 90° about Y.
    let table = "id,t,x,y,z\na,0,0,0,0\na,1,2,0,0\na,2,4,0,0\n";
    let tracks = Tracks::new().file("t.csv").id("id").time("t").x("x").y("y").z("z").up(Up::Y);
    let each = Node::new().spin(Spin::new().degrees_per_second(90.0)).velocity([0.0, 3.0, 0.0]);
    let mut fixture = Fixture::with_table(table, 0, &[Node::new().name("log").tracks(tracks).each(each)]);
    let object = fixture.world.find("log/a").unwrap();
    fixture.tick(|world| {
        let sign = world.spawn(&Node::new().parent(object).position([1.0, 0.0, 0.0]).billboard(true))?;
        world.spawn(&Node::new().parent(sign).position([0.0, 1.0, 0.0]))
    });
    let mut resolver = Resolver::new();
    let viewpoint = Viewpoint::new(Vec3::Z, Quat::from_rotation_x(0.5), Lens::Perspective { fov: 45.0 });
    for ticks in [0.25, 0.5, 1.75, 9.9, 10.3, 10.6, 19.5] {
        let transforms = resolver.transforms(fixture.show(ticks), &viewpoint);
        let seconds = ticks as f32 / 10.0;
        let rotation = Quat::from_rotation_y((90.0 + 90.0 * seconds).to_radians());
        let due = Affine3A::from_rotation_translation(rotation, Vec3::new(2.0, 3.0, 0.0) * seconds);
        let [x, y, z] = transforms[object.slot() as usize].matrix;
        let shown = Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose());
        assert!(alike(shown, due), "{shown} at {ticks}");
        assert_agree(&transforms, &fixture, &viewpoint, "a track");
    }
}

#[test]
fn the_gpu_follows_a_few_objects_that_start_pass_rows_and_stop_among_many_nodes_at_rest() {
    let rows = (0..6).flat_map(|id| (0..4).map(move |row| (id, f64::from(3 * id + 7 * row) / 100.0, row * row)));
    let table = String::from_iter(rows.map(|(id, time, x)| format!("{id},{time},{x},{id},0\n")));
    let tracks = Tracks::new().file("t.csv").id("id").time("t").x("x").y("y").z("z");
    let nodes = [Node::new().name("log").tracks(tracks), Node::new().name("rest").copies(40)];
    let mut fixture = Fixture::with_table(&format!("id,t,x,y,z\n{table}"), 0, &nodes);
    let mut resolver = Resolver::new();
    let viewpoint = Viewpoint::new(Vec3::Z, Quat::IDENTITY, Lens::Perspective { fov: 45.0 });
    for frame in 0..40 {
        let transforms = resolver.transforms(fixture.show(0.11 * f64::from(frame)), &viewpoint);
        assert_agree(&transforms, &fixture, &viewpoint, "staggered rows");
    }
}

#[test]
fn clips_are_as_exact_after_a_week() {
    let arm = |speed: f32| Node::new().model("arm.glb").animation(Animation::new().clip("bend").speed(speed));
    let mut fixture = Fixture::ticking_every(10_000, &[arm(1.0), arm(0.37), arm(-2.9)]);
    let mut resolver = Resolver::new();
    let viewpoint = Viewpoint::new(Vec3::Z, Default::default(), Lens::Perspective { fov: 45.0 });
    for frame in 1..=6 {
        let transforms = resolver.transforms(fixture.show(60_480.0 + f64::from(frame) / 600.0), &viewpoint);
        assert_agree(&transforms, &fixture, &viewpoint, "a week on");
    }
}

#[test]
fn despawned_models_give_their_rows_back() {
    let mut fixture = Fixture::of(&[]);
    let mut resolver = Resolver::new();
    let viewpoint = Viewpoint::new(Vec3::Z, Default::default(), Lens::Perspective { fov: 45.0 });
    let arm = Node::new().model("arm.glb").animation(Animation::new().clip("stretch"));
    let mut arms = Vec::new();
    for tick in 1..=30 {
        arms = fixture.tick(|world| {
            arms.iter().try_for_each(|&arm| world.despawn(arm))?;
            (0..10).map(|_| world.spawn(&arm)).collect()
        });
        let transforms = resolver.transforms(fixture.show(f64::from(tick)), &viewpoint);
        assert_agree(&transforms, &fixture, &viewpoint, "reused rows");
    }
    // Two generations overlap, and an arm is five nodes, two bones, one weight and one player.
    let buffers = &resolver.buffers;
    let rows = [buffers.node_count, buffers.rigs.bones.len(), buffers.rigs.weights.len(), buffers.rigs.players.len()];
    assert!(rows.iter().zip([5, 2, 1, 1]).all(|(&rows, each)| rows <= 20 * each + 1), "{rows:?}");
}
