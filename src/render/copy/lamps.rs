//! The point and spot lights, each with where its values start and end in this tick.

use glam::Vec3;

use crate::Result;
use crate::render::kit::{Recorder, Table, shader_struct};
use crate::scene::keys::LightKind;
use crate::scene::{Blend, Lamp, Slot, Stage};

shader_struct! {
    struct LampValues {
        color: Vec3,
        intensity: f32,
        range: f32,
        cone: f32,
        inner_cone: f32,
        _padding: u32,
    }

    pub struct LampSource {
        start: LampValues,
        end: LampValues,
        node: u32,
        is_spot: u32,
        _padding: [u32; 2],
    }
}

impl From<Lamp> for LampValues {
    fn from(Lamp { color, intensity, range, cone, inner_cone, .. }: Lamp) -> Self {
        Self { color, intensity, range: range.unwrap_or(-1.0), cone, inner_cone, _padding: 0 }
    }
}

pub struct Lamps {
    pub sources: Table<LampSource>,
    pub count: usize,
    /// The few lights that a frame works out on the CPU, since views depend on them.
    pub suns: Vec<Slot>,
    pub casters: Vec<Slot>,
}

impl Lamps {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { sources: Table::new(device, "lights"), count: 0, suns: Vec::new(), casters: Vec::new() }
    }

    pub fn take(&mut self, recorder: &mut Recorder<'_>, stage: &Stage) -> Result<()> {
        let (suns, lamps): (Vec<_>, Vec<_>) =
            stage.lights.iter().partition(|(_, lamp)| lamp.from.kind == LightKind::Directional);
        self.suns = suns.into_iter().map(|(slot, _)| *slot).collect();
        self.casters = lamps.iter().filter(|(_, lamp)| lamp.from.shadows).map(|(slot, _)| **slot).collect();
        self.count = lamps.len();
        let sources = lamps.into_iter().map(|(&node, lamp)| LampSource {
            start: lamp.from.into(),
            end: lamp.from.blend(&lamp.to, 1.0).into(),
            node,
            is_spot: (lamp.from.kind == LightKind::Spot).into(),
            _padding: [0; 2],
        });
        self.sources.write(recorder, 0, &sources.collect::<Vec<_>>())
    }
}
