//! The shapes of well-known services' tokens.

use askgate_core::secrecy::is_random;

#[rustfmt::skip]
const TOKEN_PREFIXES: &[&str] = &[
    "AGE-SECRET-KEY-", "AIza", "AKIA", "ASIA", "ATATT", "GOCSPX-", "SG.", "dckr_pat_", "dop_v1_",
    "eyJ", "gho_", "ghp_", "ghr_", "ghs_", "ghu_", "github_pat_", "glpat-", "glrt-", "glsa_",
    "gsk_", "hf_", "hvs.", "lin_api_", "npm_", "ntn_", "pplx-", "pypi-", "rk_live_", "rk_test_",
    "sbp_", "shpat_", "sk-", "sk_live_", "sk_test_", "sntrys_", "tskey-", "whsec_", "xai-", "xapp-",
    "xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "ya29.",
];

/// Whether `word` has the shape of a well-known service's token.
pub(super) fn is_token(word: &str) -> bool {
    let is_generated = |rest: &str| {
        let mut runs = rest.split(['_', '-', '.']);
        rest.bytes().any(|byte| byte.is_ascii_uppercase())
            || runs.any(|run| run.len() >= 16 || run.len() >= 8 && is_random(run))
    };
    word.len() >= 20
        && TOKEN_PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(is_generated))
}
