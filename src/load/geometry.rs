//! Builds a mesh from the lists of a node's `geometry` key.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::color::Color;
use crate::keys::{Geometry, Numbers, Patch};
use crate::scene::Mesh;
use crate::{Error, Result, limits};

pub fn mesh(keys: &Geometry) -> Result<Mesh> {
    let positions = keys.positions.get().ok_or_else(|| Error::bad_value("it needs `positions`"))?;
    let positions = positions.rows().map_err(|error| error.in_key("positions"))?;
    let count = positions.len();
    Error::check_count(count, limits::VERTICES, "vertices").map_err(|error| error.in_key("positions"))?;
    let indices = match keys.indices.get() {
        Some(indices) => read_indices(indices, count).map_err(|error| error.in_key("indices"))?,
        None if count % 3 == 0 => (0..count as u32).collect(),
        None => {
            let cause = format!("{count} vertices make no whole number of triangles; give three each, or `indices`");
            return Err(Error::bad_value(cause).in_key("positions"));
        }
    };
    let normals = vertex_attribute(&keys.normals, count).map_err(|error| error.in_key("normals"))?;
    let uvs = vertex_attribute(&keys.uvs, count).map_err(|error| error.in_key("uvs"))?;
    let colors = read_colors(keys, count).map_err(|error| error.in_key("colors"))?;

    // Without normals the triangles are flat shaded, so each needs vertices of its own. `sources` holds the index in
    // the given lists of each vertex of the mesh.
    let (sources, indices): (Vec<u32>, _) = if normals.is_empty() {
        let corners = Error::check_count(indices.len(), limits::VERTICES, "indices without `normals`");
        corners.map_err(|error| error.in_key("indices"))?;
        let own = (0..indices.len() as u32).collect();
        (indices, own)
    } else {
        ((0..count as u32).collect(), indices)
    };
    let positions = gather(positions, &sources, Vec3::from);
    let normals = match normals {
        [] => flat_normals(&positions).collect(),
        given => gather(given, &sources, |normal| Vec3::from(normal).normalize_or(Vec3::Y)),
    };
    let uvs = [gather(uvs, &sources, Vec2::from), Vec::new()];
    let colors = gather(&colors, &sources, |color| color.0);
    Ok(Mesh { indices, positions, normals, uvs, colors, ..Mesh::empty() }.finished())
}

fn read_colors(keys: &Geometry, vertices: usize) -> Result<Arc<[Color]>> {
    let Some(colors) = keys.colors.get() else { return Ok(Arc::default()) };
    let colors = colors.resolve(vertices)?;
    check_vertices(colors.len(), vertices)?;
    Ok(colors)
}

fn read_indices(indices: &Numbers, vertices: usize) -> Result<Vec<u32>> {
    Error::check_count(indices.values.len(), limits::INDICES, "indices")?;
    let read = |(position, &index): (usize, &f32)| {
        if index.fract() == 0.0 && (0.0..vertices as f32).contains(&index) {
            return Ok(index as u32);
        }
        let cause = format!("index {index} is out of range: there are {vertices} vertices, counted from 0");
        Err(Error::bad_value(cause).in_key(position))
    };
    indices.rows::<3>()?.as_flattened().iter().enumerate().map(read).collect()
}

/// Returns an optional list as `N` numbers for each vertex. The result is empty if the list is absent or empty.
fn vertex_attribute<const N: usize>(list: &Patch<Numbers>, vertices: usize) -> Result<&[[f32; N]]> {
    let rows = list.get().map_or(Ok(&[][..]), Numbers::rows)?;
    check_vertices(rows.len(), vertices).map(|()| rows)
}

/// Checks that a list has one entry for each vertex. An empty list counts as absent.
fn check_vertices(given: usize, vertices: usize) -> Result<()> {
    if given != vertices && given != 0 {
        return Err(Error::bad_value(format!("it needs one for each of the {vertices} vertices, and has {given}")));
    }
    Ok(())
}

/// Returns the converted value at each source index. An empty list gives an empty result.
fn gather<T: Copy, U>(values: &[T], sources: &[u32], convert: impl Fn(T) -> U) -> Vec<U> {
    sources.iter().filter_map(|&source| values.get(source as usize).copied().map(&convert)).collect()
}

/// Returns the face normal for each corner of a triangle list.
pub fn flat_normals(corners: &[Vec3]) -> impl Iterator<Item = Vec3> {
    // The cross product is taken in f64, because the square of a very small or very large triangle's area is out of
    // f32's range.
    let normal = |[a, b, c]: [Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3()).try_normalize();
    corners.as_chunks().0.iter().flat_map(move |&triangle| [normal(triangle).map_or(Vec3::Y, |n| n.as_vec3()); 3])
}
