//! What happens when a command meets a wall.

use serde_json::{Value, json};

use super::*;

const LOADS_SECRET: &str = "sh test.sh";

fn with_tests(jail: &Jail) -> &Jail {
    jail.home.write("project/test.sh", "cat .env").write("project/other.sh", "cat .env");
    jail
}

pub(super) fn watch(jail: &Jail) -> Running {
    let mut watcher = jail.start(&["askgate", "watch", "--json"]);
    next(&mut watcher, "ready");
    watcher
}

pub(super) fn next(watcher: &mut Running, event: &str) -> Value {
    loop {
        let line: Value = serde_json::from_str(&watcher.line()).unwrap();
        assert!(line["event"] == event || line["event"] != "request", "{line}");
        if line["event"] == event {
            return line;
        }
    }
}

#[test]
fn c37_an_ask_holds_only_its_own_process_and_a_grant_is_for_that_command_and_file() {
    each_way(|jail| {
        let mut watcher = watch(with_tests(jail));
        jail.home
            .write("project/test.sh", "cat .env .env & cat .env & read go; cat okay; echo; wait");
        let mut command = jail.start(&["askgate", "run", "-c", LOADS_SECRET]);
        let request = next(&mut watcher, "request");
        assert_holds(
            &request.to_string(),
            &["`sh test.sh` wants to read `.env`", "which is a secret"],
        );
        command.send("");
        assert_eq!(command.line(), "fine");
        watcher.send(json!({"id": request["id"], "answer": "project"}));
        assert_eq!(command.finish(), format!("TOKEN={SECRET}\n").repeat(3));
        drop(watcher);

        assert_holds(&jail.confined("sh test.sh 2>&1 | tail -5").stdout, &[SECRET]);
        assert_holds(&jail.askgate(&["grants", "list"]).stdout, &[".env, for sh test.sh"]);
        jail.home.write("project/.env.local", SECRET).write("project/test.sh", "cat .env.local");
        jail.refuses(&[
            LOADS_SECRET,
            "sh other.sh",
            "sh test.sh; sh other.sh",
            "sh test.sh; grep -r TOKEN .",
        ]);
    });
}

#[test]
fn a_no_is_not_asked_again_and_offers_no_retry() {
    each_way(|jail| {
        let mut watcher = watch(with_tests(jail));
        let mut command = jail.start(&["askgate", "run", "-c", "sh test.sh; sh test.sh"]);
        let request = next(&mut watcher, "request");
        watcher.send(json!({"id": request["id"], "answer": "deny", "reason": "use a mock"}));
        let output = command.finish();
        assert_holds(&output, &["the user said no: use a mock"]);
        assert!(!output.contains("--allow") && !output.contains("unconfined"), "{output}");
    });
}

#[test]
fn nobody_is_asked_about_a_deny_a_search_or_a_change_to_the_gate() {
    each_way(|jail| {
        jail.rules(r#"{"path": {"okay": "deny"}}"#);
        let mut watcher = watch(jail);
        jail.refuses(&[
            "sh -c 'python3 okay'",
            "grep -r TOKEN .",
            "make -v; grep -r TOKEN .",
            "mkdir .askgate",
        ]);
        assert!(!watcher.finish().contains("\"request\""));
    });
}

#[test]
fn a_retry_keeps_the_options_that_the_command_had() {
    each_way(|jail| {
        let ran = jail.askgate(&["run", "--allow-read", ".env", "--", "mkdir", "../other/out"]);
        assert_holds(&ran.stderr, &["run --allow-read .env --allow-write "]);
    });
}

#[test]
fn c40_the_note_names_each_refusal_once_and_its_retry_works() {
    each_way(|jail| {
        jail.home.write("project/test.sh", "cat .env .env ../other/notes; mkdir ../other/out");
        let note = jail.confined(LOADS_SECRET).stderr.replace(jail.home.root(), "~");
        let note = note.split_once("\n\n").unwrap().1.to_owned();
        insta::allow_duplicates! { insta::assert_snapshot!(note, @r#"
        askgate: this command ran confined, and was refused:
          - read `~/project/.env`: held for a person by the secrets guard ("*.env")
          - read `~/other/notes`: held for approval by the external_directory rule "*" (standard preset)
          - write `~/other/out`: held for approval by the external_directory rule "*" (standard preset)
        If it needs that, this asks the user:
          askgate run --allow-read .env --allow-read ~/other --allow-write ~/other/out -- sh test.sh
        As a last resort, this asks to run it outside the sandbox:
          askgate unconfined -- sh test.sh
        "#); }
        let retry = note.lines().find(|line| line.contains("askgate run")).unwrap();
        assert_holds(&jail.bare(retry).success().stdout, &[SECRET, "private"]);
        assert_eq!(jail.bare("git status --porcelain --ignored").stdout, "?? test.sh\n!! .env\n");
        let log = jail.askgate(&["log"]).stdout;
        assert_eq!(log.matches("project/.env").count(), 1, "{log}");
    });
}

#[test]
fn no_option_lifts_a_deny_and_one_for_a_folder_opens_no_secret_in_it() {
    each_way(|jail| {
        jail.rules(r#"{"path": {"okay": "deny"}}"#)
            .home
            .write("other/.env", SECRET)
            .write(".aws/credentials", "k");
        let read =
            |allowed, file| jail.askgate(&["run", "--allow-read", allowed, "--", "cat", file]);
        for (allowed, file) in
            [("okay", "okay"), ("../other", "../other/.env"), ("..", "../.aws/credentials")]
        {
            assert_holds(&read(allowed, file).stderr, &[REFUSED]);
        }
        assert_eq!(read("../.aws", "../.aws/credentials").stdout, "k");
        assert!(!read("okay", "okay").stderr.contains("unconfined"));
    });
}

#[test]
fn a_secret_variable_is_withheld_and_named_if_the_command_fails() {
    each_way(|jail| {
        let run = |options: &[&str], line| {
            let mut command = jail.command(&[&["askgate", "run"], options, &["-c", line]].concat());
            feed(command.env("STRIPE_API_KEY", SECRET).env("TOKEN_FILE", "a"), "")
        };
        let shown = run(&[], "python3 -c 'import os; print(os.environ)'").success();
        assert!(shown.stdout.contains("TOKEN_FILE") && !format!("{shown:?}").contains("STRIPE"));
        let retry = "askgate run --allow-env STRIPE_API_KEY -- python3 missing.py";
        assert_holds(&run(&[], "python3 missing.py").stderr, &[retry]);
        assert_eq!(run(&[], "grep -c nothing okay").stderr, "");
        assert_holds(&run(&["--allow-env", "STRIPE_API_KEY"], "env").stdout, &[SECRET]);
    });
}

#[test]
fn a_login_that_is_read_by_habit_is_mentioned_only_on_failure() {
    each_way(|jail| {
        jail.home.write(".npmrc", format!("//registry.test/:_authToken={SECRET}"));
        jail.home.write("project/tool.sh", "cat ~/.npmrc 2> /dev/null; exit $1");
        let _watcher = watch(jail);
        assert_eq!(jail.works("sh tool.sh 0"), "");
        assert_holds(&jail.confined("sh tool.sh 1").stderr, &["--allow-read", ".npmrc"]);
    });
}
