//! The square that a map's quadtree divides, and where its points lie on the ground.
//!
//! A point of the square is a *uv*, from 0 at its north-west corner to 1. A table's *coordinates* are its longitude and
//! latitude, or its own x and y. A point of the ground is the X and Z of the table's node.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec2Swizzles, Vec3Swizzles};

use crate::scene::{Projection, Table};

/// The texels along the side of a tile or a patch.
pub const SIDE: usize = 256;
/// Web Mercator's square ends at this latitude.
const MERCATOR_LATITUDE: f64 = 85.051_128_779_8;

/// One square of a quadtree, numbered as web maps number their tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Quad {
    pub level: u8,
    pub x: u32,
    pub y: u32,
}

impl Quad {
    pub const ROOT: Self = Self { level: 0, x: 0, y: 0 };

    /// Returns the quad of a level that a uv is in, or else the nearest.
    pub fn holding(uv: DVec2, level: u8) -> Self {
        let count = 1_u32 << level;
        let [x, y] = (uv * f64::from(count)).to_array().map(|along| (along as u32).min(count - 1));
        Self { level, x, y }
    }

    pub fn parent(self) -> Option<Self> {
        Some(Self { level: self.level.checked_sub(1)?, x: self.x / 2, y: self.y / 2 })
    }

    /// Returns the four quarters, row by row.
    pub fn children(self) -> [Self; 4] {
        [0, 1, 2, 3].map(|index| Self { level: self.level + 1, x: 2 * self.x + index % 2, y: 2 * self.y + index / 2 })
    }

    /// Returns the length of its side in uv.
    pub fn side(self) -> f64 {
        0.5_f64.powi(self.level.into())
    }

    /// Returns the uv of a point that is given as shares of the quad's side.
    pub fn uv(self, share: DVec2) -> DVec2 {
        (DVec2::new(self.x.into(), self.y.into()) + share) * self.side()
    }

    pub fn share_of(self, uv: DVec2) -> DVec2 {
        uv / self.side() - DVec2::new(self.x.into(), self.y.into())
    }
}

/// How a table's coordinates lie on the ground.
#[derive(Clone, Copy)]
pub enum Coordinates {
    Degrees(Projection),
    /// A point of the ground is the coordinates times `scale`, less `offset`.
    Own {
        scale: DVec2,
        offset: DVec2,
    },
}

impl Coordinates {
    pub fn of(table: &Table) -> Self {
        match table.place {
            Some(origin) => Self::Degrees(Projection::about(origin)),
            None => Self::Own { scale: turned(table.own_units), offset: table.offset.xz().as_dvec2() },
        }
    }

    pub fn are_degrees(&self) -> bool {
        matches!(self, Self::Degrees(_))
    }

    pub fn on_ground(&self, coordinates: DVec2) -> DVec2 {
        match self {
            Self::Degrees(projection) => turned(projection.project(coordinates.yx())),
            Self::Own { scale, offset } => coordinates * scale - offset,
        }
    }

    pub fn at(&self, ground: DVec2) -> DVec2 {
        match self {
            Self::Degrees(projection) => projection.place_of(turned(ground)).yx(),
            Self::Own { scale, offset } => (ground + offset) / scale,
        }
    }
}

/// Converts east and north to X and Z, or back.
fn turned(point: DVec2) -> DVec2 {
    point.with_y(-point.y)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// The square is Web Mercator's, so that a quad is a tile.
    World,
    /// The square starts at the least corner of this rectangle of the ground, and only the rectangle is drawn.
    Rectangle([DVec2; 2]),
}

#[derive(Clone, Copy)]
pub struct Chart {
    pub coordinates: Coordinates,
    pub extent: Extent,
}

impl Chart {
    /// Returns the greatest uv that is drawn.
    pub fn end(&self) -> DVec2 {
        match self.extent {
            Extent::World => DVec2::ONE,
            Extent::Rectangle([low, high]) => (high - low) / (high - low).max_element(),
        }
    }

    pub fn on_ground(&self, uv: DVec2) -> DVec2 {
        match self.extent {
            Extent::World => self.coordinates.on_ground(from_mercator(uv)),
            Extent::Rectangle([low, high]) => low + uv * (high - low).max_element(),
        }
    }

    pub fn coordinates_at(&self, uv: DVec2) -> DVec2 {
        match self.extent {
            Extent::World => from_mercator(uv),
            Extent::Rectangle(_) => self.coordinates.at(self.on_ground(uv)),
        }
    }

    pub fn uv_of(&self, coordinates: DVec2) -> DVec2 {
        match self.extent {
            Extent::World => to_mercator(coordinates),
            Extent::Rectangle([low, high]) => {
                (self.coordinates.on_ground(coordinates) - low) / (high - low).max_element()
            }
        }
    }
}

/// Converts a longitude and a latitude to a uv of Web Mercator. A longitude beyond 180° gives a u beyond the square.
pub fn to_mercator(degrees: DVec2) -> DVec2 {
    let latitude = degrees.y.clamp(-MERCATOR_LATITUDE, MERCATOR_LATITUDE).to_radians();
    DVec2::new(degrees.x / 360.0 + 0.5, 0.5 - latitude.tan().asinh() / TAU)
}

pub fn from_mercator(uv: DVec2) -> DVec2 {
    DVec2::new((uv.x - 0.5) * 360.0, (PI - uv.y * TAU).sinh().atan().to_degrees())
}

/// Returns the longitude of the same meridian that is nearest to `near`.
pub fn nearest_turn(longitude: f64, near: f64) -> f64 {
    longitude - 360.0 * ((longitude - near) / 360.0).round()
}

/// Returns the least and the greatest corner of some points.
pub fn corners_of(points: impl IntoIterator<Item = DVec2>) -> Option<[DVec2; 2]> {
    points.into_iter().map(|point| [point; 2]).reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
}
