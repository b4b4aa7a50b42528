import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { defer } from "../support/cleanup.js";
import { succeeded } from "../support/client.js";
import { Process } from "../support/processes.js";
import { RawClient, rawCall, request } from "../support/raw-client.js";
import { scene } from "../support/scene.js";
import { EMAIL } from "../support/tools.js";
import { BINARY } from "../support/venia.js";
import { until } from "../support/wait.js";

// These are all reads, which would reach the connector at once if they were let through.
const read = (args) => rawCall("office__list_messages", args);
const nested = (depth) => read(`{"folder":${"[".repeat(depth)}${"]".repeat(depth)}}`);
const DUPLICATE = /duplicate|twice/i;

const BAD_MESSAGES = {
  "broken JSON": [read('{"folder":'), 400, /JSON/],
  "text after the JSON": [`${read("{}")} {}`, 400, /JSON/],
  "bytes that are not UTF-8": [Buffer.from(read('{"folder":"\xff"}'), "latin1"), 400, /UTF-8|JSON/],
  "a duplicate key in the envelope": [read("{}").replace("{", '{"method":"ping",'), 400, DUPLICATE],
  "a second tool name": [read('{},"name":"office__delete_message"'), 400, DUPLICATE],
  "a duplicate key deep in the arguments": [read('{"a":[{"b":{"to":1,"to":2}}]}'), 400, DUPLICATE],
  "a duplicate key spelled with an escape": [read('{"to":1,"t\\u006f":2}'), 400, DUPLICATE],
  "nesting past the limit": [nested(65), 400, /nest|deep/i],
  "nesting that would overflow a stack": [nested(500_000), 400, /nest|deep/i],
  "an oversized message": [read(`{"folder":"${"x".repeat(16 * 2 ** 20)}"}`), 413, /large|MiB/],
  "an unknown tool": [rawCall("office__nothing", "{}"), 200, /office__nothing/],
  "arguments that are not an object": [read('"inbox"'), 400, /object/],
  "an unknown method": [request(1, "tools/steal"), 200, /method/i],
};

/** Runs `misbehave` while another call waits on its card, and proves that only that call ever ran. */
async function besideAWaitingCall(t, misbehave) {
  const stage = await scene(t);
  const { card, reply } = await stage.agent.asks("office__send_email", EMAIL);

  await misbehave(stage);

  assert.deepEqual(await stage.venia.cards(), [card]);
  await stage.venia.allow(card);
  succeeded(await reply);
  assert.deepEqual(await stage.reached(), [{ name: "send_email", arguments: EMAIL }]);
}

describe("bad input gets a clear error, runs nothing and disturbs no other call", () => {
  for (const [fault, [message, status, cause]] of Object.entries(BAD_MESSAGES)) {
    test(fault, (t) =>
      besideAWaitingCall(t, async ({ venia, token, agent }) => {
        const sameSession = new RawClient(venia, token, { "mcp-session-id": agent.transport.sessionId });
        const response = await sameSession.post(message);
        assert.equal(response.status, status);
        assert.match(response.reply.error.message, cause);
      }),
    );
  }

  test("any of those on stdio, where the next line is still served", (t) =>
    besideAWaitingCall(t, async ({ venia }) => {
      const door = new Process(BINARY, ["mcp", "coder"], { env: venia.shellEnv });
      defer(t, () => door.kill());
      const replies = () => door.stdout.split("\n").slice(0, -1);
      async function exchange(message) {
        const count = replies().length;
        door.child.stdin.write(message);
        door.child.stdin.write("\n");
        return JSON.parse(await until("a reply", () => replies()[count]));
      }

      for (const [fault, [message, , cause]] of Object.entries(BAD_MESSAGES)) {
        assert.match((await exchange(message)).error.message, cause, fault);
      }
      assert.deepEqual((await exchange(request(2, "ping"))).result, {});
    }));

  test("a malformed answer to a card", (t) =>
    besideAWaitingCall(t, async ({ venia }) => {
      const [card] = await venia.cards();
      for (const body of ['{"note":', '{"note":7}', '{"note":"a","note":"b"}', '{"argumnets":"{}"}']) {
        const { text } = await venia.api.send("POST", `/cards/${card.id}/allow`, body);
        assert.equal(JSON.parse(text).code, "bad_request", body);
      }
      await assert.rejects(venia.allow({ id: "0".repeat(card.id.length) }), {
        status: 404,
        code: "not_found",
      });
    }));

  test("names, addresses and settings that make no sense", (t) =>
    besideAWaitingCall(t, async ({ venia, office }) => {
      const { url } = office.address.service;
      const attempts = [
        ["/agents", { name: "../coder" }, "bad_name"],
        ["/agents", { name: "coder" }, "name_taken"],
        ["/agents/coder/grants", { grant: ["nothing"] }, "not_found"],
        ["/connectors", { name: "office", service: { url } }, "name_taken"],
        ["/connectors", { name: "other", service: { url: "not an address" } }, "bad_address"],
        ["/connectors", { name: "other", service: { url, headers: { "x y": "1" } } }, "bad_header"],
        ["/connectors", { name: "other", program: { command_line: "sh 'open" } }, "bad_command"],
        ["/rules", { agent: "coder", connector: "office", tool: null, kind: "sometimes" }, "bad_request"],
      ];
      for (const [path, body, code] of attempts) await assert.rejects(venia.api.post(path, body), { code });
      await assert.rejects(venia.api.put("/settings", { card_seconds: 0 }), { code: "bad_request" });
    }));
});

test("nesting within the limit is relayed", async (t) => {
  const { venia, token, office } = await scene(t);

  succeeded((await new RawClient(venia, token).post(nested(60))).reply.result);

  assert.equal(office.calls.length, 1);
});
