//! The lists in which the table names things. Spaces part the items, and `|` the names of one.
//!
//! They stay text so that the table reads well and a process builds nothing at its start. The price
//! is that each option of each command is searched for in a dozen of them.

use crate::text::split_at_ascii;

/// How many places are tried at once, as the bytes of one number.
const BLOCK: usize = 8;
const ONES: u64 = u64::from_le_bytes([1; BLOCK]);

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
    let (&first, &last) = (name.first()?, name.last()?);
    // Beside each place in the list stands the byte that the name would end on there.
    let ends = list.get(name.len() - 1..)?;
    let is_at = |at: &usize| {
        let (before, rest) = list.split_at(*at);
        ends.get(*at) == Some(&last)
            && before.last().is_none_or(is_separator)
            && rest.get(name.len()).is_none_or(is_separator)
            && rest.starts_with(name)
    };
    let Some(last_block) = ends.len().checked_sub(BLOCK) else {
        return (0..ends.len()).find(is_at);
    };
    // The last block overlaps the one before it.
    for start in (0..ends.len().div_ceil(BLOCK)).map(|block| last_block.min(block * BLOCK)) {
        let differences = block_at(list, start)? ^ (ONES * u64::from(first))
            | block_at(ends, start)? ^ (ONES * u64::from(last));
        // This sets the top bit of each byte that is zero, and perhaps of some after that.
        let mut alike = differences.wrapping_sub(ONES) & !differences & ONES << 7;
        while alike != 0 {
            let at = start + alike.trailing_zeros() as usize / 8;
            if is_at(&at) {
                return Some(at);
            }
            alike &= alike - 1;
        }
    }
    None
}

fn block_at(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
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
