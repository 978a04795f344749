//! How long each stage takes on the GPU, read back whenever it is ready.
//!
//! Each pass notes when it ends, since Apple's GPUs can write a timestamp nowhere but at a pass's ends.

use std::sync::mpsc;

use super::device::Gpu;
use super::scratch;

/// Enough for two shots with every effect. Any later passes go untimed.
const MOST_TIMESTAMPS: u32 = 192;

/// Milliseconds for each stage that ran in one frame.
pub type StageTimes = Vec<(&'static str, f64)>;

pub struct Timer {
    /// The stage that passes count towards. Those of none are not timed.
    pub stage: Option<&'static str>,
    /// `None` while timing is off, or if the adapter has no timestamps.
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    /// The stage of each pass of this frame.
    passes: Vec<&'static str>,
    finished: (mpsc::Sender<StageTimes>, mpsc::Receiver<StageTimes>),
}

impl Timer {
    pub fn new() -> Self {
        Self { stage: None, queries: None, passes: Vec::new(), finished: mpsc::channel() }
    }

    pub fn set_enabled(&mut self, device: &wgpu::Device, enabled: bool) {
        let create = || {
            let (ty, usage) = (wgpu::QueryType::Timestamp, wgpu::BufferUsages::QUERY_RESOLVE);
            let queries =
                device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count: MOST_TIMESTAMPS });
            (queries, scratch::buffer(device, "timestamps", u64::from(MOST_TIMESTAMPS) * 8, usage))
        };
        let enabled = enabled && device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        self.queries = enabled.then(|| self.queries.take().unwrap_or_else(create));
    }

    /// Where the next pass notes its start, if it is the frame's first, and its end.
    pub fn next_pass(&mut self) -> Option<(&wgpu::QuerySet, Option<u32>, Option<u32>)> {
        let ((queries, _), end) = (self.queries.as_ref()?, self.passes.len() as u32 + 1);
        self.passes.push(self.stage.filter(|_| end < MOST_TIMESTAMPS)?);
        Some((queries, (end == 1).then_some(0), Some(end)))
    }

    /// Asks for the frame's timestamps, once `encoder` has been submitted and is done.
    pub fn finish(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let passes = std::mem::take(&mut self.passes);
        self.stage = None;
        let Some((queries, resolved)) = self.queries.as_ref().filter(|_| !passes.is_empty()) else { return };
        let (count, usage) = (passes.len() as u32 + 1, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let size = u64::from(count) * 8;
        let readable =
            gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        encoder.resolve_query_set(queries, 0..count, resolved, 0);
        encoder.copy_buffer_to_buffer(resolved, 0, &readable, 0, size);

        let (sender, buffer) = (self.finished.0.clone(), readable.clone());
        let milliseconds_per_count = f64::from(gpu.queue.get_timestamp_period()) / 1e6;
        encoder.map_buffer_on_submit(&readable, wgpu::MapMode::Read, .., move |mapped| {
            let Some(bytes) = mapped.ok().and_then(|()| buffer.get_mapped_range(..).ok()) else { return };
            // The renderer may be gone by now.
            _ = sender.send(stage_times(&passes, &bytemuck::pod_collect_to_vec(&bytes), milliseconds_per_count));
        });
    }

    /// The times of each frame that the GPU has finished since the last call.
    pub fn collect(&self) -> Vec<StageTimes> {
        self.finished.1.try_iter().collect()
    }
}

/// `timestamps` are the first pass's start and then each pass's end. A GPU may overlap passes, or skip an
/// empty one, so a pass counts for as long as it outlasts all before it.
fn stage_times(passes: &[&'static str], timestamps: &[u64], milliseconds_per_count: f64) -> StageTimes {
    let (mut times, mut latest) = (StageTimes::new(), timestamps[0]);
    for (&stage, &end) in passes.iter().zip(&timestamps[1..]) {
        let time = end.saturating_sub(latest) as f64 * milliseconds_per_count;
        latest = latest.max(end);
        match times.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += time,
            None => times.push((stage, time)),
        }
    }
    times
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stages_add_up_to_the_frame_however_passes_overlap() {
        let passes = ["resolve", "shadow", "deferred", "deferred", "post", "resolve"];
        let times = stage_times(&passes, &[100, 110, 150, 140, 170, 0, 176], 0.5);
        assert_eq!(times, [("resolve", 8.0), ("shadow", 20.0), ("deferred", 10.0), ("post", 0.0)]);
    }
}
