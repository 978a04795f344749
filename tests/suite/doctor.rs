//! Tests `--doctor`.

use crate::support::{Project, stderr, succeed};

#[test]
#[ignore = "needs both Vulkan and GL"]
fn each_back_end_is_listed_with_its_limits_and_matches_every_reference() {
    let project = Project::new();
    let output = succeed(project.command("--doctor").env_remove("WGPU_BACKEND"));
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.starts_with(concat!("inbetween ", env!("CARGO_PKG_VERSION"), " for ")), "{report}");
    for back_end in ["(Vulkan)\n", "(Gl)\n"] {
        let section = report.split("\n\n").find(|section| section.contains(back_end)).expect(&report);
        assert!(section.contains("pixels a side") && section.matches(" matches: ").count() == 4, "{report}");
    }
    assert!(report.ends_with("and its pictures are right.\n"), "{report}");
    assert_eq!(project.list(""), [""; 0]);
}

#[test]
fn with_no_adapter_it_fails_and_names_the_variable_that_hides_them() {
    let absent = if cfg!(target_os = "macos") { "dx12" } else { "metal" };
    let output = Project::new().command("--doctor").env("WGPU_BACKEND", absent).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains(&format!("\nWGPU_BACKEND={absent}\n")));
    assert!(stderr(&output).contains("no graphics adapter was found"));
}
