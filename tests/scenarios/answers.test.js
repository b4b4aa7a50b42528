import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { failed, succeeded } from "../support/client.js";
import { offer, scene } from "../support/scene.js";
import { EMAIL, POST } from "../support/tools.js";

describe("allow once and deny", () => {
  test("a card says who wants what, where it goes and why it asks", async (t) => {
    const { office, agent } = await scene(t);
    const { card } = await agent.asks("office__send_email", EMAIL);

    assert.deepEqual([card.agent, card.client, card.reason], ["coder", "example-client", "change"]);
    assert.equal(card.expires_at - card.created_at, 300_000);
    const [call] = card.calls;
    assert.deepEqual([call.connector, call.tool, call.effect], ["office", "send_email", "write"]);
    assert.deepEqual(call.arguments, EMAIL);
    assert.deepEqual(call.destinations, ["to"]);
    assert.match(call.goes_to.address, /^127\.0\.0\.1/);
    assert.deepEqual(office.calls, []);
  });

  test("an allowed call runs once, and the same call asks again", async (t) => {
    const { venia, agent, reached } = await scene(t);
    const { card, reply } = await agent.asks("office__send_email", EMAIL);

    await venia.allow(card);
    assert.equal(succeeded(await reply), "done");
    await agent.asksInVain("office__send_email", EMAIL);

    assert.deepEqual(await reached(), [{ name: "send_email", arguments: EMAIL }]);
    await venia.logged({ card: card.id, verdict: "ask", answered_by: "owner", outcome: "done" });
  });

  test("of many answers at once, one counts", async (t) => {
    const { venia, agent, reached } = await scene(t);
    const { card, reply } = await agent.asks("office__send_email", EMAIL);

    const answers = await Promise.allSettled(Array.from({ length: 8 }, () => venia.allow(card)));

    const refusals = answers.filter(({ status }) => status === "rejected").map(({ reason }) => reason.code);
    assert.deepEqual(refusals, Array(7).fill("card_closed"));
    succeeded(await reply);
    assert.equal((await reached()).length, 1);
  });

  test("a denial runs nothing, and the model hears the owner's reason", async (t) => {
    const { venia, agent, reached } = await scene(t);
    const { card, reply } = await agent.asks("office__send_email", EMAIL);

    await venia.run("deny", card.id, "--reason", "Yes, but only after Monday’s review");

    assert.match(failed(await reply), /Yes, but only after Monday’s review/);
    await assert.rejects(venia.allow(card), { code: "card_closed", detail: "denied" });
    assert.deepEqual(await reached(), []);
    await venia.logged({ card: card.id, card_state: "denied", outcome: "not_run" });
  });

  test("a note reaches the model and never flips the decision", async (t) => {
    const { venia, office, agent } = await scene(t);
    const { card, reply } = await agent.asks("office__send_email", EMAIL);

    await venia.run("allow", card.id, "--note", "No, do not send another one");

    assert.match(succeeded(await reply), /^done\n.*No, do not send another one/s);
    assert.deepEqual(office.received("send_email"), [EMAIL]);
  });

  test("a remembered denial refuses that tool without a card, until it is revoked", async (t) => {
    const { venia, agent, reached } = await scene(t);
    const { card, reply } = await agent.asks("office__send_email", EMAIL);
    await venia.run("deny", card.id, "--remember");
    failed(await reply);

    assert.match(failed(await agent.call("office__send_email", { to: "other@example.com" })), /owner-rule/);
    await venia.logged({ tool: "send_email", verdict: "refuse", reason: "owner-rule", card: null });
    await agent.asksInVain("office__post_message", POST);

    const [rule] = await venia.json("rule", "list");
    assert.deepEqual([rule.kind, rule.tool], ["never", "send_email"]);
    await venia.run("rule", "revoke", rule.id);
    await agent.asksInVain("office__send_email", EMAIL);
    assert.deepEqual(await reached(), []);
  });
});

describe("edit", () => {
  test("only the edited call runs, and the model is told what ran", async (t) => {
    const { venia, agent, reached } = await scene(t);
    const { card, reply } = await agent.asks("office__send_email", EMAIL);
    const edited = { ...EMAIL, to: "board@example.com" };

    await venia.run("allow", card.id, "--edit", JSON.stringify(edited));

    assert.match(succeeded(await reply), /edited/i);
    assert.deepEqual(await reached(), [{ name: "send_email", arguments: edited }]);
    const [kept] = (await venia.card(card)).calls;
    assert.deepEqual([kept.edited, kept.arguments], [true, edited]);
  });

  test("an edit that is malformed or against the schema leaves the card open", async (t) => {
    const { venia, agent, reached } = await scene(t);
    const { card } = await agent.asks("office__send_email", EMAIL);

    for (const text of ['{"to":', "[]", '{"to":42}', '{"to":"a@example.com","to":"b@example.com"}']) {
      await assert.rejects(venia.allow(card, { arguments: text }), { code: "bad_edit" }, text);
    }

    assert.equal((await venia.card(card)).state, "open");
    assert.deepEqual(await reached(), []);
  });

  test("an edit cannot get past a never rule", async (t) => {
    const { venia, agent, reached } = await scene(t);
    await venia.run("rule", "add", "coder", "office", "post_message", "--never", "--when", "channel=#all");
    const { card } = await agent.asks("office__post_message", POST);

    const edit = { arguments: JSON.stringify({ ...POST, channel: "#all" }) };
    await assert.rejects(venia.allow(card, edit), { code: "edit_refused", detail: "owner-rule" });

    assert.equal((await venia.card(card)).state, "open");
    assert.deepEqual(await reached(), []);
  });

  test("an edit that raises the stakes runs only once the new reason is confirmed", async (t) => {
    const { venia, office, agent } = await scene(t);
    await venia.run("agent", "set", "coder", "--asks", "everything");
    const { card, reply } = await agent.asks("office__read_file", { path: "/project/notes.md" });
    const edit = { arguments: '{"path":"/project/.env"}' };

    await assert.rejects(venia.allow(card, edit), { code: "edit_needs_confirmation", detail: "secret" });
    assert.deepEqual(office.calls, []);

    await venia.allow(card, { ...edit, confirm: "secret" });
    succeeded(await reply);
    assert.deepEqual(office.received("read_file"), [{ path: "/project/.env" }]);
  });
});

describe("allow for a while", () => {
  async function allowedForAWhile(t, scope) {
    const stage = await scene(t);
    const { card, reply } = await stage.agent.asks("office__post_message", POST);
    await stage.venia.run("allow", card.id, "--for-a-while", scope);
    succeeded(await reply);
    return stage;
  }

  test("it covers that tool for thirty minutes, in that session alone", async (t) => {
    const { venia, office, agent, connect } = await allowedForAWhile(t, "tool");

    await agent.runs("office__post_message", { ...POST, text: "And deployed." });
    await agent.asksInVain("office__create_topic", POST);
    await (await connect()).asksInVain("office__post_message", POST);

    assert.equal(office.calls.length, 2);
    const [rule] = await venia.json("rule", "list");
    assert.equal(Math.round((rule.expires_at - rule.created_at) / 60_000), 30);
  });

  test("for a whole connector it covers changes, but no deletion", async (t) => {
    const { office, agent } = await allowedForAWhile(t, "connector");

    await agent.runs("office__send_email", EMAIL);

    assert.equal((await agent.asksInVain("office__delete_message", { id: "7" })).reason, "destructive");
    assert.deepEqual(office.received("delete_message"), []);
  });

  test("for a site it covers that site's pages, and no other site", async (t) => {
    const { venia, office, agent } = await scene(t);
    const { card, reply } = await agent.asks("office__fetch_page", { url: "https://docs.example.com/a" });
    await venia.allow(card, offer(card, "while", "site"));
    succeeded(await reply);

    await agent.runs("office__fetch_page", { url: "https://docs.example.com/b" });
    await agent.asksInVain("office__fetch_page", { url: "https://docs.example.com.example.org/b" });

    assert.equal(office.calls.length, 2);
  });

  test("the owner can end it early", async (t) => {
    const { venia, office, agent } = await allowedForAWhile(t, "tool");
    const [rule] = await venia.json("rule", "list");

    await venia.run("rule", "revoke", rule.id);

    await agent.asksInVain("office__post_message", POST);
    assert.equal(office.calls.length, 1);
  });

  test("it ends with its session", async (t) => {
    const { venia, agent, connect } = await allowedForAWhile(t, "tool");

    await agent.transport.terminateSession();

    await (await connect()).asksInVain("office__post_message", POST);
    assert.deepEqual(await venia.json("rule", "list"), []);
  });
});
