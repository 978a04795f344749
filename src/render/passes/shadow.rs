//! The shadow pass, which draws depth from every casting light into the tiles of one atlas. The atlas lasts from frame
//! to frame, and `plan/lamp_cache.rs` says which of the lamps' tiles need not be drawn again.

use glam::Vec4;

use super::draw_kind::DrawKind;
use super::geometry::{Geometry, GeometryBindings, mesh_pipeline, raster_state};
use super::targets;
use crate::keys::Alpha;
use crate::render::constants::MOST_VIEWS;
use crate::render::gpu::{
    Attachment, Bindings, Context, DepthTest, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Target,
    Variants, bindings,
};
use crate::render::plan::{Fade, FramePlan, GeometryKey, MaterialKey, Phase, ShadowPlan, ShadowView};
use crate::render::resources::{MapBindings, POSITION_BUFFERS};
use crate::scene::{MapKind, Topology};

bindings! {
    struct ClearBindings for VERTEX_FRAGMENT {
        tiles: Uniform,
    }
}

static CLEAR: Shader = Shader { path: "shadow_clear", groups: &[ClearBindings::LAYOUT] };
static SOLID: Shader = Shader { path: "shadow", groups: &[GeometryBindings::LAYOUT] };
static CUT_OUT: Shader = Shader { path: "shadow_cut_out", groups: &[GeometryBindings::LAYOUT, MapBindings::LAYOUT] };

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ShadowKey {
    /// The material, if it can change the shadow by alpha testing or by its own shader.
    cut_out: Option<MaterialKey>,
    deformed: bool,
    /// Whether the shader dithers away fragments by the alpha of the node's tint.
    fades: bool,
    culls_back_faces: bool,
    is_pancaked: bool,
    /// Whether depth has a slope-scaled bias, which keeps a surface from shadowing itself under a wide filter.
    has_slope_bias: bool,
}

impl PipelineKey for ShadowKey {
    fn describe(&self) -> PipelineDescriptor {
        let fade = if self.fades { Fade::Dithered } else { Fade::Off };
        let geometry = GeometryKey { deformed: self.deformed, styled: self.fades, fade, ..GeometryKey::RIGID };
        let as_caster = |raster: &mut RasterState| {
            raster.depth = Some((atlas_target(self.is_pancaked).format, DepthTest::Write));
            raster.slope_bias = self.has_slope_bias.into();
            raster.primitive.unclipped_depth = self.is_pancaked;
        };
        if let Some(material) = self.cut_out {
            let material = MaterialKey { double_sided: true, ..material.with_maps_up_to(MapKind::Color) };
            let may_discard = self.fades || material.discards || material.alpha == Alpha::Mask;
            let adjust = |raster: &mut RasterState| {
                as_caster(raster);
                if !may_discard {
                    raster.fragment = None;
                }
            };
            return mesh_pipeline(&CUT_OUT, material, geometry, &[], adjust).general();
        }
        let mut raster = raster_state(geometry, !self.culls_back_faces, &[]);
        as_caster(&mut raster);
        if !self.fades {
            raster.fragment = None;
        }
        if !self.fades && !self.deformed {
            raster.vertex = "rigid_position";
            raster.buffers = POSITION_BUFFERS;
        }
        let constants = vec![("has_styles", self.fades.into()), ("dithers_fades", self.fades.into())];
        PipelineDescriptor { constants, ..PipelineDescriptor::render(&SOLID, raster) }
    }
}

impl ShadowKey {
    /// Returns the key that draws a material's depth from the camera, into a depth buffer of one sample a pixel.
    pub fn of_camera(material: MaterialKey, geometry: GeometryKey) -> Self {
        Self {
            cut_out: if material.is_solid() { None } else { Some(material) },
            deformed: geometry.deformed,
            fades: geometry.fade == Fade::Dithered,
            culls_back_faces: material.is_solid() && !material.double_sided && !geometry.deformed,
            is_pancaked: false,
            has_slope_bias: true,
        }
    }

    /// Returns this key for each format that the atlas can have.
    fn in_every_atlas(self, can_clamp_depth: bool) -> impl Iterator<Item = Self> {
        let pancaked = can_clamp_depth.then_some(Self { is_pancaked: true, ..self });
        [Self { is_pancaked: false, ..self }].into_iter().chain(pancaked)
    }
}

/// Solid casters share these pipelines, whatever their materials.
impl Variants for ShadowKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        let mut keys = Vec::new();
        for fades in [false, true].into_iter().filter(|&fades| !fades || setup.features.fades) {
            for (deformed, culls_back_faces) in [(false, true), (false, false), (true, false)] {
                let key =
                    Self { cut_out: None, deformed, fades, culls_back_faces, is_pancaked: false, has_slope_bias: true };
                keys.extend(key.in_every_atlas(setup.can_clamp_depth));
            }
        }
        keys
    }
}

/// A material has shadow pipelines of its own only if it can change a shadow.
impl Variants<DrawKind> for ShadowKey {
    fn variants(kind: &DrawKind) -> Vec<Self> {
        let &DrawKind { material, geometry, abilities } = kind;
        let casts = !kind.is_sorted() && geometry.topology == Topology::Triangles;
        if material.is_solid() || !casts {
            return Vec::new();
        }
        let key = Self {
            cut_out: Some(material),
            deformed: geometry.deformed,
            fades: geometry.fade == Fade::Dithered,
            culls_back_faces: false,
            is_pancaked: false,
            has_slope_bias: true,
        };
        key.in_every_atlas(abilities.can_clamp_depth).collect()
    }
}

/// The pipeline that clears some tiles of an atlas in which others are kept.
pub struct ClearKey;

impl PipelineKey for ClearKey {
    fn describe(&self) -> PipelineDescriptor {
        let raster = RasterState {
            vertex: "tile_corner",
            buffers: &[],
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth: Some((targets::SHADOW_ATLAS.format, DepthTest::Overwrite)),
            fragment: None,
            ..raster_state(GeometryKey::RIGID, true, &[])
        };
        PipelineDescriptor::render(&CLEAR, raster)
    }
}

impl Variants for ClearKey {
    fn variants(_: &Setup) -> Vec<Self> {
        vec![Self]
    }
}

fn atlas_target(is_pancaked: bool) -> &'static Target {
    if is_pancaked { targets::SHADOW_ATLAS_16 } else { targets::SHADOW_ATLAS }
}

pub fn atlas(cx: &mut Context, shadows: &ShadowPlan) -> wgpu::TextureView {
    cx.scratch.target(atlas_target(shadows.is_pancaked), shadows.atlas_size)
}

/// Draws the shadow atlas and returns it, or returns `None` if no light in sight casts a shadow.
pub fn encode(cx: &mut Context, plan: &FramePlan, geometry: &Geometry<'_>) -> Option<wgpu::TextureView> {
    let &ShadowPlan { ref views, keeps_tiles, is_pancaked, .. } = &plan.shadows;
    if views.is_empty() && !keeps_tiles {
        return None;
    }
    let atlas = atlas(cx, &plan.shadows);
    if views.is_empty() {
        return Some(atlas);
    }
    let mut pass = cx.commands.render_pass("shadow", &[], Some(Attachment::new(&atlas, !keeps_tiles)));
    if keeps_tiles {
        clear_tiles(cx, &mut pass, &plan.shadows);
    }
    for ShadowView { tile, view, has_slope_bias } in views {
        let corner = tile.corner.as_vec2();
        let side = tile.side as f32;
        pass.set_viewport(corner.x, corner.y, side, side, 0.0, 1.0);
        pass.set_scissor_rect(tile.corner.x, tile.corner.y, tile.side, tile.side);
        // Only the orthographic views, which are the suns' and the sky's, cull back faces. A lamp may be inside a
        // closed mesh, where only back faces can block it.
        let is_sun = view.view.perspective == 0.0;
        let key = |material: MaterialKey, geometry| ShadowKey {
            culls_back_faces: is_sun && !material.double_sided,
            is_pancaked,
            has_slope_bias: *has_slope_bias,
            ..ShadowKey::of_camera(material, geometry)
        };
        geometry.draw(cx, &mut pass, Phase::Shadow, view, None, key);
    }
    Some(atlas)
}

/// Clears the tiles of all the views that are about to be drawn, in one draw call.
fn clear_tiles(cx: &mut Context, pass: &mut wgpu::RenderPass<'_>, shadows: &ShadowPlan) {
    let corners = |ShadowView { tile, .. }: &ShadowView| {
        let [low, high] = [tile.corner, tile.corner + tile.side].map(|at| at.as_vec2() / shadows.atlas_size.as_vec2());
        Vec4::new(low.x, low.y, high.x, high.y)
    };
    let tiles: Vec<_> = shadows.views.iter().map(corners).collect();
    let group = cx.binder.group(&ClearBindings { tiles: &cx.uploads.uniform_array(&tiles, MOST_VIEWS) });
    if cx.set_pipeline(pass, &ClearKey, &[&group]) {
        pass.draw(0..4, 0..tiles.len() as u32);
        cx.commands.counts.draw_calls += 1;
    }
}
