import assert from "node:assert/strict";
import { test } from "node:test";
import { field, ownerPage, press, sees } from "../support/browser.js";
import { Connector } from "../support/connector.js";
import { scene } from "../support/scene.js";
import { EMAIL } from "../support/tools.js";
import { Venia } from "../support/venia.js";
import { until } from "../support/wait.js";

async function pageAt(t, venia, route) {
  const page = await ownerPage(t, venia);
  await page.goto(`${venia.url}/#/${route}`);
  return page;
}

test("a pasted block becomes a connector that can be tested and given another key", async (t) => {
  const [venia, office] = [await Venia.start(t), await Connector.start(t)];
  const page = await pageAt(t, venia, "connectors");
  const mail = { url: office.address.service.url, headers: { "X-Api-Key": "first-key-123" } };

  await page.getByRole("radio", { name: "Paste JSON" }).check();
  await field(page, "mcpServers block").fill(JSON.stringify({ mcpServers: { mail } }));
  await press(page, "Preview");
  await press(page, "Add 1 connector");
  await venia.connectorIs("mail", "ready");

  await page.goto(`${venia.url}/#/connectors/mail`);
  await press(page, "Test");
  await sees(page, "It works. Found 9 tools.");
  await press(page, "Change key");
  await page.getByLabel(/^X-Api-Key$/i).fill("second-key-456");
  await press(page, "Save and reconnect");
  await until("the new key", () => office.lastRequest.headers["x-api-key"] === "second-key-456");
});

test("a tool is allowed without asking only once its risk is accepted", async (t) => {
  const { venia, agent } = await scene(t);
  const page = await pageAt(t, venia, "connectors/office");

  await page.locator("summary", { hasText: "send_email" }).click();
  await page.getByRole("checkbox", { name: "coder" }).click();
  await agent.asksInVain("office__send_email", EMAIL);

  await press(page, "Accept the risk and allow");
  await sees(page, "Allowed without asking");
  await agent.runs("office__send_email", EMAIL);
});

test("a client is set up after its change is shown, and put back as it was", async (t) => {
  const [venia, office] = [await Venia.start(t), await Connector.start(t)];
  const file = ".cursor/mcp.json";
  await venia.writeFiles({ [file]: { mcpServers: { mail: { url: office.address.service.url } } } });
  const before = await venia.readFile(file);
  const page = await pageAt(t, venia, "clients/cursor");

  await page.getByRole("checkbox", { name: "Move its own servers into Venia" }).check();
  await page.getByText('"mail"').first().waitFor();
  assert.equal(await venia.readFile(file), before);
  await press(page, "Apply the change");
  await until("the new file", async () => (await venia.readFile(file)) !== before);
  assert.deepEqual(Object.keys(JSON.parse(await venia.readFile(file)).mcpServers), ["venia"]);

  await press(page, "Undo");
  await press(page, "Restore the settings");
  await until("the old file", async () => (await venia.readFile(file)) === before);
});
