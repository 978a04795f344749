//! Changes the filter and the colours of tables that were given as FILE. Each change is a new run with other `--track`
//! keys, which takes over at the same moment of the tables' own time.

use super::session::Session;
use crate::load::{assigned_keys, tracks_of};

/// The word between two tests in the filter's box.
const AND: &str = " and ";

impl Session {
    /// Returns whether the tables can be shown in another way, which needs a scene that can run again.
    pub fn can_explore(&self) -> bool {
        self.sources.is_table() && self.run.can_repeat(&self.sources)
    }

    /// Returns the tests of `where`, as the filter's box shows them.
    pub fn filter_text(&self) -> String {
        let keys = assigned_keys(&self.sources.tracks).and_then(|keys| tracks_of(&keys)).unwrap_or_default();
        Vec::from_iter(keys.filter.items().iter().map(ToString::to_string)).join(AND)
    }

    pub fn color_column(&self) -> Option<String> {
        let keys = assigned_keys(&self.sources.tracks).and_then(|keys| tracks_of(&keys)).ok()?;
        keys.color_by.get().map(ToString::to_string)
    }

    pub fn set_filter(&mut self, text: &str) {
        let tests = text.split(AND).map(str::trim).filter(|test| !test.is_empty());
        self.replace_keys(&["where"], tests.map(|test| ("where", test)));
    }

    /// Colours by another column. The range of the last one's numbers would not suit it.
    pub fn set_color_column(&mut self, name: &str) {
        self.replace_keys(&["color_by", "color_range"], [("color_by", name)]);
    }

    fn replace_keys<'a>(&mut self, removed: &[&str], added: impl IntoIterator<Item = (&'a str, &'a str)>) {
        let is_kept =
            |assignment: &&String| !removed.contains(&assignment.split('=').next().unwrap_or_default().trim());
        let kept = self.sources.tracks.iter().filter(is_kept).cloned();
        let added = added.into_iter().map(|(key, text)| format!("{key}={}", toml::Value::from(text)));
        self.show_tables_with(kept.chain(added).collect());
    }
}
