use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::SystemTime;

use askgate_core::{Action, Cause, Coverage, Finding};
use tempfile::{TempDir, tempdir};

use super::*;

const VERSION_1: &str = r#"{"version": 1, "scope": "everywhere", "owner": null, "grants": [
  {"id": "0123456789", "createdAt": "2026-01-02T03:04:05Z", "surface": "bash", "direction": null,
   "coverage": {"kind": "words", "value": "git push"}, "askedBy": {"kind": "fallback"}},
  {"id": "abcdef0123", "createdAt": "2026-01-02T03:04:06Z",
   "surface": "external_directory", "direction": "read",
   "coverage": {"kind": "folder", "value": "/srv/data"},
   "askedBy": {"kind": "rule", "surface": "external_directory", "pattern": "*", "file": null}}]}"#;

impl FileGrantStore {
    fn in_force(&self) -> Vec<Grant> {
        SCOPES.into_iter().flat_map(|scope| self.grants(scope)).collect()
    }
}

fn grant(words: &str) -> Grant {
    Grant::answering(
        &Finding::new("bash", Action::Ask, Cause::Fallback),
        Coverage::Words(words.to_owned()),
    )
    .unwrap()
}

fn store(state: &TempDir, project: &str, session: &str) -> FileGrantStore {
    FileGrantStore::new(state.path(), project, Some(session))
}

fn path(store: &FileGrantStore, scope: GrantScope) -> PathBuf {
    store.place(scope).unwrap().0
}

fn age(store: &FileGrantStore, scope: GrantScope, hours: u64) {
    let file = File::open(path(store, scope)).unwrap();
    file.set_modified(file.metadata().unwrap().modified().unwrap() - Duration::from_hours(hours))
        .unwrap();
}

fn with_one_of_each(state: &TempDir) -> FileGrantStore {
    let store = store(state, "/a", "one");
    for (scope, words) in SCOPES.into_iter().zip(["session", "project", "everywhere"]) {
        store.add(scope, &[grant(words), grant(words)]).unwrap();
    }
    store
}

#[test]
fn each_scope_reaches_as_far_as_it_says() {
    let state = tempdir().unwrap();
    let own = with_one_of_each(&state);
    assert_eq!(own.in_force(), ["session", "project", "everywhere"].map(grant));
    assert_eq!(store(&state, "/a", "two").in_force(), ["project", "everywhere"].map(grant));
    assert_eq!(store(&state, "/a/b", "two").in_force(), [grant("everywhere")]);
    own.end_session().unwrap();
    assert_eq!(own.in_force(), ["project", "everywhere"].map(grant));
}

#[test]
fn a_project_is_the_same_through_a_link() {
    let state = tempdir().unwrap();
    let (real, link) = (state.path().join("real"), state.path().join("link"));
    fs::create_dir(&real).unwrap();
    symlink(&real, &link).unwrap();
    store(&state, link.to_str().unwrap(), "one").add(GrantScope::Project, &[grant("x")]).unwrap();
    assert_eq!(store(&state, real.to_str().unwrap(), "two").in_force(), [grant("x")]);
}

#[test]
fn reading_and_ending_create_nothing() {
    let state = tempdir().unwrap();
    let store = store(&state, "/a", "one");
    assert_eq!(
        (store.in_force(), store.end_session(), store.revoke(&["x"])),
        (vec![], Ok(()), Ok(vec![]))
    );
    assert_eq!(fs::read_dir(state.path()).unwrap().count(), 0);
}

#[test]
fn any_session_id_gives_a_private_file_in_the_folder() {
    let state = tempdir().unwrap();
    for id in ["../../x", "", "a\0b", &"é".repeat(500)] {
        let store = store(&state, "/a", id);
        store.add(GrantScope::Session, &[grant("x")]).unwrap();
        let file = path(&store, GrantScope::Session);
        assert_eq!(file.parent().unwrap(), state.path().join("grants"));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(store.list().grants[0].session_id.as_deref(), Some(id));
    }
}

#[test]
fn only_session_grants_lapse_and_use_renews_them() {
    let state = tempdir().unwrap();
    let store = with_one_of_each(&state);
    for _ in 0..2 {
        SCOPES.into_iter().for_each(|scope| age(&store, scope, 23));
        assert_eq!(store.in_force().len(), 3);
    }
    age(&store, GrantScope::Session, 23);
    assert_eq!(store.list().grants.len(), 3);
    age(&store, GrantScope::Session, 2);
    assert_eq!(store.in_force(), ["project", "everywhere"].map(grant));
    store.add(GrantScope::Session, &[grant("new")]).unwrap();
    assert_eq!(store.in_force(), ["new", "project", "everywhere"].map(grant));
}

#[test]
fn a_use_dated_in_the_future_is_brought_back() {
    let state = tempdir().unwrap();
    let store = with_one_of_each(&state);
    let file = File::open(path(&store, GrantScope::Session)).unwrap();
    file.set_modified(SystemTime::now() + Duration::from_hours(999)).unwrap();
    assert_eq!(store.in_force().len(), 3);
    age(&store, GrantScope::Session, 25);
    assert_eq!(store.in_force().len(), 2);
}

#[test]
fn a_write_sweeps_lapsed_sessions_and_half_written_files() {
    let state = tempdir().unwrap();
    let old = with_one_of_each(&state);
    age(&old, GrantScope::Session, 25);
    age(&old, GrantScope::Project, 25);
    let leftover = state.path().join("grants/.x.tmp");
    fs::write(&leftover, "{").unwrap();
    store(&state, "/b", "two").add(GrantScope::Session, &[grant("x")]).unwrap();
    assert!(!leftover.exists() && !path(&old, GrantScope::Session).exists());
    assert!(path(&old, GrantScope::Project).exists());
}

#[test]
fn revoking_takes_one_grant_from_wherever_it_is() {
    let state = tempdir().unwrap();
    let own = with_one_of_each(&state);
    let other = store(&state, "/b", "two");
    other.add(GrantScope::Project, &[grant("project")]).unwrap();
    let target =
        other.list_all().grants.into_iter().find(|it| it.project.as_deref() == Some("/a")).unwrap();
    assert_eq!(other.revoke(&[&target.id]).unwrap(), [target]);
    assert_eq!(own.in_force(), ["session", "everywhere"].map(grant));
    assert_eq!(other.in_force(), ["project", "everywhere"].map(grant));
}

#[test]
fn version_1_is_read() {
    let state = tempdir().unwrap();
    let store = with_one_of_each(&state);
    fs::write(path(&store, GrantScope::Everywhere), VERSION_1).unwrap();
    let texts: Vec<_> = store.list().grants.into_iter().take(2).map(|grant| grant.text).collect();
    assert_eq!(texts, ["bash: git push *", "external_directory (read): /srv/data/*"]);
}

#[test]
fn a_newer_or_damaged_file_grants_nothing_and_is_left_as_it_is() {
    let newer = VERSION_1.replace(r#""version": 1"#, r#""version": 2"#);
    for (text, says) in
        [(&*newer, "newer"), (r#"{"version": 2}"#, "newer"), (r#"{"version": 1, "#, "damaged")]
    {
        let state = tempdir().unwrap();
        let store = with_one_of_each(&state);
        let file = path(&store, GrantScope::Everywhere);
        fs::write(&file, text).unwrap();
        assert_eq!(store.in_force(), ["session", "project"].map(grant));
        assert!(store.list().problems[0].to_string().contains(says));
        assert!(
            store
                .add(GrantScope::Everywhere, &[grant("x")])
                .unwrap_err()
                .to_string()
                .contains(says)
        );
        assert_eq!(store.revoke(&["0123456789"]), Ok(vec![]));
        assert_eq!(fs::read_to_string(file).unwrap(), text);
    }
}

#[test]
fn concurrent_writers_lose_nothing() {
    let state = tempdir().unwrap();
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let store = store(&state, "/a", "one");
            let add = move |count| {
                store.add(GrantScope::Session, &[grant(&format!("{writer} {count}"))]).unwrap()
            };
            scope.spawn(move || (0..10).for_each(add));
        }
    });
    assert_eq!(store(&state, "/a", "one").in_force().len(), 80);
}

#[test]
fn an_id_is_the_hash_of_what_is_stored_and_an_older_id_still_revokes() {
    let state = tempdir().unwrap();
    let store = store(&state, "/project", "one");
    fs::create_dir_all(&store.folder).unwrap();
    fs::write(path(&store, GrantScope::Everywhere), VERSION_1).unwrap();
    store.add(GrantScope::Everywhere, &[grant("git push"), grant("make")]).unwrap();
    let mut ids: Vec<_> = store.list().grants.into_iter().map(|it| it.id).collect();
    ids.sort();
    assert_eq!(ids, ["0123456789", "99c21198e8", "abcdef0123"]);
    assert_eq!(store.revoke(&["0123456789"]).unwrap()[0].grant, grant("git push"));
}

#[test]
fn an_error_has_a_kind_and_a_source() {
    let state = tempdir().unwrap();
    let store = store(&state, "/project", "one");
    fs::create_dir_all(path(&store, GrantScope::Everywhere)).unwrap();
    let error = store.add(GrantScope::Everywhere, &[grant("make")]).unwrap_err();
    let source = std::error::Error::source(&error).unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(error.kind(), GrantErrorKind::Io);
    assert_eq!(source.unwrap().kind(), std::io::ErrorKind::IsADirectory);
}
