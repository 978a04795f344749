//! The cache of every pipeline that has been requested. Worker threads build them, except on GL, where the drawing
//! thread does. A frame for an image waits for a pipeline, and a frame for a window does not.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::descriptor::{Pipeline, PipelineDescriptor};
use super::device::Gpu;
use super::module::Module;
use super::worker::{Task, Worker};
use crate::scene::MaterialShader;
use crate::{Error, ErrorKind, Result};

const MOST_THREADS: usize = 4;
/// The time spent on building between two frames, on a back end that cannot build during them.
const BETWEEN_FRAMES: Duration = Duration::from_millis(4);

pub struct Pipelines {
    /// Whether `get` blocks until a pipeline is built. Otherwise it returns the general pipeline, or nothing.
    pub waits: bool,
    worker: Worker,
    gpu: Gpu,
    /// The parsed modules, by the shader's path and the hash of a material's own shader. Pipelines share them.
    modules: FxHashMap<(&'static str, Option<u64>), Arc<OnceLock<Module>>>,
    /// The materials' own shaders, by their hashes.
    hooks: FxHashMap<u64, Arc<MaterialShader>>,
    tasks: FxHashMap<PipelineDescriptor, Task<Pipeline>>,
    /// Whether a pipeline that a frame needed will never be built, because the compiler panicked.
    has_failed: bool,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        // GL gets no worker threads. It has one lock on its context, so a thread that compiled would still block
        // frames.
        let is_gl = gpu.adapter.get_info().backend == wgpu::Backend::Gl;
        let spare_cores = std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
        Self {
            waits: true,
            worker: Worker::new("pipelines", if is_gl { 0 } else { spare_cores.clamp(1, MOST_THREADS) }),
            gpu: gpu.clone(),
            modules: FxHashMap::default(),
            hooks: FxHashMap::default(),
            tasks: FxHashMap::default(),
            has_failed: false,
        }
    }

    /// Returns the number of pipelines that have been requested.
    pub fn requested(&self) -> u64 {
        self.worker.jobs_given()
    }

    /// Returns the number of requested pipelines that are finished.
    pub fn built(&self) -> u64 {
        self.worker.jobs_done()
    }

    /// Registers a material's own shader, so that descriptors can name it by its hash.
    pub fn add_hooks(&mut self, shader: &Arc<MaterialShader>) {
        self.hooks.entry(shader.hash).or_insert_with(|| Arc::clone(shader));
    }

    /// Queues a pipeline for building, unless it has been requested already.
    pub fn request(&mut self, descriptor: &PipelineDescriptor) {
        if self.tasks.contains_key(descriptor) {
            return;
        }
        let module = Arc::clone(self.modules.entry((descriptor.shader.path, descriptor.hooks)).or_default());
        let wanted = descriptor.clone();
        let hooks = descriptor.hooks.and_then(|hash| self.hooks.get(&hash).cloned());
        let task = self.spawn(move |gpu| match hooks {
            None => build(gpu, &wanted, &module, None),
            Some(hooks) => gpu.blame(&hooks.path, || build(gpu, &wanted, &module, Some(&hooks.source))),
        });
        self.tasks.insert(descriptor.clone(), task);
    }

    /// Returns the pipeline to use now, and requests it if it is new. Until a specialised pipeline is built, the
    /// general one stands in for it.
    pub fn get(&mut self, mut descriptor: PipelineDescriptor) -> Option<Pipeline> {
        if !self.gpu.tuning.specializes {
            descriptor.specialization.clear();
        }
        let is_general = descriptor.specialization.is_empty();
        match self.get_exactly(&descriptor) {
            None if !is_general => self.get_exactly(&descriptor.general()),
            exact => exact,
        }
    }

    /// Returns a pipeline to a caller that cannot do without it. If the pipeline is missing after the compiler has
    /// panicked, it may never come, and `check` reports that.
    pub fn get_required(&mut self, descriptor: PipelineDescriptor) -> Option<Pipeline> {
        let pipeline = self.get(descriptor);
        self.has_failed |= pipeline.is_none() && self.worker.has_panicked();
        pipeline
    }

    fn get_exactly(&mut self, descriptor: &PipelineDescriptor) -> Option<Pipeline> {
        if let Some(pipeline) = self.tasks.get_mut(descriptor).and_then(Task::poll) {
            return Some(pipeline.clone());
        }
        self.request(descriptor);
        let (descriptor, mut task) = self.tasks.remove_entry(descriptor)?;
        let pipeline = self.result(&mut task).cloned();
        self.tasks.insert(descriptor, task);
        pipeline
    }

    /// Queues a job that builds pipelines by other means, such as those of SMAA.
    pub fn spawn<T: Send + 'static>(&mut self, job: impl FnOnce(&Gpu) -> T + Send + 'static) -> Task<T> {
        let gpu = self.gpu.clone();
        self.worker.spawn(move || job(&gpu))
    }

    /// Returns a job's result. If the job is not done, this blocks or returns `None`, as `waits` says.
    pub fn result<'a, T>(&mut self, task: &'a mut Task<T>) -> Option<&'a mut T> {
        if !self.waits {
            return task.poll();
        }
        let result = self.worker.wait(task);
        self.has_failed |= result.is_none();
        result
    }

    /// Builds pipelines on this thread for a few milliseconds, if there is no worker thread to do it.
    pub fn build_between_frames(&self) {
        let start = Instant::now();
        while !self.worker.has_threads() && self.worker.run_next() && start.elapsed() < BETWEEN_FRAMES {}
    }

    /// Returns an error if a pipeline that a frame needed could not be built.
    pub fn check(&self) -> Result<()> {
        if self.has_failed { Err(Error::new(ErrorKind::Gpu, "the shader compiler panicked")) } else { Ok(()) }
    }

    /// Stops building until the returned function is called.
    #[cfg(test)]
    pub fn pause(&self) -> impl FnOnce() + Send + use<> {
        self.worker.pause()
    }

    /// Drops every pipeline of one shader, as if the registry had not listed it.
    #[cfg(test)]
    pub fn forget(&mut self, path: &str) {
        self.tasks.retain(|descriptor, _| descriptor.shader.path != path);
    }
}

fn build(gpu: &Gpu, descriptor: &PipelineDescriptor, module: &OnceLock<Module>, hooks: Option<&str>) -> Pipeline {
    let start = Instant::now();
    let shader = descriptor.shader;
    let module = module.get_or_init(|| Module::new(shader.source(gpu.tuning, hooks)));
    let pipeline = descriptor.build(&gpu.device, module);
    log::debug!("built {} {:?} in {:.0?}", shader.path, descriptor.overrides(), start.elapsed());
    pipeline
}
