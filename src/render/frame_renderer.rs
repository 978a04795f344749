//! Draws frames on one device: catches up with the playback, plans each shot, and encodes it.

use std::time::Instant;

use wgpu::TextureFormat;

use super::frame::{Frame, FrameKind, Show};
use super::gpu::{Attachment, Context, Counts, Gpu, Pipelines, Setup, StageTimes};
use super::passes::{self, Antialiasing, DrawKind, EnvironmentCache, Output, Sums};
use super::plan::{Abilities, FramePlan, GeometryKey, MaterialKey, Overlay, SceneIndex, captions, clock};
use super::resources::{GpuAssets, GpuScene, Scene};
use crate::id::AssetId;
use crate::playback::{Playback, Version};
use crate::scene::{Features, Topology};
use crate::{Error, ErrorKind, Result, limits};

/// What came of asking for a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drawn {
    /// `None` while a window's first pipelines are being built, when its picture is only black.
    pub counts: Option<Counts>,
    /// Whether no pipeline was still to be built, so that drawing again would add nothing.
    pub is_complete: bool,
    pub pipelines_built: u64,
    pub pipelines_requested: u64,
    /// Those that were first asked for after the first frame.
    pub pipelines_after_start: u64,
}

impl Drawn {
    /// When the frame's passes went to the queue.
    pub fn submitted(&self) -> Instant {
        self.counts.and_then(|counts| counts.submitted).unwrap_or_else(Instant::now)
    }
}

/// What a frame does about a pipeline that is not built yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Wait,
    /// It draws with the general pipeline, or leaves the object out.
    Skip,
}

/// All that follows one playback.
struct SceneCache {
    playback: Option<AssetId>,
    index: SceneIndex,
    tables: GpuScene,
    /// Those whose pipelines have been asked for, with every kind of draw in the index.
    requested: Features,
    /// When the materials' own shaders were last looked for.
    seen: Version,
}

impl SceneCache {
    fn new(gpu: &Gpu, playback: &Playback) -> Self {
        Self {
            playback: playback.id,
            index: SceneIndex::default(),
            tables: GpuScene::new(&gpu.device),
            requested: Features::default(),
            seen: Version::default(),
        }
    }
}

pub struct FrameRenderer {
    cx: Context,
    format: TextureFormat,
    assets: GpuAssets,
    scene: Option<SceneCache>,
    environment: EnvironmentCache,
    /// For each shot of the frame whose samples are being drawn.
    sums: Vec<Sums>,
    antialiasing: Antialiasing,
    has_requested_own_pipelines: bool,
    /// Whether those are built. Before that, a frame that skipped one could lose an upload for good.
    has_own_pipelines: bool,
    /// Those whose pipelines are built. Until then a window draws as if the scene had none of a feature.
    built_features: Features,
    /// How many pipelines had been asked for by the end of the first frame.
    requested_at_start: Option<u64>,
}

impl FrameRenderer {
    /// For 8-bit targets of one format. It writes sRGB, with alpha multiplied in after encoding.
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        Self {
            cx: Context::new(gpu),
            format,
            assets: GpuAssets::new(&gpu.device),
            scene: None,
            environment: EnvironmentCache::default(),
            sums: Vec::new(),
            antialiasing: Antialiasing::new(format),
            has_requested_own_pipelines: false,
            has_own_pipelines: false,
            built_features: Features::default(),
            requested_at_start: None,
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

    pub fn set_timing(&mut self, enabled: bool) {
        self.cx.commands.timer.set_enabled(&self.cx.gpu.device, enabled);
    }

    /// The times of each frame that the GPU has finished since the last call.
    pub fn stage_times(&self) -> Vec<StageTimes> {
        self.cx.commands.timer.collect()
    }

    /// Of the meshes of the last shot, over all its passes. It waits for the GPU.
    pub fn count_triangles(&self) -> Result<u64> {
        self.cx.commands.triangles.read(&self.cx.gpu)
    }

    /// Submits a frame.
    pub fn draw(
        &mut self,
        playback: &Playback,
        frame: &Frame,
        target: &wgpu::TextureView,
        missing: Missing,
    ) -> Result<Drawn> {
        check_supersampled_size(frame)?;
        self.cx.pipelines.waits = missing == Missing::Wait;
        // One that fails half way through catching up is not put back.
        let kept = self.scene.take().filter(|scene| scene.playback == playback.id);
        let mut scene = kept.unwrap_or_else(|| SceneCache::new(&self.cx.gpu, playback));
        let (new_keys, features) = (scene.index.update(playback)?, playback.summary.features);
        for id in playback.materials_since(std::mem::replace(&mut scene.seen, playback.version())).indices() {
            if let Some(shader) = &playback.materials[id as usize].from.shader {
                self.cx.pipelines.add_hooks(shader);
            }
        }

        let (can_clamp_depth, can_draw_levels) = (self.cx.gpu.can_clamp_depth(), self.cx.gpu.can_draw_levels());
        let supersample = frame.settings.supersample;
        let abilities = |features| Abilities { can_clamp_depth, can_draw_levels, features, supersample };
        // A frame that waits for specialised pipelines has no use for general ones, unless a window shares them.
        let only_specializes = self.cx.gpu.tuning.specializes && !self.has_requested_own_pipelines;
        if missing == Missing::Skip || !only_specializes {
            self.request_ahead(&mut scene, new_keys, abilities(features));
        }
        let built = self.cx.pipelines.built();
        self.has_own_pipelines |= self.has_requested_own_pipelines && built == self.cx.pipelines.requested();
        self.built_features =
            if built == self.cx.pipelines.requested() { features } else { features.and(self.built_features) };
        let features = if missing == Missing::Wait { features } else { self.built_features };
        let is_ready = missing == Missing::Wait || self.has_own_pipelines;
        if is_ready {
            self.upload(playback, &mut scene)?;
            self.encode(playback, frame, abilities(features), &mut scene, target)?;
        } else {
            self.cx.commands.render_pass("start", &[Attachment::cleared(target)], None);
        }
        // The mean needs few of the targets, and the next frame's samples will want the rest again.
        let counts = self.cx.finish_frame(frame.kind.draws_scene());
        self.scene = Some(scene);

        self.cx.gpu.check().and(self.cx.pipelines.check())?;
        let requested = self.cx.pipelines.requested();
        self.requested_at_start = self.requested_at_start.or(is_ready.then_some(requested));
        Ok(Drawn {
            counts: is_ready.then_some(counts),
            is_complete: missing == Missing::Wait || built == requested,
            pipelines_built: self.cx.pipelines.built(),
            pipelines_requested: requested,
            pipelines_after_start: requested - self.requested_at_start.unwrap_or(requested),
        })
    }

    /// Asks for every general pipeline that a later moment could need.
    fn request_ahead(
        &mut self,
        scene: &mut SceneCache,
        mut keys: Vec<(MaterialKey, GeometryKey)>,
        abilities: Abilities,
    ) {
        let Abilities { can_clamp_depth, features, .. } = abilities;
        let pipelines = &mut self.cx.pipelines;
        let is_first = !std::mem::replace(&mut self.has_requested_own_pipelines, true);
        let has_new_features = std::mem::replace(&mut scene.requested, features) != features;
        if is_first || has_new_features {
            self.antialiasing.request(pipelines);
            // A frame that plays has no use for the pipelines of samples, so those are built when first used.
            let setup = Setup { format: self.format, can_clamp_depth, features, has_samples: false };
            passes::shared_pipelines(&setup).iter().for_each(|descriptor| pipelines.request(descriptor));
        }
        if has_new_features {
            keys = scene.index.known_keys();
        }
        for (material, geometry) in keys {
            let kind = DrawKind::new(material, geometry, abilities);
            passes::draw_pipelines(&kind).iter().for_each(|descriptor| pipelines.request(descriptor));
        }
    }

    fn upload(&mut self, playback: &Playback, scene: &mut SceneCache) -> Result<()> {
        if scene.tables.update(&mut self.cx, &mut self.assets, playback, &mut scene.index).is_ok() {
            return Ok(());
        }
        // The world's limits leave room for all that is in use, so idle assets and gaps are what has filled a table.
        (self.assets, *scene) = (GpuAssets::new(&self.cx.gpu.device), SceneCache::new(&self.cx.gpu, playback));
        scene.index.update(playback)?;
        scene.tables.update(&mut self.cx, &mut self.assets, playback, &mut scene.index)
    }

    fn encode(
        &mut self,
        playback: &Playback,
        frame: &Frame,
        abilities: Abilities,
        scene: &mut SceneCache,
        target: &wgpu::TextureView,
    ) -> Result<()> {
        let (cx, [width, _]) = (&mut self.cx, frame.size);
        let gpu = cx.gpu.clone();
        let is_sampled = frame.kind != FrameKind::Single;
        // More samples have smoothed the edges already, and SMAA would take a point for an edge and smear it.
        let has_points =
            scene.index.batches.occupied().any(|(_, batch)| batch.key.geometry.topology == Topology::Points);
        let antialias = frame.settings.antialias
            && frame.settings.supersample == 1
            && frame.show == Show::Final
            && !has_points
            && !is_sampled;
        let smoothed = self.antialiasing.begin(&gpu, &mut cx.pipelines, antialias, target);

        let seam = frame.left.map_or(0, |_| width / 2);
        let shots = frame.left.iter().map(|left| (left, 0..seam)).chain([(&frame.shot, seam..width)]);
        if !is_sampled || frame.kind.sample().is_some_and(|sample| sample.index == 0) {
            self.sums.clear();
        }
        for (side, (shot, columns)) in shots.clone().enumerate() {
            let plan = FramePlan::new(playback, &scene.index, frame, shot, abilities);
            scene.tables.materials.flush(cx, shot.moment.time)?;
            if frame.kind.draws_scene() {
                scene.tables.poses.select(cx, playback, &mut scene.index, abilities.features.styles)?;
            }
            let inputs = Scene { batches: &scene.index.batches, tables: &scene.tables, assets: &self.assets };
            let output = Output { view: smoothed.as_deref().unwrap_or(target), columns };
            if is_sampled && self.sums.len() == side {
                self.sums.push(Sums::new(cx, plan.size));
            }
            if frame.kind.draws_scene() {
                passes::encode(cx, &plan, inputs, &mut self.environment, self.sums.get_mut(side), &output);
            }
            if frame.kind.shows_mean() {
                passes::encode_mean(cx, &plan, &self.sums[side], &output);
            }
            if output.columns.end < width {
                // The other half writes the same buffers.
                cx.submit();
            }
        }

        if let Some(smoothed) = smoothed {
            cx.submit_passes();
            smoothed.resolve();
            // Its passes take no timestamps, so an empty one notes when they have ended.
            cx.commands.compute_pass("after SMAA");
        }
        if matches!(frame.kind, FrameKind::Sample(_)) {
            return Ok(());
        }
        cx.commands.begin_stage("overlay");
        for (shot, columns) in shots.filter(|_| frame.show == Show::Final) {
            let scene = playback.at(shot.moment, Some(&shot.viewpoint));
            let clock = clock(&scene)?;
            let overlay = Overlay::new(&scene, playback.hovered(), clock.as_ref(), frame);
            passes::overlay::encode(cx, &overlay, &mut self.assets, &Output { view: target, columns })?;
        }
        if frame.left.is_some() {
            let (captions, whole) = (captions(frame.size)?, Output { view: target, columns: 0..width });
            passes::overlay::encode(cx, &Overlay::of_comparison(&captions, frame.size), &mut self.assets, &whole)?;
        }
        Ok(())
    }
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
