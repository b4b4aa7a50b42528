import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent, failed, succeeded } from "../support/client.js";
import { Connector } from "../support/connector.js";
import { offer, scene } from "../support/scene.js";
import { EMAIL, POST } from "../support/tools.js";

describe("allow always", () => {
  async function allowedAlways(t, name, args) {
    const stage = await scene(t);
    const { card, reply } = await stage.agent.asks(name, args);
    await stage.venia.run("allow", card.id, "--always");
    succeeded(await reply);
    return { ...stage, card };
  }

  test("for one channel it covers other text, but no other channel or tool", async (t) => {
    const { venia, office, agent, card, connect } = await allowedAlways(t, "office__post_message", POST);
    const scope = [{ argument: "channel", test: "equals", values: ["#dev"] }];
    assert.deepEqual(card.offers[offer(card, "always").offer].conditions, scope);

    await (await connect()).runs("office__post_message", { ...POST, text: "Other text" });
    await agent.asksInVain("office__post_message", { ...POST, channel: "#all" });
    await agent.asksInVain("office__create_topic", POST);

    assert.deepEqual(office.received("post_message"), [POST, { ...POST, text: "Other text" }]);
    assert.deepEqual(office.received("create_topic"), []);
    await venia.logged({ tool: "post_message", verdict: "allow", reason: "standing-rule" });
  });

  test("it is listed with its scope, and asks again once revoked", async (t) => {
    const { venia, office, agent } = await allowedAlways(t, "office__post_message", POST);
    assert.match(await venia.run("rule", "list"), /post_message.*#dev/s);
    const [rule] = await venia.json("rule", "list");
    assert.equal(rule.expires_at, null);

    await venia.run("rule", "revoke", rule.id);

    await agent.asksInVain("office__post_message", POST);
    assert.equal(office.calls.length, 1);
  });

  test("it does not cover a call that adds a recipient", async (t) => {
    const { office, agent } = await allowedAlways(t, "office__send_email", EMAIL);
    const outsider = "outsider@example.com";

    await agent.asksInVain("office__send_email", { ...EMAIL, bcc: outsider });
    await agent.asksInVain("office__send_email", { ...EMAIL, options: { bcc: [outsider] } });
    await agent.asksInVain("office__send_email", { ...EMAIL, to: [EMAIL.to, outsider] });
    await agent.asksInVain("office__send_email", { ...EMAIL, to: `${EMAIL.to}, ${outsider}` });

    assert.deepEqual(office.received("send_email"), [EMAIL]);
  });

  test("it belongs to one agent and one connector", async (t) => {
    const { venia, office, agent } = await allowedAlways(t, "office__post_message", POST);
    const home = await Connector.start(t);
    await venia.addConnector("home", home);
    await venia.run("grant", "coder", "home");
    const stranger = await Agent.overHttp(t, venia, await venia.addAgent("stranger", ["office"]));

    await agent.asksInVain("home__post_message", POST);
    await stranger.asksInVain("office__post_message", POST);

    assert.deepEqual([office.calls.length, home.calls.length], [1, 0]);
  });

  test("it is never offered for a deletion or a secret", async (t) => {
    const { venia, agent, reached } = await scene(t);

    for (const name of ["office__delete_message", "office__get_api_key"]) {
      const { card } = await agent.asks(name);
      assert.deepEqual(card.offers, []);
      await assert.rejects(venia.allow(card, { offer: 0 }), { code: "not_offered" });
    }

    assert.deepEqual(await venia.api.get("/rules"), []);
    assert.deepEqual(await reached(), []);
  });
});

describe("rules made by hand", () => {
  test("a folder rule covers what is inside it, and no way out of it", async (t) => {
    const { venia, office, agent } = await scene(t);
    await venia.run("rule", "add", "coder", "office", "save_note", "--under", "path=/project/notes");

    await agent.runs("office__save_note", { path: "/project/notes/june/plan.md" });
    for (const path of ["/project/notes/../plan.md", "/project/notes-old/plan.md", "notes/plan.md"]) {
      await agent.asksInVain("office__save_note", { path });
    }

    assert.equal(office.calls.length, 1);
  });

  test("a rule that fixes nothing stays paused for an outside client", async (t) => {
    const { venia, agent, reached } = await scene(t);
    await venia.run("rule", "add", "coder", "office", "*");

    assert.equal((await agent.asksInVain("office__post_message", POST)).reason, "outside-text");
    assert.deepEqual(await reached(), []);
  });

  test("no rule lets a deletion through", async (t) => {
    const { venia, agent, reached } = await scene(t);
    await venia.run("rule", "add", "coder", "office", "delete_message", "--when", "id=7");

    assert.equal((await agent.asksInVain("office__delete_message", { id: "7" })).reason, "destructive");
    assert.deepEqual(await reached(), []);
  });

  test("the strictest matching rule wins", async (t) => {
    const { venia, agent, reached } = await scene(t);
    const addRule = (...flags) => venia.run("rule", "add", "coder", "office", "post_message", ...flags);
    await addRule("--when", "channel=#dev");

    await addRule("--ask");
    assert.equal((await agent.asksInVain("office__post_message", POST)).reason, "owner-rule");
    await addRule("--never");
    assert.match(failed(await agent.call("office__post_message", POST)), /owner-rule/);

    assert.deepEqual(await reached(), []);
  });

  test("a never rule made during the wait beats the card's yes", async (t) => {
    const { venia, agent, reached } = await scene(t);
    const { card, reply } = await agent.asks("office__post_message", POST);

    await venia.run("rule", "add", "coder", "office", "post_message", "--never");
    await venia.attempt(["allow", card.id]);

    failed(await reply);
    assert.deepEqual(await reached(), []);
  });

  test("they can be revoked for one agent, or all at once", async (t) => {
    const { venia } = await scene(t);
    await venia.addAgent("writer", ["office"]);
    for (const agent of ["coder", "writer"]) {
      await venia.run("rule", "add", agent, "office", "post_message", "--when", "channel=#dev");
      await venia.run("rule", "add", agent, "office", "send_email", "--never");
    }
    const holders = async () => (await venia.json("rule", "list")).map((rule) => rule.agent);

    await venia.run("rule", "revoke", "--all", "--agent", "coder");
    assert.deepEqual(await holders(), ["writer", "writer"]);
    await venia.run("rule", "revoke", "--all");
    assert.deepEqual(await holders(), []);
  });

  test("they pause for the rest of a session in which a secret was revealed", async (t) => {
    const { venia, office, agent, connect } = await scene(t);
    await venia.run("rule", "add", "coder", "office", "post_message", "--when", "channel=#dev");
    await agent.asksInVain("office__get_api_key");
    await agent.runs("office__post_message", POST);

    const { card, reply } = await agent.asks("office__get_api_key");
    assert.deepEqual([card.reason, card.calls[0].secret], ["secret", "reveals"]);
    await venia.allow(card);
    succeeded(await reply);

    assert.deepEqual((await agent.asksInVain("office__post_message", POST)).offers, []);
    assert.equal(office.received("post_message").length, 1);
    await (await connect()).runs("office__post_message", POST);
  });
});

describe("how much it asks", () => {
  test("by default, reads run and changes ask", async (t) => {
    const { venia, agent } = await scene(t);

    await agent.runs("office__list_messages");

    await venia.logged({ tool: "list_messages", verdict: "allow", reason: "read", outcome: "done" });
    assert.equal((await agent.asksInVain("office__post_message", POST)).reason, "change");
  });

  test("set to everything, even a read asks", async (t) => {
    const { venia, office, agent } = await scene(t);

    await venia.run("agent", "set", "coder", "--asks", "everything");
    assert.equal((await agent.asksInVain("office__list_messages")).reason, "owner-rule");
    assert.deepEqual(office.calls, []);

    await venia.run("agent", "set", "coder", "--asks", "changes");
    await agent.runs("office__list_messages");
  });

  test("set to risky, an outside client's changes still ask, for what it may have read", async (t) => {
    const { venia, agent, reached } = await scene(t);

    await venia.run("agent", "set", "coder", "--asks", "risky");

    assert.equal((await agent.asksInVain("office__post_message", POST)).reason, "outside-text");
    assert.equal((await agent.asksInVain("office__delete_message", { id: "7" })).reason, "destructive");
    assert.deepEqual(await reached(), []);
  });
});
