//! The ground of a figure, which reaches the renderer as *patches*: meshes with a material each, chosen for a view.

use std::fmt;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

use crate::Result;
use crate::color::Color;
use crate::scene::{MaterialInstance, Mesh, Viewpoint};
use crate::weight::{Weigh, weigh_fields};

/// The sRGB colour of bare ground. It is a middle grey, on which both ends of a palette show.
const GROUND_COLOR: u32 = 0x5e6268;

/// A level of a map fades into the next over twice this share of an octave.
pub const MAP_LEVEL_FADE: f32 = 0.12;

/// Marks a material as a figure's ground. Level ground in full light shows in its own colours, and is darker in shade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GroundKind {
    /// The ground is level, so it casts no shadow.
    Level,
    Relief,
}

/// A level rectangle under some data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor {
    /// The least and the greatest X and Z.
    pub corners: [Vec2; 2],
    pub level: f32,
}

/// One piece of ground. Its material's factors are not used.
#[derive(Debug)]
pub struct Patch {
    pub mesh: Arc<Mesh>,
    pub material: MaterialInstance,
}

weigh_fields!(Patch { heap: [mesh, material] });

/// All that the choice of patches depends on.
#[derive(Clone, Copy)]
pub struct GroundView {
    pub viewpoint: Viewpoint,
    pub world_from_ground: Affine3A,
    /// The size of the picture in rendered pixels.
    pub size: [u32; 2],
}

/// The patches that cover the ground in a view.
pub struct Patches {
    pub list: Vec<Arc<Patch>>,
    /// Whether none of them stands in for finer ones that are still to come.
    pub are_final: bool,
}

/// Something that gives patches of ground.
pub trait Surface: fmt::Debug + Weigh + Send + Sync {
    /// Returns the patches for a view. If it `waits`, they are final, and depend on the view alone.
    fn patches(&self, view: &GroundView, waits: bool) -> Result<Patches>;

    /// Returns the height at an X and a Z. Unless it `waits`, that may be rough.
    fn height(&self, point: Vec2, waits: bool) -> f32;
}

/// The layers of a table's map, which have been loaded but not yet laid.
pub trait MapSheet: Weigh + Send + Sync {
    /// Returns the ground that shows the map. `floor` is the rectangle under the data.
    fn laid_on(&self, floor: Floor) -> Arc<dyn Surface>;

    /// Returns the least and the greatest X and Z of the map's pictures, if it has any.
    fn picture_corners(&self) -> Option<[Vec2; 2]>;
}

/// Bare ground is one patch.
impl Surface for Arc<Patch> {
    fn patches(&self, _: &GroundView, _: bool) -> Result<Patches> {
        Ok(Patches { list: vec![Arc::clone(self)], are_final: true })
    }

    fn height(&self, _: Vec2, _: bool) -> f32 {
        self.mesh.corners[0].y
    }
}

impl Floor {
    /// Returns the ground that has no map.
    pub fn bare(self) -> Arc<dyn Surface> {
        let [low, high] = self.corners;
        let corners = [low, low.with_y(high.y), high, high.with_y(low.y)];
        let mesh = Mesh {
            indices: vec![0, 1, 2, 0, 2, 3],
            positions: corners.map(|corner| Vec3::new(corner.x, self.level, corner.y)).into(),
            normals: vec![Vec3::Y; 4],
            colors: vec![Color::hex(GROUND_COLOR).0; 4],
            ..Mesh::empty()
        };
        let material = MaterialInstance::for_ground(GroundKind::Level, None);
        Arc::new(Arc::new(Patch { mesh: Arc::new(mesh.finished()), material }))
    }
}
