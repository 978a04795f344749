//! Every pipeline that has been asked for. A worker builds them, and only a capture waits for one.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::descriptor::{Pipeline, PipelineDescriptor};
use super::device::Gpu;
use super::worker::{Task, Worker};
use crate::scene::MaterialShader;
use crate::{Error, ErrorKind, Result};

const MOST_THREADS: usize = 4;
/// How long building goes on between two frames, where it cannot go on beside them.
const BETWEEN_FRAMES: Duration = Duration::from_millis(4);

pub struct Pipelines {
    /// Whether a draw waits for its pipeline. Otherwise it takes the general one, or is left out.
    pub waits: bool,
    worker: Worker,
    gpu: Gpu,
    modules: HashMap<(&'static str, Option<u64>), Arc<OnceLock<wgpu::ShaderModule>>>,
    hooks: HashMap<u64, Arc<MaterialShader>>,
    tasks: HashMap<PipelineDescriptor, Task<Pipeline>>,
    has_failed: bool,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        // GL has one lock on its context, so a thread that compiled would hold the frame up all the same.
        let is_gl = gpu.adapter.get_info().backend == wgpu::Backend::Gl;
        let spare_cores = std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
        Self {
            waits: true,
            worker: Worker::new("pipelines", if is_gl { 0 } else { spare_cores.clamp(1, MOST_THREADS) }),
            gpu: gpu.clone(),
            modules: HashMap::new(),
            hooks: HashMap::new(),
            tasks: HashMap::new(),
            has_failed: false,
        }
    }

    pub fn requested(&self) -> u64 {
        self.worker.jobs_given()
    }

    pub fn built(&self) -> u64 {
        self.worker.jobs_done()
    }

    /// Lets descriptors name a material's own shader by its hash.
    pub fn add_hooks(&mut self, shader: &Arc<MaterialShader>) {
        self.hooks.entry(shader.hash).or_insert_with(|| Arc::clone(shader));
    }

    /// Has a pipeline built, unless it has been asked for already.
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

    /// The pipeline to draw with for now, if there is one.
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

    /// Returns a pipeline like `get`, for a caller that cannot do without it. If it is missing because the compiler
    /// panicked, it will never come, and `check` reports that.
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

    /// Has the worker run a job that builds a pipeline.
    pub fn spawn<T: Send + 'static>(&mut self, job: impl FnOnce(&Gpu) -> T + Send + 'static) -> Task<T> {
        let gpu = self.gpu.clone();
        self.worker.spawn(move || job(&gpu))
    }

    /// What a job gave, if it is done or draws wait.
    pub fn result<'a, T>(&mut self, task: &'a mut Task<T>) -> Option<&'a mut T> {
        if !self.waits {
            return task.poll();
        }
        let result = self.worker.wait(task);
        self.has_failed |= result.is_none();
        result
    }

    /// Builds a few where there is no thread to do it.
    pub fn build_between_frames(&self) {
        let start = Instant::now();
        while !self.worker.has_threads() && self.worker.run_next() && start.elapsed() < BETWEEN_FRAMES {}
    }

    pub fn check(&self) -> Result<()> {
        if self.has_failed { Err(Error::new(ErrorKind::Gpu, "the shader compiler panicked")) } else { Ok(()) }
    }

    /// Builds no more until the function that it gives is called.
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

fn build(
    gpu: &Gpu,
    descriptor: &PipelineDescriptor,
    module: &OnceLock<wgpu::ShaderModule>,
    hooks: Option<&str>,
) -> Pipeline {
    let start = Instant::now();
    let shader = descriptor.shader;
    let module = module.get_or_init(|| {
        let source = wgpu::ShaderSource::Wgsl(shader.source(gpu.tuning, hooks).into());
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(shader.path), source })
    });
    let pipeline = descriptor.build(&gpu.device, module);
    log::debug!("built {} {:?} in {:.0?}", shader.path, descriptor.overrides(), start.elapsed());
    pipeline
}
