//! How long each stage takes on the GPU, read back whenever it is ready.

use std::sync::mpsc;

use super::kit::Recorder;

/// Two shots of every stage, and the start.
const MOST_MARKS: u32 = 16;

/// Milliseconds for each stage that ran in one frame.
pub type StageTimes = Vec<(&'static str, f64)>;

pub struct Timer {
    /// `None` while timing is off, or if the adapter has no timestamps.
    queries: Option<wgpu::QuerySet>,
    /// What ended at each timestamp of this frame.
    stages: Vec<&'static str>,
    finished: (mpsc::Sender<StageTimes>, mpsc::Receiver<StageTimes>),
}

impl Timer {
    pub fn new(device: &wgpu::Device, enabled: bool) -> Self {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: MOST_MARKS };
        let enabled = enabled && device.features().contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
        Self {
            queries: enabled.then(|| device.create_query_set(&descriptor)),
            stages: Vec::new(),
            finished: mpsc::channel(),
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.queries.is_some()
    }

    pub fn start(&mut self, recorder: &mut Recorder<'_>) {
        self.stages.clear();
        self.end_stage(recorder, "start");
    }

    pub fn end_stage(&mut self, recorder: &mut Recorder<'_>, stage: &'static str) {
        if let Some(queries) = &self.queries {
            recorder.encoder.write_timestamp(queries, self.stages.len() as u32);
            self.stages.push(stage);
        }
    }

    /// Asks for the frame's timestamps, once the recorder's next submission is done.
    pub fn finish(&mut self, recorder: &mut Recorder<'_>) {
        let Some(queries) = &self.queries else { return };
        let (stages, size) = (std::mem::take(&mut self.stages), u64::from(MOST_MARKS) * 8);
        let resolved = recorder.scratch::<u64>("timestamps", MOST_MARKS as usize, wgpu::BufferUsages::QUERY_RESOLVE);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let readable = recorder.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        recorder.encoder.resolve_query_set(queries, 0..stages.len() as u32, &resolved, 0);
        recorder.encoder.copy_buffer_to_buffer(&resolved, 0, &readable, 0, size);

        let (sender, buffer) = (self.finished.0.clone(), readable.clone());
        let milliseconds_per_count = f64::from(recorder.kit.gpu.queue.get_timestamp_period()) / 1e6;
        recorder.encoder.map_buffer_on_submit(&readable, wgpu::MapMode::Read, .., move |mapped| {
            let Some(bytes) = mapped.ok().and_then(|()| buffer.get_mapped_range(..).ok()) else { return };
            let mut times = StageTimes::new();
            for (&stage, ends) in stages[1..].iter().zip(bytemuck::pod_collect_to_vec::<u8, u64>(&bytes).windows(2)) {
                let time = ends[1].saturating_sub(ends[0]) as f64 * milliseconds_per_count;
                match times.iter_mut().find(|(name, _)| *name == stage) {
                    Some((_, total)) => *total += time,
                    None => times.push((stage, time)),
                }
            }
            // Nobody listens once timing is turned off.
            drop(sender.send(times));
        });
    }

    pub fn collect(&self) -> Vec<StageTimes> {
        self.finished.1.try_iter().collect()
    }
}
