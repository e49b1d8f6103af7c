//! The syntax tree. Spans index the text that was parsed.
//!
//! Bash parses the inside of backticks and of a here-document only when it expands them, so both
//! are kept as text.

use std::cell::OnceCell;
use std::rc::Rc;

use smallvec::SmallVec;

use crate::Span;

/// Commands separated by `;`, `&` or newlines.
pub(crate) type List = Vec<AndOr>;

#[derive(Debug)]
pub(crate) struct AndOr {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Connector {
    And,
    Or,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub negated: bool,
    /// From the `time` keyword to the end of the pipeline.
    pub timed: Option<Span>,
    /// Empty after a lone `!` or `time`.
    pub commands: Vec<Command>,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub kind: Construct,
    pub redirects: Vec<Redirect>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Construct {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Subshell(List),
    Group(List),
    If {
        branches: Vec<Branch>,
        otherwise: Option<List>,
    },
    While {
        until: bool,
        condition: List,
        body: List,
    },
    /// `words` is `None` without `in`.
    For {
        select: bool,
        variable: String,
        words: Option<Vec<Word>>,
        body: List,
    },
    /// `header` is all that stands between `((` and `))`, read as [`Part::Arithmetic`] is.
    ArithmeticFor {
        header: Word,
        body: List,
    },
    Case {
        subject: Word,
        arms: Vec<CaseArm>,
    },
    /// `(( … ))`, read as [`Part::Arithmetic`] is.
    Arithmetic(Word),
    /// The tests of `[[ … ]]`, in order, without what connects them.
    Conditional(Vec<Test>),
    /// Redirects that follow the definition are on `body`.
    Function {
        name: String,
        body: Rc<Command>,
    },
    Coproc {
        name: Option<Word>,
        body: Box<Command>,
    },
}

#[derive(Debug)]
pub(crate) struct Branch {
    pub condition: List,
    pub body: List,
}

#[derive(Debug)]
pub(crate) struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: List,
}

#[derive(Debug)]
pub(crate) enum Test {
    NotEmpty(Word),
    Unary { operator: String, operand: Word },
    Binary { left: Word, operator: String, right: Word },
}

/// `name=value`, `name+=value` or `name[subscript]=value` before a command's first word.
#[derive(Debug)]
pub(crate) struct Assignment {
    pub name: String,
    /// Read as [`Part::Arithmetic`] is.
    pub subscript: Option<Word>,
    pub append: bool,
    pub value: Word,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Redirect {
    pub descriptor: Option<Descriptor>,
    pub kind: RedirectKind,
    pub span: Span,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Descriptor {
    Number(u32),
    /// The text inside the braces of `{name}>file`.
    Variable(String),
}

#[derive(Debug)]
pub(crate) enum RedirectKind {
    /// `<`
    Read(Word),
    /// `>`, `>>`, `>|`, `&>` and `&>>`
    Write(Word),
    /// `<>`
    ReadWrite(Word),
    /// `<&`
    DuplicateInput(Word),
    /// `>&`, which writes a file when the word is no descriptor.
    DuplicateOutput(Word),
    /// `<<<`
    HereString(Word),
    /// The body is set once the parser has passed it. Leading tabs (`<<-`) and, if it `expands`,
    /// line continuations are already gone.
    HereDocument { expands: bool, body: Rc<OnceCell<String>> },
}

#[derive(Debug)]
pub(crate) struct Word {
    /// Most words have one.
    pub parts: SmallVec<[Part; 1]>,
    pub span: Span,
}

/// Neighbouring text of one kind is one part, and line continuations are gone.
#[derive(Debug)]
pub(crate) enum Part {
    /// Unquoted text, in which braces, `~` and globs are live.
    Bare(String),
    /// Text in single quotes, in `$'…'` (decoded, and cut at a NUL), after a backslash, or inside
    /// double quotes.
    Quoted(String),
    /// `$'…'` that decodes to something other than UTF-8.
    Bytes(Span),
    /// `"…"` and `$"…"`.
    DoubleQuoted(Vec<Part>),
    Parameter(Box<Parameter>),
    /// `$( … )`
    Substitution {
        body: List,
        span: Span,
    },
    /// The text that bash would parse, its escapes removed.
    Backticks {
        text: String,
        span: Span,
    },
    /// `<( … )` and `>( … )`
    Process {
        body: List,
        output: bool,
    },
    /// `$(( … ))` and `$[ … ]`. The inside is read as in double quotes, so a single quote hides
    /// nothing.
    Arithmetic {
        expression: Box<Word>,
        span: Span,
    },
    /// The `( … )` of `name=( … )`, in an assignment or in an operand of `declare` and its kin. An
    /// element `[subscript]=value` is one word that starts with a bare `[`.
    Array(Vec<Word>),
}

/// `$name` or `${…}`.
#[derive(Debug)]
pub(crate) struct Parameter {
    /// A variable, a number, or one of `@*#?-$!`.
    pub name: String,
    pub prefix: Option<Prefix>,
    /// Read as [`Part::Arithmetic`] is.
    pub subscript: Option<Word>,
    pub modifier: Option<Modifier>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prefix {
    /// `${#name}`
    Length,
    /// `${!name}`, `${!name[@]}` and `${!name*}`
    Indirect,
}

#[derive(Debug)]
pub(crate) enum Modifier {
    /// `operator` is one of `-=?+`; `or_empty` is the colon before it.
    Default { operator: char, or_empty: bool, word: Word },
    /// All that follows the colon of `${name:offset:length}`, read as [`Part::Arithmetic`] is.
    Substring(Word),
    /// `#`, `##`, `%` and `%%`
    Trim { suffix: bool, longest: bool, pattern: Word },
    /// All that follows the first `/`, `^`, `,` or `~`.
    Rewrite(Word),
    /// `${name@P}`
    Transform(char),
    /// The `*` or `@` of `${!prefix*}`.
    Names,
}
