import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertShownInFull, assertUnmasked, DECEITFUL_EMAIL, LONG_EMAIL } from "../support/deceit.js";
import { scene } from "../support/scene.js";
import { EMAIL } from "../support/tools.js";
import { Venia } from "../support/venia.js";

describe("venia explain", () => {
  const explain = async (t, input) => (await Venia.install(t)).attempt(["explain"], { input });

  test("gives a verdict and a reason for each line of facts, with no server", async (t) => {
    const cases = [
      [{}, "allow", "read"],
      [{ effect: "write" }, "ask", "change"],
      [{ effect: "write", rule: "always", outside_text: true }, "ask", "outside-text"],
      [{ effect: "destructive", rule: "standing" }, "ask", "destructive"],
      [{ asker: "guest" }, "refuse", "guest"],
      [{ write: "message", used_connector: true }, "ask", "after-connector"],
    ];

    const { status, stdout } = await explain(
      t,
      cases.map(([facts]) => `${JSON.stringify(facts)}\n`).join(""),
    );

    assert.equal(status, 0);
    assert.deepEqual(
      stdout.trim().split("\n").map(JSON.parse),
      cases.map(([, verdict, reason]) => ({ verdict, reason })),
    );
  });

  test("names a fact that it does not know, and gives no verdict for it", async (t) => {
    for (const facts of ['{"efect":"write"}', '{"effect":"efect"}']) {
      const { status, stdout, stderr } = await explain(t, facts);

      assert.deepEqual([status, stdout], [1, ""]);
      assert.match(stderr, /efect/);
    }
  });
});

describe("venia cards", () => {
  for (const [form, args] of [
    ["the list", () => []],
    ["one card", (card) => [card.id]],
  ]) {
    test(`shows every field in full in ${form}, and that is what runs`, async (t) => {
      const { venia, office, agent } = await scene(t);
      const { card, reply } = await agent.asks("office__send_email", LONG_EMAIL);

      assertShownInFull(await venia.run("cards", ...args(card)));

      await venia.run("allow", card.id);
      await reply;
      assert.deepEqual(office.received("send_email"), [LONG_EMAIL]);
    });
  }

  test("makes deceptive characters visible, and masks nothing", async (t) => {
    const { venia, agent } = await scene(t);
    await agent.asks("office__send_email", DECEITFUL_EMAIL);

    assertUnmasked(await venia.run("cards"));
    assert.deepEqual((await venia.json("cards"))[0].calls[0].arguments, DECEITFUL_EMAIL);
  });
});

test("venia log lists calls oldest first, for every agent or for one", async (t) => {
  const { venia, agent } = await scene(t);
  await venia.addAgent("idle", []);
  await agent.runs("office__list_messages");
  await agent.asksInVain("office__send_email", EMAIL);
  await venia.logged({ tool: "list_messages" });

  const lines = await venia.json("log");

  assert.deepEqual(
    lines.map(({ connector, tool, verdict, reason }) => [connector, tool, verdict, reason]),
    [
      ["office", "list_messages", "allow", "read"],
      ["office", "send_email", "ask", "change"],
    ],
  );
  assert.deepEqual(await venia.json("log", "--limit", "1"), lines.slice(1));
  assert.deepEqual(await venia.json("log", "--agent", "idle"), []);
});

test("a command that fails exits with 1 and names its cause", async (t) => {
  const { venia } = await scene(t);
  const failures = [
    [venia, ["grant", "coder", "nowhere"], /nowhere/],
    [venia, ["token", "nobody"], /nobody/],
    [venia, ["serve", "--listen", "127.0.0.1:0"], /already/],
    [await Venia.install(t), ["cards"], /not running/],
  ];

  for (const [installation, args, cause] of failures) {
    const { status, stderr } = await installation.attempt(args);
    assert.equal(status, 1, args.join(" "));
    assert.match(stderr, cause);
  }
});
