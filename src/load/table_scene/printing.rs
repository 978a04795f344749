//! Writes the scene of some tables as a file that draws the same from any folder.

use std::path::PathBuf;

use glam::DVec3;
use toml::{Table as Keys, Value as Toml, toml};

use super::framing::TableView;
use super::{FOV, TITLE_NAME, camera_nodes, text_of_path, tracks_of};
use crate::keys::{DEFAULT_FOV, Value};
use crate::load::scene_file::assigned_paths;
use crate::scene::CameraOverride;
use crate::terminal::without_secrets;
use crate::{Error, ErrorKind, Result};

/// Returns the text of a scene with any title added, with each `KEY=VALUE` of `--set` in it, and with the camera that
/// the flags give.
pub fn printed(mut scene: Keys, title: Option<Keys>, assignments: &[String], camera: CameraOverride) -> Result<String> {
    if let Some(Toml::Array(nodes)) = scene.get_mut("node") {
        place_camera(nodes, camera);
        for tracks in nodes.iter_mut().filter_map(|node| node.get_mut("tracks")) {
            let mut paths = Vec::new();
            tracks
                .as_table()
                .map(tracks_of)
                .transpose()?
                .unwrap_or_default()
                .visit_paths(&mut |path| paths.push(path.clone()));
            make_absolute(tracks, &paths)?;
        }
        nodes.extend(title.map(|keys| Toml::Table(toml! { name = TITLE_NAME }.into_iter().chain(keys).collect())));
    }
    let mut scene = Toml::Table(scene);
    for assignment in assignments {
        let (keys, paths) = assigned_paths(assignment)?;
        let mut keys = Toml::Table(keys);
        make_absolute(&mut keys, &paths)?;
        merge(&mut scene, keys);
    }
    let text = toml::to_string(&scene).map_err(|error| Error::caused_by(ErrorKind::BadValue, error))?;
    let shown = without_secrets(&text);
    if shown != text {
        log::warn!("a part of a URL that may be a key is printed as stars; type it back in");
    }
    Ok(shown)
}

/// Replaces the last two nodes, which are the camera's, if flags place the camera.
fn place_camera(nodes: &mut Vec<Toml>, CameraOverride { eye, target, fov }: CameraOverride) {
    let position =
        |node: &Toml| node.get("position").and_then(|list| list.clone().try_into().ok()).unwrap_or(DVec3::ZERO);
    let [.., view, camera] = &nodes[..] else { return };
    let own_target = position(view);
    let own_eye = own_target + position(camera);
    let (target, controls, own_fov) = match (eye, target) {
        (None, None) if fov.is_none() => return,
        (None, None) => (own_target, "map", FOV),
        (None, Some(target)) => (target, "orbit", FOV),
        (Some(_), target) => (target.unwrap_or_default(), "orbit", DEFAULT_FOV),
    };
    let view = TableView { target, to_camera: (eye.unwrap_or(own_eye) - target).as_vec3() };
    nodes.truncate(nodes.len() - 2);
    nodes.extend(camera_nodes(view, controls, fov.unwrap_or(own_fov)).map(Toml::Table));
}

/// Makes each text in a value absolute that is one of these paths.
fn make_absolute(value: &mut Toml, paths: &[PathBuf]) -> Result<()> {
    match value {
        Toml::String(text) if text == "-" && paths.contains(&"-".into()) => {
            Err(Error::new(ErrorKind::Usage, "--print-scene needs a file, since a scene cannot name standard input"))
        }
        Toml::String(text) if paths.iter().any(|path| path.as_os_str() == text.as_str()) => {
            let absolute = std::path::absolute(&*text).map_err(|error| Error::caused_by(ErrorKind::File, error))?;
            text_of_path(&absolute).map(|absolute| absolute.clone_into(text))
        }
        Toml::Array(items) => items.iter_mut().try_for_each(|item| make_absolute(item, paths)),
        Toml::Table(keys) => keys.iter_mut().try_for_each(|(_, item)| make_absolute(item, paths)),
        _ => Ok(()),
    }
}

fn merge(earlier: &mut Toml, later: Toml) {
    match (earlier, later) {
        (Toml::Table(earlier), Toml::Table(later)) => {
            for (key, value) in later {
                merge(earlier.entry(key).or_insert(false.into()), value);
            }
        }
        (earlier, later) => *earlier = later,
    }
}
