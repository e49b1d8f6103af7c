//! Every setting. No column has a default, so a new setting cannot pass as harmless by omission.

use askgate_core::{Settings, Severity};
use serde_json::Value;

use super::EXTENDS;
use super::values::{
    AUTHORIZERS, EFFECTS, SHELL_TOOLS, TRUST, authorizer, base, by_name, command_effects, count,
    dialog_keys, flag, optional_count, read_paths, shell_tool, trust, typed,
};
use crate::stack::Base;

/// What a setting is.
#[derive(Debug)]
pub(super) struct Definition {
    pub key: &'static str,
    pub merge: Merge,
    pub loosens: Loosens,
    /// A warning leaves an invalid value out. An error breaks the layer, for a setting without
    /// which the policy would be looser than its author meant.
    pub if_invalid: Severity,
    /// Stores a value, or says what was expected instead.
    pub set: fn(&mut Settings, &Value) -> Result<(), &'static str>,
}

/// What a later file's value does to an earlier one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Merge {
    Replace,
    /// It is a map, and each entry replaces the earlier one of its name.
    ByName,
}

/// When a value could turn an ask or a deny into an allow. Such a value is ignored in a broken file
/// and in the managed one. No setting counts in an untrusted file.
#[derive(Clone, Copy, Debug)]
pub(super) enum Loosens {
    Never,
    Always,
    When(fn(&Value) -> bool),
    /// A new entry only tightens. The administrator may replace one, but a broken file may not.
    ByReplacingAnEntry,
    /// It hands asks to a link. The administrator may do that, but a broken file may not.
    ByDelegating,
    /// The same, where askgate runs a program. No project's file may, even if it is trusted.
    ByRunningAProgram,
}

pub(super) const SETTINGS: &[Definition] = &[
    // Another preset may be looser too, so `stack` judges under both and keeps the stricter.
    Definition {
        key: EXTENDS,
        merge: Merge::Replace,
        loosens: Loosens::When(|value| value.as_str().and_then(Base::named) == Some(Base::Nothing)),
        if_invalid: Severity::Error,
        set: |to, value| base(value).map(|it| to.extends = it),
    },
    Definition {
        key: "yoloMode",
        merge: Merge::Replace,
        loosens: Loosens::When(|value| *value == true),
        if_invalid: Severity::Warning,
        set: |to, value| flag(value).map(|it| to.yolo_mode = it),
    },
    Definition {
        key: "sandbox",
        merge: Merge::Replace,
        loosens: Loosens::When(|value| *value != "always"),
        if_invalid: Severity::Error,
        set: |to, value| typed(value, "\"auto\", \"always\" or \"off\"").map(|it| to.sandbox = it),
    },
    Definition {
        key: "undo",
        merge: Merge::Replace,
        loosens: Loosens::When(|value| *value == false),
        if_invalid: Severity::Warning,
        set: |to, value| flag(value).map(|it| to.undo = it),
    },
    Definition {
        key: "undoKeepDays",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| count(value).map(|it| to.undo_keep_days = it),
    },
    Definition {
        key: "undoMaxMegabytes",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| count(value).map(|it| to.undo_max_megabytes = it),
    },
    Definition {
        key: "permissionReviewLog",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| flag(value).map(|it| to.permission_review_log = it),
    },
    Definition {
        key: "debugLog",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| flag(value).map(|it| to.debug_log = it),
    },
    Definition {
        key: "doublePressToConfirm",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| flag(value).map(|it| to.double_press_to_confirm = it),
    },
    Definition {
        key: "permissionDialogKeys",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| dialog_keys(value).map(|it| to.permission_dialog_keys = it),
    },
    Definition {
        key: "promptNotifications",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| {
            typed(value, "a list of \"bell\", \"osc9\" and \"osc777\"")
                .map(|it| to.prompt_notifications = it)
        },
    },
    Definition {
        key: "promptTimeoutMs",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| optional_count(value).map(|it| to.prompt_timeout_ms = it),
    },
    Definition {
        key: "forwardingTimeoutMs",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| count(value).map(|it| to.forwarding_timeout_ms = it),
    },
    Definition {
        key: "promptMaxRows",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| count(value).map(|it| to.prompt_max_rows = it),
    },
    Definition {
        key: "promptFieldMaxWidth",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| count(value).map(|it| to.prompt_field_max_width = it),
    },
    Definition {
        key: "reviewLogFieldMaxWidth",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| count(value).map(|it| to.review_log_field_max_width = it),
    },
    Definition {
        key: "toolInputPreviewMaxLength",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| count(value).map(|it| to.tool_input_preview_max_length = it),
    },
    Definition {
        key: "toolTextSummaryMaxLength",
        merge: Merge::Replace,
        loosens: Loosens::Never,
        if_invalid: Severity::Warning,
        set: |to, value| count(value).map(|it| to.tool_text_summary_max_length = it),
    },
    Definition {
        key: "piInfrastructureReadPaths",
        merge: Merge::Replace,
        loosens: Loosens::When(|value| value.as_array().is_some_and(|paths| !paths.is_empty())),
        if_invalid: Severity::Warning,
        set: |to, value| read_paths(value).map(|it| to.pi_infrastructure_read_paths = it),
    },
    // With no entry, or one that names another key, a tool's commands escape every `bash` rule.
    Definition {
        key: "shellTools",
        merge: Merge::ByName,
        loosens: Loosens::ByReplacingAnEntry,
        if_invalid: Severity::Error,
        set: |to, value| {
            by_name(value, SHELL_TOOLS, shell_tool).map(|it| to.shell_tools.extend(it))
        },
    },
    Definition {
        key: "commandEffects",
        merge: Merge::ByName,
        loosens: Loosens::Always,
        if_invalid: Severity::Warning,
        set: |to, value| {
            by_name(value, EFFECTS, command_effects).map(|it| to.command_effects.extend(it))
        },
    },
    // Without it, a link that would have denied is never consulted.
    Definition {
        key: "authorizerChain",
        merge: Merge::Replace,
        loosens: Loosens::ByDelegating,
        if_invalid: Severity::Error,
        set: |to, value| {
            typed(value, "a list of the names of links").map(|it| to.authorizer_chain = it)
        },
    },
    Definition {
        key: "authorizers",
        merge: Merge::ByName,
        loosens: Loosens::ByRunningAProgram,
        if_invalid: Severity::Error,
        set: |to, value| {
            by_name(value, AUTHORIZERS, authorizer).map(|it| to.authorizers.extend(it))
        },
    },
    Definition {
        key: "authorizerTrust",
        merge: Merge::ByName,
        loosens: Loosens::ByDelegating,
        if_invalid: Severity::Warning,
        set: |to, value| by_name(value, TRUST, trust).map(|it| to.authorizer_trust.extend(it)),
    },
];
