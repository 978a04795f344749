//! Tests `INBETWEEN_TUNING`: both tunings draw alike, and the GPU's builds every pipeline at the start.

use serde_json::{Value, json};

use crate::measure::mean_difference;
use crate::support::{Project, repository, stderr, succeed};

fn stats(project: &Project, tuning: &str, flags: &str) -> Value {
    let mut command =
        project.command(&format!("{flags} --size 32x18 --set render.shadow_size=64 --headless --stats -"));
    serde_json::from_slice(&succeed(command.env("INBETWEEN_TUNING", tuning)).stdout).unwrap()
}

#[test]
fn the_demo_looks_alike_under_both_by_day_at_dusk_and_by_night() {
    let project = Project::new();
    for tuning in ["gpu", "software"] {
        let flags = format!("--record {tuning} --size 160x90 --speed 22 --fps 1 --duration 3");
        succeed(project.command(&flags).env("INBETWEEN_TUNING", tuning));
    }
    for frame in project.list("gpu") {
        let [gpu, software] = ["gpu", "software"].map(|tuning| project.picture(&format!("{tuning}/{frame}")));
        assert!(mean_difference(&gpu, &software) <= 1.5, "{frame}");
    }
}

#[test]
fn a_terrains_layers_look_alike_under_both() {
    let project = Project::new();
    let [gpu, software] = ["gpu", "software"].map(|tuning| {
        let mut command = project.command("--eye 15.5,1,15.5 --target 14.5,0,12 --quality low --screenshot out.png");
        succeed(command.arg(repository("assets/quest/scene.toml")).env("INBETWEEN_TUNING", tuning));
        project.picture("out.png")
    });
    assert!(mean_difference(&gpu, &software) <= 1.5);
}

#[test]
fn a_gpu_asks_for_no_pipeline_after_the_start_in_a_whole_day_of_the_demo() {
    let stats = stats(&Project::new(), "gpu", "--speed 4 --fps 1 --duration 31");
    assert!(stats["pipelines_after_start"] == 0 && stats["pipelines"].as_u64().unwrap() > 20, "{stats}");
}

#[test]
fn suns_lamps_and_water_that_come_later_need_new_pipelines_only_where_they_are_specialised() {
    let spawns = [
        json!({"mesh": "cube"}),
        json!({"light": {"kind": "directional"}, "look_at": [1, -1, 0]}),
        json!({"light": {"shadows": true}, "position": [0, 2, 0]}),
        json!({"light": {"kind": "spot", "shadows": true}, "position": [0, 0, 3]}),
        json!({"mesh": "sphere", "material": "leaf", "scale": -1, "billboard": true}),
        json!({"water": {}, "position": [0, -1, 0]}),
        json!({}),
    ];
    let feed: String = spawns.iter().map(|node| format!("{}\n", json!({"spawn": [node]}))).collect();
    let project = Project::with_scene("materials.leaf.alpha = 'mask'").with("feed.jsonl", feed);
    let late =
        |tuning| stats(&project, tuning, "scene.toml --feed feed.jsonl --fps 10")["pipelines_after_start"].as_u64();
    assert_eq!(late("gpu"), Some(0));
    assert!(late("software") > Some(0));
}

#[test]
fn any_other_tuning_is_an_error() {
    let output = Project::new().command("--screenshot a.png").env("INBETWEEN_TUNING", "fast").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).contains("INBETWEEN_TUNING: `fast` is not `gpu` or `software`"), "{}", stderr(&output));
}
