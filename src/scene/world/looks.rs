//! Materials and the environment, and which meshes and surfaces each node is drawn with.

use std::collections::{BTreeMap, HashMap, HashSet};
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
/// Finding out what is still worn visits every node, so it waits for this many materials to be removed.
const REMOVALS_PER_SWEEP: usize = 256;

pub(super) struct Looks {
    surfaces: SurfaceId,
    named: HashMap<String, (SurfaceId, Material)>,
    /// Where each model's own surfaces start.
    adopted: HashMap<AssetId, SurfaceId>,
    outfits: HashMap<(Geometry, Option<SurfaceId>), Arc<[Part]>>,
    pub changed: BTreeMap<SurfaceId, Surface>,
    /// The surfaces of removed materials: those that a node may still wear, and those that none does.
    retired: Vec<SurfaceId>,
    free: Vec<SurfaceId>,
    removals: usize,
}

#[derive(PartialEq, Eq, Hash)]
enum Geometry {
    Shape(Shape),
    ModelMesh(AssetId, usize),
}

impl Default for Looks {
    fn default() -> Self {
        let changed = BTreeMap::from([(PLAIN, surface(&Material::new(), None, None))]);
        Self {
            surfaces: 1,
            named: HashMap::new(),
            adopted: HashMap::new(),
            outfits: HashMap::new(),
            changed,
            retired: Vec::new(),
            free: Vec::new(),
            removals: 0,
        }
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

    /// Frees the removed materials that are not `worn`. Call it between ticks, when no node is on its way out of one.
    pub fn reclaim(&mut self, worn: impl Iterator<Item = SurfaceId>) {
        if self.removals >= REMOVALS_PER_SWEEP {
            let worn: HashSet<_> = worn.collect();
            self.free.extend(self.retired.extract_if(.., |id| !worn.contains(id)));
            self.removals = 0;
        }
    }

    fn remove(&mut self, name: &str) {
        self.retired.extend(self.named.remove(name).map(|(id, _)| id));
        self.removals += 1;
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
        keys.check()?;
        let (id, current) = self.looks.named.get(name).cloned().unzip();
        let mut merged = current.unwrap_or_default();
        merged.merge(&Material { texture: self.in_folder(&keys.texture), ..keys.clone() });
        let frames = merged.flipbook.get().map(frames).transpose().map_err(|error| error.in_key("flipbook"))?;
        let image = merged.texture.get().map(|path| self.assets.image(path));
        let image = image.transpose().map_err(|error| error.flattened().in_key("texture"))?;
        let id = id.or_else(|| self.looks.free.pop()).map_or_else(|| self.looks.reserve(1), Ok)?;
        self.looks.changed.insert(id, surface(&merged, image, frames));
        self.looks.named.insert(name.to_owned(), (id, merged));
        Ok(())
    }

    /// Frees a material's name, and its room once nothing wears it. Nodes that wear it keep its last look.
    pub fn remove_material(&mut self, name: &str) {
        self.looks.remove(name);
    }

    pub(crate) fn patch_material(&mut self, name: &str, keys: &Patch<Material>) -> Result<()> {
        if *keys == Patch::Remove {
            self.remove_material(name);
        }
        keys.get().map_or(Ok(()), |keys| self.set_material(name, keys))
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
