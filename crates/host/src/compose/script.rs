//! Explains why a script cannot start. The kernel only says that some file is missing.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// As much as the kernel reads.
const LONGEST_LINE: u64 = 256;

/// What is wrong with the `#!` line of `program`, if it has one.
pub(crate) fn fault_in_first_line(program: &Path) -> Option<String> {
    let mut start = Vec::new();
    File::open(program).ok()?.take(LONGEST_LINE).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let line = start.split('\n').next()?;
    if line.ends_with('\r') {
        return Some("it was saved with Windows line endings".to_owned());
    }
    let interpreter = line.split_whitespace().next().filter(|it| it.starts_with('/'))?;
    (!Path::new(interpreter).exists()).then(|| format!("its interpreter {interpreter} is missing"))
}
