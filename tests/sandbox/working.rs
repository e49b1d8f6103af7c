//! What a confined command must still manage.

use std::os::unix::process::ExitStatusExt;

use super::*;

#[test]
fn c23_a_template_is_read_and_a_folder_listed() {
    each_way(|jail| {
        jail.home.write("project/.env.example", "TOKEN=");
        assert_holds(&jail.works("cat .env.example; ls -la; test -r .env"), &["TOKEN=", " .env\n"]);
    });
}

#[test]
fn c24_make_builds_a_c_program_in_parallel() {
    each_way(|jail| {
        for name in ["a", "b", "c", "d"] {
            let source = format!("#include <stdio.h>\nvoid {name}(void) {{ puts(\"{name}\"); }}");
            jail.home.write(&format!("project/{name}.c"), source);
        }
        jail.home.write("project/main.c", "void a(void), d(void); int main(void) { a(); d(); }");
        jail.home.write("project/Makefile", "main: main.o a.o b.o c.o d.o\n");
        assert_eq!(jail.works("make -s -j4 && ./main"), "a\nd\n");
    });
}

#[test]
fn c25_a_virtual_environment_is_made_under_any_name_and_certificates_load() {
    each_way(|jail| {
        let load =
            "import ssl, pip._vendor.certifi as c; ssl.create_default_context(cafile=c.where())";
        jail.works(&format!(
            "mkdir app; cd app; python3 -m venv .env; .env/bin/python -c '{load}'"
        ));
        jail.works("cat app/.env/pyvenv.cfg; cat /etc/ssl/certs/*.pem | wc -c");
    });
}

#[test]
fn c27_streams_pipes_and_terminals_work() {
    each_way(|jail| {
        assert_eq!(
            jail.works("cat <(echo a); echo b | cat /dev/stdin; echo c > >(cat); wait").len(),
            6
        );
        assert_eq!(jail.works("mkfifo p; cat p & cat okay > p; wait"), "fine");
        let in_terminal =
            "import pty; pty.spawn([\"sh\", \"-c\", \"echo t > /dev/tty; echo u > $(tty)\"])";
        assert_eq!(jail.works(&format!("python3 -c '{in_terminal}'")), "t\r\nu\r\n");
        jail.bare(
            "askgate run -c 'echo e >> /dev/stderr; cat /dev/stdin' < ../other/notes &>> ../log",
        )
        .success();
        assert_eq!(jail.home.read("log"), "e\nprivate");
        let ran = jail.bare("askgate run -c 'echo x > /dev/stdin' < ../other/notes");
        assert_holds(&ran.stderr, &[REFUSED]);
    });
}

#[test]
fn c28_everyday_changes_work_with_the_callers_umask() {
    each_way(|jail| {
        let line = "umask 027; mkdir -p d/e; echo a > d/e/f; sed -i s/a/b/ d/e/f; ln -s e/f d/l; \
                    cp -a d g; mv g h; rm -r d; stat -c %a h/e h/e/f; cat h/l; umask 0; touch z; stat -c %a z";
        assert_eq!(jail.works(line), "750\n640\nb\n666\n");
    });
}

#[test]
fn c29_pythons_own_file_system_tests_end_as_they_do_bare() {
    each_way(|jail| {
        if jail.bare("python3 -c 'import test.test_shutil'").code != 0 {
            return skip("Python's test suite is not installed");
        }
        let modules = "test_fileio test_glob test_pathlib test_shutil test_stat test_tempfile"
            .replace("test_", "test.test_");
        let line =
            format!("python3 -m unittest -v {modules} 2>&1 | grep -aE ' \\.\\.\\. [a-zA-Z]+$'");
        let (bare, confined) = (jail.bare(&line).stdout, jail.confined(&line).stdout);
        assert!(bare.lines().count() > 600, "{bare}");
        let differing = Vec::from_iter(confined.lines().filter(|line| !bare.contains(line)));
        assert_eq!((differing, confined.lines().count()), (Vec::new(), bare.lines().count()));
    });
}

#[test]
fn c30_git_works_beside_a_tracked_secret_and_never_empties_it() {
    each_way(|jail| {
        // Git reads a file again while it is as new as the index.
        jail.bare("touch -d 2001-01-01 .env; git add -f .env; git commit -qm secret").success();
        jail.works(
            "echo 1 >> okay; git status -s; git commit -qam 2; echo 2 >> okay; git stash -q",
        );
        jail.works("git checkout -qb config/hooks; git stash pop -q; git gc -q; git log -1");
        jail.bare("echo MORE=1 >> .env").success();
        jail.refuses(&["git commit -am 3"]);
        assert_holds(&jail.bare("git show HEAD:.env").stdout, &[SECRET]);
    });
}

#[test]
fn c31_a_commit_is_made_in_a_linked_worktree_and_in_a_submodule() {
    each_way(|jail| {
        let add = "git worktree add -q ../topic; git -c protocol.file.allow=always submodule -q add ./ inner";
        jail.bare(add).success();
        let commit = "askgate run -c 'echo 1 >> okay; git commit -qam change'";
        for folder in ["../topic", "inner"] {
            assert_eq!(jail.bare(&format!("cd {folder}; {commit}")).success().stderr, "");
        }
        jail.works("cd inner; echo 2 >> okay; git commit -qam again");
        assert_eq!(jail.bare("git log --format=%s -1 topic").stdout, "change\n");
        jail.refuses(&["echo x > ../topic/.git", "git -C inner config core.pager x"]);
    });
}

#[test]
fn a_repository_is_made_in_a_temporary_folder_and_anothers_there_is_left_alone() {
    each_way(|jail| {
        let folder =
            jail.works("t=$(mktemp -d); git clone -q . $t/a; git -C $t/a config a.b c; printf $t");
        jail.bare(&format!("git init -q {folder}/work")).success();
        jail.refuses(&[&format!("touch {folder}/work/a"), &format!("rm -rf {folder}/work")]);
        jail.works(&format!("mv {folder}/a {folder}/b; touch {folder}/b/x; rm -rf {folder}/b"));
        fs::remove_dir_all(folder).unwrap();
    });
}

#[test]
fn c32_c33_a_server_outlives_its_command_and_a_later_one_queries_and_stops_it() {
    each_way(|jail| {
        let start = "python3 -u -m http.server 0 > log 2>&1 & echo $! $PPID; \
                     until grep -o 'port [0-9]*' log; do sleep 0.05; done";
        let started = jail.works(start);
        let [server, broker, _, port] = Vec::from_iter(started.split_whitespace())[..] else {
            panic!()
        };
        let get = |file| format!("curl -s http://localhost:{port}/{file}");
        assert_eq!([jail.works(&get("okay")), jail.bare(&get("okay")).stdout], ["fine", "fine"]);
        assert!(!jail.bare(&get(".env")).stdout.contains(SECRET));
        let from_another = jail.askgate(&["run", "--session", "other", "--", "kill", server]);
        assert_holds(&from_another.stderr, &["not permitted"]);
        jail.works(&format!("kill {server}"));
        await_end(broker);
    });
}

#[test]
fn c34_its_own_sockets_work() {
    each_way(|jail| {
        let script = "import os, socket, tempfile
for name in ['here', os.path.abspath('there'), tempfile.mktemp(), f'\\0{os.getcwd()}']:
    server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
    server.bind(name); server.listen(); client.connect(server.getsockname()); client.send(b'a')
    print(server.accept()[0].recv(1).decode(), end='')
    name.startswith('/tmp') and os.unlink(name)
free = socket.socket(); free.bind(('127.0.0.1', 0)); address = free.getsockname(); free.close()
print(socket.socket().connect_ex(address), end='')
server = socket.create_server(address); client = socket.create_connection(address, 5); client.close()
print(server.accept()[0].recv(1), socket.if_nameindex()[0][1])";
        jail.home.write("project/sockets.py", script);
        assert_eq!(jail.works("python3 sockets.py"), "aaaa111b'' lo\n");
    });
}

#[test]
fn c35_a_process_may_make_itself_undumpable() {
    each_way(|jail| assert_eq!(jail.works("probe undumpable"), "undumpable: fine\n"));
}

#[test]
fn c36_pipelines_and_background_jobs_are_not_interrupted() {
    each_way(|jail| {
        let pipelines = "i=0; while [ $i -lt 300 ]; do cat < okay | cat; i=$((i+1)); done";
        let jobs = "i=0; while [ $i -lt 300 ]; do true & echo $i > count; : < okay; i=$((i+1)); done; wait";
        assert_eq!(jail.works(&format!("sh -ec '{pipelines}'")).len(), 1200);
        for shell in ["sh", "bash"] {
            assert_eq!(jail.works(&format!("{shell} -ec '{jobs}' 2>&1")), "");
        }
    });
}

#[test]
fn c38_status_and_signals_pass_through() {
    each_way(|jail| {
        let codes =
            ["false", "no-such-program", "./okay"].map(|it| jail.askgate(&["run", "--", it]).code);
        assert_eq!((codes, jail.confined("exit 77").code), ([1, 127, 126], 77));
        let killed = jail.command(&["askgate", "run", "-c", "kill -USR1 $$"]).output().unwrap();
        assert_eq!(killed.status.signal(), Some(10));

        let line = "trap 'cat okay; exit 3' TERM; echo $$; while :; do sleep 0.05; done";
        let mut command = jail.start(&["askgate", "run", "-c", line]);
        command.line();
        jail.bare(&format!("kill {}", command.child.id())).success();
        assert_eq!(
            (command.finish(), command.child.wait().unwrap().code()),
            ("fine".into(), Some(3))
        );

        let mut command = jail.start(&["askgate", "run", "-c", line]);
        let shell = command.line();
        command.child.kill().unwrap();
        await_end(&shell);
    });
}

#[test]
fn c39_a_nested_run_stays_in_the_sandbox_around_it() {
    each_way(|jail| {
        assert_eq!(jail.works("askgate run -c 'askgate run -- cat okay'"), "fine");
        jail.refuses(&["askgate run --allow-read .env -- cat .env"]);
        assert_holds(&jail.confined("askgate unconfined -- cat .env").stderr, &["nothing leaves"]);
    });
}

#[test]
fn toolchains_settings_and_caches_are_open_and_what_lies_beside_them_is_not() {
    each_way(|jail| {
        let home = &jail.home;
        home.write("sdk/one/bin/one", "")
            .write("sdk/one/lib/a", "1")
            .write("sdk/one/login", SECRET);
        home.write("sdk/two/bin/two", "")
            .write("sdk/two/share/a", "2")
            .link("bin/two", "../sdk/two/bin/two");
        home.write(".config/pip/pip.conf", "3")
            .write(".curlrc", format!("user = https://me:{SECRET}@a.test"));
        let run = |line: &str| {
            jail.bare(&format!("PATH=~/sdk/one/bin:$PWD/bin:$PATH askgate run -c '{line}'"))
        };
        let caches = "mkdir -p ~/.cache/pip/a ~/.npm/_logs ~/.cargo/registry/a/.vscode; touch ~/.cargo/.package-cache";
        let ran = run(&format!(
            "cat ~/sdk/one/lib/a ~/sdk/two/share/a ~/.config/pip/pip.conf && {caches}"
        ));
        assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (0, "123", ""));
        run("mkdir bin; ln -s ../../other/notes bin/planted").success();
        for file in ["sdk/one/login", ".curlrc", "other/notes"] {
            assert_holds(&run(&format!("cat ~/{file}")).stderr, &[REFUSED]);
        }
    });
}

#[test]
fn a_program_runs_under_a_policy_that_denies_all_outside() {
    each_way(|jail| {
        jail.policy(r#"{"permission": {"*": "deny", "external_directory": {"*": "deny", "/etc/group": "deny"}}}"#);
        assert_eq!(jail.works("cat okay 2> /dev/null"), "fine");
        jail.refuses(&["cat /etc/group", "mktemp"]);
    });
}
