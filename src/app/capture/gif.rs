//! An animated GIF, written as it is drawn.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use image::{Rgba, RgbaImage};

use super::palette::Palette;
use super::sink::Sink;
use crate::Result;
use crate::output::{Draft, Guard, cannot_write};
use crate::scene::Image;

/// The shortest delay of a frame, in centiseconds. Players lengthen a shorter one to a tenth of a second.
const SHORTEST_DELAY: u64 = 2;

/// A GIF that is being written.
///
/// A frame of an opaque picture holds only the pixels that changed, with a palette of its own for them. So what stands
/// still does not flicker, and what moves gets all the colours. A picture with transparent pixels is written whole.
pub struct Gif {
    encoder: Encoder<BufWriter<File>>,
    /// The last frame and its picture. It is not written yet, since its disposal method depends on the next frame.
    held: Option<(Frame<'static>, RgbaImage)>,
    /// The sum of the delays so far, in centiseconds.
    length: u64,
    draft: Draft,
}

impl Gif {
    pub fn create(path: &Path, [width, height]: [u32; 2], guard: &Guard) -> Result<Self> {
        let (draft, file) = Draft::create(path, guard)?;
        let mut encoder =
            Encoder::new(BufWriter::new(file), width as u16, height as u16, &[]).map_err(cannot_write(path))?;
        encoder.set_repeat(Repeat::Infinite).map_err(cannot_write(path))?;
        Ok(Self { encoder, held: None, length: 0, draft })
    }

    /// Writes the held frame, and returns its picture if that stays on the screen.
    fn release(&mut self, dispose: DisposalMethod) -> Result<Option<RgbaImage>> {
        let Some((frame, picture)) = self.held.take() else { return Ok(None) };
        self.encoder.write_frame(&Frame { dispose, ..frame }).map_err(cannot_write(self.draft.name()))?;
        Ok((dispose == DisposalMethod::Keep).then_some(picture))
    }
}

impl Sink for Gif {
    fn add(&mut self, Image { pixels: picture, .. }: Image, until: f64) -> Result<()> {
        let delay = ((until * 100.0).round() as u64).saturating_sub(self.length);
        // A frame that is too short for a GIF is dropped, unless it is the first, and the next frame gets its time.
        // Only `--frame-times` can put frames this close together.
        if delay < SHORTEST_DELAY && self.held.is_some() {
            return Ok(());
        }
        let delay = delay.clamp(SHORTEST_DELAY, u16::MAX.into());
        self.length += delay;
        let beneath = self.release(disposal_before(&picture))?;
        self.held = Some((Frame { delay: delay as u16, ..changes(&picture, beneath.as_ref()) }, picture));
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if let Some((_, picture)) = &self.held {
            self.release(disposal_before(picture))?;
        }
        let mut file = self.encoder.into_inner().map_err(cannot_write(self.draft.name()))?;
        file.flush().map_err(cannot_write(self.draft.name()))?;
        self.draft.commit()
    }
}

fn is_solid(pixel: &Rgba<u8>) -> bool {
    pixel[3] >= 128
}

/// Returns how to dispose of the frame before a picture. A picture with transparent pixels needs a cleared screen.
fn disposal_before(picture: &RgbaImage) -> DisposalMethod {
    if picture.pixels().all(is_solid) { DisposalMethod::Keep } else { DisposalMethod::Background }
}

/// Makes a frame of the pixels that are at least half opaque and differ from the picture beneath. All others are
/// transparent.
fn changes(picture: &RgbaImage, beneath: Option<&RgbaImage>) -> Frame<'static> {
    let painted = picture.enumerate_pixels().map(|(x, y, pixel)| {
        let unchanged = beneath.is_some_and(|beneath| beneath.get_pixel(x, y) == pixel);
        (is_solid(pixel) && !unchanged).then_some([pixel[0], pixel[1], pixel[2]])
    });
    let palette = Palette::fit(painted.clone().flatten(), 255);
    let clear = palette.colors.len() as u8;
    Frame {
        width: picture.width() as u16,
        height: picture.height() as u16,
        buffer: painted.map(|color| color.map_or(clear, |color| palette.index(color))).collect(),
        palette: Some([palette.colors.as_flattened(), &[0; 3]].concat()),
        transparent: Some(clear),
        ..Frame::default()
    }
}
