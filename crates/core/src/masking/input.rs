//! Looks for secrets, and for their placeholders, in what a call is given.

use std::borrow::Cow;
use std::cell::LazyCell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Scope;
use super::matcher::SHORTEST;
use super::output::{DIFF_NOTE, LINES_NOTE};
use crate::kind::sets::{EDIT, RUN};
use crate::{Access, AccessKind, CallDetails, Decision, Direction, Lift, ToolCall};

const MOST_FOUND: usize = 256;

/// The secrets that stand in one call, as they are spelt there.
#[derive(Default)]
pub(crate) struct Blanks {
    spellings: Vec<String>,
    labels: Vec<String>,
}

impl Scope<'_> {
    /// The secrets in `call`, which would do `accesses`.
    pub(crate) fn secrets_in(self, call: &ToolCall, accesses: &[Access]) -> Blanks {
        let (known, mut blanks) = (self.resolver.known_secrets(self.agent), Blanks::default());
        if known.longest() == 0 {
            return blanks;
        }
        // A command's words show a secret that quotes have split.
        let subjects = accesses.iter().map(Access::subject);
        for text in texts_of(call).map(Into::into).chain(subjects) {
            for line in text.lines() {
                for found in known.find(line.as_bytes(), self) {
                    add_new(&mut blanks.spellings, line.get(found.range).unwrap_or_default());
                    add_new(&mut blanks.labels, known.label(found.secret));
                }
            }
        }
        blanks
    }

    /// The refusal of `call`, if it could put a placeholder into a file.
    pub(crate) fn damage_by(self, call: &ToolCall, accesses: &[Access]) -> Option<Access> {
        let writes = |access: &Access| match &access.kind {
            AccessKind::Path(path) => path.direction != Direction::Read,
            _ => access.kinds().is_some_and(|kinds| kinds.overlaps(EDIT | RUN)),
        };
        let lines = texts_of(call).filter(|text| text.contains("askgate: ")).flat_map(str::lines);
        // A patch may take one out.
        let is_patch = LazyCell::new(|| texts_of(call).any(|text| text.contains("\n@@")));
        let lines =
            lines.filter(|it| it.contains("askgate: ") && !(it.starts_with('-') && *is_patch));
        for line in lines.map(|line| line.replace('\\', "")) {
            let known = self.resolver.known_secrets(self.agent);
            let labels = known.labels().map(|label| format!("askgate: {label}"));
            let mut each = labels.chain([DIFF_NOTE, LINES_NOTE].map(str::to_owned));
            if let Some(placeholder) = each.find(|it| line.contains(&format!("[{it}"))) {
                let why = format!(
                    "`[{placeholder}]` only stands for text that is hidden from the model, and \
                     writing it would damage the file. Leave that part as it is, with a narrower \
                     edit, or have the program read the value"
                );
                return accesses.iter().any(writes).then(|| AccessKind::Invalid { why }.into());
            }
        }
        None
    }
}

fn texts_of(call: &ToolCall) -> impl Iterator<Item = &str> {
    // Where the input starts otherwise, the command is only searched twice.
    let command = call.command().filter(|command| !call.input_text.starts_with(command));
    [call.input_text.as_str()].into_iter().chain(command)
}

fn add_new(list: &mut Vec<String>, text: &str) {
    if list.len() < MOST_FOUND && !list.iter().any(|known| known == text) {
        list.push(text.to_owned());
    }
}

impl Blanks {
    /// One access for each secret.
    pub(crate) fn accesses(&self) -> impl Iterator<Item = Access> {
        self.labels.iter().map(|label| AccessKind::Secret { source: label.clone() }.into())
    }

    /// `text` with a star for each byte of a secret, so that every span still points at the same
    /// place. A secret that was cut short is blanked too.
    pub(crate) fn in_text(&self, text: &str) -> String {
        let mut blanked = text.to_owned();
        for secret in &self.spellings {
            let start = secret.get(..secret.ceil_char_boundary(SHORTEST)).unwrap_or(secret);
            for (at, _) in text.match_indices(start) {
                let pairs = text.get(at..).unwrap_or_default().chars().zip(secret.chars());
                let same = pairs.take_while(|(one, other)| one == other);
                let length = same.map(|(one, _)| one.len_utf8()).sum::<usize>();
                blanked.replace_range(at..at + length, &"*".repeat(length));
            }
        }
        blanked
    }

    pub(crate) fn in_decision(&self, decision: &mut Decision) {
        if self.spellings.is_empty() {
            return;
        }
        for ruling in &mut decision.rulings {
            let unshown = || AccessKind::Incidental { name: "a tool".to_owned() }.into();
            ruling.access = self.in_value(&ruling.access).unwrap_or_else(unshown);
            for finding in &mut ruling.findings {
                if let Some(Lift::Grant(covered)) = &mut finding.lifted_by {
                    *covered = self.in_text(covered);
                }
            }
        }
    }

    /// The call as a prompt and the log may show it.
    pub(crate) fn in_call<'a>(
        &self,
        call: &'a ToolCall,
        details: &'a CallDetails,
    ) -> (Cow<'a, ToolCall>, Cow<'a, CallDetails>) {
        if self.spellings.is_empty() {
            return (Cow::Borrowed(call), Cow::Borrowed(details));
        }
        let operations = self.in_value(&call.operations).unwrap_or_default();
        let preview = details.preview.as_deref().map(|preview| self.in_text(preview));
        let call = ToolCall { operations, input_text: String::new(), ..call.clone() };
        (Cow::Owned(call), Cow::Owned(CallDetails { preview, ..details.clone() }))
    }

    /// An access holds its text in many fields, and this way none can be forgotten.
    fn in_value<T: Serialize + DeserializeOwned>(&self, value: &T) -> Option<T> {
        let mut json = serde_json::to_value(value).ok()?;
        let mut rest = vec![&mut json];
        while let Some(next) = rest.pop() {
            match next {
                Value::String(text) => *text = self.in_text(text),
                Value::Array(items) => rest.extend(items),
                Value::Object(fields) => rest.extend(fields.values_mut()),
                _ => {}
            }
        }
        serde_json::from_value(json).ok()
    }
}
