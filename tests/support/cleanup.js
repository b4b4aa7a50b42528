import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const stacks = new WeakMap();

/** Like `t.after`, but last in, first out: a server must stop before its folder goes. */
export function defer(t, cleanUp) {
  if (!stacks.has(t)) {
    stacks.set(t, []);
    t.after(() => unwind(stacks.get(t)));
  }
  stacks.get(t).push(cleanUp);
}

async function unwind(stack) {
  if (stack.length === 0) return;
  try {
    await stack.pop()();
  } finally {
    await unwind(stack);
  }
}

export async function temporaryFolder(t) {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "e2e-")));
  defer(t, () => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
