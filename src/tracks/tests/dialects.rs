//! Writes random trajectories in random dialects. Each must be read back as it was, unless the file is ambiguous.

use jiff::Timestamp;
use jiff::tz::Offset;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;

/// Half a minute before a midnight in June 2026, in seconds since 1970.
const START: i64 = 1_781_395_170;

/// Straight trajectories with a row for each step. Each object has a first position and a velocity, in centimetres.
#[derive(Debug)]
struct Paths {
    objects: Vec<([i64; 2], [i64; 2])>,
    steps: i64,
    step_seconds: i64,
    /// Whether each object reports a second after the one before.
    is_staggered: bool,
}

/// A style of writing a table. Each number is an index, modulo the length of the list that it chooses from.
#[derive(Debug)]
struct Dialect([usize; 9]);

impl Dialect {
    fn pick<T: Copy>(&self, choice: usize, options: &[T]) -> T {
        options[self.0[choice] % options.len()]
    }

    /// Returns the decimal mark and the thousands separator.
    fn marks(&self) -> (&'static str, &'static str) {
        let marks = self.pick(0, &[(".", ""), (".", ""), (",", ""), (".", ","), (",", "."), (",", " "), (".", "'")]);
        // Nobody groups thousands with points in JSON or between commas, where `1.250` can only be a fraction.
        let has_decimal_points = self.separator() == "," || self.separator().starts_with("json");
        if has_decimal_points && marks.1 == "." { (".", ",") } else { marks }
    }

    /// Returns whether the numbers are whole centimetres with a point or a comma between thousands, which also read as
    /// fractions.
    fn is_ambiguous(&self) -> bool {
        self.unit().0 == "_cm" && [".", ","].contains(&self.marks().1)
    }

    fn number(&self, centimetres: i64) -> String {
        let (_, per_unit) = self.unit();
        let (decimal, thousands) = self.marks();
        let plain = (centimetres.abs() as f64 / per_unit).to_string();
        let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        let groups = Vec::from_iter(whole.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()));
        let sign = if centimetres < 0 { "-" } else { "" };
        format!("{sign}{}{}{fraction}", groups.join(thousands), if fraction.is_empty() { "" } else { decimal })
    }

    fn separator(&self) -> &'static str {
        self.pick(6, &[",", ";", "\t", "|", "json list", "json lines"])
    }

    fn unit(&self) -> (&'static str, f64) {
        self.pick(1, &[("", 100.0), (" [m]", 100.0), ("_cm", 1.0), (" (km)", 1e5)])
    }

    fn time(&self, seconds: i64) -> String {
        let instant = Timestamp::from_second(START + seconds).unwrap();
        match self.pick(
            2,
            &[
                "%s",
                "%s000",
                "%Y-%m-%dT%H:%M:%SZ",
                "%d/%m/%Y %H:%M:%S",
                "%-m/%-d/%Y %-I:%M:%S %p",
                "%H:%M:%S",
                "%Y%m%d%H%M%S",
                "",
                "zoned",
            ],
        ) {
            "" => seconds.to_string(),
            "zoned" => Offset::constant(2).to_datetime(instant).strftime("%Y-%m-%d %H:%M:%S Europe/Oslo").to_string(),
            pattern => instant.strftime(pattern).to_string(),
        }
    }

    fn write(&self, rows: &[(usize, i64, [i64; 2])]) -> Vec<u8> {
        let unit = self.unit().0;
        let names =
            [self.pick(3, &["id", "Vehicle", "who"]).to_owned(), "time".into(), format!("x{unit}"), format!("y{unit}")];
        let mut lines = Vec::from_iter(
            rows.iter().map(|&(id, time, [x, y])| [format!("o{id}"), self.time(time), self.number(x), self.number(y)]),
        );
        match self.pick(4, &["by object", "by time", "backward"]) {
            "by object" => {}
            order => {
                let mut timed = Vec::from_iter(rows.iter().map(|row| row.1).zip(lines));
                timed.sort_by_key(|&(time, _)| if order == "backward" { -time } else { time });
                lines = timed.into_iter().map(|(_, line)| line).collect();
            }
        }
        let line_end = self.pick(5, &["\n", "\r\n"]);
        let text = match self.separator() {
            kind @ ("json list" | "json lines") => {
                let object = |line: &[String; 4]| {
                    serde_json::Value::from_iter(names.iter().cloned().zip(line.clone())).to_string()
                };
                let objects = Vec::from_iter(lines.iter().map(object));
                if kind == "json list" { format!("[{}]", objects.join(",")) } else { objects.join(line_end) }
            }
            separator => {
                let quote = |cell: &String| if cell.contains(separator) { format!("\"{cell}\"") } else { cell.clone() };
                let line = |cells: &[String; 4]| cells.each_ref().map(quote).join(separator) + line_end;
                self.pick(7, &["", "Export of run 3\n\n", "# a comment\n"]).to_owned()
                    + &String::from_iter([&names].into_iter().chain(&lines).map(line))
            }
        };
        match self.pick(8, &["plain", "marked", "wide"]) {
            "plain" => text.into_bytes(),
            "marked" => format!("\u{feff}{text}").into_bytes(),
            _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }
}

impl Paths {
    fn rows(&self) -> Vec<(usize, i64, [i64; 2])> {
        let of_object = |(id, &(start, velocity)): (usize, &([i64; 2], [i64; 2]))| {
            let delay = if self.is_staggered { id as i64 } else { 0 };
            let row = move |step: i64| {
                (
                    id,
                    step * self.step_seconds + delay,
                    [0, 1].map(|axis| start[axis] + velocity[axis] * step * self.step_seconds),
                )
            };
            (0..self.steps).map(row)
        };
        self.objects.iter().enumerate().flat_map(of_object).collect()
    }
}

#[test]
fn random_trajectories_in_random_dialects_come_back_or_name_their_doubt() {
    const CASES: usize = 200;
    let object = ([-300_000..300_000_i64, -300_000..300_000], [20..500_i64, -500..500]);
    let paths = (prop::collection::vec(object, 2..5), 4..25_i64, 5..12_i64, any::<bool>());
    let paths = paths.prop_map(|(objects, steps, step_seconds, is_staggered)| Paths {
        objects,
        steps,
        step_seconds,
        is_staggered,
    });
    let cases = (paths, any::<[usize; 9]>().prop_map(Dialect));
    let mut runner = TestRunner::new(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() });
    for _ in 0..CASES {
        let (paths, dialect) = cases.new_tree(&mut runner).unwrap().current();
        let written = paths.rows();
        let file = dialect.write(&written);
        let outcome = read(file.clone(), &[]);
        let doubt = match &outcome {
            Ok(table) => table.report.warnings().join("\n"),
            Err(error) => error.to_string(),
        };
        if dialect.is_ambiguous() && doubt.contains("--track decimal=") {
            continue;
        }
        let table = outcome.unwrap();
        let seen = table.objects.iter().flat_map(|object| object.rows.iter().map(move |row| (object, row)));
        let seen = Vec::from_iter(seen.map(|(object, row)| {
            let position = (row.position.as_dvec3() + table.offset.as_dvec3()) * 100.0;
            (
                object.id[1..].parse().unwrap_or(9),
                row.time / SECOND,
                [position.x.round() as i64, -position.z.round() as i64],
            )
        }));
        assert!(seen == written, "{:?} for\n{}", table.report, crate::files::text_of(&file).unwrap());
    }
}
