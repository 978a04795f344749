//! The resolve pass against the stage, which works the same poses out one at a time.

use glam::{Affine3A, Mat4, UVec2, Vec3, Vec4};

use crate::render::copy::{SceneCopy, VISIBLE};
use crate::render::kit::{Kit, Recorder};
use crate::render::passes::resolve::{self, Placement};
use crate::render::{Context, Gpu, Show};
use crate::scene::keys::{Animation, Material, Node, Shape};
use crate::scene::tests::random::Dice;
use crate::scene::tests::{Play, alike};
use crate::scene::{Lens, Settings, Viewpoint};

/// Takes in the stage's changes as a frame does, and reads back every slot's placement.
fn placements(kit: &mut Kit, copy: &mut SceneCopy, play: &mut Play, viewpoint: &Viewpoint) -> Vec<Placement> {
    let gpu = kit.gpu.clone();
    let mut recorder = Recorder::new(kit);
    copy.take_changes(&mut recorder, &mut play.stage).unwrap();
    let context = Context {
        stage: &play.stage,
        copy,
        settings: &Settings::default(),
        show: Show::Final,
        moment: play.moment,
        viewpoint,
        size: UVec2::ONE,
        exposure: 1.0,
    };
    let poses = resolve::pose(&mut recorder, &context);
    let readback = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (copy.nodes.len() * size_of::<Placement>()) as u64,
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    recorder.encoder.copy_buffer_to_buffer(&poses.placements, 0, &readback, 0, readback.size());
    recorder.submit();
    readback.map_async(wgpu::MapMode::Read, .., drop);
    gpu.wait().unwrap();
    bytemuck::pod_collect_to_vec(&readback.get_mapped_range(..).unwrap())
}

#[track_caller]
fn assert_agree(placements: &[Placement], Play { stage, moment, .. }: &Play, viewpoint: &Viewpoint, case: &str) {
    for node in stage.nodes.iter().flatten() {
        let Placement { matrix: [x, y, z], flags, .. } = placements[node.id.slot() as usize];
        let gpu = Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose());
        let cpu = stage.world_from_node(node, *moment, Some(viewpoint));
        assert!(alike(gpu, cpu), "{case} at {moment:?}: {:?} is {gpu}, not {cpu}", node.id);
        assert_eq!(flags & VISIBLE != 0, stage.is_shown(node), "{case} at {moment:?}: {:?}", node.id);
    }
}

#[test]
fn on_random_trees_the_gpu_places_nodes_where_the_stage_does() {
    let mut kit = Kit::new(&Gpu::headless().unwrap());
    // Composing takes one more round at each power of five.
    for (seed, depth) in (0..).zip([0, 1, 4, 5, 24, 25, 124, 125, 200]) {
        let (mut play, mut dice) = (Play::of(&[]), Dice::new(seed));
        let mut copy = SceneCopy::new(&kit.gpu.device, &mut play.stage);
        play.tick(|world| (0..=depth).try_fold(None, |parent, _| dice.spawn_under(world, parent).map(Some)));
        for tick in 1..16 {
            // The chain is only moved at first, so that it is seen at its full depth.
            let jumps = if tick < 4 { 0 } else { 3 };
            for blend in [0.0, f64::from(dice.fraction())] {
                let lens = [Lens::Perspective { fov: 45.0 }, Lens::Orthographic { height: 5.0 }][tick % 2];
                let viewpoint = Viewpoint::new(100.0 * dice.vector(), dice.rotation(), lens);
                let placements = placements(&mut kit, &mut copy, play.show(tick as f64 + blend), &viewpoint);
                assert_agree(&placements, &play, &viewpoint, &format!("depth {depth}"));
                if blend == 0.0 {
                    play.tick(|world| {
                        (0..30).try_for_each(|_| dice.glide(world))?;
                        (0..jumps).try_for_each(|_| dice.jump(world))
                    });
                }
            }
        }
    }
}

#[test]
fn clips_are_as_exact_after_a_week() {
    let arm = |speed: f32| Node::new().model("arm.glb").animation(Animation::new().clip("bend").speed(speed));
    let mut play = Play::ticking_every(10_000, &[arm(1.0), arm(0.37), arm(-2.9)]);
    let mut kit = Kit::new(&Gpu::headless().unwrap());
    let mut copy = SceneCopy::new(&kit.gpu.device, &mut play.stage);
    let viewpoint = Viewpoint::new(Vec3::Z, Default::default(), Lens::Perspective { fov: 45.0 });
    for frame in 1..=6 {
        let placements = placements(&mut kit, &mut copy, play.show(60_480.0 + f64::from(frame) / 600.0), &viewpoint);
        assert_agree(&placements, &play, &viewpoint, "a week on");
    }
}

#[test]
fn despawned_models_give_their_rows_back() {
    let (mut play, mut kit) = (Play::of(&[]), Kit::new(&Gpu::headless().unwrap()));
    let mut copy = SceneCopy::new(&kit.gpu.device, &mut play.stage);
    let viewpoint = Viewpoint::new(Vec3::Z, Default::default(), Lens::Perspective { fov: 45.0 });
    let arm = Node::new().model("arm.glb").animation(Animation::new().clip("stretch"));
    let mut arms = Vec::new();
    for tick in 1..=30 {
        arms = play.tick(|world| {
            arms.iter().try_for_each(|&arm| world.despawn(arm))?;
            (0..10).map(|_| world.spawn(&arm)).collect()
        });
        let placements = placements(&mut kit, &mut copy, play.show(f64::from(tick)), &viewpoint);
        assert_agree(&placements, &play, &viewpoint, "reused rows");
    }
    // Two generations overlap, and an arm is five nodes, two bones, one weight and one player.
    let rows = [copy.nodes.len(), copy.rigs.bones.len(), copy.rigs.weights.len(), copy.rigs.players.len()];
    assert!(rows.iter().zip([5, 2, 1, 1]).all(|(&rows, each)| rows <= 20 * each + 1), "{rows:?}");
}

#[test]
fn batches_that_nothing_wears_do_not_pile_up() {
    let (mut play, mut kit) = (Play::of(&[]), Kit::new(&Gpu::headless().unwrap()));
    let mut copy = SceneCopy::new(&kit.gpu.device, &mut play.stage);
    let viewpoint = Viewpoint::new(Vec3::Z, Default::default(), Lens::Perspective { fov: 45.0 });
    let mut sparks = Vec::new();
    for tick in 1..=10 {
        sparks = play.tick(|world| {
            sparks.iter().try_for_each(|&spark| world.despawn(spark))?;
            let spawn = |name: String| {
                world.set_material(&name, &Material::new())?;
                world.spawn(&Node::new().mesh(Shape::Cube).material(name))
            };
            (0..100).map(|spark| format!("{tick} {spark}")).map(spawn).collect()
        });
        placements(&mut kit, &mut copy, play.show(f64::from(tick)), &viewpoint);
        assert_eq!(copy.batches.occupied().count(), 100);
        assert!(copy.batches.list.len() <= 100 + 256);
    }
}
