//! Text of which a part may only be known at run time.

use std::borrow::Cow;
use std::rc::Rc;

use crate::Span;
use crate::access::UnknownPart;
use crate::tree::Selection;

/// The most that the unknown part of a value could be, least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Uncertainty {
    #[default]
    None,
    Number,
    /// Whatever the agent's environment holds. The line has no hand in it.
    Inherited,
    /// Any text.
    Any,
    /// Text that the line does fix, by more work than is followed. It could be made to hide a
    /// file's name.
    Unfollowed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Value {
    /// With the unknown parts as they were typed.
    pub text: String,
    pub unknown: Option<UnknownPart>,
    pub uncertainty: Uncertainty,
    /// The known text between the unknown parts of the gap, each stretch ended by a NUL, which bash
    /// cannot hold.
    pub between: String,
    pub provenance: Provenance,
}

/// What is known of where the unknown part of a value comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Provenance {
    /// Whether a variable that holds a credential went into it.
    pub is_secret: bool,
    /// Whether it is shell code that only sets up the environment.
    pub is_set_up: bool,
    pub listing: Option<Rc<Listing>>,
}

/// The files whose names a command such as `find` printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Listing {
    pub roots: Vec<Root>,
    pub selection: Selection,
    pub precision: Precision,
    /// The folder that the names were listed from, if it is known.
    pub folder: Option<String>,
    /// The known text that each name starts with.
    pub prefix: String,
}

/// Where a listing starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    pub path: String,
    /// As the listing's filters see it.
    pub spelling: String,
}

impl Root {
    /// The folder that a program spells so, which is the working folder if that is empty.
    pub(crate) fn at(spelling: &str) -> Self {
        let path = if spelling.is_empty() { "." } else { spelling };
        Self { path: path.to_owned(), spelling: spelling.to_owned() }
    }
}

/// How well a listing describes a value, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precision {
    /// It is one of the names.
    Exact,
    /// It is such a name with another ending, and so below the same roots.
    Near,
    /// It was made of the names in a way that is not followed, and so could also be any other.
    Derived,
}

impl Value {
    pub(crate) fn known(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// One unknown word, shown as `typed`.
    pub(crate) fn unknown(typed: &str, uncertainty: Uncertainty) -> Self {
        let text = if typed.len() > 200 { "$(…)" } else { typed }.to_owned();
        Self {
            unknown: Some(UnknownPart { start: 0, end: text.len(), splits: false }),
            text,
            uncertainty,
            ..Self::default()
        }
    }

    /// Any number of the names of `listing`.
    pub(crate) fn listed(listing: Listing) -> Self {
        let provenance = Provenance { listing: Some(listing.into()), ..Provenance::default() };
        Self { provenance, ..Self::unknown("…", Uncertainty::Any).splitting(true) }
    }

    pub(crate) fn listing(&self) -> Option<&Listing> {
        self.provenance.listing.as_deref()
    }

    /// The same, where it comes from what `other` does.
    pub(crate) fn coming_from(self, other: &Self) -> Self {
        Self { provenance: other.provenance.clone(), ..self }
    }

    /// The same, where its listing describes it no better than `precision`.
    pub(crate) fn loosened(mut self, precision: Precision) -> Self {
        if let Some(listing) =
            self.provenance.listing.as_mut().filter(|it| it.precision < precision)
        {
            Rc::make_mut(listing).precision = precision;
        }
        self
    }

    /// The same, but its unknown part stands for any number of words.
    pub(crate) fn splitting(self, splits: bool) -> Self {
        Self { unknown: self.unknown.map(|unknown| UnknownPart { splits, ..unknown }), ..self }
    }

    pub(crate) fn as_known(&self) -> Option<&str> {
        self.unknown.is_none().then_some(&self.text)
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        self.as_known() == Some(text)
    }

    pub(crate) fn is_wholly_unknown(&self) -> bool {
        self.unknown.is_some_and(|unknown| unknown.start == 0 && unknown.end == self.text.len())
            && self.between.is_empty()
    }

    /// The text, with `filling` for each unknown part.
    pub(crate) fn filled_with(&self, filling: &str) -> Cow<'_, str> {
        let filled = || {
            [self.known_start(), filling, &self.between.replace('\0', filling), self.known_end()]
                .concat()
        };
        self.as_known().map_or_else(|| filled().into(), Into::into)
    }

    pub(crate) fn splits(&self) -> bool {
        self.unknown.is_some_and(|unknown| unknown.splits)
    }

    /// The text before the first unknown part.
    pub(crate) fn known_start(&self) -> &str {
        self.unknown.and_then(|unknown| self.text.get(..unknown.start)).unwrap_or(&self.text)
    }

    /// The text after the last unknown part.
    pub(crate) fn known_end(&self) -> &str {
        self.unknown.and_then(|unknown| self.text.get(unknown.end..)).unwrap_or(&self.text)
    }

    /// The uncertainty that covers this value once its text is forgotten.
    pub(crate) fn widened(&self) -> Uncertainty {
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_numeric = is_number(self.known_start()) && is_number(self.known_end());
        self.uncertainty.max(if is_numeric { Uncertainty::Number } else { Uncertainty::Any })
    }

    /// What follows the first `offset` bytes, which must be known.
    pub(crate) fn after(&self, offset: usize) -> Self {
        let offset = offset.min(self.known_start().len());
        let unknown = self.unknown.map(|unknown| UnknownPart {
            start: unknown.start - offset,
            end: unknown.end - offset,
            ..unknown
        });
        let text = self.text.get(offset..).unwrap_or_default().to_owned();
        let (between, provenance) = (self.between.clone(), self.provenance.clone());
        Self { text, unknown, uncertainty: self.uncertainty, between, provenance }
    }

    pub(crate) fn push(&mut self, other: &Self) {
        if let Some(added) = other.unknown {
            let end = self.text.len() + added.end;
            let is_secret = self.provenance.is_secret || other.provenance.is_secret;
            let kept = if self.unknown.is_none() {
                other.provenance.clone()
            } else {
                Provenance::default()
            };
            self.provenance = Provenance { is_secret, ..kept };
            if self.unknown.is_some() {
                let swallowed = [self.known_end(), other.known_start()].concat();
                if !swallowed.chars().all(|c| c.is_ascii_digit() || "+-.,:/".contains(c)) {
                    self.uncertainty = self.uncertainty.max(Uncertainty::Any);
                }
                if !swallowed.is_empty() {
                    self.between.extend([&swallowed, "\0"]);
                }
            }
            self.between.push_str(&other.between);
            let start = self.unknown.map_or(self.text.len() + added.start, |unknown| unknown.start);
            self.unknown = Some(UnknownPart { start, end, splits: self.splits() || added.splits });
            self.uncertainty = self.uncertainty.max(other.uncertainty);
        }
        self.text.push_str(&other.text);
    }

    /// The values as one, with a space between each two.
    pub(crate) fn joined<'a>(values: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut joined = Self::default();
        for (index, value) in values.into_iter().enumerate() {
            joined.text.push_str(if index > 0 { " " } else { "" });
            joined.push(value);
        }
        joined.splitting(false)
    }
}

/// One word of a command, after expansion.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub value: Value,
    /// The typed word that gave it.
    pub span: Span,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Typed,
    /// A name on the disk that matches this pattern, or the pattern itself if none does.
    Glob(Rc<str>),
    /// An operand `name=( … )` of `declare` and its kin.
    Array(Vec<Value>),
    /// A wrapper adds it, as `xargs` does.
    Supplied,
}

impl Field {
    pub(crate) fn new(value: Value, span: Span) -> Self {
        Self { value, span, origin: Origin::Typed }
    }
}

/// From the first of `fields` to the last.
pub(crate) fn span_of(fields: &[Field]) -> Span {
    let (first, last) =
        (fields.first().map(|field| field.span), fields.last().map(|field| field.span));
    first
        .zip(last)
        .map_or_else(Span::default, |(first, last)| Span::new(first.start, last.end.max(first.end)))
}

/// Whether `text` can name a variable.
pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(continues_name)
}

pub(crate) fn continues_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
