//! The resolve pass against the playback, which works the same poses out one at a time.

use glam::{Affine3A, Mat4, Vec3, Vec4};

use crate::keys::{Animation, Node};
use crate::playback::tests::random::RandomLogic;
use crate::playback::tests::{Fixture, alike};
use crate::render::constants::VISIBLE;
use crate::render::gpu::Context;
use crate::render::passes::resolve;
use crate::render::plan::{Abilities, FramePlan, SceneIndex};
use crate::render::resources::{GpuAssets, GpuScene, Scene, Transform};
use crate::render::{Frame, Gpu, Shot};
use crate::scene::{Lens, Quality, Viewpoint};

/// The start of a frame, and no more.
struct Resolver {
    cx: Context,
    assets: GpuAssets,
    index: SceneIndex,
    tables: GpuScene,
}

impl Resolver {
    fn new() -> Self {
        let gpu = Gpu::headless().unwrap();
        let (assets, tables) = (GpuAssets::new(&gpu.device), GpuScene::new(&gpu.device));
        Self { cx: Context::new(&gpu), assets, index: SceneIndex::default(), tables }
    }

    fn forget_scene(&mut self) {
        (self.index, self.tables) = (SceneIndex::default(), GpuScene::new(&self.cx.gpu.device));
    }

    /// Takes in the playback's changes as a frame does, and reads back every slot's transform.
    fn transforms(&mut self, Fixture { playback, moment, .. }: &Fixture, viewpoint: &Viewpoint) -> Vec<Transform> {
        let Self { cx, assets, index, tables } = self;
        index.update(playback).unwrap();
        tables.update(cx, assets, playback, index).unwrap();
        let (frame, shot) =
            (Frame::of(playback, [1, 1], Quality::Low), Shot { moment: *moment, viewpoint: *viewpoint });
        let plan = FramePlan::new(playback, index, &frame, &shot, Abilities::default());
        tables.poses.select(cx, playback, index, false).unwrap();
        let poses = resolve::encode(cx, &plan, Scene { batches: &index.batches, tables, assets });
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
        let (mut fixture, mut random) = (Fixture::of(&[]), RandomLogic::new(seed));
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
    let (mut fixture, mut resolver) = (Fixture::of(&[]), Resolver::new());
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
    let tables = &resolver.tables;
    let rows = [tables.nodes.len(), tables.rigs.bones.len(), tables.rigs.weights.len(), tables.rigs.players.len()];
    assert!(rows.iter().zip([5, 2, 1, 1]).all(|(&rows, each)| rows <= 20 * each + 1), "{rows:?}");
}
