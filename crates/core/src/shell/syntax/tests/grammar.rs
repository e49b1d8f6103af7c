use super::{parse, parse_expansions, render};

fn tree(text: &str) -> String {
    render::list(&parse(text, 0).unwrap_or_else(|error| panic!("{text:?}: {error}")))
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(tree(text), *expected, "{text:?}");
    }
}

/// Each case is one word.
#[track_caller]
fn check_words(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(tree(&format!(": {text}")), format!("[: {expected}]"), "{text:?}");
    }
}

const LISTS: &[(&str, &str)] = &[
    ("", ""),
    ("\n a  b\t;c &d\n\n", "[a b]; [c]&; [d]"),
    ("a &&\n b || c &", "[a] And [b] Or [c]&"),
    ("a |\n b |& c", "[a]|[b]|[c]"),
    ("! a; ! ! b; !", "![a]; [b]; !"),
    ("time a | b; time -p -- c; ! time ! d; time", "time[a]|[b]; time[c]; time[d]; time"),
    ("a | time b |\n time c", "[a]|[time b]|[time c]"),
    ("a if then } ! ]]; x=1 if; ifx; {a}", "[a if then } ! ]]]; [set x=1,if]; [ifx]; [{a}]"),
    ("a {b; c; d}", "[a {b]; [c]; [d}]"),
    ("a b[; c; d]", "[a b[]; [c]; [d]]"),
];

const COMPOUNDS: &[(&str, &str)] = &[
    ("(a; b) >f; { a & }", "sub([a]; [b]) write(f); group([a]&)"),
    ("{ { a; } }; { (a) }", "group(group([a])); group(sub([a]))"),
    ("if a; then b; elif c\nthen d; else e; fi", "if([a])([b])if([c])([d])else([e])"),
    ("if ((1)) then [[ a ]] fi", "if(math(‹1›))(test(a))"),
    ("while a; do b; done 3<f; until a; do b; done", "while([a])([b]) 3:read(f); until([a])([b])"),
    ("for i in a do; do b; done", "for i in(a do)([b])"),
    (
        "for i do a; done; for i; { a; }; for i\nin\ndo a; done",
        "for i([a]); for i([a]); for i in()([a])",
    ),
    ("select i in a; do b; done", "select i in(a)([b])"),
    ("for ((i=$(a);;)) do b; done", "for(‹i=›run([a])‹;;›)([b])"),
    ("case a in esac", "case(a)"),
    (
        "case in\nin\n(a|esac) b;; if) ;& *) c;;& d) e\nesac",
        "case(in) a|esac([b]) if() *([c]) d([e])",
    ),
    ("((a<(1))); ((a) ); ((a); (b))", "math(‹a<(1)›); sub(sub([a])); sub(sub([a]); sub([b]))"),
    ("f-g ( )\n{ a; } >f", "fn f-g(group([a]) write(f))"),
    (
        "function f { a; }; function f() (a); function f (a)",
        "fn f(group([a])); fn f(sub([a])); fn f(sub([a]))",
    ),
    (
        "coproc a b; coproc x=1 a; coproc 2>f a",
        "coproc ([a b]); coproc ([set x=1,a]); coproc ([a] 2:write(f))",
    ),
    ("coproc { a; }; coproc n (a)", "coproc (group([a])); coproc n(sub([a]))"),
];

const CONDITIONALS: &[(&str, &str)] = &[
    ("[[ a && ! -f b ||\n ( c < d )\n]]", "test(a, -f b, c < d)"),
    ("[[ !(a) && 1 -lt 2 && -e <(b) ]]", "test(a, 1 -lt 2, -e from([b]))"),
    ("[[ a == x@(b|$(c))y ]]", "test(a == x@(b|run([c]))y)"),
    ("[[ a =~ ^(b ;|<(c))|d$ && e ]]", "test(a =~ ^(b ;|from([c]))|d$, e)"),
];

const ASSIGNMENTS: &[(&str, &str)] = &[
    ("a= b+=1 c d=2", "[set a=,set b+=1,c d=2]"),
    ("a[1 + $(b)]=c", "[set a[‹1 + ›run([b])]=c,]"),
    ("a[ ; b ]c d", "[a[ ; b ]c d]"),
    ("a=(b\n[1 + 1]=$(c)) d", "[set a=array(b,[1 + 1]=run([c])),d]"),
    ("declare -a a=(b) c[1]+=()", "[declare -a a=array(b) c[1]+=array()]"),
    (">f a=(b)", "[set a=array(b),] write(f)"),
    ("a=1 >f b=2 c", "[set a=1,set b=2,c] write(f)"),
    ("a=<(b); 1a=b", "[set a=from([b]),]; [1a=b]"),
];

const REDIRECTS: &[(&str, &str)] = &[
    ("a >b >>c >|d &>e &>>f", "[a] write(b) write(c) write(d) write(e) write(f)"),
    ("<b a <>c <&3 >&- <<<d e", "[a e] read(b) both(c) in(3) out(-) string(d)"),
    ("a 2>&1>b {fd}>c {v[1]}<d", "[a] 2:out(1) write(b) fd:write(c) v[1]:read(d)"),
    (
        "a 2 >b 2&>c x2>d 99999999999>e",
        "[a 2 2 x2 99999999999] write(b) write(c) write(d) write(e)",
    ),
    ("a < <(b) 2>(c)", "[a 2to([c])] read(from([b]))"),
];

#[test]
fn commands() {
    [LISTS, COMPOUNDS, CONDITIONALS, ASSIGNMENTS, REDIRECTS].into_iter().for_each(check);
}

#[test]
fn a_line_continuation_changes_nothing_wherever_it_stands() {
    let words = [(": \"a$b\" ${#c[1]} ${d:-e} ${f%%g} $(h) $[1] `i` $$", "")];
    for (text, _) in [LISTS, COMPOUNDS, CONDITIONALS, ASSIGNMENTS, REDIRECTS, &words].concat() {
        for at in 0..=text.len() {
            let (before, after) = text.split_at(at);
            // There it is refused.
            if !(before.contains("((") && before.ends_with(')')) {
                assert_eq!(
                    tree(&format!("{before}\\\n{after}")),
                    tree(text),
                    "{before:?} {after:?}"
                );
            }
        }
    }
}

#[test]
fn comments() {
    check(&[
        ("a #b; c\nd;#e", "[a]; [d]"),
        ("a#b ''#c $#; d", "[a#b ‹›#c var(#)]; [d]"),
        ("a # \\\nb", "[a]; [b]"),
        ("a \\\n#b\nc", "[a]; [c]"),
        ("a\r#; b\u{a0}#; c", "[a\r#]; [b\u{a0}#]; [c]"),
        ("a=(b # )\n c)", "[set a=array(b,c),]"),
        (": $(a # )\nb)#", "[: run([a]; [b])#]"),
    ]);
}

#[test]
fn here_documents() {
    check(&[
        ("a <<E | b; c\nx\n E\nE\nd", "[a] doc(x\n E\n)|[b]; [c]; [d]"),
        ("a <<A 3<<'B'\nx\nA\ny\nB", "[a] doc(x\n) 3:text(y\n)"),
        ("a <<-E\n\tx\\\n\ty\n\tE\nb", "[a] doc(x\ty\n); [b]"),
        ("a <<E\nx\\\\\nE\\\n\nb", "[a] doc(x\\\\\n); [b]"),
        ("a <<\\E\nx\\\nE\nb", "[a] text(x\\\n); [b]"),
        ("a <<E\\\nF\nEF\nb", "[a] doc(); [b]"),
        ("a <<E\"F\"$'G'\nEFG\nb", "[a] text(); [b]"),
        ("a <<$x\n$x\nb", "[a] doc(); [b]"),
        ("a <<''\nx\n\nb", "[a] text(x\n); [b]"),
        ("a <<E", "[a] doc()"),
        ("a <<E\nE)\nx", "[a] doc(E)\nx\n)"),
        ("a <<E &&\nx\nE\nb", "[a] doc(x\n) And [b]"),
        ("a <<E $(\nb\n)\nx\nE", "[a run([b])] doc(x\n)"),
        ("a \"$(b <<'E'\nit's ) \"\nE\n)\"; c", "[a \"run([b] text(it's ) \"\n))\"]; [c]"),
        ("a $(b <<E\nx\nE); c", "[a run([b] doc(x\n))]; [c]"),
    ]);
}

#[test]
fn quotes() {
    check_words(&[
        (r"a'b $c'\d\éé", "a‹b $cdé›é"),
        ("'a\\\nb'", "‹a\\\nb›"),
        (r#""a\$\"\b'$c$'$""#, r#""‹a$"\b'›var(c)‹$'$›""#),
        (r#"$"a"""$"#, r#""‹a›"""$"#),
        (r"$'\a\e\n\'\\\q\x'", "‹\x07\x1b\n'\\\\q\\x›"),
        (r"$'\101\x41\x{41}\u00e9\U0001F600\xc3\xa9\cA\c?'", "‹AAAé😀é\x01\x7f›"),
        (r"$'a\0b'c$'d\400e'", "‹a›c‹d›"),
        (r"$'\xff'$'\ud800'", "bytesbytes"),
    ]);
}

#[test]
fn substitutions() {
    check_words(&[
        ("$()$(case a in a) b;; esac)", "run()run(case(a) a([b]))"),
        ("a<(b)c>(d)", "afrom([b])cto([d])"),
        ("$(time a)", "run(time[a])"),
        (r#"`a \`b\` \$c \\ \" \d`"#, r#"ticks(a `b` $c \ \" \d)"#),
        (r#""`a \"`""#, r#""ticks(a ")""#),
        ("$((1+(2)))$[a[1]]", "math(‹1+(2)›)math(‹a[1]›)"),
        ("$(('$(a)'+`b`))", "math(‹'›run([a])‹'+›ticks(b))"),
        ("$((a) )$((a);(b))", "run(sub([a]))run(sub([a]); sub([b]))"),
    ]);
}

#[test]
fn parameters() {
    check_words(&[
        ("$a_1-$12$@$$${10}", "var(a_1)-var(1)2var(@)var($)var(10)"),
        ("${#}${##}${#a[@]}${#:-a}", "var(#)var(Length #)var(Length a[‹@›])var(# :- a)"),
        ("${!}${!a}${!a*}${!a@Q}", "var(!)var(Indirect a)var(Indirect a names)var(Indirect a @Q)"),
        ("${a-b c}${a:=;}${a?}${a:+{}}", "var(a - b c)var(a := ;)var(a ? )var(a :+ {)}"),
        ("${a: -1:$(b)}", "var(a slice ‹ -1:›run([b]))"),
        ("${a#*}${a%%'}'}", "var(a prefix *)var(a long suffix ‹}›)"),
        ("${a//b/$(c)}${a^^}", "var(a rewrite /b/run([c]))var(a rewrite ^)"),
        ("${a:-<(b)}${a:-'$(b)'}", "var(a :- from([b]))var(a :- ‹$(b)›)"),
        (r#""${a:-'$(b)'\}\c}""#, r#""var(a :- ‹'›run([b])‹'}\c›)""#),
        (r#""${a:-"\b}"}""#, r#""var(a :- "‹b}›")""#),
        (r#""${a#*'"'<(b)$'\n'}""#, "\"var(a prefix *‹\"›from([b])‹\n›)\""),
        ("${a['$(b)']}", "var(a[‹'›run([b])‹'›])"),
    ]);
}

#[test]
fn the_body_of_an_expanding_here_document() {
    for (text, expected) in [
        ("", ""),
        (r#"'$(a)' "$b" $'c' # <(d)"#, r#"‹'›run([a])‹' "›var(b)‹" $'c' # <(d)›"#),
        (r#"\$(a) \` \\ \" \"#, r#"‹$(a) ` \ \" \›"#),
        (r#"`a \"`${b:-'$(c)'}$((1))"#, r#"ticks(a \")var(b :- ‹'›run([c])‹'›)math(‹1›)"#),
    ] {
        assert_eq!(render::word(&parse_expansions(text, 0).unwrap()), expected, "{text:?}");
    }
}
