//! What an answer between ticks says about a node.
//!
//! The world that answers is a tick ahead of the picture. So an answer carries each node as the world has it, with a note
//! of the keys that it set. Only those show at once, and the tick's own changes still come at their own time.

use std::sync::Arc;

use super::{NodeState, PanelLook, PanelState, Pose};
use crate::color::PackedColor;
use crate::keys::{Node, Panel, Patch};
use crate::weight::weigh_fields;

/// A node as an answer left it.
#[derive(Clone, Debug)]
pub struct AnsweredNode {
    pub state: NodeState,
    pub pose: Pose,
    pub tint: Option<PackedColor>,
    pub keys: AnsweredKeys,
}

weigh_fields!(AnsweredNode { heap: [state], inline: [pose, tint, keys] });

/// Which keys of a node an answer has set.
#[derive(Clone, Copy, Debug, Default)]
pub struct AnsweredKeys {
    /// Whether the answer spawned the node, so that all of it is new.
    pub is_new: bool,
    name: bool,
    pub parent: bool,
    visible: bool,
    pickable: bool,
    hover: bool,
    pub tint: bool,
    pub sound: bool,
    color: bool,
    background: bool,
    offset: bool,
    bar: bool,
    size: bool,
    /// Whether it set any key of the `hud` that the box's layout depends on. Those are shown together.
    contents: bool,
}

impl AnsweredKeys {
    /// Adds the keys of one `set`.
    pub fn add(&mut self, keys: &Node) {
        self.name |= !keys.name.is_keep();
        self.parent |= !keys.parent.is_keep();
        self.visible |= !keys.visible.is_keep();
        self.pickable |= !keys.pickable.is_keep();
        self.hover |= !keys.hover.is_keep();
        self.tint |= !keys.tint.is_keep();
        self.sound |= !keys.sound.is_keep();
        match &keys.hud {
            Patch::Keep => {}
            Patch::Set(hud) => self.add_of_hud(hud),
            // A box that is set after this starts from its defaults, so all of it is new.
            Patch::Remove => {
                *self = Self {
                    color: true,
                    background: true,
                    offset: true,
                    bar: true,
                    size: true,
                    contents: true,
                    ..*self
                };
            }
        }
    }

    fn add_of_hud(&mut self, hud: &Panel) {
        let of_look = [hud.color.is_keep(), hud.background.is_keep(), hud.offset.is_keep(), hud.bar.is_keep()];
        self.color |= !hud.color.is_keep();
        self.background |= !hud.background.is_keep();
        self.offset |= !hud.offset.is_keep();
        self.bar |= !hud.bar.is_keep();
        self.size |= !hud.size.is_keep();
        self.contents |= hud.changed_key_count() > of_look.iter().filter(|is_kept| !**is_kept).count();
    }
}

impl AnsweredNode {
    /// Copies the keys that the answer set to the node as it is displayed, apart from its parent and its tint.
    pub fn show_in(&self, shown: &mut NodeState) {
        let Self { state, keys, .. } = self;
        copy_if(keys.name, &mut shown.name, &state.name);
        copy_if(keys.visible, &mut shown.visible, &state.visible);
        copy_if(keys.pickable, &mut shown.pickable, &state.pickable);
        let Some(answered) = &state.extras else { return };
        let extras = shown.extras.get_or_insert_default();
        copy_if(keys.hover, &mut extras.hover, &answered.hover);
        copy_if(keys.sound, &mut extras.sound, &answered.sound);
        match (&extras.hud, &answered.hud) {
            (Some(old), Some(new)) => {
                let contents = if keys.contents { new } else { old };
                extras.hud = Some(Arc::new(PanelState { look: self.look_after(old.look), ..(**contents).clone() }));
            }
            _ => copy_if(keys.contents, &mut extras.hud, &answered.hud),
        }
    }

    /// Returns a look of the node's box, with the keys that the answer set.
    pub fn look_after(&self, mut look: PanelLook) -> PanelLook {
        let Some(PanelState { look: answered, .. }) = self.state.hud() else { return look };
        let keys = self.keys;
        copy_if(keys.color, &mut look.color, &answered.color);
        copy_if(keys.background, &mut look.background, &answered.background);
        copy_if(keys.offset, &mut look.offset, &answered.offset);
        copy_if(keys.bar, &mut look.bar, &answered.bar);
        if keys.contents {
            // A size that is given, and that the answer left alone, may still be blending.
            let is_given =
                !(look.fits | answered.fits).any() && self.state.hud().is_some_and(|hud| hud.image.is_none());
            copy_if(keys.size || !is_given, &mut look.size, &answered.size);
            look.fits = answered.fits;
        }
        look
    }
}

fn copy_if<T: Clone>(is_set: bool, shown: &mut T, answered: &T) {
    if is_set {
        shown.clone_from(answered);
    }
}
