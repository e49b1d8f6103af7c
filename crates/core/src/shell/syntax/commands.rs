//! Lists, pipelines, functions and coprocesses.

use std::rc::Rc;

use super::ast::{AndOr, Command, Connector, Construct, List, Pipeline, Word};
use super::error::{Parsed, Problem};
use super::keywords::Keyword;
use super::parser::Parser;
use super::words::bare_text;

impl Parser<'_> {
    /// `script = list END`. After a fault, `list` holds what was complete.
    pub(super) fn script(&mut self, list: &mut List) -> Parsed<()> {
        let outcome = self.list_into(list).and_then(|()| match self.next_token() {
            None => Ok(()),
            Some(_) => Err(self.unexpected(Problem::Missing("`;` or a newline"))),
        });
        self.abandon_here_documents();
        outcome
    }

    /// `list = newlines { and-or ( ";" | "&" | "\n" ) newlines } [ and-or ]`
    fn list_into(&mut self, list: &mut List) -> Parsed<()> {
        let mut semicolon = false;
        loop {
            self.newlines()?;
            let ended = match self.cursor.peek() {
                None | Some(b')' | b';') => true,
                Some(_) => self.cursor.keyword().is_some_and(|(keyword, _)| keyword.ends_list()),
            };
            if ended {
                return Ok(());
            }
            // Bash 5.2 prints a substitution and parses it again, and some releases lose this `;`
            // on the way.
            if semicolon && self.after_document {
                return Err(
                    self.fault(Problem::Ambiguous("a `;` after a here-document in a substitution"))
                );
            }
            let mut and_or = self.and_or()?;
            and_or.background = self.cursor.eat("&");
            semicolon = !and_or.background && self.eat_semicolon();
            let separated = and_or.background || semicolon || self.cursor.at("\n");
            list.push(and_or);
            if !separated {
                return Ok(());
            }
        }
    }

    pub(super) fn optional_list(&mut self) -> Parsed<List> {
        let mut list = List::with_capacity(1);
        self.list_into(&mut list)?;
        Ok(list)
    }

    pub(super) fn list(&mut self) -> Parsed<List> {
        let list = self.optional_list()?;
        if list.is_empty() { Err(self.unexpected(Problem::Missing("a command"))) } else { Ok(list) }
    }

    /// Whether a `;` is next that does not start `;;` or `;&`.
    fn at_semicolon(&mut self) -> bool {
        self.next_token() == Some(b';') && !matches!(self.cursor.peek_second(), Some(b';' | b'&'))
    }

    pub(super) fn eat_semicolon(&mut self) -> bool {
        self.at_semicolon() && self.cursor.eat(";")
    }

    /// `and-or = pipeline { ( "&&" | "||" ) newlines pipeline }`
    fn and_or(&mut self) -> Parsed<AndOr> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            let connector = match self.next_token() {
                Some(b'&') if self.cursor.eat("&&") => Connector::And,
                Some(b'|') if self.cursor.eat("||") => Connector::Or,
                _ => return Ok(AndOr { first, rest, background: false }),
            };
            self.newlines()?;
            rest.push((connector, self.pipeline()?));
        }
    }

    /// `pipeline = { prefix } command { ( "|" | "|&" ) newlines command } | prefix { prefix }`
    fn pipeline(&mut self) -> Parsed<Pipeline> {
        self.charge_node()?;
        let start = self.cursor.position();
        let (negated, time) = self.pipeline_prefixes()?;
        let prefixed = self.cursor.position() > start;
        let mut commands = Vec::with_capacity(1);
        if !(prefixed && (self.at_semicolon() || matches!(self.cursor.peek(), None | Some(b'\n'))))
        {
            commands.push(self.command()?);
            while self.eat_pipe()? {
                commands.push(self.command()?);
            }
        }
        // Bash prints a substitution and parses it again, which turns `time >f -p x` into
        // `time -p x >f`.
        if let Some(time) = time
            && let Some(Command { kind: Construct::Simple { words, .. }, .. }) = commands.first()
            && matches!(words.first().and_then(bare_text), Some("-p" | "--"))
        {
            return Err(Problem::Ambiguous("an option of `time`").at(time));
        }
        Ok(Pipeline { negated, timed: time.map(|start| self.cursor.span_from(start)), commands })
    }

    /// `prefix = "!" | "time" [ "-p" ] [ "--" ]`. Gives whether they negate, and where `time`
    /// starts.
    fn pipeline_prefixes(&mut self) -> Parsed<(bool, Option<usize>)> {
        let (mut negated, mut time) = (false, None);
        loop {
            let start = self.cursor.position();
            match self.cursor.peek() {
                Some(b'!') if self.cursor.at("!(") => {
                    return Err(self.fault(Problem::Ambiguous("`!(`")));
                }
                Some(b'!') if self.cursor.eat_word("!") => negated = !negated,
                Some(b't') if self.cursor.eat_word("time") => {
                    time.get_or_insert(start);
                    for option in ["-p", "--"] {
                        self.next_token();
                        self.cursor.eat_word(option);
                    }
                }
                _ => return Ok((negated, time)),
            }
            self.next_token();
        }
    }

    fn eat_pipe(&mut self) -> Parsed<bool> {
        if self.next_token() != Some(b'|') || self.cursor.at("||") {
            return Ok(false);
        }
        self.cursor.advance(1);
        let with_errors = self.cursor.eat("&");
        // After a pipe `time` is a program, but bash remembers the pipe only so far back.
        if self.newlines()? > usize::from(!with_errors) && self.cursor.at_word("time") {
            return Err(self.fault(Problem::Misplaced("time")));
        }
        Ok(true)
    }

    /// `command = compound | function | coproc | simple`
    fn command(&mut self) -> Parsed<Command> {
        self.charge_node()?;
        let start = self.cursor.position();
        match self.cursor.keyword() {
            None if self.cursor.at("(") => self.compound(),
            None | Some((Keyword::Time, _)) => self.simple_or_function(),
            Some((Keyword::Function, after)) => {
                self.cursor = after;
                self.keyword_function(start)
            }
            Some((Keyword::Coproc, after)) => {
                self.cursor = after;
                self.coproc(start)
            }
            Some(_) => self.compound(),
        }
    }

    /// `function = word "(" ")" newlines compound`
    fn simple_or_function(&mut self) -> Parsed<Command> {
        let command = self.simple()?;
        if self.cursor.peek() != Some(b'(') {
            return Ok(command);
        }
        if let Construct::Simple { assignments, words } = &command.kind
            && let ([], [name], []) =
                (assignments.as_slice(), words.as_slice(), command.redirects.as_slice())
            && self.eat_empty_parentheses()
        {
            return self.function_body(name, command.span.start);
        }
        Err(self.fault(Problem::Misplaced("(")))
    }

    /// `function = "function" word [ "(" ")" ] newlines compound`
    fn keyword_function(&mut self, start: usize) -> Parsed<Command> {
        let name = self.required_word("the function's name")?;
        self.eat_empty_parentheses();
        self.function_body(&name, start)
    }

    fn eat_empty_parentheses(&mut self) -> bool {
        self.next_token();
        let mut ahead = self.cursor;
        let opened = ahead.eat("(");
        ahead.skip_blanks();
        let found = opened && ahead.eat(")");
        if found {
            self.cursor = ahead;
        }
        found
    }

    fn function_body(&mut self, name: &Word, start: usize) -> Parsed<Command> {
        // With extglob on, `name@()` is a pattern.
        let plain = |text: &&str| {
            !text.contains(['$', '=', '[']) && !text.ends_with(['?', '*', '+', '@', '!'])
        };
        let name = bare_text(name)
            .filter(plain)
            .ok_or(Problem::Malformed("the function's name").at(name.span.start))?;
        self.newlines()?;
        let kind = Construct::Function { name: name.to_owned(), body: Rc::new(self.compound()?) };
        Ok(Command { kind, redirects: Vec::new(), span: self.cursor.span_from(start) })
    }

    /// `coproc = "coproc" ( [ word ] compound | simple )`
    fn coproc(&mut self, start: usize) -> Parsed<Command> {
        self.next_token();
        let name = self.coproc_name()?;
        let body = if self.cursor.at_compound() {
            self.compound()
        } else if self.in_substitution {
            // Bash 5.2 prints it as `coproc COPROC …`, and runs that.
            Err(Problem::Ambiguous("`coproc` in a substitution").at(start))
        } else {
            self.simple()
        }?;
        let kind = Construct::Coproc { name, body: Box::new(body) };
        Ok(Command { kind, redirects: Vec::new(), span: self.cursor.span_from(start) })
    }

    fn coproc_name(&mut self) -> Parsed<Option<Word>> {
        if self.cursor.at_compound() || self.cursor.at_assignment() || !self.cursor.in_word() {
            return Ok(None);
        }
        self.refuse_keyword()?;
        let before = self.cursor;
        let word = self.word()?;
        if self.descriptor(&word)?.is_none() {
            self.next_token();
            if self.cursor.at_compound() {
                return Ok(Some(word));
            }
            // Bash reads the second word as if it, too, started a command.
            self.refuse_keyword()?;
            if self.cursor.at_assignment() {
                return Err(
                    self.fault(Problem::Ambiguous("an assignment after `coproc` and a word"))
                );
            }
        }
        self.rewind(before)?;
        Ok(None)
    }

    fn refuse_keyword(&self) -> Parsed<()> {
        match self.cursor.keyword() {
            None | Some((Keyword::Time, _)) => Ok(()),
            Some((keyword, _)) => Err(self.fault(Problem::Misplaced(keyword.text()))),
        }
    }
}
