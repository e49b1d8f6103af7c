//! Trusts a project's policy, and keeps what was trusted so that a later change can be shown.

use std::io;

use askgate_adapters_fs::FsTrustPins;
use askgate_config_store::TrustReview;

use super::host::Host;

/// One file of a project's policy that differs from what was trusted.
pub(crate) struct PolicyChange {
    pub name: String,
    /// Empty for a file that is new.
    pub trusted: String,
    /// Empty for a file that is gone.
    pub present: String,
}

impl Host {
    /// Trusts the content that `review` showed.
    pub(crate) fn trust(&self, review: &TrustReview) -> io::Result<()> {
        let pins = FsTrustPins::new(self.state_dir());
        review.texts.values().try_for_each(|text| pins.keep_text(text))?;
        self.config().pin(&review.pins)
    }

    /// What has changed since the policy was trusted, in the files whose text was kept then.
    pub(crate) fn changes_since_trust(&self, review: &TrustReview) -> Vec<PolicyChange> {
        if review.earlier_pins.is_empty() {
            return Vec::new();
        }
        let pins = FsTrustPins::new(self.state_dir());
        let new = review.pins.keys().filter(|name| !review.earlier_pins.contains_key(*name));
        let change = |name: &String| {
            let trusted = match review.earlier_pins.get(name) {
                Some(digest) => pins.kept_text(digest)?,
                None => String::new(),
            };
            let present = review.texts.get(name).cloned().unwrap_or_default();
            (trusted != present).then(|| PolicyChange { name: name.clone(), trusted, present })
        };
        review.earlier_pins.keys().chain(new).filter_map(change).collect()
    }
}
