//! `find`, whose words after the folders are an expression and not options.

use super::reading::{Given, HIDDEN_BY_WORD, Reading};
use super::{Role, is_listed};
use crate::access::Usage;
use crate::kind::sets::{DISCARD, NONE, RUN};
use crate::value::{Field, Uncertainty, Value};

const NAME_TESTS: &str = "-name -iname -path -ipath -wholename -iwholename";
const TAKES_TEXT: &str = "-regex -iregex -lname -ilname -size -perm -user -group -uid -gid -inum \
    -links -fstype -atime -amin -ctime -cmin -mtime -mmin -Btime -Bmin -used -context -flags -type \
    -xtype -maxdepth -mindepth -printf -regextype -D";
const TAKES_FILE: &str = "-newer -anewer -cnewer -mnewer -Bnewer -samefile";
const TAKES_NOTHING: &str = "( ) ! , -a -and -o -or -not -true -false -print -print0 -ls -prune \
    -quit -depth -follow -mount -xdev -noleaf -daystart -readable -writable -executable -nouser \
    -nogroup -ignore_readdir_race -noignore_readdir_race -warn -nowarn -help --help -version \
    --version";
const WRITES_FILE: &str = "-fprint -fprint0 -fls -fprintf";
const EXECUTES: &str = "-exec -execdir -ok -okdir";

pub(super) fn read(reading: &mut Reading, fields: &[Field]) {
    let word_at = |index: usize| fields.get(index).map(|field| &field.value);
    let is_at =
        |index: usize, list: &str| word_at(index).is_some_and(|word| is_listed(list, &word.text));
    let (mut is_in_expression, mut is_filtered) = (false, false);
    while let Some(word) = word_at(reading.usages.len()) {
        let (index, text) = (reading.usages.len(), word.text.as_str());
        let is_leading_option =
            is_listed("-H -L -P -E -X -d -s -x -f -D --", text) || text.starts_with("-O");
        if !is_in_expression && !text.starts_with('-') && !is_listed("( ) ! ,", text) {
            reading.take(Usage::Operand, Role::Named, true);
            continue;
        }
        is_in_expression |= !is_leading_option;
        obscure_if(reading, word, true);
        reading.usages.push(if text.starts_with('-') { Usage::Option } else { Usage::Value });
        let value = match text {
            // Claude Code's `find` is bfs, which has `-rm`.
            "-delete" | "-rm" => {
                let (names, value) = ("-delete|-rm", None);
                reading.options.push(Given { names, index, value, adds: DISCARD, only: NONE });
                reading.usages.pop();
                let role = if is_filtered { Role::DeleteFound } else { Role::DeleteAll };
                reading.take(Usage::Option, role, false);
                None
            }
            _ if is_listed(EXECUTES, text) => {
                // `-ok` waits for the terminal.
                let (names, adds) = ("", RUN.when(text.starts_with("-ok")));
                reading.options.push(Given { names, index, value: None, adds, only: NONE });
                let is_end =
                    |&end: &usize| is_at(end, ";") || is_at(end, "+") && is_at(end - 1, "{}");
                let end = (index + 1..fields.len()).find(is_end);
                reading.take_until(end.unwrap_or(fields.len()), Role::Command);
                reading.usages.extend(end.map(|_| Usage::Value));
                None
            }
            _ if is_listed(NAME_TESTS, text) => {
                let is_excluded = is_at(index - 1, "! -not") || is_at(index + 2, "-prune");
                is_filtered |= !is_excluded;
                Some(if is_excluded { Role::Text } else { Role::NamePattern })
            }
            "-empty" => {
                is_filtered = true;
                None
            }
            "-files0-from" => Some(Role::NameList),
            _ if is_listed(TAKES_FILE, text) => Some(Role::Named),
            _ if is_listed(WRITES_FILE, text) => Some(Role::Output),
            _ if is_listed(TAKES_TEXT, text) || text.starts_with("-newer") => Some(Role::Text),
            _ => {
                reading.is_understood &= is_leading_option || is_listed(TAKES_NOTHING, text);
                None
            }
        };
        for role in value.into_iter().chain((text == "-fprintf").then_some(Role::Text)) {
            if let Some(word) = word_at(reading.usages.len()) {
                obscure_if(reading, word, word.splits());
                reading.take(Usage::Value, role, false);
            }
        }
    }
}

/// An unknown part of the expression could be `-exec` or `-delete`.
fn obscure_if(reading: &mut Reading, word: &Value, could_be_action: bool) {
    if could_be_action && word.uncertainty >= Uncertainty::Any {
        reading.obscurity = Some(HIDDEN_BY_WORD);
    }
}
