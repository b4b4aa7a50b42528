import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { button, cardWith, field, goTo, ownerPage, press, sees, visit } from "../support/browser.js";
import { defer, temporaryFolder } from "../support/cleanup.js";
import { Agent, failed, succeeded } from "../support/client.js";
import { filesystemServer } from "../support/connector.js";
import { freshDatabase, NEEDS_POSTGRES, query } from "../support/postgres.js";
import { isAlive } from "../support/processes.js";
import { ANY_PORT, PASSPHRASE, Venia } from "../support/venia.js";
import { inBackground, until } from "../support/wait.js";

const SHOPPING = "Lemons, rice and añejo rum";
const PLAN = "Cook on Sunday.";

async function project(t) {
  const folder = await temporaryFolder(t);
  const [existing, planned] = [join(folder, "shopping.txt"), join(folder, "plan.txt")];
  await writeFile(existing, SHOPPING);
  return { existing, planned, ...filesystemServer(folder).address.program };
}

async function mainJob(t, venia, connect) {
  const { existing, planned, command, args } = await project(t);
  await venia.run("add", "files", "--", command, ...args);
  await venia.run("agent", "add", "coder");
  await venia.run("grant", "coder", "files");
  const agent = await connect();
  const page = await ownerPage(t, venia);

  assert.equal(await agent.runs("files__read_text_file", { path: existing }), SHOPPING);

  const reply = inBackground(agent.call("files__write_file", { path: planned, content: PLAN }));
  const card = cardWith(page, "write file with files");
  await sees(card, planned);
  await sees(card, PLAN);
  await agent.runs("files__read_text_file", { path: existing });
  assert.ok(!existsSync(planned), "the file was written before the click");

  await press(card, "Allow once");

  succeeded(await reply);
  assert.equal(await readFile(planned, "utf8"), PLAN);
  await sees(card, "It ran once.");
}

describe("with nothing mocked but the person, a file appears only after Allow is pressed", () => {
  const overHttp = async (t, venia) => Agent.overHttp(t, venia, (await venia.run("token", "coder")).trim());

  test("for a client on HTTP", async (t) => {
    const venia = await Venia.start(t);
    await mainJob(t, venia, () => overHttp(t, venia));
  });

  test("for a client on stdio", async (t) => {
    const venia = await Venia.start(t);
    await mainJob(t, venia, () => Agent.overStdio(t, venia, "coder"));
  });

  test("with everything kept in PostgreSQL", NEEDS_POSTGRES, async (t) => {
    const database = await freshDatabase(t);
    const venia = await Venia.start(t, { database });
    await mainJob(t, venia, () => overHttp(t, venia));

    await venia.restart("SIGTERM");

    await venia.logged({ tool: "write_file", card_state: "allowed", outcome: "done" });
    assert.equal(await query(database, "SELECT name FROM agents"), "coder");
  });
});

test("a newcomer gets from one command to a read and a denied write, all in the browser", async (t) => {
  const { existing, planned, command, args } = await project(t);
  const venia = await Venia.install(t);
  const asNewcomer = (...words) => venia.attempt(words, { env: venia.shellEnv });
  defer(t, () => asNewcomer("stop"));
  const { stdout } = await asNewcomer("--no-open", "--listen", ANY_PORT);
  const [link] = stdout.match(/http:\/\/127\.0\.0\.1:\d+\/#\/setup\/\S+/);
  const { pid } = await venia.locate();

  const page = await visit(t, link);
  await field(page, "Passphrase").fill(PASSPHRASE);
  await field(page, "Type it again").fill(PASSPHRASE);
  await press(page, "Get started");
  await sees(page, "Welcome to Venia");

  const latecomer = await visit(t, link);
  await button(latecomer, "Sign in").waitFor();
  assert.equal(await button(latecomer, "Get started").count(), 0);

  await field(page, "Name").fill("files");
  await field(page, "Command line").fill([command, ...args].map((word) => `"${word}"`).join(" "));
  await press(page, "Add connector");
  await button(page, "Add agent").waitFor();
  await field(page, "Name").fill("coder");
  await page.getByRole("checkbox", { name: "files" }).check();
  await press(page, "Add agent");
  const token = await page
    .getByRole("figure")
    .filter({ hasText: "The token alone" })
    .locator("pre")
    .innerText();
  await press(page, "I’ve copied it");

  const agent = await Agent.overHttp(t, venia, token);
  assert.equal(await agent.runs("files__read_text_file", { path: existing }), SHOPPING);
  const reply = inBackground(agent.call("files__write_file", { path: planned, content: PLAN }));
  await field(page, "Note or reason (optional)").fill("We are away on Sunday");
  await press(page, "Deny");

  assert.match(failed(await reply), /We are away on Sunday/);
  assert.ok(!existsSync(planned));
  await goTo(page, "Activity");
  await sees(page, "Ran unasked");
  await sees(page, "Denied by you");

  assert.equal((await asNewcomer("stop")).status, 0);
  await until("the server to end", () => !isAlive(pid));
});
