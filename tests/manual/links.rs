//! Every link from one page to a file or a heading leads there.

use std::fs;

/// The lines of `page` outside its blocks of code.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("\n```").step_by(2).flat_map(str::lines)
}

fn has_heading(page: &str, anchor: &str) -> bool {
    prose(page).filter(|line| line.starts_with('#')).any(|heading| {
        let mut words = heading.trim_start_matches('#').trim().to_lowercase();
        words.retain(|it| it.is_alphanumeric() || " -_".contains(it));
        words.replace(' ', "-") == anchor
    })
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for (file, page) in super::pages() {
        let targets = prose(&page).flat_map(|line| line.split("](").skip(1));
        for target in targets.filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (name, anchor) = target.split_once('#').unwrap_or((target, ""));
            let other = if name.is_empty() { file.clone() } else { file.with_file_name(name) };
            let is_there = other.exists()
                && (anchor.is_empty() || has_heading(&fs::read_to_string(&other).unwrap(), anchor));
            if !is_there && !target.contains("://") {
                broken.push(format!("{}: {target}", file.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
