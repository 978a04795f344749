//! Draws real models from a folder outside the repository.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Project, stderr};

fn models_under(folder: &Path) -> Vec<PathBuf> {
    let mut models = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let is = |extension: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
        if path.is_dir() {
            models.extend(models_under(&path));
        } else if is("gltf") || is("glb") {
            models.push(path);
        }
    }
    models.sort();
    models
}

/// Returns whether a model should load, according to any glTF Asset Generator manifest beside it. `None` means that the
/// model is invalid and either outcome is allowed.
fn is_loadable(model: &Path) -> Option<bool> {
    let Ok(text) = fs::read_to_string(model.with_file_name("Manifest.json")) else { return Some(true) };
    let manifest: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap();
    let name = model.file_name().unwrap().to_str().unwrap();
    let entry = manifest["models"].as_array().into_iter().flatten().find(|entry| entry["fileName"] == name);
    entry.map_or(Some(true), |entry| entry["loadable"].as_bool())
}

#[test]
#[ignore = "needs a folder of glTF files in INBETWEEN_SAMPLES"]
fn every_sample_draws_or_is_refused_as_its_manifest_says() {
    let folder = std::env::var_os("INBETWEEN_SAMPLES").expect("set INBETWEEN_SAMPLES to a folder of glTF files");
    let models = models_under(&std::path::absolute(folder).unwrap());
    assert!(!models.is_empty(), "INBETWEEN_SAMPLES holds no models");
    let project = Project::new();
    let failure = |model: &PathBuf| {
        let output = project.command("--quality low --screenshot sample.png").arg(model).output().unwrap();
        let is_as_expected = matches!(
            (is_loadable(model), output.status.code()),
            (Some(true) | None, Some(0)) | (Some(false) | None, Some(1))
        );
        (!is_as_expected).then(|| format!("{}: {}: {}", model.display(), output.status, stderr(&output)))
    };
    let failures: Vec<String> = models.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
