//! Tests that another adapter takes over from one whose driver fails.

use crate::render::Renderer;
use crate::{ErrorKind, Input, Playback, Quality, Simulation};

/// Makes the renderer's device report an error, as a driver does that cannot compile a shader. Returns its name.
pub fn break_device(renderer: &mut Renderer) -> String {
    let gpu = renderer.frames().unwrap().gpu();
    let source = wgpu::ShaderSource::Wgsl(format!("no shader for {}", gpu.name()).into());
    drop(gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }));
    gpu.name()
}

#[test]
#[ignore = "needs both Vulkan and GL"]
fn the_next_adapter_draws_the_picture_and_with_none_left_the_first_error_is_given() {
    let mut playback = Playback::new();
    playback.push(Simulation::open("assets/cube.toml").unwrap().tick(&Input::new()).unwrap()).unwrap();
    let mut renderer = Renderer::new().unwrap();
    renderer.set_quality(Quality::Low);
    let expected = renderer.render(&playback, [64, 36]).unwrap();

    let first = break_device(&mut renderer);
    let drawn = renderer.render(&playback, [64, 36]).unwrap();
    assert_ne!(renderer.frames().unwrap().gpu().name(), first);
    let difference: usize =
        drawn.pixels().iter().zip(expected.pixels()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
    assert!(difference < drawn.pixels().len(), "{difference}");

    let error = loop {
        break_device(&mut renderer);
        if let Err(error) = renderer.render(&playback, [64, 36]) {
            break error;
        }
    };
    assert_eq!(error.kind(), ErrorKind::Gpu);
    assert!(error.to_string().contains(&first) && error.to_string().contains("No other adapter works"), "{error}");
}
