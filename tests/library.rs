//! Uses the public types as a program with its own loop would. These tests also pass with no cargo feature.

#[path = "compat/additions/api.rs"]
#[rustfmt::skip]
mod additions;
#[path = "compat/additions/far_positions.rs"]
#[rustfmt::skip]
mod far_position_additions;
#[path = "compat/additions/history.rs"]
#[rustfmt::skip]
mod history_additions;
#[path = "compat/additions/sources.rs"]
#[rustfmt::skip]
mod source_additions;

use std::error::Error as _;
use std::fs;
use std::time::Duration;

use inbetween::{
    Button, Camera, Changes, Click, Color, Environment, Error, ErrorKind, Filter, Image, Input, Logic, Material, Node,
    NodeId, Playback, Quality, Render, Renderer, Result, Shape, Simulation, Tonemap, Vec3, World,
};

/// The picture's size. The game's camera sees ten pixels to the metre, with the origin in the middle.
const SIZE: [u32; 2] = [80, 40];

/// A game whose hero walks a metre a tick while D is down. It despawns any node that is clicked.
#[derive(Default)]
struct Game {
    /// The names of the nodes that were clicked.
    taken: Vec<String>,
}

impl Logic for Game {
    fn init(&mut self, world: &mut World) -> Result<()> {
        world.set_environment(&Environment::new().background(Color::hex(0x000000)))?;
        world.set_material("white", &Material::new().unlit(true))?;
        world.spawn(&Node::new().camera(Camera::new().ortho_height(4.0)).position([0.0, 0.0, 5.0]))?;
        world.spawn(&Node::new().name("hero").mesh(Shape::Quad).material("white"))?;
        world.spawn(&Node::new().name("hat").parent("hero")).map(drop)
    }

    fn tick(&mut self, world: &mut World, input: &Input) -> Result<()> {
        for node in input.clicks().iter().filter_map(|click| click.node) {
            self.taken.extend(world.name(node)?.map(String::from));
            world.despawn(node)?;
        }
        if !input.down("KeyD") {
            return Ok(());
        }
        world.set("hero", &Node::new().position(world.pose("hero")?.position + Vec3::X))
    }
}

/// Returns the game at tick 0.
fn started() -> Result<(Simulation, Playback)> {
    let mut simulation = Simulation::new(10.0)?;
    let mut playback = Playback::new();
    playback.push(simulation.tick_with(&Input::new(), &mut Game::default())?)?;
    Ok((simulation, playback))
}

/// Makes one tick with this logic.
fn once(simulation: &mut Simulation, mut logic: impl FnMut(&mut World) -> Result<()> + Send) -> Result<Changes> {
    simulation.tick_with(&Input::new(), &mut |world: &mut World, _: &Input| logic(world))
}

fn pixel(image: &Image, x: usize, y: usize) -> &[u8] {
    &image.pixels()[4 * (y * image.size()[0] as usize + x)..][..4]
}

/// Returns the columns of the middle row that are not black.
fn lit_columns(image: &Image) -> Vec<usize> {
    (0..SIZE[0] as usize).filter(|&x| pixel(image, x, 20)[..3].iter().any(|&level| level > 127)).collect()
}

fn renderer() -> Result<Renderer> {
    let mut renderer = Renderer::new()?;
    renderer.set_quality(Quality::Low);
    Ok(renderer)
}

#[test]
fn logic_is_tested_with_input_that_the_test_builds() -> Result<()> {
    let (mut simulation, _) = started()?;
    let mut game = Game::default();
    let mut input = Input::new();
    input.press("KeyD");
    for _ in 0..3 {
        simulation.tick_with(&input.take(), &mut game)?;
    }
    let world = simulation.world();
    assert_eq!((world.tick(), world.world_position("hat")?), (3, Vec3::X * 3.0));
    let hat = world.find("hat");
    assert_eq!((world.children("hero")?, world.nodes().count()), (Vec::from_iter(hat), 3));

    input.release("KeyD");
    input.click(Click::new(Button::Left, hat, None));
    let changes = simulation.tick_with(&input.take(), &mut game)?;
    assert_eq!((changes.time(), game.taken), (Duration::from_millis(400), vec!["hat".to_owned()]));
    assert_eq!((simulation.world().children("hero")?, simulation.world().nodes().count()), (Vec::<NodeId>::new(), 2));
    Ok(())
}

#[test]
fn two_renderers_draw_one_playback_between_ticks_and_picking_agrees() -> Result<()> {
    let (mut simulation, mut playback) = started()?;
    let mut input = Input::new();
    let mut early = renderer()?;
    let mut late = renderer()?;
    assert_eq!(lit_columns(&early.render(&playback, SIZE)?), Vec::from_iter(35..45));
    input.press("KeyD");
    for _ in 0..2 {
        playback.push(simulation.tick_with(&input.take(), &mut Game::default())?)?;
    }
    playback.advance_to(Duration::from_millis(170));
    for renderer in [&mut late, &mut early] {
        assert_eq!(lit_columns(&renderer.render(&playback, SIZE)?), Vec::from_iter(52..62));
    }
    let hit = playback.pick([60.0, 20.0], SIZE).unwrap();
    assert!(Some(hit.node) == simulation.world().find("hero") && hit.position.distance(Vec3::X * 2.0) < 1e-4);
    assert_eq!(playback.pick([50.0, 20.0], SIZE), None);

    // Another playback takes the place of the first, and an empty one is no error.
    assert_eq!(lit_columns(&early.render(&started()?.1, SIZE)?), Vec::from_iter(35..45));
    assert_eq!(early.render(&Playback::new(), [3, 2])?.size(), [3, 2]);
    Ok(())
}

#[test]
fn a_playback_with_a_history_draws_earlier_times_and_one_without_stays_at_its_last_tick() -> Result<()> {
    let mut renderer = renderer()?;
    // The hero walks ten pixels in each tick of 100 ms.
    for (history, shown_ms) in [(1 << 20, [250, 70, 0, 170]), (0, [250, 200, 200, 200])] {
        let mut simulation = Simulation::new(10.0)?;
        let mut playback = Playback::with_history(history);
        let mut input = Input::new();
        input.press("KeyD");
        for _ in 0..=3 {
            playback.push(simulation.tick_with(&input.take(), &mut Game::default())?)?;
        }
        for (asked, shown) in [250, 70, 0, 170].into_iter().zip(shown_ms) {
            playback.seek(Duration::from_millis(asked));
            assert_eq!(playback.time(), Duration::from_millis(shown));
            let left = 35 + shown as usize / 10;
            assert_eq!(lit_columns(&renderer.render(&playback, SIZE)?), Vec::from_iter(left..left + 10));
        }
        assert_eq!(playback.earliest(), Duration::from_millis(if history > 0 { 0 } else { 200 }));
        playback.advance_to(Duration::ZERO);
        assert_eq!(playback.time(), Duration::from_millis(shown_ms[3] / 100 * 100));
    }
    Ok(())
}

#[test]
fn textures_and_models_come_from_memory() -> Result<()> {
    let (mut simulation, mut playback) = started()?;
    let mut renderer = renderer()?;
    let [red, green] = [[255, 0, 0, 255], [0, 255, 0, 255]];
    let strongest = |image: &Image, x| (0..3).max_by_key(|&channel| pixel(image, x, 20)[channel]);
    for (left, right, as_file) in [(red, green, true), (green, red, false), (red, green, true)] {
        playback.push(once(&mut simulation, |world| {
            let image = Image::new([2, 1], [left, right].concat())?;
            if as_file {
                world.add_file("made", image.to_png()?)
            } else {
                world.add_texture("made", image)?
            }
            world.set_material("white", &Material::new().texture("made").filter(Filter::Nearest))
        })?)?;
        playback.advance_to(playback.horizon());
        let image = renderer.render(&playback, SIZE)?;
        assert_eq!(
            [37, 42].map(|x| strongest(&image, x)),
            [left, right].map(|color| Some(usize::from(color == green)))
        );
    }
    once(&mut simulation, |world| {
        world.add_file("boat.glb", include_bytes!("../assets/harbour/sloop.glb"));
        world.spawn(&Node::new().name("boat").model("boat.glb")).map(drop)
    })?;
    assert!(simulation.world().find("boat/lantern").is_some());
    Ok(())
}

#[test]
fn misuse_is_an_error_that_names_the_cause() -> Result<()> {
    let says = |outcome: Result<()>, text: &str| {
        assert!(outcome.as_ref().unwrap_err().to_string().contains(text), "{outcome:?}")
    };
    let (mut simulation, mut playback) = started()?;
    let (mut other, _) = started()?;
    says(playback.push(other.tick(&Input::new())?), "another simulation");
    simulation.tick(&Input::new())?;
    says(playback.push(simulation.tick(&Input::new())?), "tick 1 next, not tick 2");
    says(once(&mut simulation, |world| world.cut_to("nobody")).map(drop), "nobody");
    says(simulation.tick(&Input::new()).map(drop), "an earlier tick failed");
    for rate in [0.0, f64::NAN, 1e9] {
        says(Simulation::new(rate).map(drop), "tick_rate");
    }
    says(Image::new([2, 2], [0; 17]).map(drop), "16 bytes, not 17");
    let mut renderer = Renderer::new()?;
    for size in [[0, 1], [1, 8193], [u32::MAX; 2]] {
        says(renderer.render(&playback, size).map(drop), "from 1 to 8192");
        says(Image::new(size, []).map(drop), "from 1 to 8192");
    }
    says(renderer.present(&playback, SIZE), "no window");
    Ok(())
}

#[test]
fn an_error_has_the_systems_as_its_source_through_every_layer() -> Result<()> {
    let kind = |error: Error| error.source()?.downcast_ref().map(std::io::Error::kind);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scene.toml"), "materials.a.texture = 'missing.png'").unwrap();
    for file in ["missing.toml", "scene.toml"] {
        assert_eq!(kind(Simulation::open(folder.path().join(file)).unwrap_err()), Some(std::io::ErrorKind::NotFound));
    }
    assert_eq!(
        kind(Error::caused_by(ErrorKind::Logic, std::io::Error::other("mine"))),
        Some(std::io::ErrorKind::Other)
    );
    assert!(Simulation::new(0.0).unwrap_err().source().is_none());
    Ok(())
}

#[test]
fn a_scenes_script_runs_or_names_the_feature_that_it_needs() {
    let opened = Simulation::open(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/walk.toml"));
    match opened {
        Ok(simulation) => assert!(cfg!(feature = "script") && simulation.world().dt() == 0.6),
        Err(error) => assert!(!cfg!(feature = "script") && error.to_string().contains("`script` feature"), "{error}"),
    }
}

#[test]
fn changes_and_what_draws_them_can_go_to_another_thread() {
    let (mut simulation, mut playback) = started().unwrap();
    let changes = simulation.tick(&Input::new()).unwrap();
    let mut renderer = renderer().unwrap();
    let drawn = std::thread::spawn(move || playback.push(changes).and_then(|()| renderer.render(&playback, SIZE)));
    assert_eq!(lit_columns(&drawn.join().unwrap().unwrap()), Vec::from_iter(35..45));
}

#[test]
fn a_table_gives_its_report_to_the_caller() -> Result<()> {
    let simulation = Simulation::open("assets/ferries.csv")?;
    let [report] = Vec::from_iter(simulation.world().table_reports())[..] else { panic!("there is one table") };
    assert!(report.guesses().contains(&"id=ferry".to_owned()) && report.warnings().is_empty());
    assert!(report.file().ends_with("ferries.csv") && report.summary().starts_with("5 objects"));
    Ok(())
}

#[test]
fn a_table_needs_no_tick_after_the_first() -> Result<()> {
    let mut simulation = Simulation::open("assets/ferries.csv")?;
    let mut playback = Playback::new();
    let time = Duration::from_secs(600);
    while playback.horizon() <= time {
        playback.push(simulation.tick(&Input::new())?)?;
    }
    playback.advance_to(time);
    assert_eq!(simulation.world().tick(), 0);
    assert_eq!(playback.time(), time);
    Ok(())
}

#[test]
fn a_feed_makes_ticks_until_it_ends() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let feed = folder.path().join("feed.jsonl");
    let lines = [r#"{"spawn": [{"name": "box"}]}"#, r#"{"tick": 4, "set": {"box": {"position": [3, 0, 0]}}}"#];
    fs::write(&feed, lines.join("\n")).unwrap();
    let mut simulation = Simulation::builder().feed(feed).tick_rate(2.0).build()?;
    while simulation.has_more_feed()? {
        simulation.tick(&Input::new())?;
    }
    assert_eq!(simulation.world().time(), 2.0);
    assert_eq!(simulation.world().world_position("box")?, Vec3::X * 3.0);
    assert!(!Simulation::new(10.0)?.has_more_feed()?);
    Ok(())
}

#[cfg(feature = "script")]
#[test]
fn a_seed_settles_a_scripts_random_numbers() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("script.luau");
    fs::write(&script, "function init(world) world:spawn{ name = 'a', position = { math.random(), 0, 0 } } end")
        .unwrap();
    let position_with = |seed| {
        let mut simulation = Simulation::builder().script(&script).seed(seed).build()?;
        simulation.tick(&Input::new())?;
        simulation.world().world_position("a")
    };
    assert_eq!(position_with(1)?, position_with(1)?);
    assert_ne!(position_with(1)?, position_with(2)?);
    Ok(())
}

#[test]
fn render_keys_override_the_scene_files_until_they_are_replaced() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let scene = folder.path().join("scene.toml");
    fs::write(&scene, "render = { exposure = -1, tonemap = 'none' }").unwrap();
    let mut playback = Playback::new();
    playback.push(Simulation::open(scene)?.tick_with(&Input::new(), &mut Game::default())?)?;
    let mut renderer = renderer()?;
    let assert_level = |renderer: &mut Renderer, expected: u8| {
        let level = pixel(&renderer.render(&playback, SIZE).unwrap(), 40, 20)[0];
        assert!(level.abs_diff(expected) <= 1, "{level} is not {expected}");
    };
    // In sRGB, a half of white is 188 and a quarter is 137.
    assert_level(&mut renderer, 188);
    renderer.set_render(&Render::new().exposure(-2.0))?;
    assert_level(&mut renderer, 137);
    let refused = renderer.set_render(&Render::new().exposure(0.0).supersample(9)).unwrap_err();
    assert_eq!(refused.key(), ["supersample"]);
    assert_level(&mut renderer, 137);
    renderer.set_render(&Render::new().tonemap(Tonemap::None))?;
    assert_level(&mut renderer, 188);
    Ok(())
}

#[test]
fn an_error_gives_its_file_line_column_and_key() {
    let folder = tempfile::tempdir().unwrap();
    let mut cases = vec![
        ("range.toml", "\n[[node]]\nlight.cone = 99", Some(3), Some(14), "node.0.light.cone"),
        ("texture.toml", "materials.a.texture = 'absent.png'", Some(1), Some(23), "materials.a.texture"),
        ("syntax.toml", "\ntitle = ?", Some(2), Some(9), ""),
        ("feed.jsonl", "{}\n\n{\"spawn\": [{\"mesh\": 7}]}", Some(3), None, "spawn.0.mesh"),
        ("table.csv", "time,x,y\n0,0,0\n1,1,0\n2,2,0\n3,abc,0", Some(5), None, ""),
        ("model.glb", "not a model", None, None, ""),
    ];
    if cfg!(feature = "script") {
        cases.extend([
            ("syntax.luau", "\nlocal = 1", Some(2), None, ""),
            ("raises.luau", "\n\nerror('no')", Some(3), None, ""),
            ("key.luau", "function init(world)\nworld:spawn{ mesh = 7 } end", Some(2), None, "mesh"),
        ]);
    }
    for (name, text, line, column, key) in cases {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        let builder = match name.rsplit('.').next() {
            Some("jsonl") => Simulation::builder().feed(&path),
            Some("luau") => Simulation::builder().script(&path),
            _ => Simulation::builder().file(&path),
        };
        let play = |mut simulation: Simulation| (0..3).try_for_each(|_| simulation.tick(&Input::new()).map(drop));
        let error = builder.build().and_then(play).unwrap_err();
        assert_eq!((error.file(), error.line(), error.column()), (Some(path.as_path()), line, column), "{error}");
        assert_eq!(error.key().join("."), key, "{error}");
    }
    assert_eq!(Simulation::new(0.0).unwrap_err().file(), None);
}
