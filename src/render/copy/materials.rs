//! Each surface's bind group, and the traits that choose its pipelines.

use std::collections::BTreeSet;

use glam::Vec2;

use super::textures::Textures;
use crate::render::kit::{Bind, Group, Recorder, shader_struct};
use crate::scene::keys::Alpha;
use crate::scene::{Blend, Factors, Frames, MapKind, Moment, Stage, Surface, SurfaceId};

/// GL has 16 texture slots for a whole pipeline, and lighting takes four.
const TEXTURE_SLOTS: usize = 12;

shader_struct! {
    struct FlipbookGrid {
        clock: [u32; 2],
        cells: [u32; 2],
        count: u32,
        mode: u32,
    }

    struct MapPlacement {
        x_axis: Vec2,
        y_axis: Vec2,
        offset: Vec2,
        uv_set: u32,
        _padding: u32,
    }

    struct MaterialBlock {
        factors: Factors,
        flipbook: FlipbookGrid,
        _padding: [u32; 2],
        maps: [MapPlacement; MapKind::COUNT],
    }
}

/// Which pass draws a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Deferred,
    /// Opaque, but unlit or with more to it than the G-buffer holds.
    Forward,
    /// Shows what is behind it, so it is drawn back to front.
    Sorted,
}

/// All that a surface's pipelines depend on. Draws sort by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Traits {
    pub route: Route,
    pub alpha: Alpha,
    pub unlit: bool,
    pub clearcoat: bool,
    pub sheen: bool,
    pub iridescence: bool,
    pub transmission: bool,
    pub flipbook: bool,
    pub double_sided: bool,
    /// Four bits for each kind of map: its texture slot, or 15.
    pub slots: u64,
}

impl Traits {
    fn new(surface: &Surface, slots: u64) -> Self {
        let (factors, plain, lit) = (&surface.factors, Factors::default(), !surface.unlit);
        let clearcoat = lit && factors.clearcoat > 0.0;
        let sheen = lit && factors.sheen_color.max_element() > 0.0;
        let iridescence = lit && factors.iridescence > 0.0;
        let transmission = lit && factors.transmission > 0.0;
        let own_fresnel = (factors.ior, factors.specular, factors.specular_color)
            != (plain.ior, plain.specular, plain.specular_color)
            || surface.maps.iter().any(|map| matches!(map.kind, MapKind::Specular | MapKind::SpecularColor));
        let route = if transmission || matches!(surface.alpha, Alpha::Blend | Alpha::Add) {
            Route::Sorted
        } else if surface.unlit || clearcoat || sheen || iridescence || own_fresnel {
            Route::Forward
        } else {
            Route::Deferred
        };
        let Surface { alpha, unlit, double_sided, flipbook, .. } = *surface;
        Self {
            route,
            alpha,
            unlit,
            clearcoat,
            sheen,
            iridescence,
            transmission,
            flipbook: flipbook.is_some(),
            double_sided,
            slots,
        }
    }
}

pub struct Material {
    pub traits: Traits,
    pub group: Group,
    buffer: wgpu::Buffer,
    textures: Vec<(wgpu::TextureView, wgpu::Sampler)>,
    flipbook: Option<Frames>,
}

/// What about a surface changed that matters beyond it.
pub struct Change {
    /// Its traits or its bind group.
    pub binding: bool,
    pub flipbook: bool,
}

#[derive(Default)]
pub struct Materials {
    materials: Vec<Option<Material>>,
    textures: Textures,
    /// Those that are gliding or have a flipbook.
    restless: BTreeSet<SurfaceId>,
}

impl Materials {
    pub fn get(&self, id: SurfaceId) -> Option<&Material> {
        self.materials.get(id as usize)?.as_ref()
    }

    pub fn take(&mut self, recorder: &mut Recorder<'_>, stage: &Stage, id: SurfaceId) -> Change {
        let staged = &stage.surfaces[id as usize];
        let surface = &staged.surface;
        let (textures, slots) = self.assign_slots(recorder, surface);
        let (traits, flipbook, block) = (Traits::new(surface, slots), surface.flipbook, block(surface));
        self.materials.resize_with(stage.surfaces.len(), || None);
        let old = self.materials[id as usize].take();
        let change = Change {
            binding: old.as_ref().is_some_and(|old| old.traits != traits || old.textures != textures),
            flipbook: old.as_ref().is_some_and(|old| old.flipbook != flipbook),
        };
        let (buffer, group) = match old.filter(|old| old.textures == textures) {
            Some(old) => {
                recorder.write(&old.buffer, 0, &[block]);
                (old.buffer, old.group)
            }
            None => bind(recorder, block, &textures),
        };
        self.materials[id as usize] = Some(Material { traits, group, buffer, textures, flipbook });
        if flipbook.is_some() || staged.heading != surface.factors {
            self.restless.insert(id);
        } else {
            self.restless.remove(&id);
        }
        change
    }

    /// Maps that read one texture in one way share a slot.
    fn assign_slots(
        &mut self,
        recorder: &mut Recorder<'_>,
        surface: &Surface,
    ) -> (Vec<(wgpu::TextureView, wgpu::Sampler)>, u64) {
        let mut maps: Vec<_> = surface.maps.iter().collect();
        maps.sort_by_key(|map| map.kind);
        let (mut textures, mut slots) = (Vec::new(), u64::MAX);
        for map in maps {
            let texture = self.textures.get(recorder, map);
            let slot = textures.iter().position(|other| *other == texture).unwrap_or(textures.len());
            if slot == TEXTURE_SLOTS {
                log::warn!(
                    "a material has over {TEXTURE_SLOTS} different textures; its {:?} map is left out",
                    map.kind
                );
                continue;
            }
            textures.extend((slot == textures.len()).then_some(texture));
            slots ^= (15 ^ slot as u64) << (4 * map.kind as u64);
        }
        (textures, slots)
    }

    pub fn show_moment(&self, recorder: &mut Recorder<'_>, stage: &Stage, moment: Moment) {
        for (id, material) in self.restless.iter().filter_map(|&id| Some((id, self.get(id)?))) {
            let staged = &stage.surfaces[id as usize];
            let mut block = MaterialBlock {
                factors: staged.surface.factors.blend(&staged.heading, moment.blend),
                ..Default::default()
            };
            block.flipbook.clock = material.flipbook.map_or([0; 2], |frames| frames.clock(moment.time));
            let restless_part = std::mem::offset_of!(MaterialBlock, flipbook.cells);
            recorder.write(&material.buffer, 0, &bytemuck::bytes_of(&block)[..restless_part]);
        }
    }
}

fn block(surface: &Surface) -> MaterialBlock {
    let mut block = MaterialBlock { factors: surface.factors, ..Default::default() };
    if let Some(Frames { columns, rows, count, mode, .. }) = surface.flipbook {
        block.flipbook = FlipbookGrid { clock: [0; 2], cells: [columns, rows], count, mode: mode as u32 };
    }
    for map in &surface.maps {
        let [x_axis, y_axis, offset] = map.uv_transform.to_cols_array_2d().map(Vec2::from);
        block.maps[map.kind as usize] = MapPlacement { x_axis, y_axis, offset, uv_set: map.uv_set, _padding: 0 };
    }
    block
}

fn bind(
    recorder: &mut Recorder<'_>,
    block: MaterialBlock,
    textures: &[(wgpu::TextureView, wgpu::Sampler)],
) -> (wgpu::Buffer, Group) {
    let buffer = recorder.buffer("material", &[block], wgpu::BufferUsages::UNIFORM);
    let stand_in = recorder.kit.stand_ins.texture.clone();
    let used = textures.iter().map(|(view, sampler)| [Bind::Texture(view), Bind::Sampler(sampler)]);
    let slots = used.chain(std::iter::repeat([Bind::Texture(&stand_in), Bind::Smooth])).take(TEXTURE_SLOTS).flatten();
    let group = recorder.group(&std::iter::once(Bind::Block(&buffer)).chain(slots).collect::<Vec<_>>());
    (buffer, group)
}
