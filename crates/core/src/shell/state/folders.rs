use std::rc::Rc;

/// Each `cd` that may fail doubles the candidates.
const MAX_CANDIDATES: usize = 32;
const MAX_STACK: usize = 16;

/// Where the shell may be.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::shell) struct Place {
    /// Absolute, as `$PWD` would have them. Never empty.
    pub candidates: Rc<[Rc<str>]>,
    /// Whether it may also be somewhere unknown.
    pub is_lost: bool,
    /// Whether candidates were dropped for being too many.
    pub has_overflowed: bool,
}

impl Place {
    pub(in crate::shell) fn at(folder: &str) -> Self {
        Self { candidates: Rc::new([folder.into()]), is_lost: false, has_overflowed: false }
    }

    pub(in crate::shell) fn as_known(&self) -> Option<&str> {
        match &*self.candidates {
            [only] if !self.is_lost => Some(only),
            _ => None,
        }
    }

    pub(in crate::shell) fn lost(&self) -> Self {
        Self { is_lost: true, ..self.clone() }
    }

    pub(in crate::shell) fn join(&mut self, other: &Self) {
        self.is_lost |= other.is_lost;
        self.has_overflowed |= other.has_overflowed;
        if self.has_overflowed || Rc::ptr_eq(&self.candidates, &other.candidates) {
            return;
        }
        let added = other.candidates.iter().filter(|folder| !self.candidates.contains(folder));
        let all: Rc<[_]> = self.candidates.iter().chain(added).cloned().collect();
        if all.len() > MAX_CANDIDATES {
            (self.has_overflowed, self.is_lost) = (true, true);
            self.candidates = all.iter().take(1).cloned().collect();
        } else {
            self.candidates = all;
        }
    }
}

/// The working folder, and those that `cd -` and `popd` go back to.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::shell) struct Folders {
    pub current: Place,
    pub previous: Option<Place>,
    /// Newest first.
    stack: Option<Rc<[Place]>>,
    /// Whether the stack is as long on every route.
    is_stack_sure: bool,
    /// Set on the route where a `cd` to a folder that exists fails, which then adds no candidate to
    /// others.
    pub is_unlikely: bool,
}

impl Folders {
    pub(super) fn starting_in(folder: &str) -> Self {
        Self {
            current: Place::at(folder),
            previous: None,
            stack: None,
            is_stack_sure: true,
            is_unlikely: false,
        }
    }

    fn stack(&self) -> &[Place] {
        self.stack.as_deref().unwrap_or_default()
    }

    pub(in crate::shell) fn move_to(&mut self, place: Place) {
        self.previous = Some(std::mem::replace(&mut self.current, place));
    }

    pub(in crate::shell) fn push(&mut self, place: Place) {
        self.is_stack_sure &= self.stack().len() < MAX_STACK;
        self.stack =
            Some([place].into_iter().chain(self.stack().iter().cloned()).take(MAX_STACK).collect());
    }

    /// The top of the stack, and whether it is there on every route.
    pub(in crate::shell) fn pop(&mut self) -> Option<(Place, bool)> {
        let (top, rest) = self.stack().split_first()?;
        let top = top.clone();
        self.stack = (!rest.is_empty()).then(|| rest.into());
        Some((top, self.is_stack_sure))
    }

    /// Gives up on the order of the stack: any of its folders may now be anywhere in it, or be the
    /// current one.
    pub(in crate::shell) fn shuffle(&mut self) {
        let mut any = self.current.clone();
        self.stack().iter().for_each(|place| any.join(place));
        self.stack = Some(vec![any.clone(); self.stack().len().max(1)].into());
        self.is_stack_sure = false;
        self.move_to(any);
    }

    pub(super) fn join(&mut self, other: &Self) {
        if self.is_unlikely != other.is_unlikely {
            if self.is_unlikely {
                self.clone_from(other);
            }
            return;
        }
        self.current.join(&other.current);
        match (&mut self.previous, &other.previous) {
            (Some(own), Some(other)) => own.join(other),
            (own, other) => *own = own.as_ref().or(other.as_ref()).map(Place::lost),
        }
        self.is_stack_sure &= other.is_stack_sure && self.stack().len() == other.stack().len();
        if self.stack.as_ref().map(Rc::as_ptr) != other.stack.as_ref().map(Rc::as_ptr) {
            let mut joined = self.stack().to_vec();
            joined.iter_mut().zip(other.stack()).for_each(|(own, other)| own.join(other));
            joined.extend(other.stack().iter().skip(joined.len()).cloned());
            self.stack = Some(joined.into());
        }
    }
}
