//! Turns batches into draws, for any pass over the scene's meshes.

use super::Context;
use super::copy::{Batch, DEFORMED_BUFFERS, RIGID_BUFFERS, Route, Traits};
use super::kit::{Bind, Constants, Group, Pass, Recipe, Recorder};
use super::passes::cull::{CulledView, Visible};
use super::passes::resolve::Poses;
use super::shaders::Shader;
use super::views::View;
use crate::scene::keys::Alpha;
use crate::scene::{AssetId, Slot, Sphere, SurfaceId, Topology};

/// All that a batch's pipeline depends on, in any one pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Style {
    pub traits: Traits,
    pub deformed: bool,
    pub closed: bool,
    pub topology: Topology,
    /// Whether front faces wind clockwise, under a negative scale or in a mirror but not both.
    pub clockwise: bool,
}

impl Style {
    /// A pipeline of a shader that includes `geometry.wgsl` and `material.wgsl`.
    pub fn recipe(&self, shader: &'static Shader, mut constants: Constants) -> Recipe {
        constants.extend([
            ("is_cut_out", (self.traits.alpha == Alpha::Mask).into()),
            ("has_flipbook", self.traits.flipbook.into()),
            ("slots_low", self.traits.slots as u32),
            ("slots_high", (self.traits.slots >> 32) as u32),
        ]);
        let primitive = wgpu::PrimitiveState {
            topology: match self.topology {
                Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                Topology::Lines => wgpu::PrimitiveTopology::LineList,
                Topology::Points => wgpu::PrimitiveTopology::PointList,
            },
            front_face: if self.clockwise { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: (!self.traits.double_sided).then_some(wgpu::Face::Back),
            ..Default::default()
        };
        let (vertex, buffers) =
            if self.deformed { ("deformed", &DEFORMED_BUFFERS[..]) } else { ("rigid", RIGID_BUFFERS) };
        Recipe { primitive, buffers, ..Recipe::geometry(shader, vertex, constants) }
    }
}

/// How a pass draws: what it binds beside the material, and its pipeline for each style. It leaves
/// out the styles that it has none for.
pub struct Brush<'a> {
    pub view: View,
    pub lighting: Option<&'a Group>,
    pub recipe: &'a dyn Fn(&Style) -> Option<Recipe>,
}

/// One transparent primitive of one node.
#[derive(Clone, Copy)]
pub struct SortedItem {
    pub bounds: Sphere,
    pub transmits: bool,
    batch: usize,
    slot: Slot,
    clockwise: bool,
}

/// Transparent items from back to front, with their slots as an instance buffer.
pub struct Sorted {
    pub items: Vec<SortedItem>,
    instances: wgpu::Buffer,
}

pub struct Painter<'a> {
    pub context: &'a Context<'a>,
    poses: &'a Poses,
    visible: Visible,
}

impl<'a> Painter<'a> {
    pub fn new(context: &'a Context<'a>, poses: &'a Poses, visible: Visible) -> Self {
        Self { context, poses, visible }
    }

    pub fn has(&self, wanted: impl Fn(&Traits) -> bool) -> bool {
        self.context.copy.batches.occupied().any(|(_, batch)| wanted(&batch.traits))
    }

    /// One indirect draw for each opaque batch, of the instances that the cull pass found in view.
    pub fn draw_opaque(&self, recorder: &mut Recorder<'_>, pass: &mut Pass, view: &CulledView, brush: &Brush<'_>) {
        let mut state = self.begin(recorder, brush);
        for (list, clockwise) in view.lists() {
            for (place, batch) in
                self.context.copy.batches.occupied().filter(|(_, batch)| batch.traits.route != Route::Sorted)
            {
                if state.switch_to(recorder, pass, batch, clockwise) {
                    self.visible.draw(&mut pass.raw, list, place, batch);
                    recorder.counts.draw_calls += 1;
                }
            }
        }
    }

    /// Poses each transparent node on the CPU, which is the one cost that grows with nodes.
    pub fn sort(&self, recorder: &mut Recorder<'_>, view: &CulledView, label: &'static str) -> Sorted {
        let Context { stage, copy, moment, viewpoint, .. } = *self.context;
        let (frustum, mut items) = (view.view.frustum(), Vec::new());
        for (place, batch) in copy.batches.occupied().filter(|(_, batch)| batch.traits.route == Route::Sorted) {
            for node in batch.members.iter().filter_map(|&slot| stage.slot(slot)).filter(|node| stage.is_shown(node)) {
                let matrix = stage.world_from_node(node, moment, Some(viewpoint));
                let mut bounds = batch.mesh.bounds.transformed(matrix);
                if batch.mesh.is_deformed() {
                    bounds.radius = f32::INFINITY;
                }
                let clockwise = (matrix.matrix3.determinant() < 0.0) != view.is_mirror;
                let item = SortedItem {
                    bounds,
                    transmits: batch.traits.transmission,
                    batch: place,
                    slot: node.id.slot(),
                    clockwise,
                };
                items.extend(frustum.touches(bounds).then_some((view.view.depth_of(bounds.center), item)));
            }
        }
        items.sort_unstable_by(|(a, first), (b, second)| {
            b.total_cmp(a).then((first.slot, first.batch).cmp(&(second.slot, second.batch)))
        });
        let instances = recorder.scratch::<Slot>(label, items.len(), wgpu::BufferUsages::VERTEX);
        recorder.write(&instances, 0, &items.iter().map(|(_, item)| item.slot).collect::<Vec<_>>());
        Sorted { items: items.into_iter().map(|(_, item)| item).collect(), instances }
    }

    /// Draws the wanted items in order. Neighbours of one batch share a draw.
    pub fn draw_sorted(
        &self,
        recorder: &mut Recorder<'_>,
        pass: &mut Pass,
        sorted: &Sorted,
        brush: &Brush<'_>,
        wanted: impl Fn(&SortedItem) -> bool,
    ) {
        if sorted.items.is_empty() {
            return;
        }
        let (mut state, mut first) = (self.begin(recorder, brush), 0);
        pass.raw.set_vertex_buffer(0, sorted.instances.slice(..));
        for run in sorted.items.chunk_by(|a, b| (a.batch, a.clockwise, wanted(a)) == (b.batch, b.clockwise, wanted(b)))
        {
            let (batch, end) = (&self.context.copy.batches.list[run[0].batch], first + run.len() as u32);
            if wanted(&run[0]) && state.switch_to(recorder, pass, batch, run[0].clockwise) {
                pass.raw.draw_indexed(0..batch.mesh.index_count, 0, first..end);
                recorder.counts.draw_calls += 1;
            }
            first = end;
        }
    }

    fn begin<'b>(&self, recorder: &mut Recorder<'_>, brush: &'b Brush<'_>) -> PassState<'b> {
        let (copy, view) = (self.context.copy, recorder.uniform(&brush.view));
        let geometry = recorder.group(&[
            Bind::Value(view),
            Bind::Read(&self.poses.placements),
            Bind::Read(&copy.nodes.table.buffer),
            Bind::Read(&self.poses.bones),
            Bind::Read(&self.poses.weights),
            Bind::Read(&copy.store.table.buffer),
        ]);
        PassState { brush, geometry, style: None, recipe: None, drawable: false, surface: None, mesh: None }
    }
}

/// What the pass has bound, so that nothing is set twice.
struct PassState<'a> {
    brush: &'a Brush<'a>,
    geometry: Group,
    style: Option<Style>,
    recipe: Option<Recipe>,
    drawable: bool,
    surface: Option<SurfaceId>,
    mesh: Option<(AssetId, bool)>,
}

impl PassState<'_> {
    /// Binds what differs for a batch, and says whether the brush draws it at all.
    fn switch_to(&mut self, recorder: &mut Recorder<'_>, pass: &mut Pass, batch: &Batch, clockwise: bool) -> bool {
        let style = Style {
            traits: batch.traits,
            deformed: batch.mesh.is_deformed(),
            closed: batch.mesh.is_closed,
            topology: batch.mesh.topology,
            clockwise,
        };
        if self.style.replace(style) != Some(style) {
            let recipe = (self.brush.recipe)(&style);
            self.drawable = recipe.is_some();
            if let Some(recipe) = recipe.filter(|recipe| self.recipe.as_ref() != Some(recipe)) {
                recorder.prepare(
                    pass,
                    recipe.clone(),
                    &[Some(&self.geometry), self.brush.lighting, Some(&batch.material)],
                );
                recorder.counts.material_changes +=
                    u32::from(self.surface.replace(batch.surface) != Some(batch.surface));
                self.recipe = Some(recipe);
            }
        }
        if !self.drawable {
            return false;
        }
        let reads_material = self.recipe.as_ref().is_some_and(|recipe| recipe.fragment.is_some());
        if reads_material && self.surface.replace(batch.surface) != Some(batch.surface) {
            pass.set_group(2, &batch.material);
            recorder.counts.material_changes += 1;
        }
        let positions_only = !reads_material && !style.deformed;
        if self.mesh.replace((batch.mesh.id, positions_only)) != Some((batch.mesh.id, positions_only)) {
            batch.mesh.bind(&mut pass.raw, positions_only);
        }
        true
    }
}
