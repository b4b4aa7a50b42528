import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { failed, succeeded } from "../support/client.js";
import { bridge, CROSSINGS, call, noticesOf } from "../support/protocol-scene.js";
import { ERAS } from "../support/protocol-servers.js";
import { EMAIL, READ_ONLY, textResult, tool } from "../support/tools.js";
import { eventually, inBackground, latch, until } from "../support/wait.js";

const THROUGH_STDIO = ERAS.map((era) => ({
  title: `from a modern client on stdio to a ${era} connector`,
  client: { era: "modern", door: "stdio" },
  connector: { era },
}));

for (const crossing of [...CROSSINGS, ...THROUGH_STDIO]) {
  describe(crossing.title, () => {
    test("a read runs, and a change runs only if it is allowed", async (t) => {
      const { venia, office, connect } = await bridge(t, crossing);
      const client = await connect();
      const sendEmail = () => venia.cardFor(() => call(client, "send_email", EMAIL));
      assert.equal(client.getProtocolEra(), crossing.client.era);

      const denied = await sendEmail();
      await venia.deny(denied.card, { reason: "not yet" });
      assert.match(failed(await denied.reply), /not yet/);
      succeeded(await call(client, "list_messages"));
      const allowed = await sendEmail();
      await venia.allow(allowed.card);

      succeeded(await allowed.reply);
      assert.deepEqual(office.received("tools/call"), [
        { name: "list_messages", arguments: {} },
        { name: "send_email", arguments: EMAIL },
      ]);
    });

    test("progress comes back, and a cancellation gets through", async (t) => {
      const { office, connect } = await bridge(t, crossing);
      let cancelled = false;
      office.handlers.list_messages = async (_, { _meta, notify, signal }) => {
        const params = { progressToken: _meta.progressToken, progress: 1, total: 2, message: "halfway" };
        await notify({ method: "notifications/progress", params });
        await once(signal, "abort");
        cancelled = true;
        return textResult("too late");
      };
      const [heard, stop] = [[], new AbortController()];
      const options = { onprogress: ({ message }) => heard.push(message), signal: stop.signal };

      inBackground(call(await connect(), "list_messages", {}, options));
      await until("progress", () => heard.includes("halfway"));
      assert.equal(cancelled, false);
      stop.abort();

      await until("the connector to hear of it", () => cancelled);
    });

    test("changes to tools, prompts and resources are announced", async (t) => {
      const { office, connect } = await bridge(t, crossing);
      const client = await connect();
      if (crossing.client.era === "modern") {
        await client.listen({ toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true });
      }
      const added = {
        tools: tool("list_rooms", [], READ_ONLY),
        prompts: { name: "agenda" },
        resources: { name: "plan", uri: "notes://plan" },
      };

      for (const [kind, entry] of Object.entries(added)) {
        client.notices.length = 0;
        office[kind].push(entry);
        // Said again until heard, since nothing shows when Venia has begun to listen.
        await eventually(async () => {
          await office.notify[`${kind}Changed`]();
          assert.notDeepEqual(noticesOf(client, `${kind}/list_changed`), [], `nothing about ${kind}`);
        });
      }

      assert.ok((await client.listTools()).tools.some(({ name }) => name === "office__list_rooms"));
      assert.ok((await client.listPrompts()).prompts.some(({ name }) => name === "office__agenda"));
      assert.ok((await client.listResources()).resources.some(({ uri }) => uri === "notes://plan"));
    });
  });
}

describe("the stateless revision", () => {
  for (const door of ["http", "stdio"]) {
    test(`a client on ${door} that gives up ends its card`, async (t) => {
      const { venia, office, connect } = await bridge(t, { client: { era: "modern", door } });
      const [client, stop] = [await connect(), new AbortController()];
      const { card } = await venia.cardFor(() => call(client, "send_email", EMAIL, { signal: stop.signal }));

      stop.abort();

      await venia.cardEnds(card, "cancelled");
      assert.deepEqual(office.received("tools/call"), []);
    });
  }

  test("a change is not sent again when its connector hangs up", async (t) => {
    const { venia, office, connect } = await bridge(t, { connector: { era: "modern" } });
    const client = await connect({ era: "modern" });
    office.handlers.send_email = () => office.crash() ?? latch().opened;

    const { card, reply } = await venia.cardFor(() => call(client, "send_email", EMAIL));
    await venia.allow(card);

    assert.match(failed(await reply), /outcome is unknown/);
    assert.equal(office.received("tools/call").length, 1);
  });

  test("a result that is not an object reaches a legacy client in a form that it can read", async (t) => {
    const { office, connect } = await bridge(t, { connector: { era: "modern" } });
    office.handlers.list_messages = () => ({ ...textResult("[1,2]"), structuredContent: [1, 2] });

    const result = await call(await connect({ era: "legacy" }), "list_messages");

    assert.equal(succeeded(result), "[1,2]");
    assert.ok(!Array.isArray(result.structuredContent));
  });
});
