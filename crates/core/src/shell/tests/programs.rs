//! What the table knows of everyday programs, in both directions.

use super::{Verdict, check_verdicts};

const GUARDED: &str = "* = allow; external_directory: * = ask; path: *.env = deny; path: *.env.* = deny; \
    path: ~/.ssh/* = deny; bash: zap * = deny; bash: git push --force * = deny; bash: npm publish * = deny; \
    bash: docker compose down * = deny; bash: gh pr merge * = deny";

#[test]
fn options_between_the_words_of_a_subcommand_hide_nothing() {
    let denied =
        ["docker compose -f a.yml down -v", "gh pr -R a/b merge 1", "npm --access public publish"];
    check_verdicts(GUARDED, Verdict::Deny, &denied);
    let others = [
        "docker compose -f down up",
        "npm --silent run publish",
        "npm run -x publish",
        "gh pr view -w merge",
    ];
    check_verdicts(GUARDED, Verdict::Allow, &others);
}

#[test]
fn a_launcher_hides_nothing() {
    let launchers = [
        "cross-env A=1",
        "npx dotenv -e a.txt --",
        "npx -y",
        "direnv exec .",
        "aws-vault exec p --",
        "nix develop -c",
        "arch -arm64",
        "sshpass -p x",
        "perf stat -e cycles",
        "tmux new -d -s a",
        "uv tool run",
    ];
    let lines = launchers.map(|launcher| format!("{launcher} zap a"));
    check_verdicts(GUARDED, Verdict::Deny, &lines.each_ref().map(String::as_str));
    check_verdicts(GUARDED, Verdict::Deny, &["npx zap@2 a"]);
    check_verdicts(GUARDED, Verdict::Person, &["npx askgate@latest trust"]);
}

#[test]
fn a_git_alias_may_be_given_any_words() {
    check_verdicts(
        GUARDED,
        Verdict::Person,
        &["git -c alias.p=push p --force", "git -c 'alias.p=!git push' p -f"],
    );
    check_verdicts(GUARDED, Verdict::Allow, &["git config alias.st status"]);
}

#[test]
fn a_file_in_a_variable_a_url_or_a_setting_is_judged() {
    check_verdicts(
        GUARDED,
        Verdict::Deny,
        &[
            "GIT_TRACE=~/.ssh/a git status",
            "curl -sO 'https://a.example/x/.env?y'",
            "wget https://a.example/.env",
            "docker run --mount type=bind,source=$HOME/.ssh,target=/k a",
            "docker compose run -v ~/.ssh:/k a",
            "docker build --secret src=.env,id=a .",
            "ssh -o IdentityFile=~/.ssh/id h",
            "git log -L 1,2:.env",
            "git stash -- .env",
            "git stash -p .env",
            "yq .env",
            "yq e .a .env",
        ],
    );
    check_verdicts(GUARDED, Verdict::Ask, &["docker run -v /etc:/k a"]);
    check_verdicts(
        "* = allow; write: * = deny",
        Verdict::Deny,
        &["yq -i .a=1 a.txt b", "curl -O $url"],
    );
    check_verdicts(
        "* = allow; write: * = deny",
        Verdict::Allow,
        &["GIT_TRACE=1 git status", "wget -qO- a.example/b"],
    );
}

#[test]
fn patterns_messages_and_a_containers_paths_are_no_files_here() {
    check_verdicts(
        GUARDED,
        Verdict::Allow,
        &[
            "git diff -- . ':!.env'",
            "git add . ':(exclude).env'",
            "git log -L '/^fn main/,+10:a.txt'",
            "git checkout -b fix/load.env",
            "git stash push -m 'wip on .env'",
            "gh release create v1 -t 'load .env' -n 'reads .env'",
            "yq -i '.jobs.env.a = 1' a.txt",
            "npm test -- -t 'reads process.env.A'",
            "npm run test -- --grep /api",
            "aws ecs describe-tasks --query tasks.env",
            "docker run -v \"$PWD:/app\" -w /app a cat /etc/hosts",
            "docker compose exec app ls /app",
            "kubectl exec pod -- cat /etc/hosts",
        ],
    );
}

#[test]
fn a_count_is_safe_in_arithmetic() {
    let added = |command| format!("n=$({command}); echo $((n + 1))");
    let counts = [
        "grep -c a a.txt",
        "wc -l < a.txt | tr -d ' '",
        "stat -c%s a.txt",
        "git rev-list --count HEAD",
    ];
    check_verdicts(GUARDED, Verdict::Allow, &counts.map(added).each_ref().map(String::as_str));
    let texts = [
        "grep -c a a.txt b.txt",
        "cat a.txt | tr -d ' '",
        "stat -c%s --printf=a b",
        "stat -c%s $f",
    ];
    check_verdicts(GUARDED, Verdict::Person, &texts.map(added).each_ref().map(String::as_str));
}

#[test]
fn every_known_part_of_a_word_counts() {
    check_verdicts(GUARDED, Verdict::Deny, &[r#"cat "$a/.env.$b""#]);
    check_verdicts(
        GUARDED,
        Verdict::Person,
        &[
            r#"sed -n "1$a e zap;#$b" a.txt"#,
            r#"awk "NR==$a{system(\"zap\")} NR==$b" a.txt"#,
            r#"cat "./$a/.env$b""#,
            r#"cat "$d/.ssh/id""#,
            r#"cat "${d:-$HOME/.ssh}/id""#,
            r#"sed -n "1p;$(echo 'e zap')" a.txt"#,
            r#"s=$(echo 'system("zap")'); awk "BEGIN{$s}""#,
        ],
    );
    check_verdicts(
        "* = allow; path: ~/.config/a/* = deny",
        Verdict::Person,
        &["cat $XDG_CONFIG_HOME/a/b"],
    );
    check_verdicts(
        GUARDED,
        Verdict::Allow,
        &[r#"cat "src/$b.rs""#, r#"n=$(cat a.txt); echo "reading lines"; sed -n "${n}p" b.txt"#],
    );
}
