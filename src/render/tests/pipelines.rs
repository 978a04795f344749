//! Tests what a window's frames and a capture's do while the pipeline worker is paused.

use std::time::Duration;

use crate::render::gpu::{Canvas, Tuning};
use crate::render::{Adapters, Drawn, Frame, FrameRenderer, Missing, Show};
use crate::{
    Alpha, Camera, Color, Image, Input, Light, Material, Node, Playback, Quality, Result, Shape, Simulation, Water,
    World,
};

const SIZE: [u32; 2] = [48, 36];

/// A grey cube under a sun, seen from the front at nine pixels a metre.
struct Bench {
    simulation: Simulation,
    playback: Playback,
    frames: FrameRenderer,
    canvas: Canvas,
}

impl Bench {
    fn new(tuning: &str) -> Self {
        let mut gpu = Adapters::default().open_headless().unwrap();
        gpu.tuning = Tuning::new(gpu.is_software(), Some(tuning.as_ref())).unwrap();
        let frames = FrameRenderer::new(&gpu, Canvas::FORMAT);
        let canvas = Canvas::new(&gpu, SIZE, Canvas::FORMAT);
        let mut bench = Self { simulation: Simulation::new(10.0).unwrap(), playback: Playback::new(), frames, canvas };
        bench.tick(|_| Ok(()));
        bench.tick(|world| {
            world.spawn(&Node::new().camera(Camera::new().ortho_height(4.0)).position([0.0, 0.0, 9.0]))?;
            world.spawn(&Node::new().mesh(Shape::Cube).rotation([20.0, 30.0, 0.0])).map(drop)
        });
        bench
    }

    fn tick(&mut self, mut logic: impl FnMut(&mut World) -> Result<()> + Send) {
        let changes = self.simulation.tick_with(&Input::new(), &mut |world: &mut World, _: &Input| logic(world));
        self.playback.push(changes.unwrap()).unwrap();
        self.playback.advance_to(Duration::MAX);
    }

    fn draw(&mut self, quality: Quality, show: Show, missing: Missing) -> (Drawn, Image) {
        let frame = Frame { show, ..Frame::of(&self.playback, SIZE, quality) };
        let drawn = self.frames.draw(&self.playback, &frame, &Default::default(), &self.canvas.view, missing).unwrap();
        (drawn, self.canvas.read().unwrap())
    }

    /// Draws as a window does, until nothing is left to build.
    fn settle(&mut self) {
        while !self.draw(Quality::Low, Show::Final, Missing::Skip).0.is_complete {
            self.frames.pipelines().build_between_frames();
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn spawn_red_glow(&mut self) {
        self.tick(|world| {
            world.set_material("glow", &Material::new().color(Color::hex(0xff0000)).unlit(true).alpha(Alpha::Blend))?;
            world.spawn(&Node::new().mesh(Shape::Quad).material("glow").position([1.5, 0.0, 0.0])).map(drop)
        });
    }
}

fn shows_red_glow(image: &Image) -> bool {
    let [red, green, ..] = image.pixels[(24 + 13, 18)].0;
    red > 200 && green < 60
}

fn greatest_difference(a: &Image, b: &Image) -> u8 {
    a.pixels().iter().zip(b.pixels()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[test]
fn an_object_waits_for_its_pipeline_and_the_rest_of_the_frame_does_not() {
    let mut bench = Bench::new("gpu");
    bench.settle();
    let (_, before) = bench.draw(Quality::Low, Show::Final, Missing::Skip);
    let resume = bench.frames.pipelines().pause();
    bench.spawn_red_glow();
    let (drawn, during) = bench.draw(Quality::Low, Show::Final, Missing::Skip);
    // One new pipeline draws its colour, and one draws the depth of a mesh that could hide itself.
    assert!(!drawn.is_complete && drawn.pipelines_after_start == 2 && during.pixels() == before.pixels());
    resume();
    bench.settle();
    assert!(shows_red_glow(&bench.draw(Quality::Low, Show::Final, Missing::Skip).1));
}

#[test]
fn a_capture_waits_for_the_worker_and_is_right() {
    let mut bench = Bench::new("gpu");
    bench.spawn_red_glow();
    let resume = bench.frames.pipelines().pause();
    let capture = std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(300));
            resume();
        });
        bench.draw(Quality::Low, Show::Final, Missing::Wait).1
    });
    assert!(shows_red_glow(&capture));
    bench.settle();
    assert!(capture.pixels() == bench.draw(Quality::Low, Show::Final, Missing::Skip).1.pixels());
}

#[test]
fn the_general_pipelines_draw_new_lights_water_and_settings_until_the_specialised_ones_are_built() {
    let mut bench = Bench::new("software");
    bench.settle();
    let resume = bench.frames.pipelines().pause();
    bench.tick(|world| {
        let sun = Light::new().kind(crate::LightKind::Directional).intensity(1.0);
        world.spawn(&Node::new().light(sun).look_at([-1.0, -1.0, -1.0]))?;
        world.spawn(
            &Node::new().light(Light::new().shadows(true).color(Color::hex(0x00ff00))).position([1.0, 1.0, 2.0]),
        )?;
        world.spawn(&Node::new().water(Water::new()).position([0.0, -1.0, 0.0])).map(drop)
    });
    let vantages = [(Quality::Medium, Show::Final), (Quality::Low, Show::Normal)];
    let general = vantages.map(|(quality, show)| bench.draw(quality, show, Missing::Skip));
    resume();
    for ((drawn, general), (quality, show)) in general.iter().zip(vantages) {
        let (_, specialised) = bench.draw(quality, show, Missing::Wait);
        assert!(!drawn.is_complete && greatest_difference(general, &specialised) <= 2, "{quality:?} {show:?}");
    }
}

#[test]
fn a_window_that_follows_an_image_waits_until_no_upload_can_be_lost() {
    let mut bench = Bench::new("software");
    bench.draw(Quality::Low, Show::Final, Missing::Wait);
    let _paused = bench.frames.pipelines().pause();
    assert!(bench.draw(Quality::Low, Show::Final, Missing::Skip).0.counts.is_none());
}

/// Takes a shader's pipelines from a window that is drawing, and makes a change that needs them.
#[test]
fn a_frame_that_lacks_a_dispatch_or_a_bake_shows_nothing_and_a_later_one_is_whole() {
    let mut bench = Bench::new("gpu");
    for (step, path) in (1..).zip(["resolve/blend", "resolve/compact", "resample"]) {
        bench.settle();
        let (_, before) = bench.draw(Quality::Low, Show::Final, Missing::Skip);
        let resume = bench.frames.pipelines().pause();
        bench.frames.pipelines_mut().forget(path);
        bench.tick(|world| {
            world.add_texture(path, Image::new([64, 64], vec![255; 64 * 64 * 4])?)?;
            world.set_material(path, &Material::new().texture(path))?;
            let position = [-2.0, 2.0 - step as f32, 0.0];
            world.spawn(&Node::new().mesh(Shape::Sphere).material(path).position(position)).map(drop)
        });
        // The first frame is abandoned, and the second waits for the pipeline.
        for _ in 0..2 {
            let (drawn, during) = bench.draw(Quality::Low, Show::Final, Missing::Skip);
            assert!(drawn.counts.is_none() && !drawn.is_complete, "{path}");
            assert!(during.pixels().iter().all(|&value| value == 0), "{path}");
        }
        resume();
        bench.settle();
        let (_, after) = bench.draw(Quality::Low, Show::Final, Missing::Skip);

        let mut fresh = FrameRenderer::new(bench.frames.gpu(), Canvas::FORMAT);
        fresh
            .draw(
                &bench.playback,
                &Frame::of(&bench.playback, SIZE, Quality::Low),
                &Default::default(),
                &bench.canvas.view,
                Missing::Wait,
            )
            .unwrap();
        assert!(after.pixels() != before.pixels() && after.pixels() == bench.canvas.read().unwrap().pixels(), "{path}");
    }
}

#[test]
fn frames_with_ticks_and_without_them_make_no_more_bind_groups() {
    let mut bench = Bench::new("software");
    bench.tick(|world| {
        (0..20).try_for_each(|index| world.spawn(&Node::new().name(format!("n{index}")).mesh(Shape::Cube)).map(drop))
    });
    let play = |bench: &mut Bench| {
        bench.tick(|world| ["n0", "n19"].into_iter().try_for_each(|name| world.turn(name, [0.0, 1.0, 0.0], 10.0)));
        (0..3).for_each(|_| _ = bench.draw(Quality::High, Show::Final, Missing::Wait));
        bench.frames.bind_groups_created()
    };
    let [_, settled, later] = [(); 3].map(|()| play(&mut bench));
    assert_eq!(later, settled);
}
