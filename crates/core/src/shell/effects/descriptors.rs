//! On Linux, writing to `/dev/fd/3` opens the file behind it anew, even if the line had opened it
//! only to read.

use crate::Span;
use crate::path::file_name;
use crate::shell::analysis::Analysis;

/// The name that stands for the pipe of a process substitution.
pub(in crate::shell) const PIPE_PATH: &str = "/dev/fd/63";

#[derive(Default)]
pub(in crate::shell) struct Descriptors {
    /// Whether a redirect reads a file.
    pub reads_a_file: bool,
    /// Whether such a file could be behind a descriptor that is usually an output.
    pub are_rearranged: bool,
    /// Where in the line one that is usually an output is written by its path, and where any other
    /// is.
    usual_write: Option<Span>,
    odd_write: Option<Span>,
}

/// Whether `path` could name an open descriptor, and so hold anything that the line put there.
pub(in crate::shell) fn is_descriptor_path(path: &str) -> bool {
    let name = file_name(path);
    let is_numbered = path.contains("fd/") && name.bytes().all(|byte| byte.is_ascii_digit());
    is_numbered || matches!(name, "stdin" | "stdout" | "stderr") || path.contains("/dev/tcp/")
}

impl Analysis<'_> {
    pub(super) fn note_stream_write(&mut self, path: &str, span: Span) {
        let place = Some(self.source.locate(span));
        match path {
            "/dev/stdout" | "/dev/stderr" | "/dev/fd/1" | "/dev/fd/2" | PIPE_PATH => {
                self.descriptors.usual_write = place
            }
            _ if is_descriptor_path(path) => self.descriptors.odd_write = place,
            _ => {}
        }
    }

    pub(in crate::shell) fn record_descriptors(&mut self) {
        let Descriptors { reads_a_file, are_rearranged, usual_write, odd_write } = self.descriptors;
        let write = if are_rearranged { odd_write.or(usual_write) } else { odd_write };
        if reads_a_file && let Some(span) = write {
            self.unknown(
                span,
                "writing to this descriptor could write a file that the line opened to read",
            );
        }
    }
}
