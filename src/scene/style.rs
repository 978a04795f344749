//! A node's tint, glow, flash and outline, in the form that the GPU reads too.

use std::time::Duration;

use super::Instant;
use crate::color::{Color, PackedColor};
use crate::keys::{Hover, Node, Outline, Patch};
use crate::shader_struct::shader_struct;
use crate::weight::weigh_inline;

/// Bits of `Shade::owns`.
pub const OWNS_TINT: u16 = 1;
pub const OWNS_GLOW: u16 = 2;

shader_struct! {
    /// The part of a style that blends.
    pub struct Shade {
        pub tint: PackedColor,
        /// A shader reads it as a colour that has `owns` in place of an alpha.
        pub glow: [u16; 3] as PackedColor,
        /// Which of the two the node has of its own, and does not inherit.
        pub owns: u16 as (),
    }
}

shader_struct! {
    /// All zeros is a node with none of it.
    pub struct Style {
        pub shade: Shade,
        pub flash_color: PackedColor,
        pub outline_color: PackedColor,
        pub flash_start: Instant,
        pub flash_seconds: f32,
        pub outline_width: f32,
    }
}

shader_struct! {
    /// Like a `Movement`, it blends only on the way to its own tick.
    pub struct StyleRow {
        pub start: Shade,
        pub end: Style,
        pub tick: u32,
        pub padding: u32,
    }
}

weigh_inline!(StyleRow);

/// What a tick makes of one node's style.
#[derive(Clone, Copy, Debug)]
pub struct Restyle {
    pub slot: crate::id::Slot,
    pub style: Style,
    /// False for a node that is new or stepped.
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

    pub fn fades(&self) -> bool {
        self.own_tint().is_some_and(|tint| tint[3] < u16::MAX)
    }
}

impl Style {
    /// Whether a flash shows at any time from this one on.
    pub fn flashes_after(&self, time: Duration) -> bool {
        self.flash_seconds > 0.0 && Instant::from(time).seconds_since(self.flash_start) < self.flash_seconds
    }

    pub fn is_in(keys: &Node) -> bool {
        !(keys.glow.is_keep() && keys.flash.is_keep() && keys.outline.is_keep())
    }

    /// The same under the pointer.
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

    /// Takes in the keys of a tick at `time`, but for the tint, which may glide with the pose.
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
            Patch::Remove => (self.outline_color, self.outline_width) = Default::default(),
            Patch::Set(outline) => {
                self.merge_outline(outline, (self.outline_color, self.outline_width) == Default::default())
            }
        }
    }

    fn merge_outline(&mut self, outline: &Outline, is_new: bool) {
        self.outline_color =
            changed(&outline.color, outline.or_default().color(), is_new).map_or(self.outline_color, Color::packed);
        self.outline_width =
            changed(&outline.width, outline.or_default().width(), is_new).unwrap_or(self.outline_width);
    }
}

/// A colour's alpha weakens the light that it stands for.
fn light_of(color: Color) -> PackedColor {
    Color(color.premultiplied()).packed()
}

fn changed<T: Copy>(key: &Patch<T>, default: T, is_new: bool) -> Option<T> {
    key.change(default).or(is_new.then_some(default))
}
