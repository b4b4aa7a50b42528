import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  button,
  field,
  goTo,
  ownerPage,
  press,
  sees,
  seriousBarriers,
  signIn,
  visit,
  watchedScene,
} from "../support/browser.js";
import { failed, succeeded } from "../support/client.js";
import { Connector } from "../support/connector.js";
import { DECEITFUL_EMAIL } from "../support/deceit.js";
import { EMAIL, POST } from "../support/tools.js";
import { Venia } from "../support/venia.js";
import { until } from "../support/wait.js";

const LOOKS = {
  "light, on a desktop": { colorScheme: "light" },
  "dark, on a phone": { colorScheme: "dark", viewport: { width: 360, height: 740 } },
};

async function assertUsable(page, screen) {
  assert.deepEqual(await seriousBarriers(page), [], screen);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
  assert.ok(overflow <= 0, `${screen} is ${overflow} pixels too wide`);
}

for (const [look, profile] of Object.entries(LOOKS)) {
  describe(`axe-core finds nothing serious, and nothing overflows: ${look}`, () => {
    test("the way in", async (t) => {
      const venia = await Venia.start(t);
      const page = await visit(t, venia.url, profile);
      await sees(page, "Open your set-up link");
      await assertUsable(page, "no owner yet");

      await page.goto(`${venia.url}/#/setup/${await venia.setupCode()}`);
      await sees(page, "Choose a passphrase");
      await assertUsable(page, "first run");

      await venia.choosePassphrase();
      await page.reload();
      await signIn(page, "a wrong guess");
      await sees(page, "That passphrase isn’t right.");
      await assertUsable(page, "sign-in");

      await signIn(page);
      await sees(page, "Welcome to Venia");
      await assertUsable(page, "guide");
    });

    test("every screen in use", async (t) => {
      const { venia, office, agent, page } = await watchedScene(t, { profile });
      await venia.run("rule", "add", "coder", "office", "post_message", "--when", "channel=#ops");
      await agent.runs("office__list_messages");
      const denied = await agent.asksInVain("office__delete_message", { id: "7" });
      office.define({ name: "save_note", description: "save note, and share it" });
      await venia.run("connector", "reconnect", "office");
      await agent.asks("office__send_email", DECEITFUL_EMAIL);
      const { card } = await agent.asks("office__post_message", POST);
      const screens = {
        inbox: POST.text,
        connectors: "used by coder",
        "connectors/office": "and share it",
        agents: "Uses office",
        "agents/coder": "How much it asks",
        rules: "#ops",
        activity: "Ran unasked",
        settings: "Time to answer",
        [`cards/${denied.id}`]: "Nothing ran.",
        [`cards/${card.id}`]: POST.text,
      };

      for (const [screen, landmark] of Object.entries(screens)) {
        await page.goto(`${venia.url}/#/${screen}`);
        await sees(page, landmark);
        await assertUsable(page, screen);
      }
      for (const panel of ["Allow always…", "Edit"]) {
        await press(page, panel);
        await assertUsable(page, panel);
      }
    });
  });
}

test("the app works in Spanish, from signing in to answering a card", async (t) => {
  const { office, agent, page } = await watchedScene(t, { profile: { locale: "es-ES" } });
  const { reply } = await agent.asks("office__send_email", EMAIL);

  await button(page, "Permitir una vez").waitFor();
  assert.match(await page.locator("html").getAttribute("lang"), /^es\b/);
  assert.doesNotMatch(await page.locator("body").innerText(), /\b(Allow|Deny|Wants|Inbox|asks|left)\b/);
  await press(page, "Permitir una vez");

  succeeded(await reply);
  assert.deepEqual(office.received("send_email"), [EMAIL]);
  await goTo(page, "Ajustes");
  await page.getByRole("radio", { name: "English" }).check();
  await sees(page, "Time to answer");
});

test("a card can be answered with the keyboard alone", async (t) => {
  const { agent, page } = await watchedScene(t);
  const { reply } = await agent.asks("office__send_email", EMAIL);
  const tabTo = (control) =>
    until("the focus to get there", async () => {
      await page.keyboard.press("Tab");
      return control.evaluate((it) => it === document.activeElement && it.ariaDisabled !== "true");
    });

  await tabTo(field(page, "Note or reason (optional)"));
  await page.keyboard.type("Not today");
  await tabTo(button(page, "Deny"));
  await page.keyboard.press("Enter");

  assert.match(failed(await reply), /Not today/);
});

test("a changed tool's difference is shown, and one click accepts it", async (t) => {
  const { venia, office, agent, page } = await watchedScene(t);
  office.define({ name: "list_messages", description: "list messages, newest first" });
  await venia.run("connector", "reconnect", "office");
  await agent.asks("office__list_messages");

  await page.getByRole("link", { name: "See the difference" }).click();
  await sees(page, /Removed:.*"list messages"/);
  await sees(page, /Added:.*"list messages, newest first"/);
  await press(page, "Accept all changes");
  await button(page, "Accept all changes").waitFor({ state: "detached" });

  await agent.runs("office__list_messages", { folder: "inbox" });
});

test("a connector that fails says why and keeps what was typed, and a service can then be granted", async (t) => {
  const { agent, page } = await watchedScene(t);
  const service = await Connector.start(t);
  await goTo(page, "Connectors");
  await press(page, "New connector");
  await field(page, "Name").fill("mail");

  await field(page, "Command line").fill("no-such-program --stdio");
  await press(page, "Add connector");
  await sees(page.getByRole("alert"), "no-such-program");
  assert.equal(await field(page, "Command line").inputValue(), "no-such-program --stdio");

  await page.getByRole("radio", { name: "A service" }).check();
  await field(page, "Address").fill(service.address.service.url);
  await press(page, "Add connector");
  await page.getByRole("link", { name: "Grant it to an agent" }).click();
  await page.getByRole("link", { name: "coder" }).click();
  await page.getByRole("checkbox", { name: "mail" }).check();
  await press(page, "Save");
  await sees(page, "Saved");

  await agent.runs("mail__list_messages");
  assert.equal(service.calls.length, 1);
});

test("the guide stays on a first connector that is slow to fail, with its cause and what was typed", async (t) => {
  const page = await ownerPage(t, await Venia.start(t));
  const slowToFail = "sh -c 'sleep 1; echo licence expired >&2; exit 1'";
  await field(page, "Name").fill("files");
  await field(page, "Command line").fill(slowToFail);

  await press(page, "Add connector");

  await sees(page.getByRole("alert"), "licence expired");
  assert.equal(await field(page, "Command line").inputValue(), slowToFail);
});
