use super::{parse, parse_expansions, render};

/// Each row is the start of a message, and texts that must get it.
#[track_caller]
fn check(rows: &[(&str, &[&str])]) {
    for (message, texts) in rows {
        for text in *texts {
            let outcome =
                parse(text, 0).map(|list| render::list(&list)).map_err(|error| error.to_string());
            assert!(
                outcome.as_ref().is_err_and(|found| found.starts_with(message)),
                "{text:?}: {outcome:?}"
            );
        }
    }
}

#[test]
fn what_is_never_closed() {
    check(&[
        ("a single quote is never closed", &["a 'b", r"a $'b\'", r#"a "${b:-it's}""#]),
        ("a double quote is never closed", &["a \"b", "a \"b\\"]),
        ("a backtick is never closed", &["a `b", "a `b\\"]),
        ("`$(` is never closed", &["a $(b", "a $(b #)", "a $(b <<''"]),
        ("`${` is never closed", &["a ${", "a ${b", "a ${b:-c"]),
        ("`[` is never closed", &["a[1", "a $[1"]),
        ("a parenthesis is never closed", &["(a", "((a", "a $((1", "[[ a =~ (b ]]"]),
        ("a process substitution is never closed", &["a <(b"]),
        ("an array is never closed", &["a=(b"]),
    ]);
}

#[test]
fn what_bash_rejects() {
    check(&[
        ("a command is missing", &["a |", "a &&", "if", "coproc"]),
        ("a compound command is missing", &["f() a", "function f"]),
        ("`;` or a newline is missing", &["(a) b", "{ { a; } >f }"]),
        ("`then` is missing", &["if a"]),
        ("`fi` is missing", &["if a; then b"]),
        ("`do` is missing", &["while a", "for i in a"]),
        ("`done` is missing", &["for i do a"]),
        ("`}` is missing", &["{ a }"]),
        ("`in` is missing", &["case a b"]),
        ("`esac` is missing", &["case a in", "case a in b) c"]),
        ("`)` is missing", &["case a in b c) ;; esac"]),
        ("a pattern is missing", &["case a in ) ;; esac"]),
        ("the target of a redirect is missing", &["a >", "a > #b", "a >1>b", "a <<(b)"]),
        ("an operand is missing", &["[[ ]]", "[[ -n ]]", "[[ a == ]]", "[[ ! ]]"]),
        ("an operator or `]]` is missing", &["[[ a b ]]", "[[ a\n]]"]),
        ("`]]` is missing", &["[[ a == b c ]]"]),
        ("a redirect inside `[[`", &["[[ 1<2 ]]"]),
        ("`;` is out of place", &[";", "a & ;", "a; ;", "for i\n; do a; done"]),
        ("`;;` is out of place", &["a;;"]),
        ("`&` is out of place", &["time &", "& a"]),
        ("`)` is out of place", &["a )", "()", "( ! )"]),
        (
            "`(` is out of place",
            &["a b(", "a b=(c)", "a=1 >f b=(c)", "declare >f a=(b)", ">f g() { a; }"],
        ),
        ("`!` is out of place", &["a | ! b"]),
        ("`{` is out of place", &["for i { a; }"]),
        ("`}` is out of place", &["{ }"]),
        ("`fi` is out of place", &["fi", "if a; then fi", "coproc a fi"]),
        ("`in` is out of place", &["in"]),
        ("`time` is out of place", &["a |\n\ntime b"]),
        ("the header of `for ((`", &["for ((a)); do b; done", "for ((;';')); do b; done"]),
        ("the loop's variable", &["for 1 in a; do b; done", "for"]),
        ("the function's name", &["'f'() { a; }", "f@() { a; }", "function"]),
        (
            "this `${…}` is not valid",
            &["${}", "${a b}", "${a:}", "${a[]}", "${#a:-b}", "${a@x}", "${$(a)}"],
        ),
        ("a 17th here-document", &[&"<<E ".repeat(17)]),
    ]);
}

#[test]
fn what_is_not_understood() {
    check(&[
        ("a NUL or Ctrl-A", &["a\0b", "a '\x01'"]),
        ("this `${…}` is not valid", &["${ a; }", "${|a;}", "${(f)a}", "${=a}"]),
        ("`(` is out of place", &["a @(b|c)", "a *(.)", "a =(b)"]),
        ("text joined to the end of an array", &["a=(b)c"]),
        ("an expression in the subscript of a descriptor", &["a {b[$(c)]}>f"]),
        (
            "this here-document's delimiter",
            &["a <<$(b)", "a <<${b}", "a <<'\tE'", r"a <<$'\u00e9'", "$(a << -E\n-E\n)"],
        ),
    ]);
}

#[test]
fn what_can_be_read_in_more_than_one_way() {
    check(&[
        ("a backslash at the very end", &["a\\"]),
        ("`!(`", &["!(a)", "[[ !(-n a #$(b)\n) ]]"]),
        ("this `((`", &["((1)\\\n)", "((a #\n) )", "((a <<E\nb\nE\n) )", "a <((b #\n))"]),
        (
            "this `((`",
            &["$((a $(case b in b) ;; esac)))", "$((a `b (`))", "$((a #(\n)))", "$((${a:-)}))"],
        ),
        ("this `$[`", &["$[${a:-]} ; b ]", r#""$["1"]""#]),
        ("this pattern", &["[[ a =~ (${b:-)}) ]]"]),
        (
            "this `$`",
            &[
                r#""${a:-"$"(b)}""#,
                r#""${a:-"$\(b)"}""#,
                r#""${a:-"$b"c}""#,
                r#""$$(a)""#,
                "${a:-$${}",
            ],
        ),
        ("a single quote inside", &[r#""${a:-'}'}""#, r#""${a:-'"'}""#, r#""${a/b/'$(c)'}""#]),
        ("`$'…'` in this place", &[r#""${a:-$'\x24(b)'}""#, r"(($'\x24(b)'))", "${a:-<$''(b)}"]),
        ("`\\\"` inside these backticks", &[r#""${a:-"`b \"; c; \"`"}""#]),
        (
            "a process substitution in this place",
            &[r#""${a:?<(b)}""#, "${a:-<(b })}", "${a:-<<(b)}", "a[<(b)]=1"],
        ),
        ("`}` inside `[…]`", &["${a[}; b; ]}"]),
        ("the target of this redirect", &[">&-a", "a >&-#; b", ">f >a[ ; b ]"]),
        ("a subscript after an assignment", &["a=1 >f b[ ; c ]=1"]),
        ("an assignment after `coproc`", &["coproc a b[ ; c ]"]),
        ("a reserved word as a pattern", &["case a in (esac) ;; esac", "case a in }) ;; esac"]),
        ("`in esac`", &["for i in esac; do a; done"]),
        ("a here-document that starts in an array", &["a <<E; b=(\nE\n)"]),
        ("a here-document whose body is outside", &["$(a <<E)\nb\nE"]),
        ("the end of this here-document", &["$(a <<E\nE b)\nE\n)", "$(a <<E <<F\nE)\nF\n)"]),
    ]);
}

#[test]
fn what_bash_changes_when_it_prints_a_substitution() {
    check(&[
        ("a reserved word after a redirect", &["$(>f ! a)"]),
        ("an option of `time`", &["$(a; time >f -p b)"]),
        ("`time` at the start", &["$(time { a; })", "$(time a[ ; b ])"]),
        ("`coproc` in a substitution", &["$(coproc a)"]),
        ("a `;` after a here-document", &["$(a <<E\nE\ncommand; b)"]),
        ("a backslash in an array", &[r"$(a=(\)))"]),
    ]);
}

#[test]
fn a_here_documents_body_is_refused_like_any_text() {
    for text in ["$(a", "`a", "${a:-$'b'}", "a\0"] {
        assert!(parse_expansions(text, 0).is_err(), "{text:?}");
    }
}

#[test]
fn an_error_says_where_and_keeps_the_commands_before_it() {
    for (text, offset, before) in [
        ("a\nb 'c", 4, "[a]"),
        ("a; b\n{ c; fi", 10, "[a]; [b]"),
        ("a <<E\nx\nE\n)", 10, "[a] doc(x\n)"),
        ("a <<E; b )", 9, "[a] doc(); [b]"),
        ("a\n\0", 2, "[a]"),
    ] {
        let error = parse(text, 0).unwrap_err();
        assert_eq!(
            (error.offset, render::list(&error.before).as_str()),
            (offset, before),
            "{text:?}"
        );
    }
}
