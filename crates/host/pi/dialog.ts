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
} from "@earendil-works/pi-tui";
import { Pages, type Section } from "./pages.ts";

export type Choice<T> = { key: string; label: string } & (
  | { result: T }
  | { next: Choice<T>[] }
  | { withText: (text: string | undefined) => T }
);

export interface Question<T> {
  title: string;
  sections: Section[];
  choices: Choice<T>[];
  /** The result of Escape. */
  dismissed: T;
  doublePress: boolean;
  maxRows: number;
}

/** What Pi keeps for its footer, its working indicator and a line of the transcript. */
const PI_ROWS = 6;
const MIN_TEXT_ROWS = 2;

export class Dialog<T> implements Component {
  readonly capturesViewportInput = true;
  readonly #question: Question<T>;
  readonly #tui: TUI;
  readonly #theme: Theme;
  readonly #done: (result: T) => void;
  readonly #pages: Pages;
  #choices: Choice<T>[];
  #selected: Choice<T> | undefined;
  /** The choice whose key has been pressed once. */
  #armed: Choice<T> | undefined;
  #input: Input | undefined;

  constructor(question: Question<T>, tui: TUI, theme: Theme, done: (result: T) => void) {
    this.#question = question;
    this.#tui = tui;
    this.#theme = theme;
    this.#done = done;
    this.#pages = new Pages(question.sections, theme);
    this.#choices = question.choices;
    this.#selected = question.choices[0];
  }

  invalidate(): void {
    this.#pages.invalidate();
  }

  handleInput(data: string): void {
    const is = (...keys: KeyId[]) => keys.some((key) => matchesKey(data, key));
    const armed = this.#armed;
    this.#armed = undefined;
    if (is("ctrl+c") || (is("escape") && this.#isFirstStep())) this.#done(this.#question.dismissed);
    else if (is("escape")) this.#offer(this.#question.choices);
    else if (this.#input) this.#input.handleInput(data);
    else if (is("pageUp", "pageDown")) this.#pages.scrollPages(is("pageUp") ? -1 : 1);
    else if (is("home", "end")) this.#pages.scroll(is("home") ? -Infinity : Infinity);
    else if (is("up", "down") && this.#pages.canScroll) this.#pages.scroll(is("up") ? -1 : 1);
    else if (is("left", "up", "shift+tab")) this.#move(-1);
    else if (is("right", "down", "tab")) this.#move(1);
    else if (isKeyRepeat(data)) this.#armed = armed;
    else if (is("enter")) this.#choose(this.#selected);
    else this.#press(decodeKittyPrintable(data) ?? data, armed);
    this.#tui.requestRender();
  }

  render(width: number): string[] {
    const inner = Math.max(1, width - 2);
    const answers = this.#input?.render(inner) ?? this.#renderChoices(inner);
    const height = Math.min(this.#question.maxRows, this.#tui.terminal.rows - PI_ROWS);
    const text = this.#pages.render(inner, Math.max(MIN_TEXT_ROWS, height - answers.length - 3));
    const title = `── ${this.#question.title} `.padEnd(width, "─");
    const rows = [...text, "", ...answers, this.#renderHint()].map((row) => ` ${row}`);
    return [this.#theme.fg("warning", title), ...rows].map((row) =>
      truncateToWidth(row, width, ""),
    );
  }

  #isFirstStep(): boolean {
    return this.#choices === this.#question.choices && !this.#input;
  }

  #offer(choices: Choice<T>[]): void {
    this.#choices = choices;
    this.#selected = choices[0];
    this.#input = undefined;
  }

  #move(step: number): void {
    const index = this.#selected ? this.#choices.indexOf(this.#selected) + step : 0;
    this.#selected = this.#choices.at(index % this.#choices.length);
  }

  /**
   * Any other key means that the person was typing a message, whose Enter must then choose nothing.
   */
  #press(key: string, armed: Choice<T> | undefined): void {
    const choice = this.#choices.find((choice) => choice.key === key);
    if (!choice || this.#selected) this.#selected = choice;
    if (choice !== armed && this.#question.doublePress && this.#isFirstStep()) this.#armed = choice;
    else this.#choose(choice);
  }

  #choose(choice: Choice<T> | undefined): void {
    if (!choice) return;
    if ("result" in choice) {
      this.#done(choice.result);
    } else if ("next" in choice) {
      this.#offer(choice.next);
    } else {
      this.#input = new Input({ prompt: "Reason: " });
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

  #renderHint(): string {
    if (this.#armed)
      return this.#theme.fg("warning", `Press ${this.#armed.key} again for: ${this.#armed.label}`);
    const isFirstStep = this.#isFirstStep();
    const hints = [
      isFirstStep && this.#question.doublePress && "press a key twice",
      this.#input ? "enter sends" : "←→ enter",
      !this.#input && this.#pages.canScroll && "↑↓ pgup pgdn scroll",
      isFirstStep ? "esc declines" : "esc goes back",
    ];
    return this.#theme.fg("dim", hints.filter(Boolean).join(" · "));
  }
}
