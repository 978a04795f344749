//! The pipeline and the textures that draw a terrain's layers.
//!
//! A layer's pictures are not packed or copied. Each takes one of the material's own texture slots, and so keeps its
//! size, its filter and its compression. `shaders/lib/cover.wgsl` reads them in this order:
//!
//! | slots | picture |
//! |---|---|
//! | 0 to 3 | each layer's colour map |
//! | 4 to 7 | each layer's normal map |
//! | 8 | the splat map |

use super::batch_key::{Encoding, MaterialKey, MaterialState, TextureKey};
use crate::limits::TERRAIN_LAYERS;
use crate::playback::Playback;
use crate::render::constants::{FIRST_LAYER_NORMAL_SLOT, SPLAT_SLOT, TEXTURE_SLOTS};
use crate::scene::{Cover, MapKind, MaterialInstance, Sampling, Wrap};

const SLOTS: usize = SPLAT_SLOT as usize + 1;
const _: () = assert!(SLOTS == 2 * TERRAIN_LAYERS + 1 && SLOTS <= TEXTURE_SLOTS);

/// Everything about a terrain's layers that its pipelines depend on. The default stands for no layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CoverKey {
    pub layer_count: u8,
    /// A bit for each texture slot that has a picture.
    pub filled_slots: u16,
    /// A bit for each unlit layer among lit ones. If all are unlit, the whole material is, and no bit is set.
    pub unlit_layers: u8,
}

/// Returns the state of the material that has this cover.
pub fn state(cover: &Cover, playback: &Playback) -> MaterialState {
    let layers = Vec::from_iter(cover.layers.iter().map(|&id| &playback.materials[id as usize].from));
    let unlit = layers.iter().all(|layer| layer.unlit);
    let as_typed = layers.iter().all(|layer| layer.as_typed);
    let whole = MaterialState::of(&MaterialInstance { unlit, as_typed, ..MaterialInstance::default() });

    let slots = textures_by_slot(cover, &layers);
    let key = CoverKey {
        layer_count: layers.len() as u8,
        filled_slots: bits(slots.iter().map(Option::is_some)),
        unlit_layers: bits(layers.iter().map(|layer| layer.unlit && !unlit)) as u8,
    };
    // A set of textures has no gaps, so a slot that is never read holds a picture from another.
    let filler = slots.into_iter().flatten().next();
    let textures = slots.into_iter().filter_map(|texture| texture.or(filler)).collect();
    MaterialState { key: MaterialKey { cover: key, ..whole.key }, textures, ..whole }
}

fn textures_by_slot(cover: &Cover, layers: &[&MaterialInstance]) -> [Option<TextureKey>; SLOTS] {
    let mut slots = [None; SLOTS];
    for (index, layer) in layers.iter().enumerate() {
        let repeating = |kind, encoding| {
            let map = layer.map(kind)?;
            let sampling = Sampling { wrap: [Wrap::Repeat; 2], has_explicit_gradients: true, ..map.sampling };
            Some(TextureKey { image: map.image.id, encoding, sampling })
        };
        slots[index] = repeating(MapKind::Color, Encoding::Srgb);
        slots[FIRST_LAYER_NORMAL_SLOT as usize + index] = repeating(MapKind::Normal, Encoding::Linear);
    }
    let sampling = Sampling { wrap: [Wrap::Clamp; 2], ..Sampling::default() };
    slots[SPLAT_SLOT as usize] =
        cover.splat.as_ref().map(|splat| TextureKey { image: splat.id, encoding: Encoding::Linear, sampling });
    slots
}

/// Packs flags into a word, with the first in the lowest bit.
fn bits(flags: impl DoubleEndedIterator<Item = bool>) -> u16 {
    flags.rfold(0, |bits, flag| bits << 1 | u16::from(flag))
}
