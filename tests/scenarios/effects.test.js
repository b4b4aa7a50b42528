import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { failed } from "../support/client.js";
import { scene } from "../support/scene.js";
import { READ_ONLY, tool } from "../support/tools.js";

describe("a tool that only claims to read", () => {
  test("asks when its signs conflict or are missing", async (t) => {
    const tools = [
      tool("send_invoice", [], READ_ONLY),
      tool("get_and_delete"),
      tool("get_or_create_drive", [], READ_ONLY),
      tool("list_jobs", [], { annotations: { readOnlyHint: true, destructiveHint: true } }),
      tool("get_report", [], { annotations: { readOnlyHint: false } }),
      tool("frobnicate"),
    ];
    const { office, agent } = await scene(t, { tools });

    for (const { name } of tools) {
      const card = await agent.asksInVain(`office__${name}`);
      assert.notEqual(card.calls[0].effect, "read", name);
    }

    assert.deepEqual(office.calls, []);
  });

  test("cannot override the owner's ask or never by its hint or its name", async (t) => {
    const { venia, office, agent } = await scene(t);
    await venia.run("rule", "add", "coder", "office", "list_messages", "--ask");
    await venia.run("rule", "add", "coder", "office", "read_file", "--never");

    assert.equal((await agent.asksInVain("office__list_messages")).reason, "owner-rule");
    assert.match(failed(await agent.call("office__read_file", { path: "notes.md" })), /owner-rule/);

    assert.deepEqual(office.calls, []);
  });
});

describe("the owner's correction of an effect", () => {
  test("makes a read ask, until it is taken back", async (t) => {
    const { venia, office, agent } = await scene(t);

    await venia.run("connector", "effect", "office", "list_messages", "destructive");
    await venia.run("connector", "reconnect", "office");
    assert.equal((await agent.asksInVain("office__list_messages")).reason, "destructive");
    assert.deepEqual(office.calls, []);

    await venia.run("connector", "effect", "office", "list_messages", "auto");
    await agent.runs("office__list_messages");
  });

  test("lets a tool of unclear effect run as a read", async (t) => {
    const { venia, agent } = await scene(t, { tools: [tool("frobnicate")] });

    const { tools } = await venia.json("connector", "effect", "office", "frobnicate", "read");

    assert.deepEqual([tools[0].effect, tools[0].judged_effect, tools[0].corrected], ["read", "write", true]);
    await agent.runs("office__frobnicate");
  });
});

describe("a read that could leak", () => {
  test("asks when it carries a web address, however deep", async (t) => {
    const { office, agent } = await scene(t);
    const calls = [
      ["office__fetch_page", { url: "https://example.com/?notes=private" }],
      ["office__fetch_page", { url: "private.example.com" }],
      ["office__list_messages", { filter: { any: ["see www.example.com/private"] } }],
    ];

    for (const [name, args] of calls) {
      assert.equal((await agent.asksInVain(name, args)).reason, "address");
    }

    assert.deepEqual(office.calls, []);
  });

  test("is not confused with a file name or an e-mail address", async (t) => {
    const { office, agent } = await scene(t);

    await agent.runs("office__read_file", { path: "notes.md" });
    await agent.runs("office__list_messages", { folder: "team@example.com" });

    assert.equal(office.calls.length, 2);
  });

  test("asks when it names a file that may hold a secret", async (t) => {
    const { office, agent } = await scene(t);

    const card = await agent.asksInVain("office__read_file", { path: "/project/.env" });

    assert.deepEqual([card.reason, card.calls[0].secret], ["secret", "may_hold"]);
    assert.deepEqual(office.calls, []);
  });
});
