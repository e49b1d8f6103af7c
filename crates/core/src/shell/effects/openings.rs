//! What `askgate run` and `askgate unconfined` ask to be let at.

use super::program::Invocation;
use crate::shell::analysis::Analysis;
use crate::value::span_of;
use crate::{AccessKind, Allowance, Opening, Target};

impl Analysis<'_> {
    pub(super) fn record_openings(&mut self, invocation: &Invocation<'_>) {
        let Invocation { fields, reading, .. } = invocation;
        let span = span_of(fields);
        let mut subcommands = reading.subcommands.iter().filter_map(|index| fields.get(*index));
        let mut is_unbounded = subcommands.any(|word| word.value.is("unconfined"));
        let place = self.state.folders.current.clone();
        for option in reading.options.iter().filter(|it| it.names.starts_with("--allow-")) {
            let value =
                option.value.and_then(|(index, at)| Some(fields.get(index)?.value.after(at)));
            let known = value.as_ref().and_then(|value| value.as_known());
            match known.and_then(|value| Allowance::named(option.names, value)) {
                Some(allowance) if !place.is_lost => {
                    for folder in place.candidates.iter() {
                        if let Some(opening) = allowance.opening(self.disk, folder) {
                            self.found(opening.into(), span);
                        }
                    }
                }
                // It could turn out to be anything.
                _ => is_unbounded = true,
            }
        }
        if is_unbounded {
            let opening = Opening { is_retry: true, ..Opening::new(Target::Everything) };
            self.found(AccessKind::from(opening), span);
        }
    }
}
