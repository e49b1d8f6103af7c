//! What a command prints, where a later word or command could be made of it.

use super::program::Invocation;
use crate::Entry;
use crate::path::join;
use crate::programs::{Handling, Printed, Role, Walk};
use crate::shell::analysis::Analysis;
use crate::shell::flow::Input;
use crate::tree::Selection;
use crate::value::{Listing, Precision, Provenance, Root, Uncertainty, Value};

/// Stands for the name that `mktemp` makes up.
const TEMPORARY_NAME: &str = "tmp.XXXXXXXXXX";
/// The options with which a filter numbers its lines or cuts one short.
const CHANGES_LINES: &str = "--bytes --count --number --number-nonblank --show-all --show-ends";
/// A listing that has been narrowed this much is left as it is.
const HEAVIEST_SELECTION: usize = 16 << 10;

impl Analysis<'_> {
    /// `self.printed` holds what the command that it started printed, if it started one.
    pub(super) fn printed_by(
        &mut self,
        invocation: &Invocation<'_>,
        walk: Option<&Walk>,
    ) -> Option<Value> {
        let inner = self.printed.take();
        if invocation.with_role(Role::Command).next().is_some() {
            let passes_on =
                matches!(invocation.program.handling, Handling::Wrapper | Handling::Xargs);
            return inner.filter(|inner| passes_on && inner.listing().is_some());
        }
        let words = invocation.words_read();
        let operand = if words.operands().count() == 1 { words.operands().next() } else { None };
        let has_options = !invocation.reading.options.is_empty();
        let has_files = invocation.with_role(Role::Read).next().is_some();
        let here = self.state.folders.current.as_known();
        match invocation.reading.entry.output {
            Printed::SetUp if invocation.launched().is_none() => {
                let provenance = Provenance { is_set_up: true, ..Provenance::default() };
                Some(Value { provenance, ..Value::unknown("…", Uncertainty::Any) })
            }
            Printed::WorkingFolder => {
                let found = self.disk.resolve(here?);
                let path = if words.has("-P") { &found.target } else { here? };
                if found.entry == Entry::Folder { Some(Value::known(path)) } else { None }
            }
            Printed::Parent if !has_options => parent_of(operand?),
            Printed::BaseName if !has_options => {
                let path = operand?.as_known()?.trim_end_matches('/');
                path.rsplit('/').next().filter(|name| !name.is_empty()).map(Value::known)
            }
            Printed::RealPath
                if words.has("-f -e")
                    || !has_options && invocation.fields.first()?.value.is("realpath") =>
            {
                let found = self.disk.resolve(&join(here?, operand?.as_known()?));
                let is_plain = invocation.reading.options.len() <= 1;
                if is_plain && matches!(found.entry, Entry::File | Entry::Folder) {
                    Some(Value::known(found.target))
                } else {
                    None
                }
            }
            Printed::Decoded if words.has("--decode -revert") => {
                Some(Value::unknown("…", Uncertainty::Unfollowed))
            }
            Printed::TemporaryPath => self.temporary_path(invocation),
            Printed::Revision => self.revision(invocation),
            Printed::Operands => self.listing_of_words(invocation),
            Printed::SameLines if !has_files && !words.has(CHANGES_LINES) => self.lines_on_input(),
            _ => match walk {
                Some(walk) if has_files || walk.usage.is_some() || walk.contents().is_empty() => {
                    self.listing_of(invocation, walk).map(Value::listed)
                }
                Some(Walk { lines: Some(test), .. }) => {
                    let mut listing = self.frame.piped.as_ref()?.listing()?.clone();
                    if listing.precision == Precision::Exact
                        && listing.selection.weight() < HEAVIEST_SELECTION
                    {
                        listing.selection = listing.selection.narrowed(test.clone());
                    }
                    Some(Value::listed(listing))
                }
                _ if has_files => None,
                _ => Some(self.lines_on_input()?.loosened(Precision::Derived)),
            },
        }
    }

    fn lines_on_input(&self) -> Option<Value> {
        let has_lines = self.frame.piped.is_some() || matches!(self.frame.input, Input::Text(_));
        let mut names = has_lines.then(|| self.names_on_input())?;
        names.provenance.is_set_up = false;
        if names.listing().is_some() { Some(names) } else { None }
    }

    fn temporary_path(&self, invocation: &Invocation<'_>) -> Option<Value> {
        let words = invocation.words_read();
        let folder = self.binding("TMPDIR");
        let folder = match folder.elements.as_slice() {
            [only] if only.unknown.is_none() => &only.text,
            _ if self.state.variables.get("TMPDIR").is_none() => "/tmp",
            _ => return None,
        };
        match words.operands().next() {
            _ if words.has("-p --tmpdir --suffix") => None,
            None => Some(Value::known(join(folder, TEMPORARY_NAME))),
            Some(template) if words.has("-t") => {
                Some(Value::known(join(folder, template.as_known()?)))
            }
            Some(template) => template.as_known().map(Value::known),
        }
    }

    /// The name of a ref or an object is no option, and holds no code.
    fn revision(&self, invocation: &Invocation<'_>) -> Option<Value> {
        const PLAIN: &str = "--short --abbrev-ref --verify --quiet --show-current --tags --always --abbrev --fork-point";
        let words = invocation.words_read();
        let options = invocation.reading.options.len();
        if words.has("--show-toplevel") && options == 1 && words.operands().next().is_none() {
            let here = self.disk.resolve(self.state.folders.current.as_known()?);
            return self.disk.checkout_around(&here.target).map(Value::known);
        }
        let is_plain = words.count_of(PLAIN) == options
            && (options > 0 || words.operands().next().is_some())
            && words.operands().all(|it| {
                it.uncertainty <= Uncertainty::Inherited && !it.text.contains(['[', '$'])
            });
        if is_plain { Some(Value::unknown("…", Uncertainty::Inherited)) } else { None }
    }

    /// What `echo` prints, if that is the names of files.
    fn listing_of_words(&self, invocation: &Invocation<'_>) -> Option<Value> {
        let words =
            invocation.fields.get(1..).filter(|words| !words.is_empty() && words.len() <= 64)?;
        if let [only] = words
            && only.value.is_wholly_unknown()
            && only.value.listing().is_some()
        {
            return Some(only.value.clone());
        }
        let is_plain = |text: &&str| {
            !text.starts_with('-')
                && text.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c))
        };
        let roots = words
            .iter()
            .map(|word| word.value.as_known().filter(is_plain).map(Root::at))
            .collect::<Option<_>>()?;
        Some(Value::listed(Listing {
            roots,
            selection: Selection { max_depth: Some(0), ..Selection::default() },
            precision: Precision::Exact,
            folder: self.state.folders.current.as_known().map(str::to_owned),
            prefix: String::new(),
        }))
    }
}

/// As `dirname` has it.
fn parent_of(path: &Value) -> Option<Value> {
    let Some(text) = path.as_known() else {
        let below_roots =
            path.listing().filter(|it| it.roots.iter().all(|root| root.path == "."))?;
        return Some(
            Value::listed(Listing { prefix: String::new(), ..below_roots.clone() })
                .loosened(Precision::Near),
        );
    };
    Some(Value::known(match text.trim_end_matches('/').rsplit_once('/') {
        Some((folder, _)) if !folder.trim_end_matches('/').is_empty() => {
            folder.trim_end_matches('/')
        }
        None if !text.starts_with('/') => ".",
        _ => "/",
    }))
}
