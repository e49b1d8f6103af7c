//! Sockets. Only streams exist, since the address of a datagram is in memory at every send.

mod address;
mod copies;

use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::os::fd::{AsFd, OwnedFd};
use std::thread;

use address::Address;
use askgate_core::{Attempt, Limit};
pub(in crate::platform) use copies::Sockets;
use libc::{AF_INET, AF_INET6, AF_NETLINK, AF_UNIX, SOCK_SEQPACKET, SOCK_STREAM};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{self, Access, AtFlags, FileType, Mode};
use rustix::io::Errno;
use rustix::net::netlink::SocketAddrNetlink;
use rustix::net::{self, AddressFamily, Protocol, SocketAddrUnix, SocketFlags, SocketType};

use super::judging::USE_SOCKET;
use super::{Call, DONE, Served};
use crate::platform::broker::Broker;
use crate::platform::floor;
use crate::platform::owned::{Facts, locked};
use crate::platform::pool::while_held;
use crate::platform::processes::handle_of;
use crate::platform::resolve::Located;
use crate::platform::sys::listener::{Reply, keep_on_loopback};

const TYPE_MASK: i32 = 0xf;
/// On loopback a connection is made or refused at once.
const CONNECTING_TIME: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

impl Call<'_> {
    pub(super) fn check_socket(self, family: i32, kind: i32, protocol: i32) -> Result<(), Errno> {
        match (family, kind & TYPE_MASK, protocol) {
            (AF_UNIX, SOCK_STREAM | SOCK_SEQPACKET, _)
            | (AF_INET | AF_INET6, SOCK_STREAM, 0 | libc::IPPROTO_TCP)
            // These list the machine's interfaces and sockets.
            | (AF_NETLINK, _, libc::NETLINK_ROUTE | libc::NETLINK_SOCK_DIAG) => Ok(()),
            // Programs try multipath TCP, and fall back on this.
            (AF_INET | AF_INET6, SOCK_STREAM, _) | (AF_NETLINK, ..) => Err(Errno::PROTONOSUPPORT),
            _ => self.refuse(Limit::Datagram, Errno::ACCESS),
        }
    }

    pub(super) fn socket(self, family: i32, kind: i32, protocol: i32) -> Served {
        self.check_socket(family, kind, protocol)?;
        if self.broker.sockets.can_borrow() {
            return Ok(Reply::Continue);
        }
        let flags = SocketFlags::from_bits_retain((kind & !TYPE_MASK).cast_unsigned());
        let fd = net::socket_with(
            AddressFamily::from_raw(family as u16),
            SocketType::from_raw((kind & TYPE_MASK).cast_unsigned()),
            flags | SocketFlags::CLOEXEC,
            NonZeroU32::new(protocol.cast_unsigned()).map(Protocol::from_raw),
        )?;
        self.broker.sockets.keep(&fd)?;
        Ok(Reply::Descriptor { fd, closes_on_exec: flags.contains(SocketFlags::CLOEXEC) })
    }

    pub(super) fn connect(self, fd: i32, address: u64, length: i32) -> Served {
        let sockets = &self.broker.sockets;
        let socket = sockets.get(self.caller, fd)?.ok_or(Errno::ISCONN)?;
        let to_unix = |address| while_held(self.broker, || net::connect(&socket, &address));
        let connected = match Address::read(self.caller, address, length)? {
            Address::Internet(address) => self.connect_to_host(&socket, address),
            Address::Path(path) => {
                let located = Located::new(self.caller, libc::AT_FDCWD, path)?;
                let pinned = located.pin(self.caller, true)?;
                let facts = Facts::of(&pinned.fd)?;
                if facts.kind != FileType::Socket {
                    let (file, flags) = (handle_of(pinned.fd.as_fd()), AtFlags::EACCESS);
                    fs::accessat(fs::CWD, file, Access::WRITE_OK, flags)?;
                    return Err(Errno::CONNREFUSED);
                }
                let file = (Some(&located), &pinned, &facts);
                self.require_on(file, USE_SOCKET, Mode::all())?;
                self.check_alive()?;
                to_unix(SocketAddrUnix::new(handle_of(pinned.fd.as_fd()))?)
            }
            Address::Abstract(name) if locked(&sockets.abstract_names).contains(&name) => {
                to_unix(SocketAddrUnix::new_abstract_name(&name)?)
            }
            Address::Abstract(_) => self.refuse(Limit::AbstractSocket, Errno::ACCESS),
            Address::Netlink { port: 0, groups } => {
                net::connect(&socket, &SocketAddrNetlink::new(0, groups))
            }
            Address::Unspecified => net::connect_unspec(&socket),
            Address::Netlink { .. } | Address::Unnamed => Err(Errno::INVAL),
        };
        if matches!(connected, Ok(()) | Err(Errno::INPROGRESS)) {
            sockets.release(&socket);
        }
        connected.map(|()| DONE)
    }

    fn connect_to_host(self, socket: &OwnedFd, address: SocketAddr) -> Result<(), Errno> {
        let Broker { proxy, sockets, .. } = &**self.broker;
        let connect = || match net::connect(socket, &address) {
            // Without a copy, the broker could not tell a second `connect` how the first went.
            Err(Errno::INPROGRESS) if !sockets.can_borrow() => finish_connecting(socket),
            connected => connected,
        };
        if proxy.is_at(address) {
            return while_held(self.broker, || proxy.admit(socket.as_fd(), connect));
        }
        let (host, port) = (address.ip().to_canonical(), address.port());
        self.require(&Attempt::Connect { host: &host.to_string(), port, address: Some(host) })?;
        self.check_alive()?;
        while_held(self.broker, connect)
    }

    pub(super) fn bind(self, fd: i32, address: u64, length: i32) -> Served {
        let sockets = &self.broker.sockets;
        let socket = sockets.get(self.caller, fd)?.ok_or(Errno::INVAL)?;
        match Address::read(self.caller, address, length)? {
            Address::Internet(address) => {
                if !address.ip().to_canonical().is_loopback() {
                    keep_on_loopback(socket.as_fd())?;
                }
                net::bind(&socket, &address)?;
            }
            Address::Path(path) => self.bind_to_path(&socket, path)?,
            Address::Abstract(name) => {
                net::bind(&socket, &SocketAddrUnix::new_abstract_name(&name)?)?;
                locked(&sockets.abstract_names).insert(name);
            }
            Address::Unnamed => {
                net::bind(&socket, &SocketAddrUnix::new_unnamed())?;
                let chosen = SocketAddrUnix::try_from(net::getsockname(&socket)?)?;
                locked(&sockets.abstract_names).extend(chosen.abstract_name().map(<[u8]>::to_vec));
            }
            Address::Netlink { port, groups } => {
                net::bind(&socket, &SocketAddrNetlink::new(port, groups))?;
            }
            Address::Unspecified => return Err(Errno::AFNOSUPPORT),
        }
        sockets.release(&socket);
        Ok(DONE)
    }

    /// A server may hand its socket's name to its clients, so that must be a real path. The kernel
    /// then resolves it again, in a thread that Landlock holds to the folder that was judged.
    fn bind_to_path(self, socket: &OwnedFd, path: Vec<u8>) -> Result<(), Errno> {
        let located = Located::new(self.caller, libc::AT_FDCWD, path)?;
        let entry = self
            .free_entry(&located)
            .map_err(|errno| if errno == Errno::EXIST { Errno::ADDRINUSE } else { errno })?;
        if entry.spelling.ends_with(b"/") {
            return Err(Errno::NOENT);
        }
        let named = self.name_entry((&located, &entry), FileType::Socket, None)?;
        self.require(&Attempt::Create(named.file()))?;
        let folder = entry.folder.fd.as_fd();
        let address = match SocketAddrUnix::new(&*named.path) {
            Ok(address) if !named.path.contains(char::REPLACEMENT_CHARACTER) => address,
            _ => SocketAddrUnix::new([handle_of(folder).as_bytes(), b"/", entry.name()].concat())?,
        };
        let bind = || {
            floor::keep_sockets_below(folder).map_err(|_| Errno::ACCESS)?;
            net::bind(socket, &address)
        };
        self.make(|| {
            thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, bind) {
                Ok(thread) => thread.join().unwrap_or(Err(Errno::ACCESS)),
                Err(_) => Err(Errno::AGAIN),
            })
        })?;
        self.broker.owned.add_entry(folder, entry.name(), FileType::Socket);
        Ok(())
    }

    /// Listening binds a socket that has no address yet, to all of the machine's.
    pub(super) fn listen(self, fd: i32, backlog: i32) -> Served {
        let sockets = &self.broker.sockets;
        let Some(socket) = sockets.get(self.caller, fd)? else { return Ok(Reply::Continue) };
        if let Ok(address) = SocketAddr::try_from(net::getsockname(&socket)?)
            && address.port() == 0
        {
            keep_on_loopback(socket.as_fd())?;
        }
        net::listen(&socket, backlog)?;
        sockets.release(&socket);
        Ok(DONE)
    }
}

fn finish_connecting(socket: &OwnedFd) -> Result<(), Errno> {
    if poll(&mut [PollFd::new(socket, PollFlags::OUT)], Some(&CONNECTING_TIME))? == 0 {
        return Err(Errno::INPROGRESS);
    }
    net::sockopt::socket_error(socket)?
}
