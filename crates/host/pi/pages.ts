// Fits sections of text of any length into a few rows, so that none pushes another off the screen.

import type { Theme } from "@earendil-works/pi-coding-agent";
import { visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

export interface Section {
  heading?: string;
  lines: string[];
  /** The agent's own text, which gets a margin so that it cannot pass for the dialog's. */
  isQuoted?: boolean;
}

/** Three rows of text, and the one that says which they are. */
const SMALLEST_WINDOW = 4;

/** Wrapping at words would hide the space that it breaks at, and in a command a space matters. */
function wrapExactly(line: string, width: number): string[] {
  const rows: string[] = [];
  let [row, used] = ["", 0];
  for (const character of line) {
    const columns = character <= "~" ? 1 : visibleWidth(character);
    if (used + columns > width) {
      rows.push(row);
      [row, used] = ["", 0];
    }
    row += character;
    used += columns;
  }
  return [...rows, row];
}

function wrap({ heading, lines, isQuoted }: Section, width: number, theme: Theme): string[] {
  const [first, more] = isQuoted ? ["│ ", "┆ "] : heading ? ["- ", "  "] : ["", ""];
  const wrapLine = isQuoted ? wrapExactly : wrapTextWithAnsi;
  const rows = lines.flatMap((line) =>
    wrapLine(line, Math.max(1, width - first.length)).map((row, index) => {
      return theme.fg("accent", index === 0 ? first : more) + row;
    }),
  );
  return heading && rows.length > 0
    ? [...wrapTextWithAnsi(theme.fg("muted", heading), width), ...rows]
    : rows;
}

/**
 * Shares `height` rows fairly: a short section gets all it needs, and the long ones split the rest.
 */
function share(needs: number[], height: number): number[] {
  const shares = needs.map(() => 0);
  let left = height;
  const shortestFirst = [...needs.entries()].sort(([, some], [, other]) => some - other);
  for (const [rank, [index, need]] of shortestFirst.entries()) {
    shares[index] = Math.min(need, Math.floor(left / (needs.length - rank)));
    left -= shares[index];
  }
  return shares;
}

export class Pages {
  readonly #sections: Section[];
  readonly #theme: Theme;
  #wrapped: { width: number; sections: string[][] } | undefined;
  #offset = 0;
  #height = 1;
  #end = 0;

  constructor(sections: Section[], theme: Theme) {
    this.#sections = sections;
    this.#theme = theme;
  }

  get canScroll(): boolean {
    return this.#end > 0;
  }

  /** Scrolling runs through each cut section in turn. */
  scroll(rows: number): void {
    this.#offset = Math.max(0, Math.min(this.#end, this.#offset + rows));
  }

  scrollPages(pages: number): void {
    this.scroll(pages * this.#height);
  }

  invalidate(): void {
    this.#wrapped = undefined;
  }

  /** The least height at which the first section can be judged. */
  fewestRows(width: number): number {
    return Math.min(SMALLEST_WINDOW, (this.#wrap(width)[0]?.length ?? 0) + 1);
  }

  #wrap(width: number): string[][] {
    if (this.#wrapped?.width !== width) {
      const sections = this.#sections.map((section) => wrap(section, width, this.#theme));
      this.#wrapped = { width, sections: sections.filter((rows) => rows.length > 0) };
    }
    return this.#wrapped.sections;
  }

  render(width: number, height: number): string[] {
    // With too few rows for a window on each section, they scroll as one.
    const apart = this.#wrap(width);
    const windows = apart.reduce((sum, rows) => sum + Math.min(rows.length, SMALLEST_WINDOW), 0);
    const sections = height >= windows ? apart : [apart.flat()];
    const needs = sections.map((rows) => rows.length);
    const shares = share(needs, height);
    this.#end = 0;
    return sections.flatMap((rows, index) => {
      const room = shares[index] ?? 0;
      if (rows.length <= room) return rows;
      const shown = room - 1;
      const top = Math.max(0, Math.min(rows.length - shown, this.#offset - this.#end));
      this.#height = this.#end === 0 ? shown : Math.min(this.#height, shown);
      this.#end += rows.length - shown;
      const note = `… rows ${top + 1}-${top + shown} of ${rows.length}`;
      return [...rows.slice(top, top + shown), this.#theme.fg("warning", note)];
    });
  }
}
