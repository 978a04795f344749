//! Writes the keys as JSON Schema, draft 7, which is the newest that every editor reads.

use serde_json::{Map, Value as Json, json};

use super::gather_tables;
use crate::keys::{Form, Key, KeySetForm};

/// The syntax of the files that a schema describes. Only JSON has `null`, which removes a key.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Toml,
    Json,
}

/// Returns the schema of a whole file whose top level has this form.
pub fn document(root: &Form, syntax: Syntax) -> String {
    let mut tables = Vec::new();
    gather_tables(root, &mut tables);
    let mut tables = tables.iter().map(|table| (table().name.to_owned(), table_schema(&table(), syntax)));
    let (_, mut document) = tables.next().unwrap_or_default();
    document["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    document["definitions"] = Map::from_iter(tables).into();
    format!("{document:#}\n")
}

fn table_schema(table: &KeySetForm, syntax: Syntax) -> Json {
    let keys = Map::from_iter(table.keys.iter().map(|key| (key.name.to_owned(), key_schema(key, syntax))));
    let mut schema = json!({ "description": table.description(), "type": "object", "properties": keys, "additionalProperties": false });
    if syntax == Syntax::Toml && !table.rivals.is_empty() {
        schema["not"] =
            json!({ "anyOf": Json::from_iter(table.rivals.iter().map(|pair| json!({ "required": pair }))) });
    }
    schema
}

fn key_schema(key: &Key, syntax: Syntax) -> Json {
    let mut schema = match (form_schema(&key.form), syntax) {
        (schema, Syntax::Json) => or_null(schema),
        // Draft 7 ignores the siblings of a `$ref`, so the description needs a wrapper.
        (schema, Syntax::Toml) if schema.get("$ref").is_some() => json!({ "allOf": [schema] }),
        (schema, Syntax::Toml) => schema,
    };
    schema["description"] = key.description().into();
    if let Some(default) = &key.default {
        schema["default"] = default.clone();
    }
    if let Some([low, high]) = key.range.clone() {
        schema["minimum"] = low;
        schema["maximum"] = high;
    }
    schema
}

fn form_schema(form: &Form) -> Json {
    match form {
        Form::Flag => json!({ "type": "boolean" }),
        Form::Number => json!({ "type": "number" }),
        Form::Count => json!({ "type": "integer", "minimum": 0 }),
        Form::Text | Form::Node => json!({ "type": "string" }),
        Form::Bytes => json!({ "type": "string", "contentEncoding": "base64" }),
        Form::Hex => json!({ "type": "string", "pattern": "^#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?$" }),
        Form::Choice(words) => {
            let offered = words.iter().map(|(word, meaning)| json!({ "const": word, "description": meaning }));
            let patterns = Vec::from_iter(words.iter().map(|(word, _)| in_any_case(word)));
            let accepted = json!({ "type": "string", "pattern": format!("^({})$", patterns.join("|")) });
            json!({ "anyOf": Json::from_iter(offered.chain([accepted])) })
        }
        Form::Name(names) => json!({ "enum": names }),
        Form::List(item, None) => json!({ "type": "array", "items": form_schema(item) }),
        Form::List(item, Some(length)) => {
            json!({ "type": "array", "items": form_schema(item), "minItems": length, "maxItems": length })
        }
        Form::Named(item) => json!({ "type": "object", "additionalProperties": form_schema(item) }),
        Form::KeySet(table) => json!({ "$ref": format!("#/definitions/{}", table().name) }),
        Form::Removable(form) => or_null(form_schema(form)),
        Form::Either(forms) => json!({ "anyOf": Json::from_iter(forms.iter().map(form_schema)) }),
    }
}

/// Makes a schema accept `null` too.
fn or_null(mut schema: Json) -> Json {
    if let Some(kind) = schema.get_mut("type") {
        *kind = json!([kind.take(), "null"]);
        return schema;
    }
    json!({ "anyOf": [schema, { "type": "null" }] })
}

/// Returns a pattern that matches a word in any letter case, since a schema's patterns take no flags.
fn in_any_case(word: &str) -> String {
    let either = |letter: char| match letter {
        'a'..='z' => format!("[{letter}{}]", letter.to_ascii_uppercase()),
        _ => letter.to_string(),
    };
    word.chars().map(either).collect()
}
