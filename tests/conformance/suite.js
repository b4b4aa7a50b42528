import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { run } from "../support/processes.js";

const PACKAGE = join(import.meta.dirname, "node_modules/@modelcontextprotocol/conformance");

/** The names of the scenarios that the suite scores in one role, "server" or "client", and of the others. */
export function scenarios(revision, role) {
  const listed = parse(readFileSync(join(PACKAGE, `requirements/${revision}.yaml`), "utf8"));
  const unscored = listed.not_scored.filter(({ leg }) => leg === role).map(({ scenario }) => scenario);
  return { scored: listed[role], unscored: process.env.VENIA_TEST_UNSCORED ? unscored : [] };
}

export function runSuite(...args) {
  // With this variable set, the driver would report to this test runner instead of printing.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  return run(process.execPath, [join(PACKAGE, "dist/index.js"), ...args], { env, cwd: import.meta.dirname });
}

/** Makes a subtest of each scenario, and prints how many passed. One that is not scored cannot fail the run. */
export async function score(t, { scored, unscored }, check) {
  const passed = new Set();
  const attempt = (name) =>
    t.test(name, { todo: unscored.includes(name) && "not scored" }, async () => {
      await check(name);
      passed.add(name);
    });
  await Promise.all([...scored, ...unscored].map(attempt));

  const count = (names) => `${names.filter((name) => passed.has(name)).length} of ${names.length}`;
  t.diagnostic(`${t.name}: ${count(scored)} scored scenarios passed`);
  if (unscored.length > 0) t.diagnostic(`${t.name}: ${count(unscored)} unscored scenarios passed`);
  assert.ok(scored.length > 0, "the suite lists no scenario");
}
