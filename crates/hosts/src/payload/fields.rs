//! A JSON object from a host, read field by field. Fields that nobody asks for are ignored, since hosts add them freely.

use serde_json::{Map, Value};

use super::ToolUse;

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadPayload {
    #[error("{0} must be a JSON object")]
    NotAnObject(&'static str),
    #[error("`{0}` is missing from the hook's input")]
    Missing(&'static str),
    #[error("`{0}` in the hook's input must be text")]
    NotText(&'static str),
    #[error("this hook answers the event before a tool runs, and is registered for `{0}`")]
    Event(String),
    #[error("the call names more than the limit of {0} addresses or files")]
    TooMany(usize),
}

#[derive(Debug, Default)]
pub(crate) struct JsonFields(Map<String, Value>);

impl JsonFields {
    /// Some hosts put the object inside a string.
    pub(crate) fn of(name: &'static str, value: Value) -> Result<JsonFields, BadPayload> {
        match value {
            Value::Object(fields) => Ok(JsonFields(fields)),
            Value::String(json) => {
                serde_json::from_str(&json).map(JsonFields).map_err(|_| BadPayload::NotAnObject(name))
            }
            _ => Err(BadPayload::NotAnObject(name)),
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The entries of a list. A lone value is a list of one.
    pub(crate) fn entries(&self, name: &str) -> &[Value] {
        self.get(name).map_or(&[], |it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice))
    }

    /// Whether a switch is anything but absent or false.
    pub(crate) fn is_set(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| *value != false)
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<Value> {
        self.0.shift_remove(name).filter(|value| !value.is_null())
    }

    /// An object that is absent is empty.
    pub(crate) fn object(&mut self, name: &'static str) -> Result<JsonFields, BadPayload> {
        self.take(name).map_or_else(|| Ok(JsonFields::default()), |value| JsonFields::of(name, value))
    }

    /// Empty text counts as none.
    pub(crate) fn optional(&mut self, name: &'static str) -> Result<Option<String>, BadPayload> {
        match self.take(name) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.is_empty())),
            Some(_) => Err(BadPayload::NotText(name)),
        }
    }

    pub(crate) fn text(&mut self, name: &'static str) -> Result<String, BadPayload> {
        self.optional(name)?.ok_or(BadPayload::Missing(name))
    }

    /// A copy of all the fields, if `is_wanted`.
    pub(crate) fn kept_if(&self, is_wanted: bool) -> Option<Map<String, Value>> {
        is_wanted.then(|| self.0.clone())
    }

    /// A call to our `tool`. Each pair is our name for an argument and the host's; of two for one, the first found.
    pub(crate) fn to(&mut self, tool: &str, names: &[(&str, &str)]) -> ToolUse {
        let mut args = Map::new();
        for (ours, theirs) in names {
            if let Some(value) = self.take(theirs) {
                args.entry(*ours).or_insert(value);
            }
        }
        ToolUse::new(tool, args.into())
    }
}

impl From<JsonFields> for Value {
    fn from(fields: JsonFields) -> Value {
        fields.0.into()
    }
}
