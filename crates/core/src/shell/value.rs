//! Text of which a part may only be known at run time.

use std::borrow::Cow;
use std::rc::Rc;

use crate::Span;
use crate::access::Gap;

/// The most that the unknown part of a value could be, least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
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
pub(super) struct Value {
    /// With the unknown parts as they were typed.
    pub text: String,
    pub gap: Option<Gap>,
    pub doubt: Doubt,
    /// The known text between the unknown parts of the gap, each stretch ended by a NUL, which bash
    /// cannot hold.
    pub between: String,
}

impl Value {
    pub(super) fn known(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// One unknown word, shown as `typed`.
    pub(super) fn unknown(typed: &str, doubt: Doubt) -> Self {
        let text = if typed.len() > 200 { "$(…)" } else { typed }.to_owned();
        Self {
            gap: Some(Gap { start: 0, end: text.len(), splits: false }),
            text,
            doubt,
            between: String::new(),
        }
    }

    /// The same, but its unknown part stands for any number of words.
    pub(super) fn splitting(self, splits: bool) -> Self {
        Self { gap: self.gap.map(|gap| Gap { splits, ..gap }), ..self }
    }

    pub(super) fn as_known(&self) -> Option<&str> {
        self.gap.is_none().then_some(&self.text)
    }

    pub(super) fn is(&self, text: &str) -> bool {
        self.as_known() == Some(text)
    }

    pub(super) fn is_wholly_unknown(&self) -> bool {
        self.gap.is_some_and(|gap| gap.start == 0 && gap.end == self.text.len())
            && self.between.is_empty()
    }

    /// The text, with `filling` for each unknown part.
    pub(super) fn filled_with(&self, filling: &str) -> Cow<'_, str> {
        let filled = || {
            [self.known_start(), filling, &self.between.replace('\0', filling), self.known_end()]
                .concat()
        };
        self.as_known().map_or_else(|| filled().into(), Into::into)
    }

    pub(super) fn splits(&self) -> bool {
        self.gap.is_some_and(|gap| gap.splits)
    }

    /// The text before the first unknown part.
    pub(super) fn known_start(&self) -> &str {
        self.gap.and_then(|gap| self.text.get(..gap.start)).unwrap_or(&self.text)
    }

    /// The text after the last unknown part.
    pub(super) fn known_end(&self) -> &str {
        self.gap.and_then(|gap| self.text.get(gap.end..)).unwrap_or(&self.text)
    }

    /// The doubt that covers this value once its text is forgotten.
    pub(super) fn blurred(&self) -> Doubt {
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_numeric = is_number(self.known_start()) && is_number(self.known_end());
        self.doubt.max(if is_numeric { Doubt::Number } else { Doubt::Any })
    }

    /// What follows the first `offset` bytes, which must be known.
    pub(super) fn after(&self, offset: usize) -> Self {
        let offset = offset.min(self.known_start().len());
        let gap =
            self.gap.map(|gap| Gap { start: gap.start - offset, end: gap.end - offset, ..gap });
        let text = self.text.get(offset..).unwrap_or_default().to_owned();
        Self { text, gap, doubt: self.doubt, between: self.between.clone() }
    }

    pub(super) fn push(&mut self, other: &Self) {
        if let Some(added) = other.gap {
            let end = self.text.len() + added.end;
            if self.gap.is_some() {
                let swallowed = [self.known_end(), other.known_start()].concat();
                if !swallowed.chars().all(|c| c.is_ascii_digit() || "+-.,:/".contains(c)) {
                    self.doubt = self.doubt.max(Doubt::Any);
                }
                self.between.extend(
                    (!swallowed.is_empty()).then_some([&swallowed, "\0"]).into_iter().flatten(),
                );
            }
            self.between.push_str(&other.between);
            let start = self.gap.map_or(self.text.len() + added.start, |gap| gap.start);
            self.gap = Some(Gap { start, end, splits: self.splits() || added.splits });
            self.doubt = self.doubt.max(other.doubt);
        }
        self.text.push_str(&other.text);
    }

    /// The values as one, with a space between each two.
    pub(super) fn joined<'a>(values: impl IntoIterator<Item = &'a Self>) -> Self {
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
pub(super) struct Field {
    pub value: Value,
    /// The typed word that gave it.
    pub span: Span,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Typed,
    /// A name on the disk that matches this pattern, or the pattern itself if none does.
    Glob(Rc<str>),
    /// An operand `name=( … )` of `declare` and its kin.
    Array(Vec<Value>),
    /// A wrapper adds it, as `xargs` does.
    Supplied,
}

impl Field {
    pub(super) fn new(value: Value, span: Span) -> Self {
        Self { value, span, origin: Origin::Typed }
    }
}

/// From the first of `fields` to the last.
pub(super) fn span_of(fields: &[Field]) -> Span {
    let (first, last) =
        (fields.first().map(|field| field.span), fields.last().map(|field| field.span));
    first
        .zip(last)
        .map_or_else(Span::default, |(first, last)| Span::new(first.start, last.end.max(first.end)))
}

/// Whether `text` can name a variable.
pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(continues_name)
}

pub(super) fn continues_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
