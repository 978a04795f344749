//! Draws frames on one device: catches up with the playback, plans each vantage, and encodes it.

use std::time::Instant;

use wgpu::TextureFormat;

use super::frame::{Frame, FrameKind, Show};
use super::gpu::{Attachment, Context, Counts, FrameOutcome, Gpu, Pipelines, StageTimes, TargetUse};
use super::passes::{self, Antialiasing, EnvironmentCache, Output, Sums};
use super::plan::{Abilities, Annotations, FramePlan, Grounds, LampCache, Overlay, SceneIndex, captions};
use super::resources::{GpuAssets, GpuScene, Scene};
use super::warmup::Warmup;
use crate::id::AssetId;
use crate::playback::{Playback, Version};
use crate::scene::{Features, Settings, Topology};
use crate::{Error, ErrorKind, Result, limits};

/// The result of asking for a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drawn {
    /// The frame's cost. It is `None` if a window is waiting for pipelines that it cannot draw without, and then the
    /// target is only cleared.
    pub counts: Option<Counts>,
    /// Whether every pipeline was built and every tile of a map had come, so that drawing the same frame again would add nothing.
    pub is_complete: bool,
    pub pipelines_built: u64,
    pub pipelines_requested: u64,
    /// The number of pipelines that were first requested after the first frame.
    pub pipelines_after_start: u64,
    /// The most memory that render targets have held at once.
    pub peak_target_bytes: u64,
    /// The number of render targets that were created after the first picture.
    pub targets_after_start: u64,
}

impl Drawn {
    /// Returns the time at which the frame's passes went to the queue, or the present time if it drew nothing.
    pub fn submitted(&self) -> Instant {
        self.counts.and_then(|counts| counts.submitted).unwrap_or_else(Instant::now)
    }
}

/// What a frame does about a pipeline that is not built yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// The frame blocks until the pipeline is built, as a capture does.
    Wait,
    /// The frame uses the general pipeline in place of a specialised one. If that is missing too, the frame leaves the
    /// draw out, or is abandoned if it cannot do without the pipeline.
    Skip,
}

/// The caches that belong to one playback, and are made again for another.
struct SceneCache {
    playback_id: Option<AssetId>,
    index: SceneIndex,
    buffers: GpuScene,
    lamp_cache: LampCache,
    /// The features whose pipelines have been requested, for every kind of draw in the index.
    requested_features: Features,
    /// The playback's version when its materials were last searched for shaders of their own.
    hooks_seen: Version,
    /// The conditions of the last frame that drew the scene.
    conditions: Option<Conditions>,
}

/// What decides the targets that a scene's frames can need. Those that go unused are freed only when this changes.
#[derive(Clone, Copy, PartialEq)]
struct Conditions {
    size: [u32; 2],
    settings: Settings,
    show: Show,
    is_sampled: bool,
}

impl Conditions {
    fn of(&Frame { size, settings, show, kind, .. }: &Frame) -> Self {
        Self { size, settings, show, is_sampled: kind != FrameKind::Single }
    }
}

impl SceneCache {
    fn new(gpu: &Gpu, playback: &Playback) -> Self {
        Self {
            playback_id: playback.id,
            index: SceneIndex::default(),
            buffers: GpuScene::new(&gpu.device),
            lamp_cache: LampCache::default(),
            requested_features: Features::default(),
            hooks_seen: Version::default(),
            conditions: None,
        }
    }
}

/// Draws frames on one device. It keeps caches that never change a picture, and the running sums of a sampled one.
pub struct FrameRenderer {
    cx: Context,
    format: TextureFormat,
    can_multisample: bool,
    assets: GpuAssets,
    scene: Option<SceneCache>,
    environment: EnvironmentCache,
    /// The sums of the samples so far, one for each vantage.
    sums: Vec<Sums>,
    antialiasing: Antialiasing,
    warmup: Warmup,
    /// The number of render targets that had been created by the end of the first picture.
    targets_at_start: Option<u64>,
}

impl FrameRenderer {
    /// Creates a renderer for 8-bit targets of one format. It writes sRGB, with alpha multiplied in after encoding.
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        Self {
            cx: Context::new(gpu),
            format,
            can_multisample: gpu.can_multisample(),
            assets: GpuAssets::new(&gpu.device),
            scene: None,
            environment: EnvironmentCache::default(),
            sums: Vec::new(),
            antialiasing: Antialiasing::new(format),
            warmup: Warmup::default(),
            targets_at_start: None,
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.cx.gpu
    }

    pub fn format(&self) -> TextureFormat {
        self.format
    }

    pub fn pipelines(&self) -> &Pipelines {
        &self.cx.pipelines
    }

    #[cfg(test)]
    pub fn pipelines_mut(&mut self) -> &mut Pipelines {
        &mut self.cx.pipelines
    }

    #[cfg(test)]
    pub fn bind_groups_created(&self) -> u64 {
        self.cx.binder.created
    }

    /// Returns an error if the device was lost or has reported one, or if a pipeline could not be built.
    pub fn check(&self) -> Result<()> {
        self.cx.gpu.check()?;
        self.cx.pipelines.check()
    }

    /// Turns GPU timestamps on or off, if the adapter has them.
    pub fn set_timing(&mut self, enabled: bool) {
        self.cx.commands.timer.set_enabled(&self.cx.gpu.device, enabled);
    }

    /// Returns the stage times of each frame that the GPU has finished since the last call.
    pub fn stage_times(&self) -> Vec<StageTimes> {
        self.cx.commands.timer.collect()
    }

    /// Waits for the GPU, and returns the number of mesh triangles that the last vantage drew over all its passes.
    pub fn count_triangles(&self) -> Result<u64> {
        self.cx.commands.triangles.read(&self.cx.gpu)
    }

    pub fn last_submission(&self) -> Option<wgpu::SubmissionIndex> {
        self.cx.commands.last_submission.clone()
    }

    /// Encodes a frame and submits it. `target` has the renderer's format and the frame's size.
    pub fn draw(
        &mut self,
        playback: &Playback,
        frame: &Frame,
        annotations: &Annotations,
        target: &wgpu::TextureView,
        missing: Missing,
    ) -> Result<Drawn> {
        self.draw_then(playback, frame, annotations, target, missing, |_| {})
    }

    /// Draws a frame, and has `follow` encode more commands into the same submission.
    pub fn draw_then(
        &mut self,
        playback: &Playback,
        frame: &Frame,
        annotations: &Annotations,
        target: &wgpu::TextureView,
        missing: Missing,
        follow: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<Drawn> {
        check_supersampled_size(frame)?;
        self.cx.pipelines.waits = missing == Missing::Wait;
        // The cache is put back only at the end, so an error discards one that has half caught up.
        let mut scene = self.take_scene(playback);
        let multisampling = self.can_multisample && frame.asks_for_multisampling();
        let abilities = Abilities {
            can_clamp_depth: self.cx.gpu.can_clamp_depth(),
            can_name_first_instance: self.cx.gpu.can_name_first_instance(),
            features: Features { multisampling, ..playback.features() },
            supersample: frame.settings.supersample,
        };
        let grounds = Grounds::in_sight(playback, frame, missing == Missing::Wait)?;
        if scene.index.batches.follow_patches(grounds.patches) {
            scene.lamp_cache.forget_tiles();
        }
        self.index_and_request(playback, &mut scene, abilities, missing)?;
        let built_at_start = self.cx.pipelines.built();
        self.warmup.follow(built_at_start == self.cx.pipelines.requested(), abilities.features);

        let drawable = match missing {
            Missing::Wait => Some(abilities.features),
            Missing::Skip => self.warmup.drawable_features(),
        };
        let mut encoded = Ok(());
        if let Some(features) = drawable {
            encoded =
                self.encode(playback, frame, annotations, Abilities { features, ..abilities }, &mut scene, target);
        }
        follow(self.cx.commands.encoder());
        let conditions = Conditions::of(frame);
        // A frame that only shows the mean uses few targets, and the next picture's samples will want the rest again.
        let has_drawn_scene = drawable.is_some() && frame.kind.draws_scene();
        let outcome = self.cx.finish_frame(has_drawn_scene && scene.conditions.replace(conditions) != Some(conditions));
        if outcome == FrameOutcome::Abandoned {
            self.discard_gpu_data(playback, &mut scene);
            self.warmup.wait_for_all();
        }
        encoded?;
        let requested = self.cx.pipelines.requested();
        let had_all_pipelines = missing == Missing::Wait || built_at_start == requested;
        if drawable.is_none() || !had_all_pipelines {
            // The frame may have left casters out of the lamps' tiles.
            scene.lamp_cache.forget_tiles();
        }
        self.scene = Some(scene);

        let TargetUse { created, peak_bytes, .. } = self.cx.scratch.target_use;
        let counts = match outcome {
            FrameOutcome::Drawn(counts) if drawable.is_some() => {
                self.warmup.note_frame(requested);
                if frame.kind.shows_picture() {
                    self.targets_at_start.get_or_insert(created);
                }
                Some(counts)
            }
            _ => {
                self.cx.commands.render_pass("clear", &[Attachment::cleared(target)], None);
                self.cx.submit();
                None
            }
        };
        self.check()?;
        Ok(Drawn {
            counts,
            is_complete: counts.is_some() && had_all_pipelines && grounds.are_final,
            pipelines_built: self.cx.pipelines.built(),
            pipelines_requested: requested,
            pipelines_after_start: self.warmup.requested_after_start(requested),
            peak_target_bytes: peak_bytes,
            targets_after_start: created - self.targets_at_start.unwrap_or(created),
        })
    }

    /// Takes the cache of this playback out of the renderer, or starts a new one.
    fn take_scene(&mut self, playback: &Playback) -> SceneCache {
        match self.scene.take() {
            Some(scene) if scene.playback_id == playback.id => scene,
            _ => {
                self.cx.binder.clear();
                SceneCache::new(&self.cx.gpu, playback)
            }
        }
    }

    /// Brings the scene's index up to date, and requests every general pipeline that a later moment could need.
    fn index_and_request(
        &mut self,
        playback: &Playback,
        scene: &mut SceneCache,
        abilities: Abilities,
        missing: Missing,
    ) -> Result<()> {
        let new_keys = scene.index.update(playback)?;
        let pipelines = &mut self.cx.pipelines;
        for id in playback.materials_since(scene.hooks_seen).indices() {
            if let Some(shader) = &playback.materials[id as usize].from.shader {
                pipelines.add_hooks(shader);
            }
        }
        scene.hooks_seen = playback.version();

        // A capture waits for specialised pipelines, so it needs no general ones. They are still requested if this
        // renderer has begun to build them ahead for a window.
        if missing == Missing::Wait && self.cx.gpu.tuning.specializes && !self.warmup.has_started() {
            return Ok(());
        }
        let has_new_features = scene.requested_features != abilities.features;
        scene.requested_features = abilities.features;
        if has_new_features || !self.warmup.has_started() {
            self.antialiasing.request(pipelines);
            self.warmup.request_shared(pipelines, self.format, abilities);
        }
        let keys = if has_new_features { scene.index.known_keys() } else { new_keys };
        Warmup::request_draws(pipelines, &keys, abilities);
        Ok(())
    }

    /// Drops everything on the GPU that lasts from one frame to the next. The playback has all that it was made from.
    fn discard_gpu_data(&mut self, playback: &Playback, scene: &mut SceneCache) {
        self.cx.binder.clear();
        self.assets = GpuAssets::new(&self.cx.gpu.device);
        self.environment = EnvironmentCache::default();
        self.sums.clear();
        *scene = SceneCache::new(&self.cx.gpu, playback);
    }

    /// Uploads what has changed in the playback.
    fn upload(&mut self, playback: &Playback, scene: &mut SceneCache) -> Result<()> {
        if scene.buffers.update(&mut self.cx, &mut self.assets, playback, &mut scene.index).is_ok() {
            return Ok(());
        }
        // A buffer is full. The world's limits leave room for all that is in use, so idle assets and gaps have filled
        // it, and uploading everything again into new buffers clears those out.
        self.cx.binder.clear();
        self.assets = GpuAssets::new(&self.cx.gpu.device);
        let patches = scene.index.batches.take_patches();
        *scene = SceneCache::new(&self.cx.gpu, playback);
        scene.index.batches.follow_patches(patches);
        scene.index.update(playback)?;
        scene.buffers.update(&mut self.cx, &mut self.assets, playback, &mut scene.index)
    }

    /// Encodes a whole frame: the uploads, the vantages and, unless the frame only adds a sample, the overlay.
    fn encode(
        &mut self,
        playback: &Playback,
        frame: &Frame,
        annotations: &Annotations,
        abilities: Abilities,
        scene: &mut SceneCache,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        self.upload(playback, scene)?;
        self.encode_vantages(playback, frame, abilities, scene, target)?;
        if !frame.kind.shows_picture() {
            return Ok(());
        }
        self.encode_overlay(playback, frame, annotations, target)
    }

    /// Plans and encodes each vantage, and then SMAA over them all.
    fn encode_vantages(
        &mut self,
        playback: &Playback,
        frame: &Frame,
        abilities: Abilities,
        scene: &mut SceneCache,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        let cx = &mut self.cx;
        let gpu = cx.gpu.clone();
        let has_smaa = uses_smaa(frame, abilities.features, &scene.index);
        let smoothed = self.antialiasing.begin(cx, &gpu, has_smaa, target);

        let is_sampled = frame.kind != FrameKind::Single;
        if frame.kind.starts_picture() {
            self.sums.clear();
        }
        for (side, (vantage, columns)) in frame.vantages().enumerate() {
            let plan = FramePlan::new(playback, &scene.index, &mut scene.lamp_cache, frame, vantage, abilities);
            scene.buffers.materials.flush(cx, vantage.moment.time)?;
            if frame.kind.draws_scene() {
                scene.buffers.poses.select(cx, playback, &mut scene.index, abilities.features.styles)?;
            }
            let inputs = Scene { batches: &scene.index.batches, buffers: &scene.buffers, assets: &self.assets };
            let output = Output { view: smoothed.as_deref().unwrap_or(target), columns };
            if is_sampled && self.sums.len() == side {
                self.sums.push(Sums::new(side, plan.size));
            }
            if frame.kind.draws_scene() {
                passes::encode(cx, &plan, inputs, &mut self.environment, self.sums.get_mut(side), &output);
            }
            if frame.kind.shows_mean() {
                passes::encode_mean(cx, &plan, &self.sums[side], &output);
            }
            if output.columns.end < frame.size[0] {
                // The other half of a comparison writes the same buffers, so this half must be submitted first.
                cx.submit();
            }
        }

        if let Some(smoothed) = smoothed {
            Antialiasing::finish(cx, smoothed);
        }
        Ok(())
    }

    /// Draws each vantage's overlay if the frame shows the finished picture, and then the captions of a comparison.
    fn encode_overlay(
        &mut self,
        playback: &Playback,
        frame: &Frame,
        annotations: &Annotations,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        let cx = &mut self.cx;
        cx.commands.begin_stage("overlay");
        if frame.show == Show::Final {
            for (vantage, columns) in frame.vantages() {
                let scene = playback.at(vantage.moment, Some(&vantage.viewpoint));
                let overlay = Overlay::new(&scene, playback.hovered(), annotations, frame);
                passes::overlay::encode(cx, &overlay, &mut self.assets, &Output { view: target, columns })?;
            }
        }
        if frame.left.is_some() {
            let captions = captions(frame.size)?;
            let whole = Output { view: target, columns: 0..frame.size[0] };
            passes::overlay::encode(cx, &Overlay::of_comparison(&captions, frame.size), &mut self.assets, &whole)?;
        }
        Ok(())
    }
}

/// Returns whether SMAA runs on this frame. It does not with several samples a pixel, which have smoothed the edges
/// already. Nor does it if a model has point primitives, which SMAA would take for edges and smear.
fn uses_smaa(frame: &Frame, features: Features, index: &SceneIndex) -> bool {
    let has_one_sample = frame.kind == FrameKind::Single && frame.settings.supersample == 1 && !features.multisampling;
    let has_points = index.batches.occupied().any(|(_, batch)| batch.key.geometry.topology == Topology::Points);
    frame.settings.antialias && frame.show == Show::Final && has_one_sample && !has_points
}

fn check_supersampled_size(frame: &Frame) -> Result<()> {
    let [width, height] = frame.size.map(|side| side.saturating_mul(frame.settings.supersample));
    if width.min(height) == 0 || width.max(height) > limits::TEXTURE_SIDE {
        let most = limits::TEXTURE_SIDE;
        let cause =
            format!("a picture's sides go from 1 to {most} pixels, and with supersampling this is {width}x{height}");
        return Err(Error::new(ErrorKind::Limit, cause));
    }
    Ok(())
}
