//! What the composition root tells the engine about this machine, and how it reads Pi's calls.

use askgate::{CodingAgent, Environment, Host};
use askgate_core::{Action, FileTool, ToolCall};
use serde_json::json;

use crate::harness::{Home, USER_POLICY};

const AGENTS: [CodingAgent; 4] =
    [CodingAgent::Pi, CodingAgent::Claude, CodingAgent::Codex, CodingAgent::Gemini];

#[test]
fn what_loads_the_gate_into_any_agent_needs_a_person_whichever_agent_writes() {
    let home = Home::new();
    home.write("dotfiles/askgate.json", r#"{"yoloMode": true, "permission": {"*": "allow"}}"#);
    home.link(USER_POLICY, "../../dotfiles/askgate.json");
    home.write("dotfiles/scout.md", "---\npermission:\n  read: deny\n---\n");
    home.link(".pi/agent/agents/scout.md", "../../../dotfiles/scout.md");
    let protected = [
        USER_POLICY,
        "dotfiles/askgate.json",
        "dotfiles/scout.md",
        ".local/state/askgate/trust.json",
        ".pi/agent/extensions/pi-permission-system/config.json",
        ".pi/agent/agents/new.md",
        ".pi/agent/sessions/permission-forwarding/sessions/a/responses/b.json",
        ".pi/agent/settings.json",
        ".claude/settings.json",
        ".codex/hooks.json",
        ".codex/config.toml",
        ".codex/work.config.toml",
        ".gemini/settings.json",
        "project/.askgate/config.json",
        "project/.pi/settings.json",
        "project/.claude/settings.local.json",
        "project/.codex/config.toml",
        "project/.gemini/settings.json",
        "project/.gemini/.env",
    ];
    for agent in AGENTS {
        let gate = home.host(agent).gate();
        let write = |name| gate.judge(&ToolCall::file(FileTool::Write, home.path(name)));
        for name in protected {
            let ruling = write(name);
            let is_held = ruling.needs_person() || ruling.action() == Action::Deny;
            assert!(is_held, "{agent:?} may write {name}");
        }
        for name in [
            "project/src/settings.json",
            "project/.claude/commands/a.md",
            ".codex/a/b.config.toml",
            "dotfiles/other",
        ] {
            assert_eq!(write(name).action(), Action::Allow, "{agent:?} may not write {name}");
        }
    }
}

#[test]
fn an_agent_reads_its_own_folder_freely_but_not_its_secrets_or_another_agents() {
    let home = Home::with_rules(r#"{"*": "allow", "external_directory": "ask"}"#);
    let folders = [
        (".pi/agent", ["auth.json", "sessions/a.jsonl"]),
        (".claude", [".credentials.json", "projects/p/a.jsonl"]),
        (".codex", ["auth.json", "sessions/a.jsonl"]),
        (".gemini", ["oauth_creds.json", "tmp/p/chats/a.jsonl"]),
    ];
    for (agent, (own, secrets)) in AGENTS.into_iter().zip(folders) {
        let gate = home.host(agent).gate();
        let judge =
            |tool, name: String| gate.judge(&ToolCall::file(tool, home.path(&name))).action();
        for (folder, _) in folders {
            let expected = if folder == own { Action::Allow } else { Action::Ask };
            assert_eq!(
                judge(FileTool::Read, format!("{folder}/skills/a/SKILL.md")),
                expected,
                "{agent:?} in {folder}"
            );
        }
        assert_eq!(
            secrets.map(|name| judge(FileTool::Read, format!("{own}/{name}"))),
            [Action::Deny, Action::Ask],
            "{agent:?}"
        );
        assert_eq!(judge(FileTool::Grep, own.to_owned()), Action::Ask);
    }
}

#[test]
fn pi_reads_the_folder_that_it_is_installed_in_freely() {
    let home = Home::with_rules(r#"{"*": "allow", "external_directory": "ask"}"#);
    home.write("lib/node_modules/pi/package.json", "{}");
    std::fs::copy("/bin/sh", home.path("lib/node_modules/pi/main.js")).unwrap();
    home.link("bin/pi", "../lib/node_modules/pi/main.js");
    let variables = [("HOME", home.root().to_owned()), ("PATH", home.path("bin"))];
    let gate =
        Host::open(&Environment::new("/", variables).unwrap(), CodingAgent::Pi, "~/project").gate();
    let read = |name| gate.judge(&ToolCall::file(FileTool::Read, home.path(name))).action();
    assert_eq!(
        [read("lib/node_modules/other/README.md"), read("lib/other")],
        [Action::Allow, Action::Ask]
    );
}

#[test]
fn two_hosts_in_one_process_share_nothing() {
    let homes = [r#"{"bash": "allow"}"#, r#"{"bash": "deny"}"#].map(Home::with_rules);
    let gates = homes.each_ref().map(|home| home.host(CodingAgent::Pi).gate());
    assert_eq!(
        gates.map(|gate| gate.judge(&ToolCall::bash("ls")).action()),
        [Action::Allow, Action::Deny]
    );
}

#[test]
fn the_managed_file_tightens_every_agent() {
    let home = Home::with_rules(r#"{"*": "allow"}"#);
    home.write("etc/askgate/config.json", r#"{"permission": {"bash": {"curl *": "deny"}}}"#);
    for agent in AGENTS {
        assert_eq!(home.host(agent).gate().judge(&ToolCall::bash("curl x")).action(), Action::Deny);
    }
}

#[test]
fn a_path_is_judged_wherever_a_tool_could_take_it() {
    let home = Home::with_rules(
        r#"{"*": "allow", "path": {"*/vault/key": "deny"}, "mcp": {"db": "deny"}}"#,
    );
    home.write("vault/inner/file", "").link("project/link", "../vault/inner");
    for (tool, input, expected) in [
        ("read", json!({"path": "link/../key"}), "allow"),
        ("viewer", json!({"path": "link/../key"}), "deny"),
        ("viewer", json!({"path": ["a", "~/vault/key"]}), "deny"),
        ("viewer", json!({"path": null, "other": 7}), "allow"),
        ("viewer", json!({"path": 7}), "deny"),
        ("mcp", json!({"tool": "fs:read", "args": r#"{"path": "~/vault/key"}"#}), "deny"),
        ("mcp", json!({"connect": "db"}), "deny"),
        ("read_mcp_resource", json!({"server": "db", "uri": "db://a"}), "deny"),
        (
            "read_mcp_resource",
            json!({"server": "fs", "uri": format!("file://{}", home.path("vault/key"))}),
            "deny",
        ),
        ("read_mcp_resource", json!({"server": "fs", "uri": "fs://a"}), "allow"),
    ] {
        assert_eq!(home.action(tool, input.clone()), expected, "{tool} {input}");
    }
    let from_vault = json!({"tool": "read", "input": {"path": "key"}, "cwd": "../vault"});
    assert_eq!(home.batch(&[from_vault])[0]["action"], "deny");
}

#[test]
fn reading_a_denied_skills_file_is_denied() {
    let home = Home::with_rules(r#"{"*": "allow", "skill": {"deploy": "deny"}}"#);
    for root in [".pi/agent/skills", ".agents/skills", "project/.pi/skills"] {
        home.write(&format!("{root}/deploy/SKILL.md"), "");
        assert_eq!(
            home.action("read", json!({"path": format!("~/{root}/deploy/run.sh")})),
            "deny",
            "{root}"
        );
    }
}
