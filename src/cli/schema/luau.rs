//! Writes Luau's type definitions: the script API, and the tables of keys that it takes.

use super::gather_tables;
use crate::keys::{Arrays, Environment, Form, Key, KeySetForm, Material, Node, Render, Value};
use crate::logic::{KeyCode, SCRIPT_TYPES};

pub fn definitions() -> String {
    let mut tables = Vec::new();
    for form in [Node::form(), Material::form(), Environment::form(), Arrays::form(), Render::form()] {
        gather_tables(&form, &mut tables);
    }
    let tables = String::from_iter(tables.iter().map(|table| table_type(&table())));
    let codes = types(&KeyCode::form()).join(" | ");
    format!(
        "{SCRIPT_TYPES}\n--- A key's place on the keyboard, or a mouse button.\nexport type KeyCode = {codes}\n{tables}"
    )
}

fn table_type(table: &KeySetForm) -> String {
    let keys = String::from_iter(table.keys.iter().map(field));
    format!("\n--- {}\nexport type {}Keys = {{\n{keys}}}\n", table.description(), table.name)
}

fn field(key: &Key) -> String {
    let types = types(&key.form);
    let removal = match key.form {
        Form::Flag => "",
        // A key that takes a string is typed with `boolean` in place of `false`. In a union with `false`, Luau's older
        // solver infers a singleton type for a string in a nested table, and then refuses it.
        _ if types.iter().any(|name| name == "string") => " | boolean",
        _ => " | false",
    };
    format!("  --- {}\n  {}: {}{removal} | nil,\n", key.description(), key.name, types.join(" | "))
}

/// Returns the Luau types that a form accepts, as the members of a union.
fn types(form: &Form) -> Vec<String> {
    let named = |names: &[&str]| Vec::from_iter(names.iter().copied().map(String::from));
    let mut types = match form {
        Form::Flag => named(&["boolean"]),
        Form::Number | Form::Count => named(&["number"]),
        Form::Text | Form::Hex => named(&["string"]),
        Form::Node => named(&["Node", "string"]),
        Form::Bytes => named(&["buffer", "string"]),
        Form::Choice(words) => words.iter().map(|(word, _)| format!("{word:?}")).collect(),
        Form::Name(names) => names.iter().map(|name| format!("{name:?}")).collect(),
        Form::List(_, Some(2 | 3)) => named(&["vector", "{ number }"]),
        // Luau does not accept a `{ vector }` as a `{ vector | number }`, so each type of item gets an array type of
        // its own.
        Form::List(item, _) => types(item).iter().map(|item| format!("{{ {item} }}")).collect(),
        Form::Named(item) => vec![format!("{{ [string]: {} }}", types(item).join(" | "))],
        Form::KeySet(table) => vec![format!("{}Keys", table().name)],
        Form::Removable(form) => [types(form), named(&["false"])].concat(),
        Form::Either(forms) => forms.iter().flat_map(types).collect(),
    };
    types.sort();
    types.dedup();
    types
}
