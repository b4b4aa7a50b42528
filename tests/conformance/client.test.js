import assert from "node:assert/strict";
import { test } from "node:test";
import { REVISIONS } from "../support/protocol-servers.js";
import { runSuite, scenarios, score } from "./suite.js";

// One at a time rather than by `--requirements`, which starts them all at once and ignores a failed driver.
for (const revision of Object.values(REVISIONS)) {
  test(`as a ${revision} client`, { concurrency: 2 }, (t) =>
    score(t, scenarios(revision, "client"), async (name) => {
      const which = ["--scenario", name, "--spec-version", revision, "--force"];
      const { status, stderr } = await runSuite("client", "--command", "exec node driver.js", ...which);
      assert.ok(status === 0, stderr);
    }),
  );
}
