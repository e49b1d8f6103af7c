use super::journal::Record;
use super::*;

#[test]
fn a_journal_of_version_1_is_read_past_a_damaged_line() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("0123456789.jsonl");
    let text = r#"
{"call":{"time":1,"session":"s","tool":"bash","summary":"rm a","top":"/p"}}
{"before":{"path":"/p/a%FF%25","state":{"type":"file","mode":420,"size":1,"content":"ab"}}}
{"before":{"path":"/p/cut sho
{"before":{"path":"/p/b","state":{"type":"symlink","target":"a"},"isListed":true}}
{"ended":[["/p/b",{"type":"missing"}]]}"#;
    fs::write(&path, text).unwrap();
    let record = Record::read(&path).unwrap();
    let paths = record.before.keys().map(|it| it.as_os_str().as_encoded_bytes());
    assert_eq!(Vec::from_iter(paths), [&b"/p/a\xff%"[..], b"/p/b"]);
    assert_eq!(record.after[Path::new("/p/b")], PathState::Missing);
}
