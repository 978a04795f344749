//! A program that uses every public item added since the first release. It must build and pass unedited.

use std::path::Path;
use std::time::Duration;

use inbetween::{
    Align, Anchor, Animation, Array, Arrays, Button, Camera, Changes, Click, Color, Colors, Column, Controls, Drag,
    Error, ErrorKind, Flash, Geometry, Hit, Hover, Image, Input, Light, Line, Material, Node, Numbers, Outline, Panel,
    Particles, Playback, Pointer, Quality, Quat, Renderer, Result, Shape, Simulation, Text, Tracks, Trail, Unit, Up,
    Vec2, Vec3, View, World,
};

const SIZE: [u32; 2] = [32, 18];

fn is_send<T: Send>() {}

fn keys() -> Result<()> {
    let white = Color::hex(0xffffff);
    let outline = Outline::new().color(white).width(2.0);
    let panel = Panel::from("a").text(Text::from("b")).font("a.ttf").font_size(9.0).align(Align::Left).color(white);
    let panel = panel.background(white).image("a.png").size([1.0, 1.0]).offset(Vec2::ONE).bar(0.5).declutter(true);
    let particles = Particles::new().rate(1.0).burst(1).life(1.0).speed(1.0).spread(1.0).gravity(Vec3::Y).size(0.1);
    let geometry = Geometry::new().positions(vec![Vec3::X; 3]).indices([0_u32, 1, 2]).normals(&[Vec3::Z; 3][..]);
    let tracks = Tracks::new().file("a.csv").id("a").time(1_u32).x("a").y("a").z(Column::from("a")).latitude("a");
    let tracks = tracks.longitude("a").altitude("a").rotation(vec![Column::from(1); 4]).heading("a").rate(1.0);
    let tracks = tracks.time_format("%s").up(Up::Y).unit(Unit::Cm).altitude_unit(Unit::Ft).origin(vec![0.0, 0.0]);
    let tracks = tracks.max_gap(1.0).color_by("a").label_by("a").trail(1.0).size(1.0).clock(true).legend(true);
    let node = Node::new()
        .geometry(geometry.uvs([Vec2::X; 3]).colors([white; 3]))
        .variant("Red")
        .animation(Animation::new().restart(true))
        .light(Light::new().diameter(1.0).angular_diameter(1.0))
        .camera(Camera::new().controls(Controls::Map).focus(1.0).aperture(0.1))
        .tint(white)
        .glow(white)
        .flash(Flash::new().color(white).seconds(1.0))
        .outline(outline.clone())
        .hover(Hover::new().tint(white).glow(white).outline(outline))
        .pickable(false)
        .label(String::from("a"))
        .hud(panel.anchor(Anchor::Top))
        .line(Line::new().points(Numbers::from([0.0; 6])).color(white).width(1.0).closed(true))
        .trail(Trail::new().seconds(1.0).color(white).width(1.0).fade(false))
        .particles(particles.color(Colors::from(white)).material("a"))
        .tracks(tracks)
        .copies(1)
        .each(Node::new())
        .lifetime(1.0)
        .via([Vec3::X])
        .over(1.0);
    assert_ne!(node.clone().without("tint")?, node);
    assert_ne!(Material::new().tonemapped(false).shader("a.wgsl").params([1.0]).reach(1.0), Material::new());

    use Anchor::*;
    let _ = [TopLeft, Top, TopRight, Left, Center, Right, BottomLeft, Bottom, BottomRight];
    let _ = ([Align::Center, Align::Right], Controls::Orbit, Up::Z, [Unit::M, Unit::Mm, Unit::Km]);
    let _ = [Quality::Medium, Quality::High, Quality::Film];
    Ok(())
}

fn start(world: &mut World, _: &Input) -> Result<()> {
    let image = Image::new([1, 1], [255; 4])?;
    world.add_file("a.png", image.to_png()?);
    world.add_texture("b", image)?;
    world.spawn(&Node::new().camera(Camera::new()).position([0.0, 0.0, 5.0]))?;
    let pair = world.spawn(&Node::new().name("pair").copies(2).each(Node::new().mesh(Shape::Cube)))?;
    let arrays = Arrays::new().position(&[Vec3::ZERO, Vec3::X * 9.0][..]).rotation(&[Quat::IDENTITY; 2][..]);
    let arrays = arrays.scale(Array::from(&[1.0_f32; 2][..])).tint(&[255_u8; 8][..]).visible(&[1_u8; 2][..]);
    world.set_arrays(pair, &arrays)?;
    assert_eq!((world.children(pair)?.len(), world.nodes().count()), (2, 4));
    let Hit { node, position, normal, distance, .. } = world.raycast(Vec3::Z, -Vec3::Z, 9.0)?.unwrap();
    assert!(position.distance(0.5 * normal) < 1e-4 && (distance - 0.5).abs() < 1e-4);
    assert!(world.near(Vec3::ZERO, 1.0)?.contains(&node));
    assert!(world.save("a/b", &1).is_err() && world.load::<u32>("never saved")?.is_none());
    Ok(())
}

fn input_of(playback: &mut Playback) -> Input {
    let (mut input, pointer) = (Input::new(), playback.point(Some(Vec2::new(16.0, 9.0)), SIZE));
    let Pointer { screen, node, position, .. } = pointer.unwrap();
    input.press("KeyW");
    input.release("KeyW");
    input.release_all();
    input.point(pointer);
    input.click(Click::at(Button::Left, Pointer::new(screen, node, position)));
    input.click(Click::new(Button::Right, None, None));
    input.drag(Drag::new(Button::Left, Vec2::ZERO, screen, Vec::from_iter(node)));
    input.turn_wheel(1.0);
    input.type_text("w");
    input.look(playback.view(SIZE));
    input.take()
}

fn finish(world: &mut World, input: &Input) -> Result<()> {
    let (middle, hit) = (Vec2::new(640.0, 360.0), world.find("pair/0"));
    assert!(hit.is_some());
    assert_eq!((input.pointer().unwrap().node, input.clicks()[0].screen), (hit, Some(middle)));
    let Drag { button, from, to, nodes, .. } = &input.drags()[0];
    assert_eq!((*button, *to - *from, nodes.first().copied()), (Button::Left, middle, hit));
    assert_eq!((input.wheel(), input.text()), (1.0, "w"));
    let View { eye, forward, up, size, fov, ortho_height, .. } = input.view().unwrap();
    assert!((eye + forward + up).distance(Vec3::new(0.0, 1.0, 4.0)) < 1e-4 && size.distance(2.0 * middle) < 1e-2);
    assert_eq!((fov, ortho_height), (Some(45.0), None));
    world.quit();
    Ok(())
}

/// It needs a window, so it is only compiled.
fn present<W>(window: W, playback: &Playback) -> Result<f32>
where
    W: raw_window_handle::HasWindowHandle + raw_window_handle::HasDisplayHandle + Send + Sync + 'static,
{
    let mut renderer = Renderer::for_window(window)?;
    renderer.present(playback, SIZE).map(|()| renderer.progress())
}

#[test]
fn a_program_that_uses_every_added_item_runs() -> Result<()> {
    keys()?;
    is_send::<(Changes, Playback, Renderer, Image)>();
    let _ = present::<winit::window::Window>;
    assert_eq!(Error::caused_by(ErrorKind::Logic, std::io::Error::other("mine")).kind(), ErrorKind::Logic);
    Simulation::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/cube.toml"))?.tick(&Input::new())?;

    let (mut simulation, mut playback) = (Simulation::new(10.0)?, Playback::new());
    playback.push(simulation.tick(&Input::new())?)?;
    playback.push(simulation.tick_with(&Input::new(), &mut start)?)?;
    playback.advance_to(playback.horizon());
    let changes = simulation.tick_with(&input_of(&mut playback), &mut finish)?;
    assert!(changes.time() == Duration::from_millis(200) && simulation.has_quit());
    playback.push(changes)?;
    playback.advance_to(playback.horizon() * 3 / 4);
    assert_eq!(playback.time(), Duration::from_millis(150));
    assert_eq!(playback.pick([16.0, 9.0], SIZE).map(|hit| hit.node), simulation.world().find("pair/0"));

    let mut renderer = Renderer::new()?;
    renderer.set_quality(Quality::Low);
    let image = renderer.render(&playback, SIZE)?;
    assert_eq!((image.size(), image.pixels().len()), (SIZE, 4 * 32 * 18));
    Ok(())
}
