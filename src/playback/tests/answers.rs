//! Tests that an answer between ticks shows at its own time, and changes nothing else.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Fixture, at_x, named};
use crate::color::Color;
use crate::keys::{Environment, Light, Node, Panel, Shape};
use crate::logic::tests::harness::assert_says;
use crate::scene::{PanelLook, Posed};
use crate::world::World;
use crate::{Result, Vec3};

fn with_history(nodes: &[Node]) -> Fixture {
    Fixture::with_table("", 1 << 24, nodes)
}

fn hud(keys: Panel) -> Node {
    Node::new().hud(keys)
}

impl Fixture {
    fn look(&self, name: &str) -> PanelLook {
        self.playback.at(self.moment, None).hud_look(self.node(name).unwrap()).unwrap()
    }

    fn text(&self, name: &str) -> &str {
        self.node(name).unwrap().hud().unwrap().text.as_ref().unwrap().text()
    }
}

#[test]
fn an_answer_replaces_the_keys_that_it_sets_and_the_tick_ahead_keeps_the_rest() {
    let mut fixture = with_history(&[named("box").hud(Panel::new().text("old").bar(0.0))]);
    fixture.set("box", hud(Panel::new().text("new").bar(1.0).offset([100.0, 0.0])));
    fixture.answer(0.25, |world| world.set("box", &hud(Panel::new().bar(0.9))));
    // The same moments are shown forward, and then backward.
    let moments =
        [(0.2, 0.2, 20.0, "old"), (0.25, 0.9, 25.0, "old"), (0.5, 0.9, 50.0, "old"), (1.0, 0.9, 100.0, "new")];
    for &(ticks, bar, offset, text) in moments.iter().chain(moments.iter().rev()) {
        let look = fixture.show(ticks).look("box");
        assert!((look.bar.unwrap() - bar).abs() < 1e-5 && (look.offset.x - offset).abs() < 1e-3, "{ticks}: {look:?}");
        assert_eq!(fixture.text("box"), text);
    }
}

#[test]
fn an_answer_that_repeats_the_tick_ahead_shows_at_once() {
    let mut fixture = Fixture::of(&[named("menu").hud("menu").visible(false)]);
    fixture.set("menu", Node::new().visible(true));
    fixture.answer(0.5, |world| world.set("menu", &Node::new().visible(true)));
    assert_eq!([0.4, 0.5].map(|ticks| fixture.show(ticks).node("menu").unwrap().visible), [false, true]);
}

#[test]
fn a_new_box_shows_at_once_and_takes_no_slot_of_a_node_that_is_still_drawn() {
    let mut fixture = Fixture::of(&[named("foe").mesh(Shape::Cube)]);
    fixture.tick(|world| world.despawn("foe"));
    fixture.answer(0.5, |world| world.spawn(&named("menu").hud("menu")));
    let shown = [0.4, 0.5, 1.0].map(|ticks| ["foe", "menu"].map(|name| fixture.show(ticks).node(name).is_some()));
    assert_eq!(shown, [[true, false], [true, true], [false, true]]);
}

#[test]
fn a_box_within_one_that_the_tick_ahead_spawns_appears_with_it() {
    let mut fixture = Fixture::of(&[]);
    fixture.tick(|world| world.spawn(&named("sheet").hud("sheet")));
    fixture.answer(0.5, |world| world.spawn(&named("button").parent("sheet").hud("button")));
    assert_eq!([0.9, 1.0].map(|ticks| fixture.show(ticks).node("button").is_some()), [false, true]);
}

#[test]
fn a_node_that_an_answer_spawns_before_a_tick_moves_with_that_tick() {
    let mut fixture = Fixture::of(&[]);
    fixture.answer(0.5, |world| world.spawn(&named("box").hud("box")));
    fixture.set("box", at_x(4.0));
    fixture.show(0.75).assert_at("box", [3.0, 0.0, 0.0]);
    fixture.show(2.0).assert_at("box", [4.0, 0.0, 0.0]);
}

#[test]
fn an_answer_cannot_change_the_scene() {
    let nodes =
        [named("cube").mesh(Shape::Cube), named("menu").hud("menu"), named("lamp").parent("menu").light(Light::new())];
    let mut fixture = Fixture::of(&nodes);
    fixture.answer(0.0, |world| {
        assert_says(world.set("cube", &at_x(1.0)), &["`position` on `cube`", "`tick`"]);
        assert_says(world.set("cube", &Node::new().visible(false)), &["`visible` on `cube`"]);
        assert_says(world.set("menu", &Node::new().mesh(Shape::Cube)), &["`mesh` on `menu`"]);
        assert_says(world.spawn(&named("empty")), &["spawn a node that has neither"]);
        assert_says(world.spawn(&hud(Panel::new()).light(Light::new())), &["`light` on a new node"]);
        assert_says(world.despawn("cube"), &["despawn `cube`"]);
        assert_says(world.despawn("menu"), &["despawn `lamp`"]);
        assert_says(world.reparent("cube", "menu"), &["`parent` on `cube`"]);
        assert_says(world.turn("cube", Vec3::Y, 9.0), &["turn"]);
        assert_says(world.teleport("cube", &at_x(1.0)), &["teleport"]);
        assert_says(world.set_environment(&Environment::new().ambient(0.0)), &["environment"]);
        assert_says(world.cut(), &["cut"]);
        Ok(())
    });
    assert_eq!(fixture.show(1.0).playback.node_count(), 3);
}

#[test]
fn nothing_blends_in_a_tick_with_a_cut() {
    let mut fixture = Fixture::of(&[named("box").hud(Panel::new().bar(0.0)).tint(Color::WHITE)]);
    fixture.tick(|world| {
        world.set("box", &at_x(4.0).hud(Panel::new().bar(1.0)).tint(Color::BLACK))?;
        world.set_environment(&Environment::new().ambient(0.0))?;
        world.cut()
    });
    for (ticks, due) in [(0.99, 0.0), (1.0, 1.0), (1.5, 1.0)] {
        fixture.show(ticks).assert_at("box", [4.0 * due, 0.0, 0.0]);
        let scene = fixture.playback.at(fixture.moment, None);
        assert_eq!(fixture.look("box").bar, Some(due));
        assert_eq!(scene.own_tint(fixture.node("box").unwrap()).x, 1.0 - due);
        assert_eq!(fixture.playback.atmosphere.at(fixture.moment).ambient, 1.0 - due);
    }
}

/// Does one of a few things to one of six boxes. Whatever the world refuses, such as a cycle, is left undone.
fn act(world: &mut World, [action, subject, value]: [u8; 3], is_tick: bool) -> Result<()> {
    let [name, other] = [subject, value].map(|number| format!("box {}", number % 6));
    let share = f32::from(value) / 255.0;
    _ = match action % 9 {
        0 => world.spawn(&named(&name).hud(Panel::new().text(value.to_string()))).map(drop),
        1 => world.spawn(&named(&name).parent(&other).hud(Panel::new().bar(share))).map(drop),
        2 => world.despawn(&name),
        3 => world.set(&name, &hud(Panel::new().bar(share))),
        4 => world.set(&name, &hud(Panel::new().text(value.to_string())).visible(value % 2 == 0)),
        5 => world.set(&name, &Node::new().tint(Color::srgb(share, 1.0, 1.0))),
        6 => world.set(&name, &Node::new().parent(&other)),
        7 if is_tick => world.spawn(&named(&format!("cube {}", subject % 3)).mesh(Shape::Cube)).map(drop),
        _ if is_tick => world.despawn(format!("cube {}", subject % 3)),
        _ => world.unparent(&name),
    };
    Ok(())
}

/// Describes every node of a scene, by its name.
fn described(scene: &impl Posed) -> BTreeMap<String, String> {
    let described = scene.nodes().map(|node| {
        let text = node.hud().and_then(|hud| hud.text.as_ref()).map(|text| text.text());
        let all = (node.id, node.parent, node.visible, text, scene.hud_look(node), scene.own_tint(node));
        (format!("{} {:?}", node.name.as_deref().unwrap(), node.id), format!("{all:?}"))
    });
    described.collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(30), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each tick is made just before the picture leaves the tick before it, so answers come one and two ticks behind.
    #[test]
    fn any_ticks_and_answers_show_the_same_from_either_direction_and_end_as_the_world_does(
        steps in prop::collection::vec(prop::collection::vec(any::<[u8; 3]>(), 0..4), 40),
    ) {
        let mut fixture = with_history(&[]);
        let mut cubes_at_ticks = vec![0];
        let mut seen = Vec::new();
        let cubes = |nodes: &BTreeMap<String, String>| nodes.keys().filter(|name| name.starts_with("cube")).count();
        for (index, actions) in steps.iter().enumerate() {
            let ticks = index.saturating_sub(1) as f64 / 4.0;
            let is_tick = index % 4 == 0;
            let logic = |world: &mut World| actions.iter().try_for_each(|&action| act(world, action, is_tick));
            if is_tick {
                fixture.tick(logic);
                cubes_at_ticks.push(cubes(&described(&fixture.world.posed(None))));
                continue;
            }
            let ticks = (ticks - 0.1).max(0.01 * index as f64);
            fixture.answer(ticks, logic);
            fixture.show(ticks);
            let shown = described(&fixture.playback.at(fixture.moment, None));
            prop_assert_eq!(cubes(&shown), cubes_at_ticks[ticks as usize], "an answer has changed the scene");
            seen.push((ticks, shown));
        }
        fixture.show(10.0);
        prop_assert_eq!(described(&fixture.playback.at(fixture.moment, None)), described(&fixture.world.posed(None)));
        for (ticks, shown) in seen.iter().rev() {
            fixture.show(*ticks);
            prop_assert_eq!(&described(&fixture.playback.at(fixture.moment, None)), shown, "at {}", ticks);
        }
    }
}
