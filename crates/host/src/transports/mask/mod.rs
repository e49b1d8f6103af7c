//! Filters a stream of output: for `askgate mask`, and for a shell that askgate stands in for.

pub(crate) mod command;

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use askgate_core::OutputFilter;

use crate::Host;

/// A command can run for days, and can print a secret that it has just made.
const REFRESH: Duration = Duration::from_secs(1);
const CHUNK: usize = 64 << 10;

/// One stream on its way through the filter.
pub(crate) struct Masked<'a> {
    host: &'a Host,
    agent: Option<&'a str>,
    cwd: &'a str,
    /// It is made when the first output comes, and is `None` while the guard is off.
    filter: Option<OutputFilter>,
    refreshed: Option<Instant>,
    read: Vec<u8>,
    shown: Vec<u8>,
}

impl<'a> Masked<'a> {
    /// For the named `agent`'s output, in which relative paths start from `cwd`.
    pub(crate) fn new(host: &'a Host, agent: Option<&'a str>, cwd: &'a str) -> Self {
        let (read, shown) = (vec![0; CHUNK], Vec::new());
        Self { host, agent, cwd, filter: None, refreshed: None, read, shown }
    }

    /// Filters all of `input`.
    pub(crate) fn copy(mut self, mut input: impl Read, mut out: impl Write) -> io::Result<()> {
        while self.pass_some(&mut input, &mut out)? > 0 {}
        self.finish(out)
    }

    /// Reads once, and gives the number of bytes, which is 0 at the end.
    fn pass_some(&mut self, mut input: impl Read, mut out: impl Write) -> io::Result<usize> {
        let count = loop {
            match input.read(&mut self.read) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(0) => return Ok(0),
                result => break result?,
            }
        };
        self.keep_fresh();
        let bytes = self.read.get(..count).unwrap_or_default();
        self.shown.clear();
        match &mut self.filter {
            Some(filter) => filter.push(bytes, &mut self.shown),
            None => self.shown.extend_from_slice(bytes),
        }
        out.write_all(&self.shown).and_then(|()| out.flush()).map(|()| count)
    }

    fn finish(&mut self, mut out: impl Write) -> io::Result<()> {
        self.shown.clear();
        if let Some(filter) = &mut self.filter {
            filter.finish(&mut self.shown);
        }
        out.write_all(&self.shown).and_then(|()| out.flush())
    }

    fn keep_fresh(&mut self) {
        match self.refreshed {
            Some(time) if time.elapsed() < REFRESH => return,
            Some(_) => drop(self.host.refresh()),
            None => {}
        }
        let gate = self.host.gate();
        match &mut self.filter {
            Some(filter) => filter.refresh(&gate),
            None => self.filter = gate.output_filter(self.agent, Some(self.cwd)),
        }
        self.refreshed = Some(Instant::now());
    }
}
