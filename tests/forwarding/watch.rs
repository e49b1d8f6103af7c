//! `askgate watch`, as a script and a person use it.

use super::*;

#[test]
fn each_answer_holds_as_far_as_it_says() {
    let home = asking_home();
    fs::create_dir(home.path("other")).unwrap();
    let mut watcher = ready(home.command(&["watch", "--json"]));
    let places: [&[&str]; 3] = [&["--session", "child"], &[], &["--project", "../other"]];
    let answers = [
        ("once", [3, 3, 3]),
        ("session", [0, 3, 3]),
        ("project", [0, 0, 3]),
        ("everywhere", [0, 0, 0]),
    ];
    for (answer, codes) in answers {
        let asking = ask(&home, &format!("tool {answer} a"));
        let request = event(&mut watcher, "request");
        assert_eq!(request["patterns"], json!([format!("tool {answer} *")]));
        watcher.write(json!({"id": request["id"], "answer": answer}));
        assert_eq!(outcome(asking)["action"], "allow");
        let check = |place: &[&str]| {
            home.run(&[&["check"], place, &["bash", &format!("tool {answer} b")]].concat()).code
        };
        assert_eq!(places.map(check), codes, "{answer}");
    }
    assert!(!home.read(USER_POLICY).contains("tool"));
}

#[test]
fn a_watcher_of_one_session_gets_no_other_and_comes_before_one_of_all() {
    let home = asking_home();
    let mut own = watcher(&home);
    assert_unavailable(
        home.command(&["authorize", "--json", "bash", "make"]).spawn().unwrap(),
        "no approver",
    );
    let mut general = ready(home.command(&["watch", "--json"]));
    let asking = ask(&home, "make");
    event(&mut own, "request");
    own.close();
    let request = event(&mut general, "request");
    general.write(json!({"id": request["id"], "answer": "deny", "reason": "use ninja"}));
    general.close();
    assert_holds(outcome(asking)["reason"].as_str().unwrap(), &["The user refused", "use ninja"]);
}

#[test]
fn a_bad_line_is_an_error_and_the_ask_still_waits() {
    let home = asking_home();
    let mut watcher = watcher(&home);
    let asking = ask(&home, "git push origin");
    let id = event(&mut watcher, "request")["id"].take();
    let bad = [
        json!("yes"),
        json!({"id": id}),
        json!({"id": id, "answer": "yes"}),
        json!({"id": "other", "answer": "once"}),
        json!({"id": id, "answer": "session", "patterns": [""]}),
        json!({"id": id, "answer": "once", "reason": "x".repeat(2 << 20)}),
    ];
    for line in bad {
        watcher.write(line);
        event(&mut watcher, "error");
    }
    watcher.write(format!(
        "\r\n{}\r",
        json!({"id": id, "answer": "session", "patterns": ["git push origin *"]})
    ));
    assert_eq!(outcome(asking)["resolution"], "user_approved_for_session");
    let check = |command| home.run(&["check", "--session", "child", "bash", command]).code;
    assert_eq!(["git push origin main", "git push fork"].map(check), [0, 3]);
}

#[test]
fn one_grant_clears_the_other_waiting_asks_of_its_session() {
    let home = asking_home();
    let mut watcher = watcher(&home);
    let asking = [ask(&home, "git add a"), ask(&home, "git add b")];
    let [first, second] = [(); 2].map(|()| event(&mut watcher, "request")["id"].take());
    watcher.write(json!({"id": first, "answer": "session"}));
    assert_eq!(event(&mut watcher, "withdrawn")["id"], second);
    assert_eq!(asking.map(|asking| outcome(asking)["action"].take()), ["allow", "allow"]);
}

#[test]
fn without_a_terminal_it_points_to_json() {
    let ran = asking_home().run(&["watch"]);
    assert_eq!(ran.code, 1);
    assert_holds(&ran.stderr, &["needs a terminal", "--json"]);
}

#[test]
fn an_mcp_grant_covers_the_tool_and_the_whole_server_is_a_second_choice() {
    let home = asking_home();
    let (mut watcher, mut client) = (watcher(&home), Engine::prompting(&home, "own"));
    let mut child = subagent(&home, "child");
    let call = |tool| json!({"tool": format!("mcp__db__{tool}"), "input": {}});
    for (tool, whole_server, other) in [("get_file", false, "ask"), ("put_file", true, "allow")] {
        let mut reply = json!({"answer": "session", "wholeServer": whole_server});
        let ids = [&mut client, &mut child].map(|engine| engine.send("authorize", call(tool)));
        let (prompt, request) = (client.next("prompt"), event(&mut watcher, "request"));
        for shown in [&prompt["params"], &request] {
            assert_eq!(shown["grants"], json!([format!("mcp: exactly db:{tool}")]));
            assert_eq!(shown["serverGrants"], json!(["mcp: db:*"]));
            assert_eq!(shown["serverAnswers"], json!(["session", "project", "everywhere"]));
        }
        client.reply(&prompt, reply.clone());
        reply["id"] = request["id"].clone();
        watcher.write(reply);
        for (engine, id) in [&mut client, &mut child].into_iter().zip(ids) {
            assert_eq!(engine.result(id)["resolution"], "user_approved_for_session");
            for (tool, action) in [(tool, "allow"), ("drop_table", other)] {
                let id = engine.send("check", call(tool));
                assert_eq!(engine.result(id)["action"], action, "{tool}");
            }
        }
    }
}

#[test]
fn a_watcher_and_a_client_have_one_menu() {
    let home = Home::with_rules(r#"{"*": "allow", "external_directory": "ask"}"#);
    let (mut watcher, mut client) = (watcher(&home), Engine::prompting(&home, "own"));
    let mut child = subagent(&home, "child");
    let call = |tool, path| json!({"tool": tool, "input": {"path": path}});
    let read = call("read", "/srv/data/a");
    let ids = [&mut client, &mut child].map(|engine| engine.send("authorize", read.clone()));
    let (prompt, request) = (client.next("prompt"), event(&mut watcher, "request"));
    for shown in [&prompt["params"], &request] {
        let answers = ["once", "session", "sessionBoth", "project", "everywhere", "deny"];
        assert_eq!(
            (&shown["answers"], &shown["patterns"]),
            (&json!(answers), &json!(["/srv/data/*"]))
        );
    }
    let mut reply = json!({"answer": "sessionBoth", "patterns": ["/srv/data/a*"]});
    client.reply(&prompt, reply.clone());
    reply["id"] = request["id"].clone();
    watcher.write(reply);
    for (engine, id) in [&mut client, &mut child].into_iter().zip(ids) {
        assert_eq!(engine.result(id)["action"], "allow");
        for (path, action) in [("/srv/data/a2", "allow"), ("/srv/data/b", "ask")] {
            let id = engine.send("check", call("write", path));
            assert_eq!(engine.result(id)["action"], action, "{path}");
        }
    }
}
