//! A paused picture gains a sample a frame, for as long as nothing changes.

use std::time::{Duration, Instant};

use super::session::Session;
use crate::id::{AssetId, NodeId};
use crate::playback::Version;
use crate::render::{Frame, FrameKind, Sample};

/// How long the picture must have been still. A sample can take long, and would hold up a drag.
const SETTLING: Duration = Duration::from_millis(300);

/// All that a picture follows from.
type Source = (Frame, Option<AssetId>, Version, Option<NodeId>);

#[derive(Default)]
pub struct Refinement {
    /// With when it was first shown.
    still: Option<(Source, Instant)>,
    added: u32,
    count: u32,
}

impl Refinement {
    /// Notes the frame that is due, and gives the same with the settings to refine it by, if it is to be refined.
    pub fn follow(&mut self, session: &Session, frame: &Frame) -> Option<Frame> {
        let refined = Frame { settings: session.refined_settings(), ..*frame }.within_limits();
        self.count = Frame::sample_count(&refined.settings, frame.show);
        let playback = &session.run.playback;
        let source = (session.clock.paused && !session.is_moving() && self.count > 1)
            .then(|| (refined, playback.id, playback.version(), playback.hovered().map(|node| node.id)));
        if source != self.still.map(|(source, _)| source) {
            (self.still, self.added) = (source.map(|source| (source, Instant::now())), 0);
        }
        source.map(|_| refined)
    }

    /// When another sample is wanted.
    pub fn due(&self) -> Option<Instant> {
        self.still.filter(|_| self.added < self.count).map(|(_, since)| since + SETTLING)
    }

    pub fn has_settled(&self) -> bool {
        self.added > 0 || self.due().is_some_and(|due| due <= Instant::now())
    }

    /// A frame that adds the next sample if any is left, and shows the mean.
    pub fn next(&mut self, refined: Frame) -> Frame {
        let sample = (self.added < self.count).then_some(Sample { index: self.added, count: self.count });
        self.added += u32::from(sample.is_some());
        Frame { kind: sample.map_or(FrameKind::Mean, FrameKind::SampleAndMean), ..refined }
    }

    /// For when a sample lacked a pipeline, or the device that had the sums is gone.
    pub fn start_again(&mut self) {
        (self.still, self.added) = (self.still.map(|(source, _)| (source, Instant::now())), 0);
    }
}
