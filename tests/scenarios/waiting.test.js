import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { Agent, failed, succeeded } from "../support/client.js";
import { RawClient, rawCall } from "../support/raw-client.js";
import { scene } from "../support/scene.js";
import { EMAIL } from "../support/tools.js";
import { until } from "../support/wait.js";

// Venia sends progress at once and then every ten seconds, so counting notices is how these tests let time pass.
describe("a call that waits for its owner", { concurrency: true }, () => {
  for (const door of ["HTTP", "stdio"]) {
    test(`outlives the time-outs of a client on ${door} and of the tool`, async (t) => {
      const stage = await scene(t, { connectorSettings: { timeout_seconds: 15 } });
      const agent = door === "HTTP" ? stage.agent : await Agent.overStdio(t, stage.venia, "coder");
      const notices = [];
      const { card, reply } = await agent.asks("office__send_email", EMAIL, {
        timeout: 19_000,
        resetTimeoutOnProgress: true,
        onprogress: ({ progress }) => notices.push(progress),
      });

      await until("twenty seconds of progress", () => notices.length >= 3);
      await stage.venia.allow(card);

      succeeded(await reply);
      assert.ok(notices[0] < notices[1] && notices[1] < notices[2], `progress must rise: ${notices}`);
      assert.deepEqual(stage.office.received("send_email"), [EMAIL]);
    });
  }

  test("gets its headers and a sign of life at once, even with no progress token", async (t) => {
    const { venia, token } = await scene(t);
    const client = new RawClient(venia, token);
    await client.initialize();

    const response = await client.open(rawCall("office__send_email", JSON.stringify(EMAIL)));
    const [firstBytes] = await once(response, "data");

    assert.match(response.headers["content-type"], /^text\/event-stream/);
    assert.match(firstBytes.toString(), /^:/m);
    assert.equal((await venia.cards()).length, 1);
    response.destroy();
  });

  async function toldPending(t) {
    const stage = await scene(t);
    await stage.venia.run("agent", "set", "coder", "--wait", "1");
    assert.match(failed(await stage.agent.call("office__send_email", EMAIL)), /(?=.*pending).*has not run/is);
    const [card] = await stage.venia.cards();
    return { ...stage, card };
  }

  test("is reported as pending to a client that cannot wait, and repeats share its card", async (t) => {
    const { venia, agent, card, reached } = await toldPending(t);

    assert.match(failed(await agent.call("office__send_email", EMAIL)), /pending/);

    assert.deepEqual(await venia.cards(), [card]);
    assert.deepEqual(await reached(), []);
  });

  test("runs on the repeat if it was allowed while pending, and only once", async (t) => {
    const { venia, agent, card, reached } = await toldPending(t);

    await venia.allow(card);
    await venia.logged({ card: card.id, outcome: "allowed" });
    assert.deepEqual(await reached(), []);

    await agent.runs("office__send_email", EMAIL);
    assert.match(failed(await agent.call("office__send_email", EMAIL)), /pending/);
    assert.deepEqual(await reached(), [{ name: "send_email", arguments: EMAIL }]);
  });

  test("runs as soon as it is allowed if the repeat is already waiting", async (t) => {
    const { venia, office, agent, card } = await toldPending(t);
    await venia.run("agent", "set", "coder", "--wait", "auto");
    let waiting = false;
    const repeat = agent.call("office__send_email", EMAIL, { onprogress: () => (waiting = true) });
    await until("the repeat to wait", () => waiting);

    await venia.allow(card);

    succeeded(await repeat);
    assert.deepEqual(office.received("send_email"), [EMAIL]);
  });

  test("tells the repeat if it was denied while pending", async (t) => {
    const { venia, agent, card, reached } = await toldPending(t);

    await venia.deny(card, { reason: "not this week" });

    assert.match(failed(await agent.call("office__send_email", EMAIL)), /not this week/);
    assert.deepEqual(await reached(), []);
  });

  test("lends its yes to no other arguments and no other agent", async (t) => {
    const { venia, agent, card, reached } = await toldPending(t);
    const stranger = await Agent.overHttp(t, venia, await venia.addAgent("stranger", ["office"]));
    await venia.allow(card);

    assert.match(failed(await agent.call("office__send_email", { ...EMAIL, body: "Other" })), /pending/);
    await stranger.asksInVain("office__send_email", EMAIL);

    assert.deepEqual(await reached(), []);
  });
});
