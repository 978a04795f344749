//! Keys that take one word from a short list.

use super::choice::choices;

choices! {
    /// Which of a table's axes points up.
    #[derive(Default)]
    Up {
        /// The world's x, y and z are the table's x, z and −y.
        #[default]
        Z = "z",
        /// The table's axes are the world's own.
        Y = "y",
    }

    /// A unit of length.
    #[derive(Default)]
    Unit {
        /// Metres.
        #[default]
        M = "m",
        /// Centimetres.
        Cm = "cm",
        /// Millimetres.
        Mm = "mm",
        /// Kilometres.
        Km = "km",
        /// Feet.
        Ft = "ft",
        /// Decimetres.
        Dm = "dm",
        /// Micrometres.
        Um = "um",
        /// Inches.
        In = "in",
        /// Yards.
        Yd = "yd",
        /// Statute miles.
        Mi = "mi",
        /// Nautical miles.
        Nmi = "nmi",
    }

    /// A unit of time.
    TimeUnit {
        /// Days. Numbers from 25569 up are read as a spreadsheet's dates.
        D = "d",
        /// Hours.
        H = "h",
        /// Minutes.
        Min = "min",
        /// Seconds.
        S = "s",
        /// Milliseconds.
        Ms = "ms",
        /// Microseconds.
        Us = "us",
        /// Nanoseconds.
        Ns = "ns",
    }

    /// A unit of angle.
    AngleUnit {
        /// Degrees.
        Deg = "deg",
        /// Radians.
        Rad = "rad",
    }

    /// One of a body's own axes.
    Axis {
        /// Along +x.
        X = "x",
        /// Along +y.
        Y = "y",
        /// Along +z.
        Z = "z",
        /// Along −x.
        NegativeX = "-x",
        /// Along −y.
        NegativeY = "-y",
        /// Along −z.
        NegativeZ = "-z",
    }

    /// The mark before a number's decimals.
    Decimal {
        /// 1,250.5 is over a thousand.
        Point = "point",
        /// 1.250,5 is over a thousand.
        Comma = "comma",
    }

    /// What becomes of rows that cannot be true.
    Strays {
        /// Such rows are left out, with a warning.
        Skip = "skip",
        /// Such rows are shown as they are.
        Keep = "keep",
    }

    /// A built-in mesh, 1 m across and centred.
    #[derive(Default)]
    Shape {
        /// A box.
        #[default]
        Cube = "cube",
        /// A ball.
        Sphere = "sphere",
        /// A cylinder along Y, with both caps.
        Cylinder = "cylinder",
        /// A cone along Y, with its tip up.
        Cone = "cone",
        /// A square that faces +Z.
        Quad = "quad",
        /// A square that faces +Y.
        Plane = "plane",
    }

    /// How a node travels between ticks.
    #[derive(Default)]
    Motion {
        /// The node moves in a straight line.
        #[default]
        Linear = "linear",
        /// The node holds still, and jumps at the tick.
        Stepped = "stepped",
        /// The node moves along the parabola through its last three positions.
        Curved = "curved",
    }

    /// The shape of a light.
    #[derive(Default)]
    LightKind {
        /// Parallel rays along −Z, in lux.
        Directional = "directional",
        /// Rays in all directions, in candela.
        #[default]
        Point = "point",
        /// A cone about −Z, in candela.
        Spot = "spot",
    }

    /// What a material's alpha does.
    #[derive(Default)]
    Alpha {
        /// Alpha is ignored.
        #[default]
        Opaque = "opaque",
        /// The surface is cut out where alpha is below one half.
        Mask = "mask",
        /// Alpha is the share of what is behind that the surface covers.
        Blend = "blend",
        /// Alpha scales the surface's light, which is added to what is behind.
        Add = "add",
    }

    /// How a texture is read between its pixels.
    #[derive(Default)]
    Filter {
        /// Neighbouring pixels are blended.
        #[default]
        Linear = "linear",
        /// Each pixel is a hard square.
        Nearest = "nearest",
    }

    /// What a flipbook does after its last frame.
    #[derive(Default)]
    FlipbookMode {
        /// The flipbook starts again.
        #[default]
        Loop = "loop",
        /// The flipbook holds its last frame.
        Once = "once",
        /// The flipbook runs back to its first frame.
        PingPong = "ping-pong",
    }

    /// What the mouse does to a camera. Logic does not see these moves.
    #[derive(Default)]
    Controls {
        /// A left drag orbits the camera about its parent's origin, other drags pan, and the wheel zooms.
        #[default]
        Orbit = "orbit",
        /// A right drag pans over the ground, a middle drag turns, the wheel zooms, and a left drag selects.
        Map = "map",
    }

    /// A preset for the `[render]` keys that trade picture for speed.
    Quality {
        /// This lowers `medium` to one hard shadow cascade and coarser shapes, with no lamp shadows, anti-aliasing or bloom.
        Low = "low",
        /// This has fewer and smaller shadow cascades than `high`, fewer waves, no ambient occlusion, and SMAA.
        Medium = "medium",
        /// This has each of those keys at its default.
        High = "high",
        /// This adds bounced light, 32 samples and a shutter of half a frame to `high`. It is meant for images.
        Film = "film",
    }

    /// How the children of a `hud` follow each other.
    Flow {
        /// Each child lies under the one before.
        Column = "column",
        /// Each child lies to the right of the one before.
        Row = "row",
        /// The children form rows, which wrap at the box's width.
        Grid = "grid",
    }

    /// Which side of its box a text keeps to.
    #[derive(Default)]
    Align {
        /// The text keeps to the left.
        Left = "left",
        /// The text is centred.
        #[default]
        Center = "center",
        /// The text keeps to the right.
        Right = "right",
    }

    /// A corner of a rectangle, the middle of a side, or the centre.
    #[derive(Default)]
    Anchor {
        /// The top left corner.
        #[default]
        TopLeft = "top-left",
        /// The middle of the top.
        Top = "top",
        /// The top right corner.
        TopRight = "top-right",
        /// The middle of the left side.
        Left = "left",
        /// The middle.
        Center = "center",
        /// The middle of the right side.
        Right = "right",
        /// The bottom left corner.
        BottomLeft = "bottom-left",
        /// The middle of the bottom.
        Bottom = "bottom",
        /// The bottom right corner.
        BottomRight = "bottom-right",
    }

    /// How light of any strength is fitted to a screen.
    #[derive(Default)]
    Tonemap {
        /// Khronos PBR Neutral.
        Neutral = "neutral",
        /// Stephen Hill's fit of ACES, on the input divided by 0.6.
        Aces = "aces",
        /// Light is clamped to the screen's range.
        None = "none",
        /// Khronos PBR Neutral with a gentler dark end, where more light never lowers a channel.
        #[default]
        Soft = "soft",
    }
}
