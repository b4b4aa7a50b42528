import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { temporaryFolder } from "../support/cleanup.js";
import { ERAS, REVISIONS } from "../support/protocol-servers.js";
import { Venia } from "../support/venia.js";
import { fixture } from "./fixture/server.js";
import { forwarder } from "./forwarder.js";
import { trustedAgent } from "./owner.js";
import { runSuite, scenarios, score } from "./suite.js";

const BEYOND_A_LEGACY_CONNECTOR = [
  // It expects the key that the connector chose for its question, and a legacy question has none.
  "input-required-result-basic-elicitation",
  // A legacy connector learns its client's capabilities once, not with each request.
  "input-required-result-capability-check",
  // A legacy connector's roots are those of its project, never those of one of its callers.
  "input-required-result-basic-list-roots",
  "input-required-result-multiple-input-requests",
];

for (const revision of Object.values(REVISIONS)) {
  for (const fixtureEra of ERAS) {
    test(`as a ${revision} server, in front of a ${REVISIONS[fixtureEra]} connector`, async (t) => {
      const connector = await fixture(t, fixtureEra);
      const venia = await Venia.start(t);
      await venia.addConnector("fixture", connector);
      const { token } = await trustedAgent(t, venia, "fixture");
      const url = await forwarder(t, venia, token);
      const results = await temporaryFolder(t);

      const { stderr } = await runSuite("server", "--url", url, "--requirements", revision, "-o", results);

      const { scored, unscored } = scenarios(revision, "server");
      const applies = (name) => fixtureEra === "modern" || !BEYOND_A_LEGACY_CONNECTOR.includes(name);
      await score(t, { scored: scored.filter(applies), unscored }, (name) => {
        const [file] = globSync(`${results}/server-${name}-????-??-??T*/checks.json`);
        assert.ok(file, `the scenario did not finish: ${stderr}`);
        assertPassed(JSON.parse(readFileSync(file, "utf8")));
      });
    });
  }
}

/** Stricter than the suite, which lets a server off with a warning. */
function assertPassed(checks) {
  const faults = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
  const told = faults.map((it) => `${it.status} ${it.id}: ${it.errorMessage} ${JSON.stringify(it.details)}`);
  assert.ok(faults.length === 0, told.join("\n"));
  assert.ok(
    checks.some(({ status }) => status === "SUCCESS"),
    "nothing was checked",
  );
}
