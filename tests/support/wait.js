import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";

/** Generous on purpose: it only ever ends a test that is already failing. */
export const PATIENCE_MS = 40_000;

/** Repeats `check` until it stops throwing, and returns what it returns. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await pause(20);
    }
  }
}

/** Returns the first truthy value that `probe` gives. */
export function until(what, probe) {
  return eventually(async () => {
    const found = await probe();
    assert.ok(found, `gave up waiting for ${what}`);
    return found;
  });
}

/** Lets a promise be awaited later, or never, without counting as an unhandled rejection meanwhile. */
export function inBackground(promise) {
  promise.catch(() => {});
  return promise;
}

/** Something a connector can wait on until the test opens it. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
