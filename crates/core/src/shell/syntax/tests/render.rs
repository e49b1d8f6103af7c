//! Writes a tree as one line. Quoted text is in `‹›`, and a simple command is in `[]`.

use crate::shell::syntax::ast::*;

fn join<T>(items: &[T], separator: &str, render: impl Fn(&T) -> String) -> String {
    items.iter().map(render).collect::<Vec<_>>().join(separator)
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

pub(super) fn list(list: &List) -> String {
    join(list, "; ", |and_or| {
        let rest = join(&and_or.rest, "", |(connector, next)| {
            format!(" {connector:?} {}", pipeline(next))
        });
        format!("{}{rest}{}", pipeline(&and_or.first), when(and_or.background, "&"))
    })
}

fn pipeline(pipeline: &Pipeline) -> String {
    let commands = join(&pipeline.commands, "|", command);
    format!("{}{}{commands}", when(pipeline.timed.is_some(), "time"), when(pipeline.negated, "!"))
}

fn command(command: &Command) -> String {
    kind(&command.kind) + &join(&command.redirects, "", redirect)
}

fn kind(kind: &Construct) -> String {
    match kind {
        Construct::Simple { assignments, words } => {
            format!("[{}{}]", join(assignments, "", assignment), join(words, " ", word))
        }
        Construct::Subshell(body) => format!("sub({})", list(body)),
        Construct::Group(body) => format!("group({})", list(body)),
        Construct::If { branches, otherwise } => {
            let branches =
                join(branches, "", |it| format!("if({})({})", list(&it.condition), list(&it.body)));
            branches + &join(otherwise.as_slice(), "", |body| format!("else({})", list(body)))
        }
        Construct::While { until, condition, body } => {
            format!(
                "{}({})({})",
                if *until { "until" } else { "while" },
                list(condition),
                list(body)
            )
        }
        Construct::For { select, variable, words, body } => {
            let words =
                join(words.as_slice(), "", |words| format!(" in({})", join(words, " ", word)));
            format!("{} {variable}{words}({})", if *select { "select" } else { "for" }, list(body))
        }
        Construct::ArithmeticFor { header, body } => {
            format!("for({})({})", word(header), list(body))
        }
        Construct::Case { subject, arms } => {
            let arms = join(arms, "", |arm| {
                format!(" {}({})", join(&arm.patterns, "|", word), list(&arm.body))
            });
            format!("case({}){arms}", word(subject))
        }
        Construct::Arithmetic(expression) => format!("math({})", word(expression)),
        Construct::Conditional(tests) => format!("test({})", join(tests, ", ", test)),
        Construct::Function { name, body } => format!("fn {name}({})", command(body)),
        Construct::Coproc { name, body } => {
            format!("coproc {}({})", join(name.as_slice(), "", word), command(body))
        }
    }
}

fn test(test: &Test) -> String {
    match test {
        Test::NotEmpty(operand) => word(operand),
        Test::Unary { operator, operand } => format!("{operator} {}", word(operand)),
        Test::Binary { left, operator, right } => {
            format!("{} {operator} {}", word(left), word(right))
        }
    }
}

fn subscript(subscript: &Option<Word>) -> String {
    join(subscript.as_slice(), "", |inside| format!("[{}]", word(inside)))
}

fn assignment(it: &Assignment) -> String {
    format!(
        "set {}{}{}={},",
        it.name,
        subscript(&it.subscript),
        when(it.append, "+"),
        word(&it.value)
    )
}

fn redirect(redirect: &Redirect) -> String {
    let descriptor = match &redirect.descriptor {
        None => String::new(),
        Some(Descriptor::Number(number)) => format!("{number}:"),
        Some(Descriptor::Variable(name)) => format!("{name}:"),
    };
    let (kind, target) = match &redirect.kind {
        RedirectKind::Read(target) => ("read", word(target)),
        RedirectKind::Write(target) => ("write", word(target)),
        RedirectKind::ReadWrite(target) => ("both", word(target)),
        RedirectKind::DuplicateInput(target) => ("in", word(target)),
        RedirectKind::DuplicateOutput(target) => ("out", word(target)),
        RedirectKind::HereString(target) => ("string", word(target)),
        RedirectKind::HereDocument { expands, body } => {
            (if *expands { "doc" } else { "text" }, body.get().unwrap().clone())
        }
    };
    format!(" {descriptor}{kind}({target})")
}

pub(super) fn word(word: &Word) -> String {
    join(&word.parts, "", part)
}

fn part(it: &Part) -> String {
    match it {
        Part::Bare(text) => text.clone(),
        Part::Quoted(text) => format!("‹{text}›"),
        Part::Bytes(_) => "bytes".to_owned(),
        Part::DoubleQuoted(parts) => format!("\"{}\"", join(parts, "", part)),
        Part::Parameter(it) => parameter(it),
        Part::Substitution { body, .. } => format!("run({})", list(body)),
        Part::Backticks { text, .. } => format!("ticks({text})"),
        Part::Process { body, output } => {
            format!("{}({})", if *output { "to" } else { "from" }, list(body))
        }
        Part::Arithmetic { expression, .. } => format!("math({})", word(expression)),
        Part::Array(elements) => format!("array({})", join(elements, ",", word)),
    }
}

fn parameter(it: &Parameter) -> String {
    let prefix = join(it.prefix.as_slice(), "", |prefix| format!("{prefix:?} "));
    let modifier = join(it.modifier.as_slice(), "", |modifier| match modifier {
        Modifier::Default { operator, or_empty, word: value } => {
            format!(" {}{operator} {}", when(*or_empty, ":"), word(value))
        }
        Modifier::Substring(range) => format!(" slice {}", word(range)),
        Modifier::Trim { suffix, longest, pattern } => {
            format!(
                " {}{} {}",
                when(*longest, "long "),
                if *suffix { "suffix" } else { "prefix" },
                word(pattern)
            )
        }
        Modifier::Rewrite(rest) => format!(" rewrite {}", word(rest)),
        Modifier::Transform(letter) => format!(" @{letter}"),
        Modifier::Names => " names".to_owned(),
    });
    format!("var({prefix}{}{}{modifier})", it.name, subscript(&it.subscript))
}
