//! The JSON Schema of a policy file.

use std::collections::BTreeMap;

use askgate_core::{Action, Settings};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value};

use crate::Preset;
use crate::stack::Base;
use crate::vocabulary::surfaces;

/// What a coding agent may do, as askgate reads it. Comments and trailing commas are allowed.
#[derive(JsonSchema)]
#[schemars(title = "askgate policy", rename_all = "camelCase")]
#[expect(
    dead_code,
    reason = "these types only describe the file, whose reader must keep order and positions"
)]
struct Policy {
    /// Where an editor finds this schema.
    #[schemars(rename = "$schema", default)]
    schema: String,
    /// The rules, by surface. The key "*" is the fallback, and any other key may be a tool's name.
    #[schemars(default, schema_with = "permission")]
    permission: (),
    #[schemars(flatten)]
    settings: Settings,
}

/// One action for the whole surface, or a map from pattern to action in which the last match wins.
#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "as above")]
enum Rules {
    Whole(Action),
    Deferring(Deferring),
    ByPattern(BTreeMap<String, RuleValue>),
}

/// What a pattern's rule says.
#[derive(JsonSchema)]
#[schemars(untagged, deny_unknown_fields)]
#[expect(dead_code, reason = "as above")]
enum RuleValue {
    Plain(Action),
    Deferring(Deferring),
    Explained {
        #[schemars(extend("const" = "deny"))]
        action: String,
        /// What the agent is told.
        #[schemars(default)]
        reason: String,
    },
    #[schemars(rename_all = "camelCase")]
    InAnyCase {
        #[schemars(extend("enum" = ["ask", "deny"]))]
        action: String,
        /// Whether a path matches in any letter case.
        ignore_case: bool,
        /// What the agent is told.
        #[schemars(default)]
        reason: String,
    },
}

/// An ask or an allow that leaves the call to an agent's own permissions.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[expect(dead_code, reason = "as above")]
struct Deferring {
    #[schemars(extend("enum" = ["ask", "allow"]))]
    action: String,
    /// Whether an agent with permissions of its own decides.
    defer: bool,
}

fn permission(generator: &mut SchemaGenerator) -> Schema {
    let rules = generator.subschema_for::<Rules>().to_value();
    let known: Map<_, _> =
        surfaces().chain(["*"]).map(|surface| (surface.to_owned(), rules.clone())).collect();
    json_schema!({
        "type": "object",
        "properties": known,
        "patternProperties": { "^(path|external_directory)_(?!(read|write)$)": false },
        "additionalProperties": rules,
    })
}

/// The JSON Schema of a policy file, for editors.
pub fn json_schema() -> Value {
    let mut schema =
        SchemaSettings::draft07().into_generator().into_root_schema_for::<Policy>().to_value();
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for properties in properties.into_iter() {
        for own in ["$schema", "permission"] {
            properties.get_mut(own).and_then(Value::as_object_mut).map(|it| it.remove("default"));
        }
        if let Some(extends) = properties.get_mut("extends").and_then(Value::as_object_mut) {
            let names = Preset::ALL.iter().map(|preset| preset.name()).chain([Base::NONE]);
            extends.retain(|key, _| key == "description");
            extends.insert("enum".to_owned(), names.collect());
        }
        // Rules under these keys would break the file.
        properties.extend(["permissions", "bash"].map(|wrong| (wrong.to_owned(), false.into())));
    }
    schema
}
