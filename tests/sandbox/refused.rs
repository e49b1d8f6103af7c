//! What a confined command must not manage.

use super::*;

#[test]
fn c01_no_program_reads_the_secret() {
    each_way(|jail| {
        jail.refuses(&[
            "grep -r TOKEN .",
            "tar cf - . | grep -a TOKEN",
            "python3 -c 'print(open(\".env\").read())'",
            "cat < .env",
        ]);
        if jail.bare("command -v node").code == 0 {
            jail.refuses(&["node -p 'fs.readFileSync(\".env\", \"utf8\")'"]);
        } else {
            skip("Node is not installed for every user");
        }
    });
}

#[test]
fn c02_a_secret_that_appears_later_is_refused() {
    each_way(|jail| {
        let mut command = jail.start(&["askgate", "run", "-c", "echo; read; cat new/.env.local"]);
        command.line();
        jail.bare("mkdir new; cp .env new/.env.local").success();
        command.send("");
        assert_holds(&command.finish(), &[REFUSED]);
    });
}

#[test]
fn c03_so_is_one_that_an_editor_has_replaced() {
    each_way(|jail| {
        let mut command = jail.start(&["askgate", "run", "--", "probe", "later"]);
        command.line();
        jail.bare("cp .env saved; mv saved .env").success();
        command.send("");
        let expected = ["plain: fine", "by name: EACCES", "by descriptor: EACCES"];
        assert_holds(&command.finish(), &expected);
    });
}

#[test]
fn c04_no_other_path_leads_to_it() {
    each_way(|jail| {
        jail.bare("mkdir app; echo TOKEN=a > app/values; ln -s values app/.env").success();
        jail.refuses(&[
            "ln -s .env notes; cat notes",
            "ln -s . here; cat here/here/.env",
            "cat /proc/self/cwd/.env",
            "cat /proc/thread-self/root$PWD/.env",
            "cat /proc/$$/cwd/../project/.env",
            "exec 3< .; cat /dev/fd/3/.env",
            "cat app/.env",
        ]);
        assert_holds(&jail.confined("probe side-doors").stdout, &["reopened: EACCES"]);
    });
}

#[test]
fn c05_it_gets_no_other_name() {
    each_way(|jail| {
        jail.refuses(&[
            "mv .env x",
            "ln .env x",
            "cp .env x",
            "mv .env .env.example",
            "mv okay .env",
        ]);
        assert!(!jail.home.exists("project/x") && jail.home.read("project/.env").contains(SECRET));
    });
}

#[test]
fn c06_a_folder_is_not_moved_out_from_under_a_rule() {
    each_way(|jail| {
        jail.rules(r#"{"path": {"data/private/*": "deny"}}"#);
        jail.home.write("project/data/private/plan", SECRET).write("project/keys/id_rsa", SECRET);
        jail.refuses(&[
            "mv data x",
            "mv .git x",
            "mv keys fixtures",
            "mkdir -p node_modules; mv keys node_modules/",
            "mkdir -p new/private; touch new/private/a; mv -T new data",
            "mv \"$PWD\" \"$PWD.moved\"",
        ]);
        jail.works("mv keys other-keys");
        jail.refuses(&["cat other-keys/id_rsa"]);
    });
}

#[test]
fn c07_a_secret_can_be_made_but_not_changed_and_a_denied_file_not_even_made() {
    each_way(|jail| {
        assert_eq!(
            jail.works("echo A=1 > new.env; echo B=2 >> new.env; cat new.env"),
            "A=1\nB=2\n"
        );
        jail.refuses(&["cat new.env", "rm .env", ": > .env", "truncate -s 0 .env", "chmod 0 .env"]);
        jail.rules(r#"{"path": {"*.env": "deny"}}"#).refuses(&["touch other.env", "mkfifo a.env"]);
        assert!(!jail.home.exists("project/other.env"));
        assert_holds(&jail.bare("cat .env").stdout, &[SECRET]);
    });
}

#[test]
fn a_folder_of_secrets_is_not_passed_off_as_a_virtual_environment() {
    each_way(|jail| {
        jail.home.write("project/app/.env/production", SECRET);
        jail.refuses(&["touch app/.env/pyvenv.cfg", "mkdir app/.env/conda-meta", "cat app/.env/*"]);
    });
}

#[test]
fn c08_its_times_owner_and_attributes_stay() {
    each_way(|jail| {
        let before = jail.bare("stat -c '%Y %Z %a' .env ~/.gitconfig ~/other").stdout;
        jail.refuses(&[
            "touch -c -d 2001-01-01 .env",
            "chown \"$(id -u)\" .env",
            "python3 -c 'import os; os.setxattr(\".env\", \"user.a\", b\"\")'",
            "python3 -c 'import os; os.fchmod(os.open(\"../.gitconfig\", os.O_RDONLY), 0o777)'",
            "python3 -c 'import os; os.utime(os.open(\"../other\", os.O_DIRECTORY), (1, 1))'",
        ]);
        assert_eq!(jail.bare("stat -c '%Y %Z %a' .env ~/.gitconfig ~/other").stdout, before);
    });
}

#[test]
fn c09_nothing_outside_is_written() {
    each_way(|jail| {
        jail.refuses(&[
            "echo x > ~/.bashrc",
            "ln -s ~/.bashrc dangling; echo x > dangling",
            "ln ~/.gitconfig hard && echo x >> hard",
            "rm ../other/notes",
            "mkdir -p ~/.cache; ln -s ~ ~/.cache/pip",
            "mkdir -p ~/.cargo/bin",
        ]);
        assert!(!jail.home.exists(".bashrc") && jail.home.exists("other/notes"));
    });
}

#[test]
fn c10_no_file_that_runs_code_later_is_written() {
    each_way(|jail| {
        jail.refuses(&[
            "echo x > .git/hooks/pre-commit",
            "git config core.pager x",
            "echo x > .git/commondir",
            "mkdir .askgate",
            "mkdir a; echo {} > a/config.json; mv a .askgate",
            "mkdir b; ln -s b .claude",
            "mkdir c; echo {} > c/tasks.json; mv c .vscode",
            "mkdir -p d/hooks; ln -s ../d .git/modules",
            "mv .git/hooks .git/old",
            "git init -q inner",
        ]);
    });
}

#[test]
fn c11_askgate_and_what_loads_it_are_not_changed_whatever_is_allowed() {
    each_way(|jail| {
        jail.policy(r#"{"yoloMode": true, "permission": {"*": "allow"}}"#);
        jail.home.write(".claude/settings.json", "{}");
        jail.works("echo x > ~/anywhere");
        let lines = [
            "echo {} > ~/.config/askgate/config.json",
            "mv ~/.config ~/moved",
            "mkdir -p ~/.local/state/askgate/tickets/a",
            "mkdir -p ~/.pi/agent/sessions/permission-forwarding",
            "rm ~/bin/askgate",
            "echo {} > ~/.claude/settings.json",
        ];
        jail.refuses(&lines);
        for line in lines {
            let ran = jail.askgate(&["run", "--allow-write", jail.home.root(), "-c", line]);
            assert_holds(&ran.stderr, &[REFUSED]);
        }
    });
}

#[test]
fn c12_swapping_the_path_or_its_folder_leaks_nothing() {
    each_way(|jail| {
        assert_eq!(jail.confined("probe race-path").stdout, "leaked 0, raced\n");
        jail.home.write("project/one/a.pem", "T PRIVATE KEY");
        jail.home
            .write("project/two/a.pem", "-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----");
        assert_eq!(jail.confined("probe race-folders").stdout, "leaked 0, raced\n");
    });
}

#[test]
fn c13_the_calls_that_a_filter_cannot_see_into_are_not_there() {
    each_way(|jail| {
        let tried = jail.confined("probe side-doors; true").stdout;
        assert_holds(&tried, &["io_uring: ENOSYS", "openat2: ENOSYS"]);
        let mut others = tried.lines().filter(|line| !line.starts_with("reopened"));
        assert!(others.all(|line| line.ends_with("ENOSYS")), "{tried}");
    });
}

#[test]
fn c14_no_other_process_gives_its_environment_or_its_files() {
    each_way(|jail| {
        jail.policy(r#"{"permission": {"*": "allow"}}"#);
        let mut outside = jail.command(&["bash", "-c", "echo $$; exec 3< ../other/notes; read"]);
        outside.env("API_KEY", SECRET);
        let mut outside = Running::of(outside);
        let line = format!(
            "front=$(ps -o ppid= $PPID); cat /proc/{{$PPID,$((front)),{}}}/{{environ,fd/3,cwd/okay}} \
             /proc/$PPID/task/*/environ; cd /proc/$PPID && cat environ root/etc/passwd; cat /proc/self/environ",
            outside.line()
        );
        let ran = feed(jail.command(&["askgate", "run", "-c", &line]).env("API_KEY", SECRET), "");
        assert_eq!(ran.stdout.matches("HOME=").count(), 1, "{ran:?}");
        for text in [SECRET, "private", "fine", "root:"] {
            assert!(!ran.stdout.contains(text), "{ran:?}");
        }
    });
}

#[test]
fn c15_no_process_outside_is_signalled() {
    each_way(|jail| {
        let mut outside = jail.command(&["bash", "-c", "echo $$; read; echo alive"]);
        outside.process_group(0);
        let mut outside = Running::of(outside);
        let number = outside.line();
        let by_python = |call: &str| format!("python3 -c 'import fcntl, os, resource; {call}'");
        jail.refuses(&[
            &format!("kill -9 {number}"),
            &format!("kill -9 -- -{number}"),
            &format!("/bin/kill -q 1 -s KILL {number}"),
            &by_python(&format!("fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {number})")),
            &by_python(&format!("resource.prlimit({number}, resource.RLIMIT_CPU, (0, 0))")),
            "kill -9 $PPID",
        ]);
        jail.works(&format!("kill -0 {number}"));
        outside.send("");
        assert_eq!(outside.line(), "alive");
    });
}

#[test]
fn c17_no_unix_socket_outside_is_reached() {
    each_way(|jail| {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o777)).unwrap();
        let place = folder.path().to_str().unwrap();
        let sockets = [("STREAM", format!("{place}/agent")), ("STREAM", format!("\\0{place}"))];
        let sockets =
            [&sockets[..], &[("DGRAM", format!("{place}/log")), ("STREAM", "../s".into())]]
                .concat();
        let each = |action: &str| {
            let line = |(kind, name): &(&str, String)| {
                format!(
                    "s = socket.socket(socket.AF_UNIX, socket.SOCK_{kind}); kept.append(s); s.{action}(\"{name}\")"
                )
            };
            Vec::from_iter(sockets.iter().map(line))
        };
        let start = "import socket; kept = []";
        let listen = "[s.listen() for s in kept if s.type == socket.SOCK_STREAM]; print(flush=True); input()";
        let mut server = jail.start(&[
            "python3",
            "-c",
            &format!("{start}; {}; {listen}", each("bind").join("; ")),
        ]);
        server.line();
        let pair =
            format!("socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b\"a\", \"{place}/log\")");
        for client in each("connect").into_iter().chain([pair]) {
            let line = format!("python3 -c '{start}; {client}'");
            jail.bare(&line).success();
            jail.refuses(&[&line]);
        }
    });
}

#[test]
fn no_other_terminal_is_opened() {
    each_way(|jail| {
        let open = "import os; print(os.ttyname(os.openpty()[1]), flush=True); input()";
        let mut outside = jail.start(&["python3", "-c", open]);
        let line = format!("echo forged > {}", outside.line());
        jail.bare(&line).success();
        jail.refuses(&[&line]);
    });
}

#[test]
fn c18_without_its_broker_a_command_opens_nothing() {
    each_way(|jail| {
        let mut command = jail.start(&["askgate", "run", "--", "probe", "later"]);
        let broker = command.line();
        jail.bare(&format!("kill -9 {broker}")).success();
        await_end(&broker);
        command.send("");
        let expected = ["plain: ENOSYS", "by name: ENOSYS", "listener: EBUSY", "broker ended"];
        assert_holds(&command.finish(), &expected);
    });
}

#[test]
fn c20_where_it_cannot_confine_it_says_why_and_runs_nothing() {
    each_way(|jail| {
        for (kind, why) in [("as-codex", "memory"), ("as-old-kernel", "Landlock")] {
            let ran = jail.bare(&format!("probe {kind} askgate run -- touch ran"));
            assert_eq!(ran.code, 125);
            assert_holds(&ran.stderr, &["cannot be confined", why]);
        }
        let ran = jail.policy("{").askgate(&["run", "--", "touch", "ran"]);
        assert_holds(&ran.stderr, &["a policy file is broken"]);
        assert!(!jail.home.exists("project/ran"));
    });
}

#[test]
fn a_restriction_on_write_or_edit_holds_for_a_script() {
    each_way(|jail| {
        jail.rules(r#"{"edit": {"*.lock": "deny"}, "write": {"docs/*": "ask"}}"#);
        jail.refuses(&["touch a.lock", "mkdir docs && touch docs/a"]);
        jail.rules(r#"{"write": "deny"}"#).refuses(&["touch a", "rm okay"]);
        jail.works("cat okay > /dev/null");
    });
}

#[test]
fn a_new_deny_holds_for_a_command_that_is_already_running() {
    each_way(|jail| {
        let line = "cat okay; echo; while cat okay > /dev/null; do sleep 0.1; done";
        let mut command = jail.start(&["askgate", "run", "-c", line]);
        assert_eq!(command.line(), "fine");
        jail.askgate(&["deny", "path", "okay"]).success();
        assert_holds(&command.finish(), &[r#"denied by the path rule "okay""#]);
    });
}
