use super::Verdict::*;
use super::{call, check};
use crate::testing::Setup;
use crate::{Action, SkillFolder};

fn with_skills() -> Setup {
    let mut setup = Setup::new(
        "* = allow; skill = ask; skill: risky-* = deny; skill: safe = allow",
    )
    .on_disk(&[
        "/skills/risky-one/SKILL.md",
        "/skills/group/risky-two/SKILL.md",
        "/skills/safe/SKILL.md",
        "/skills/other/SKILL.md",
        "/skills/risky-linked -> /srv/linked",
        "/srv/linked/SKILL.md",
        "way-in -> /skills/risky-one",
    ]);
    setup.workspace.skill_roots = vec!["/skills".into()];
    setup
}

#[test]
fn a_skill_is_judged_by_name() {
    check(
        &with_skills(),
        &[(Allow, &["skill safe"]), (Ask, &["skill other"]), (Deny, &["skill risky-one"])],
    );
}

#[test]
fn reading_a_file_in_its_folder_is_a_use_of_it() {
    check(
        &with_skills(),
        &[
            (
                Allow,
                &[
                    "read /skills/safe/a",
                    "read /skills/group/a",
                    "ls /skills/risky-one",
                    "read /skills/a",
                ],
            ),
            (Ask, &["read /skills/other/SKILL.md"]),
            (
                Deny,
                &[
                    "read /skills/risky-one/a/b",
                    "grep /skills/risky-one",
                    "read /skills/group/risky-two/a",
                ],
            ),
            (Deny, &["read way-in/SKILL.md", "read /skills/risky-linked/SKILL.md"]),
        ],
    );
}

#[test]
fn a_loaded_skill_has_the_name_that_the_agent_gave_it() {
    let mut setup = with_skills();
    setup.workspace.ignores_case = true;
    let skill = |name: &str, path: &str| SkillFolder { name: name.into(), path: path.into() };
    for (path, expected) in [
        ("/srv/linked/a", Action::Deny),
        ("/SRV/Linked/a", Action::Deny),
        ("/srv/a", Action::Allow),
    ] {
        let mut call = call(&format!("read {path}"));
        call.skills = vec![skill("safe", "/srv"), skill("risky-named", "/skills/risky-linked")];
        assert_eq!(setup.gate().judge(&call).action(), expected, "{path}");
    }
}
