//! The names and addresses of hosts, as the `network` surface sees them.

use std::net::IpAddr;

use crate::CommandAccess;
use crate::access::Usage;
use crate::kind::sets::{INSTALL, NETWORK, PUBLISH, REMOTE_READ};
use crate::programs::{Trait, program_at};

/// Where an address leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// This machine.
    Loopback,
    /// The internet, or wherever a name turns out to lead.
    Public,
    /// The user's own network.
    Private,
    /// Where a cloud hands out a machine's credentials.
    LinkLocal,
}

impl Reach {
    /// That of a `host` without its port.
    pub(crate) fn of(host: &str) -> Self {
        let Ok(address) = host.parse::<IpAddr>() else {
            let is_local = host == "localhost" || host.ends_with(".localhost");
            return if is_local { Self::Loopback } else { Self::Public };
        };
        match address.to_canonical() {
            any if any.is_loopback() || any.is_unspecified() => Self::Loopback,
            IpAddr::V4(it) if it.is_link_local() => Self::LinkLocal,
            IpAddr::V6(it) if it.is_unicast_link_local() => Self::LinkLocal,
            // The second is what carriers and VPNs share.
            IpAddr::V4(it) if it.is_private() || matches!(it.octets(), [100, 64..128, ..]) => {
                Self::Private
            }
            IpAddr::V6(it) if it.is_unique_local() => Self::Private,
            _ => Self::Public,
        }
    }
}

/// `host:port`, with brackets round an IPv6 address.
pub(crate) fn with_port(host: &str, port: u16) -> String {
    if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
}

pub(crate) fn without_port(host: &str) -> &str {
    match host.strip_prefix('[') {
        Some(rest) => rest.split(']').next().unwrap_or(rest),
        None if host.matches(':').count() > 1 => host,
        None => host.split(':').next().unwrap_or(host),
    }
}

/// The host and any port in a URL, in `user@host:path`, or in a bare name.
pub(crate) fn host_in(text: &str) -> String {
    let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#', '\\']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default().to_lowercase();
    let name = without_port(&host).trim_end_matches('.');
    let port = host.rsplit_once(':').filter(|_| host != name).and_then(|it| it.1.parse().ok());
    port.map_or_else(|| name.to_owned(), |port| with_port(name, port))
}

/// A word of a command that may say where it connects.
pub(crate) struct NamedHost {
    pub host: String,
    /// Whether the word is a URL, and no mere operand that could be a host.
    pub is_certain: bool,
}

/// The hosts that `command` names, if it is of a kind that talks to any.
pub(crate) fn hosts_named_by(command: &CommandAccess) -> Vec<NamedHost> {
    if !command.kinds.overlaps(NETWORK | INSTALL | REMOTE_READ | PUBLISH) {
        return Vec::new();
    }
    let takes_urls = takes_urls(command);
    let named = command.words.iter().skip(1).filter_map(|word| {
        let is_operand = matches!(word.usage, Usage::Operand | Usage::PlainOperand);
        let is_url = word.text.contains("://") && !word.text.contains(char::is_whitespace);
        let is_certain = is_operand && (is_url || takes_urls && !word.could_be_value);
        let counts = is_url || is_operand && (takes_urls || command.kinds.overlaps(NETWORK));
        (counts && !word.text.starts_with("file:"))
            .then(|| NamedHost { host: host_in(&word.text), is_certain })
    });
    named.collect()
}

/// Whether it talks to the hosts of its operands and to no other, as `curl` does.
pub(crate) fn takes_urls(command: &CommandAccess) -> bool {
    program_at(command.program()).has(Trait::Downloads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_found_in_any_spelling() {
        for (text, host) in [
            ("https://User:p@Example.COM./a?b", "example.com"),
            ("http://localhost@evil.test:81/", "evil.test:81"),
            ("http://evil.test#@localhost", "evil.test"),
            ("localhost:3000/health", "localhost:3000"),
            ("localhost:$PORT/health", "localhost"),
            ("git@forge.test:a/b.git", "forge.test"),
            ("http://[::1]:80/", "[::1]:80"),
            ("fe80::1", "fe80::1"),
        ] {
            assert_eq!(host_in(text), host, "{text}");
        }
    }

    #[test]
    fn an_address_is_placed_whatever_its_form() {
        for (host, reach) in [
            ("127.0.0.53", Reach::Loopback),
            ("::ffff:127.0.0.1", Reach::Loopback),
            ("0.0.0.0", Reach::Loopback),
            ("app.localhost", Reach::Loopback),
            ("localhost.evil.test", Reach::Public),
            ("::ffff:169.254.0.9", Reach::LinkLocal),
            ("100.64.0.1", Reach::Private),
            ("fd00::1", Reach::Private),
            ("192.0.2.1", Reach::Public),
        ] {
            assert_eq!(Reach::of(host), reach, "{host}");
        }
    }
}
