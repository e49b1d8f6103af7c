//! The lists in which the table names things. Spaces part the items, and `|` the names of one.
//!
//! They stay text so that the table reads well and a process builds nothing at its start. The price
//! is that each option of each command is searched for in a dozen of them.

use crate::text::split_at_ascii;

/// How many places are ruled out at once.
const BLOCK: usize = 8;

/// Whether `name` is one of the names in `list`.
pub(crate) fn is_listed(list: &str, name: &str) -> bool {
    position_in(list.as_bytes(), name.as_bytes()).is_some()
}

/// The item of `list` that has `name` among its names.
pub(super) fn item_with<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    let (before, rest) = list.split_at_checked(position_in(list.as_bytes(), name.as_bytes())?)?;
    let start = before.bytes().rposition(|byte| byte == b' ').map_or(0, |space| space + 1);
    let length = rest.bytes().position(|byte| byte == b' ').unwrap_or(rest.len());
    list.get(start..before.len() + length)
}

pub(super) fn each_name(list: &str) -> impl Iterator<Item = &str> {
    split_at_ascii(list, is_separator)
}

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b' ' | b'|')
}

fn position_in(list: &[u8], name: &[u8]) -> Option<usize> {
    let wanted = (name.first()?, name.last()?);
    // Beside each place in the list stands the byte that the name would end on there.
    let ends = list.get(name.len() - 1..)?;
    let blocks = list.as_chunks::<BLOCK>().0.iter().zip(ends.as_chunks::<BLOCK>().0);
    // Unlike `any`, a fold has no early exit and so is vectorised.
    let has_both_ends = |(starts, ends): &(&[u8; BLOCK], &[u8; BLOCK])| {
        let pairs = starts.iter().zip(*ends);
        pairs.fold(false, |has, (start, end)| has | (start == wanted.0) & (end == wanted.1))
    };
    let skipped = BLOCK * blocks.take_while(|block| !has_both_ends(block)).count();
    (skipped..ends.len()).find(|&at| {
        let (before, rest) = list.split_at(at);
        (rest.first(), ends.get(at)) == (Some(wanted.0), Some(wanted.1))
            && before.last().is_none_or(is_separator)
            && rest.get(name.len()).is_none_or(is_separator)
            && rest.starts_with(name)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(5_000))]

        #[test]
        fn the_search_agrees_with_splitting(list in "[-aé |]{0,40}", name in "[-aé]{1,3}") {
            let item = list.split(' ').find(|item| item.split('|').any(|it| it == name));
            prop_assert_eq!(item_with(&list, &name), item);
            prop_assert_eq!(is_listed(&list, &name), item.is_some());
        }
    }
}
