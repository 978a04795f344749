//! Lays out the overlay as rectangles in pixels: labels, the HUD, annotations, a selection box and a comparison's
//! captions.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use crate::Result;
use crate::color::Color;
use crate::keys::{Hover, Panel};
use crate::playback::Displayed;
use crate::render::frame::Frame;
use crate::scene::{
    Font, Fonts, Glyph, Image, NodeState, PICTURE_POINTS, PanelLook, PanelState, PlacedGlyph, PlacedHud, Posed, Rect,
    Style, TEXT_PADDING, aspect_of,
};

/// The boxes that the view writes on a picture, such as a legend or a clock. Each list is in drawing order.
#[derive(Default)]
pub struct Annotations {
    /// These cover the scene's labels, and the scene's HUD covers them.
    pub under_hud: Vec<Annotation>,
    pub over_hud: Vec<Annotation>,
}

/// Something on the picture that belongs to no node.
pub struct Annotation {
    pub ink: Ink,
    /// The rectangle in the picture, in points.
    pub rect: Rect,
    /// Whether its edges are rounded to whole pixels, which is sharper but moves less smoothly.
    pub snaps: bool,
}

/// What an annotation shows.
pub enum Ink {
    Panel(PanelState),
    Solid(Color),
}

/// What a rectangle is filled with. Colours have premultiplied alpha.
pub enum Fill<'a> {
    Solid(Vec4),
    Glyph(&'a Arc<Glyph>, Vec4),
    /// A part of a picture, in texture coordinates, and a factor on its colours.
    Image(&'a Arc<Image>, Rect, Vec4),
}

/// One filled rectangle, in pixels.
pub struct Quad<'a> {
    pub rect: Rect,
    /// The whole pixels that it may show in.
    pub clip: Rect,
    pub fill: Fill<'a>,
}

/// Everything that is drawn over the finished picture.
pub struct Overlay<'a> {
    /// The rectangles, in the order in which they are drawn.
    pub quads: Vec<Quad<'a>>,
    picture: Rect,
    /// The `clip` of the quads that are added next.
    clip: Rect,
    pixels_per_point: f32,
}

impl<'a> Overlay<'a> {
    fn empty(size: [u32; 2]) -> Self {
        let max = UVec2::from(size).as_vec2();
        let picture = Rect { min: Vec2::ZERO, max };
        Self { quads: Vec::new(), picture, clip: picture, pixels_per_point: max.y / PICTURE_POINTS }
    }

    /// Lays out a vantage's overlay. `hovered` is the node under the pointer.
    pub fn new(
        scene: &'a Displayed<'a>,
        hovered: Option<&NodeState>,
        annotations: &'a Annotations,
        frame: &Frame,
    ) -> Self {
        let mut overlay = Self::empty(frame.size);
        let aspect = aspect_of(frame.size);
        for label in scene.placed_labels(aspect) {
            overlay.add_panel(label.state, &label.look, label.rect, false);
        }
        overlay.add_annotations(&annotations.under_hud);
        for hud in scene.placed_huds(aspect) {
            overlay.add_hud(&hud, hovered.filter(|hovered| hovered.id == hud.panel.node.id).and_then(NodeState::hover));
        }
        overlay.add_annotations(&annotations.over_hud);
        if let Some(selection) = frame.selection {
            overlay.add(overlay.in_pixels(selection), Fill::Solid(Color::WHITE.with_alpha(0.15).premultiplied()));
            overlay.add_border(selection, 1.5, Color::WHITE);
        }
        overlay
    }

    fn add_annotations(&mut self, annotations: &'a [Annotation]) {
        for &Annotation { ref ink, rect, snaps } in annotations {
            match ink {
                Ink::Panel(panel) => self.add_panel(panel, &panel.look, rect, snaps),
                Ink::Solid(color) => self.add(self.snapped(rect, snaps), Fill::Solid(color.premultiplied())),
            }
        }
    }

    /// Converts a rectangle to pixels, and rounds its edges if it `snaps`.
    fn snapped(&self, points: Rect, snaps: bool) -> Rect {
        let exact = self.in_pixels(points);
        // A side that is under a pixel long is not rounded, since that could leave nothing of it.
        let rounds = exact.size().cmpge(Vec2::ONE) & glam::BVec2::splat(snaps);
        let [min, max] = [exact.min, exact.max].map(|corner| Vec2::select(rounds, corner.round(), corner));
        Rect { min, max }
    }

    fn in_pixels(&self, points: Rect) -> Rect {
        Rect { min: points.min * self.pixels_per_point, max: points.max * self.pixels_per_point }
    }

    /// Adds a border just outside a rectangle. The rectangle and the `width` are in points.
    fn add_border(&mut self, points: Rect, width: f32, color: Color) {
        let inner = self.in_pixels(points);
        let width = (width * self.pixels_per_point).ceil();
        let min = inner.min.round();
        let max = inner.max.round();
        let outer_min = min - width;
        let outer_max = max + width;
        for (from, to) in [
            (outer_min, outer_max.with_y(min.y)),
            (outer_min.with_y(max.y), outer_max),
            (min.with_x(outer_min.x), max.with_x(min.x)),
            (min.with_x(max.x), max.with_x(outer_max.x)),
        ] {
            self.add(Rect { min: from, max: to }, Fill::Solid(color.premultiplied()));
        }
    }

    /// Lays out the overlay of a comparison: a line down the middle of the picture, and a caption on each side of it.
    pub fn of_comparison(captions: &'a [PanelState; 2], size: [u32; 2]) -> Self {
        let mut overlay = Self::empty(size);
        let seam = (size[0] / 2) as f32;
        let line = Rect { min: Vec2::new(seam - 1.0, 0.0), max: Vec2::new(seam + 1.0, size[1] as f32) };
        overlay.add(line, Fill::Solid(captions[0].look.background));
        for (caption, side) in captions.iter().zip([-1.0, 1.0]) {
            let size = caption.look.size;
            let min = Vec2::new(seam / overlay.pixels_per_point + side * (14.0 + size.x / 2.0) - size.x / 2.0, 14.0);
            overlay.add_panel(caption, &caption.look, Rect::at(min, size), true);
        }
        overlay
    }

    /// Adds a HUD box, with its `hover` if the pointer is on it.
    fn add_hud(&mut self, hud: &PlacedHud<'a>, hover: Option<&Hover>) {
        let state = hud.panel.state;
        let rect = hud.panel.rect;
        let mut look = hud.panel.look;
        if let Some(tint) = hover.and_then(|hover| hover.tint.get()) {
            look.tint = hud.outer_tint * tint.premultiplied();
        }
        self.clip_to(hud.clip);
        self.add_box(state, &look, hover, rect, true);
        if state.clip {
            // A text that is too long starts at the top, from where it can be scrolled.
            let size = rect.size().max(state.text_size().with_x(0.0));
            self.clip_to(hud.clip.intersection(&rect));
            self.add_text(state, &look, Rect::at(rect.min - hud.scroll.offset(), size), true);
            self.clip_to(hud.clip);
        } else {
            self.add_text(state, &look, rect, true);
        }
        if let Some(hover) = hover {
            let style = Style::default().hovered(hover);
            self.add_border(rect, style.outline_width(), Color::unpacked(style.outline_color));
        }
        self.clip = self.picture;
    }

    /// Hides what is added from now on wherever it passes this rectangle, which is in points.
    fn clip_to(&mut self, points: Rect) {
        let Rect { min, max } = self.in_pixels(points);
        self.clip = Rect { min: min.round(), max: max.round() }.intersection(&self.picture);
    }

    /// Adds a whole panel. If it `snaps`, its edges and its baseline are rounded to whole pixels, which is sharper but
    /// moves less smoothly.
    fn add_panel(&mut self, state: &'a PanelState, look: &PanelLook, points: Rect, snaps: bool) {
        self.add_box(state, look, None, points, snaps);
        self.add_text(state, look, points, snaps);
    }

    /// Adds a panel's background, image and bar.
    fn add_box(&mut self, state: &'a PanelState, look: &PanelLook, hover: Option<&Hover>, points: Rect, snaps: bool) {
        let outer = self.snapped(points, snaps);
        self.add(outer, Fill::Solid(look.shown_background(hover)));
        if let Some(image) = &state.image {
            for (rect, part) in sliced(outer, image, state.slice, self.pixels_per_point) {
                self.add(rect, Fill::Image(image, part, look.tint));
            }
        }
        if let Some(bar) = look.bar {
            let Rect { min, max } = self.snapped(points.inset(state.padding), snaps);
            self.add(Rect { min, max: max.with_x(min.x + (max.x - min.x) * bar) }, Fill::Solid(look.color * look.tint));
        }
    }

    fn add_text(&mut self, state: &'a PanelState, look: &PanelLook, points: Rect, snaps: bool) {
        let Some(text) = &state.text else { return };
        let inner = self.in_pixels(points.inset(state.padding));
        let em = state.font_size * self.pixels_per_point;
        let margin = Vec2::new(TEXT_PADDING * em, 0.0);
        let spare = inner.size() - text.size * em;
        let corner = inner.min + margin + (spare - 2.0 * margin) * Vec2::new(text.alignment, 0.5);
        for PlacedGlyph { glyph, origin, color } in &text.glyphs {
            let color = color.map_or(look.color, |color| Color::unpacked(color).premultiplied());
            let origin = corner + origin * em;
            let min = if snaps { origin.with_y(origin.y.round()) } else { origin } + glyph.corner * em;
            self.add(Rect::at(min, glyph.size * em), Fill::Glyph(glyph, color * look.tint));
        }
    }

    /// Adds a rectangle, unless it would not show.
    fn add(&mut self, rect: Rect, fill: Fill<'a>) {
        let (Fill::Solid(color) | Fill::Glyph(_, color) | Fill::Image(_, _, color)) = fill;
        if color.w > 0.0 && rect.size().min_element() > 0.0 && rect.intersection(&self.clip).size().min_element() > 0.0
        {
            self.quads.push(Quad { rect, clip: self.clip, fill });
        }
    }
}

/// Cuts an image that fills a rectangle into nine parts, of which only the middle ones stretch. Returns each part's
/// rectangle and texture coordinates. With no `slice`, all but the middle part are empty.
fn sliced(outer: Rect, image: &Image, slice: Vec2, pixels_per_point: f32) -> impl Iterator<Item = (Rect, Rect)> {
    let whole = Rect { min: Vec2::ZERO, max: Vec2::ONE };
    let middle_part = whole.inset(slice / UVec2::from(image.size()).as_vec2());
    let Rect { min, max } = outer.inset(slice * pixels_per_point);
    // The parts meet on whole pixels, since two smoothed edges would let the background show between them.
    let is_sliced = slice.cmpgt(Vec2::ZERO);
    let middle =
        Rect { min: Vec2::select(is_sliced, min.round(), min), max: Vec2::select(is_sliced, max.round(), max) };
    let ninth = |outer: Rect, middle: Rect, column: usize, row: usize| {
        let cuts = [outer.min, middle.min, middle.max, outer.max];
        Rect { min: cuts[column].with_y(cuts[row].y), max: cuts[column + 1].with_y(cuts[row + 1].y) }
    };
    (0..9).map(move |index| {
        let column = index % 3;
        let row = index / 3;
        (ninth(outer, middle, column, row), ninth(whole, middle_part, column, row))
    })
}

/// Returns the captions for the two halves of a comparison. Their font size is at least 14 pixels, so that they can be
/// read in a small picture.
pub fn captions([_, height]: [u32; 2]) -> Result<[PanelState; 2]> {
    let font_size = (14.0 * PICTURE_POINTS / height as f32).max(32.0);
    let keys = Panel::new().font_size(font_size).background(Color::BLACK.with_alpha(0.7));
    let caption = |word: &str| built_in_panel(&keys.clone().text(word));
    Ok([caption("off")?, caption("on")?])
}

/// Returns a panel in the built-in font, which has every letter that the captions need.
fn built_in_panel(keys: &Panel) -> Result<PanelState> {
    PanelState::new(keys, Fonts { own: &Font::built_in()?, fallback: &|_| None }, None, 0, None)
}
