//! The figures that `--stats` writes.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::Result;
use crate::files::Files;
use crate::output::{Draft, Guard, cannot_write};
use crate::render::Drawn;

/// A longer file is not read, since no file that `--stats` wrote is nearly this long.
const MOST_BYTES: u64 = 1 << 20;

/// The fields are the keys of the JSON object, which `docs/cli.md` describes.
#[derive(Debug, Default, Serialize)]
pub struct Stats {
    pub adapter: Option<String>,
    pub frames: u64,
    pub ticks: u64,
    pub nodes: usize,
    host_ms: Spread,
    frame_ms: Spread,
    tick_ms: Spread,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    gpu_ms: BTreeMap<&'static str, Spread>,
    upload_bytes: Spread,
    pub triangles: u64,
    passes: u32,
    submits: u32,
    draw_calls: u32,
    pipeline_changes: u32,
    material_changes: u32,
    pipelines: u64,
    pipelines_after_start: u64,
    target_mib: f64,
    targets_after_start: u64,
}

impl Stats {
    /// Counts a frame that took `whole`, of which the drawing thread worked for `host`. A frame that has no counts,
    /// because it could not draw the scene yet, is ignored.
    pub fn add_frame(&mut self, host: Duration, whole: Duration, drawn: &Drawn) {
        let Some(counts) = drawn.counts else { return };
        self.frames += 1;
        self.host_ms.add(milliseconds(host));
        self.frame_ms.add(milliseconds(whole));
        self.upload_bytes.add(counts.upload_bytes as f64);
        self.passes = counts.passes;
        self.submits = counts.submits;
        self.draw_calls = counts.draw_calls;
        self.pipeline_changes = counts.pipeline_changes;
        self.material_changes = counts.material_changes;
        self.pipelines = drawn.pipelines_built;
        self.pipelines_after_start = drawn.pipelines_after_start;
        self.target_mib = drawn.peak_target_bytes as f64 / f64::from(1 << 20);
        self.targets_after_start = drawn.targets_after_start;
    }

    pub fn add_tick(&mut self, cost: Duration) {
        self.ticks += 1;
        self.tick_ms.add(milliseconds(cost));
    }

    /// Adds the GPU's milliseconds for each stage of some frames.
    pub fn add_stages(&mut self, frames: &[Vec<(&'static str, f64)>]) {
        frames.iter().flatten().for_each(|&(stage, time)| self.gpu_ms.entry(stage).or_default().add(time));
    }

    /// Refuses a path that is an input. Without `--overwrite`, it also refuses a file that holds anything but the
    /// figures of an earlier run.
    pub fn check_path(path: &Path, guard: &Guard) -> Result<()> {
        guard.check_holds_only(path, "a file that --stats wrote", |path| {
            let text = Files::disk().text(path, MOST_BYTES).unwrap_or_default();
            let figures: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
            ["frames", "ticks", "host_ms", "tick_ms"].iter().all(|key| figures.get(key).is_some())
        })
    }

    /// Writes the figures as one line of JSON. The path `-` is standard output.
    pub fn write(&self, path: &Path, guard: &Guard) -> Result<()> {
        let json = serde_json::to_string(self).map_err(cannot_write(path))? + "\n";
        if path == "-" {
            return std::io::stdout().write_all(json.as_bytes()).map_err(cannot_write(Path::new("standard output")));
        }
        // The path is checked again, since another output of this run may have taken it since the start.
        Self::check_path(path, guard)?;
        Draft::of(path, json.as_bytes(), guard)?.commit()
    }
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

/// A histogram of values that are not negative. Its size does not grow with their number.
#[derive(Debug, Default)]
struct Spread {
    /// A bucket holds the count and the greatest of the values that agree to a part in a thousand.
    buckets: BTreeMap<u32, (u64, f64)>,
    count: u64,
    sum: f64,
}

impl Spread {
    fn add(&mut self, value: f64) {
        // Positive floats sort as their bits do, and the shift keeps ten bits of the mantissa.
        let (count, greatest) = self.buckets.entry((value as f32).to_bits() >> 13).or_default();
        *count += 1;
        *greatest = greatest.max(value);
        self.count += 1;
        self.sum += value;
    }

    /// Returns a percentile, by the nearest-rank method.
    fn percentile(&self, percent: u64) -> f64 {
        let rank = (self.count * percent).div_ceil(100);
        let mut seen = 0;
        for &(count, greatest) in self.buckets.values() {
            seen += count;
            if seen >= rank {
                return greatest;
            }
        }
        0.0
    }
}

impl Serialize for Spread {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [median, p99, max] = [50, 99, 100].map(|percent| self.percentile(percent));
        let mean = (self.sum / self.count.max(1) as f64).min(max);
        serializer.collect_map([("median", median), ("mean", mean), ("p99", p99), ("max", max)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_values_fit_a_few_thousand_buckets() {
        let mut spread = Spread::default();
        (1..=1_000_000).for_each(|value| spread.add(f64::from(value)));
        assert!(spread.buckets.len() < 12_000);
        let figures = serde_json::to_value(&spread).unwrap();
        for (key, expected) in [("median", 5e5), ("mean", 500_000.5), ("p99", 9.9e5), ("max", 1e6)] {
            assert!((figures[key].as_f64().unwrap() / expected - 1.0).abs() < 1e-3, "{key} of {figures}");
        }
    }
}
