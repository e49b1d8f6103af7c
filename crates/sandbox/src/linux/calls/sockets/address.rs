//! Reads a `sockaddr`.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6};

use rustix::io::Errno;

use crate::platform::caller::Caller;

const LONGEST: usize = size_of::<libc::sockaddr_storage>();

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Address {
    /// It ends a connection.
    Unspecified,
    Internet(SocketAddr),
    Path(Vec<u8>),
    Abstract(Vec<u8>),
    /// It asks the kernel to choose an abstract name.
    Unnamed,
    Netlink {
        port: u32,
        groups: u32,
    },
}

impl Address {
    pub(super) fn read(caller: Caller<'_>, address: u64, length: i32) -> Result<Self, Errno> {
        let mut buffer = [0; LONGEST];
        let length = usize::try_from(length).map_err(|_| Errno::INVAL)?;
        let bytes = buffer.get_mut(..length).ok_or(Errno::INVAL)?;
        caller.fill(address, bytes)?;
        Self::parse(bytes)
    }

    fn parse(bytes: &[u8]) -> Result<Self, Errno> {
        let port = || field(bytes, 2).map(u16::from_be_bytes);
        Ok(match u16::from_ne_bytes(field(bytes, 0)?).into() {
            libc::AF_UNSPEC => Self::Unspecified,
            libc::AF_INET => Self::Internet((Ipv4Addr::from(field(bytes, 4)?), port()?).into()),
            libc::AF_INET6 => {
                let scope = field(bytes, 24).map_or(0, u32::from_ne_bytes);
                let address = Ipv6Addr::from(field::<16>(bytes, 8)?);
                Self::Internet(SocketAddrV6::new(address, port()?, 0, scope).into())
            }
            libc::AF_UNIX => match bytes.get(2..).unwrap_or_default() {
                [] => Self::Unnamed,
                [0, name @ ..] => Self::Abstract(name.to_vec()),
                path => Self::Path(path.iter().copied().take_while(|byte| *byte != 0).collect()),
            },
            libc::AF_NETLINK => Self::Netlink {
                port: u32::from_ne_bytes(field(bytes, 4)?),
                groups: u32::from_ne_bytes(field(bytes, 8)?),
            },
            _ => return Err(Errno::AFNOSUPPORT),
        })
    }
}

fn field<const LENGTH: usize>(bytes: &[u8], at: usize) -> Result<[u8; LENGTH], Errno> {
    bytes.get(at..).and_then(<[u8]>::first_chunk).copied().ok_or(Errno::INVAL)
}
