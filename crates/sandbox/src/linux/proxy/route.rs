//! Judges a host, finds its addresses and connects to it.

use std::io::{self, Read};
use std::net::{IpAddr, SocketAddr, TcpStream};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use askgate_core::{Attempt, Warden};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::Upstream;

const CONNECTING_TIME: Duration = Duration::from_secs(15);
/// `PATH` is not searched, since the command may be able to write to a folder on it.
const GETENT: [&str; 3] = ["/usr/bin/getent", "/bin/getent", "/run/current-system/sw/bin/getent"];

pub(super) struct Router {
    upstream: Option<Upstream>,
    warden: Arc<dyn Warden>,
}

/// What a connection leads to.
pub(super) enum Way {
    Direct,
    /// The machine's own proxy, with the header line that it wants, if any.
    Upstream {
        credentials: String,
    },
}

/// What the client is told in place of an answer.
pub(super) struct Failure {
    pub status: &'static str,
    pub why: String,
}

impl Failure {
    pub(super) fn new(status: &'static str, why: impl Into<String>) -> Self {
        Self { status, why: why.into() }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new("502 Bad Gateway", format!("askgate's proxy cannot reach the host: {error}"))
    }
}

impl Router {
    pub(super) fn new(upstream: Option<Upstream>, warden: Arc<dyn Warden>) -> Self {
        Self { upstream, warden }
    }

    /// `host` is as a URL has it.
    pub(super) fn connect(&self, host: &str, port: u16) -> Result<(TcpStream, Way), Failure> {
        let literal = address_in(host);
        let host =
            literal.map_or_else(|| host.trim_end_matches('.').to_owned(), |it| it.to_string());
        let require = |address| {
            let attempt = Attempt::Connect { host: &host, port, address };
            if self.warden.allows(&attempt) || self.warden.appeal(&attempt, "") {
                return Ok(());
            }
            Err(Failure::new("403 Forbidden", format!("askgate refused a connection to {host}")))
        };
        require(literal)?;
        let is_local = literal.is_some_and(|it| it.is_loopback()) || host == "localhost";
        match self.upstream.as_ref().filter(|it| !is_local && !is_excepted(&it.exceptions, &host)) {
            Some(upstream) => through(upstream),
            None => Ok((first_reached(&host, port, |it| require(Some(it)))?, Way::Direct)),
        }
    }
}

fn through(upstream: &Upstream) -> Result<(TcpStream, Way), Failure> {
    let scheme = if upstream.url.contains("://") { "" } else { "http://" };
    let url =
        Url::parse(&format!("{scheme}{}", upstream.url)).ok().filter(|it| it.scheme() == "http");
    let parts =
        url.as_ref().and_then(|url| Some((url, url.host_str()?, url.port_or_known_default()?)));
    let Some((url, host, port)) = parts else {
        return Err(io::Error::other("this machine's own proxy is not an http:// one").into());
    };
    let credentials = if url.username().is_empty() {
        String::new()
    } else {
        let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let encoded = BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&pair)));
        format!("Proxy-Authorization: Basic {encoded}\r\n")
    };
    Ok((first_reached(host, port, |_| Ok(()))?, Way::Upstream { credentials }))
}

/// Connects to the very address that `check` has passed, so a second lookup cannot swap it.
fn first_reached(
    host: &str,
    port: u16,
    check: impl Fn(IpAddr) -> Result<(), Failure>,
) -> Result<TcpStream, Failure> {
    let mut failure = io::Error::other(format!("{host} has no address")).into();
    for address in address_in(host).map_or_else(|| look_up(host), |it| Ok(vec![it]))? {
        check(address)?;
        match TcpStream::connect_timeout(&SocketAddr::new(address, port), CONNECTING_TIME) {
            Ok(stream) => return Ok(stream),
            Err(error) => failure = error.into(),
        }
    }
    Err(failure)
}

fn address_in(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse::<IpAddr>().ok().map(|it| it.to_canonical())
}

/// The C library's own lookup loads modules, which crashes a statically linked program.
fn look_up(host: &str) -> io::Result<Vec<IpAddr>> {
    let program = GETENT.into_iter().find(|path| std::path::Path::new(path).exists());
    let mut lookup = Command::new(program.ok_or_else(|| io::Error::other("getent is missing"))?);
    lookup.args(["--", "ahosts", host]).env_clear().stdout(Stdio::piped());
    // The broker's main thread reaps it, as it does every child.
    let (mut output, mut text) = (lookup.spawn()?.stdout, String::new());
    output.as_mut().map(|output| output.read_to_string(&mut text)).transpose()?;
    let first_word = |line: &str| address_in(line.split_whitespace().next()?);
    let mut addresses = Vec::from_iter(text.lines().filter_map(first_word));
    addresses.dedup();
    Ok(addresses)
}

/// Whether a list such as `NO_PROXY` has `host`, or a domain that it is in.
fn is_excepted(exceptions: &str, host: &str) -> bool {
    exceptions.split([',', ' ']).filter(|it| !it.is_empty()).any(|exception| {
        let domain = exception.trim_start_matches(['*', '.']).to_ascii_lowercase();
        exception == "*"
            || host.strip_suffix(&domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    })
}
