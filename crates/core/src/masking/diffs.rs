//! Finds a denied file's section in a diff. That hides its old values too, which are no longer known.
//!
//! A hunk's header says how many lines follow, so whatever is printed after the diff is kept. Where
//! a line's marker is missing, as with `--word-diff`, more lines are dropped and never fewer.

use memchr::memmem;

/// `git log --graph` draws this far, on any history that can still be read.
const LONGEST_MARGIN: usize = 64;
#[rustfmt::skip]
const HEADERS: &[&str] = &[
    "index ", "new file mode ", "deleted file mode ", "old mode ", "new mode ", "mode ", "rename ",
    "copy ", "similarity index ", "dissimilarity index ", "--- ", "+++ ", "Binary files ", "\\ ",
];

/// What to do with a line.
pub(super) enum Fate {
    Keep,
    Drop,
    /// It starts the section of this denied file.
    Announce(String),
}

#[derive(Default)]
pub(super) struct Diffs {
    section: Option<Section>,
    /// Whether any section has begun.
    pub has_begun: bool,
}

#[derive(Default)]
struct Section {
    margin: usize,
    /// How many old and new lines of the hunk are still to come.
    left: (u64, u64),
    is_binary: bool,
}

impl Diffs {
    /// `line` has no colours and no line break. `denies` is asked about a path as the diff spells it.
    pub(super) fn judge(&mut self, line: &[u8], denies: impl Fn(&str) -> bool) -> Fate {
        let header = header_of(line);
        if header.is_none()
            && let Some(section) = &mut self.section
            && section.takes(line)
        {
            return Fate::Drop;
        }
        self.section = None;
        let plain_header = || Some((0, line.strip_prefix(b"--- ").or(line.strip_prefix(b"+++ "))?));
        let Some((margin, names)) = header.or_else(plain_header) else { return Fate::Keep };
        self.has_begun |= header.is_some();
        match paths_in(names).into_iter().find(|path| denies(path)) {
            Some(path) => {
                self.section = Some(Section { margin, ..Section::default() });
                Fate::Announce(path)
            }
            None => Fate::Keep,
        }
    }
}

impl Section {
    fn takes(&mut self, line: &[u8]) -> bool {
        let text = line.get(self.margin..).unwrap_or_default();
        let (old, new) = &mut self.left;
        if let Some(counts) = counts_of_hunk(line) {
            self.left = counts;
        } else if is_start_of_commit(line) {
            return false;
        } else if *old > 0 || *new > 0 {
            match text.first() {
                Some(b'\\') => {}
                Some(b' ') if *old > 0 && *new > 0 => (*old, *new) = (*old - 1, *new - 1),
                Some(b'-') if *old > 0 => *old -= 1,
                Some(b'+') if *new > 0 => *new -= 1,
                _ if *old > *new => *old -= 1,
                _ => *new -= 1,
            }
        } else if text == b"GIT binary patch" {
            self.is_binary = true;
        } else {
            // `-U0` and merges can leave marked lines that the counts do not cover.
            let is_marked = text.starts_with(b"+") || text.starts_with(b"-") && text != b"-- ";
            return self.is_binary
                || is_marked
                || HEADERS.iter().any(|header| text.starts_with(header.as_bytes()));
        }
        true
    }
}

/// The width of what stands before `diff --git`, and the names after it.
fn header_of(line: &[u8]) -> Option<(usize, &[u8])> {
    let is_margin = |byte: &u8| byte.is_ascii_digit() || b"|*/\\_ \t:-".contains(byte);
    let width = line.iter().take(LONGEST_MARGIN).take_while(|byte| is_margin(byte)).count();
    let (mut margin, mut text) = line.split_at(width);
    // An agent may put a heading such as `Output: ` before the first line alone.
    if text.first().is_some_and(u8::is_ascii_uppercase) {
        let heading = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        (margin, text) = (&[], text.get(heading..)?.strip_prefix(b": ")?);
    }
    let rest = text.strip_prefix(b"diff --")?;
    let names = ["git ", "cc ", "combined "].iter().find_map(|it| rest.strip_prefix(it.as_bytes()));
    // Indented text quotes a diff, and a marked line is part of one. A graph's root has two spaces.
    let is_quoted = margin != b"  " && margin.iter().all(|byte| b" \t-".contains(byte));
    if is_quoted && !margin.is_empty() { None } else { Some((margin.len(), names?)) }
}

/// The counts in `@@ -1,4 +1,5 @@`.
fn counts_of_hunk(line: &[u8]) -> Option<(u64, u64)> {
    let start = memmem::find(line, b"@@ -").filter(|start| *start <= LONGEST_MARGIN)?;
    let text = String::from_utf8_lossy(line.get(start + 3..)?);
    let (mut old, mut new) = (0u64, None);
    for range in text.split_once(" @@")?.0.split(' ') {
        let count = range.split_once(',').map_or(Some(1), |(_, count)| count.parse().ok())?;
        if range.starts_with('+') {
            new = Some(count);
        } else {
            old = old.saturating_add(count);
        }
    }
    Some((old, new?))
}

fn is_start_of_commit(line: &[u8]) -> bool {
    let hash = line.strip_prefix(b"commit ").or(line.strip_prefix(b"From "));
    hash.is_some_and(|hash| hash.iter().take_while(|it| it.is_ascii_hexdigit()).count() >= 40)
}

/// Each path that a header could name. A space may part two names or belong to one, and a name may
/// have a prefix such as `a/`.
fn paths_in(names: &[u8]) -> Vec<String> {
    let names = unquoted(names.split(|byte| *byte == b'\t').next().unwrap_or_default());
    let mut spaces = Vec::from_iter(names.match_indices(' ').take(16).map(|(at, _)| at));
    // Most often one name stands twice.
    spaces.sort_by_key(|at| at.abs_diff(names.len() / 2));
    let splits = spaces.into_iter().map(|at| names.split_at(at));
    let mut sides = Vec::from_iter(splits.flat_map(|(left, right)| [left, right.trim_start()]));
    sides.push(&names);
    let mut paths = Vec::new();
    for side in sides {
        let without_prefix = side.split_once('/').filter(|(prefix, _)| prefix.len() == 1);
        paths.extend(without_prefix.map(|(_, path)| path.to_owned()));
        paths.push(side.to_owned());
    }
    paths
}

/// Git quotes a name that is not ASCII, and writes its bytes in octal.
fn unquoted(mut names: &[u8]) -> String {
    let mut bytes = Vec::new();
    while let Some((first, rest)) = names.split_first() {
        let digits = rest.get(..3).and_then(|digits| str::from_utf8(digits).ok());
        match digits.and_then(|it| u8::from_str_radix(it, 8).ok()).filter(|_| *first == b'\\') {
            Some(byte) => {
                bytes.push(byte);
                names = rest.get(3..).unwrap_or_default();
            }
            None => {
                bytes.extend((*first != b'"').then_some(*first));
                names = rest;
            }
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
