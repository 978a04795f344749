//! Measures how long each stage takes on the GPU, and reads the times back without waiting.
//!
//! Each pass writes a timestamp when it ends, because Apple's GPUs can write one only at the start or end of a pass.

use std::sync::{Arc, Mutex, mpsc};

use super::device::Gpu;
use super::scratch;
use crate::lock::lock;

/// The most timestamps in a frame, which is enough for two vantages with every effect. Any later passes go untimed.
const MOST_TIMESTAMPS: u32 = 192;

/// The name and the milliseconds of each stage that ran in one frame.
pub type StageTimes = Vec<(&'static str, f64)>;

pub struct Timer {
    /// The stage that new passes count towards. While it is `None`, passes are not timed.
    pub stage: Option<&'static str>,
    /// The query set and the buffer that it resolves to. It is `None` if timing is off, or the adapter has no
    /// timestamps.
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    /// The stage of each pass of this frame.
    passes: Vec<&'static str>,
    /// The buffers that finished frames were read from, for later frames to use again.
    spare_buffers: Arc<Mutex<Vec<wgpu::Buffer>>>,
    /// The channel by which the GPU's callbacks hand over the times of finished frames.
    finished: (mpsc::Sender<StageTimes>, mpsc::Receiver<StageTimes>),
}

impl Timer {
    pub fn new() -> Self {
        Self {
            stage: None,
            queries: None,
            passes: Vec::new(),
            spare_buffers: Arc::default(),
            finished: mpsc::channel(),
        }
    }

    pub fn set_enabled(&mut self, device: &wgpu::Device, enabled: bool) {
        let create = || {
            let ty = wgpu::QueryType::Timestamp;
            let usage = wgpu::BufferUsages::QUERY_RESOLVE;
            let queries =
                device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count: MOST_TIMESTAMPS });
            (queries, scratch::buffer(device, "timestamps", u64::from(MOST_TIMESTAMPS) * 8, usage))
        };
        if enabled && device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            self.queries.get_or_insert_with(create);
        } else {
            self.queries = None;
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.queries.is_some()
    }

    /// Returns the query set, and the indices at which the next pass writes its start and its end. Only a frame's first
    /// pass writes its start.
    pub fn next_pass(&mut self) -> Option<(&wgpu::QuerySet, Option<u32>, Option<u32>)> {
        let (queries, _) = self.queries.as_ref()?;
        let end = self.passes.len() as u32 + 1;
        if end >= MOST_TIMESTAMPS {
            return None;
        }
        self.passes.push(self.stage?);
        Some((queries, (end == 1).then_some(0), Some(end)))
    }

    /// Ends a frame. Its times reach `collect` once `encoder` has been submitted and the GPU has finished it.
    pub fn finish(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let passes = std::mem::take(&mut self.passes);
        self.stage = None;
        let Some((queries, resolved)) = &self.queries else { return };
        if passes.is_empty() {
            return;
        }
        let count = passes.len() as u32 + 1;
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let size = u64::from(count) * 8;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: resolved.size(), usage, mapped_at_creation: false };
        let readable = lock(&self.spare_buffers).pop().unwrap_or_else(|| gpu.device.create_buffer(&descriptor));
        encoder.resolve_query_set(queries, 0..count, resolved, 0);
        encoder.copy_buffer_to_buffer(resolved, 0, &readable, 0, size);

        let sender = self.finished.0.clone();
        let buffer = readable.clone();
        let spare_buffers = Arc::clone(&self.spare_buffers);
        let milliseconds_per_count = f64::from(gpu.queue.get_timestamp_period()) / 1e6;
        encoder.map_buffer_on_submit(&readable, wgpu::MapMode::Read, .., move |mapped| {
            let Ok(()) = mapped else { return };
            let Ok(timestamps) = buffer.get_mapped_range(..size).map(|bytes| bytemuck::pod_collect_to_vec(&bytes))
            else {
                return;
            };
            buffer.unmap();
            lock(&spare_buffers).push(buffer);
            // The renderer may have been dropped by now, and then nobody wants the times.
            _ = sender.send(stage_times(&passes, &timestamps, milliseconds_per_count));
        });
    }

    /// Returns the times of each frame that the GPU has finished since the last call.
    pub fn collect(&self) -> Vec<StageTimes> {
        self.finished.1.try_iter().collect()
    }
}

/// Sums the passes' times by stage. `timestamps` are the first pass's start and then each pass's end.
///
/// A GPU may overlap passes or skip an empty one, so a pass counts only for as long as it outlasts all before it.
fn stage_times(passes: &[&'static str], timestamps: &[u64], milliseconds_per_count: f64) -> StageTimes {
    let mut times = StageTimes::new();
    let mut latest = timestamps[0];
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
