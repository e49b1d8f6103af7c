//! The terms in which the table describes a program.

use super::table::Table;
use super::{Change, Role, Walk, Words, each_name};
use crate::Kinds;
use crate::kind::sets::{NONE, RUN};
use crate::text::split_at_ascii;

/// What an option does. One option may have several effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    /// Nothing. A wrapper, and a program that only reads, must list all their options.
    Flag,
    /// It takes a value, attached or as the next word.
    Takes(Role),
    /// It may take a value, but only attached.
    Attached(Role),
    TakesTwo(Role, Role),
    /// It takes the next word if that is a number. This is for an option that takes one in GNU's
    /// program and none in BSD's, or the other way round.
    TakesNumber,
    /// The same, if the next word is empty.
    TakesEmpty,
    /// The command has these kinds too.
    Adds(Kinds),
    /// The command has this kind in place of what it would change, as in a dry run.
    Only(Kinds),
    /// It stands for these options together.
    Implies(&'static str),
    /// The words after it, up to a `;`, are a command.
    Executes,
    /// Operands in the first role have the second instead.
    Operands(Role, Role),
    /// The same for the values of options.
    Values(Role, Role),
    /// The words after it and its value belong to something else.
    EndsOptions,
    /// For `--`: the words after it go to a program that has these options too.
    KeepsOptions,
    /// Before a subcommand, it changes nothing that a rule would care about.
    Harmless,
    /// It runs something in a way that is not followed.
    Obscures,
    /// It makes a reading command write files that no word names.
    WritesUnnamed,
    /// It makes the program read the files whose names arrive on its input.
    ReadsNames,
    ClearsEnvironment,
    /// Given no command, the program starts a shell.
    StartsShell,
}

/// How options are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    /// `-abc`, `-ovalue`, `--long=value`, and anywhere before `--`.
    Getopt,
    /// As `Getopt`, but only before the first operand.
    Leading,
    /// `-name`, as Go's tools have them.
    SingleDash,
    /// As `Leading`, with `+` too, and a value is always the next word.
    Shell,
    /// As `Getopt`, but a value is always the next word.
    Detached,
    /// As `Getopt`, and the first word may be letters with no dash.
    Tar,
    /// Every word is an operand.
    None,
}

/// The language that a shell reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    #[default]
    Bash,
    /// Bash or a plain POSIX shell.
    Posix,
    Zsh,
}

/// How much a grant covers beyond the words that lead to an entry. One that is an interpreter, or
/// whose operands are a command, is granted exactly unless it says `NextProgram` or
/// `BySubcommand`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grant {
    /// Whatever follows, as in `ls *`. If it has subcommands, that holds for each of them.
    AnyArguments,
    /// The next word names a script, a target or an action, as in `npm run dev *`.
    NextWord,
    /// The next word names a program of the project's, as in `uv run pytest *`.
    NextProgram,
    /// It runs any code, but each subcommand that is listed is granted as its own entry says.
    BySubcommand,
    /// Only the very command, since the harm lies in its operands.
    Exact,
    /// Nothing is known, so it is taken to follow the custom of other programs.
    ByCustom,
}

/// How a program is given code to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interpreter {
    /// The options whose value is the code.
    pub code_options: &'static str,
    /// Whether its first operand is the code or names it.
    pub takes_script: bool,
}

/// What the shell analysis must do for a program, beyond reading its words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handling {
    Ordinary,
    /// Needs no allow.
    Passes,
    /// Needs no allow when it runs something.
    Wrapper,
    /// Runs something as another user.
    Privileged,
    Shell(Dialect),
    Xargs,
    Parallel,
    Find,
    Fd,
    Git,
    /// askgate itself.
    Gate,
}

/// Something that holds for a program, whatever its words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trait {
    /// It runs the project's code anyway, as a test runner does.
    RunsProject,
    /// It fetches what a URL holds.
    Downloads,
    /// Its subcommands take its own options too.
    SharesOptions,
    /// Any start of a subcommand's name that fits no other will do.
    AbbreviatesSubcommands,
    /// `--help` works after any words, so they need not be in the table.
    HelpsAnywhere,
    /// As a subcommand that is not listed, its name may be a program's, as in `yarn prisma`.
    LaunchesItsName,
    /// As a subcommand, its name is a program's, which gets the words after it unchanged.
    IsTheCommand,
    /// It can change the settings of the repository.
    ConfiguresGit,
}

/// What a program prints, where a later word could be made of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Printed {
    Unknown,
    /// Shell code that only sets up the environment.
    SetUp,
    /// Some or all of the lines of its input, unchanged.
    SameLines,
    Operands,
    /// With `--decode`, text that could have been written to hide a name.
    Decoded,
    WorkingFolder,
    /// The folder of its operand, as `dirname` has it.
    Parent,
    /// The last name of its operand.
    BaseName,
    RealPath,
    TemporaryPath,
    /// The name of a git object or ref, or the top of the checkout.
    Revision,
}

/// Each effect, with the options that have it. Spaces part the options, and `|` the names of one.
/// Under the name `*` stand effects that it always has.
pub(super) type Options = &'static [(Effect, &'static str)];

#[derive(Clone, Copy)]
pub(crate) struct Program {
    pub handling: Handling,
    /// Whether bash has it built in, so that it can change the shell.
    pub is_builtin: bool,
    pub(super) syntax: Syntax,
    /// The role of each operand in turn. The last one repeats.
    pub(super) operands: &'static [Role],
    /// The role of the final operand, if there are several.
    pub(super) last: Option<Role>,
    pub(super) options: Options,
    /// Those that it has in common with others.
    pub(super) shared_options: Options,
    /// The entries for the word after the global options.
    pub(super) subcommands: Option<&'static Table>,
    /// Each is the names of one subcommand, parted by `|`. The table lists the first.
    pub(super) aliases: &'static [&'static str],
    /// What it does, unless an option or `classify` says otherwise.
    pub(super) kinds: Kinds,
    /// Finds its kinds, where they depend on its operands or on several options.
    pub(super) classify: Option<fn(&Words<'_>) -> Kinds>,
    /// Finds the options that its other words amount to.
    pub(super) implied: Option<fn(&Words<'_>) -> &'static str>,
    /// Finds the files that it goes through without their being named.
    pub walk: Option<fn(&Words<'_>) -> Option<Walk>>,
    /// Finds what it changes beyond what the roles of its words say.
    pub changes: Option<fn(&Words<'_>) -> Vec<Change>>,
    /// The git hooks that it runs.
    pub hooks: &'static str,
    pub output: Printed,
    traits: u8,
    pub grant: Grant,
    /// Set if it runs code that it is given.
    pub interpreter: Option<Interpreter>,
}

/// A program that is not in the table.
pub(super) const UNLISTED: Program = GUESSES.granted(Grant::ByCustom);

/// One of whose operands nothing is known.
pub(super) const GUESSES: Program = takes(&[Role::Guess]);

/// A command whose words are not files.
pub(crate) const PLAIN: Program = takes(&[Role::Text]);

pub(super) const fn takes(operands: &'static [Role]) -> Program {
    Program {
        handling: Handling::Ordinary,
        is_builtin: false,
        syntax: Syntax::Getopt,
        operands,
        last: None,
        options: &[],
        shared_options: &[],
        subcommands: None,
        aliases: &[],
        kinds: RUN,
        classify: None,
        implied: None,
        walk: None,
        changes: None,
        hooks: "",
        output: Printed::Unknown,
        traits: 0,
        grant: Grant::AnyArguments,
        interpreter: None,
    }
}

impl Program {
    pub(super) const fn with(self, options: Options) -> Self {
        Self { options, ..self }
    }

    pub(super) const fn and(self, shared_options: Options) -> Self {
        Self { shared_options, ..self }
    }

    pub(super) const fn is(self, kinds: Kinds) -> Self {
        Self { kinds, classify: None, ..self }
    }

    pub(super) const fn by(self, classify: fn(&Words<'_>) -> Kinds) -> Self {
        Self { classify: Some(classify), ..self }
    }

    pub(super) const fn implying(self, implied: fn(&Words<'_>) -> &'static str) -> Self {
        Self { implied: Some(implied), ..self }
    }

    pub(super) const fn walking(self, walk: fn(&Words<'_>) -> Option<Walk>) -> Self {
        Self { walk: Some(walk), ..self }
    }

    pub(super) const fn changing(self, changes: fn(&Words<'_>) -> Vec<Change>) -> Self {
        Self { changes: Some(changes), ..self }
    }

    pub(super) const fn printing(self, output: Printed) -> Self {
        Self { output, ..self }
    }

    pub(super) const fn hooked(self, hooks: &'static str) -> Self {
        Self { hooks, ..self }
    }

    pub(super) const fn aliased(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub(super) const fn that(self, added: Trait) -> Self {
        Self { traits: self.traits | 1 << added as u8, ..self }
    }

    pub(crate) const fn has(&self, wanted: Trait) -> bool {
        self.traits & 1 << wanted as u8 != 0
    }

    pub(super) const fn taking(self, operands: &'static [Role]) -> Self {
        Self { operands, ..self }
    }

    pub(super) const fn ending_in(self, last: Role) -> Self {
        Self { last: Some(last), ..self }
    }

    pub(super) const fn written(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    pub(super) const fn handled_as(self, handling: Handling) -> Self {
        Self { handling, ..self }
    }

    pub(super) const fn built_in(self) -> Self {
        Self { is_builtin: true, syntax: Syntax::Leading, ..self }
    }

    pub(super) const fn then(self, subcommands: &'static Table) -> Self {
        Self { subcommands: Some(subcommands), ..self }
    }

    pub(super) const fn granted(self, grant: Grant) -> Self {
        Self { grant, ..self }
    }

    /// It runs the script that its first operand names, or the value of one of `code_options`.
    pub(super) const fn interpreting(self, code_options: &'static str) -> Self {
        Self { interpreter: Some(Interpreter { code_options, takes_script: true }), ..self }
    }

    /// It runs what it reads, and its first operand is a subcommand, a host or a database.
    pub(super) const fn interactive(self) -> Self {
        Self { interpreter: Some(Interpreter { code_options: "", takes_script: false }), ..self }
    }

    /// Whether the table has anything to say about it.
    pub(crate) fn is_listed(&self) -> bool {
        self.grant != Grant::ByCustom
    }

    /// The entry for the subcommand `name`, if it has subcommands.
    pub(crate) fn subcommand(&self, name: &str) -> Option<&'static Self> {
        self.subcommands.map(|table| table.get(self.main_name(name)).unwrap_or(table.otherwise))
    }

    /// This entry as a subcommand of `parent`, with what it inherits.
    pub(super) fn below(mut self, parent: &Self) -> Self {
        self.handling = parent.handling;
        if parent.has(Trait::SharesOptions) && self.shared_options.is_empty() {
            self = self.and(parent.shared_options).that(Trait::SharesOptions);
        }
        if parent.has(Trait::HelpsAnywhere) {
            self = self.that(Trait::HelpsAnywhere);
        }
        self
    }

    pub(crate) fn lists_subcommand(&self, name: &str) -> bool {
        self.subcommands.is_some_and(|table| table.get(self.main_name(name)).is_some())
    }

    /// The name under which the table lists the subcommand `name`.
    pub(super) fn main_name<'a>(&self, name: &'a str) -> &'a str {
        let Some(table) = self.subcommands else { return name };
        let is_bar = |byte: &u8| *byte == b'|';
        if let Some(names) =
            self.aliases.iter().find(|it| split_at_ascii(it, is_bar).any(|it| it == name))
        {
            return split_at_ascii(names, is_bar).next().unwrap_or(name);
        }
        if self.has(Trait::AbbreviatesSubcommands) && table.get(name).is_none() {
            let mut longer = table.names.iter().filter(|it| it.starts_with(name));
            if let (Some(only), None) = (longer.next(), longer.next()) {
                return only;
            }
        }
        name
    }

    pub(super) fn all_options(
        &self,
    ) -> impl Iterator<Item = &'static (Effect, &'static str)> + use<> {
        self.options.iter().chain(self.shared_options)
    }

    /// The kinds that some option would add.
    pub(super) fn kinds_of_options(&self) -> Kinds {
        let added = |(effect, _): &(Effect, _)| match effect {
            Effect::Adds(kinds) => *kinds,
            _ => NONE,
        };
        self.all_options().map(added).fold(NONE, Kinds::and)
    }

    /// Whether it can be given code in one of its words.
    pub(crate) fn takes_code(&self) -> bool {
        self.all_options().any(|(effect, _)| *effect == Effect::Takes(Role::Code))
    }

    /// Whether its operands can be another command.
    pub(crate) fn runs_operands(&self) -> bool {
        let runs =
            |role: Role| role.is_command() || matches!(role, Role::Launched | Role::ShellScript);
        self.operands.iter().copied().any(runs)
            || self.all_options().any(|it| matches!(it, (Effect::Operands(_, to), _) if runs(*to)))
    }

    /// Whether `word`, as an option, would make it write a file, run a command or set a variable.
    pub(crate) fn is_armed_by(&self, word: &str) -> bool {
        let is_arming = |role| {
            matches!(role, Role::Output | Role::Edit | Role::Variable | Role::Setting)
                || role.is_command()
        };
        let mut arming = self.all_options().filter(|(effect, _)| match *effect {
            Effect::Takes(role) | Effect::Attached(role) | Effect::Operands(_, role) => {
                is_arming(role)
            }
            other => matches!(other, Effect::Executes | Effect::Obscures | Effect::WritesUnnamed),
        });
        let is_meant = |option: &str| match (word.strip_prefix('-'), option.strip_prefix('-')) {
            (Some(letters), Some(letter)) if letter.len() == 1 => {
                !letters.starts_with('-') && letters.contains(letter)
            }
            _ => word.len() > 3 && option.starts_with(word),
        };
        arming.any(|(_, options)| each_name(options).any(is_meant))
    }

    /// Whether a misread option would hide the command that it runs.
    pub(super) fn must_be_understood(&self) -> bool {
        matches!(
            self.handling,
            Handling::Wrapper
                | Handling::Privileged
                | Handling::Shell(_)
                | Handling::Xargs
                | Handling::Parallel
        )
    }
}
