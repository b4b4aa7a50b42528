/** Runs `task` one at a time. All calls made during a run share a single further run. */
export function coalesce(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let queued: Promise<void> | undefined;
  return () => {
    queued ??= running.then(() => {
      queued = undefined;
      const run = task();
      running = run.catch(() => undefined);
      return run;
    });
    return queued;
  };
}
