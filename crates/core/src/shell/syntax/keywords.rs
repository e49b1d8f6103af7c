//! Reserved words. The grammar asks for one only where bash would see one.

use super::cursor::Cursor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Bang,
    Case,
    CloseBrace,
    CloseTest,
    Coproc,
    Do,
    Done,
    Elif,
    Else,
    Esac,
    Fi,
    For,
    Function,
    If,
    In,
    OpenBrace,
    OpenTest,
    Select,
    Then,
    Time,
    Until,
    While,
}

use Keyword::*;

impl Keyword {
    pub(super) fn text(self) -> &'static str {
        match self {
            Bang => "!",
            Case => "case",
            CloseBrace => "}",
            CloseTest => "]]",
            Coproc => "coproc",
            Do => "do",
            Done => "done",
            Elif => "elif",
            Else => "else",
            Esac => "esac",
            Fi => "fi",
            For => "for",
            Function => "function",
            If => "if",
            In => "in",
            OpenBrace => "{",
            OpenTest => "[[",
            Select => "select",
            Then => "then",
            Time => "time",
            Until => "until",
            While => "while",
        }
    }

    pub(super) fn ends_list(self) -> bool {
        matches!(self, CloseBrace | Do | Done | Elif | Else | Esac | Fi | Then)
    }

    pub(super) fn starts_compound(self) -> bool {
        matches!(self, Case | For | If | OpenBrace | OpenTest | Select | Until | While)
    }
}

impl Cursor<'_> {
    /// The reserved word that starts here, and the place after it.
    pub(super) fn keyword(mut self) -> Option<(Keyword, Self)> {
        let candidates: &[Keyword] = match self.peek()? {
            b'!' => &[Bang],
            b'[' => &[OpenTest],
            b']' => &[CloseTest],
            b'{' => &[OpenBrace],
            b'}' => &[CloseBrace],
            b'c' => &[Case, Coproc],
            b'd' => &[Do, Done],
            b'e' => &[Elif, Else, Esac],
            b'f' => &[Fi, For, Function],
            b'i' => &[If, In],
            b's' => &[Select],
            b't' => &[Then, Time],
            b'u' => &[Until],
            b'w' => &[While],
            _ => return None,
        };
        let keyword = candidates.iter().find(|keyword| self.eat_word(keyword.text()))?;
        Some((*keyword, self))
    }

    pub(super) fn at_compound(self) -> bool {
        self.at("(") || self.keyword().is_some_and(|(keyword, _)| keyword.starts_compound())
    }
}
