//! SMAA, by the `smaa` crate, which brings its own pipelines and targets.

use smaa::{SmaaFrame, SmaaMode, SmaaTarget};

use crate::render::gpu::{Gpu, Pipelines, Task};

pub struct Antialiasing {
    format: wgpu::TextureFormat,
    task: Option<Task<SmaaTarget>>,
    /// Of its targets. They are one pixel while it is off.
    size: [u32; 2],
}

impl Antialiasing {
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self { format, task: None, size: [1; 2] }
    }

    /// Has its pipelines built, unless they have been asked for already.
    pub fn request(&mut self, pipelines: &mut Pipelines) {
        let format = self.format;
        let create = move |gpu: &Gpu| SmaaTarget::new(&gpu.device, &gpu.queue, 1, 1, format, SmaaMode::Smaa1X);
        self.task.get_or_insert_with(|| pipelines.spawn(create));
    }

    /// A view to draw to in place of `target`. Resolving it smooths what was submitted into `target`.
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
