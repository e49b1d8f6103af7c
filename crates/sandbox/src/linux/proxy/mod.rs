//! An HTTP proxy on loopback. A `connect` shows only an address, so this is where a host's name is
//! judged.
//!
//! It needs no password: the broker makes every connection of the command, so it knows which are
//! the command's.

mod route;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::fd::BorrowedFd;
use std::process::Command;
use std::sync::{Arc, Mutex, Once};
use std::thread;

use askgate_core::Warden;
use foldhash::HashSet;
use route::{Failure, Router, Way};
use rustix::io::Errno;
use url::{Position, Url};

use super::owned::locked;
use crate::Upstream;

const LONGEST_HEAD: u64 = 64 << 10;
const MOST_HEADERS: usize = 128;
const VARIABLES: [&str; 3] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"];
const LOOPBACK_NAMES: &str = "localhost,127.0.0.1,::1,0.0.0.0";
/// These are for the proxy, and not for the server.
const OWN_HEADERS: [&str; 3] = ["connection", "proxy-authorization", "proxy-connection"];

pub(super) struct Proxy {
    /// There is none where loopback is down.
    listener: Option<(TcpListener, SocketAddr)>,
    /// The ports from which the command is connecting.
    expected: Mutex<HashSet<u16>>,
    started: Once,
    router: Router,
}

impl Proxy {
    pub(super) fn new(upstream: Option<&Upstream>, warden: Arc<dyn Warden>) -> Arc<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| {
            let address = listener.local_addr()?;
            Ok((listener, address))
        });
        let (expected, router) = (Mutex::default(), Router::new(upstream.cloned(), warden));
        Arc::new(Self { listener: listener.ok(), expected, started: Once::new(), router })
    }

    /// Tells `command` where the proxy is.
    pub(super) fn announce(&self, command: &mut Command) {
        let Some((_, address)) = &self.listener else { return };
        let url = format!("http://{address}");
        let settings = VARIABLES.map(|name| (name, url.as_str()));
        for (name, value) in settings.into_iter().chain([("NO_PROXY", LOOPBACK_NAMES)]) {
            command.env(name, value).env(name.to_ascii_lowercase(), value);
        }
    }

    pub(super) fn is_at(&self, address: SocketAddr) -> bool {
        let address = SocketAddr::new(address.ip().to_canonical(), address.port());
        self.listener.as_ref().is_some_and(|(_, own)| *own == address)
    }

    /// Has `connect` connect the command's `socket` to the proxy.
    pub(super) fn admit(
        self: &Arc<Self>,
        socket: BorrowedFd<'_>,
        connect: impl FnOnce() -> Result<(), Errno>,
    ) -> Result<(), Errno> {
        // Most commands never come here, so the thread is started late.
        self.started.call_once(|| {
            let proxy = self.clone();
            let _ = thread::Builder::new().spawn(move || proxy.accept_all());
        });
        let mut expected = locked(&self.expected);
        let connected = connect();
        if matches!(connected, Ok(()) | Err(Errno::INPROGRESS)) {
            let own = SocketAddr::try_from(rustix::net::getsockname(socket)?)?;
            expected.insert(own.port());
        }
        connected
    }

    fn accept_all(self: Arc<Self>) {
        let Some((listener, _)) = &self.listener else { return };
        for client in listener.incoming().flatten() {
            let proxy = self.clone();
            let _ = thread::Builder::new().spawn(move || proxy.serve(&client));
        }
    }

    fn serve(&self, mut client: &TcpStream) -> io::Result<()> {
        if !locked(&self.expected).remove(&client.peer_addr()?.port()) {
            return Ok(());
        }
        let mut reader = BufReader::new(client);
        let head = read_head(&mut reader)?;
        let (mut server, most_bytes) = match self.open(&head, client) {
            Ok(opened) => opened,
            Err(Failure { status, why }) => {
                let length = why.len() + 1;
                let headers = format!("Connection: close\r\nContent-Length: {length}");
                return write!(client, "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{why}\n");
            }
        };
        let mut answers = server.try_clone()?;
        thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, move || {
                let _ = io::copy(&mut answers, &mut client);
                let _ = client.shutdown(Shutdown::Write);
            })?;
            let mut body = reader.take(most_bytes);
            if io::copy(&mut body, &mut server).is_err() {
                server.shutdown(Shutdown::Both)
            } else if body.limit() > 0 {
                server.shutdown(Shutdown::Write)
            } else {
                Ok(())
            }
        })
    }

    /// Connects to the server that `head` names, and says how much more the client may send it.
    fn open(&self, head: &[u8], mut client: &TcpStream) -> Result<(TcpStream, u64), Failure> {
        let malformed = || Failure::new("400 Bad Request", "askgate's proxy cannot read this");
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(head).ok().filter(httparse::Status::is_complete).ok_or_else(malformed)?;
        let (method, target) = request.method.zip(request.path).ok_or_else(malformed)?;
        let is_tunnel = method == "CONNECT";
        let url = if is_tunnel { &format!("https://{target}") } else { target };
        let url = Url::parse(url).map_err(|_| malformed())?;
        let (host, port) = url.host_str().zip(url.port_or_known_default()).ok_or_else(malformed)?;
        if !is_tunnel && url.scheme() != "http" {
            return Err(malformed());
        }
        let (mut server, way) = self.router.connect(host, port)?;
        let (target, credentials) = match &way {
            Way::Direct if is_tunnel => {
                client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?;
                return Ok((server, u64::MAX));
            }
            Way::Upstream { credentials } if is_tunnel => {
                let lines = format!("CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n");
                server.write_all(format!("{lines}{credentials}\r\n").as_bytes())?;
                // A proxy that refuses would take what follows for more requests.
                let answer = read_head(&mut BufReader::with_capacity(1, &server))?;
                client.write_all(&answer)?;
                let is_open = answer.split(|byte| *byte == b' ').nth(1) == Some(b"200");
                return Ok((server, if is_open { u64::MAX } else { 0 }));
            }
            Way::Direct => (&url[Position::BeforePath..Position::AfterQuery], ""),
            Way::Upstream { credentials } => (url.as_str(), credentials.as_str()),
        };
        let version = request.version.unwrap_or(1);
        let mut lines = format!("{method} {target} HTTP/1.{version}\r\n{credentials}").into_bytes();
        let (mut length, mut closing) = (0, "close");
        for header in &*request.headers {
            let name = header.name.to_ascii_lowercase();
            if name == "content-length" {
                length = String::from_utf8_lossy(header.value).parse().map_err(|_| malformed())?;
            } else if name == "upgrade" {
                closing = "upgrade";
            }
            if !OWN_HEADERS.contains(&name.as_str()) {
                lines.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
            }
        }
        lines.extend(format!("Connection: {closing}\r\n\r\n").as_bytes());
        server.write_all(&lines)?;
        // A second request could name another host, and another proxy would follow it there.
        Ok((server, if matches!(way, Way::Direct) { u64::MAX } else { length }))
    }
}

/// The lines up to the first empty one.
fn read_head(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let (mut head, mut reader) = (Vec::new(), reader.take(LONGEST_HEAD));
    while reader.read_until(b'\n', &mut head)? > 2 {}
    Ok(head)
}
