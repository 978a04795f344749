//! The scene that `cubes` in `benches/harness/scenes.py` describes, with what it does not need turned off.

use std::time::Duration;

use bevy::camera::visibility::NoCpuCulling;
use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::cluster::{ClusterConfig, GlobalClusterSettings};
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::pbr::DefaultOpaqueRendererMethod;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::transform::systems::StaticTransformOptimizations;
use bevy_transform_interpolation::prelude::{RotationInterpolation, TransformInterpolationPlugin};

use crate::options::{Mode, Options};

pub const TICK: Duration = Duration::from_millis(100);

/// The image that the camera draws into.
#[derive(Resource)]
pub struct Target(pub Handle<Image>);

pub fn plugin(app: &mut App) {
    if let Mode::Deferred = app.world().resource::<Options>().mode {
        app.insert_resource(DefaultOpaqueRendererMethod::deferred());
    }
    app.add_plugins(TransformInterpolationPlugin::default())
        .insert_resource(Time::<Fixed>::from_duration(TICK))
        // Everything moves, so looking for trees at rest is wasted work.
        .insert_resource(StaticTransformOptimizations::Disabled)
        .insert_resource(ClearColor(Color::srgb_u8(0x20, 0x24, 0x2c)))
        .insert_resource(GlobalAmbientLight { brightness: 0.3, ..default() })
        .insert_resource(DirectionalLightShadowMap { size: 2048 })
        .add_systems(Startup, (disable_gpu_clustering, spawn_camera, spawn_sun, spawn_cubes))
        .add_systems(FixedUpdate, spin);
}

/// A sun needs no clusters, and Bevy's clustering passes fail on a camera that has none.
fn disable_gpu_clustering(mut settings: ResMut<GlobalClusterSettings>) {
    settings.gpu_clustering = None;
}

fn spawn_camera(mut commands: Commands, mut images: ResMut<Assets<Image>>, options: Res<Options>) {
    let target = images.add(Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None));
    commands.insert_resource(Target(target.clone()));
    let mut camera = commands.spawn((
        Camera3d::default(),
        RenderTarget::from(target),
        Transform::from_xyz(0.0, 12.0, 20.0).looking_at(Vec3::ZERO, Vec3::Y),
        Projection::Perspective(PerspectiveProjection { fov: 45_f32.to_radians(), ..default() }),
        // Bevy scales light by 2^-ev100 / 1.2; this makes the factor 1, as it is in inbetween.
        Exposure { ev100: -1.2_f32.log2() },
        Tonemapping::KhronosPbrNeutral,
        DebandDither::Disabled,
        Msaa::Off,
        ClusterConfig::None,
    ));
    match options.mode {
        Mode::Forward => &mut camera,
        Mode::Prepass => camera.insert(DepthPrepass),
        Mode::Deferred => camera.insert((DepthPrepass, DeferredPrepass)),
    };
}

fn spawn_sun(mut commands: Commands) {
    commands.spawn((
        DirectionalLight { illuminance: 3.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 4, maximum_distance: 100.0, ..default() }.build(),
        Transform::from_xyz(1.0, 1.5, 4.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn spawn_cubes(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    options: Res<Options>,
) {
    let mesh = meshes.add(Cuboid::from_length(0.5));
    let materials: Vec<_> = (0..16)
        .map(|index| Color::srgb_u8(64 + 56 * (index % 4), 64 + 56 * (index / 4), 232 - 11 * index))
        .map(|base_color| materials.add(StandardMaterial { base_color, perceptual_roughness: 0.8, ..default() }))
        .collect();
    let side = f64::from(options.cubes).sqrt().ceil() as u32;
    let centred = move |cell: u32| cell as f32 - (side as f32 - 1.0) / 2.0;
    let cubes = (0..options.cubes).map(move |index| {
        (
            Mesh3d(mesh.clone()),
            MeshMaterial3d(materials[index as usize % materials.len()].clone()),
            Transform::from_xyz(centred(index % side), 0.0, centred(index / side)),
            // Only rotation changes, so Bevy need not ease translation and scale.
            RotationInterpolation,
        )
    });
    if options.gpu_culling {
        commands.spawn_batch(cubes.map(|cube| (cube, NoCpuCulling)));
    } else {
        commands.spawn_batch(cubes);
    }
}

fn spin(mut cubes: Query<&mut Transform, With<RotationInterpolation>>) {
    let turn = Quat::from_rotation_y(180_f32.to_radians() * TICK.as_secs_f32());
    for mut transform in &mut cubes {
        transform.rotate_local(turn);
    }
}
