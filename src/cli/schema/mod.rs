//! Implements `--schema`, which describes the keys to an editor.

mod json;
mod luau;

use self::json::Syntax;
use crate::keys::{Form, KeySetForm, Value, words};
use crate::load::SceneFile;
use crate::logic::{FeedLine, InputKeys};

#[derive(Clone, Copy, Debug)]
pub enum Schema {
    Scene,
    Feed,
    Input,
    Luau,
}

words!(Schema { Scene = "scene", Feed = "feed", Input = "input", Luau = "luau" });

impl Schema {
    pub fn text(self) -> String {
        match self {
            Self::Scene => json::document(&SceneFile::form(), Syntax::Toml),
            Self::Feed => json::document(&FeedLine::form(), Syntax::Json),
            Self::Input => json::document(&InputKeys::form_of_line(), Syntax::Json),
            Self::Luau => luau::definitions(),
        }
    }
}

/// Adds to `tables` each key set that `form` holds at any depth, once, outermost first.
fn gather_tables(form: &Form, tables: &mut Vec<fn() -> KeySetForm>) {
    match form {
        Form::KeySet(table) if tables.iter().all(|known| known().name != table().name) => {
            tables.push(*table);
            table().keys.iter().for_each(|key| gather_tables(&key.form, tables));
        }
        Form::List(item, _) | Form::Named(item) | Form::Removable(item) => gather_tables(item, tables),
        Form::Either(forms) => forms.iter().for_each(|form| gather_tables(form, tables)),
        _ => {}
    }
}
