//! Refines a paused picture by adding one sample with each frame, until it has them all or something changes.

use std::time::{Duration, Instant};

use super::session::Session;
use crate::id::{AssetId, NodeId};
use crate::playback::Version;
use crate::render::{Frame, FrameKind, Sample};

/// Refining starts once the picture has been still for this long. A sample can take long, and would hold up a drag.
const SETTLING: Duration = Duration::from_millis(300);

/// All that a picture depends on. Refining starts again when any of it changes.
#[derive(Clone, Copy, PartialEq)]
struct Source {
    frame: Frame,
    playback: Option<AssetId>,
    version: Version,
    hovered: Option<NodeId>,
}

#[derive(Default)]
pub struct Refinement {
    /// The picture that is being refined, and when it was first shown.
    still: Option<(Source, Instant)>,
    /// The number of samples so far.
    added: u32,
    /// The number of samples in the finished picture.
    count: u32,
}

impl Refinement {
    /// Notes the frame that is due. If it is to be refined, this returns it with the settings to refine it by.
    pub fn follow(&mut self, session: &Session, frame: &Frame) -> Option<Frame> {
        let refined = Frame { settings: session.refined_settings(), ..*frame }.within_limits();
        self.count = Frame::sample_count(&refined.settings, frame.show);
        if !session.clock.paused || session.is_moving() || self.count <= 1 {
            self.still = None;
            self.added = 0;
            return None;
        }
        let playback = &session.run.playback;
        let hovered = playback.hovered().map(|node| node.id);
        let source = Source { frame: refined, playback: playback.id, version: playback.version(), hovered };
        if self.still.is_none_or(|(before, _)| before != source) {
            self.still = Some((source, Instant::now()));
            self.added = 0;
        }
        Some(refined)
    }

    /// Returns when another sample is wanted, if one is.
    pub fn due(&self) -> Option<Instant> {
        let (_, since) = self.still?;
        (self.added < self.count).then_some(since + SETTLING)
    }

    /// Returns whether the picture has been still for long enough to be refined.
    pub fn has_settled(&self) -> bool {
        self.added > 0 || self.due().is_some_and(|due| due <= Instant::now())
    }

    /// Returns a frame that adds the next sample if any is left, and shows the mean.
    pub fn next(&mut self, refined: Frame) -> Frame {
        let sample = (self.added < self.count).then_some(Sample { index: self.added, count: self.count });
        self.added += u32::from(sample.is_some());
        Frame { kind: sample.map_or(FrameKind::Mean, FrameKind::SampleAndMean), ..refined }
    }

    /// Discards the samples so far, because one lacked a pipeline or the device that had their sums is gone.
    pub fn start_again(&mut self) {
        self.still = self.still.map(|(source, _)| (source, Instant::now()));
        self.added = 0;
    }
}
