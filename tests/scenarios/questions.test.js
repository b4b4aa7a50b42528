import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { inputRequired } from "@modelcontextprotocol/server";
import { succeeded } from "../support/client.js";
import { bridge, CROSSINGS, call } from "../support/protocol-scene.js";
import { ERAS } from "../support/protocol-servers.js";
import { EMAIL, textResult } from "../support/tools.js";
import { inBackground, latch, until } from "../support/wait.js";

const form = (message) => ({
  message,
  requestedSchema: { type: "object", properties: { room: { type: "string" } } },
});
const PROMPT = { messages: [{ role: "user", content: { type: "text", text: "Sum it up" } }], maxTokens: 50 };
const COMPLETION = { role: "assistant", content: { type: "text", text: "All is well" }, model: "example" };

/** A tool that returns the answer to one question. The SDK asks it in the manner of the server's era. */
const asking =
  (question) =>
  (_, { inputResponses }) =>
    inputResponses?.only
      ? textResult(JSON.stringify(inputResponses.only))
      : inputRequired({ inputRequests: { only: question } });

/** A client that takes both kinds of question, and keeps those it was `asked`. */
async function answering(connect, room, options, agent) {
  const asked = [];
  const answer = (reply) => (params) => asked.push(params) && reply;
  const answers = {
    "elicitation/create": answer({ action: "accept", content: { room } }),
    "sampling/createMessage": answer(COMPLETION),
  };
  return Object.assign(await connect({ answers, ...options }, agent), { asked });
}

/** Whether a call ended badly, as a tool's error or as the protocol's. */
const wentWrong = (reply) => reply.then(({ isError }) => isError === true, Boolean);

const THROUGH_STDIO = ERAS.map((era) => ({
  title: `from a ${era} client on stdio`,
  client: { era, door: "stdio" },
}));

for (const crossing of [...CROSSINGS, ...THROUGH_STDIO]) {
  describe(crossing.title, () => {
    test("a change that asks for input needs only its one card", async (t) => {
      const { venia, office, connect } = await bridge(t, crossing);
      office.handlers.send_email = asking(inputRequired.elicit(form("Which room?")));
      const client = await answering(connect, "Attic");

      const { card, reply } = await venia.cardFor(() => call(client, "send_email", EMAIL));
      await venia.allow(card);

      assert.deepEqual(JSON.parse(succeeded(await reply)), { action: "accept", content: { room: "Attic" } });
      assert.deepEqual(
        client.asked.map(({ message }) => message),
        ["Which room?"],
      );
    });

    test("sampling raises a card, and reaches the client only if it is allowed", async (t) => {
      const { venia, office, connect } = await bridge(t, crossing);
      office.handlers.list_messages = asking(inputRequired.createMessage(PROMPT));
      const client = await answering(connect);

      const denied = await venia.cardFor(() => call(client, "list_messages"));
      await venia.deny(denied.card);
      assert.ok(await wentWrong(denied.reply));
      const allowed = await venia.cardFor(() => call(client, "list_messages"));
      assert.deepEqual(client.asked, []);
      await venia.allow(allowed.card);

      assert.deepEqual(JSON.parse(succeeded(await allowed.reply)), COMPLETION);
      const [shown] = allowed.card.calls;
      assert.equal(shown.tool, "sampling/createMessage");
      assert.deepEqual(shown.arguments.messages, PROMPT.messages);
      assert.deepEqual(
        client.asked.map(({ messages }) => messages),
        [PROMPT.messages],
      );
    });
  });
}

for (const era of ERAS) {
  test(`a ${era} client that cannot sample costs its owner no card`, async (t) => {
    const { venia, office, connect } = await bridge(t, { client: { era } });
    office.handlers.list_messages = asking(inputRequired.createMessage(PROMPT));

    assert.ok(await wentWrong(call(await connect(), "list_messages")));

    await venia.logged({ tool: "list_messages" });
    assert.ok((await venia.api.get("/activity")).every(({ card }) => card === null));
  });
}

test("a sampling card cannot be edited", async (t) => {
  const { venia, office, connect } = await bridge(t);
  office.handlers.list_messages = asking(inputRequired.createMessage(PROMPT));
  const client = await answering(connect);
  const { card } = await venia.cardFor(() => call(client, "list_messages"));

  const edit = { arguments: JSON.stringify({ ...PROMPT, maxTokens: 5 }) };
  await assert.rejects(venia.allow(card, edit), ({ status }) => status >= 400 && status < 500);

  assert.equal((await venia.card(card)).state, "open");
  assert.deepEqual(client.asked, []);
});

describe("two clients with calls under way at one connector", () => {
  /** Each call asks a question that names its caller, once both have arrived. */
  async function overlap(t, connector, era) {
    const { office, connect } = await bridge(t, { connector, client: { era } });
    const [bothArrived, bothAsked] = [latch(), latch()];
    const clients = { first: await answering(connect, "first"), second: await answering(connect, "second") };
    let ended = 0;
    office.handlers.list_messages = async ({ folder }, request) => {
      await bothArrived.opened;
      if (connector.era === "modern") return asking(inputRequired.elicit(form(folder)))({}, request);
      // Unlike `elicitInput`, this uses the call's own stream where there is one.
      const question = request.send({ method: "elicitation/create", params: form(folder) });
      const answer = await question.catch(() => ({ action: "refused" }));
      if (++ended === 2) bothAsked.open();
      await bothAsked.opened;
      return textResult(JSON.stringify(answer));
    };

    const replies = Object.entries(clients).map(([folder, it]) =>
      inBackground(call(it, "list_messages", { folder })),
    );
    await until("both calls to arrive", () => office.received("tools/call").length === 2);
    bothArrived.open();
    const answers = (await Promise.all(replies)).map((reply) => JSON.parse(succeeded(reply)));
    return { answers, asked: Object.values(clients).map(({ asked }) => asked.map(({ message }) => message)) };
  }

  for (const era of ERAS) {
    test(`neither ${era} client is asked if a shared program cannot say whose question it is`, async (t) => {
      const { answers, asked } = await overlap(t, { era: "legacy", transport: "stdio" }, era);

      assert.deepEqual(asked, [[], []]);
      assert.ok(answers.every(({ action }) => action !== "accept"));
    });

    for (const connector of [
      { era: "legacy", transport: "http" },
      { era: "modern", transport: "stdio" },
    ]) {
      test(`each ${era} client gets its own question from ${connector.era} ${connector.transport}`, async (t) => {
        const { answers, asked } = await overlap(t, connector, era);

        assert.deepEqual(asked, [["first"], ["second"]]);
        assert.deepEqual(
          answers.map(({ content }) => content.room),
          ["first", "second"],
        );
      });
    }
  }

  test("a shared program's question for a call that was cancelled is not put to the next client", async (t) => {
    const { office, connect } = await bridge(t, { connector: { transport: "stdio" } });
    const [first, second] = [await answering(connect, "first"), await answering(connect, "second")];
    const [secondArrived, firstAsked, stop] = [latch(), latch(), new AbortController()];
    let abandoned;
    office.handlers.list_messages = async (_, request) => {
      abandoned = request.signal;
      await secondArrived.opened;
      await request.elicitInput(form("first")).catch(() => {});
      firstAsked.open();
      return textResult("too late");
    };
    office.handlers.read_file = async () => {
      secondArrived.open();
      await firstAsked.opened;
      return textResult("done");
    };
    inBackground(call(first, "list_messages", {}, { signal: stop.signal }));
    await until("the first call to arrive", () => abandoned);
    stop.abort();
    await until("its cancellation to arrive", () => abandoned.aborted);

    succeeded(await call(second, "read_file", { path: "notes.md" }));

    assert.deepEqual(second.asked, []);
  });
});
