use askgate_core::LayerKind;

use crate::PolicyFile;

/// A policy file: what it is for, its rules for tools, the secrets that every preset denies, and
/// its `bash` rules.
macro_rules! policy {
    ($summary:literal, $tools:literal, $($bash:expr),+) => {
        concat!(
            "// ", $summary, "\n",
            "// The last matching rule wins. Try one with `askgate explain bash 'git push'`.\n",
            "{\n  \"permission\": {", $tools, "\n",
            include_str!("../presets/secrets.part"),
            "    // Each command in a line is judged. A redirect, `sed -i` or `find -delete` counts as a write.\n",
            "    \"bash\": {", $($bash,)+ "    }\n  }\n}\n",
        )
    };
}

const BALANCED: &str = policy!(
    "askgate's balanced preset: read freely in the project, never touch secrets, ask for the rest.",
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
    "askgate's read-only preset: read freely in the project, never touch secrets, change nothing.",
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
    "askgate's permissive preset: work freely in the project, never touch secrets, ask before what is hard to undo.",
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

/// A policy to start from. Each denies the usual secret files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// Allows reading in the project and asks for the rest. It applies while there is no policy
    /// file.
    Balanced,
    /// Allows reading in the project, and denies writing and every other command.
    ReadOnly,
    /// Allows work in the project, and asks before what is hard to undo.
    Permissive,
}

impl Preset {
    /// The preset as a commented policy file.
    pub const fn text(self) -> &'static str {
        match self {
            Self::Balanced => BALANCED,
            Self::ReadOnly => READ_ONLY,
            Self::Permissive => PERMISSIVE,
        }
    }
}

pub(crate) fn built_in() -> PolicyFile {
    PolicyFile::parse(LayerKind::Preset, "balanced preset", BALANCED)
}
