//! `cd`, `pushd` and `popd`.

use std::rc::Rc;

use crate::path::{is_within, join};
use crate::programs::Role;
use crate::shell::analysis::Analysis;
use crate::shell::budget::path_cost;
use crate::shell::state::{Place, State};
use crate::value::{Field, Uncertainty, Value, span_of};
use crate::{Entry, Span, normalize_path};

/// No folder's name is longer.
const PATH_MAX: usize = 4096;

fn operands(fields: &[Field]) -> &[Field] {
    let mut rest = fields.get(1..).unwrap_or_default();
    while let Some((first, after)) =
        rest.split_first().filter(|(first, _)| first.value.known_start().starts_with('-'))
    {
        match first.value.as_known() {
            Some("--") => return after,
            Some("-") | None => break,
            Some(_) => rest = after,
        }
    }
    rest
}

impl Analysis<'_> {
    pub(super) fn cd(&mut self, fields: &[Field]) -> State {
        let span = span_of(fields);
        let (place, is_sure) = match operands(fields) {
            [] => {
                let home = self.scalar("HOME", "~").unwrap_or_else(|| Value::known("."));
                self.place_at(&home, span)
            }
            [only] if only.value.is("-") => {
                match (self.state.variables.get("OLDPWD"), &self.state.folders.previous) {
                    (None, Some(previous)) => (previous.clone(), previous.as_known().is_some()),
                    _ => {
                        let previous = self
                            .scalar("OLDPWD", "$OLDPWD")
                            .unwrap_or_else(|| Value::unknown("-", Uncertainty::Any));
                        self.place_at(&previous, span)
                    }
                }
            }
            [only] => self.place_at(&only.value, only.span),
            several => {
                let mut any = self.state.folders.current.clone();
                several
                    .iter()
                    .for_each(|operand| any.join(&self.place_at(&operand.value, operand.span).0));
                (any, false)
            }
        };
        let has_odd_option = fields.iter().any(|field| {
            field.value.text.starts_with('-')
                && !matches!(&*field.value.text, "-" | "--" | "-P" | "-L")
        });
        self.move_to(place, is_sure && !has_odd_option)
    }

    pub(super) fn pushd(&mut self, fields: &[Field]) -> State {
        let left = self.state.folders.current.clone();
        match fields {
            [_, only] if !only.value.text.starts_with(['+', '-']) => {
                let failed = self.cd(fields);
                self.state.folders.push(left);
                return failed;
            }
            _ => {
                for operand in
                    operands(fields).iter().filter(|operand| !operand.value.text.starts_with('+'))
                {
                    let place = self.place_at(&operand.value, operand.span).0;
                    self.state.folders.push(place);
                }
            }
        }
        self.state.folders.shuffle();
        self.state.clone()
    }

    pub(super) fn popd(&mut self, arguments: &[Field]) -> State {
        let mut failed = self.state.clone();
        if !arguments.is_empty() {
            self.state.folders.shuffle();
        } else if let Some((place, is_sure)) = self.state.folders.pop() {
            failed.folders.is_unlikely |= is_sure && self.disturbed.is_empty();
            self.move_to(place, is_sure);
        }
        failed
    }

    fn move_to(&mut self, place: Place, is_sure: bool) -> State {
        let mut failed = self.state.clone();
        failed.folders.is_unlikely |= is_sure;
        self.state.folders.move_to(place);
        self.state.variables.restore("PWD", None);
        self.state.variables.restore("OLDPWD", None);
        failed
    }

    /// Judges `target` as a read, and gives where a move to it ends, and whether that folder is
    /// there.
    pub(in crate::shell) fn place_at(&mut self, target: &Value, span: Span) -> (Place, bool) {
        self.touch(target, Role::Read, span);
        let current = self.state.folders.current.clone();
        let Some(text) = target.as_known() else {
            let mut place = current.lost();
            if let Some((folder, _)) = target.known_start().rsplit_once('/') {
                place.join(&self.place_at(&Value::known(format!("{folder}/")), span).0);
            }
            return (place, false);
        };
        let is_absolute = text.starts_with('/');
        let mut is_sure = is_absolute || !current.is_lost;
        let mut candidates: Vec<Rc<str>> = Vec::new();
        for base in current.candidates.iter().take(if is_absolute { 1 } else { usize::MAX }) {
            let logical = normalize_path(base, text);
            if logical.len() > PATH_MAX || !self.budget.spend(path_cost(logical.len())) {
                self.too_much(span);
                return (Place::at(self.disk.project()).lost(), false);
            }
            let found = self.disk.resolve(&logical);
            is_sure &= found.entry == Entry::Folder
                && !self.disturbed.iter().any(|folder| is_within(folder, &found.target));
            // Bash takes `..` off the name that it came by, and the kernel off the real one.
            let physical = text.contains("..").then(|| self.disk.resolve(&join(base, text)));
            is_sure &= physical.as_ref().is_none_or(|physical| physical.entry == Entry::Folder);
            let physical =
                physical.map(|physical| physical.target).filter(|target| *target != found.target);
            if physical.is_some() {
                self.touch(&Value::known(&logical), Role::Read, span);
            }
            for folder in physical.into_iter().chain([logical]) {
                if !candidates.iter().any(|known| **known == folder) {
                    candidates.push(folder.into());
                }
            }
        }
        let is_relative = !is_absolute;
        let place = Place {
            candidates: candidates.into(),
            is_lost: is_relative && current.is_lost,
            has_overflowed: is_relative && current.has_overflowed,
        };
        (place, is_sure)
    }
}
