use std::rc::Rc;

use crate::Span;

/// Text that is being run: the line itself, or a script that it hands to a shell.
#[derive(Clone)]
pub(super) struct Source {
    pub text: Rc<str>,
    /// The part of the line that gave this text.
    origin: Span,
    /// Whether that part is this very text, so that a place in one is a place in the other.
    is_verbatim: bool,
}

impl Source {
    pub(super) fn line(text: &str) -> Self {
        Self { text: text.into(), origin: Span::new(0, text.len()), is_verbatim: true }
    }

    /// The `text` that `span` of this source gives.
    pub(super) fn nested(&self, text: &str, span: Span) -> Self {
        let place = self.is_verbatim.then(|| self.slice(span).find(text)).flatten();
        let origin = place.map_or(span, |offset| {
            Span::new(span.start + offset, span.start + offset + text.len())
        });
        Self { text: text.into(), origin: self.locate(origin), is_verbatim: place.is_some() }
    }

    pub(super) fn slice(&self, span: Span) -> &str {
        span.of(&self.text)
    }

    pub(super) fn whole(&self) -> Span {
        Span::new(0, self.text.len())
    }

    /// Where `span` of this source stands in the line.
    pub(super) fn locate(&self, span: Span) -> Span {
        let start = self.origin.start;
        // An input that is inherited from an outer source has its place there.
        let is_here = self.is_verbatim && self.text.get(span.start..span.end).is_some();
        if is_here { Span::new(start + span.start, start + span.end) } else { self.origin }
    }

    /// The line and column of `offset`, from 1.
    pub(super) fn position(&self, offset: usize) -> (usize, usize) {
        let before = self.text.get(..offset).unwrap_or(&self.text);
        (
            before.split('\n').count(),
            before.rsplit('\n').next().unwrap_or_default().chars().count() + 1,
        )
    }
}
