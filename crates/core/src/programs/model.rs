//! The terms in which the table describes a program.

use super::table::Table;

/// What a program does with one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A pattern, a message, a number: no file.
    Text,
    /// Text that it passes on, and that could end up as a file's name.
    Data,

    Read,
    Write,
    Both,
    /// A file that it runs, or takes its program from. Options after it are that program's.
    Script,
    /// A write that hides in a reading command.
    Output,
    /// The same, where no word names the file.
    UnnamedOutput,
    /// The same, for a file that is also read.
    Edit,
    /// Deleted, with all that it holds.
    Remove,
    /// The same, hidden in a reading command.
    Delete,
    /// Read, and then gone.
    Move,
    /// A file or a whole folder is put there.
    Replace,
    /// Its permissions change.
    Restrict,
    /// Where the other operands are put: the file, or a folder for them.
    Destination,
    /// The folder that it works in.
    Folder,
    /// A folder that some of its operands are relative to.
    BaseFolder,

    /// A file of unknown direction if it exists or starts like a path, and otherwise a possible
    /// one.
    Guess,
    /// The same, for a program that only reads.
    MaybeRead,
    /// Only ever a possible path.
    Mention,
    /// A git revision or path, or both as in `HEAD:file`.
    Revision,
    /// Text, or a file after `@`.
    AtFile,
    Url,
    /// A URL whose last name is also a file that is written.
    Download,
    /// An expression, unless a file has that name, as in `yq .a`.
    FileOrExpression,
    /// The same, where that file is edited.
    EditedOrExpression,
    /// `range:file`.
    Lines,
    /// What a container is given of this machine's files.
    Mount,
    /// A file that is read, unless it is `host:path`.
    Transferred,
    /// A destination, unless it is `host:path`.
    Target,
    /// `if=file` or `of=file`.
    Dd,
    Sed,
    Awk,
    /// A file that is read, unless it is `name=value`.
    AwkFile,
    /// A name that a search looks for.
    NamePattern,
    /// `find -delete`, with no test before it.
    DeleteAll,
    /// `find -name a -delete`.
    DeleteFound,

    /// This word and those after it are a command.
    Command,
    /// The same, run by a project's tool such as `uv run`, whose own rule vouches for it.
    Launched,
    /// Text for a shell.
    ShellText,
    /// This word and those after it, joined, are text for a shell.
    ShellWords,
    /// A file that a shell runs.
    ShellScript,
    /// The text of `env -S`.
    SplitText,
    /// What `xargs` replaces with a line of input.
    Placeholder,
    /// `name=value`, for the command that follows.
    Assignment,
    /// A variable that the command is not handed.
    Unset,
    ShellOption,
    /// `key=value`, where some keys hold a command.
    Setting,
    /// Such a key, with its value in the next operand.
    SettingKey,

    /// A variable that a builtin fills.
    Variable,
    /// An array that a builtin fills.
    List,
    TestedVariable,
    /// Any other word of `test`.
    Tested,
    Arithmetic,
    Alias,
    /// Text that a builtin expands again.
    Expanded,
}

impl Role {
    pub(crate) fn is_command(self) -> bool {
        matches!(self, Self::Command | Self::ShellText | Self::ShellWords | Self::SplitText)
    }

    pub(super) fn takes_the_rest(self) -> bool {
        matches!(self, Self::Command | Self::Launched | Self::ShellWords)
    }
}

/// What an option does. One option may have several effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    /// Nothing. A wrapper must list all its options.
    Flag,
    /// It takes a value, attached or as the next word.
    Takes(Role),
    /// It may take a value, but only attached.
    Attached(Role),
    TakesTwo(Role, Role),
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
    ClearsEnvironment,
    /// Given no command, the program starts a shell.
    StartsShell,
    /// The program only prints something about itself.
    Informs,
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
}

/// How much a grant covers beyond the words that lead to an entry. One that is an interpreter, or
/// whose operands are a command, is granted exactly unless it says `NextProgram`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grant {
    /// Whatever follows, as in `ls *`. If it has subcommands, that holds for each of them.
    AnyArguments,
    /// The next word names a script, a target or an action, as in `npm run dev *`.
    NextWord,
    /// The next word names a program of the project's, as in `uv run pytest *`.
    NextProgram,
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
    Find,
    Fd,
    /// askgate itself.
    Gate,
}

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
    /// Each effect, with the options that have it. Under the name `*` stand effects that it always
    /// has.
    pub(super) options: Options,
    /// The entries for the word after the global options.
    pub(super) subcommands: Option<&'static Table>,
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
        subcommands: None,
        grant: Grant::AnyArguments,
        interpreter: None,
    }
}

impl Program {
    pub(super) const fn with(self, options: Options) -> Self {
        Self { options, ..self }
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

    /// The entry for the subcommand `name`, if it has subcommands.
    pub(crate) fn subcommand(&self, name: &str) -> Option<&'static Self> {
        self.subcommands.map(|table| table.get(name).unwrap_or(table.otherwise))
    }

    pub(crate) fn lists_subcommand(&self, name: &str) -> bool {
        self.subcommands.is_some_and(|table| table.get(name).is_some())
    }

    /// Whether its operands can be another command.
    pub(crate) fn runs_operands(&self) -> bool {
        let runs =
            |role: Role| role.is_command() || matches!(role, Role::Launched | Role::ShellScript);
        self.operands.iter().copied().any(runs)
            || self.options.iter().any(|it| matches!(it, (Effect::Operands(_, to), _) if runs(*to)))
    }

    /// Whether `word`, as an option, would make it write a file, run a command or set a variable.
    pub(crate) fn is_armed_by(&self, word: &str) -> bool {
        let is_arming = |role| {
            matches!(role, Role::Output | Role::Edit | Role::Variable | Role::Setting)
                || role.is_command()
        };
        let mut arming = self.options.iter().filter(|(effect, _)| match *effect {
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
        arming.any(|(_, options)| options.split(' ').any(is_meant))
    }

    /// Whether a misread option would hide the command that it runs.
    pub(super) fn must_be_understood(&self) -> bool {
        matches!(
            self.handling,
            Handling::Wrapper | Handling::Privileged | Handling::Shell(_) | Handling::Xargs
        )
    }
}
