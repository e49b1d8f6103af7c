// Tells a deliberate answer from prose, a paste or a held key: an answer has a pause before it and
// after it, and its keys come at a hand's pace. This is the rule of `askgate watch`, whose
// keyboard.rs gives the reasons. Times are milliseconds from `performance.now()`.

/** Nobody reads a question and answers it sooner than this. */
export const READING_TIME = 400;
/** Keys that are closer together were not pressed by a hand. */
const SHORTEST_GAP = 25;
/** A held key has begun to repeat by this time. */
const REPEAT_DELAY = 1100;
/** Typing has ended after a pause within these bounds. */
const SHORTEST_PAUSE = 1500;
const LONGEST_PAUSE = 5000;
/** The pause after a single key, which says nothing yet of the typist's pace. */
const FIRST_PAUSE = 2500;
/** A yes of two keys waits within these bounds for a key that would take it back. */
const SHORTEST_WAIT = 500;
const LONGEST_WAIT = 2000;

/** What follows `ESC [` in a paste, and in a key press as kitty or xterm encode it. */
const ENCODED_TEXT = /^(200~|\d[\d:]*(;\d*(:[12])?(;[\d:]+)?)?u$|27;\d+;\d+~$)/;

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/**
 * How long a yes waits for another key, given the times of its last key and of the one before.
 * Nothing if no hand pressed them.
 */
export function waitAfter(previous: number | undefined, last: number): number | undefined {
  if (previous === undefined) return REPEAT_DELAY;
  if (last - previous < SHORTEST_GAP) return undefined;
  return clamp(2 * (last - previous), SHORTEST_WAIT, LONGEST_WAIT);
}

/** One for the whole session, since a sentence can begin before the dialog opens. */
export class Keyboard {
  /** The dialog that has the focus, which tells text from answers itself. */
  owner: object | undefined;
  /** The last few keys of the text that is being typed. */
  #typed: number[] = [];
  #busyUntil = 0;

  /** No answer may begin before this. */
  get busyUntil(): number {
    return this.#busyUntil;
  }

  isTyping(now: number): boolean {
    return now < this.#busyUntil && this.#typed.length > 0;
  }

  /** Takes all of the terminal's input. The mouse, arrows and a key's release are no text. */
  overhear(data: string): void {
    const isText = !data.startsWith("\x1b") || ENCODED_TEXT.test(data.slice(2));
    if (isText && !this.owner) this.noteText(performance.now());
  }

  /** Notes a key or a paste that is no part of an answer. */
  noteText(at: number): void {
    const earlier = at < this.#busyUntil ? this.#typed.slice(-3) : [];
    this.#typed = [...earlier, at];
    const gaps = earlier.map((time, index) => (earlier[index + 1] ?? at) - time);
    const pause =
      gaps.length > 0 ? clamp(3 * Math.max(...gaps), SHORTEST_PAUSE, LONGEST_PAUSE) : FIRST_PAUSE;
    this.#busyUntil = at + pause;
  }

  /** Notes a key that had its effect at once, but may be held or may begin a word. */
  noteCommand(at: number): void {
    if (this.isTyping(at)) {
      this.noteText(at);
    } else {
      this.#typed = [];
      this.#busyUntil = at + REPEAT_DELAY;
    }
  }
}
