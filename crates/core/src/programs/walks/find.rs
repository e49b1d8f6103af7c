//! Programs that list files: `find`, `fd` and `ls`.

use super::{MOST_FILTERS, Prints, Walk, none_of, test_of};
use crate::access::Usage;
use crate::programs::{Role, Words, is_listed};
use crate::tree::{FileType, Glob, Links, Regex, RegexSyntax, Test};

const ACTIONS: &str = "-print -print0 -printf -ls -delete -rm -exec -execdir -ok -okdir -fprint \
    -fprint0 -fprintf -fls";
/// These are always true, and are only there for what they set.
const SETTINGS: &str = "-maxdepth -mindepth -depth -follow -mount -xdev -noleaf -daystart -true \
    -regextype -H -L -P -E -X -d -s -x";
const MOST_NESTING: usize = 6;

/// What one part of an expression comes to.
struct Part {
    truth: Test,
    /// When one of its actions is reached.
    acts: Test,
    prunes: Test,
}

impl Part {
    fn of(truth: Test) -> Self {
        Self { truth, acts: Test::FALSE, prunes: Test::FALSE }
    }

    /// With `next` after it, which is reached when `condition` holds.
    fn then(self, condition: Test, next: Self, combine: fn([Test; 2]) -> Test) -> Self {
        Self {
            acts: Test::any([self.acts, Test::all([condition.clone(), next.acts])]),
            prunes: Test::any([self.prunes, Test::all([condition, next.prunes])]),
            truth: combine([self.truth, next.truth]),
        }
    }
}

/// Reads the expression, a word at a time. `None` is for one that is not followed.
struct Expression<'a> {
    words: &'a Words<'a>,
    position: usize,
    depth: usize,
}

impl<'a> Expression<'a> {
    fn peek(&self) -> Option<&'a str> {
        self.words.fields.get(self.position).map(|field| field.value.text.as_str())
    }

    fn take_if(&mut self, list: &str) -> bool {
        let is_next = self.peek().is_some_and(|word| is_listed(list, word));
        self.position += usize::from(is_next);
        is_next
    }

    fn either(&mut self) -> Option<Part> {
        let mut part = self.both()?;
        while self.take_if("-o -or") {
            let condition = part.truth.clone().negated();
            part = part.then(condition, self.both()?, Test::any);
        }
        Some(part)
    }

    fn both(&mut self) -> Option<Part> {
        let mut part = Part::of(Test::TRUE);
        while self.peek().is_some_and(|word| !is_listed("-o -or )", word)) {
            self.take_if("-a -and");
            let condition = part.truth.clone();
            part = part.then(condition, self.single()?, Test::all);
        }
        Some(part)
    }

    fn single(&mut self) -> Option<Part> {
        if self.take_if("! -not") {
            let part = self.single()?;
            return Some(Part { truth: part.truth.negated(), ..part });
        }
        if self.take_if("(") {
            self.depth += 1;
            let part = if self.depth > MOST_NESTING { None } else { self.either() };
            self.depth -= 1;
            return if self.take_if(")") { part } else { None };
        }
        let (name, index) = (self.peek()?, self.position);
        if !name.starts_with('-') {
            return None;
        }
        // Its values are the arguments that follow it.
        let arguments = &self.words.reading.arguments;
        self.position += 1;
        while let Some(argument) = arguments.iter().find(|it| {
            it.index == self.position
                && self.words.reading.usages.get(it.index) != Some(&Usage::Option)
        }) {
            self.position =
                argument.end.max(self.position + 1) + usize::from(argument.role == Role::Command);
        }
        let value = self.words.fields.get(index + 1).map(|field| &field.value);
        Some(match name {
            "-prune" => Part { prunes: Test::TRUE, ..Part::of(Test::TRUE) },
            _ if name.contains("print") => Part { acts: Test::TRUE, ..Part::of(Test::TRUE) },
            _ if is_listed(ACTIONS, name) => Part { acts: Test::TRUE, ..Part::of(Test::Maybe) },
            _ if is_listed(SETTINGS, name) => Part::of(Test::TRUE),
            _ => {
                Part::of(value.map_or(Test::Maybe, |it| test_of(it, |value| primary(name, value))))
            }
        })
    }
}

fn primary(name: &str, value: &str) -> Test {
    match (name, value) {
        ("-name" | "-iname", _) => Test::Name(Glob::new(value, name == "-iname")),
        ("-path" | "-wholename" | "-ipath" | "-iwholename", _) => {
            Test::Path(Glob::new(value, name.starts_with("-i")))
        }
        ("-type", "f") => Test::Is(FileType::File),
        ("-type", "d") => Test::Is(FileType::Folder),
        ("-type", "l") => Test::Is(FileType::Link),
        _ => Test::Maybe,
    }
}

pub(in crate::programs) fn find(words: &Words<'_>) -> Option<Walk> {
    let position =
        |list: &str| words.fields.iter().position(|field| is_listed(list, &field.value.text));
    let has = |list: &str| position(list).is_some();
    if has("-files0-from") {
        return None;
    }
    let mut walk = Walk::from(words.operands().cloned(), ".");
    let only_names = !has("-printf -ls -exec -execdir -ok -okdir");
    walk.prints = if only_names { Prints::Names } else { Prints::NamesAmongText };
    walk.selection.links = if has("-L -follow") { Links::All } else { Links::None };

    let start =
        words.reading.arguments.iter().rfind(|it| it.is_operand).map_or(1, |it| it.index + 1);
    if words.fields.len() > start + 2 * MOST_FILTERS
        || !words.is_understood()
        || words.reading.obscurity.is_some()
    {
        return Some(walk);
    }
    let mut expression = Expression { words, position: start, depth: 0 };
    if let Some(part) = expression.either().filter(|_| expression.peek().is_none()) {
        walk.selection.files = if part.acts == Test::FALSE { part.truth } else { part.acts };
        // Above its `-mindepth`, it tests no folder and so prunes none.
        if !has("-depth -d -delete -rm -mindepth") {
            walk.selection.folders = part.prunes.negated();
            walk.selection.may_skip_root = true;
        }
        let is_once = words.fields.iter().filter(|it| it.value.is("-maxdepth")).count() == 1;
        let depth = position("-maxdepth").filter(|_| is_once).map(|index| words.text(index + 1));
        walk.selection.max_depth = depth.and_then(|depth| depth.parse().ok());
    }
    Some(walk)
}

pub(in crate::programs) fn fd(words: &Words<'_>) -> Option<Walk> {
    let mut walk = Walk::from(words.with_roles(&[Role::Named]), "");
    walk.prints =
        if words.has("-l -x -X --format") { Prints::NamesAmongText } else { Prints::Names };
    if words.has("-L") {
        walk.selection.links = Links::All;
    }
    if !words.is_understood() {
        return Some(walk);
    }
    let selection = &mut walk.selection;
    let obeys = !words.has("-u -I --no-ignore-vcs --no-ignore-parent");
    (selection.obeys_gitignore, selection.obeys_dot_ignore) = (obeys, obeys);
    selection.skips_hidden = !words.has("-u -H");
    selection.max_depth = words.value("-d").and_then(|depth| depth.parse().ok());
    selection.folders = none_of(words.values("-E"), |it| Test::name(it));

    let by_pattern = |pattern: &str| {
        if words.has("-p") || words.has("-g") && pattern.contains('{') {
            Test::Maybe
        } else if words.has("-g") && !words.has("--regex") {
            Test::Name(Glob::new(pattern, true))
        } else {
            let syntax = if words.has("-F") { RegexSyntax::Fixed } else { RegexSyntax::Perl };
            Test::NameMatches(Regex::any_of([pattern], syntax).ignoring_case())
        }
    };
    let by_ending =
        |ending: &str| Test::Name(Glob::new(format!("*.{}", ending.trim_start_matches('.')), true));
    let by_type = |name: &str| match name {
        "f" | "file" => Test::Is(FileType::File),
        "d" | "dir" | "directory" => Test::Is(FileType::Folder),
        _ => Test::Maybe,
    };
    let any_of = |option, make: &dyn Fn(&str) -> Test| {
        if words.has(option) {
            Test::any(words.values(option).map(|it| test_of(&it, make)))
        } else {
            Test::TRUE
        }
    };
    selection.files = Test::all([
        words.operands().next().map_or(Test::TRUE, |it| test_of(it, by_pattern)),
        any_of("-e", &by_ending),
        any_of("-t", &by_type),
        selection.folders.clone(),
    ]);
    Some(walk)
}

pub(in crate::programs) fn ls(words: &Words<'_>) -> Option<Walk> {
    let mut walk = Walk::from(words.operands().cloned(), "");
    let is_plain =
        words.is_understood() && !words.has("-l -g -o -n -s -i -m -R -F -p -Q -C -x --format");
    walk.prints = if is_plain { Prints::Names } else { Prints::NamesAmongText };
    walk.selection.skips_hidden = words.is_understood() && !words.has("-a -A -f");
    if !words.has("-R") {
        walk.selection.max_depth = Some(usize::from(!words.has("-d")));
    }
    walk.leaves_folders_out = !words.has("-d");
    Some(walk)
}
