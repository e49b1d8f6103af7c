use super::{OPEN, Verdict, check_each, check_verdicts, paths};

#[test]
fn patterns_scripts_and_messages_are_not_files() {
    check_each(
        paths,
        &[
            ("grep -rn -A 2 /api x", "r x"),
            ("grep -e /a -e /b x --file=y", "r x, r y"),
            ("grep -ie/a -- -x", "r -x"),
            ("rg --files /d", "r /d"),
            ("sed -n -e /a/p x", "r x"),
            ("awk -F / -v a=/b '/c/ { print $1 > 2 ? 1 : 0 }' n=1", "w!* …"),
            ("awk '$1 > 2 || /a|b/ { print ($1 > 3) }' x", "r x"),
            ("jq --arg a /b --slurpfile c y .env x", "r y, r x"),
            ("git commit -m /a -F x", "r x"),
            ("git log --grep /a -S.env", ""),
            ("gh api /repos/a -f b=/c -F d=@x", "r x"),
            ("curl -d /a https://h/.env --data-binary @x", "r x"),
            ("python3.12 -c '/a' && node -e '// b'", ""),
            ("ssh host cat /etc/x", ""),
            ("chmod 644 x; chmod -x y", "w x, w y"),
        ],
    );
}

#[test]
fn each_file_has_its_direction() {
    check_each(
        paths,
        &[
            ("cp x y", "r x, w y"),
            ("cp x /d/y sub", "r x, r /d/y, w sub/x, w sub/y"),
            ("cp -t sub x", "w sub/x, r x"),
            ("mv x y", "rw x, w y"),
            ("dd if=x of=y bs=1", "r x, w y"),
            ("tar czf y x", "w y, r x"),
            ("tar -xf x", "r x"),
            ("rsync -a host:/a sub/ && scp x host:/b", "w sub/a, r x"),
            ("curl file:///etc/x", "rw /etc/x"),
            ("git show HEAD:x", "r? HEAD:x, r? x"),
            ("[ -f x ] && [[ y -nt z ]]", "r x, r y, r z"),
        ],
    );
}

#[test]
fn writes_that_hide_in_a_reading_command_are_marked() {
    check_each(
        paths,
        &[
            (
                "a > x 2>> y &> z >&w <> v < u 2>&1 > /dev/null",
                "w! x, w! y, w! z, w! w, rw! v, r u",
            ),
            ("tee -a x", "w! x"),
            ("sed -ni p x; sed -i '' p y; sed --in-pl -e p z", "rw! x, rw! y, rw! z"),
            ("sed -n -i '' b.txt; sed -i '' --quiet b.txt", "rw! b.txt, rw! b.txt"),
            ("sed -ni '' b.txt; sed -n -i.bak '' x", "rw! b.txt, rw! x"),
            ("sed -n -i '' /x/p y; sed -i '' \"s/x/$(id -u)/\" z", "rw! y, rw! z"),
            ("sed 's/[/]/b/w x' y; sed '1r z'", "w! x, r y, r z"),
            ("awk '{ print > \"x\" }'", "w! x"),
            ("sort -ro x; sort --out y; uniq a z", "w! x, w! y, r a, w! z"),
            ("git diff --output=x", "w! x"),
            ("tree -R -L 1 sub", "w!* …, r sub"),
            ("find sub -delete", "r sub, w! sub"),
            ("a > \"$f\"", "w!* $f"),
        ],
    );
}

#[test]
fn words_of_other_programs_are_paths_if_they_exist_or_start_like_one() {
    check_each(
        paths,
        &[
            ("tool a.txt /x ./y word", "rw a.txt, rw /x, rw y, rw? word"),
            ("tool --out=/x -I../y https://h/z", "rw /x, rw ~/y"),
            ("tool '~/x' a/../../y", "rw ~/x, rw ~/y"),
        ],
    );
}

#[test]
fn a_command_in_an_option_or_a_script_is_judged() {
    check_verdicts(
        OPEN,
        Verdict::Deny,
        &[
            "git -c core.pager=zap log",
            "git -c alias.x='!zap' x",
            "git config core.editor zap",
            "git rebase -x zap",
            "git bisect run zap",
            "sed '1e zap' a.txt",
            "awk 'BEGIN { system(\"zap\") }'",
            "awk '{ print | \"zap\" }'",
            "rg --pre zap x",
            "tar -xf a --to-command=zap",
            "ssh -o ProxyCommand=zap host",
            "fd -e rs -x zap",
            "flock a.txt -c zap",
            "watch -n 1 zap now",
            "env -S 'A=1 zap' now",
            "su -c zap",
            "uv run --with a zap",
            "npx -y zap",
            "mise exec go@1 -- zap",
            "sh -c '((zap))'",
        ],
    );
}

#[test]
fn a_wrapper_that_is_not_understood_is_unknown() {
    check_verdicts(
        OPEN,
        Verdict::Person,
        &[
            "timeout --new-option 5 a",
            "timeout $t a",
            "env A=$v a",
            "xargs -I{} sh -c 'echo {}'",
            "find . -type f $(cat a.txt)",
            "awk '{ system($0) }'",
            "echo a | unshare",
            "bash <(a)",
            "sh -ic a",
            "sh -c 'echo $[ ;zap; ]'",
            "sh -c 'a[ ;zap; ]=1'",
            "sh -c '! [[ a && zap ]]'",
            "sh -c 't=zap; declare t=a; $t'",
            "sh -c 'cat .[^e]nv'",
            "exec 3< a.txt; echo > /dev/fd/3",
            "echo < a.txt >&0 > /dev/stdout",
            "sh -c 'a &>/dev/null zap'",
            "sh",
        ],
    );
}

#[test]
fn an_inherited_here_document_is_placed_within_the_line() {
    let line = "cat aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa <<END >`sh`\nzap now";
    for span in super::accesses(line).iter().filter_map(|access| access.span) {
        assert!(line.get(span.start..span.end).is_some(), "{span:?}");
    }
}

#[test]
fn a_quiet_flag_in_an_unknown_word_does_not_hide_the_file_that_sed_empties() {
    let policy = "* = allow; bash: * = allow; path_write: b.txt = deny";
    let lines = ["sed -$x -i '' b.txt", "sed -i '' b.txt $(cat o)", "sed -i '' \"-$x\" b.txt"];
    check_verdicts(policy, Verdict::Deny, &lines);
    let lines = ["sed -$x -i '' \"$(ls)\"", "sed -n -i '' \"$(ls)\""];
    check_verdicts(policy, Verdict::Person, &lines);
}
