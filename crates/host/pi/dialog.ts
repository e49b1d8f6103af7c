// The inline dialog of Pi's terminal UI.

import type { Theme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  decodeKittyPrintable,
  Input,
  isKeyRepeat,
  type KeyId,
  matchesKey,
  type TUI,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { type Keyboard, READING_TIME, waitAfter } from "./keyboard.ts";
import { Pages, type Section } from "./pages.ts";

export type Choice<T> = {
  key: string;
  label: string;
  /** It allows nothing, so it takes effect at once and in a pane of any size. */
  refuses?: boolean;
} & ({ result: T } | { next: Choice<T>[] } | TextChoice<T>);

interface TextChoice<T> {
  withText: (text: string | undefined) => T;
  /** What stands before the text, and what the text starts as. */
  field: { name: string; text: string };
}

export interface Question<T> {
  title: string;
  /** The first is what is asked about. */
  sections: Section[];
  choices: Choice<T>[];
  /** The result of Escape. */
  dismissed: T;
  doublePress: boolean;
  maxRows: number;
}

/** What Pi keeps for its footer, its working indicator and a line of the transcript. */
const PI_ROWS = 6;
/** The title, the blank row above the choices, and the hint. */
const FRAME_ROWS = 3;
const FEWEST_COLUMNS = 20;
const TOO_SMALL = "Too small to show this, so it takes no yes. Enlarge the pane. Esc declines.";

export interface Screen {
  tui: TUI;
  theme: Theme;
  keyboard: Keyboard;
}

export class Dialog<T> implements Component {
  readonly capturesViewportInput = true;
  readonly #question: Question<T>;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #keyboard: Keyboard;
  readonly #done: (result: T) => void;
  readonly #pages: Pages;
  #choices: Choice<T>[];
  /** What Enter would choose. Only the arrows and Tab select, so a message's Enter is harmless. */
  #selected: Choice<T> | undefined;
  /** The choice whose key has been pressed once. */
  #armed: Choice<T> | undefined;
  /** The yes that takes effect unless a key comes first. */
  #pending: Choice<T> | undefined;
  /** When the last key of the answer that has been begun was pressed. */
  #lastKeyAt: number | undefined;
  #input: Input | undefined;
  /** Since when the dialog has been on the screen at this size. */
  #drawn: { at: number; size: string } | undefined;
  #fits = false;
  #answerTimer: NodeJS.Timeout | undefined;
  #hintTimer: NodeJS.Timeout | undefined;

  constructor(question: Question<T>, { tui, theme, keyboard }: Screen, done: (result: T) => void) {
    this.#question = question;
    this.#tui = tui;
    this.#theme = theme;
    this.#keyboard = keyboard;
    this.#done = done;
    this.#pages = new Pages(question.sections, theme);
    this.#choices = question.choices;
  }

  get focused(): boolean {
    return this.#keyboard.owner === this;
  }

  /** Pi stacks dialogs, and one that was covered must be read again. */
  set focused(isFocused: boolean) {
    if (isFocused) this.#keyboard.owner = this;
    else if (this.focused) this.#keyboard.owner = undefined;
    this.#drawn = undefined;
    this.#takeBack();
  }

  dispose(): void {
    this.focused = false;
    clearTimeout(this.#hintTimer);
  }

  invalidate(): void {
    this.#pages.invalidate();
  }

  handleInput(data: string): void {
    const now = performance.now();
    const is = (...keys: KeyId[]) => keys.some((key) => matchesKey(data, key));
    const wasPending = this.#pending !== undefined;
    if (wasPending) this.#takeBack();
    if (is("ctrl+c", "escape")) this.#escape(is("ctrl+c"), now);
    else if (this.#input) this.#type(this.#input, data, now);
    else if (is("pageUp", "pageDown")) this.#pages.scrollPages(is("pageUp") ? -1 : 1);
    else if (is("home", "end")) this.#pages.scroll(is("home") ? -Infinity : Infinity);
    else if (is("up", "down") && this.#pages.canScroll) this.#pages.scroll(is("up") ? -1 : 1);
    else if (wasPending || !this.#isReady(now)) this.#ignoreText(now);
    else if (is("left", "up", "shift+tab")) this.#move(-1, now);
    else if (is("right", "down", "tab")) this.#move(1, now);
    else if (isKeyRepeat(data)) this.#ignoreText(now);
    else if (is("enter")) this.#choose(this.#selected, now);
    else this.#press(decodeKittyPrintable(data) ?? data, now);
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const now = performance.now();
    this.#noteSize(`${width}x${this.#tui.terminal.rows}`, now);
    const inner = Math.max(1, width - 2);
    const answers = this.#input?.render(inner) ?? this.#renderChoices(inner);
    const frame = answers.length + FRAME_ROWS;
    const room = this.#tui.terminal.rows - PI_ROWS - frame;
    const fewest = this.#pages.fewestRows(inner);
    // In a tight pane the blank row gives way.
    const blank = room >= fewest ? [""] : [];
    this.#fits = room + 1 >= fewest && width >= FEWEST_COLUMNS;
    let rows: string[];
    if (this.#fits || this.#input) {
      const height = Math.max(fewest, Math.min(room, this.#question.maxRows - frame));
      rows = [...this.#pages.render(inner, height), ...blank, ...answers, this.#renderHint(now)];
    } else {
      rows = wrapTextWithAnsi(TOO_SMALL, inner);
    }
    clearTimeout(this.#hintTimer);
    if (this.#drawn && !this.#isReady(now)) {
      this.#hintTimer = setTimeout(() => this.#tui.requestRender(), this.#readyAt() - now);
    }
    const title = `── ${this.#question.title} `.padEnd(width, "─");
    return [this.#theme.fg("warning", title), ...rows.map((row) => ` ${row}`)].map((row) =>
      truncateToWidth(row, width, ""),
    );
  }

  /** At a new size, the question must be read again before it is answered. */
  #noteSize(size: string, now: number): void {
    if (!this.focused || this.#drawn?.size === size) return;
    this.#drawn = { at: now, size };
    this.#takeBack();
    this.#pages.scroll(-Infinity);
  }

  #readyAt(): number {
    return Math.max((this.#drawn?.at ?? Infinity) + READING_TIME, this.#keyboard.busyUntil);
  }

  #isReady(now: number): boolean {
    return now >= this.#readyAt();
  }

  #isFirstStep(): boolean {
    return this.#choices === this.#question.choices && !this.#input;
  }

  /** Forgets an answer that has been begun. */
  #takeBack(): void {
    clearTimeout(this.#answerTimer);
    this.#choices = this.#question.choices;
    this.#selected = this.#armed = this.#pending = this.#lastKeyAt = undefined;
  }

  #ignoreText(now: number): void {
    if (this.#lastKeyAt !== undefined) this.#keyboard.noteText(this.#lastKeyAt);
    this.#keyboard.noteText(now);
    this.#takeBack();
  }

  #escape(isInterrupt: boolean, now: number): void {
    if (!this.#drawn) return;
    if (isInterrupt || this.#isFirstStep()) {
      this.#keyboard.noteCommand(now);
      this.#done(this.#question.dismissed);
    }
    this.#input = undefined;
    this.#takeBack();
  }

  #type(input: Input, data: string, now: number): void {
    this.#keyboard.noteText(now);
    input.handleInput(data);
  }

  #move(step: number, now: number): void {
    const first = step > 0 ? 0 : -1;
    const index = this.#selected ? this.#choices.indexOf(this.#selected) + step : first;
    this.#selected = this.#choices.at(index % this.#choices.length);
    this.#armed = undefined;
    this.#lastKeyAt = now;
  }

  #press(key: string, now: number): void {
    const choice = this.#choices.find((choice) => choice.key === key);
    // A person who began a yes can still change it to a no. Two other letters are a word.
    if (!choice || (this.#armed && choice !== this.#armed && !choice.refuses)) {
      this.#ignoreText(now);
    } else if (choice !== this.#armed && this.#question.doublePress && this.#isFirstStep()) {
      this.#armed = choice;
      this.#selected = undefined;
      this.#lastKeyAt = now;
    } else {
      // An arrow says nothing of whether the letter after it is being held.
      if (this.#selected) this.#lastKeyAt = undefined;
      this.#choose(choice, now);
    }
  }

  /** Takes the last key of a step. A no takes effect at once, and a yes after a pause. */
  #choose(choice: Choice<T> | undefined, now: number): void {
    const wait = waitAfter(this.#lastKeyAt, now);
    if (choice?.refuses) {
      this.#keyboard.noteCommand(now);
      this.#carryOut(choice);
    } else if (!choice || wait === undefined || !this.#fits) {
      this.#ignoreText(now);
    } else if ("next" in choice) {
      this.#takeBack();
      this.#choices = choice.next;
      this.#lastKeyAt = now;
    } else {
      this.#pending = choice;
      // Node runs timers before it reads input, so a key that came while Pi was busy gets its turn.
      const finish = () => this.#pending === choice && this.#carryOut(choice);
      this.#answerTimer = setTimeout(() => setImmediate(finish), wait);
    }
  }

  #carryOut(choice: Choice<T>): void {
    this.#takeBack();
    if ("result" in choice) {
      this.#done(choice.result);
    } else if ("withText" in choice) {
      this.#input = new Input({ prompt: `${choice.field.name}: ` });
      this.#input.setValue(choice.field.text);
      this.#input.focused = true;
      this.#input.onSubmit = (text) => this.#done(choice.withText(text.trim() || undefined));
    }
  }

  #renderChoices(width: number): string[] {
    const rows: string[] = [];
    for (const choice of this.#choices) {
      const text = `[${choice.key}] ${choice.label}`;
      const cell =
        choice === this.#selected
          ? this.#theme.fg("accent", this.#theme.bold(`▸${text}`))
          : ` ${text}`;
      const last = rows.at(-1);
      if (last !== undefined && visibleWidth(`${last} ${cell}`) <= width)
        rows[rows.length - 1] = `${last} ${cell}`;
      else rows.push(cell);
    }
    return rows;
  }

  #renderHint(now: number): string {
    const warn = (text: string) => this.#theme.fg("warning", text);
    if (this.#input) return this.#theme.fg("dim", "enter confirms · esc goes back");
    if (this.#pending) return warn(`Answering: ${this.#pending.label}… Any key takes it back`);
    if (this.#armed) return warn(`Press ${this.#armed.key} again for: ${this.#armed.label}`);
    if (this.#keyboard.isTyping(now)) return warn("Typing is ignored. Pause, then answer.");
    if (!this.#isReady(now)) return "";
    const isFirstStep = this.#isFirstStep();
    const hints = [
      isFirstStep && this.#question.doublePress ? "press a key twice" : "press a key",
      "←→ then enter",
      this.#pages.canScroll && "↑↓ pgup pgdn scroll",
      isFirstStep ? "esc declines" : "esc goes back",
    ];
    return this.#theme.fg("dim", hints.filter(Boolean).join(" · "));
  }
}
