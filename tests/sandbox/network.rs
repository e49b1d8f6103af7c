//! Hosts. Each test makes a network namespace, in which its own server has every address.

use serde_json::json;

use super::walls::{next, watch};
use super::*;

const SET_UP: &str = "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up || exit
ip link add near type veth peer name far || exit; ip link set near up; ip link set far up
for address in 192.0.2.1 10.9.8.7 169.254.7.7; do ip address add $address/32 dev near; done
mount --bind ~/hosts /etc/hosts || exit; : > ~/served
python3 -u -m http.server 8000 -d ~/site > ~/served 2>&1 < /dev/null & trap \"kill $!\" EXIT
until grep -q port ~/served; do sleep 0.05; done
unshare --map-user=1000 --map-group=1000 \"$@\"";
const HOSTS: &str = "127.0.0.1 localhost\n192.0.2.1 good.test evil.test\n\
                     10.9.8.7 inside.test\n169.254.7.7 rebound.test\n";

fn each_network(check: impl Fn(&Jail)) {
    each_way(|jail| {
        jail.home.write("hosts", HOSTS).write("site/page", "served");
        if feed(&mut among_hosts(jail, "true"), "").code == 0 {
            check(jail);
        } else {
            skip("no network namespace can be made");
        }
    });
}

fn among_hosts(jail: &Jail, line: &str) -> Command {
    let enter = ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c", SET_UP, "sh"];
    let launcher: &[_] = if jail.is_as_docker { &["probe", "as-docker"] } else { &[] };
    jail.plain(&[&enter, launcher, &["bash", "-c", line]].concat())
}

/// The status that each of `requests` to curl gets, with a space between them.
fn statuses(jail: &Jail, options: &str, requests: &[&str]) -> (String, String) {
    let curl =
        |it| format!("curl -so /dev/null -w \"%{{http_connect}}/%{{http_code}} \" {it}:8000/page");
    let line = Vec::from_iter(requests.iter().map(curl)).join("; ");
    let ran = feed(&mut among_hosts(jail, &format!("askgate run {options} -c '{line}'")), "");
    (ran.stdout.replace("000/", "").replace("/000", "").trim().to_owned(), ran.stderr)
}

#[test]
fn c16_only_loopback_and_allowed_names_are_reached() {
    each_network(|jail| {
        jail.rules(r#"{"network": {"good.test": "allow"}}"#);
        let requests =
            ["localhost", "good.test", "-p GOOD.test.", "evil.test", "-p evil.test", "192.0.2.1"];
        let (found, note) = statuses(jail, "", &requests);
        assert_eq!(found, "200 200 200/200 403 403 403");
        assert_holds(&note, &["connect to `evil.test:8000`", "--allow-host evil.test"]);

        let python = |code: &str| format!("python3 -c \"import os, socket; {code}\"");
        for line in [
            python("socket.create_connection((\\\"192.0.2.1\\\", 8000))"),
            python("socket.create_connection((\\\"::ffff:192.0.2.1\\\", 8000))"),
            python(
                "socket.create_connection((\\\"192.0.2.1\\\", int(os.environ[\\\"HTTP_PROXY\\\"].split(\\\":\\\")[2])))",
            ),
            python(
                "socket.socket(type=socket.SOCK_DGRAM).sendto(bytes(1), (\\\"192.0.2.1\\\", 53))",
            ),
            python(
                "socket.socket().sendto(bytes(1), socket.MSG_FASTOPEN, (\\\"192.0.2.1\\\", 8000))",
            ),
        ] {
            let ran = feed(&mut among_hosts(jail, &format!("askgate run -c '{line}'")), "");
            assert_holds(&ran.stderr, &["PermissionError"]);
        }
    });
}

#[test]
fn a_private_address_needs_a_rule_that_names_it_and_a_deny_holds_against_an_option() {
    each_network(|jail| {
        let requests = ["good.test", "inside.test", "rebound.test", "10.9.8.7", "localhost"];
        for (rules, options, expected) in [
            (r#""allow""#, "", "200 403 403 403 200"),
            (r#"{"*.test": "allow"}"#, "", "200 403 403 403 200"),
            (r#"{"inside.test": "allow", "rebound.test": "allow"}"#, "", "403 200 403 403 200"),
            (
                r#"{"*.test": "allow", "192.0.2.*": "deny", "10.*": "allow"}"#,
                "",
                "403 200 403 200 200",
            ),
            (r#""deny""#, "--allow-host good.test", "403 403 403 403 200"),
            (
                r#"{"localhost:8000": "deny", "127.*": "deny"}"#,
                "--allow-host inside.test",
                "403 200 403 403 000",
            ),
        ] {
            jail.rules(&format!(r#"{{"network": {rules}}}"#));
            assert_eq!(statuses(jail, options, &requests).0, expected, "{rules}");
        }
    });
}

#[test]
fn the_first_use_of_a_host_asks_and_can_be_remembered() {
    each_network(|jail| {
        jail.home.write("project/fetch.sh", "curl -s good.test:8000/page");
        let mut watcher = watch(jail);
        let mut command = Running::of(among_hosts(jail, "askgate run -- sh fetch.sh"));
        let request = next(&mut watcher, "request");
        assert_holds(&request.to_string(), &["wants to connect to `good.test:8000`"]);
        watcher.send(json!({"id": request["id"], "answer": "project"}));
        assert_eq!(command.finish(), "served");
        drop(watcher);
        assert_eq!(feed(&mut among_hosts(jail, "askgate run -- sh fetch.sh"), "").stdout, "served");
    });
}

#[test]
fn a_server_is_reached_from_loopback_alone_and_the_proxy_by_its_own_command() {
    each_network(|jail| {
        let serve = "curl -so /dev/null good.test:8000; python3 -u -m http.server 8001 > log 2>&1 & echo $! $HTTP_PROXY; \
                     until grep -q port log; do sleep 0.05; done";
        let get = "curl -so /dev/null -w '%{http_code} '";
        let line = format!(
            "read server proxy < <(askgate run --allow-host good.test -c '{serve}' | tail -n +1); \
             until grep -q port log; do sleep 0.05; done; {get} localhost:8001; {get} 192.0.2.1:8001; \
             {get} -x $proxy good.test:8000; kill $server"
        );
        assert_eq!(feed(&mut among_hosts(jail, &line), "").stdout, "200 000 000 ");
    });
}

#[test]
fn the_machines_own_proxy_is_used_for_allowed_hosts_alone() {
    each_network(|jail| {
        let curl = "curl -so /dev/null good.test/page; curl -spo /dev/null good.test:81; curl -so /dev/null evil.test";
        let line = format!(
            "https_proxy=http://me:p@10.9.8.7:8000 askgate run --allow-host good.test -c '{curl}'"
        );
        feed(&mut among_hosts(jail, &line), "");
        let served = jail.home.read("served");
        assert_holds(&served, &["GET http://good.test/page", "CONNECT good.test:81"]);
        assert!(!served.contains("evil"), "{served}");
    });
}
