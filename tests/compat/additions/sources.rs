//! A program that uses the public items for feeds, seeds, render settings and an error's place. It must build and pass
//! unedited.

use std::path::Path;

use inbetween::{Error, Input, Render, Renderer, Result, Simulation, SimulationBuilder, Tonemap};

fn is_send<T: Send>() {}

#[test]
fn a_program_that_builds_a_simulation_with_a_feed_runs() -> Result<()> {
    is_send::<SimulationBuilder>();
    let folder = tempfile::tempdir().unwrap();
    let feed = folder.path().join("feed.jsonl");
    std::fs::write(&feed, "{}\n{\"camera\": \"nobody\"}").unwrap();
    let scene = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/cube.toml");
    let builder: SimulationBuilder = Simulation::builder().file(scene).feed(&feed).seed(u64::MAX).tick_rate(5.0);
    assert!(builder.clone().script("absent.luau").build().is_err());

    let mut simulation = builder.build()?;
    simulation.tick(&Input::new())?;
    simulation.tick(&Input::new())?;
    assert!(simulation.has_more_feed()?);
    let error: Error = simulation.tick(&Input::new()).unwrap_err();
    let place: (Option<&Path>, Option<u64>, Option<u64>) = (error.file(), error.line(), error.column());
    assert_eq!(place, (Some(feed.as_path()), Some(2), None));
    let key: &[String] = error.key();
    assert_eq!(key, ["camera"]);
    Ok(())
}

#[test]
fn a_program_that_sets_every_render_key_runs() -> Result<()> {
    let _ = [Tonemap::Neutral, Tonemap::None];
    let keys = Render::new()
        .tonemap(Tonemap::Aces)
        .exposure(1.0)
        .antialias(false)
        .supersample(2)
        .ambient_occlusion(false)
        .bloom(false)
        .shadow_cascades(2)
        .shadow_size(512)
        .shadow_distance(50.0)
        .soft_shadows(false)
        .lamp_shadows(false)
        .reflection_scale(0.25)
        .water_waves(8)
        .lod_error(2.0)
        .occlusion_culling(true)
        .samples(4)
        .shutter(0.5)
        .bounce(true);
    Renderer::new()?.set_render(&keys.without("bounce")?)
}
