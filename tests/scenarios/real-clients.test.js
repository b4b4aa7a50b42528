import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Connector } from "../support/connector.js";
import { HOSTS } from "../support/hosts.js";
import { bearer } from "../support/http.js";
import { withLoopbackOnly } from "../support/offline.js";
import { scene } from "../support/scene.js";
import { scriptedModel } from "../support/scripted-model.js";
import { behindScript } from "../support/stdio.js";
import { EMAIL, POST, textResult } from "../support/tools.js";
import { inBackground } from "../support/wait.js";

const offline = withLoopbackOnly();

/** Longer than the minute after which a client that was not told otherwise gives up. */
const SLOW_ANSWER_MS = 90_000;

const WAYS = {
  "over HTTP": {
    answerAfter: 0,
    register: (host, { venia, token }) =>
      host.configure({ venia: { url: `${venia.url}/mcp`, headers: bearer(token), trusted: true } }),
  },
  "after `venia setup`, with a card answered after 90 seconds,": {
    answerAfter: SLOW_ANSWER_MS,
    async register(host, { venia }) {
      await host.configure();
      await venia.run("setup", host.id, "--agent", "coder", "--yes");
    },
  },
};

// Side by side, so that the long waits overlap.
describe("with real programs and real waits", { ...offline, concurrency: true }, () => {
  for (const [name, Host] of Object.entries(HOSTS)) {
    for (const [way, { answerAfter, register }] of Object.entries(WAYS)) {
      test(`${name} ${way} asks only through cards, and tells its model the answers`, async (t) => {
        const { venia, office, token } = await scene(t);
        office.handlers.list_messages = () => textResult("two unread");
        office.handlers.send_email = () => textResult("sent as number 12");
        const model = await scriptedModel(t, [
          { name: "office__list_messages", args: {} },
          { name: "office__send_email", args: EMAIL },
          { name: "office__post_message", args: POST },
        ]);
        const host = new Host(t, venia, model);
        await register(host, { venia, token });
        const run = host.prompt();

        const email = await venia.nextCard(run.finished);
        assert.deepEqual([email.client, email.calls[0].arguments], [host.clientName, EMAIL]);
        await pause(answerAfter);
        assert.deepEqual(office.calls, [{ name: "list_messages", arguments: {} }]);
        await venia.allow(email);
        await venia.deny(await venia.nextCard(run.finished), { reason: "the e-mail is enough" });

        assert.equal((await run.finished).status, 0, run.stderr);
        assert.match(model.heard.join("\n"), /two unread.*\n.*sent as number 12.*\n.*the e-mail is enough/);
        assert.deepEqual(office.calls.slice(1), [{ name: "send_email", arguments: EMAIL }]);
      });
    }
  }

  test("a program that needs 45 seconds to start is waited for, while the others work", async (t) => {
    const { venia, agent } = await scene(t);
    const slow = behindScript(await Connector.start(t, { transport: "stdio" }), 'sleep 45; exec "$@"');
    const { command, args } = slow.address.program;

    const adding = inBackground(venia.attempt(["add", "slow", "--", command, ...args], { timeout: 0 }));

    await venia.connectorIs("slow", "starting");
    await agent.runs("office__list_messages");
    assert.equal((await adding).status, 0);
    await venia.run("grant", "coder", "slow");
    await agent.runs("slow__list_messages");
  });
});
