//! Uploads the point and spot lights, each with its values at the start and at the end of the tick.

use glam::Vec3;

use crate::Result;
use crate::id::Slot;
use crate::keys::LightKind;
use crate::playback::Playback;
use crate::render::gpu::{Context, RowBuffer};
use crate::scene::{Blend, LightState};
use crate::shader_struct::shader_struct;

shader_struct! {
    /// The values of a lamp that blend over a tick.
    struct LampValues {
        color: Vec3,
        intensity: f32,
        /// The lamp's range in metres, or a negative number if it has none.
        range: f32,
        cone: f32,
        inner_cone: f32,
        diameter: f32,
    }

    /// A lamp as `resolve/lamps.wgsl` reads it.
    pub struct LampSource {
        start: LampValues,
        end: LampValues,
        node: u32,
        is_spot: u32,
        _padding: [u32; 2],
    }
}

impl From<LightState> for LampValues {
    fn from(LightState { color, intensity, range, cone, inner_cone, diameter, .. }: LightState) -> Self {
        Self { color, intensity, range: range.unwrap_or(-1.0), cone, inner_cone, diameter }
    }
}

pub struct Lamps {
    pub sources: RowBuffer<LampSource>,
    pub count: usize,
}

impl Lamps {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { sources: RowBuffer::new(device, "lights"), count: 0 }
    }

    /// Replaces all the lamps with those in these slots.
    pub fn update(&mut self, cx: &mut Context, playback: &Playback, lamps: &[Slot]) -> Result<()> {
        let sources = lamps.iter().map(|&node| {
            let light = playback.lights[&node];
            LampSource {
                start: light.from.into(),
                end: light.from.blend(&light.to, 1.0).into(),
                node,
                is_spot: (light.from.kind == LightKind::Spot).into(),
                _padding: [0; 2],
            }
        });
        self.count = lamps.len();
        self.sources.write(cx, 0, &sources.collect::<Vec<_>>())
    }
}
