use std::os::unix::fs::PermissionsExt;

use futures_lite::future::{block_on, or};
use tempfile::TempDir;

use super::*;

/// Each mailbox stands for one process: a lock belongs to an open file.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::create_dir(home.0.path().join("agent")).unwrap();
        home
    }

    fn mailbox(&self) -> FileMailbox {
        FileMailbox::new(self.0.path().join("agent"), self.0.path().join("state"))
    }

    fn session(&self, name: &str) -> PathBuf {
        self.0.path().join("agent/sessions/permission-forwarding/sessions").join(name)
    }
}

fn parent() -> Address {
    Address::Session("parent".into())
}

fn id(text: &str) -> MessageId {
    MessageId::parse(text).unwrap()
}

fn tree(root: &Path) -> Vec<PathBuf> {
    let below =
        |path: PathBuf| if path.is_dir() { [tree(&path), vec![path]].concat() } else { vec![path] };
    entries(root).unwrap().into_iter().flat_map(below).collect()
}

fn completes(wait: Wait) -> bool {
    let finish = |wait: Wait, result| async move {
        wait.await;
        result
    };
    block_on(or(finish(wait, true), finish(SystemClock.sleep(Duration::from_secs(20)), false)))
}

#[test]
fn messages_are_where_the_original_keeps_them_and_private() {
    let home = Home::new();
    let (approver, child, at) = (home.mailbox(), home.mailbox(), Address::Session("a b/é".into()));
    approver.attend(&at, Role::Session).unwrap();
    child.post(&at, &id("1"), b"ask").unwrap();
    approver.respond(&at, &id("1"), b"yes").unwrap();

    let folder = home.session("a%20b%2F%C3%A9");
    assert_eq!(fs::read(folder.join("requests/1.json")).unwrap(), b"ask");
    assert_eq!(fs::read(folder.join("responses/1.json")).unwrap(), b"yes");
    for path in tree(&home.0.path().join("agent")) {
        let mode = fs::metadata(&path).unwrap().permissions().mode() & 0o777;
        assert_eq!(mode, if path.is_dir() { 0o700 } else { 0o600 }, "{path:?}");
    }
}

#[test]
fn no_session_id_leaves_the_sessions_folder() {
    let home = Home::new();
    let mailbox = home.mailbox();
    let ids = ["", ".", "..", "../x", "/", "%", "a\0"];
    ids.iter()
        .for_each(|id| mailbox.attend(&Address::Session((*id).into()), Role::Session).unwrap());
    assert_eq!(entries(&home.session("")).unwrap().len(), ids.len());
}

#[test]
fn looking_makes_nothing_and_a_missing_agent_dir_is_never_made() {
    let root = tempfile::tempdir().unwrap();
    let mailbox = FileMailbox::new(root.path().join("agent"), root.path().join("state"));
    assert!(!mailbox.is_attended(&parent(), Role::Session));
    assert_eq!(tree(root.path()), Vec::<PathBuf>::new());
    mailbox.attend(&parent(), Role::Session).unwrap();
    assert_eq!(entries(root.path()).unwrap(), [root.path().join("state")]);
}

#[test]
fn presence_is_by_role_lasts_while_any_approver_does_and_is_restored() {
    let home = Home::new();
    let (one, two, child) = (home.mailbox(), home.mailbox(), home.mailbox());
    [&one, &two].iter().for_each(|watcher| watcher.attend(&parent(), Role::Watcher).unwrap());
    assert!(!child.is_attended(&parent(), Role::Session));
    one.leave(&parent(), Role::Watcher);
    assert!(child.is_attended(&parent(), Role::Watcher));

    fs::remove_dir_all(home.session("")).unwrap();
    assert!(!child.is_attended(&parent(), Role::Watcher));
    two.attend(&parent(), Role::Watcher).unwrap();
    assert!(child.is_attended(&parent(), Role::Watcher));
    two.leave(&parent(), Role::Watcher);
    assert!(!home.session("parent").exists());
}

#[test]
fn a_listing_tells_held_from_loose_and_skips_what_is_no_request() {
    let home = Home::new();
    let (approver, child) = (home.mailbox(), home.mailbox());
    child.post(&parent(), &id("held"), b"").unwrap();
    let requests = home.session("parent/requests");
    for name in ["loose.json", "loose.json.1.2.tmp", "bad name.json", ".hidden.json"] {
        fs::write(requests.join(name), "").unwrap();
    }
    fs::create_dir(requests.join("folder.json")).unwrap();
    approver.respond(&parent(), &id("loose"), b"").unwrap();

    let mut listed = approver.list(&parent()).unwrap();
    listed.sort();
    assert_eq!(listed, [id("held"), id("loose")]);
    assert_eq!(approver.status(&parent(), &id("held")), Status::new(true, false));
    assert_eq!(approver.status(&parent(), &id("loose")), Status::new(false, true));
}

#[test]
fn the_first_response_stands_and_a_removed_request_gets_none() {
    let home = Home::new();
    let (approver, child) = (home.mailbox(), home.mailbox());
    child.post(&parent(), &id("1"), b"").unwrap();
    assert_eq!(child.response(&parent(), &id("1")), Ok(None));
    approver.respond(&parent(), &id("1"), b"no").unwrap();
    approver.respond(&parent(), &id("1"), b"yes").unwrap();
    assert_eq!(child.response(&parent(), &id("1")), Ok(Some(b"no".to_vec())));

    approver.respond(&parent(), &id("2"), b"yes").unwrap();
    assert_eq!(child.response(&parent(), &id("2")).unwrap_err().kind(), MailboxErrorKind::Removed);
    assert_eq!(entries(&home.session("parent/responses")).unwrap().len(), 1);
}

#[test]
fn each_change_rings_even_after_the_original_has_removed_the_folder() {
    let home = Home::new();
    let (approver, child) = (home.mailbox(), home.mailbox());
    let rings = |change: &dyn Fn()| {
        let changed = approver.requests_changed(&parent());
        change();
        completes(changed)
    };
    assert!(rings(&|| fs::remove_dir(home.session("parent/requests")).unwrap()));
    assert!(rings(&|| child.post(&parent(), &id("1"), b"").unwrap()));
    assert!(rings(&|| child.remove(&parent(), MessageKind::Request, &id("1")).unwrap()));
}

#[test]
fn a_response_wakes_its_own_requester_and_no_other() {
    let home = Home::new();
    let (approver, child) = (home.mailbox(), home.mailbox());
    let [other, own] = ["other", "own"].map(|name| {
        child.post(&parent(), &id(name), b"").unwrap();
        std::thread::sleep(POLLED_FOR);
        child.responded(&parent(), &id(name))
    });
    approver.respond(&parent(), &id("own"), b"").unwrap();
    assert!(completes(own));
    assert!(block_on(futures_lite::future::poll_once(other)).is_none());
}

#[test]
fn a_sweep_takes_what_is_old_and_unheld_and_nothing_else() {
    let home = Home::new();
    let (approver, child) = (home.mailbox(), home.mailbox());
    approver.attend(&parent(), Role::Session).unwrap();
    child.post(&parent(), &id("held"), b"").unwrap();
    approver.respond(&parent(), &id("held"), b"").unwrap();
    let folder = Folder(home.session("parent"));
    let live = tree(&folder.0);
    for name in
        ["approvers/dead.lock", "requests/dead.json", "requests/.cut.tmp", "responses/orphan.json"]
    {
        fs::write(folder.0.join(name), "").unwrap();
    }

    sweep(&folder, SystemTime::now());
    assert_eq!(tree(&folder.0).len(), live.len() + 3);
    sweep(&folder, SystemTime::now() + Duration::from_secs(2 * 60 * 60));
    assert!(tree(&folder.0).len() == live.len() && live.iter().all(|path| path.exists()));
}

#[test]
fn attending_clears_away_a_dead_session() {
    let home = Home::new();
    fs::create_dir_all(home.session("dead/approvers")).unwrap();
    fs::write(home.session("dead/approvers/x.lock"), "").unwrap();
    home.mailbox().attend(&Address::Shared, Role::Watcher).unwrap();
    assert!(!home.session("dead").exists());
}

#[test]
fn the_longest_timeout_can_be_waited_for() {
    assert!(block_on(futures_lite::future::poll_once(SystemClock.sleep(Duration::MAX))).is_none());
}
