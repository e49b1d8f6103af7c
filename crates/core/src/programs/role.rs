//! What a program does with one of its words.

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
    /// A file that it lists or tests, and shows nothing of.
    Named,
    /// The same, for a word that may not be a file.
    MaybeNamed,
    /// A file that it reads only to count or sum it.
    Counted,
    /// A file that it uses without showing it, such as a key or an environment file.
    Credential,
    /// A file with the names of files that it reads, or `-` for its input.
    NameList,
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
    /// The same for `rm -r`, which loses work unless the folder is a disposable one.
    RemoveTree,
    /// The same, hidden in a reading command.
    Delete,
    /// Read, and then gone.
    Move,
    /// What a link leads to, which can then be read and written under the link's name.
    Linked,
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
    Jq,
    /// Code for an interpreter or a database, whose strings may name files.
    Code,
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

    /// Whether the file is changed.
    pub(crate) fn writes(self) -> bool {
        use Role::*;
        self.hides_a_write()
            || matches!(self, Write | Both | Remove | RemoveTree | Move | Replace | Restrict)
            || matches!(self, Destination | Linked)
    }

    /// Whether it is a write that is judged on the `write` surface too.
    pub(crate) fn hides_a_write(self) -> bool {
        matches!(self, Self::Output | Self::UnnamedOutput | Self::Edit)
    }

    pub(super) fn takes_the_rest(self) -> bool {
        matches!(self, Self::Command | Self::Launched | Self::ShellWords)
    }
}
