//! Tests that the documented limits are the real ones, and that `--check` refuses what drawing would.

use inbetween::{ErrorKind, Input, Material, Node, Result, Shape, Simulation, World};
use serde_json::json;

use crate::support::Project;

fn tick(simulation: &mut Simulation, mut logic: impl FnMut(&mut World) + Send) {
    let mut logic = |world: &mut World, _: &Input| -> Result<()> {
        logic(world);
        Ok(())
    };
    simulation.tick_with(&Input::new(), &mut logic).unwrap();
}

#[test]
fn a_world_holds_65536_materials_and_a_removed_one_counts_only_while_a_node_has_it() {
    let add = |world: &mut World, name: &str| world.set_material(name, &Material::new()).map_err(|error| error.kind());
    let mut simulation = Simulation::new(10.0).unwrap();
    simulation.tick(&Input::new()).unwrap();
    tick(&mut simulation, |world| {
        (0..65_536).for_each(|number| add(world, &number.to_string()).unwrap());
        world.spawn(&Node::new().name("cube").mesh(Shape::Cube).material("0")).unwrap();
    });
    tick(&mut simulation, |world| {
        world.remove_material("0");
        assert_eq!(add(world, "more"), Err(ErrorKind::Limit));
        world.despawn("cube").unwrap();
        (1..65_536).for_each(|number| world.remove_material(&number.to_string()));
        (0..65_536).for_each(|number| add(world, &format!("new {number}")).unwrap());
        assert_eq!(add(world, "more"), Err(ErrorKind::Limit));
    });
}

#[test]
fn despawned_nodes_count_until_their_tick_ends_and_the_refusal_says_so() {
    let mut simulation = Simulation::new(10.0).unwrap();
    simulation.tick(&Input::new()).unwrap();
    tick(&mut simulation, |world| {
        let first = (0..1_200_000).map(|_| world.spawn(&Node::new()).unwrap()).min().unwrap();
        world.despawn(first).unwrap();
        let refusal = world.spawn(&Node::new()).unwrap_err().to_string();
        assert!(refusal.ends_with("the 1 that this tick despawned count until it ends"), "{refusal}");
    });
    tick(&mut simulation, |world| {
        world.spawn(&Node::new()).unwrap();
        assert_eq!(world.spawn(&Node::new()).unwrap_err().kind(), ErrorKind::Limit);
    });
}

/// Adds a model whose one node has this many MiB of keyframes, at 16 bytes each. All its clips read one buffer of 1
/// MiB.
fn with_keyframes(project: Project, name: &str, mebibytes: usize) -> Project {
    let keys = 1 << 16;
    let floats = (0..keys).map(|key| key as f32).chain(std::iter::repeat_n(0.0, 3 * keys));
    let clip = json!({ "samplers": [{ "input": 0, "output": 1 }],
                       "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }] });
    let model = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{}], "animations": vec![clip; mebibytes],
        "buffers": [{ "uri": "keys.bin", "byteLength": 16 * keys }], "bufferViews": [{ "buffer": 0, "byteLength": 16 * keys }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": keys, "type": "SCALAR" },
                      { "bufferView": 0, "byteOffset": 4 * keys, "componentType": 5126, "count": keys, "type": "VEC3" }],
    });
    project.with("keys.bin", Vec::from_iter(floats.flat_map(f32::to_le_bytes))).with(name, model.to_string())
}

#[test]
fn keyframes_are_refused_by_check_or_else_draw_and_a_despawned_model_makes_way() {
    let models = [("a.gltf", 66), ("b.gltf", 66), ("c.gltf", 60)];
    let project = models.iter().fold(Project::new(), |project, (name, size)| with_keyframes(project, name, *size));
    project.write("scene.toml", "node = [{ model = 'a.gltf' }, { model = './a.gltf' }, { model = 'b.gltf' }]");
    let message = project.fails(1, "scene.toml --check");
    assert!(message.contains("node.2.model") && message.contains("127 MiB"), "{message}");

    let lines = [
        json!({ "spawn": [{ "name": "a", "model": "a.gltf" }, { "model": "c.gltf" }] }),
        json!({ "despawn": ["a"] }),
        json!({ "spawn": [{ "model": "b.gltf" }] }),
        json!({}),
    ];
    project.write("feed.jsonl", lines.map(|line| line.to_string()).join("\n"));
    assert_eq!(project.stats("--feed feed.jsonl --fps 10 --quality low")["nodes"], 4);
}

#[test]
fn a_model_of_132_000_distinct_meshes_draws_each() {
    let count = 132_000;
    let mesh = |index| json!({ "primitives": [{ "attributes": { "POSITION": index } }] });
    let model = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": Vec::from_iter(0..count) }],
        "nodes": Vec::from_iter((0..count).map(|index| json!({ "mesh": index }))),
        "meshes": Vec::from_iter((0..count).map(mesh)),
        "accessors": vec![json!({ "componentType": 5126, "count": 3, "type": "VEC3" }); count],
    });
    let stats =
        Project::new().with("many.gltf", model.to_string()).stats("many.gltf --quality low --duration 1 --fps 1");
    assert!(stats["triangles"].as_u64().unwrap() >= count as u64, "{stats}");
}

#[test]
fn images_past_the_budget_are_refused_from_their_headers() {
    // The file's header declares 256 MiB and its pixels are cut off, so decoding it would give a different error.
    let mut png = Vec::new();
    image::GrayImage::new(8192, 8192).write_to(&mut std::io::Cursor::new(&mut png), image::ImageFormat::Png).unwrap();
    png.truncate(100);
    let project = Project::new();
    let names = Vec::from_iter((0..11).map(|number| number.to_string()));
    for name in &names {
        project.write(&format!("{name}.png"), &png);
        let model = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
            "accessors": [{ "componentType": 5126, "count": 3, "type": "VEC3" }],
            "materials": [{ "emissiveTexture": { "index": 0 } }], "textures": [{ "source": 0 }],
            "images": [{ "uri": format!("{name}.png") }],
        });
        project.write(&format!("{name}.gltf"), model.to_string());
    }
    let each = |item: &dyn Fn(&str) -> String, joint| Vec::from_iter(names.iter().map(|name| item(name))).join(joint);
    project.write("textures.toml", each(&|name| format!("materials.{name}.texture = '{name}.png'"), "\n"));
    project.write("models.toml", each(&|name| format!("[[node]]\nmodel = '{name}.gltf'"), "\n"));
    project.write(
        "feed.jsonl",
        format!(r#"{{"spawn": [{}]}}"#, each(&|name| format!(r#"{{"model": "{name}.gltf"}}"#), ",")),
    );
    for input in ["textures.toml", "models.toml", "--feed feed.jsonl"] {
        let message = project.fails(1, &format!("{input} --check"));
        assert!(message.contains(input.trim_start_matches("--feed ")) && message.contains("2560 MiB"), "{message}");
    }
}
