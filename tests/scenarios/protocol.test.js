import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent, failed, succeeded } from "../support/client.js";
import { RawClient, rawCall, request } from "../support/raw-client.js";
import { rawConnector } from "../support/raw-connector.js";
import { scene } from "../support/scene.js";
import { POST, textResult } from "../support/tools.js";
import { inBackground, latch, until } from "../support/wait.js";

const REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
const READ = rawCall("office__list_messages", "{}", 1);
const CHANGE = rawCall("office__post_message", JSON.stringify(POST), 2);

describe("handshakes", () => {
  for (const revision of REVISIONS) {
    test(`${revision} works with a client and with a connector`, async (t) => {
      const { venia, token } = await scene(t, { connector: await rawConnector(t, { revision }) });
      const client = new RawClient(venia, token);

      const { protocolVersion, capabilities } = await client.initialize(revision);

      assert.equal(protocolVersion, revision);
      assert.equal(capabilities.tools.listChanged, true);
      assert.deepEqual((await client.post(request(1, "ping"))).reply.result, {});
      assert.equal(succeeded((await client.post(READ)).reply.result), "done");
    });
  }

  test("a revision that Venia does not know is answered with the newest that it does", async (t) => {
    const { venia, token } = await scene(t);

    const { protocolVersion } = await new RawClient(venia, token).initialize("1999-01-01");

    assert.equal(protocolVersion, REVISIONS.at(-1));
  });

  test("a client with no session can read, and its changes still wait", async (t) => {
    const { venia, token, office } = await scene(t);
    const client = new RawClient(venia, token);

    succeeded((await client.post(READ)).reply.result);
    const { card, reply } = await venia.cardFor(() => client.post(CHANGE));
    assert.deepEqual(office.received("post_message"), []);
    await venia.allow(card);

    succeeded((await reply).reply.result);
    assert.deepEqual(office.received("post_message"), [POST]);
  });

  test("each call of a batch passes the gate by itself", async (t) => {
    const { venia, token, office } = await scene(t);
    const client = new RawClient(venia, token);
    await client.initialize("2025-03-26");
    const batch = `[${CHANGE},${READ},${rawCall("office__nothing", "{}", 3)}]`;

    const { card, reply } = await venia.cardFor(() => client.post(batch));
    await until("the read to run", () => office.calls.length);
    await venia.deny(card);

    const [read, change, unknown] = (await reply).replies.toSorted((a, b) => a.id - b.id);
    succeeded(read.result);
    failed(change.result);
    assert.equal(unknown.error.code, -32602);
    assert.deepEqual(office.calls, [{ name: "list_messages", arguments: {} }]);
  });
});

describe("relaying", () => {
  const EXOTIC = '{"n":12345678901234567890123,"f":1.10,"e":1E300,"s":"\\u00f1\\/", "z":{"b":-0,"a":null}}';

  for (const transport of ["http", "stdio"]) {
    test(`unknown fields and big numbers cross ${transport} untouched, both ways`, async (t) => {
      const result = `{"content":[{"type":"text","text":"done","x-block":${EXOTIC}}],"x-result":${EXOTIC}}`;
      const definition = `{"name":"post_message","inputSchema":{"type":"object"},"x-tool":${EXOTIC}}`;
      const results = { "tools/list": `{"tools":[${definition}]}`, "tools/call": result };
      const connector = await rawConnector(t, { transport, results });
      const { venia, token } = await scene(t, { connector });
      const client = new RawClient(venia, token);
      const includes = (text, part) => assert.ok(text.includes(part), `${part} is not in ${text}`);
      includes((await client.post(request(1, "tools/list"))).text, `"x-tool":${EXOTIC}`);

      const args = `${EXOTIC},"x-param":${EXOTIC},"_meta":{"x-meta":${EXOTIC}}`;
      const call = rawCall("office__post_message", args, "9007199254740993");
      const { card, reply } = await venia.cardFor(() => client.post(call));
      await venia.allow(card);

      const { text } = await reply;
      includes(text, result);
      includes(text, '"id":9007199254740993');
      assert.equal(card.calls[0].arguments_text, EXOTIC);
      for (const field of ["arguments", "x-param", "x-meta"]) {
        includes(connector.calls[0], `"${field}":${EXOTIC}`);
      }
    });
  }

  test("a call written over several lines stays one message for a program", async (t) => {
    const { venia, token, office } = await scene(t, { transport: "stdio" });

    const { reply } = await new RawClient(venia, token).post(
      rawCall("office__list_messages", '{\r\n"folder":\n"inbox"\n}'),
    );

    succeeded(reply.result);
    assert.deepEqual(office.received("list_messages"), [{ folder: "inbox" }]);
  });

  test("megabytes go each way intact", async (t) => {
    const { office, agent } = await scene(t);
    const folder = "ñandú 🙂 ".repeat(200_000);
    office.handlers.list_messages = (args) => textResult(args.folder);

    assert.ok((await agent.runs("office__list_messages", { folder })) === folder);
  });

  for (const transport of ["http+sse", "stdio"]) {
    test(`progress from ${transport} reaches its own caller, though both use one token`, async (t) => {
      const { venia, office, connect } = await scene(t, { transport });
      const finish = latch();
      office.handlers.list_messages = async ({ folder }, { _meta, sendNotification }) => {
        const params = { progressToken: _meta.progressToken, progress: 1, total: 2, message: folder };
        await sendNotification({ method: "notifications/progress", params });
        await finish.opened;
        return textResult(folder);
      };
      const agents = { inbox: await connect(), archive: await Agent.overStdio(t, venia, "coder") };
      const heard = { inbox: [], archive: [] };

      const replies = Object.entries(agents).map(([folder, agent]) => {
        const onprogress = ({ message }) => heard[folder].push(message);
        return inBackground(agent.call("office__list_messages", { folder }, { onprogress }));
      });
      await until("progress on both", () => heard.inbox.length && heard.archive.length);
      finish.open();

      assert.deepEqual((await Promise.all(replies)).map(succeeded), ["inbox", "archive"]);
      assert.deepEqual(heard, { inbox: ["inbox"], archive: ["archive"] });
    });
  }

  test("a client on stdio hears when its tools change", async (t) => {
    const { venia } = await scene(t);
    const agent = await Agent.overStdio(t, venia, "coder");
    await agent.runs("office__list_messages");

    await venia.run("revoke", "coder", "office");

    await until("the client to be told", () => agent.listChanges);
    assert.deepEqual(await agent.toolNames(), []);
  });
});
