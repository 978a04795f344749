//! Tests `./run` on mock machines, where each tool only logs that it was called.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::support::{Project, repository, stderr};

const DEBIAN: [&str; 3] = ["cargo", "apt-get", "dpkg-query"];

/// Returns a mock machine that has these tools and no installed packages.
fn machine(tools: &[&str]) -> Project {
    let project = Project::new();
    let notes = tools.iter().map(|&tool| (tool, format!("echo {tool} \"$@\" >> calls")));
    for (tool, script) in notes.chain([("id", "echo 0".to_owned())]) {
        project.write(&format!("bin/{tool}"), format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(project.path(&format!("bin/{tool}")), PermissionsExt::from_mode(0o755)).unwrap();
    }
    for tool in ["dirname", "env", "grep", "uname"] {
        let real = ["/usr/bin", "/bin"].map(|folder| std::path::Path::new(folder).join(tool));
        symlink(real.iter().find(|path| path.exists()).unwrap(), project.path(&format!("bin/{tool}"))).unwrap();
    }
    project.with("calls", "")
}

/// Runs the script. Returns its exit status, its output, and the arguments with which it installed packages and started
/// the program.
fn run(project: &Project, arguments: &[&str]) -> (i32, String, Vec<String>) {
    let mut command = Command::new(repository("run"));
    command.args(arguments).current_dir(project.path("")).env_clear().env("PATH", project.path("bin"));
    let output = command.env("XDG_DATA_DIRS", project.path("share")).env("XDG_CONFIG_DIRS", project.path("etc"));
    let output = output.output().unwrap();
    let calls = std::fs::read_to_string(project.path("calls")).unwrap();
    let calls = calls.lines().filter_map(|call| call.split_once("recommends ").or(call.split_once(" -- ")));
    let message = stderr(&output) + &String::from_utf8_lossy(&output.stdout);
    (output.status.code().unwrap(), message, calls.map(|(_, arguments)| arguments.to_owned()).collect())
}

#[test]
fn a_bare_machine_gets_a_compiler_a_driver_and_a_picture() {
    let (status, message, calls) = run(&machine(&DEBIAN), &[]);
    assert_eq!(
        calls,
        ["g++ libasound2-dev pkg-config mesa-vulkan-drivers libvulkan1", "--screenshot inbetween-demo.png"]
    );
    assert!(status == 0 && message.contains("no display, so the demo is in inbetween-demo.png"), "{message}");
}

#[test]
fn a_real_driver_gets_no_software_one_beside_it() {
    let tools = [&DEBIAN[..], &["c++", "nvidia-smi", "pkg-config"]].concat();
    let vulkan = machine(&tools).with("share/vulkan/icd.d/nvidia_icd.json", "");
    assert_eq!(run(&vulkan, &["--record", "$(a).MP4"]).2, ["ffmpeg libvulkan1", "--record $(a).MP4"]);
    let gl = machine(&tools).with("share/glvnd/egl_vendor.d/10_nvidia.json", "");
    assert_eq!(run(&gl, &["--check"]).2, ["libegl1", "--check"]);
    let (_, message, calls) = run(&machine(&tools), &["--check"]);
    assert!(calls == ["--check"] && message.contains("nvidia-vulkan-icd"), "{message}");
}

#[test]
fn elsewhere_it_says_what_to_install() {
    let (status, message, calls) = run(&machine(&["cargo"]), &[]);
    assert!(
        status == 1 && calls.is_empty() && message.contains("C++ compiler") && message.contains("Vulkan driver"),
        "{message}"
    );
    assert!(run(&machine(&[]), &[]).1.contains("Install Rust"));
}
