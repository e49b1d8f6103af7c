//! Finds the kinds of the text that a database's client is given.

use super::is_listed;
use crate::Kinds;
use crate::kind::sets::*;
use crate::value::{Value, continues_name};

const QUERIES: &str = "select with show explain describe desc values table summarize from";
/// The words that make a query change something.
const CHANGES: &str = "insert update delete merge into create drop alter truncate copy outfile";
/// What may come before a `(` in a query. Any other function could write a file or end a session.
const PURE: &str = "select from where and or not in on as by over using join exists values any all \
    when then else case filter having union with like between is distinct lateral limit explain \
    count sum avg min max total abs round floor ceil length lower upper substr substring trim \
    replace instr coalesce nullif ifnull iif if cast concat concat_ws left right date time datetime \
    strftime julianday unixepoch now extract date_trunc date_part to_char to_timestamp hex typeof \
    printf format group_concat string_agg array_agg json_extract json_array_length json_each \
    json_agg json_object row_number rank dense_rank lag lead version database current_database \
    pg_size_pretty pg_database_size pg_relation_size pg_total_relation_size varchar numeric decimal";
const READING_PRAGMAS: &str = "table_info table_xinfo table_list index_list index_info \
    foreign_key_list database_list integrity_check quick_check foreign_key_check";
const READING_COMMANDS: &str = ".tables .schema .fullschema .indexes .indices .databases .dbinfo \
    .headers .header .mode .width .dump \\d \\d+ \\dt \\dt+ \\di \\dv \\dn \\du \\df \\dx \\l \\l+ \\x";

/// `change` is the kind of a statement that changes data, and `loss` of one that loses it.
pub(super) fn sql_kinds(text: &Value, change: Kinds, loss: Kinds) -> Kinds {
    let lower = text.text.to_lowercase();
    // Clients differ on these, so they could hide where a string ends.
    let is_plain = text.unknown.is_none()
        && !lower.contains(['$', '#'])
        && !lower.contains("/*")
        && !lower.contains("--");
    let code: String = lower.split('\'').step_by(2).collect::<Vec<_>>().join(" ");
    let mut kinds = RUN.when(!is_plain || lower.contains("\\'") || has_quote_in_name(&lower));
    for statement in code.split(';').map(str::trim).filter(|it| !it.is_empty()) {
        kinds |= statement_kinds(statement, change, loss);
    }
    if kinds.is_empty() { RUN } else { kinds }
}

fn has_quote_in_name(text: &str) -> bool {
    let mut names = text.split('"').skip(1).step_by(2).chain(text.split('`').skip(1).step_by(2));
    names.any(|name| name.matches('\'').count() % 2 == 1)
}

fn statement_kinds(statement: &str, change: Kinds, loss: Kinds) -> Kinds {
    if statement.starts_with(['.', '\\']) {
        let is_reading = |line: &str| {
            let mut words = line.split_whitespace();
            words.next().is_some_and(|command| is_listed(READING_COMMANDS, command))
                && words.all(|word| !word.contains(['\\', '`', '|']))
        };
        return if statement.lines().all(is_reading) { CLOUD_READ } else { RUN };
    }
    let words: Vec<&str> =
        statement.split(|c| !continues_name(c)).filter(|it| !it.is_empty()).collect();
    let has = |list: &str| words.iter().any(|word| is_listed(list, word));
    let calls_only_pure = || {
        let before_brackets =
            statement.rsplit_once('(').map_or("", |(before, _)| before).split('(');
        let mut called = before_brackets
            .filter_map(|it| it.trim_end().rsplit(|c| !continues_name(c) && c != '"').next());
        called.all(|name| name.is_empty() || is_listed(PURE, name))
    };
    match words.as_slice() {
        ["drop" | "truncate", ..] => loss,
        ["alter", ..] if has("drop") => loss,
        ["delete" | "update", ..] if !has("where") => loss,
        _ if statement.contains('\\') => RUN,
        ["pragma", name, ..] if is_listed(READING_PRAGMAS, name) => CLOUD_READ,
        ["show", "create", ..] => CLOUD_READ,
        [first, ..] if is_listed(QUERIES, first) && !has(CHANGES) && calls_only_pure() => {
            CLOUD_READ
        }
        _ => change,
    }
}
