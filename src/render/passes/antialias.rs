//! Antialiases the picture with the `smaa` crate, which has its own pipelines and targets.

use smaa::{SmaaFrame, SmaaMode, SmaaTarget};

use crate::render::gpu::{Context, Gpu, Pipelines, Task};

/// The crate finds edges, weighs them and blends, with a render pass for each.
const PASSES: u32 = 3;
/// The bytes of a texel in the crate's targets, which hold colours, edges and weights.
const TEXEL_BYTES: [u64; 3] = [4, 2, 4];

pub struct Antialiasing {
    format: wgpu::TextureFormat,
    /// The job that builds SMAA's pipelines, once they have been requested.
    task: Option<Task<SmaaTarget>>,
    /// The size of SMAA's targets. It is `None` while SMAA is off, and they have shrunk to one pixel.
    size: Option<[u32; 2]>,
}

impl Antialiasing {
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self { format, task: None, size: None }
    }

    /// Queues SMAA's pipelines for building, unless they have been requested already.
    pub fn request(&mut self, pipelines: &mut Pipelines) {
        let format = self.format;
        let create = move |gpu: &Gpu| SmaaTarget::new(&gpu.device, &gpu.queue, 1, 1, format, SmaaMode::Smaa1X);
        self.task.get_or_insert_with(|| pipelines.spawn(create));
    }

    /// Returns a view to draw to in place of `target`, or `None` if SMAA is off or not built yet. Pass it to `finish`.
    pub fn begin<'a>(
        &'a mut self,
        cx: &mut Context,
        gpu: &'a Gpu,
        enabled: bool,
        target: &'a wgpu::TextureView,
    ) -> Option<SmaaFrame<'a>> {
        if enabled {
            self.request(&mut cx.pipelines);
        }
        let task = self.task.as_mut()?;
        let smaa = if enabled { cx.pipelines.result(task) } else { task.poll() }?;
        let size = enabled.then(|| [target.texture().width(), target.texture().height()]);
        if self.size != size {
            target_bytes(self.size).for_each(|bytes| cx.scratch.target_use.remove(bytes));
            target_bytes(size).for_each(|bytes| cx.scratch.target_use.add(bytes));
            let [width, height] = size.unwrap_or([1; 2]);
            smaa.resize(&gpu.device, width, height);
            self.size = size;
        }
        enabled.then(|| smaa.start_frame(&gpu.device, &gpu.queue, target))
    }

    /// Smooths what has been drawn to the view into its target. The crate makes a submission of its own for that.
    pub fn finish(cx: &mut Context, view: SmaaFrame<'_>) {
        cx.submit_passes();
        view.resolve();
        cx.commands.counts.passes += PASSES;
        cx.commands.counts.submits += 1;
        if cx.commands.timer.is_enabled() {
            // SMAA's passes take no timestamps, so an empty pass notes when they have ended.
            cx.commands.compute_pass();
        }
    }
}

/// Returns the size in bytes of each of the crate's targets.
fn target_bytes(size: Option<[u32; 2]>) -> impl Iterator<Item = u64> {
    size.into_iter().flat_map(|[width, height]| TEXEL_BYTES.map(|bytes| bytes * u64::from(width * height)))
}
