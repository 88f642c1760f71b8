//! Adding to OpenAPI's schemas the limits that SQL checks.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::db::{Db, args};
use crate::http::{Reply, Text};

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Limit {
    function: String,
    field: String,
    nested: bool,
    json_type: String,
    /// Such as `maxLength`.
    keywords: Map<String, Value>,
}

/// Those of a function's own fields come before the nested ones.
pub async fn load(db: &Db, functions: Vec<&str>) -> Reply<Vec<Limit>> {
    let functions: Vec<Text> = functions.into_iter().map(|function| Text(function.into())).collect();
    db.call("core.field_limits", args! { functions: functions }).await
}

/// Gives each property of an object's schema the first of the function's limits that fits it.
pub fn apply(limits: &[Limit], function: &str, object: &mut Value, is_nested: bool) {
    for (name, property) in object.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        let fits = |limit: &&Limit| {
            limit.function == function && limit.field == *name && (limit.nested || !is_nested) && is_of(property, limit)
        };
        if let (Some(limit), Value::Object(property)) = (limits.iter().find(fits), property) {
            property.extend(limit.keywords.clone());
        }
    }
}

/// An optional field's type is a list with `null`, and text is a reference.
fn is_of(property: &Value, limit: &Limit) -> bool {
    let mut forms = property["oneOf"].as_array().map_or(std::slice::from_ref(property), Vec::as_slice).iter();
    forms.any(|form| match form["$ref"].as_str() {
        Some(name) => name.ends_with("/Text") && limit.json_type == "string",
        None => form["type"] == limit.json_type || form["type"][0] == limit.json_type,
    })
}
