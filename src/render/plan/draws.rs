//! The draws of what the cull pass finds, in order.

use super::batch_key::{MaterialKey, Route};
use super::batches::{Batch, Batches};

/// An indirect draw of those of a batch's instances that the cull pass finds in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    pub batch: usize,
    /// Whether it draws the instances with a negative scale, or the others.
    pub mirrored: bool,
}

/// The draws of the opaque batches whose materials are `wanted`.
pub fn opaque(batches: &Batches, wanted: impl Fn(Route) -> bool) -> Vec<Draw> {
    culled(batches, |batch| batch.key.material.route != Route::Sorted && wanted(batch.key.material.route))
}

pub fn culled(batches: &Batches, wanted: impl Fn(&Batch) -> bool) -> Vec<Draw> {
    let mut draws = Vec::new();
    for (batch, of) in batches.occupied().filter(|(_, batch)| wanted(batch)) {
        draws.push(Draw { batch, mirrored: false });
        draws.extend(of.may_be_mirrored.then_some(Draw { batch, mirrored: true }));
    }
    draws
}

/// An indirect draw into a shadow view, of a batch and all others that have its `caster_range`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CasterDraw {
    /// A material matters only if it cuts holes or has a shader.
    pub cut_out: Option<MaterialKey>,
    pub deformed: bool,
    /// Whether its back faces are all behind front ones, for a light that is outside it.
    pub culls_back_faces: bool,
    pub batch: usize,
}

/// The same for every shadow view.
pub fn casters(batches: &Batches) -> Vec<CasterDraw> {
    let (mut draws, mut first) = (Vec::new(), 0);
    for group in batches.list.chunk_by(|a, b| a.caster_range.first_instance == b.caster_range.first_instance) {
        let (key, is_closed) = (&group[0].key, group[0].mesh.is_closed);
        if key.casts_shadows() && group.iter().any(|batch| !batch.instances.is_empty()) {
            let (cut_out, deformed) = ((!key.is_solid_caster()).then_some(key.material), key.geometry.deformed);
            // With a negative scale there is no telling front from back.
            let is_solid = cut_out.is_none() && !deformed && is_closed;
            let culls_back_faces = is_solid && !group.iter().any(|batch| batch.may_be_mirrored);
            draws.push(CasterDraw { cut_out, deformed, culls_back_faces, batch: first });
        }
        first += group.len();
    }
    draws.sort_unstable();
    draws
}
