import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { failed, succeeded } from "../support/client.js";
import { assertShownInFull, assertUnmasked, DECEITFUL_EMAIL, LONG_EMAIL } from "../support/deceit.js";
import { scene } from "../support/scene.js";
import { Terminal } from "../support/terminal.js";
import { EMAIL, POST } from "../support/tools.js";
import { PASSPHRASE } from "../support/venia.js";

const QUESTION = /skip/i;

async function watching(t) {
  const stage = await scene(t);
  const terminal = new Terminal(t, ["watch"], stage.venia.ownerEnv);
  async function shown(name, args, options) {
    const asked = await stage.agent.asks(name, args, options);
    await terminal.shows(QUESTION);
    return asked;
  }
  return { ...stage, terminal, shown };
}

describe("venia watch", () => {
  test("shows every field in full, and that is what runs", async (t) => {
    const { office, terminal, shown } = await watching(t);
    const { reply } = await shown("office__send_email", LONG_EMAIL);
    assertShownInFull(terminal.text);
    assert.deepEqual(office.calls, []);

    terminal.enter("a");

    succeeded(await reply);
    assert.deepEqual(office.received("send_email"), [LONG_EMAIL]);
  });

  test("makes deceptive characters visible, and masks nothing", async (t) => {
    const { terminal, shown } = await watching(t);

    await shown("office__send_email", DECEITFUL_EMAIL);

    assertUnmasked(terminal.raw);
  });

  test("takes no stray key for a yes, and passes on the reason for a no", async (t) => {
    const { terminal, shown, reached } = await watching(t);
    const { reply } = await shown("office__send_email", EMAIL);

    for (const stray of ["", " ", "and then"]) {
      terminal.enter(stray);
      await terminal.shows(QUESTION);
    }
    terminal.enter("d");
    await terminal.answer(/reason/i, "wrong list");
    await terminal.answer(/y\/N/, "");

    assert.match(failed(await reply), /wrong list/);
    assert.deepEqual(await reached(), []);
  });

  test("says why a card ended, and gives the next card no answer meant for it", async (t) => {
    const { venia, terminal, shown, reached } = await watching(t);
    const stop = new AbortController();
    await shown("office__send_email", EMAIL, { signal: stop.signal });
    terminal.type("a");

    stop.abort();
    await terminal.shows(/cancelled/i);
    const { card } = await shown("office__post_message", POST);
    terminal.enter("");
    await terminal.shows(QUESTION);

    assert.equal((await venia.card(card)).state, "open");
    assert.deepEqual(await reached(), []);
  });

  for (const [key, span, lasts] of [
    ["w", "for a while", false],
    ["l", "always", true],
  ]) {
    test(`states a rule's scope before it allows ${span}`, async (t) => {
      const { venia, office, agent, terminal, shown } = await watching(t);
      const { reply } = await shown("office__post_message", POST);

      terminal.enter(key);
      await terminal.shows(/\[1\] .*post_message.*Which/s);
      assert.deepEqual(office.calls, []);
      terminal.enter("1");

      succeeded(await reply);
      await agent.runs("office__post_message", POST);
      assert.equal((await venia.api.get("/rules"))[0].expires_at === null, lasts);
    });
  }

  test("shows an edit before it runs, and runs only that", async (t) => {
    const { terminal, shown, reached } = await watching(t);
    const { reply } = await shown("office__post_message", POST);

    terminal.enter("e");
    await terminal.answer(/Field/, "channel");
    await terminal.answer(/New text/, "#ops");
    await terminal.answer(/Field/, "");
    await terminal.answer(/#ops.*y\/N/s, "y");

    succeeded(await reply);
    assert.deepEqual(await reached(), [{ name: "post_message", arguments: { ...POST, channel: "#ops" } }]);
  });

  test("skips a card and leaves it open", async (t) => {
    const { venia, office, agent, terminal, shown } = await watching(t);
    const skipped = await shown("office__send_email", EMAIL);
    const next = await agent.asks("office__post_message", POST);

    terminal.enter("s");
    await terminal.answer(/#dev.*skip/is, "a");

    succeeded(await next.reply);
    assert.deepEqual(await venia.cards(), [skipped.card]);
    assert.deepEqual(office.received("send_email"), []);
  });

  test("needs a terminal", async (t) => {
    const { venia, agent, reached } = await scene(t);
    await agent.asks("office__send_email", EMAIL);

    const { status, stderr } = await venia.attempt(["watch"], { input: "a\n" });

    assert.equal(status, 1);
    assert.match(stderr, /terminal/);
    assert.deepEqual(await reached(), []);
  });
});

describe("without the owner's token, a terminal", () => {
  async function withOpenCard(t) {
    const stage = await scene(t);
    await stage.venia.choosePassphrase();
    const terminal = (...args) => new Terminal(t, args, stage.venia.shellEnv);
    return { ...stage, ...(await stage.agent.asks("office__send_email", EMAIL)), terminal };
  }

  test("answers a card once the passphrase is typed, unseen", async (t) => {
    const { office, card, reply, terminal } = await withOpenCard(t);
    const allowing = terminal("allow", card.id);

    await allowing.enterSecret(PASSPHRASE);

    assert.equal(await allowing.exitStatus(), 0);
    succeeded(await reply);
    assert.deepEqual(office.received("send_email"), [EMAIL]);
    assert.ok(!allowing.raw.includes(PASSPHRASE));
  });

  test("is no proof by itself: a wrong passphrase answers nothing", async (t) => {
    const { venia, card, terminal, reached } = await withOpenCard(t);
    const allowing = terminal("allow", card.id);

    await allowing.enterSecret("a wrong guess");

    assert.equal(await allowing.exitStatus(), 1);
    assert.equal((await venia.card(card)).state, "open");
    assert.deepEqual(await reached(), []);
  });

  test("changes the passphrase for whoever knows the present one", async (t) => {
    const { venia, terminal } = await withOpenCard(t);
    const changing = terminal("passphrase");
    const passphrase = "nine blue teapots";

    await changing.enterSecret(PASSPHRASE, /Present/);
    await changing.enterSecret(passphrase, /New/);
    await changing.enterSecret(passphrase, /Once more/);

    assert.equal(await changing.exitStatus(), 0);
    await venia.apiWith().post("/session", { passphrase, browser: false });
  });

  test("asks for the passphrase before venia watch takes answers", async (t) => {
    const { reply, terminal } = await withOpenCard(t);
    const watch = terminal("watch");

    await watch.enterSecret(PASSPHRASE);
    await watch.answer(QUESTION, "a");

    succeeded(await reply);
  });
});
