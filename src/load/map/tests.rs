//! Tests what the binary's tests cannot reach: the cache's bound, and a view that does not wait.

use std::path::Path;

use glam::{Affine3A, Quat, Vec3};
use ureq::http::HeaderMap;

use super::tile_cache::{Entry, TileCache};
use super::*;
use crate::scene::{GroundView, Lens, Viewpoint};

#[test]
fn the_cache_stays_within_its_bound_and_keeps_the_latest_tile() {
    let folder = tempfile::tempdir().unwrap();
    let cache = TileCache::new(folder.path().to_owned(), 200_000);
    for index in 0..100 {
        let url = format!("http://127.0.0.1/{index}");
        cache.write(&url, &Entry::new(&HeaderMap::new(), Some(vec![index; 10_000])));
        let files = std::fs::read_dir(folder.path()).unwrap();
        assert!(files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() <= 200_000);
        assert_eq!(cache.read(&url).unwrap().body, Some(vec![index; 10_000]));
    }
}

#[test]
fn a_view_that_does_not_wait_ends_with_the_patches_of_one_that_does() -> Result<()> {
    let mut files = Files::disk();
    files.add(Path::new("t.csv"), b"time,x,y\n0,0,0\n1,900,900\n".into());
    files.add(Path::new("a.geojson"), br#"{"type": "LineString", "coordinates": [[0, 0], [900, 900]]}"#.into());
    let keys = Tracks::new().file("t.csv").map("a.geojson");
    let table = crate::tracks::read(&files, &keys)?.show(&keys, None)?;
    let floor = Floor { corners: [Vec2::new(0.0, -900.0), Vec2::new(900.0, 0.0)], level: 0.0 };
    let ground = || Ok::<_, Error>(load(&files, &keys, &table, &mut MemoryBudget::new(1 << 20))?.laid_on(floor));
    let position = Vec3::new(450.0, 20.0, -450.0);
    let viewpoint = Viewpoint::new(position, Quat::from_rotation_x(-1.0), Lens::Perspective { fov: 1.0 });
    let view = GroundView { viewpoint, world_from_ground: Affine3A::IDENTITY, size: [160, 120] };

    let window = ground()?;
    assert!(!window.patches(&view, false)?.are_final);
    let settled = loop {
        match window.patches(&view, false)? {
            patches if patches.are_final => break patches,
            _ => std::thread::yield_now(),
        }
    };
    let corners =
        |patches: crate::scene::Patches| Vec::from_iter(patches.list.iter().map(|patch| patch.mesh.positions[0]));
    let waited = corners(ground()?.patches(&view, true)?);
    assert!(waited.len() > 1);
    assert_eq!(corners(settled), waited);
    Ok(())
}
