//! The text that `--help` and `-h` print around the flags.

use clap::Command;

const EXAMPLES: &str = "\
{about}

Examples:
  inbetween                               the built-in demo
  inbetween model.glb                     look at a model
  inbetween buses.csv --record day.mp4    film a log
  python3 flock.py | inbetween --feed -   watch another program
  inbetween --new game my-game            start a game
  inbetween my-game/scene.toml            play it

{usage-heading} {usage}
";
const WINDOW: &str = "In a window, F1 opens the inspector and Escape quits.";
/// The flags that `-h` lists, each with a short description.
const COMMONEST: [(&str, &str); 7] = [
    ("size", "The picture's size in pixels"),
    ("quality", "low, medium, high or film"),
    ("at", "The first frame's time"),
    ("duration", "How long to record"),
    ("screenshot", "Save one frame"),
    ("record", "Save a .gif, an .mp4 or a folder of PNGs"),
    ("check", "Find faults, with no window"),
];

/// Returns clap's template for `--help`.
pub fn full_template() -> String {
    format!("{EXAMPLES}\n{{all-args}}\n\n{WINDOW}")
}

/// Returns the text of `-h`, which fits 80 columns by 24 lines.
pub fn brief(command: Command) -> String {
    let command = command.mut_args(|flag| match COMMONEST.iter().find(|(name, _)| flag.get_id() == name) {
        Some((_, help)) if flag.get_action().takes_values() => flag.help(help).hide_possible_values(true),
        Some((_, help)) => flag.help(help),
        None if flag.is_positional() => flag,
        None => flag.hide(true),
    });
    let template = format!("{EXAMPLES}{{options}}\n\n{WINDOW}\n`inbetween --help` lists every flag.");
    command.help_template(template).term_width(80).render_help().to_string()
}
