use super::{check_each, last_words};

#[test]
fn braces_expand_as_in_bash() {
    check_each(
        last_words,
        &[
            ("x a{b,c}d", "x|abd|acd"),
            ("x {a,b}{1,2}", "x|a1|a2|b1|b2"),
            ("x {a,{b,c}d}", "x|a|bd|cd"),
            ("x {,a}", "x|a"),
            ("x {'',a}", "x||a"),
            ("x {a}b,c}", "x|a}b|c"),
            ("x {} {a} '{a,b}' {a\\,b}", "x|{}|{a}|{a,b}|{a,b}"),
            ("x {3..1} {08..10} {a..e..2}", "x|3|2|1|08|09|10|a|c|e"),
            ("x HEAD@{1}..HEAD", "x|HEAD@{1}..HEAD"),
            ("x {1..10001}", "x|<{1..10001}>"),
        ],
    );
}

#[test]
fn a_tilde_is_live_at_the_start_and_in_assignments() {
    check_each(
        last_words,
        &[
            ("x ~ ~/a '~' a~ ~\"/a\"", "x|/home/me|/home/me/a|~|a~|~/a"),
            ("x if=~/a --file=~/a", "x|if=/home/me/a|--file=~/a"),
            ("v=~/a:~/b; x $v", "x|/home/me/a:/home/me/b"),
            ("HOME=/h; x ~ ~+ ~me", "x|/h|/home/me/project|/home/me"),
        ],
    );
}

#[test]
fn known_values_split_only_when_unquoted() {
    check_each(
        last_words,
        &[
            ("v='a  b'; x $v \"$v\" c$v", "x|a|b|a  b|ca|b"),
            ("v=; x $v \"$v\"", "x|"),
            ("v=(a 'b c'); x \"${v[@]}\" \"${v[*]}\" ${v[1]} $v", "x|a|b c|a b c|b|c|a"),
            ("set -- a b c; shift; x \"$@\" $1", "x|b|c|b"),
            ("set --; x \"$@\"", "x"),
            ("v=a; v+=b; x $v", "x|ab"),
            ("f() { x \"$2\" \"$1\"; }; f a b", "x|b|a"),
            ("bash -c 'x \"$0\" \"$1\"' a b", "x|a|b"),
            ("x \"$(cat <<'END'\n$a )\nEND\n)\"", "x|$a )"),
        ],
    );
}

#[test]
fn modifiers_of_known_values_are_followed() {
    check_each(
        last_words,
        &[
            ("v=a/b.c.d; x ${v%.*} ${v%%.*} ${v#*.} ${v##*[./]}", "x|a/b.c|a/b|c.d|d"),
            (
                "v=aXa; x ${v/a/b} ${v//a} ${v^^} ${v,,} ${v^} ${v:1} ${v:0:2} ${v: -1}",
                "x|bXa|X|AXA|axa|AXa|Xa|aX|a",
            ),
            ("v='a*'; x \"${v%'*'}\" \"${v%%*}\"", "x|a|"),
            ("v=; w=a; x ${v:-b} ${w:-b} ${w:+c} ${v-d} ${v+e}", "x|b|a|c|e"),
            ("v=w; w=a; x ${!v}", "x|a"),
            ("x ${v:-b} a$((1))b", "x|<${v:-b}>|<a$((1))b>"),
        ],
    );
}

#[test]
fn globs_are_expanded_against_the_disk() {
    check_each(
        last_words,
        &[
            ("x *.txt", "x|a.txt|b.txt"),
            ("x * ", "x|a.txt|b.txt|out|sub"),
            ("x .e* [.]env '*'.txt *.none", "x|.env|[.]env|*.txt|*.none"),
            (
                "x */c.txt s?b/*/ [!a].txt [[:alpha:]].tx[s-u]",
                "x|sub/c.txt|sub/deep/|b.txt|a.txt|b.txt",
            ),
            ("v='*.txt'; x $v \"$v\"", "x|a.txt|b.txt|*.txt"),
            ("cd sub && x * ../a*", "x|c.txt|deep|../a.txt"),
            ("shopt -s dotglob; x *v", "x|<*v>|.env"),
            ("shopt -s globstar; x **/c.txt", "x|<**/c.txt>|sub/c.txt"),
        ],
    );
}
