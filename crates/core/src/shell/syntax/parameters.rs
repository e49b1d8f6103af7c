//! `$name` and `${…}`.

use super::ast::{Modifier, Parameter, Part, Prefix};
use super::cursor::{continues_name, starts_name};
use super::enclosed::Closer;
use super::error::{Fault, Parsed, Problem};
use super::parser::Parser;
use super::words::Quoting;

const SPECIAL_NAMES: &[u8] = b"@*#?-$!";
const TRANSFORMS: &[u8] = b"AEKLPQUaku";

impl Parser<'_> {
    /// `parameter = "$" ( name | digit | special-name )`, after the `$` at `start`.
    pub(super) fn bare_parameter(&mut self, start: usize, quoting: Quoting) -> Parsed<Part> {
        let is_variable = self.cursor.peek().is_some_and(starts_name);
        let name = if is_variable {
            self.cursor.take_while(continues_name)
        } else {
            self.cursor.take_raw(1).into()
        };
        let ambiguous = if name == "$" {
            // While it looks for a closing quote or brace, bash takes the second `$` to open
            // something.
            match self.cursor.peek() {
                Some(b'(' | b'{') => !matches!(quoting, Quoting::None | Quoting::Document),
                Some(b'\'') => {
                    !matches!(quoting, Quoting::None | Quoting::Document | Quoting::Double)
                }
                _ => false,
            }
        } else {
            is_variable && quoting.drops_quotes() && self.name_goes_on_after_quotes()
        };
        if ambiguous {
            return Err(Problem::Ambiguous("this `$`").at(start));
        }
        let span = self.cursor.span_from(start);
        Ok(Part::Parameter(Box::new(Parameter {
            name,
            prefix: None,
            subscript: None,
            modifier: None,
            span,
        })))
    }

    /// Once the quotes are dropped, `"$a"b` is `$ab`.
    fn name_goes_on_after_quotes(&self) -> bool {
        let mut ahead = self.cursor;
        while ahead.eat("\"") || ahead.eat("\\") {}
        ahead.peek().is_some_and(continues_name)
    }

    /// `parameter = "${" [ "#" | "!" ] ( name subscript | digits | special-name ) [ modifier ]
    /// "}"`, after the `$`.
    pub(super) fn braced_parameter(&mut self, start: usize, quoting: Quoting) -> Parsed<Part> {
        self.cursor.advance(1);
        let prefix = self.parameter_prefix();
        let (name, subscript) = match self.cursor.peek() {
            Some(byte) if starts_name(byte) => {
                (self.cursor.take_while(continues_name), self.subscript()?)
            }
            Some(b'0'..=b'9') => (self.cursor.take_while(|byte| byte.is_ascii_digit()), None),
            Some(byte) if SPECIAL_NAMES.contains(&byte) => {
                (self.cursor.take_raw(1).to_owned(), None)
            }
            _ => return Err(self.bad_substitution(start)),
        };
        let modifier = if self.cursor.at("}") || prefix == Some(Prefix::Length) {
            None
        } else if prefix == Some(Prefix::Indirect) && (self.cursor.at("*}") || self.cursor.at("@}"))
        {
            self.cursor.take_byte();
            Some(Modifier::Names)
        } else {
            Some(self.modifier(start, quoting)?)
        };
        if subscript.as_ref().is_some_and(|subscript| subscript.parts.is_empty())
            || !self.cursor.eat("}")
        {
            return Err(self.bad_substitution(start));
        }
        let span = self.cursor.span_from(start);
        Ok(Part::Parameter(Box::new(Parameter { name, prefix, subscript, modifier, span })))
    }

    /// Takes a `#` or `!` unless it is itself the name, as in `${#}` and `${!:-x}`.
    fn parameter_prefix(&mut self) -> Option<Prefix> {
        let mut ahead = self.cursor;
        let prefix = match (ahead.take_byte()?, ahead.peek()?) {
            (b'#', next) if continues_name(next) => Prefix::Length,
            (b'#', next) if SPECIAL_NAMES.contains(&next) && ahead.peek_second() == Some(b'}') => {
                Prefix::Length
            }
            (b'!', next) if continues_name(next) || b"@*#?".contains(&next) => Prefix::Indirect,
            _ => return None,
        };
        self.cursor = ahead;
        Some(prefix)
    }

    /// `modifier = [ ":" ] ( "-" | "=" | "?" | "+" ) word | ":" arithmetic | "@" letter`
    /// `         | ( "#" | "##" | "%" | "%%" | "/" | "^" | "," | "~" ) pattern`
    fn modifier(&mut self, start: usize, quoting: Quoting) -> Parsed<Modifier> {
        let (for_word, for_pattern) = if quoting.is_quoted() {
            (Quoting::QuotedOperand, Quoting::QuotedPattern)
        } else {
            (Quoting::Operand, Quoting::Operand)
        };
        let colon = self.cursor.eat(":");
        match self.cursor.peek() {
            Some(operator @ (b'-' | b'=' | b'?' | b'+')) => {
                self.cursor.advance(1);
                let word = self.enclosed_word(for_word, Closer::Brace)?;
                Ok(Modifier::Default { operator: operator.into(), or_empty: colon, word })
            }
            Some(b'}') => Err(self.bad_substitution(start)),
            _ if colon => {
                self.enclosed_word(Quoting::Arithmetic, Closer::Brace).map(Modifier::Substring)
            }
            Some(operator @ (b'#' | b'%')) => {
                self.cursor.advance(1);
                let suffix = operator == b'%';
                let longest = self.cursor.eat(if suffix { "%" } else { "#" });
                Ok(Modifier::Trim {
                    suffix,
                    longest,
                    pattern: self.enclosed_word(for_pattern, Closer::Brace)?,
                })
            }
            Some(b'/' | b'^' | b',' | b'~') => {
                self.cursor.advance(1);
                self.enclosed_word(for_pattern, Closer::Brace).map(Modifier::Rewrite)
            }
            Some(b'@') => {
                self.cursor.advance(1);
                let letter = self.cursor.take_byte().filter(|letter| TRANSFORMS.contains(letter));
                letter
                    .map(|letter| Modifier::Transform(letter.into()))
                    .ok_or_else(|| self.bad_substitution(start))
            }
            _ => Err(self.bad_substitution(start)),
        }
    }

    fn bad_substitution(&mut self, start: usize) -> Fault {
        if self.cursor.peek().is_some() {
            Problem::Malformed("this `${…}`")
        } else {
            Problem::Unclosed("`${`")
        }
        .at(start)
    }
}
