//! Keys that take one word from a short list.

use serde::Deserialize;

use super::Value;

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl Value for $name {}
    )*};
}

choices! {
    /// Which of a table's axes points up.
    Up {
        /// Its x, y and z are the world's x, z and −y.
        #[default]
        Z,
        /// They are the world's own.
        Y,
    }

    /// A unit of length.
    Unit {
        /// Metres.
        #[default]
        M,
        /// Centimetres.
        Cm,
        /// Millimetres.
        Mm,
        /// Kilometres.
        Km,
        /// Feet.
        Ft,
    }

    /// A built-in mesh, 1 m across and centred.
    Shape {
        /// A box.
        #[default]
        Cube,
        /// A ball.
        Sphere,
        /// Along Y, with both caps.
        Cylinder,
        /// Along Y, with its tip up.
        Cone,
        /// A square that faces +Z.
        Quad,
        /// A square that faces +Y.
        Plane,
    }

    /// How a node travels between ticks.
    Motion {
        /// In a straight line.
        #[default]
        Linear,
        /// Not at all: it holds, and jumps at the tick.
        Stepped,
        /// Along the parabola through its last three positions.
        Curved,
    }

    /// The shape of a light.
    LightKind {
        /// Parallel rays along −Z, in lux.
        Directional,
        /// In all directions, in candela.
        #[default]
        Point,
        /// A cone about −Z, in candela.
        Spot,
    }

    /// What a material's alpha does.
    Alpha {
        /// Nothing.
        #[default]
        Opaque,
        /// Cuts out where it is below one half.
        Mask,
        /// Covers that much of what is behind.
        Blend,
        /// Scales light that is added to what is behind.
        Add,
    }

    /// How a texture is read between its pixels.
    Filter {
        /// Smoothly.
        #[default]
        Linear,
        /// As hard squares.
        Nearest,
    }

    /// What a flipbook does after its last frame.
    FlipbookMode {
        /// Starts again.
        #[default]
        Loop,
        /// Holds it.
        Once,
        /// Runs back to the first.
        PingPong,
    }

    /// What the mouse does to a camera, unseen by logic.
    Controls {
        /// A left drag orbits it about its parent's origin, other drags pan, and the wheel zooms.
        #[default]
        Orbit,
        /// A right drag pans over the ground, a middle drag turns, the wheel zooms, and a left drag draws a selection box.
        Map,
    }

    /// Which side of its box a text keeps to.
    Align {
        /// The left.
        Left,
        /// Neither.
        #[default]
        Center,
        /// The right.
        Right,
    }

    /// A corner of a rectangle, the middle of a side, or the middle of it all.
    Anchor {
        /// The top left corner.
        #[default]
        TopLeft,
        /// The middle of the top.
        Top,
        /// The top right corner.
        TopRight,
        /// The middle of the left side.
        Left,
        /// The middle.
        Center,
        /// The middle of the right side.
        Right,
        /// The bottom left corner.
        BottomLeft,
        /// The middle of the bottom.
        Bottom,
        /// The bottom right corner.
        BottomRight,
    }

    /// How light of any strength is fitted to a screen.
    Tonemap {
        /// Khronos PBR Neutral.
        #[default]
        Neutral,
        /// Stephen Hill's fit of ACES, on the input divided by 0.6.
        Aces,
        /// A clamp.
        None,
    }
}
