//! Lays out what the view writes on the picture for each figure: its legend, clock, credit, charts and the numbers of its
//! grid. It adds a shot's caption too. Lengths are in points.

mod caption;
mod charts;
mod grid;
mod legend;
mod pen;

use glam::Vec2;

pub use self::caption::Caption;
use self::pen::{Pen, SMALL_FONT_SIZE};
use crate::Result;
use crate::playback::Playback;
use crate::render::{Annotations, Frame};
use crate::scene::{CHART_HEIGHT, Font, Fonts, Posed, Rect, aspect_of, shaped};

/// The gap between a box and the picture's edges, or another box.
const INSET: f32 = 16.0;
const CLOCK_FONT_SIZE: f32 = 24.0;
const CLOCK_HEIGHT: f32 = 40.0;
/// The anchor of a title, which the clock and the legends keep clear of.
const TOP_CENTRE: Vec2 = Vec2::new(0.5, 0.0);

/// Returns the boxes to draw over a frame of this playback.
pub fn annotate(playback: &Playback, frame: &Frame, caption: Option<Caption>) -> Result<Annotations> {
    let figures = playback.figures().filter(|(node, _)| playback.is_shown(node));
    // A table's clock shows even while its node is hidden, since it tells the scene's time.
    let with_clock = playback.figures().find(|(_, figure)| figure.shows_clock);
    if figures.clone().next().is_none() && with_clock.is_none() && caption.is_none() {
        return Ok(Annotations::default());
    }
    let aspect = aspect_of(frame.size);
    let scene = playback.at(frame.vantage.moment, Some(&frame.vantage.viewpoint));
    let huds = scene.placed_huds(aspect).into_iter().map(|hud| hud.panel);
    let titles =
        Vec::from_iter(huds.filter(|hud| hud.state.anchor == TOP_CENTRE && hud.rank.1 == 1).map(|hud| hud.rect));
    let mut free = Rect { min: Vec2::ZERO, max: Rect::picture(aspect).max - frame.covered };
    let mut over_hud = Pen::avoiding(titles.clone());
    let mut pen = Pen::avoiding(titles);

    for credit in figures.clone().filter_map(|(_, figure)| figure.credit.as_ref()) {
        let size = Pen::text_size(credit, SMALL_FONT_SIZE);
        pen.backdrop(Rect { min: free.max - size, max: free.max });
        pen.text(credit, SMALL_FONT_SIZE, free.max - size)?;
        free.max.y -= size.y;
    }
    let strip =
        Rect { min: Vec2::new(INSET, free.max.y - CHART_HEIGHT), max: free.max - Vec2::new(INSET, INSET / 2.0) };
    if charts::lay_out(&mut pen, playback, frame, strip)? {
        free.max.y = strip.min.y;
    }
    if let Some(caption) = caption {
        caption.lay_out(&mut over_hud, free)?;
    }
    for legend in figures.clone().filter_map(|(_, figure)| figure.legend.as_ref()) {
        legend::lay_out(&mut pen, legend, free.max.x - INSET)?;
    }
    if let Some(((_, figure), tables)) = with_clock.zip(playback.summary.tables) {
        // The clock is on the left, so in a comparison it tells the time of that half.
        let time = frame.left.unwrap_or(frame.vantage).moment.time;
        let built_in = Font::built_in()?;
        let fonts = Fonts { own: &figure.font, fallback: &|_| Some(built_in.clone()) };
        let text = shaped(fonts, &tables.calendar.text(time))?;
        let size = Pen::text_size(&text, CLOCK_FONT_SIZE);
        let rect = over_hud.below_others(INSET, size.with_y(CLOCK_HEIGHT));
        over_hud.backdrop(rect);
        over_hud.text(&text, CLOCK_FONT_SIZE, rect.min + Vec2::Y * (CLOCK_HEIGHT - size.y) / 2.0)?;
        pen.avoid(rect);
    }
    for (node, figure) in figures {
        if let Some(caption) = &figure.caption {
            let rect = pen.below_others(INSET, Pen::text_size(caption, SMALL_FONT_SIZE));
            pen.faint_text(caption, rect.min)?;
        }
        grid::lay_out(&mut pen, &figure.grid, scene.world_from_node(node), frame, free)?;
    }
    Ok(Annotations { under_hud: pen.annotations, over_hud: over_hud.annotations })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::keys::Quality;
    use crate::{Input, Node, Simulation, Tracks, World};

    #[test]
    fn a_legend_follows_its_key_and_its_node_and_is_no_node_itself() -> Result<()> {
        let mut logic = |world: &mut World, _: &Input| match world.tick() {
            1 => {
                world.add_file("log.csv", "time,id,x,y\n0,a,0,0\n0,b,1,0\n9,a,0,1\n9,b,1,1\n");
                let tracks = Tracks::new().file("log.csv").color_by("id").legend(true);
                world.spawn(&Node::new().name("log").tracks(tracks)).map(drop)
            }
            2 => world.set("log", &Node::new().visible(false)),
            3 => world.set("log", &Node::new().visible(true)),
            4 => world.set("log", &Node::new().tracks(Tracks::new().legend(false))),
            5 => world.set("log", &Node::new().tracks(Tracks::new().legend(true))),
            _ => world.despawn("log"),
        };
        let mut simulation = Simulation::new(1.0)?;
        let mut playback = Playback::with_history(1 << 24);
        for _ in 0..=6 {
            playback.push(simulation.tick_with(&Input::new(), &mut logic)?)?;
        }
        let mut boxes_at = |seconds| {
            playback.seek(Duration::from_secs(seconds));
            annotate(&playback, &Frame::of(&playback, [1280, 720], Quality::Low), None).unwrap().under_hud
        };
        // The legend has a backdrop, a title, and a text and a swatch for each of two objects.
        assert_eq!([0, 1, 2, 3, 4, 5, 6].map(|seconds| boxes_at(seconds).len()), [0, 6, 0, 6, 0, 6, 0]);
        let backdrop = boxes_at(1)[0].rect;
        assert!((backdrop.max.x - (1280.0 - 16.0)).abs() < 1e-3);
        assert_eq!([backdrop.min.y, backdrop.max.y], [16.0, 16.0 + 10.0 + 3.0 * 22.0 + 10.0]);
        assert_eq!(playback.node_count(), 3);
        Ok(())
    }
}
