//! Antialiases the picture with the `smaa` crate, which has its own pipelines and targets.

use smaa::{SmaaFrame, SmaaMode, SmaaTarget};

use crate::render::gpu::{Gpu, Pipelines, Task};

pub struct Antialiasing {
    format: wgpu::TextureFormat,
    /// The job that builds SMAA's pipelines, once they have been requested.
    task: Option<Task<SmaaTarget>>,
    /// The size of SMAA's targets. They shrink to one pixel while it is off.
    size: [u32; 2],
}

impl Antialiasing {
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self { format, task: None, size: [1; 2] }
    }

    /// Queues SMAA's pipelines for building, unless they have been requested already.
    pub fn request(&mut self, pipelines: &mut Pipelines) {
        let format = self.format;
        let create = move |gpu: &Gpu| SmaaTarget::new(&gpu.device, &gpu.queue, 1, 1, format, SmaaMode::Smaa1X);
        self.task.get_or_insert_with(|| pipelines.spawn(create));
    }

    /// Returns a view to draw to in place of `target`, or `None` if SMAA is off or not built yet. Resolving the view
    /// smooths what has been submitted to it into `target`.
    pub fn begin<'a>(
        &'a mut self,
        gpu: &'a Gpu,
        pipelines: &mut Pipelines,
        enabled: bool,
        target: &'a wgpu::TextureView,
    ) -> Option<SmaaFrame<'a>> {
        if enabled {
            self.request(pipelines);
        }
        let task = self.task.as_mut()?;
        let smaa = if enabled { pipelines.result(task) } else { task.poll() }?;
        let size = if enabled { [target.texture().width(), target.texture().height()] } else { [1; 2] };
        if std::mem::replace(&mut self.size, size) != size {
            smaa.resize(&gpu.device, size[0], size[1]);
        }
        enabled.then(|| smaa.start_frame(&gpu.device, &gpu.queue, target))
    }
}
