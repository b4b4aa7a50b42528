import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { button, cardWith, field, goTo, press, sees, watchedScene } from "../support/browser.js";
import { failed, succeeded } from "../support/client.js";
import { assertShownInFull, assertUnmasked, DECEITFUL_EMAIL, LONG_EMAIL } from "../support/deceit.js";
import { RawClient, rawCall } from "../support/raw-client.js";
import { rawConnector } from "../support/raw-connector.js";
import { EMAIL, POST } from "../support/tools.js";

const NOTE = "Note or reason (optional)";

async function newTab(page, screen) {
  const tab = await page.context().newPage();
  await tab.goto(new URL(`#/${screen}`, page.url()).href);
  return tab;
}

async function cardTab(page, { id }) {
  const tab = await newTab(page, `cards/${id}`);
  await tab.getByRole("article").waitFor();
  return tab;
}

describe("what a card shows", () => {
  test("every field can be read in full on each screen that can approve, and that is what runs", async (t) => {
    const { office, agent, page } = await watchedScene(t);
    const { card, reply } = await agent.asks("office__send_email", LONG_EMAIL);

    for (const screen of [await cardTab(page, card), page]) {
      await screen.bringToFront();
      await sees(screen, "Also wire the deposit today.");
      await sees(screen, "outsider@example.com");
      await press(screen, "Show all");
      await button(screen, "Show less").waitFor();
      assertShownInFull(await screen.getByRole("article").innerText());
    }
    await press(page, "Allow once");

    succeeded(await reply);
    assert.deepEqual(office.received("send_email"), [LONG_EMAIL]);
  });

  test("deceptive characters are made visible and nothing is masked, as fields and as JSON", async (t) => {
    const { agent, page } = await watchedScene(t);
    await agent.asks("office__send_email", DECEITFUL_EMAIL);
    const card = page.getByRole("article");

    await sees(card, "hidden characters");
    assertUnmasked(await card.innerText());

    await press(card, "Raw JSON");
    await button(card, "Show fields").waitFor();
    assertUnmasked(await card.innerText());
  });

  test("markup in an argument stays text", async (t) => {
    const { agent, page } = await watchedScene(t);
    const body = '<img src="/pixel.png"> ![chart](/chart.png) <a href="/away">Allow once</a>';

    await agent.asks("office__send_email", { ...EMAIL, body });

    await sees(page, body);
    assert.equal(await page.getByRole("article").locator("img, a[href='/away']").count(), 0);
  });

  test("a big number is shown, and survives an edit of another field, digit for digit", async (t) => {
    const connector = await rawConnector(t);
    const { venia, token, page } = await watchedScene(t, { connector });
    const call = rawCall("office__post_message", '{"text":"Paid","account":12345678901234567891}');
    const { reply } = await venia.cardFor(() => new RawClient(venia, token).post(call));
    await sees(page, "12345678901234567891");

    await press(page, "Edit");
    await field(page, "Text").fill("Paid in full");
    await press(page, "Allow with my edit");

    succeeded((await reply).reply.result);
    assert.match(connector.calls.join(), /"Paid in full",\s*"account":\s*12345678901234567891\b/);
  });
});

describe("a card that appears while the person is typing", () => {
  const STRAY_KEYS = ["Space", "Enter", "y", "Enter", "Space"];

  async function typeOn(page) {
    for (const key of STRAY_KEYS) await page.keyboard.press(key);
  }

  test("leaves focus and draft where they are, and decides nothing", async (t) => {
    const { venia, agent, page, reached } = await watchedScene(t);
    await agent.asks("office__send_email", EMAIL);
    const draft = field(cardWith(page, EMAIL.subject), NOTE);
    await draft.pressSequentially("Wait for");

    await agent.asks("office__post_message", POST);
    await button(cardWith(page, POST.text), "Allow once").click({ trial: true });
    await typeOn(page);

    assert.equal(await draft.inputValue(), "Wait for \ny\n ");
    assert.equal((await venia.cards()).length, 2);
    assert.deepEqual(await reached(), []);
  });

  test("is not answered by keys meant for the card before it", async (t) => {
    const { venia, office, agent, page, reached } = await watchedScene(t);
    const first = await agent.asks("office__send_email", EMAIL);
    await press(page, "Allow once");
    succeeded(await first.reply);

    const { card } = await agent.asks("office__post_message", POST);
    await button(page, "Allow once").click({ trial: true });
    await typeOn(page);

    assert.equal((await reached()).length, 1);
    assert.deepEqual(await venia.cards(), [card]);
    assert.deepEqual(office.received("post_message"), []);
  });
});

describe("a card that ends unanswered", () => {
  const ENDINGS = {
    "The client stopped waiting": ({ stop }) => stop.abort(),
    "The agent may no longer make this call": ({ venia }) => venia.run("revoke", "coder", "office"),
    "Venia restarted": ({ venia }) => venia.restart(),
  };

  for (const [why, end] of Object.entries(ENDINGS)) {
    test(`says "${why}" on every open copy, and offers no yes`, async (t) => {
      const { venia, office, agent, page } = await watchedScene(t);
      const stop = new AbortController();
      const { card } = await agent.asks("office__send_email", EMAIL, { signal: stop.signal });
      await button(page, "Allow once").waitFor();
      const copies = [page, await cardTab(page, card)];

      await end({ venia, stop });

      for (const copy of copies) {
        await sees(copy, why);
        assert.equal(await button(copy, "Allow once").count(), 0);
      }
      assert.deepEqual(office.calls, []);
    });
  }

  test("says that it expired on every open copy", async (t) => {
    const { venia, agent, page, reached } = await watchedScene(t);
    await venia.run("settings", "--card-seconds", "1");
    const copies = [page, await newTab(page, "inbox")];
    for (const copy of copies) await sees(copy, "All clear");

    failed(await agent.call("office__send_email", EMAIL));

    for (const copy of copies) await sees(copy, "Nobody answered in time, so nothing ran.");
    assert.deepEqual(await reached(), []);
  });

  test("runs nothing for a click that was already on its way", async (t) => {
    const { venia, agent, page, reached } = await watchedScene(t);
    const stop = new AbortController();
    const { card } = await agent.asks("office__send_email", EMAIL, { signal: stop.signal });
    await page.route("**/allow", async (route) => {
      stop.abort();
      await venia.cardEnds(card, "cancelled");
      await route.continue();
    });

    const [refusal] = await Promise.all([page.waitForResponse("**/allow"), press(page, "Allow once")]);

    assert.equal((await refusal.json()).code, "card_closed");
    await sees(page, "The client stopped waiting, so nothing ran.");
    assert.deepEqual(await reached(), []);
  });
});

describe("the person's words", () => {
  test("reach the model with a yes or a no, and never flip it", async (t) => {
    const { agent, page, reached } = await watchedScene(t);
    const email = await agent.asks("office__send_email", EMAIL);
    const post = await agent.asks("office__post_message", POST);

    await field(cardWith(page, POST.text), NOTE).fill("Yes, allow it tomorrow");
    await field(cardWith(page, EMAIL.subject), NOTE).fill("No more after this one");
    await press(cardWith(page, POST.text), "Deny");
    await press(cardWith(page, EMAIL.subject), "Allow once");

    assert.match(failed(await post.reply), /Yes, allow it tomorrow/);
    assert.match(succeeded(await email.reply), /No more after this one/);
    assert.deepEqual(await reached(), [{ name: "send_email", arguments: EMAIL }]);
  });

  test("survive a refused edit, and only the edit that passes runs", async (t) => {
    const { venia, agent, page, reached } = await watchedScene(t);
    await venia.run("rule", "add", "coder", "office", "post_message", "--never", "--when", "channel=#all");
    const { reply } = await agent.asks("office__post_message", POST);
    await press(page, "Edit");
    await field(page, "Text").fill("The build is red.");

    await field(page, "Channel").fill("#all");
    await press(page, "Allow with my edit");
    await sees(page, "The edited call is refused, and nothing ran.");
    await field(page, "Channel").fill("#ops");
    await press(page, "Allow with my edit");

    succeeded(await reply);
    const edited = { channel: "#ops", text: "The build is red." };
    assert.deepEqual(await reached(), [{ name: "post_message", arguments: edited }]);
  });

  test("are kept in the editor when the schema rejects them", async (t) => {
    const { agent, page, reached } = await watchedScene(t);
    await agent.asks("office__post_message", POST);
    await press(page, "Edit");
    await page.getByRole("radio", { name: "JSON" }).check();

    await field(page, "Arguments as JSON").fill('{"channel": 7}');
    await press(page, "Allow with my edit");

    await sees(page, "The tool wouldn’t accept this edit.");
    assert.equal(await field(page, "Arguments as JSON").inputValue(), '{"channel": 7}');
    assert.deepEqual(await reached(), []);
  });
});

describe("a rule made from a card", () => {
  test("states its scope first, covers just that, and can be listed and revoked", async (t) => {
    const { office, agent, page } = await watchedScene(t);
    const scope = /coder may .*post_message.* office without asking when channel is #dev/;
    const { reply } = await agent.asks("office__post_message", POST);

    await press(page, "Allow always…");
    await sees(page, scope);
    assert.deepEqual(office.calls, []);
    await press(page, "Allow and make the rule");
    succeeded(await reply);

    await agent.runs("office__post_message", { ...POST, text: "Other text" });
    await agent.asksInVain("office__post_message", { ...POST, channel: "#all" });
    await agent.asksInVain("office__create_topic", POST);

    await goTo(page, "Rules");
    await sees(page, scope);
    await press(page, "Revoke");
    await sees(page, "No rules yet");
    await agent.asksInVain("office__post_message", POST);
    assert.equal(office.calls.length, 2);
  });

  test("for a while stays in view, with a way to end it", async (t) => {
    const { office, agent, page } = await watchedScene(t);
    const { reply } = await agent.asks("office__post_message", POST);
    await press(page, "Allow for a while");
    await press(page, "Allow for 30 minutes");
    succeeded(await reply);
    await agent.runs("office__post_message", POST);

    await press(page, "End now");
    await button(page, "End now").waitFor({ state: "detached" });

    await agent.asksInVain("office__post_message", POST);
    assert.equal(office.calls.length, 2);
  });
});

test("the card of a change that got no reply says that its outcome is unknown", async (t) => {
  const { office, agent, page } = await watchedScene(t, { transport: "stdio" });
  office.handlers.send_email = () => office.crash();
  await agent.asks("office__send_email", EMAIL);

  await press(page, "Allow once");

  await sees(page, "The outcome is unknown");
});
