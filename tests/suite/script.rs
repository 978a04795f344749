//! Tests scripts through the binary: flags, output and exit status.

use crate::support::{Project, stderr};

#[test]
fn print_goes_to_standard_error_as_plain_text() {
    let project =
        Project::new().with("say.luau", "function init(world) print('dt', world.dt, vector.one, '\\27[2J') end");
    let output = project.run("--script say.luau --tick-ms 250 --check");
    assert!(stderr(&output).contains("dt\t0.25\t1, 1, 1\t\\u{1b}[2J\n"), "{}", stderr(&output));
    assert!(!String::from_utf8_lossy(&output.stdout).contains("0.25"));
}

#[test]
fn the_seed_decides_the_random_numbers() {
    let project = Project::new().with("dice.luau", "function init() print(math.random()) end");
    let roll = |seed: &str| stderr(&project.run(&format!("--script dice.luau --check {seed}")));
    assert_eq!(roll(""), roll("--seed 0"));
    assert_ne!(roll(""), roll("--seed 1"));
}

#[test]
fn a_script_that_runs_away_ends_the_run_with_its_line() {
    for (body, cause) in [
        ("while true do pcall(function() while true do end end) end", "budget"),
        ("local function f() return (('x'):gsub('.', f)) end f()", "stack overflow"),
    ] {
        let project = Project::new().with("bad.luau", format!("function tick(world)\n{body}\nend"));
        let message = project.fails(1, "--script bad.luau --headless --duration 0.2");
        assert!(message.contains("bad.luau:2: ") && message.contains(cause), "{message}");
    }
}
