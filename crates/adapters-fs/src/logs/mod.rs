//! The review log and the debug log: JSON lines that many processes append to.

#[cfg(feature = "debug-log")]
mod debug;
mod file;
mod masking;
#[cfg(feature = "review-log")]
mod review;

#[cfg(feature = "debug-log")]
pub use debug::DebugLog;
pub use file::LogFile;
#[cfg(feature = "review-log")]
pub use review::{
    LogEntry, LogFilter, LogReadError, LogReader, LogSnapshot, LogSource, RecordField, ReviewLog,
    ReviewRecord, UnreadLines, mask_request,
};
