//! Tests of writing input to a file, and of playing it from one.

use std::fs;

use glam::Vec3;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::Result;
use crate::files::Files;
use crate::logic::tests::harness::assert_says;
use crate::logic::{Simulation, Sources};

/// A scene that is seen at ten points to the metre, with its origin at (640, 360).
const SCENE: &str = "node = [
    { name = 'eye', camera = { ortho_height = 72 }, position = [0, 0, 20], velocity = [0, 0, 10] },
    { name = 'crate', mesh = 'cube', scale = 4, position = [10, 0, 0] },
    { mesh = 'cube', position = [-10, 0, 0] },
    { name = 'button', hud = { size = [100, 40] } },
]";

/// A simulation that writes its input out, and may read it from a file.
struct Player {
    folder: TempDir,
    simulation: Simulation,
}

impl Player {
    fn new(lines: Option<&str>, script: &str) -> Result<Self> {
        let folder = TempDir::new().unwrap();
        let file =
            |name: &str, text: &str| Some(folder.path().join(name)).inspect(|path| fs::write(path, text).unwrap());
        let sources = Sources {
            file: file("scene.toml", SCENE),
            script: file("script.luau", &format!("function tick(world) local input = world.input {script} end")),
            input: lines.and_then(|lines| file("input.jsonl", lines)),
            input_out: Some(InputOut::new(folder.path().join("out.jsonl"), Default::default())),
            ..Sources::default()
        };
        let mut simulation = Simulation::load(&sources, &Files::disk())?;
        simulation.tick(&Input::new())?;
        Ok(Self { folder, simulation })
    }

    /// Makes a tick, and returns the input that its logic read.
    fn read(&mut self, given: &Input) -> Result<Input> {
        let mut seen = Input::new();
        self.simulation.tick_with(given, &mut |_: &mut World, input: &Input| {
            seen = input.clone();
            Ok(())
        })?;
        Ok(seen)
    }

    fn written(&self) -> String {
        fs::read_to_string(self.folder.path().join("out.jsonl")).unwrap()
    }
}

#[test]
fn all_that_a_tick_read_is_written_and_plays_back_alike() -> Result<()> {
    let script = r#"
        assert(input.pointer.node.name == 'crate' and input.pointer.screen.x == 740 and input.pointer.position.z == 2)
        assert(input.view.eye.z == 19 + world.tick and input.view.ortho_height == 72 and not input.view.fov)
        assert(input.view.size.x == 1280 and input.view.forward.z == -1 and input:down('MouseLeft'))
        if world.tick == 1 then
            assert(input.text == 'é "x"\b\n' and input.wheel == -1.5 and input.clicks[1].node == nil)
            assert(input.drags[1].button == 'right' and input.drags[1].to.y == 4 and #input.drags[1].nodes == 2)
        else
            assert(input.text == '' and input.wheel == 0 and #input.drags == 0 and not input:pressed('MouseLeft'))
        end"#;
    let mut live = Player::new(None, script)?;
    let mut events = Input::new();
    let nodes = [10.0, -10.0].map(|x| live.simulation.world().near([x, 0.0, 0.0], 1.0).unwrap()[0]);
    events.press("MouseLeft");
    events.point(Some(Pointer::new([740.0, 360.0], Some(nodes[0]), Some(Vec3::new(10.1, 0.0, 2.0)))));
    events.click(Click::at(Button::Left, Pointer::new([740.0, 360.0], None, None)));
    events.drag(Drag::new(Button::Right, [1.0, 2.0], [3.0, 4.0], nodes.to_vec()));
    events.turn_wheel(-1.5);
    events.type_text("é \"x\"\u{8}\n");
    let seen = [live.read(&events.take())?, live.read(&events.take())?];
    let first: Value = serde_json::from_str(live.written().lines().next().unwrap()).unwrap();
    assert_eq!(
        (&first["tick"], &first["clicks"]),
        (&json!(1), &json!([{ "button": "left", "screen": [740.0, 360.0], "node": null }]))
    );
    assert!(first["drags"][0]["nodes"][0] == "crate" && first["drags"][0]["nodes"][1].is_u64());

    let mut replay = Player::new(Some(&live.written()), script)?;
    events.press("KeyQ");
    assert_eq!([replay.read(&events)?, replay.read(&events)?], seen);
    assert_eq!(replay.written(), live.written());
    Ok(())
}

#[test]
fn a_file_written_by_hand_is_picked_and_may_skip_ticks() -> Result<()> {
    let lines = "\u{feff}{\"clicks\": [{\"screen\": [750, 350]}, {\"screen\": [5, 5]}, {\"screen\": [640, 360]}]}\r\n\r\n\
        {\"tick\": 3, \"pointer\": {\"screen\": [740, 360]}, \"drags\": [{\"from\": [800, 400], \"to\": [600, 300]}]}\n\
        {\"pressed\": [\"KeyW\"]}";
    let mut player = Player::new(Some(lines), "assert((input.pointer ~= nil) == (world.tick == 3))")?;
    let [boxed, button] = ["crate", "button"].map(|name| player.simulation.world().find(name));
    let seen = [(); 5].map(|()| player.read(&Input::new()).unwrap());
    assert_eq!(Vec::from_iter(seen[0].clicks().iter().map(|click| click.node)), [boxed, button, None]);
    assert!(seen[0].clicks()[0].position.unwrap().distance(Vec3::new(11.0, 1.0, 2.0)) < 1e-3);
    assert_eq!((seen[2].pointer().unwrap().node, &seen[2].drags()[0].nodes[..]), (boxed, boxed.as_slice()));
    assert!(seen[3].down("KeyW") && seen[1] == Input::new() && seen[4] == Input::new());
    Ok(())
}

#[test]
fn a_bad_line_is_named_by_its_number() {
    for (line, cause) in [
        (r#"{"presed": []}"#, "did you mean `pressed`"),
        (r#"{"down": ["w"]}"#, "down.0: unknown key code `w`; did you mean `KeyW`"),
        (r#"{"tick": 1}"#, "tick: 1 does not come after 1"),
        (r#"{"tick": 4000000000}"#, "tick: "),
        (r#"{"clicks": [{"node": "crat"}]}"#, "clicks.0.node: unknown node `crat`"),
        (r#"{"clicks": [{"button": "back"}]}"#, "clicks.0.button"),
        (r#"{"pointer": {"node": 77}}"#, "no node has the number 77"),
        (r#"{"pointer": {"screen": [1e39, 0]}}"#, "finite"),
        (r#"{"drags": [{}]}"#, "needs `from` and `to`"),
        (r#"{"view": {"size": [0, 0]}}"#, "view.size"),
        (r#"{"text": "#, "cut off"),
    ] {
        let played = Player::new(Some(&format!("{{}}\n\n{line}")), "");
        assert_says(
            played.and_then(|mut player| player.read(&Input::new()).and(player.read(&Input::new()))),
            &["input.jsonl:3: ", cause],
        );
    }
}

#[test]
fn no_tick_follows_a_quit() -> Result<()> {
    let mut player = Player::new(None, "if world.tick == 2 then world:quit() end")?;
    assert_eq!([(); 2].map(|()| player.read(&Input::new()).is_ok() && player.simulation.has_quit()), [false, true]);
    assert_says(player.read(&Input::new()), &["has quit"]);
    Ok(())
}
