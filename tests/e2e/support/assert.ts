import assert from "node:assert/strict";

/** Asserts that there is a text for each pattern, and that they match in order. */
export function assertEach(texts: (string | undefined)[], patterns: RegExp[]): void {
  assert.equal(texts.length, patterns.length, JSON.stringify(texts));
  for (const [index, pattern] of patterns.entries()) assert.match(texts[index] ?? "", pattern);
}
