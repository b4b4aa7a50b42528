import assert from "node:assert/strict";
import { test } from "node:test";
import { button, field, goTo, ownerPage, press, sees, seriousBarriers } from "../support/browser.js";
import { Agent } from "../support/client.js";
import { protectedConnector } from "../support/oauth.js";
import { Provider } from "../support/provider.js";
import { Venia } from "../support/venia.js";

/** Presses a button that opens the provider's page, approves there, and waits to be back in the app. */
async function approve(page, label) {
  const [tab] = await Promise.all([page.context().waitForEvent("page"), press(page, label)]);
  await field(tab, "Account").fill("work");
  await button(tab, "Approve").click();
  await button(tab, "Sign out").waitFor();
  await tab.close();
}

test("the app's buttons sign in to a service, sign out, allow more and remove it", async (t) => {
  // To a browser that is another site, as a real provider is.
  const provider = await Provider.start(t, { hostname: "localhost" });
  const office = await protectedConnector(t, provider, { needs: { read_file: "mail.send" } });
  const venia = await Venia.start(t);
  const agent = await Agent.overHttp(t, venia, await venia.addAgent("coder", []));
  const page = await ownerPage(t, venia);

  await goTo(page, "Connectors");
  await page.getByRole("radio", { name: "A service" }).check();
  await field(page, "Name").fill("office");
  await field(page, "Address").fill(office.address.service.url);
  await press(page, "Add connector");
  await sees(page, "Sign in to office to use it");
  assert.deepEqual(await seriousBarriers(page), []);

  await approve(page, "Sign in");
  await sees(page, "Access renews by itself");
  await venia.run("grant", "coder", "office");
  assert.equal(await agent.runs("office__list_messages"), "mail of work");

  await press(page, "Sign out");
  await sees(page, "The service has revoked the access");
  assert.deepEqual(await provider.validTokens(), []);

  await approve(page, "Sign in");
  await agent.call("office__read_file");
  await approve(page, "Allow more access");
  await agent.runs("office__read_file");

  await press(page, "Remove");
  await press(page.getByRole("dialog"), "Remove");
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  assert.deepEqual([await provider.validTokens(), await venia.connectorNames()], [[], []]);
});
