//! The draw list: every draw of a mesh, of particles or of decals in one vantage, for every view and phase, as one type of
//! command.

use std::ops::Range;

use super::batch::{Batch, Instance};
use super::batch_key::{Coverage, Fade, GeometryKey, MaterialKey, Route};
use super::batches::Batches;
use super::decals::DecalInstance;
use super::sorted::{SortedContent, SortedObject};
use super::views::Frustum;
use crate::id::MaterialId;

/// A draw of transparent instances is not split for a change in level of detail until it has this many instances. Until
/// then it takes the finest level that any of them needs.
const FEWEST_AT_A_LEVEL: usize = 64;

/// A part of the frame that draws meshes. A phase that has several views draws the same commands in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The shadow casters, which are drawn into each tile of the shadow atlas.
    Shadow,
    /// The same casters with their lighting, which are drawn into each view of bounced light.
    Bounce,
    /// The meshes and particles that a water reflects, both opaque and transparent.
    Reflection,
    /// The opaque surfaces that occlusion culling draws first, of which the cull pass keeps the large ones.
    Occluders,
    /// The opaque surfaces that go into the G-buffer.
    GBuffer,
    /// The depth prepass of the cut-outs in a multisampled picture.
    CutOutDepth,
    /// The opaque surfaces that are shaded forward. In a multisampled picture that is all of them.
    Forward,
    /// The decals, which are blended over the opaque surfaces in their order.
    Decals,
    /// The transparent objects that may reach beyond a water's surface. This phase draws their parts beyond it, and
    /// the next two draw the rest.
    BehindWater,
    /// The transparent objects in the camera's view, other than those of `Glass` and `AsTyped`. Their fragments that
    /// are in front of glass are drawn after it, and the rest before it.
    Transparent,
    /// The transmissive objects, which refract a copy of the picture so far.
    Glass,
    /// The depth of the opaque surfaces, for a display layer that cannot share the scene's.
    LayerDepth,
    /// The transparent objects that bypass tone mapping, and so go into the display layer.
    AsTyped,
    /// The meshes that may have an outline, which are drawn into the outline mask.
    Outline,
}

/// The order of a command in the list. Commands are drawn from the lowest key to the highest.
///
/// ```text
///                 |   8   | 1 | 1 | 1 | 1 |          32          | 1 |   bits, after 19 that are unused
///                 +-------+---+---+---+---+----------------------+---+
/// opaque          | phase | 0 | 0 | 0 | 0 | batch rank           | m |
/// bounce          | phase | 0 | b | 0 | 0 | batch rank           | m |
/// solid caster    | phase | 0 | 0 | d | f | batch index          | 0 |
/// cut-out caster  | phase | 0 | 1 | 0 | 0 | batch rank           | 0 |
/// transparent     | phase | 1 | 0 | 0 | 0 | back-to-front order  | 0 |
///                 +-------+---+---+---+---+----------------------+---+
///                         |<--- bucket -->|
///
/// m: mirrored    b: draws both faces    d: deformed    f: draws front faces only
/// ```
///
/// A batch's rank orders it by pipeline, then by textures, then by mesh, which minimises state changes. Solid casters
/// ignore their materials, so `d` and `f` alone choose their pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u64);

impl SortKey {
    const PHASE_SHIFT: u32 = 37;
    const BUCKET_SHIFT: u32 = 33;

    // These are the bits of the bucket.
    const TRANSPARENT: u64 = 0b1000;
    const BOTH_FACES: u64 = 0b0100;
    const CUT_OUT: u64 = 0b0100;
    const DEFORMED: u64 = 0b0010;
    const FRONT_FACES: u64 = 0b0001;

    fn new(phase: Phase, bucket: u64, order: u32, mirrored: bool) -> Self {
        let phase = (phase as u64) << Self::PHASE_SHIFT;
        Self(phase | bucket << Self::BUCKET_SHIFT | u64::from(order) << 1 | u64::from(mirrored))
    }

    fn phase(self) -> u64 {
        self.0 >> Self::PHASE_SHIFT
    }
}

/// The instances that a command draws. `batch` is an index into `Batches::list`, and `mirrored` selects the instances
/// that have a negative scale, which need the other winding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Instances {
    /// The instances of a batch that the cull pass finds in the view. The draw is indirect.
    Visible { batch: usize, mirrored: bool },
    /// The instances in a batch's `caster_range` that the cull pass finds in a light's view. The draw is indirect.
    Casters { batch: usize },
    /// A range of `DrawList::sorted_instances`, at one level of detail.
    Sorted { batch: usize, mirrored: bool, level: usize, range: Range<u32> },
    /// A range of the frame's particles.
    Particles { material: MaterialId, range: Range<u32> },
    /// A range of `DrawList::decals`, whose materials all have the state of this one.
    Decals { material: MaterialId, range: Range<u32> },
}

/// How a command's pipeline departs from the one that its material asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Unchanged,
    /// The command writes only depth. A blended mesh's nearly opaque parts, or all of a fading solid, then hide its far
    /// side. A cut-out's marks the samples that pass its alpha test.
    DepthPrepass,
    /// The command culls back faces, even if its material is double-sided.
    FrontFaces,
    /// The command culls no faces.
    BothFaces,
}

/// One draw call, which is repeated for lines and points under supersampling.
#[derive(Clone, Debug)]
pub struct DrawCommand {
    key: SortKey,
    pub instances: Instances,
    pub variant: Variant,
    pub fade: Fade,
}

impl DrawCommand {
    /// Returns the index of the batch whose instances the GPU culls for this command, if it is indirect.
    pub fn batch(&self) -> Option<usize> {
        match self.instances {
            Instances::Visible { batch, .. } | Instances::Casters { batch } => Some(batch),
            _ => None,
        }
    }

    /// Returns false if the command is known to draw nothing within a frustum.
    pub fn may_be_in(&self, frustum: &Frustum, batches: &Batches) -> bool {
        let may_be_in =
            |batch: &Batch| batch.bounds.is_none_or(|bounds| !bounds.is_empty() && !frustum.excludes(&bounds));
        match self.instances {
            Instances::Visible { batch, .. } => may_be_in(&batches.list[batch]),
            Instances::Casters { batch } => batches.sharing_shadow_draw(batch).any(may_be_in),
            _ => true,
        }
    }

    /// Returns the keys that select this command's pipeline, before the scene's features are applied to them.
    pub fn pipeline_keys(&self, batches: &Batches) -> (MaterialKey, GeometryKey) {
        let (material, geometry) = match self.instances {
            Instances::Visible { batch, .. } | Instances::Casters { batch } | Instances::Sorted { batch, .. } => {
                let key = &batches.list[batch].key;
                (key.material, key.geometry)
            }
            Instances::Particles { material, .. } => (batches.states[material as usize].key, GeometryKey::PARTICLES),
            Instances::Decals { material, .. } => (batches.states[material as usize].key, GeometryKey::DECALS),
        };
        let material = match self.variant {
            Variant::Unchanged => material,
            Variant::DepthPrepass => material.for_depth(),
            Variant::FrontFaces => MaterialKey { double_sided: false, ..material },
            Variant::BothFaces => MaterialKey { double_sided: true, ..material },
        };
        (material, GeometryKey { fade: self.fade, ..geometry })
    }
}

/// The commands of one vantage. Add each phase's commands in any order, call `sort`, and then read them with `phase`.
#[derive(Default)]
pub struct DrawList {
    commands: Vec<DrawCommand>,
    /// The instances that `Instances::Sorted` commands refer to. The CPU has culled them and put them in order.
    pub sorted_instances: Vec<Instance>,
    /// The decals in view, from the earliest to the latest.
    pub decals: Vec<DecalInstance>,
}

impl DrawList {
    /// Returns the commands of a phase, in the order in which to draw them.
    pub fn phase(&self, phase: Phase) -> &[DrawCommand] {
        let start = self.commands.partition_point(|command| command.key.phase() < phase as u64);
        let end = self.commands.partition_point(|command| command.key.phase() <= phase as u64);
        &self.commands[start..end]
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    pub fn sort(&mut self) {
        // Most phases are added in order, and the stable sort takes linear time over such runs.
        self.commands.sort_by_key(|command| command.key);
    }

    /// Adds an indirect draw for each batch that is `wanted`.
    pub fn add_batches(&mut self, phase: Phase, batches: &Batches, wanted: impl Fn(&Batch) -> bool) {
        for (index, batch) in batches.occupied() {
            if wanted(batch) {
                self.add_batch(phase, 0, index, batch, Variant::Unchanged);
            }
        }
    }

    /// Adds an indirect draw for each opaque batch whose route is `wanted`.
    pub fn add_opaque(&mut self, phase: Phase, batches: &Batches, wanted: impl Fn(Route) -> bool) {
        self.add_batches(phase, batches, |batch| {
            batch.key.material.route != Route::Sorted && wanted(batch.key.material.route)
        });
    }

    /// Adds the depth prepass of each batch that needs one when it is multisampled.
    pub fn add_cut_out_depths(&mut self, batches: &Batches) {
        for (index, batch) in batches.occupied() {
            if Coverage::of(batch.key.material, batch.key.geometry) == Coverage::Prepass {
                self.add_batch(Phase::CutOutDepth, 0, index, batch, Variant::DepthPrepass);
            }
        }
    }

    /// Adds the bounce phase, with every batch that casts shadows. Back faces are culled if `is_solid` returns true for
    /// the batch, and otherwise drawn.
    pub fn add_bounce(&mut self, batches: &Batches, is_solid: impl Fn(&Batch) -> bool) {
        for (index, batch) in batches.occupied().filter(|(_, batch)| batch.key.casts_shadows()) {
            if is_solid(batch) {
                self.add_batch(Phase::Bounce, 0, index, batch, Variant::FrontFaces);
            } else {
                self.add_batch(Phase::Bounce, SortKey::BOTH_FACES, index, batch, Variant::BothFaces);
            }
        }
    }

    /// Adds a batch's indirect draw, and a second one if any of its instances may be mirrored.
    fn add_batch(&mut self, phase: Phase, bucket: u64, index: usize, batch: &Batch, variant: Variant) {
        let command = |mirrored| DrawCommand {
            key: SortKey::new(phase, bucket, batch.rank, mirrored),
            instances: Instances::Visible { batch: index, mirrored },
            variant,
            fade: batch.fade(),
        };
        self.commands.push(command(false));
        if batch.may_be_mirrored {
            self.commands.push(command(true));
        }
    }

    /// Adds the shadow phase, with one indirect draw for each run of batches that share a `caster_range`, cast shadows
    /// and have any instances.
    pub fn add_casters(&mut self, batches: &Batches) {
        let mut index = 0;
        for run in batches.list.chunk_by(|a, b| a.caster_range.first_instance == b.caster_range.first_instance) {
            if run[0].key.casts_shadows() && run.iter().any(|batch| !batch.instances.is_empty()) {
                self.commands.push(caster_command(index, run));
            }
            index += run.len();
        }
    }

    /// Adds the decal phase. Neighbours whose materials have one state share a draw.
    pub fn add_decals(&mut self, batches: &Batches, decals: Vec<DecalInstance>) {
        let state = |decal: &DecalInstance| &batches.states[decal.material as usize];
        let mut start = 0;
        for run in decals.chunk_by(|a, b| state(a) == state(b)) {
            let end = start + run.len() as u32;
            self.commands.push(DrawCommand {
                key: SortKey::new(Phase::Decals, SortKey::TRANSPARENT, start, false),
                instances: Instances::Decals { material: run[0].material, range: start..end },
                variant: Variant::Unchanged,
                fade: Fade::Off,
            });
            start = end;
        }
        self.decals = decals;
    }

    /// Adds transparent objects, which must come from back to front. Neighbours that agree on all state share a draw.
    pub fn add_sorted<'a>(&mut self, phase: Phase, objects: impl IntoIterator<Item = &'a SortedObject>) {
        let objects = Vec::from_iter(objects);
        let mut may_join = false;
        for parts in objects.chunk_by(|a, b| a.solid.is_some() && a.solid == b.solid) {
            let needs_depth_prepass = parts.len() > 1 || parts[0].needs_depth_prepass;
            if needs_depth_prepass {
                let first_instance = self.sorted_instances.len();
                self.add_parts(phase, parts, Variant::DepthPrepass, false);
                // The draws of the colour list the same instances again.
                self.sorted_instances.truncate(first_instance);
            }
            self.add_parts(phase, parts, Variant::Unchanged, may_join);
            // Joining a draw can change its level of detail, which must stay that of its prepass.
            may_join = !needs_depth_prepass;
        }
    }

    /// Adds objects in order. `may_join` says whether the first may share the draw of the last command.
    fn add_parts(&mut self, phase: Phase, parts: &[&SortedObject], variant: Variant, mut may_join: bool) {
        for part in parts {
            let key = SortKey::new(phase, SortKey::TRANSPARENT, self.commands.len() as u32, false);
            let command = DrawCommand { key, instances: self.list_instances(part), variant, fade: part.fade };
            if !(may_join && self.extend_last(&command)) {
                self.commands.push(command);
            }
            may_join = true;
        }
    }

    /// Returns the instances that draw an object, and appends a mesh's to `sorted_instances`.
    fn list_instances(&mut self, object: &SortedObject) -> Instances {
        match object.content {
            SortedContent::Mesh { batch, mirrored, level, instance } => {
                let index = self.sorted_instances.len() as u32;
                self.sorted_instances.push(instance);
                Instances::Sorted { batch, mirrored, level, range: index..index + 1 }
            }
            SortedContent::Crowd { batch, mirrored } => Instances::Visible { batch, mirrored },
            SortedContent::Particles { material, ref range } => Instances::Particles { material, range: range.clone() },
        }
    }

    /// Appends `next` to the last command if one draw call can cover both, and returns whether it did.
    fn extend_last(&mut self, next: &DrawCommand) -> bool {
        let Some(last) = self.commands.last_mut() else { return false };
        if last.variant != next.variant || last.fade != next.fade {
            return false;
        }
        match (&mut last.instances, &next.instances) {
            (
                Instances::Sorted { batch, mirrored, level, range },
                Instances::Sorted { batch: next_batch, mirrored: next_mirrored, level: next_level, range: next_range },
            ) if batch == next_batch
                && mirrored == next_mirrored
                && (level == next_level || range.len() < FEWEST_AT_A_LEVEL) =>
            {
                range.end = next_range.end;
                *level = (*level).min(*next_level);
                true
            }
            (
                Instances::Particles { material, range },
                Instances::Particles { material: next_material, range: next_range },
            ) if material == next_material && range.end == next_range.start => {
                range.end = next_range.end;
                true
            }
            _ => false,
        }
    }
}

/// Returns the shadow command for a run of batches that share a draw. `index` is the index of the first.
fn caster_command(index: usize, run: &[Batch]) -> DrawCommand {
    let first = &run[0];
    let command = |bucket, order, variant| DrawCommand {
        key: SortKey::new(Phase::Shadow, bucket, order, false),
        instances: Instances::Casters { batch: index },
        variant,
        fade: run.iter().map(Batch::fade).fold(Fade::Off, Fade::max),
    };
    if !first.key.is_solid_caster() {
        return command(SortKey::CUT_OUT, first.rank, Variant::BothFaces);
    }
    if first.key.geometry.deformed {
        return command(SortKey::DEFORMED, index as u32, Variant::BothFaces);
    }
    // A closed mesh's back faces all lie behind its front faces, so they can be culled. That is not done if any
    // instance may be mirrored, because those share this draw and their winding is reversed.
    if first.mesh.is_closed && !run.iter().any(|batch| batch.may_be_mirrored) {
        command(SortKey::FRONT_FACES, index as u32, Variant::FrontFaces)
    } else {
        command(0, index as u32, Variant::BothFaces)
    }
}
