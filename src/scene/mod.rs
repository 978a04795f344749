//! What a scene is, on both sides of a tick: the [`World`] that logic changes, the [`Changes`] that
//! it yields, and the [`Playback`] that blends them for drawing.

mod assets;
mod behaviour;
mod blend;
mod camera_control;
mod changes;
mod clip;
mod color;
mod components;
mod dirty;
mod emitter;
mod id;
mod image;
pub mod keys;
mod material;
mod mesh;
mod model;
mod movement;
mod node;
mod orbit;
mod panel;
mod panorama;
mod playback;
mod player;
mod pose;
mod posed;
mod rays;
mod rect;
mod settings;
mod sphere;
mod stroke;
mod style;
mod table;
#[cfg(test)]
pub mod tests;
mod text;
mod viewpoint;
mod weight;
mod world;

pub use assets::{AssetKind, Assets, Ground, Lease, Leased, Relief};
pub use blend::{Blend, Instant, Interpolated, Moment};
pub use camera_control::{CameraControl, CameraOverride};
pub use changes::{Changes, Features, Followed, Movements, Recycled, Replayed, Summary, TableTimes};
pub use clip::{Clip, Easing, Property, Track};
pub use color::{Color, PackedColor, packed_from_srgb, unorm16};
pub use components::{Atmosphere, EnvironmentState, Focus, Lens, LightState, WaterBody};
pub use dirty::DirtySet;
pub use emitter::{Emitter, ParticleKind, ParticleRun};
pub use id::{AssetId, MaterialId, NodeId, Slot};
pub use material::{Factors, FlipbookFrames, Map, MapKind, MaterialInstance, MaterialShader, Sampling, Wrap};
pub use mesh::{Level, Mesh, Morph, Topology};
pub use model::{ClipExtent, Joint, Model, ModelNode, Primitive, Skin};
#[cfg(test)]
pub use movement::PackedPose;
pub use movement::{HAS_WAYPOINTS, IS_TIMED, Movement};
pub use node::{Extras, Member, NodeState, Part, Rig};
pub use orbit::Orbit;
pub use panel::{PICTURE_POINTS, PanelLook, PanelState, TEXT_PADDING};
pub use panorama::{HalfImage, Importance, Panorama, PanoramaGrid, PanoramaSun, luminance, on_sphere};
pub use playback::{Displayed, History, PathPoint, Playback, Ring, Version, in_points};
pub use player::{Layer, Player};
pub use pose::{Pose, facing};
pub use posed::{PlacedPanel, Pointer, Posed, WaterPlane, bones, bounds_through_clips, nodes_within, posed_vertices};
pub use rays::{Hit, Ray, SpatialIndex, Sweep, TriangleTree, spatial_order};
pub use rect::Rect;
pub use settings::{Quality, Settings};
pub use sphere::Sphere;
pub use stroke::{LineState, Polyline, TrailState};
pub use style::{OWNS_GLOW, OWNS_TINT, Restyle, Shade, Style, StyleRow};
pub use table::{Calendar, Cells, DAY, Legend, Nanos, Row, SECOND, Table, TableReport, TimeKind, Tracked, Trajectory};
pub use text::{Font, Fonts, Glyph, TextLayout};
pub use viewpoint::{CameraPose, View, Viewpoint, aspect_of};
pub use weight::{Ledger, Receipt, Scale, Weigh};
pub use world::{NEAR, World};

pub use self::image::{Blocks, Image, check_size};
