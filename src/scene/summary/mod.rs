//! The facts about a whole world that every tick repeats. Each part has one job and its own file.

mod camera;
mod drawing;
mod framing;
mod logic;
mod tables;

use glam::Vec3;

pub use self::camera::ActiveCamera;
pub use self::drawing::{DrawingNeeds, Features};
pub use self::framing::{FloorMesh, Framing};
pub use self::logic::LogicState;
pub use self::tables::TableTimes;

/// The facts about a whole world at one tick. The playback has those of the last tick reached, except that it takes
/// `DrawingNeeds::features` as soon as the blend to a tick begins.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    pub camera: ActiveCamera,
    pub framing: Framing,
    pub drawing: DrawingNeeds,
    pub logic: LogicState,
    /// The times of the world's tables, if it has had any.
    pub tables: Option<TableTimes>,
    /// The offset that has been subtracted from every position, in a scene that lies far from zero.
    pub origin: Vec3,
}
