//! The scenes that `benches/harness/peer.py` describes, with what they do not need turned off.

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

use crate::characters;
use crate::options::{Mode, Options, Subject};

pub const TICK: Duration = Duration::from_millis(100);
pub const GROUND: f32 = -0.25;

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
        .add_systems(
            Startup,
            (disable_gpu_clustering, spawn_camera, spawn_sun, spawn_ground, spawn_shapes, characters::spawn),
        )
        .add_systems(FixedUpdate, spin);
}

/// A sun needs no clusters, and Bevy's clustering passes fail on a camera that has none.
fn disable_gpu_clustering(mut settings: ResMut<GlobalClusterSettings>) {
    settings.gpu_clustering = None;
}

fn spawn_camera(mut commands: Commands, mut images: ResMut<Assets<Image>>, options: Res<Options>) {
    let target = images.add(Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None));
    commands.insert_resource(Target(target.clone()));
    let (eye, aim) = match options.subject {
        Subject::Characters(_) => (Vec3::new(0.0, 6.0, 20.0), Vec3::new(0.0, 0.0, -20.0)),
        Subject::Cubes | Subject::Spheres => (Vec3::new(0.0, 12.0, 20.0), Vec3::ZERO),
    };
    let mut camera = commands.spawn((
        Camera3d::default(),
        RenderTarget::from(target),
        Transform::from_translation(eye).looking_at(aim, Vec3::Y),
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

fn spawn_ground(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::default().mesh().size(1000.0, 1000.0))),
        MeshMaterial3d(materials.add(matte(Color::srgb_u8(0x80, 0x80, 0x80)))),
        Transform::from_xyz(0.0, GROUND, 0.0),
    ));
}

fn matte(base_color: Color) -> StandardMaterial {
    StandardMaterial { base_color, perceptual_roughness: 0.8, ..default() }
}

/// One of sixteen hues, a little darker each time round.
fn color(index: u32) -> Color {
    let hue = (index % 16) as u8;
    let darker = (index / 16 % 64) as u8;
    Color::srgb_u8(64 + 56 * (hue % 4) - darker, 64 + 56 * (hue / 4) - darker, 232 - 11 * hue - darker)
}

fn spawn_shapes(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    options: Res<Options>,
) {
    let mesh = match options.subject {
        Subject::Cubes => meshes.add(Cuboid::from_length(0.5)),
        Subject::Spheres => meshes.add(Sphere::new(0.25).mesh().uv(48, 24)),
        Subject::Characters(_) => return,
    };
    let materials: Vec<_> = (0..options.materials).map(|index| materials.add(matte(color(index)))).collect();
    let count = options.count;
    let shapes = (0..count).map(move |index| {
        (
            Mesh3d(mesh.clone()),
            MeshMaterial3d(materials[index as usize % materials.len()].clone()),
            Transform::from_translation(cell(index, count)),
            // Only rotation changes, so Bevy need not ease translation and scale.
            RotationInterpolation,
        )
    });
    if options.gpu_culling {
        commands.spawn_batch(shapes.map(|shape| (shape, NoCpuCulling)));
    } else {
        commands.spawn_batch(shapes);
    }
}

/// Returns the position of one of `count` cells of a square grid about the origin. The cells are 1 m apart.
pub fn cell(index: u32, count: u32) -> Vec3 {
    let side = f64::from(count).sqrt().ceil() as u32;
    let centred = |cell: u32| cell as f32 - (side as f32 - 1.0) / 2.0;
    Vec3::new(centred(index % side), 0.0, centred(index / side))
}

fn spin(mut shapes: Query<&mut Transform, With<RotationInterpolation>>) {
    let turn = Quat::from_rotation_y(180_f32.to_radians() * TICK.as_secs_f32());
    for mut transform in &mut shapes {
        transform.rotate_local(turn);
    }
}
