//! Compound commands.

use super::ast::{Branch, CaseArm, Command, Construct, List, Word};
use super::cursor::is_name;
use super::error::{Parsed, Problem};
use super::keywords::Keyword;
use super::parser::Parser;
use super::words::bare_text;

impl Parser<'_> {
    /// `compound = ( subshell | arithmetic-command | group | if | while | for | case | conditional
    /// ) { redirect }`
    pub(super) fn compound(&mut self) -> Parsed<Command> {
        let start = self.cursor.position();
        let kind = self.nested(Self::compound_kind)?;
        let redirects = self.trailing_redirects()?;
        Ok(Command { kind, redirects, span: self.cursor.span_from(start) })
    }

    fn compound_kind(&mut self) -> Parsed<Construct> {
        if self.cursor.at("((") {
            return self.arithmetic_command();
        }
        if self.cursor.at("(") {
            return self.subshell();
        }
        let Some((keyword, after)) =
            self.cursor.keyword().filter(|(keyword, _)| keyword.starts_compound())
        else {
            return Err(self.unexpected(Problem::Missing("a compound command")));
        };
        self.cursor = after;
        match keyword {
            Keyword::If => self.if_command(),
            Keyword::While | Keyword::Until => self.while_command(keyword == Keyword::Until),
            Keyword::For | Keyword::Select => self.for_command(keyword == Keyword::Select),
            Keyword::Case => self.case_command(),
            Keyword::OpenTest => self.conditional(),
            _ => self.list_until("}", "`}`").map(Construct::Group),
        }
    }

    pub(super) fn expect_keyword(&mut self, keyword: &str, quoted: &'static str) -> Parsed<()> {
        self.next_token();
        if self.cursor.eat_word(keyword) {
            Ok(())
        } else {
            Err(self.unexpected(Problem::Missing(quoted)))
        }
    }

    fn list_until(&mut self, keyword: &str, quoted: &'static str) -> Parsed<List> {
        let list = self.list()?;
        self.expect_keyword(keyword, quoted)?;
        Ok(list)
    }

    /// `subshell = "(" list ")"`
    pub(super) fn subshell(&mut self) -> Parsed<Construct> {
        let start = self.cursor.position();
        self.cursor.eat("(");
        let list = self.list()?;
        self.close_parenthesis("a parenthesis", start)?;
        Ok(Construct::Subshell(list))
    }

    /// `if = "if" list "then" list { "elif" list "then" list } [ "else" list ] "fi"`
    fn if_command(&mut self) -> Parsed<Construct> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.cursor.eat_word("elif") {
            branches
                .push(Branch { condition: self.list_until("then", "`then`")?, body: self.list()? });
        }
        let otherwise = if self.cursor.eat_word("else") { Some(self.list()?) } else { None };
        self.expect_keyword("fi", "`fi`")?;
        Ok(Construct::If { branches, otherwise })
    }

    /// `while = ( "while" | "until" ) list "do" list "done"`
    fn while_command(&mut self, until: bool) -> Parsed<Construct> {
        let condition = self.list_until("do", "`do`")?;
        Ok(Construct::While { until, condition, body: self.list_until("done", "`done`")? })
    }

    /// `for = ( "for" | "select" ) name [ ";" | newlines "in" { word } ( ";" | "\n" ) ] loop-body`
    /// `    | "for" for-header [ ";" ] loop-body`
    fn for_command(&mut self, select: bool) -> Parsed<Construct> {
        self.next_token();
        if !select && self.cursor.at("((") {
            let header = self.for_header()?;
            self.eat_semicolon();
            return Ok(Construct::ArithmeticFor { header, body: self.loop_body()? });
        }
        let name = self.required_word("the loop's variable")?;
        let variable = bare_text(&name).filter(|text| is_name(text));
        let variable = variable
            .ok_or(Problem::Malformed("the loop's variable").at(name.span.start))?
            .to_owned();
        let mut words = None;
        if !self.eat_semicolon() {
            if self.newlines()? == 0 && self.cursor.at_word("{") {
                return Err(self.fault(Problem::Misplaced("{")));
            }
            if self.cursor.eat_word("in") {
                words = Some(self.loop_words()?);
            }
        }
        Ok(Construct::For { select, variable, words, body: self.loop_body()? })
    }

    fn loop_words(&mut self) -> Parsed<Vec<Word>> {
        self.next_token();
        if self.cursor.at_word("esac") {
            return Err(self.fault(Problem::Ambiguous("`in esac`")));
        }
        let mut words = Vec::new();
        while !self.eat_semicolon() && !self.cursor.at("\n") {
            words.push(self.required_word("`do`")?);
        }
        Ok(words)
    }

    /// `loop-body = newlines ( "do" list "done" | "{" list "}" )`
    fn loop_body(&mut self) -> Parsed<List> {
        self.newlines()?;
        if self.cursor.eat_word("{") {
            return self.list_until("}", "`}`");
        }
        self.expect_keyword("do", "`do`")?;
        self.list_until("done", "`done`")
    }

    /// `case = "case" word newlines "in" newlines { arm ( ";;" | ";&" | ";;&" ) newlines } [ arm ]
    /// "esac"`
    fn case_command(&mut self) -> Parsed<Construct> {
        self.note_irregular();
        let subject = self.required_word("the word after `case`")?;
        self.newlines()?;
        self.expect_keyword("in", "`in`")?;
        let mut arms = Vec::new();
        loop {
            self.newlines()?;
            if self.cursor.at_word("esac") || self.cursor.peek().is_none() {
                break;
            }
            self.charge_node()?;
            arms.push(CaseArm { patterns: self.case_patterns()?, body: self.optional_list()? });
            if ![";;&", ";;", ";&"].into_iter().any(|end| self.cursor.eat(end)) {
                break;
            }
        }
        self.expect_keyword("esac", "`esac`")?;
        Ok(Construct::Case { subject, arms })
    }

    /// `arm = [ "(" ] word { "|" word } ")" list`, up to the list.
    fn case_patterns(&mut self) -> Parsed<Vec<Word>> {
        let start = self.cursor.position();
        self.cursor.eat("(");
        let mut patterns = Vec::new();
        while patterns.is_empty() || self.cursor.eat("|") {
            self.next_token();
            // Whether these close something depends on what encloses the `case`.
            if self.cursor.at_word("}") || (patterns.is_empty() && self.cursor.at_word("esac")) {
                return Err(self.fault(Problem::Ambiguous("a reserved word as a pattern")));
            }
            patterns.push(self.required_word("a pattern")?);
            self.next_token();
        }
        self.close_parenthesis("a pattern", start)?;
        Ok(patterns)
    }
}
