use super::{OPEN, Verdict, check_verdicts};

#[test]
fn a_value_that_every_route_fixes_is_known() {
    check_verdicts(
        OPEN,
        Verdict::Deny,
        &[
            "if a; then t=zap; else t=zap; fi; $t",
            "t=ls; a || exit; t=zap; $t",
            "if a; then t=ls; exit; else t=zap; fi; $t",
            "t=zap; (t=ls); t=ls | a; t=ls & $t",
            "t=zap; t=ls a; $t",
            "for t in ls zap; do $t; done",
            "f() { t=zap; }; f; $t",
            "export t=zap; bash -c '$t'",
            "env t=zap sh -c '$t'",
            "t=zap; trap '$t' EXIT",
            "unused() { zap; }",
        ],
    );
}

#[test]
fn a_value_that_routes_disagree_on_is_unknown() {
    check_verdicts(
        OPEN,
        Verdict::Person,
        &[
            "t=ls; a && t=zap; $t",
            "t=ls; while a; do $t; t=zap; done",
            "t=ls; while a; do t=zap; b && break; t=ls; done; $t",
            "t=ls; f() { t=zap; a && return; t=ls; }; f; $t",
            "t=ls; case $a in b) t=zap;; esac; $t",
            "t=zap; { t=ls; } < missing; $t",
            "t=zap\n: $((1/0)); t=ls\n$t",
            "t=ls; read t; $t",
            "t=ls; printf -v t %s zap; $t",
            "t=ls; bash -c '$t zap'",
            "readonly t=zap\nt=ls\n$t",
            "declare -l t; t=ZAP; $t",
            "t=ls; trap '$t' EXIT; t=zap",
            "t=ls; trap 't=zap' DEBUG; $t",
            "t=ls; shopt -s lastpipe; echo zap | read t; $t",
            "_=ls; echo zap; $_",
        ],
    );
}

#[test]
fn text_that_bash_evaluates_again_is_unknown() {
    check_verdicts(
        OPEN,
        Verdict::Person,
        &[
            "v='a[$(zap)]'; echo $((v))",
            "v='a[$(zap)]'; w=v; [[ $w -eq 1 ]]",
            "v=$(cat a.txt); echo ${a[v]}",
            "declare -i n; n='a[$(zap)]'",
            "v='a[$(zap)]'; echo ${!v}",
            "v='$(zap)'; echo ${v@P}",
            "read 'a[$(zap)]'",
            "test -v 'a[$(zap)]'",
            "declare -a v='($(zap))'",
            "PS4='$(zap)'; set -x; a",
            "declare -n r=t",
            "IFS=,; a",
            "alias a=zap",
            "hash -p /bin/zap a",
            "SHLVL='a[$(zap)]'; echo $((SHLVL))",
            "eval z$!ap",
            "nice -n $(wc -l < missing) 5 zap",
            "eval echo $(id -u 3>&1 <<< \"$(echo ';zap' >&3)\")",
            "echo {Y..a..3}'$(zap)'",
            "bash -c 'BASH_ARGV0=zap; $0' true",
        ],
    );
}

#[test]
fn numbers_and_inherited_values_hold_no_code() {
    check_verdicts(
        OPEN,
        Verdict::Allow,
        &[
            "n=$(wc -l < a.txt); echo $((n + 1))",
            "start=$(date +%s); a; echo $(( $(date +%s) - start ))",
            "i=0; while [ $i -lt 3 ]; do i=$((i + 1)); done",
            "for ((i = 0; i < 3; i++)); do echo ${list[i]}; done",
            "for i in $(seq 1 5); do sleep $((i * 2)); done",
            "((count++)); echo $(( ${COLUMNS:-80} / 2 )) $((RANDOM % 3))",
            "declare -A seen; while read -r line; do seen[$line]=1; done",
            "while IFS=, read -r a b; do echo \"$a\"; done < a.txt",
        ],
    );
}

#[test]
fn words_that_could_feed_an_unknown_operand_ask() {
    check_verdicts(
        OPEN,
        Verdict::Person,
        &[
            "printf 'a\\n.env\\n' | xargs cat",
            "f=a; b && f=.env; cat $f",
            "xargs cat <<< .env",
            "find . -name '.e*' | xargs cat",
            "cat \"${f:-.env}\"",
            "cat $d/.e*",
            "cat .env$!",
            "t=a; printf \"$(echo -vt)\" zap",
            "sed $(echo -i) p a.txt",
            "echo --compress-program=zap | xargs sort",
            "find . $(echo -delete)",
            "cat .env$unset",
            "find . -iname .ENV | xargs cat",
            "cat {.env,a}{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}{,}",
        ],
    );
    check_verdicts(
        OPEN,
        Verdict::Allow,
        &[
            "echo .env; cat a.txt",
            "find . -not -name '*.env' -path '*/src/*' | xargs cat",
            "ls sub/*.txt | xargs grep process.env",
            "cat > \"$f\" <<END\nconst a = process.env\nEND",
        ],
    );
}
