//! Rules on what one confined line does while it runs.

use std::fmt;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::{Allowance, Attempt, File, FileKind, Line, Manner, Wall, Warden};
use crate::access::{Extent, Purpose};
use crate::host::{Reach, with_port};
use crate::path::{Disk, file_name, is_within, join, parent};
use crate::secrecy::is_secret_variable;
use crate::undo::RunSaver;
use crate::{
    AccessKind, Action, Coverage, Decision, Direction, Entry, Finding, Gate, Grant, Lift, Opening,
    PathAccess, PermissionResolver, Ruling, ScopedPermissionResolver, Target, ToolCall,
};

/// A file in `.git` that says a confined command made the repository, in a temporary folder. Later
/// commands may then change and delete it, as a test runner does with those of its earlier runs.
pub const SCRATCH_MARK: &str = "askgate-scratch";

/// These hold nothing and keep nothing.
const STREAMS: &[&str] = &["null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts/ptmx"];

/// The policy, as it holds for one line while that runs. As a [`Warden`] it asks nobody.
pub struct ConfinedRun {
    gate: Arc<Gate>,
    call: ToolCall,
    line: OnceLock<Line>,
    /// What its options open.
    allowed: Vec<Grant>,
    exempt: Vec<String>,
    /// Each thread takes one, since a resolver is for one thread at a time.
    resolvers: Mutex<(u64, Vec<PermissionResolver>)>,
    state: Mutex<State>,
    saver: Mutex<RunSaver>,
}

#[derive(Default)]
struct State {
    /// What a person has approved since it started.
    approved: Vec<Grant>,
    /// The top of each repository that it has made in a temporary folder.
    repositories: Vec<String>,
    /// The folders named `.env` that it has made.
    environments: Vec<String>,
}

/// One attempt being judged.
#[derive(Clone, Copy)]
struct Trial<'a> {
    run: &'a ConfinedRun,
    resolver: &'a PermissionResolver,
    /// The program that tries it. While that is not known, no secret is opened to it.
    program: Option<&'a str>,
}

impl ConfinedRun {
    /// For the line in `call`, which may also do what the `allowances` say.
    pub fn new(gate: Arc<Gate>, call: ToolCall, allowances: &[Allowance]) -> Self {
        let resolver = gate.resolver();
        let folder = join(&gate.workspace().project, call.cwd.as_deref().unwrap_or("."));
        let grant = |allowance: &Allowance| {
            allowance.opening(resolver.disk(), &folder)?.grant_for(Coverage::Tool, &[], "")
        };
        Self {
            saver: Mutex::default(),
            allowed: allowances.iter().filter_map(grant).collect(),
            resolvers: Mutex::new((0, vec![resolver])),
            gate,
            call,
            line: OnceLock::new(),
            exempt: Vec::new(),
            state: Mutex::default(),
        }
    }

    /// The same, where no rule holds for these `files`, through which the agent runs its commands.
    #[must_use]
    pub fn exempting(self, files: Vec<String>) -> Self {
        Self { exempt: files, ..self }
    }

    /// What stops `program` from making `attempt`, if anything does.
    pub fn wall(&self, attempt: &Attempt<'_>, program: &str) -> Option<Wall> {
        let ruling = self.try_out(Some(program), |trial| trial.admit(attempt)).err()?;
        let home = &self.gate.workspace().home;
        let target = match &ruling.access.kind {
            AccessKind::Opening(opening) => &opening.target,
            _ => &Target::Everything,
        };
        let manner = Manner::for_habit(target, home).unwrap_or(Manner::Ask);
        Some(Wall::new(&self.call, Decision::new(vec![*ruling]), manner, home))
    }

    /// Lets the command past `wall` from now on, since a person has said yes.
    pub fn approve(&self, wall: &Wall) {
        locked(&self.state).approved.extend(wall.approval.clone());
    }

    /// Whether the variable `name` is to be kept from the command.
    pub fn withholds(&self, name: &str, value: &str) -> bool {
        let target = || Target::Variable(name.to_owned());
        is_secret_variable(name, value)
            && self.try_out(Some(""), |it| it.require(target())).is_err()
    }

    /// Whether each of the line's commands only reads.
    pub fn only_reads(&self) -> bool {
        self.try_out(None, |trial| trial.line().only_reads)
    }

    /// The top of each repository that it has made in a temporary folder, for a [`SCRATCH_MARK`].
    pub fn new_repositories(&self) -> Vec<String> {
        locked(&self.state).repositories.clone()
    }

    /// Has the next attempt judged under the policy and the grants as they then stand.
    pub fn refresh(&self) {
        let (age, resolvers) = &mut *locked(&self.resolvers);
        *age += 1;
        resolvers.clear();
    }

    fn try_out<T>(&self, program: Option<&str>, work: impl FnOnce(Trial<'_>) -> T) -> T {
        let (age, kept) = {
            let (age, resolvers) = &mut *locked(&self.resolvers);
            (*age, resolvers.pop())
        };
        let resolver = kept.unwrap_or_else(|| self.gate.resolver());
        resolver.disk().forget_files();
        let result = work(Trial { run: self, resolver: &resolver, program });
        let (now, resolvers) = &mut *locked(&self.resolvers);
        resolvers.extend((*now == age).then_some(resolver));
        result
    }
}

impl Warden for ConfinedRun {
    /// Any file will do, since the first verdict finds where the policy's places are.
    fn prepare(&self) {
        self.allows(&Attempt::Read(File::new("/etc/ld.so.cache", FileKind::Regular)));
    }

    fn allows(&self, attempt: &Attempt<'_>) -> bool {
        self.try_out(None, |trial| trial.admit(attempt)).is_ok()
    }

    fn appeal(&self, attempt: &Attempt<'_>, program: &str) -> bool {
        self.wall(attempt, program).is_none()
    }

    fn conclude(&self, _has_succeeded: bool) -> String {
        locked(&self.saver).end();
        String::new()
    }
}

impl fmt::Debug for ConfinedRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ConfinedRun").field("gate", &self.gate).finish_non_exhaustive()
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The ruling that stands in the way, if any.
type Passed = Result<(), Box<Ruling>>;

impl<'a> Trial<'a> {
    fn disk(self) -> &'a Disk {
        self.resolver.disk()
    }

    fn line(self) -> &'a Line {
        let Self { run, resolver, .. } = self;
        run.line.get_or_init(|| Line::of(&resolver.accesses(&run.call), &resolver.workspace().home))
    }

    /// Judges `attempt`, and saves what it changes if it may go ahead.
    fn admit(self, attempt: &Attempt<'_>) -> Passed {
        self.judge(attempt)?;
        if matches!(attempt, Attempt::Read(_)) {
            return Ok(());
        }
        let saved = locked(&self.run.saver).save(self.resolver, &self.run.call, attempt);
        let Err((path, why)) = saved else { return Ok(()) };
        let path = PathAccess::at(path, Direction::Write);
        passed(self.rule_on(Opening { unsaved: Some(why), ..Opening::new(Target::Path(path)) }))
    }

    fn judge(self, attempt: &Attempt<'_>) -> Passed {
        use Direction::{Both, Read, Write};
        let on = |file, direction, extent| self.require_path(self.access(file, direction, extent));
        match *attempt {
            Attempt::Read(file) | Attempt::Write(file) | Attempt::ReadWrite(file)
                if is_stream(file) || self.run.exempt.iter().any(|it| it == file.path) =>
            {
                Ok(())
            }
            Attempt::Create(file @ File { kind: FileKind::Regular, .. })
                if self.run.exempt.iter().any(|it| it == file.path) =>
            {
                Ok(())
            }
            Attempt::Read(file) => on(file, Read, Extent::Itself),
            Attempt::Write(file) | Attempt::SetAttributes(file) => on(file, Write, Extent::Itself),
            Attempt::ReadWrite(file) => on(file, Both, Extent::Itself),
            Attempt::Remove(file) => on(file, Write, Extent::Removed),
            Attempt::Move(file) => on(file, Both, Extent::Removed),
            Attempt::Create(file) => self.add(file, file.kind == FileKind::Symlink),
            Attempt::Place(file) => self.add(file, file.kind != FileKind::Regular),
            Attempt::Carry { from, to } => self.carry(from, to),
            Attempt::UseSocket(file) if file.is_own => Ok(()),
            Attempt::UseSocket(file) => {
                self.require(Target::Socket(self.access(file, Write, Extent::Itself)))
            }
            Attempt::Connect { host, port, address } => self.connect(host, port, address),
        }
    }

    fn access(self, file: File<'_>, direction: Direction, extent: Extent) -> PathAccess {
        if let Some(handle) = file.handle {
            self.disk().read_through(file.path, handle);
        }
        let is_folder = file.kind == FileKind::Folder;
        PathAccess {
            written: file.written.map(str::to_owned),
            purpose: Purpose::Use,
            extent,
            is_folder,
            is_outside: !is_within(self.disk().project(), file.path),
            // A folder holds no secret itself, and each file in it is judged.
            holds_no_secret: file.is_own || is_folder,
            ..PathAccess::at(file.path.to_owned(), direction)
        }
    }

    /// A new name. `brings_more` says that other files could be reached below it.
    fn add(self, file: File<'_>, brings_more: bool) -> Passed {
        let extent = if brings_more { Extent::Replaced } else { Extent::Itself };
        // A new `.env` takes no secret from anyone. But a marker in a folder of secrets would pass
        // that off as a virtual environment, and so lay them open.
        let folder = parent(file.path);
        let is_among_secrets = file_name(folder) == ".env"
            && self.disk().entry(&join(folder, "pyvenv.cfg")) == Entry::Missing
            && !locked(&self.run.state).environments.iter().any(|it| it == folder);
        let direction = if is_among_secrets { Direction::Both } else { Direction::Write };
        let mut path = self.access(file, direction, extent);
        let is_login = path.is_outside && crate::guard::is_home_place(self.disk(), file.path);
        path.holds_no_secret = !is_among_secrets && !is_login;
        self.require_path(path)?;
        self.note_new(file.path, file.kind == FileKind::Folder && !brings_more);
        Ok(())
    }

    fn note_new(self, path: &str, is_empty_folder: bool) {
        let folder = parent(path);
        match file_name(path) {
            ".env" if is_empty_folder => locked(&self.run.state).environments.push(path.to_owned()),
            ".git" if self.disk().is_temporary(folder) || self.is_in_scratch_repository(folder) => {
                locked(&self.run.state).repositories.push(folder.to_owned());
            }
            _ => {}
        }
    }

    fn is_in_scratch_repository(self, path: &str) -> bool {
        let disk = self.disk();
        let Some(top) = disk.checkout_around(path).filter(|top| !is_within(top, disk.top())) else {
            return false;
        };
        let repositories = &mut locked(&self.run.state).repositories;
        // The mark may be the first thing that a command deletes, so it is remembered.
        if !repositories.contains(&top)
            && disk.entry(&format!("{top}/.git/{SCRATCH_MARK}")) == Entry::File
            && disk.is_below_temporary_root(&top)
        {
            repositories.push(top.clone());
        }
        repositories.contains(&top)
    }

    /// A folder may be moved if that changes the verdict on nothing in it.
    fn carry(self, from: File<'_>, to: &str) -> Passed {
        let verdict = |file: File<'_>, direction| {
            self.require_path(self.access(file, direction, Extent::Itself))
        };
        let strictness =
            |passed: &Passed| passed.as_ref().err()?.findings.iter().map(Finding::strictness).max();
        let moved = File { path: to, handle: Some(from.path), ..from };
        let (before, after) = (verdict(from, Direction::Both), verdict(moved, Direction::Both));
        if strictness(&after) > strictness(&before) {
            return self.add(moved, false);
        }
        if before.is_err() {
            let [before_read, after_read] = [from, moved].map(|it| verdict(it, Direction::Read));
            if strictness(&after) < strictness(&before)
                || strictness(&after_read) < strictness(&before_read)
            {
                return before;
            }
        }
        self.note_new(to, false);
        Ok(())
    }

    fn connect(self, host: &str, port: u16, address: Option<IpAddr>) -> Passed {
        let by_name = self.rule(Target::Host(with_port(host, port)));
        let address = address.map(|it| it.to_canonical().to_string()).filter(|it| it != host);
        let Some(address) = address.filter(|_| by_name.action() == Action::Allow) else {
            return passed(by_name);
        };
        let is_named_exactly = by_name.findings.iter().any(|finding| match &finding.lifted_by {
            Some(lift) => matches!(lift, Lift::Grant(covered) if !covered.contains('*')),
            None => finding.rule.as_ref().is_some_and(|it| !it.pattern.as_str().contains('*')),
        });
        let name_vouches = match Reach::of(&address) {
            Reach::Public => true,
            Reach::Private => is_named_exactly,
            Reach::Loopback | Reach::LinkLocal => false,
        };
        let mut by_address = self.rule(Target::Host(with_port(&address, port)));
        by_address.findings.retain(|finding| !name_vouches || finding.is_specific());
        passed(by_address)
    }

    fn require_path(self, path: PathAccess) -> Passed {
        let refused = match self.require(Target::Path(path)) {
            Ok(()) => return Ok(()),
            Err(refused) => refused,
        };
        match refused.access.opened_path() {
            Some(path) if path.is_outside && self.is_in_scratch_repository(path.path()) => self
                .require(Target::Path(PathAccess {
                    is_in_scratch_repository: true,
                    ..path.clone()
                })),
            _ => Err(refused),
        }
    }

    fn require(self, target: Target) -> Passed {
        passed(self.rule(target))
    }

    fn rule(self, target: Target) -> Ruling {
        self.rule_on(Opening::new(target))
    }

    fn rule_on(self, opening: Opening) -> Ruling {
        let Self { run, resolver, program } = self;
        let resolve =
            |opening| resolver.resolve(AccessKind::from(opening).into(), run.call.agent.as_deref());
        let mut ruling = resolve(opening);
        resolver.lift_by_approval(&mut ruling, &run.allowed);
        let (Action::Ask, AccessKind::Opening(opening)) = (ruling.action(), &ruling.access.kind)
        else {
            return ruling;
        };
        let (mut opening, line) = ((**opening).clone(), self.line());
        let is_secret =
            ruling.findings.iter().any(|it| it.action == Action::Ask && it.is_by_guard());
        let is_reader = match program {
            Some(program) => line.only_reads || line.readers.iter().any(|it| it == program),
            None if is_secret => return ruling,
            None => false,
        };
        if let Target::Path(path) = &mut opening.target {
            path.describe(self.disk());
            if is_secret && is_reader && path.direction == Direction::Read {
                path.purpose = Purpose::Contents;
            }
        }
        if !(is_secret && line.searches) {
            opening.commands.clone_from(&line.commands);
        }
        let mut ruling = resolve(opening);
        resolver.lift_by_approval(&mut ruling, &run.allowed);
        resolver.lift_by_approval(&mut ruling, &locked(&run.state).approved);
        ruling
    }
}

fn passed(ruling: Ruling) -> Passed {
    if ruling.action() == Action::Allow { Ok(()) } else { Err(Box::new(ruling)) }
}

fn is_stream(file: File<'_>) -> bool {
    file.kind == FileKind::Special
        && file.path.strip_prefix("/dev/").is_some_and(|name| STREAMS.contains(&name))
}
