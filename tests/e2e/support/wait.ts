import { setTimeout as sleep } from "node:timers/promises";

/** Long enough for a machine under heavy load. Only a failing test waits this long. */
export const PATIENCE_MS = 120_000;

/** Waits until `probe` gives a value. `describe` says what was missing, should it never come. */
export async function until<T>(
  describe: () => string,
  probe: () => T | undefined | null | false,
): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const value = probe();
    if (value !== undefined && value !== null && value !== false) return value;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${describe()}`);
    await sleep(40);
  }
}
