//! What is known at one point of a line. It is cheap to copy, and two routes are merged with
//! `join`.

mod folders;
mod functions;
mod variables;

use std::sync::Arc;

pub(super) use folders::{Folders, Place};
pub(super) use functions::{Definition, Functions};
pub(super) use variables::{Binding, POSITIONALS, Variables};

#[derive(Clone, PartialEq)]
pub(super) struct State {
    pub variables: Variables,
    pub functions: Functions,
    pub folders: Folders,
    pub environment: Option<Environment>,
    /// Whether `set -x` may be on, so that each word is printed.
    pub is_tracing: bool,
    /// Whether an option such as `dotglob` may have changed what globs match.
    pub has_odd_globs: bool,
    /// Whether `lastpipe` may be on, so that the end of a pipeline runs in this shell.
    pub keeps_pipe_end: bool,
    /// Off after `exit` or `break`. What follows is still judged, but tells nothing about other
    /// routes.
    pub is_reachable: bool,
}

/// The assignments so far that change what a program's name runs.
#[derive(Clone, PartialEq)]
pub(super) struct Environment {
    pub text: Arc<str>,
    /// Whether all that they bring in is the project's own code.
    pub is_in_project: bool,
}

impl State {
    pub(super) fn starting_in(folder: &str) -> Self {
        Self {
            variables: Variables::default(),
            functions: Functions::default(),
            folders: Folders::starting_in(folder),
            environment: None,
            is_tracing: false,
            has_odd_globs: false,
            keeps_pipe_end: false,
            is_reachable: true,
        }
    }

    /// Keeps what holds on this route and on `other` alike.
    pub(super) fn join(&mut self, other: &Self) {
        if self.is_reachable != other.is_reachable {
            if other.is_reachable {
                self.clone_from(other);
            }
            return;
        }
        self.variables.join(&other.variables);
        self.functions.join(&other.functions);
        self.folders.join(&other.folders);
        let is_foreign = |state: &Self| state.environment.as_ref().map(|it| !it.is_in_project);
        if is_foreign(other) > is_foreign(self) {
            self.environment.clone_from(&other.environment);
        }
        self.is_tracing |= other.is_tracing;
        self.has_odd_globs |= other.has_odd_globs;
        self.keeps_pipe_end |= other.keeps_pipe_end;
    }

    /// The most that a join takes from the quota, which any command may lead to.
    pub(super) fn join_cost(&self) -> usize {
        self.variables.join_cost() + self.functions.join_cost()
    }

    /// Adds this route to those gathered in `routes`.
    pub(super) fn add_to(&self, routes: &mut Option<Self>) {
        match routes {
            Some(routes) => routes.join(self),
            None => *routes = Some(self.clone()),
        }
    }
}
