//! The plain types that the world, the playback and the renderer share: poses, meshes, materials and [`Changes`].

mod answer;
mod assets;
mod blend;
mod camera;
mod changes;
mod clip;
mod components;
mod decal;
mod dirty;
mod emitter;
mod figure;
mod heading;
mod image;
mod markers;
mod material;
mod mesh;
mod model;
mod movement;
mod node;
mod origin;
mod panel;
mod panorama;
mod player;
mod pose;
mod posed;
mod projection;
mod rays;
mod rect;
mod recycled;
mod run_settings;
mod settings;
mod sound;
mod sphere;
mod stroke;
mod style;
mod summary;
mod table;
mod text;

pub use answer::{AnsweredKeys, AnsweredNode};
pub use assets::{Assets, Ground, Lease, Leased, Relief};
pub use blend::{Blend, Instant, Interpolated, Moment};
pub use camera::{
    CameraIdentity, CameraLimits, CameraName, CameraOverride, CameraPose, CameraSetup, FROM_THE_SOUTH, Followed,
    MOST_ZOOM, Orbit, Orbits, View, Viewpoint, aspect_of,
};
pub use changes::{Changes, Movements, Replayed};
pub use clip::{Channel, Clip, Easing, Property};
pub use components::{Atmosphere, EnvironmentState, Focus, Lens, LightState, WaterBody};
pub use decal::DecalState;
pub use dirty::DirtySet;
pub use emitter::{Emitter, ParticleKind, ParticleRun};
pub use figure::{
    BACKDROP_ALPHA, CHART_HEIGHT, Figure, Floor, Grid, GridLine, GroundKind, GroundView, MAP_LEVEL_FADE, MapSheet,
    Patch, Patches, ShownLegend, Surface, round_values, shaped,
};
pub use heading::{STEEPEST_TILT, along, upright};
pub use markers::{MARKER_POINTS, Markers};
pub use material::{Cover, Factors, FlipbookFrames, Map, MapKind, MaterialInstance, MaterialShader, Sampling, Wrap};
pub use mesh::{Level, Mesh, Morph, Topology};
pub use model::{ClipExtent, Joint, Model, ModelNode, Primitive, Skin};
pub use movement::{Curve, FOLLOWS_WAYPOINTS, Movement, TICK_BITS, Waypoints};
pub use node::{Extras, ModelNodeRef, NodeState, Part, Parts, Rig};
pub use origin::{far_offset, is_far};
pub use panel::{PICTURE_POINTS, PanelLook, PanelState, TEXT_PADDING};
pub use panorama::{HalfImage, Importance, Panorama, PanoramaGrid, PanoramaSun, luminance, on_sphere};
pub use player::{Layer, Player};
pub use pose::{Pose, facing};
pub use posed::{
    PlacedHud, PlacedPanel, Pointer, Posed, Scrolls, WaterPlane, bones, bounds_through_clips, nodes_within,
    posed_vertices,
};
pub use projection::{EARTH_RADIUS, Projection};
pub use rays::{
    Aabb, Hit, Ray, SpatialIndex, Sweep, TriangleTree, morton_code, spatial_order, sweep_in_world, swept_box,
};
pub use rect::Rect;
pub use recycled::Recycled;
pub use run_settings::RunSettings;
pub use settings::Settings;
pub use sound::{SampleReader, Samples, SoundClip, SoundState};
pub use sphere::Sphere;
pub use stroke::{LineKind, LineState, Polyline, TrailState};
pub use style::{OUTLINE_STEPS_PER_POINT, OWNS_GLOW, OWNS_TINT, OutlineLayer, Restyle, Shade, Style, StyleRow};
pub use summary::{Features, FloorMesh, Framing, LogicState, Summary, TableTimes};
pub use table::{
    Calendar, CellValue, DAY, LabelFonts, Labels, Legend, Nanos, Records, Row, SECOND, Series, Table, TableReport,
    TimeKind, TrackRow, Tracked, Trajectory, spans_between,
};
pub use text::{Font, Fonts, Glyph, PlacedGlyph, TextLayout};

pub use self::image::{Blocks, Image, check_size};
