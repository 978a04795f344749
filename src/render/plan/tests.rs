//! Tests of frame plans, which need no adapter.

use std::ops::Range;
use std::time::Duration;

use glam::Vec3;

use super::draw_list::DrawCommand;
use super::*;
use crate::keys::Patch;
use crate::playback::tests::Fixture;
use crate::playback::tests::random::RandomLogic;
use crate::render::Frame;
use crate::{
    Alpha, Camera, Color, Image, Input, Light, Material, Node, Playback, Quality, Result, Shape, Simulation, Water,
    World,
};

/// A world under the default sun, with a camera at (0, 2, 30).
struct Planner {
    simulation: Simulation,
    playback: Playback,
    index: SceneIndex,
    lamp_cache: LampCache,
}

impl Planner {
    fn new() -> Self {
        let mut planner = Self {
            simulation: Simulation::new(10.0).unwrap(),
            playback: Playback::new(),
            index: SceneIndex::default(),
            lamp_cache: LampCache::default(),
        };
        planner.tick(|_| Ok(()));
        planner.tick(|world| world.spawn(&Node::new().camera(Camera::new()).position([0.0, 2.0, 30.0])).map(drop));
        planner
    }

    /// Runs one tick of `logic`, and returns the plan of the frame at its end.
    fn tick(&mut self, mut logic: impl FnMut(&mut World) -> Result<()> + Send) -> FramePlan {
        let changes = self.simulation.tick_with(&Input::new(), &mut |world: &mut World, _: &Input| logic(world));
        self.playback.push(changes.unwrap()).unwrap();
        self.playback.advance_to(Duration::MAX);
        self.index.update(&self.playback).unwrap();
        let frame = Frame::of(&self.playback, [160, 90], Quality::High);
        FramePlan::new(
            &self.playback,
            &self.index,
            &mut self.lamp_cache,
            &frame,
            &frame.vantage,
            Abilities {
                can_clamp_depth: true,
                can_name_first_instance: true,
                features: self.playback.summary.drawing.features,
                supersample: 1,
            },
        )
    }

    /// Spawns a row of cubes that goes away from the camera, each with a material of its own.
    fn cubes(&mut self, count: u32, material: impl Fn(u32) -> Material + Sync) -> FramePlan {
        self.tick(|world| {
            for (number, name) in (0..count).map(|number| (number, number.to_string())) {
                let texture = Image::new([1, 1], number.to_le_bytes())?;
                world.add_texture(&name, texture)?;
                world.set_material(&name, &material(number))?;
                world.spawn(&cube().name(&name).material(name).position(Vec3::NEG_Z * number as f32))?;
            }
            Ok(())
        })
    }
}

fn cube() -> Node {
    Node::new().mesh(Shape::Cube)
}

fn coloured(number: u32) -> Material {
    Material::new().color(Color::hex(number)).roughness(1.0 / (1 + number) as f32)
}

/// Returns the number of draws into the G-buffer, and the number into each shadow view.
fn draw_counts(plan: &FramePlan) -> [usize; 2] {
    [Phase::GBuffer, Phase::Shadow].map(|phase| plan.draws.phase(phase).len())
}

/// Returns the index of the batch that each command of a phase draws.
fn batches_of(plan: &FramePlan, phase: Phase) -> Vec<usize> {
    let batch = |command: &DrawCommand| match command.instances {
        Instances::Visible { batch, .. } | Instances::Casters { batch } | Instances::Sorted { batch, .. } => batch,
        Instances::Particles { .. } | Instances::Decals { .. } => panic!("particles and decals have no batch"),
    };
    plan.draws.phase(phase).iter().map(batch).collect()
}

/// Returns the range of sorted instances that each command of a phase draws.
fn ranges_of(plan: &FramePlan, phase: Phase) -> Vec<Range<u32>> {
    let range = |command: &DrawCommand| match &command.instances {
        Instances::Sorted { range, .. } => range.clone(),
        other => panic!("{other:?} are not sorted"),
    };
    plan.draws.phase(phase).iter().map(range).collect()
}

#[test]
fn materials_that_differ_only_in_their_factors_share_a_draw() {
    let plan = Planner::new().cubes(1000, coloured);
    assert_eq!((draw_counts(&plan), plan.shadows.views.len()), ([1, 1], 4));
}

#[test]
fn a_shadow_view_ignores_all_materials_but_cut_outs() {
    let textured = |number: u32| Material::new().texture(number.to_string()).unlit(number.is_multiple_of(2));
    let plan =
        Planner::new().cubes(50, |number| textured(number).alpha(if number < 3 { Alpha::Mask } else { Alpha::Opaque }));
    assert_eq!(draw_counts(&plan), [50, 1 + 3]);
}

#[test]
fn draws_are_sorted_by_pipeline_then_textures_then_mesh() {
    let mut planner = Planner::new();
    planner
        .cubes(12, |number| Material::new().texture((number % 3).to_string()).double_sided(number.is_multiple_of(2)));
    let sphere = |number: u32| Node::new().mesh(Shape::Sphere).material(number.to_string());
    let plan = planner.tick(|world| (0..12).try_for_each(|number| world.spawn(&sphere(number)).map(drop)));
    let keys: Vec<_> =
        batches_of(&plan, Phase::GBuffer).into_iter().map(|batch| &planner.index.batches.list[batch].key).collect();
    let pipelines = keys.chunk_by(|a, b| a.material == b.material).count();
    let texture_sets = keys.chunk_by(|a, b| (a.material, &a.textures) == (b.material, &b.textures)).count();
    assert_eq!([pipelines, texture_sets, keys.len()], [2, 2 * 3, 2 * 3 * 2]);
}

#[test]
fn solid_casters_come_before_cut_outs_and_a_reflection_draws_its_opaque_things_first() {
    let mut planner = Planner::new();
    planner.cubes(3, |number| Material::new().alpha([Alpha::Blend, Alpha::Mask, Alpha::Opaque][number as usize]));
    let water = Node::new().water(Water::new().size([20.0; 2])).position([0.0, -1.0, 0.0]);
    let plan = planner.tick(|world| world.spawn(&water).map(drop));
    let alpha = |batch: usize| planner.index.batches.list[batch].key.material.alpha;
    let alphas = |phase| Vec::from_iter(batches_of(&plan, phase).into_iter().map(alpha));
    assert_eq!(alphas(Phase::Shadow), [Alpha::Opaque, Alpha::Mask]);
    assert_eq!(alphas(Phase::Reflection), [Alpha::Opaque, Alpha::Mask, Alpha::Blend]);
    assert_eq!(alphas(Phase::Transparent), [Alpha::Blend]);
}

#[test]
fn a_mirrored_node_adds_one_draw_for_as_long_as_it_is_there() {
    let mut planner = Planner::new();
    let before = draw_counts(&planner.cubes(20, |number| Material::new().texture(number.to_string())));
    let mirrored = draw_counts(&planner.tick(|world| world.set("7", &Node::new().scale([-1.0, 1.0, 1.0]))));
    let despawned = draw_counts(&planner.tick(|world| world.despawn("7")));
    assert_eq!([before, mirrored, despawned], [[20, 1], [21, 1], [19, 1]]);
}

#[test]
fn transparent_things_go_back_to_front_and_break_a_draw_only_where_their_state_differs() {
    let alpha = |number| if number == 500 { Alpha::Add } else { Alpha::Blend };
    let plan = Planner::new().cubes(2000, |number| coloured(number).alpha(alpha(number)));
    assert_eq!(ranges_of(&plan, Phase::Transparent), [0..1499, 1499..1500, 1500..2000]);
    assert!(plan.draws.sorted_instances.is_sorted_by(|farther, nearer| farther.slot > nearer.slot));
    assert!(plan.shadows.views.is_empty() && !plan.has_gbuffer);
}

#[test]
fn the_nearest_lamps_get_tiles_that_do_not_overlap_and_the_rest_none() {
    let mut planner = Planner::new();
    planner.cubes(1, coloured);
    // Each lamp is a quarter farther from the camera than the one before.
    let z = |rank: i32| 30.0 - 0.5 * 1.25_f32.powi(rank);
    let lamp = |rank| Node::new().light(Light::new().shadows(true).range(3.0)).position([0.0, 2.0, z(rank)]);
    let plan = planner.tick(|world| (0..30).try_for_each(|rank| world.spawn(&lamp(rank)).map(drop)));
    let mut eyes = Vec::from_iter(plan.shadows.views[4..].iter().map(|view| view.view.view.eye.z));
    eyes.dedup();
    assert_eq!(eyes, Vec::from_iter((0..24).map(z)));

    let strengths = Vec::from_iter(plan.shadows.lamps.shadows.iter().map(|lamp| lamp.weight + lamp.coarse_weight));
    assert!(strengths[..16].iter().all(|strength| (strength - 1.0).abs() < 1e-6), "{strengths:?}");
    assert!(strengths[15..].is_sorted_by(|a, b| a > b) && strengths[23] > 0.0, "{strengths:?}");

    let faces = &plan.shadows.lamps.faces;
    assert_eq!([faces[0].tile.side, faces[faces.len() - 1].tile.side], [512, 128]);
    assert_eq!(plan.shadows.atlas_size.element_product(), (4 + 4) * 2048 * 2048);
    let tiles: Vec<_> =
        plan.shadows.views.iter().map(|ShadowView { tile, .. }| (tile.corner, tile.corner + tile.side)).collect();
    for (number, &(low, high)) in tiles.iter().enumerate() {
        assert!(high.cmple(plan.shadows.atlas_size).all());
        assert!(tiles[..number].iter().all(|other| !(low.cmplt(other.1) & other.0.cmplt(high)).all()));
    }
}

#[test]
fn the_largest_water_in_sight_reflects_and_what_dips_into_one_is_drawn_on_both_sides() {
    let mut planner = Planner::new();
    planner.cubes(2, |_| Material::new().alpha(Alpha::Blend));
    let water = |side: f32, position: [f32; 3]| Node::new().water(Water::new().size([side; 2])).position(position);
    let plan = planner.tick(|world| {
        world.set("1", &Node::new().position([0.0, 5.0, 0.0]))?;
        let waters = [water(5.0, [0.0; 3]), water(20.0, [0.0, -1.0, 0.0]), water(90.0, [0.0, -2.0, 900.0])];
        waters.iter().try_for_each(|water| world.spawn(water).map(drop))
    });
    assert_eq!(Vec::from_iter(plan.waters.visible.iter().map(|water| water.center.y)), [-1.0, 0.0]);
    assert_eq!(plan.reflection.unwrap().view.eye, Vec3::new(0.0, -4.0, 30.0));
    assert_eq!([Phase::BehindWater, Phase::Transparent].map(|phase| ranges_of(&plan, phase)[0].len()), [1, 2]);
}

#[test]
fn a_material_that_changes_its_state_takes_its_nodes_along_and_empty_batches_do_not_pile_up() {
    let mut planner = Planner::new();
    planner.cubes(100, coloured);
    for _ in 0..10 {
        let plan = planner.tick(|world| {
            for name in (0..100).map(|number: u8| number.to_string()) {
                world.add_texture(&name, Image::new([1, 1], [0; 4])?)?;
                world.set_material(&name, &Material::new().texture(&name))?;
            }
            Ok(())
        });
        assert_eq!(draw_counts(&plan), [100, 1]);
        assert!(planner.index.batches.list.len() <= 100 + 256);
    }
}

#[test]
fn only_the_batches_that_fade_dither_and_only_until_they_stop() {
    let mut planner = Planner::new();
    planner.cubes(3, coloured);
    planner.tick(|world| world.spawn(&Node::new().mesh(Shape::Sphere).parent("1")).map(drop));
    planner.tick(|world| world.spawn(&Node::new().mesh(Shape::Cone)).map(drop));
    let mut counts_with_alpha = |alpha: f32| {
        let plan = planner.tick(|world| world.set("1", &Node::new().tint(Color::WHITE.with_alpha(alpha))));
        let count = |phase, fade| plan.draws.phase(phase).iter().filter(|command| command.fade == fade).count();
        let dithered = [Phase::GBuffer, Phase::Shadow].map(|phase| count(phase, Fade::Dithered));
        (dithered, count(Phase::Transparent, Fade::Blended))
    };
    // The cube and the sphere each take a draw for their depth and another for their colour.
    assert_eq!(counts_with_alpha(0.5), ([2, 2], 4));
    assert_eq!(counts_with_alpha(1.0), ([0, 0], 0));
}

#[test]
fn fades_that_follow_random_ticks_equal_those_that_are_found_afresh() {
    let fading = |index: &SceneIndex| {
        let owners = Vec::from_iter(index.fades.slots().map(|slot| (slot, index.fades.tint_owner(slot))));
        (owners, Vec::from_iter(index.batches.occupied().map(|(_, batch)| batch.fading.clone())))
    };
    let mut fixture = Fixture::of(&[]);
    let mut random = RandomLogic::new(2);
    let mut index = SceneIndex::default();
    let mut nodes = Vec::new();
    for tick in 1..200 {
        fixture.tick(|world| {
            let any = |random: &mut RandomLogic, nodes: &[_]| {
                nodes.get((random.fraction() * nodes.len() as f32) as usize).copied()
            };
            nodes.retain(|&node| world.contains(node));
            let parent = any(&mut random, &nodes);
            nodes.push(random.spawn_under(world, parent)?);
            for tint in [Patch::Remove, Patch::Set(Color::WHITE), Patch::Set(Color::WHITE.with_alpha(0.5))] {
                let keys = Node { tint, ..cube() };
                any(&mut random, &nodes).map_or(Ok(()), |node| world.set(node, &keys))?;
            }
            if tick % 4 == 0 { random.jump(world) } else { Ok(()) }
        });
        for time in [tick as f64 - 0.5, tick as f64] {
            if random.fraction() < 0.5 {
                let playback = &fixture.show(time).playback;
                let mut fresh = SceneIndex::default();
                index.update(playback).and(fresh.update(playback)).unwrap();
                assert_eq!(fading(&index), fading(&fresh), "time {time}");
            }
        }
    }
}

#[test]
fn an_index_that_follows_random_ticks_equals_one_that_is_made_afresh() {
    let instances = |index: &SceneIndex| {
        Vec::from_iter(index.batches.occupied().map(|(_, of)| (of.key.clone(), of.instances.clone())))
    };
    let mut fixture = Fixture::of(&[]);
    let mut random = RandomLogic::new(1);
    let mut index = SceneIndex::default();
    for tick in 1..200 {
        fixture.tick(|world| {
            world.set_material(["a", "b"][tick % 2], &Material::new().unlit(random.fraction() < 0.3))?;
            let node = random.spawn_under(world, None)?;
            world.set(node, &cube().material(["a", "b"][tick % 2]))?;
            random.step(world).and_then(|()| random.jump(world))
        });
        if random.fraction() < 0.6 {
            let playback = &fixture.show(tick as f64 - 0.5).playback;
            let mut fresh = SceneIndex::default();
            index.update(playback).and(fresh.update(playback)).unwrap();
            assert_eq!(instances(&index), instances(&fresh), "tick {tick}");
        }
    }
}
