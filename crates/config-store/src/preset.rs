use std::sync::Arc;

use askgate_core::{Layer, LayerKind};

use crate::PolicyFile;

/// A policy file: what it is for, its rules for tools, and its `bash` rules.
macro_rules! policy {
    ($summary:literal, $tools:literal, $($bash:expr),+) => {
        concat!(
            "// ", $summary, "\n",
            "{\n  \"permission\": {", $tools, "\n",
            "    // A redirect, `sed -i` or `find -delete` counts as a write.\n",
            "    \"bash\": {", $($bash,)+ "    }\n  }\n}\n",
        )
    };
}

const BALANCED: &str = policy!(
    "Read freely in the project, and ask for the rest.",
    r#"
    "*": "ask",
    "read": "allow",
    "grep": "allow",
    "find": "allow",
    "ls": "allow",
    "write": "ask",
    "edit": "ask",
    "external_directory": "ask",
"#,
    r#"
      "*": "ask",
"#,
    include_str!("../presets/reading-commands.part")
);

const READ_ONLY: &str = policy!(
    "Read freely in the project, and change nothing.",
    r#"
    "*": "ask",
    "read": "allow",
    "grep": "allow",
    "find": "allow",
    "ls": "allow",
    "write": "deny",
    "edit": "deny",
    "external_directory": "ask",
"#,
    r#"
      "*": { "action": "deny", "reason": "This session is read-only" },
      "cd *": "allow", "true": "allow", "false": "allow", "test *": "allow", "[ *": "allow",
      "time *": "allow", "timeout *": "allow", "xargs *": "allow",
"#,
    include_str!("../presets/reading-commands.part")
);

const PERMISSIVE: &str = policy!(
    "Work freely in the project, and ask before what is hard to undo.",
    r#"
    "*": "allow",
    "external_directory_write": { "*": "ask", "/tmp/*": "allow" },
"#,
    r#"
      "*": "allow",
      "rm -r *": "ask", "rm -R *": "ask", "rm --recursive *": "ask", "dd *": "ask", "mkfs*": "ask",
      "git push *": "ask", "git reset --hard *": "ask", "git clean *": "ask",
      "npm publish *": "ask", "cargo publish *": "ask"
"#
);

/// A built-in policy that a file can add to, with `"extends"`. The secrets guard lies beneath each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// Allows reading in the project and asks for the rest. It is the default.
    Balanced,
    /// Allows reading in the project, and denies writing and every other command.
    ReadOnly,
    /// Allows work in the project, and asks before what is hard to undo.
    Permissive,
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[Self::Balanced, Self::ReadOnly, Self::Permissive];
    /// The one that applies unless a policy says otherwise.
    pub const DEFAULT: Self = Self::Balanced;

    /// Its name, as `"extends"` takes it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Balanced => "balanced",
            Self::ReadOnly => "read-only",
            Self::Permissive => "permissive",
        }
    }

    /// The preset of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|preset| preset.name().eq_ignore_ascii_case(name.trim()))
    }

    /// Its rules, as a policy file.
    pub const fn text(self) -> &'static str {
        match self {
            Self::Balanced => BALANCED,
            Self::ReadOnly => READ_ONLY,
            Self::Permissive => PERMISSIVE,
        }
    }

    pub(crate) fn layer(self) -> Arc<Layer> {
        let name = format!("{} preset", self.name());
        PolicyFile::parse(LayerKind::Preset, &name, self.text()).shared_layer()
    }

    /// A first policy file, which adds nothing to the preset yet.
    pub(crate) fn starter(self) -> String {
        let summary = self.text().lines().next().unwrap_or_default();
        let name = self.name();
        format!(
            r#"{{
  {summary} Secrets are denied.
  // `askgate config show` lists the preset's rules.
  "extends": "{name}",

  // Your own rules come after the preset's, and the last matching rule wins. For example:
  //   "bash": {{ "npm test *": "allow", "git push *": "deny" }}
  // Try one with `askgate explain bash 'git push'`.
  "permission": {{}}
}}
"#
        )
    }
}
