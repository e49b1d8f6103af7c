//! Turns rules as they were written into a layer, so that a slip of the pen loses no deny.
//!
//! Letter case in a surface and stray spaces in a pattern are simply mended. Two slips cannot be: a
//! surface that is written twice, and a restriction in Claude Code's syntax. Putting what they mean
//! among the other rules could lift a deny, since the last match wins. So their block becomes a
//! [floor](Layer::add_floor) of the layer, which can only tighten it.

mod claude_syntax;

use std::borrow::Cow;

use askgate_core::{Action, Layer};
use foldhash::{HashMap, HashMapExt};

pub(crate) use claude_syntax::restriction as restriction_in_claudes_syntax;

use crate::rules::WrittenRule;
use crate::vocabulary::surface_in_any_case;

/// Adds `rules` to the empty `layer`.
pub(crate) fn fill(layer: &mut Layer, rules: &[WrittenRule<'_>]) {
    let empty = layer.clone();
    let blocks: Vec<_> = rules.chunk_by(|one, next| one.block == next.block).collect();
    let mut last_block = HashMap::new();
    for rule in blocks.iter().filter_map(|block| block.first()) {
        last_block.insert(surface_of(rule), rule.block);
    }
    let mut catch_alls = HashMap::new();
    // One floor for each block, since an exception in one block says nothing of another's rules.
    for block in blocks {
        let Some(first) = block.first() else { continue };
        let surface = surface_of(first);
        for rule in block {
            add(layer, surface, rule, &mut catch_alls);
        }
        let is_repeated = first.is_superseded || last_block.get(surface) != Some(&first.block);
        let is_foreign = |rule: &WrittenRule<'_>| !restriction_in_claudes_syntax(rule).is_empty();
        if is_repeated || block.iter().any(is_foreign) {
            layer.add_floor(floor_of(empty.clone(), surface, block));
        }
    }
}

/// `catch_alls` holds the strictest catch-all so far on each surface.
fn add<'a>(
    layer: &mut Layer,
    surface: &'a str,
    rule: &'a WrittenRule<'a>,
    catch_alls: &mut HashMap<&'a str, &'a WrittenRule<'a>>,
) {
    let pattern = without_stray_spaces(surface, rule.pattern);
    if pattern != "*" {
        if !rule.is_superseded {
            push(layer, surface, &pattern, rule);
        }
        return;
    }
    if rule.is_superseded && rule.action == Action::Allow {
        return;
    }
    let strictest = catch_alls.entry(surface).or_insert(rule);
    let loosens_ask = rule.action == Action::Ask && rule.defers && !strictest.defers;
    if rule.action > strictest.action || rule.action == strictest.action && !loosens_ask {
        *strictest = rule;
    }
    push(layer, surface, "*", strictest);
    // An extension may have a tool of the very name that was written.
    if rule.surface.trim() != surface {
        push(layer, rule.surface.trim(), "*", strictest);
    }
}

fn floor_of(mut floor: Layer, surface: &str, block: &[WrittenRule<'_>]) -> Layer {
    for rule in block {
        push(&mut floor, surface, &without_stray_spaces(surface, rule.pattern), rule);
        for (surface, pattern) in restriction_in_claudes_syntax(rule) {
            // Claude Code's paths match in any letter case.
            let rule = WrittenRule { ignores_case: true, ..*rule };
            push(&mut floor, surface, &without_stray_spaces(surface, &pattern), &rule);
        }
    }
    floor
}

fn push(layer: &mut Layer, surface: &str, pattern: &str, rule: &WrittenRule<'_>) {
    let mut added = layer.rule(surface, pattern, rule.action, rule.member.line);
    added.reason = rule.reason.map(Into::into);
    (added.ignores_case, added.defers) = (rule.ignores_case, rule.defers);
    layer.add(added);
}

pub(crate) fn surface_of<'a>(rule: &WrittenRule<'a>) -> &'a str {
    let key = rule.surface.trim();
    surface_in_any_case(key).unwrap_or(key)
}

/// A command is matched with one space between its words. Spaces in quotes, and those inside a
/// path, are meant.
pub(crate) fn without_stray_spaces<'a>(surface: &str, pattern: &'a str) -> Cow<'a, str> {
    let pattern = pattern.trim();
    let is_odd_space = |it: char| it.is_whitespace() && it != ' ' && it != '\n';
    if surface != "bash" || !pattern.contains("  ") && !pattern.contains(is_odd_space) {
        return pattern.into();
    }
    let (mut tidy, mut quote) = (String::with_capacity(pattern.len()), None);
    for character in pattern.chars() {
        match quote {
            None if character == ' ' || is_odd_space(character) => {
                if !tidy.ends_with(' ') {
                    tidy.push(' ');
                }
                continue;
            }
            None if matches!(character, '"' | '\'') => quote = Some(character),
            Some(open) if open == character => quote = None,
            _ => {}
        }
        tidy.push(character);
    }
    tidy.into()
}
