import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { defer } from "./cleanup.js";
import { scene } from "./scene.js";
import { PASSPHRASE } from "./venia.js";
import { PATIENCE_MS, until } from "./wait.js";

let launched;
after(async () => (await launched)?.close());

function launch() {
  const onPath = process.env.PATH.split(delimiter)
    .flatMap((folder) => [join(folder, "chromium"), join(folder, "chromium-browser")])
    .find(existsSync);
  const executablePath = process.env.VENIA_TEST_CHROMIUM || onPath;
  assert.ok(executablePath, "put chromium on PATH, or name it in VENIA_TEST_CHROMIUM");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  });
}

/** A page in a fresh profile. An uncaught error or a breach of the content policy fails the test. */
export async function visit(t, url, profile) {
  launched ??= launch();
  const context = await (await launched).newContext({ locale: "en-US", reducedMotion: "reduce", ...profile });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error().stack));
  context.on("console", (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
  defer(t, async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

export async function signIn(page, passphrase = PASSPHRASE) {
  await page.locator("input[type=password]").fill(passphrase);
  await page.keyboard.press("Enter");
}

/** The owner's browser, signed in and on the inbox. */
export async function ownerPage(t, venia, profile) {
  await venia.choosePassphrase();
  const page = await visit(t, venia.url, profile);
  await signIn(page);
  await page.getByRole("heading", { level: 1 }).and(page.locator("nav ~ main *")).waitFor();
  return page;
}

/** The usual scene, with the owner watching the inbox. */
export async function watchedScene(t, { profile, ...options } = {}) {
  const stage = await scene(t, options);
  return { ...stage, page: await ownerPage(t, stage.venia, profile) };
}

export const cardWith = (page, hasText) => page.getByRole("article").filter({ hasText });

export const button = (within, name) => within.getByRole("button", { name, exact: true });

export const field = (within, name) => within.getByLabel(name, { exact: true });

export const sees = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();

export const goTo = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();

/** Clicks a button. A card ignores clicks just after it has moved, and a person would then click again. */
export function press(within, name) {
  const target = button(within, name);
  return until(`"${name}" to take a click`, async () => {
    const click = await target.evaluateHandle((element) => {
      const seen = {};
      const note = () => (seen.taken = element.ariaDisabled !== "true");
      element.addEventListener("click", note, { capture: true, once: true });
      return seen;
    });
    await target.click();
    return click.evaluate(({ taken }) => taken);
  });
}

/** What axe-core rates as serious or critical on the page, once its cards have come to rest. */
export async function seriousBarriers(page) {
  const atRest = () =>
    !document.querySelector("article [aria-disabled=true]") && document.getAnimations().length === 0;
  await until("the page to come to rest", () => page.evaluate(atRest));
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
