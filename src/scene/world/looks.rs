//! Materials and the environment, and which meshes and surfaces each node is drawn with.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use glam::Affine2;

use super::{World, check_limit};
use crate::scene::keys::{Alpha, Environment, Filter, Flipbook, FlipbookMode, Material, Patch, Shape, Value};
use crate::scene::{
    AssetId, Color, Factors, Frames, Image, Map, MapKind, Model, NodeId, Part, Sampling, Surface, SurfaceId,
    Surroundings, Wrap,
};
use crate::{Error, Result, limits};

/// What a shape with no `material` wears.
const PLAIN: SurfaceId = 0;

pub(super) struct Looks {
    surfaces: SurfaceId,
    named: HashMap<String, (SurfaceId, Material)>,
    /// Where each model's own surfaces start.
    adopted: HashMap<AssetId, SurfaceId>,
    outfits: HashMap<(Geometry, Option<SurfaceId>), Arc<[Part]>>,
    pub changed: BTreeMap<SurfaceId, Surface>,
}

#[derive(PartialEq, Eq, Hash)]
enum Geometry {
    Shape(Shape),
    ModelMesh(AssetId, usize),
}

impl Default for Looks {
    fn default() -> Self {
        let changed = BTreeMap::from([(PLAIN, surface(&Material::new(), None, None))]);
        Self { surfaces: 1, named: HashMap::new(), adopted: HashMap::new(), outfits: HashMap::new(), changed }
    }
}

impl Looks {
    pub fn find(&self, name: &str) -> Result<SurfaceId> {
        let known = self.named.keys().map(String::as_str);
        self.named.get(name).map(|(id, _)| *id).ok_or_else(|| Error::unknown("material", name, known))
    }

    /// Takes in a model's surfaces, and says whether they were new.
    pub fn adopt(&mut self, model: &Model) -> Result<bool> {
        if self.adopted.contains_key(&model.id) {
            return Ok(false);
        }
        let first = self.reserve(model.surfaces.len())?;
        self.adopted.insert(model.id, first);
        self.changed.extend((first..).zip(model.surfaces.iter().cloned()));
        Ok(true)
    }

    fn reserve(&mut self, count: usize) -> Result<SurfaceId> {
        check_limit(self.surfaces as usize + count, limits::MATERIALS, "materials")?;
        let first = self.surfaces;
        self.surfaces += count as SurfaceId;
        Ok(first)
    }
}

impl World {
    /// Adds a material, or changes its keys. Colours and factors blend on the way to this tick.
    pub fn set_material(&mut self, name: &str, keys: &Material) -> Result<()> {
        self.patch_material(name, &Patch::Set(keys.clone()))
    }

    /// As `set_material`, but removal puts every default back.
    pub(crate) fn patch_material(&mut self, name: &str, keys: &Patch<Material>) -> Result<()> {
        keys.check()?;
        let current = self.looks.named.get(name);
        let id = current.map(|(id, _)| *id);
        let mut merged = keys.merged_over(current.map(|(_, keys)| keys)).unwrap_or_default();
        if let Some(keys) = keys.get().filter(|keys| !keys.texture.is_keep()) {
            merged.texture = self.in_folder(&keys.texture);
        }
        let frames = merged.flipbook.get().map(frames).transpose().map_err(|error| error.in_key("flipbook"))?;
        let image = merged.texture.get().map(|path| self.assets.image(path));
        let image = image.transpose().map_err(|error| error.flattened().in_key("texture"))?;
        let id = id.map_or_else(|| self.looks.reserve(1), Ok)?;
        self.looks.changed.insert(id, surface(&merged, image, frames));
        self.looks.named.insert(name.to_owned(), (id, merged));
        Ok(())
    }

    /// Changes the environment's keys. Ambient light, fog and colours blend on the way to this tick.
    pub fn set_environment(&mut self, keys: &Environment) -> Result<()> {
        keys.check()?;
        let mut merged = self.environment.clone();
        merged.merge(&Environment { hdr: self.in_folder(&keys.hdr), ..keys.clone() });
        let panorama = merged.hdr.get().map(|path| self.assets.panorama(path));
        let panorama = panorama.transpose().map_err(|error| error.flattened().in_key("hdr"))?;
        self.pending.surroundings = Some(Surroundings { air: (&merged).into(), panorama });
        self.environment = merged;
        Ok(())
    }

    pub(super) fn in_folder(&self, path: &Patch<PathBuf>) -> Patch<PathBuf> {
        path.get().map_or_else(|| path.clone(), |path| Patch::Set(self.folder.join(path)))
    }

    /// Brings a node's parts in line with its shape, terrain or model, and its material.
    pub(super) fn dress(&mut self, id: NodeId) {
        let entry = &self.nodes[id];
        let material = entry.material;
        let single = |mesh| Arc::from([Part { mesh, surface: material.unwrap_or(PLAIN) }]);
        let parts = if let Some(member) = entry.state.member {
            self.nodes[member.root].state.rig().and_then(|rig| {
                let (model, first) = (&rig.model, self.looks.adopted[&rig.model.id]);
                let mesh = model.nodes[member.index as usize].mesh?;
                let parts = model.meshes[mesh].iter().map(|primitive| Part {
                    mesh: Arc::clone(&primitive.mesh),
                    surface: material.unwrap_or(first + primitive.surface as SurfaceId),
                });
                let outfit = self.looks.outfits.entry((Geometry::ModelMesh(model.id, mesh), material));
                Some(outfit.or_insert_with(|| parts.collect()).clone())
            })
        } else if let Some(shape) = entry.shape {
            let outfit = self.looks.outfits.entry((Geometry::Shape(shape), material));
            Some(outfit.or_insert_with(|| single(self.assets.shape(shape))).clone())
        } else {
            let ground = self.terrains.get(&id).map(|(_, ground)| ground);
            ground.map(|ground| single(Arc::clone(if material.is_some() { &ground.plain } else { &ground.colored })))
        };
        self.has_drawn |= parts.is_some();
        self.restate(id).parts = parts;
    }
}

fn frames(keys: &Flipbook) -> Result<Frames> {
    let (columns, rows) = (keys.columns.or(1), keys.rows.or(1));
    let count = keys.frames.or(columns * rows);
    if count > columns * rows {
        return Err(
            Error::bad_value(format!("{count} frames do not fit {columns} columns by {rows} rows")).in_key("frames")
        );
    }
    let each = Duration::from_nanos((keys.frame_ms.or(100.0) * 1e6).round() as u64);
    Ok(Frames { columns, rows, count, each, mode: keys.mode.or(FlipbookMode::Loop) })
}

fn surface(keys: &Material, image: Option<Arc<Image>>, flipbook: Option<Frames>) -> Surface {
    let (alpha, filter) = (keys.alpha.or(Alpha::Opaque), keys.filter.or(Filter::Linear));
    // A sprite's far edge must not bleed into its near one.
    let wrap = if alpha == Alpha::Opaque && flipbook.is_none() { Wrap::Repeat } else { Wrap::Clamp };
    let sampling = Sampling { wrap: [wrap; 2], magnify: filter, minify: filter, ..Sampling::default() };
    let map =
        image.map(|image| Map { kind: MapKind::Color, image, sampling, uv_set: 0, uv_transform: Affine2::IDENTITY });
    Surface {
        factors: Factors {
            color: keys.color.or(Color::WHITE).0,
            emissive: keys.emissive.or(Color::BLACK).rgb() * keys.emissive_strength.or(1.0),
            metallic: keys.metallic.or(0.0),
            roughness: keys.roughness.or(0.8),
            ..Factors::default()
        },
        maps: map.into_iter().collect(),
        alpha,
        unlit: keys.unlit.or(false),
        double_sided: keys.double_sided.or(false),
        flipbook,
    }
}
