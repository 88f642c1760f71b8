//! JSON whose shape is for SQL to check: rules, and a CRM's facts.

use rust_decimal::Decimal;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::db::sql_value;

/// Holds nothing that `jsonb` would choke on: no NUL, and no number of absurd size.
#[derive(Serialize, ToSchema)]
#[schema(value_type = Object)]
pub struct FreeformJson(Value);

sql_value!(FreeformJson => JSONB);
sql_value!(Vec<FreeformJson> => JSONB);

impl<'de> Deserialize<'de> for FreeformJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        fault(&value).map_or(Ok(Self(value)), |complaint| Err(D::Error::custom(complaint)))
    }
}

fn fault(value: &Value) -> Option<&'static str> {
    let text_fault = |text: &str| text.contains('\0').then_some("FIELD_NOT_TEXT");
    match value {
        Value::String(text) => text_fault(text),
        Value::Number(number) => {
            let exact = Decimal::from_str_exact(number.as_str()).or_else(|_| Decimal::from_scientific(number.as_str()));
            exact.is_err().then_some("FIELD_MALFORMED")
        }
        Value::Array(entries) => entries.iter().find_map(fault),
        Value::Object(fields) => fields.iter().find_map(|(name, value)| text_fault(name).or_else(|| fault(value))),
        Value::Null | Value::Bool(_) => None,
    }
}
