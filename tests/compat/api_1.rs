//! A program written against the first release. It uses every public item, and must build and pass unedited.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{Sender, channel};

use inbetween::{
    Alpha, Animation, App, Background, Button, Camera, Click, Color, Environment, Error, ErrorKind, Filter, Flipbook,
    FlipbookMode, Fog, Input, Light, LightKind, Logic, Material, Motion, Node, NodeId, NodeRef, Pose, Quat, Result,
    Rotation, Scale, Shape, Spin, Terrain, Vec2, Vec3, Water, World,
};

const SMALL: [&str; 9] = ["--headless", "--duration", "0.3", "--fps", "10", "--size", "16x16", "--quality", "low"];

fn beside(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compat").join(name)
}

fn is_send<T: Send + Unpin + 'static>() {}
fn is_plain<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
fn is_value<T: Clone + Debug + PartialEq + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
fn is_copy<T: Copy + Debug + PartialEq + Send + Sync>() {}
fn is_error<T: std::error::Error + Display>() {}

fn read<T: serde::de::DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).unwrap()
}

/// The first of `all` is the default, and `words` are how files spell them.
fn assert_choices<T>(all: &[T], words: &str)
where
    T: Copy + Debug + Default + Ord + Hash + Send + Sync + serde::de::DeserializeOwned,
{
    assert_eq!(all[0], T::default());
    assert_eq!(words.split(' ').map(|word| read(&format!("{word:?}"))).collect::<Vec<T>>(), all);
}

fn assert_table<T: Clone + Debug + Default + PartialEq + Send + Sync + serde::de::DeserializeOwned>(new: T) {
    assert_eq!([T::default(), read("{}")], [new.clone(), new]);
}

fn values() -> Result<()> {
    is_send::<App>();
    is_send::<World>();
    is_plain::<Error>();
    is_error::<Error>();
    is_value::<(Input, NodeRef, Node, Material, Environment, Animation, Light, Camera, Water, Terrain)>();
    is_value::<(Spin, Flipbook, Fog, Click, Button, ErrorKind, Color, NodeId, Pose, Rotation, Scale, Background)>();
    is_copy::<(Click, Button, ErrorKind, Color, NodeId, Pose, Rotation, Scale, Background)>();

    let shapes = [Shape::Cube, Shape::Sphere, Shape::Cylinder, Shape::Cone, Shape::Quad, Shape::Plane];
    assert_choices(&shapes, "cube sphere cylinder cone quad plane");
    assert_choices(&[Motion::Linear, Motion::Stepped, Motion::Curved], "linear stepped curved");
    assert_choices(&[LightKind::Point, LightKind::Directional, LightKind::Spot], "point directional spot");
    assert_choices(&[Alpha::Opaque, Alpha::Mask, Alpha::Blend, Alpha::Add], "opaque mask blend add");
    assert_choices(&[Filter::Linear, Filter::Nearest], "linear nearest");
    assert_choices(&[FlipbookMode::Loop, FlipbookMode::Once, FlipbookMode::PingPong], "loop once ping-pong");

    assert_table(Node::new());
    assert_table(Animation::new());
    assert_table(Light::new());
    assert_table(Camera::new());
    assert_table(Water::new());
    assert_table(Terrain::new());
    assert_table(Spin::new());
    assert_table(Material::new());
    assert_table(Flipbook::new());
    assert_table(Environment::new());
    assert_table(Fog::new());
    assert_eq!(Node::new().without("light")?, read(r#"{"light": null}"#));
    assert_eq!(Animation::new().without("loop")?, read(r#"{"loop": null}"#));
    assert_eq!(Light::new().without("range")?, read(r#"{"range": null}"#));
    assert_eq!(Camera::new().without("fov")?, read(r#"{"fov": null}"#));
    assert_eq!(Water::new().without("foam")?, read(r#"{"foam": null}"#));
    assert_eq!(Terrain::new().without("seed")?, read(r#"{"seed": null}"#));
    assert_eq!(Spin::new().without("axis")?, read(r#"{"axis": null}"#));
    assert_eq!(Material::new().without("texture")?, read(r#"{"texture": null}"#));
    assert_eq!(Flipbook::new().without("rows")?, read(r#"{"rows": null}"#));
    assert_eq!(Environment::new().without("fog")?, read(r#"{"fog": null}"#));
    assert_eq!(Fog::new().without("color")?, read(r#"{"color": null}"#));

    let red = Color::hex(0xff0000);
    assert_eq!([Color::srgb(1.0, 0.0, 0.0), "#ff0000".parse()?, read("\"#ff0000\"")], [red; 3]);
    assert_eq!(red.with_alpha(0.0), "#ff000000".parse()?);
    assert_eq!([Background::default(), "sky".parse()?, read("\"sky\"")], [Background::Sky; 3]);
    assert_eq!([Background::from(red), "transparent".parse()?], [Background::Color(red), Background::Transparent]);
    assert_eq!([Rotation::from(Quat::IDENTITY), [0.0; 3].into(), read("[0, 0, 0]")], [Rotation::default(); 3]);
    assert_eq!([Scale::from(Vec3::splat(2.0)), [2.0; 3].into(), read("2")], [Scale::from(2.0); 3]);
    let name = String::from("a");
    for reference in [NodeRef::from(&name), name.clone().into(), read("\"a\"")] {
        assert_eq!(reference, NodeRef::from("a"));
    }
    let nothing = NodeId::default();
    assert!(nothing <= nothing.max(nothing) && std::collections::HashSet::from([nothing]).contains(&nothing));
    assert_ne!(NodeRef::from(nothing), NodeRef::from("a"));

    for kind in [
        ErrorKind::UnknownName,
        ErrorKind::DuplicateName,
        ErrorKind::Despawned,
        ErrorKind::ParentCycle,
        ErrorKind::BadValue,
        ErrorKind::Limit,
        ErrorKind::File,
        ErrorKind::Logic,
        ErrorKind::Gpu,
        ErrorKind::Window,
        ErrorKind::Usage,
        ErrorKind::Interrupted,
    ] {
        let error: Result<(), Error> = Err(Error::new(kind, 42));
        assert_eq!(error.map_err(|error| (error.kind(), error.to_string())), Err((kind, "42".to_owned())));
    }
    Ok(())
}

struct Game {
    hero: NodeId,
    ticks: Sender<u64>,
}

impl Logic for Game {
    fn init(&mut self, world: &mut World) -> Result<()> {
        let (white, pictures) = (Color::hex(0xffffff), beside("../../assets/harbour"));
        let flipbook = Flipbook::new().columns(2).rows(2).frames(3).frame_ms(50.0).mode(FlipbookMode::Once);
        let paint = Material::new().color(white).texture(pictures.join("glow.png")).filter(Filter::Nearest);
        let paint = paint.metallic(0.5).roughness(0.5).emissive(white).emissive_strength(0.5).unlit(false);
        world.set_material("paint", &paint.alpha(Alpha::Mask).double_sided(true).flipbook(flipbook))?;
        let environment = Environment::new().background(white).default_sun(false).ambient(0.5);
        let environment = environment.fog(Fog::new().color(white).density(0.01)).hdr(beside("grey.hdr"));
        world.set_environment(&environment.without("hdr")?)?;

        let hero = Node::new().name("hero").mesh(Shape::Cube).material("paint").position([1.0, 0.0, 0.0]);
        let hero = hero.rotation(Quat::IDENTITY).scale(2.0).visible(true).cast_shadows(true).billboard(false);
        self.hero = world.spawn(&hero.velocity(Vec3::X * 10.0).motion(Motion::Curved))?;
        let spin = Spin::new().axis(Vec3::Y).degrees_per_second(90.0);
        world.spawn(&Node::new().name("hat").parent(self.hero).position(Vec3::Y).spin(spin))?;
        let light = Light::new().kind(LightKind::Spot).color(white).intensity(5.0).range(9.0).shadows(true);
        world.spawn(&Node::new().light(light.cone(30.0).inner_cone(20.0)).look_at([0.0, -1.0, 0.0]))?;
        world.spawn(&Node::new().name("near").camera(Camera::new().fov(50.0).orbit(true)))?;
        world.spawn(&Node::new().name("flat").camera(Camera::new().ortho_height(9.0)).position([0.0, 1.0, 9.0]))?;
        let water = Water::new().size(Vec2::splat(5.0)).color(white).clarity(2.0).foam(0.1);
        world.spawn(&Node::new().water(water.wave_height(0.1).wave_length(2.0)))?;
        world.spawn(&Node::new().terrain(Terrain::new().size([4.0, 0.0, 4.0]).seed(1)).position([0.0, 3.0, 0.0]))?;
        let hills = Terrain::new().heightmap(pictures.join("glow.png")).size(Vec3::ONE);
        world.spawn(&Node::new().terrain(hills).position([50.0, 0.0, 0.0]))?;
        let clip = Animation::new().clip("flap").speed(2.0).looped(true).fade(0.1).offset(0.1).restart(true);
        world.spawn(&Node::new().model(pictures.join("gull.glb")).animation(clip))?;
        assert_eq!((world.tick(), world.time(), world.dt()), (0, 0.0, 0.1));
        Ok(())
    }

    fn tick(&mut self, world: &mut World, input: &Input) -> Result<()> {
        assert!(!input.down("KeyW") && !input.pressed("Space") && *input == Input::default());
        let unpack = |&Click { button, node, position, .. }: &Click| -> (bool, Option<NodeId>, Option<Vec3>) {
            (matches!(button, Button::Left | Button::Right | Button::Middle), node, position)
        };
        assert_eq!(input.clicks().iter().map(unpack).next(), None);
        self.ticks.send(world.tick()).unwrap();
        if world.tick() > 1 {
            assert_eq!(world.pose(self.hero).unwrap_err().kind(), ErrorKind::Despawned);
            return Ok(());
        }

        assert_eq!((world.find("hero"), world.name(self.hero)?), (Some(self.hero), Some("hero")));
        assert_eq!((world.parent("hat")?, world.is_visible("hat")?), (Some(self.hero), true));
        let Pose { position, rotation, scale, .. } = world.pose("hero")?;
        assert_eq!((position, rotation, scale), (Vec3::X * 2.0, Quat::IDENTITY, Vec3::splat(2.0)));
        assert_eq!(world.world_position("hat")?, Vec3::new(2.0, 2.0, 0.0));
        assert_eq!((world.height(0.0, 0.0), world.height(9.0, 0.0)), (Some(3.0), None));
        assert_eq!(world.reparent("hero", "hat").unwrap_err().kind(), ErrorKind::ParentCycle);
        assert_eq!(world.spawn(&Node::new().name("hat")).unwrap_err().kind(), ErrorKind::DuplicateName);

        world.unparent("hat")?;
        assert_eq!((world.parent("hat")?, world.pose("hat")?.position), (None, Vec3::new(2.0, 2.0, 0.0)));
        world.reparent("hat", "near")?;
        world.set("hat", &Node::new().visible(false))?;
        world.turn("hat", [0.0, 1.0, 0.0], 720.0)?;
        world.teleport("hat", &Node::new().position(Vec3::Z))?;
        assert_eq!((world.world_position("hat")?, world.is_visible("hat")?), (Vec3::Z, false));
        world.cut_to("flat")?;
        world.remove_material("paint");
        world.despawn(self.hero)?;
        assert!(!world.contains(self.hero));
        Ok(())
    }
}

fn main() -> Result<()> {
    values()?;

    let (ticks, made) = channel();
    App::new().flags(SMALL).logic(Game { hero: NodeId::default(), ticks }).run()?;
    assert_eq!(made.iter().collect::<Vec<_>>(), [1, 2]);

    let lost = |world: &mut World, _: &Input| world.turn("nobody", Vec3::Y, 1.0);
    let failed = App::default().flags(SMALL.map(String::from)).scene(beside("../../assets/cube.toml")).logic(lost);
    assert_eq!(failed.run().unwrap_err().kind(), ErrorKind::UnknownName);

    // This program's own command line is the test runner's, so that app is only made.
    drop(App::from_args());
    assert_eq!(App::new().flags(["--check"]).main(), ExitCode::SUCCESS);
    Ok(())
}
