//! What is known of an expression.

use askfirst_effects::{Arg, Value};

/// Past these sizes a value is unknown, which keeps `x = x + x` from filling memory.
const MAX_ITEMS: usize = 128;
const MAX_BYTES: usize = 8192;

#[derive(Debug, Clone, PartialEq, Default)]
pub(super) enum Known {
    /// A string or a path: any one of these.
    Text(Vec<Value>),
    List(Vec<Known>),
    /// Any one of these lists, such as the commands that a loop goes through.
    OneOf(Vec<Known>),
    /// A dotted name with its imports resolved, such as `os.path.join`.
    Name(String),
    /// `cwd="web"`, `recursive: true`.
    Keyword(String, Box<Known>),
    /// An open file or what was read from it, with its path.
    File(Vec<Value>),
    #[default]
    Unknown,
}

impl Known {
    pub(super) fn text(outline: &str) -> Known {
        Known::Text(vec![Value::from_outline(outline)])
    }

    pub(super) fn any_of(values: Vec<Known>) -> Known {
        match values.as_slice() {
            texts if texts.iter().all(|it| matches!(it, Known::Text(_))) => Known::Text(Known::List(values).texts()),
            known if known.iter().all(|it| matches!(it, Known::Text(_) | Known::List(_))) => Known::OneOf(values),
            _ => Known::Unknown,
        }
    }

    /// Each value that it may be. Of a list, the first item that leaves a choice is followed.
    pub(super) fn alternatives(&self) -> Vec<Known> {
        if self.size() > MAX_BYTES {
            return vec![self.clone()];
        }
        let Known::List(items) = self else {
            return if let Known::OneOf(values) = self { values.clone() } else { vec![self.clone()] };
        };
        match items.split_at(items.iter().position(|item| matches!(item, Known::OneOf(_))).unwrap_or(0)) {
            (before, [Known::OneOf(values), after @ ..]) => {
                values.iter().map(|value| Known::List([before, std::slice::from_ref(value), after].concat())).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// Each text that it, or any item of it, may be.
    pub(super) fn texts(&self) -> Vec<Value> {
        match self {
            Known::Text(texts) => texts.clone(),
            Known::List(items) => items.iter().flat_map(Known::texts).collect(),
            Known::Keyword(..) => Vec::new(),
            _ => vec![Value::unknown()],
        }
    }

    /// What a loop over it gives.
    pub(super) fn each(&self) -> Known {
        match self {
            Known::List(items) => Known::any_of(items.clone()),
            _ => Known::Text(self.texts()),
        }
    }

    /// The one text that it is.
    pub(super) fn word(&self) -> Value {
        match self.texts().as_slice() {
            [only] => only.clone(),
            several => Value::standing_for(several),
        }
    }

    pub(super) fn keyword(&self, names: &str) -> Option<&Known> {
        match self {
            Known::Keyword(name, value) if Arg::new(name).is(names) => Some(value),
            Known::List(items) => items.iter().find_map(|item| item.keyword(names)),
            _ => None,
        }
    }

    pub(super) fn map(&self, change: impl Fn(Arg<'_>) -> Value) -> Known {
        Known::Text(self.texts().iter().map(|text| change(text.as_arg())).collect())
    }

    pub(super) fn combine(&self, other: &Known, join: impl Fn(Arg<'_>, Arg<'_>) -> Value) -> Known {
        let (left, right) = (self.texts(), other.texts());
        if (left.len() * other.size()).max(right.len() * self.size()) > MAX_BYTES {
            return Known::Unknown;
        }
        let pairs = left.iter().flat_map(|left| right.iter().map(move |right| (left, right)));
        Known::Text(pairs.map(|(left, right)| join(left.as_arg(), right.as_arg())).collect()).bounded()
    }

    pub(super) fn plus(self, other: Known) -> Known {
        match (self, other) {
            (Known::List(left), Known::List(right)) => Known::List([left, right].concat()).bounded(),
            (Known::List(left), other) => Known::List([left, vec![other]].concat()).bounded(),
            (left, right) => left.combine(&right, |left, right| left.to_value().followed_by(right)),
        }
    }

    /// What a variable may hold that was given both.
    pub(super) fn or(self, other: Known) -> Known {
        match (self, other) {
            (same, other) if same == other => same,
            (Known::Name(empty), other) if Arg::new(&empty).is("None|null|nil") => other,
            (Known::Text(left), Known::Text(right)) => Known::Text([left, right].concat()).bounded(),
            // A function or module keeps its latest meaning, so that a call of it is still seen.
            (_, latest @ Known::Name(_)) => latest,
            _ => Known::Unknown,
        }
    }

    pub(super) fn bounded(self) -> Known {
        if self.size() > MAX_BYTES { Known::Unknown } else { self }
    }

    pub(super) fn size(&self) -> usize {
        let item = MAX_BYTES / MAX_ITEMS;
        match self {
            Known::Text(texts) | Known::File(texts) => texts.iter().map(|text| item + text.outline().len()).sum(),
            Known::List(items) | Known::OneOf(items) => item + items.iter().map(Known::size).sum::<usize>(),
            Known::Keyword(name, value) => item + name.len() + value.size(),
            Known::Name(name) => item + name.len(),
            Known::Unknown => item,
        }
    }
}
