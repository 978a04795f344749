//! A node's tint, glow, flash and outline, in the form that the GPU reads too.

use std::time::Duration;

use super::Instant;
use crate::color::{Color, PackedColor};
use crate::keys::{Hover, Node, Outline, Patch};
use crate::shader_struct::shader_struct;
use crate::weight::weigh_inline;

/// The bit of `Shade::owns` that says that the node has a tint of its own.
pub const OWNS_TINT: u16 = 1;
/// The bit of `Shade::owns` that says that the node has a glow of its own.
pub const OWNS_GLOW: u16 = 2;
/// An outline's width is held in this many steps to a point.
pub const OUTLINE_STEPS_PER_POINT: f32 = 32.0;

shader_struct! {
    /// A node's tint and glow, which are the part of its style that blends between ticks.
    pub struct Shade {
        pub tint: PackedColor,
        /// A shader reads it as a colour that has `owns` in place of an alpha.
        pub glow: [u16; 3] as PackedColor,
        /// The bits `OWNS_TINT` and `OWNS_GLOW`. The node inherits whichever of the two it does not own.
        pub owns: u16 as (),
    }
}

shader_struct! {
    /// A node's tint, glow, flash and outline. A style of all zeros has none of them.
    pub struct Style {
        pub shade: Shade,
        pub flash_color: PackedColor,
        pub outline_color: PackedColor,
        pub flash_start: Instant,
        pub flash_seconds: f32,
        /// The outline's width in steps. A shader reads it with `outline_through` in its upper half.
        pub outline_steps: u16 as u32,
        /// This is 1 if the outline shows through the scene, and otherwise 0.
        pub outline_through: u16 as (),
    }
}

shader_struct! {
    /// A node's style on its way to a tick. Like a `Movement`, it blends only on the way to its own tick.
    pub struct StyleRow {
        pub start: Shade,
        pub end: Style,
        pub tick: u32,
        pub padding: u32,
    }
}

weigh_inline!(StyleRow);

/// Outlines are drawn in two layers. One outline can cut another only within a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutlineLayer {
    /// The outlines that go round what can be seen of their nodes.
    Seen,
    /// The outlines with `through`, which go round their nodes whatever hides them.
    Through,
}

impl OutlineLayer {
    /// The layers, in drawing order.
    pub const BOTH: [Self; 2] = [Self::Seen, Self::Through];
}

/// The new style that a tick gives one node.
#[derive(Clone, Copy, Debug)]
pub struct Restyle {
    pub slot: crate::id::Slot,
    pub style: Style,
    /// Whether the tint and the glow blend. They do not for a node that is new or stepped.
    pub blends: bool,
}

weigh_inline!(Restyle);

impl Shade {
    pub fn set_tint(&mut self, tint: Option<PackedColor>) {
        self.tint = tint.unwrap_or_default();
        self.owns = (self.owns & !OWNS_TINT) | tint.map_or(0, |_| OWNS_TINT);
    }

    pub fn set_glow(&mut self, glow: Option<Color>) {
        [self.glow[0], self.glow[1], self.glow[2], _] = glow.map(light_of).unwrap_or_default();
        self.owns = (self.owns & !OWNS_GLOW) | glow.map_or(0, |_| OWNS_GLOW);
    }

    pub fn own_tint(&self) -> Option<PackedColor> {
        (self.owns & OWNS_TINT != 0).then_some(self.tint)
    }

    /// Returns whether the node's own tint is less than opaque.
    pub fn fades(&self) -> bool {
        self.own_tint().is_some_and(|tint| tint[3] < u16::MAX)
    }
}

impl Style {
    /// Returns the outline's width in points, which is zero if there is no outline.
    pub fn outline_width(&self) -> f32 {
        f32::from(self.outline_steps) / OUTLINE_STEPS_PER_POINT
    }

    /// Returns the outline's width in points if it is in this layer, and otherwise zero.
    pub fn outline_width_in(&self, layer: OutlineLayer) -> f32 {
        if self.outline_through == layer as u16 { self.outline_width() } else { 0.0 }
    }

    /// Returns whether a flash shows at this time or later.
    pub fn flashes_after(&self, time: Duration) -> bool {
        self.flash_seconds > 0.0 && Instant::from(time).seconds_since(self.flash_start) < self.flash_seconds
    }

    /// Returns whether the keys have anything for `merge` to apply.
    pub fn is_in(keys: &Node) -> bool {
        !(keys.glow.is_keep() && keys.flash.is_keep() && keys.outline.is_keep())
    }

    /// Returns the style with a hover applied.
    pub fn hovered(mut self, hover: &Hover) -> Self {
        if let Some(tint) = hover.tint.get() {
            self.shade.set_tint(Some(tint.packed()));
        }
        if let Some(&glow) = hover.glow.get() {
            self.shade.set_glow(Some(glow));
        }
        if let Some(outline) = hover.outline.get() {
            self.merge_outline(outline, true);
        }
        self
    }

    /// Applies a node's `glow`, `flash` and `outline` keys in the tick at `time`. The tint is left to the caller, since
    /// it may glide along with the pose.
    pub fn merge(&mut self, keys: &Node, time: Duration) {
        if !keys.glow.is_keep() {
            self.shade.set_glow(keys.glow.get().copied());
        }
        match &keys.flash {
            Patch::Keep => {}
            Patch::Remove => self.flash_seconds = 0.0,
            Patch::Set(flash) => {
                let is_new = self.flash_seconds == 0.0;
                self.flash_color =
                    changed(&flash.color, flash.or_default().color(), is_new).map_or(self.flash_color, light_of);
                self.flash_seconds =
                    changed(&flash.seconds, flash.or_default().seconds(), is_new).unwrap_or(self.flash_seconds);
                self.flash_start = time.into();
            }
        }
        match &keys.outline {
            Patch::Keep => {}
            Patch::Remove => {
                self.outline_color = PackedColor::default();
                self.outline_steps = 0;
                self.outline_through = 0;
            }
            Patch::Set(outline) => {
                let is_new = self.outline_color == PackedColor::default() && self.outline_steps == 0;
                self.merge_outline(outline, is_new);
            }
        }
    }

    fn merge_outline(&mut self, outline: &Outline, is_new: bool) {
        self.outline_color =
            changed(&outline.color, outline.or_default().color(), is_new).map_or(self.outline_color, Color::packed);
        if let Some(width) = changed(&outline.width, outline.or_default().width(), is_new) {
            self.outline_steps = (width * OUTLINE_STEPS_PER_POINT).round() as u16;
        }
        if let Some(through) = changed(&outline.through, outline.or_default().through(), is_new) {
            self.outline_through = through.into();
        }
    }
}

/// Packs a colour as emitted light, which its alpha weakens.
fn light_of(color: Color) -> PackedColor {
    Color(color.premultiplied()).packed()
}

/// Returns a key's new value, or `None` if it stays. In a flash or an outline that `is_new`, an absent key has its
/// default.
fn changed<T: Copy>(key: &Patch<T>, default: T, is_new: bool) -> Option<T> {
    key.change(default).or(is_new.then_some(default))
}
