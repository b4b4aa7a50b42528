import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTS } from "../support/hosts.js";
import { withLoopbackOnly } from "../support/offline.js";
import { scene } from "../support/scene.js";
import { scriptedModel } from "../support/scripted-model.js";
import { EMAIL, POST, textResult } from "../support/tools.js";

const offline = withLoopbackOnly();

for (const [name, { start, clientName }] of Object.entries(HOSTS)) {
  test(`${name} reads at once, waits for each card, and tells its model the answers`, offline, async (t) => {
    const { venia, office, token } = await scene(t);
    office.handlers.list_messages = () => textResult("two unread");
    office.handlers.send_email = () => textResult("sent as number 12");
    const model = await scriptedModel(t, [
      { name: "office__list_messages", args: {} },
      { name: "office__send_email", args: EMAIL },
      { name: "office__post_message", args: POST },
    ]);
    const host = await start(t, { modelUrl: model.url, mcpUrl: `${venia.url}/mcp`, token });
    const nextCard = () => venia.nextCard(host.finished);

    const email = await nextCard();
    assert.deepEqual([email.client, email.calls[0].arguments], [clientName, EMAIL]);
    assert.deepEqual(office.calls, [{ name: "list_messages", arguments: {} }]);
    await venia.allow(email);
    await venia.deny(await nextCard(), { reason: "the e-mail is enough" });

    assert.equal((await host.finished).status, 0, host.stderr);
    assert.match(model.heard.join("\n"), /two unread.*\n.*sent as number 12.*\n.*the e-mail is enough/);
    assert.deepEqual(office.calls.slice(1), [{ name: "send_email", arguments: EMAIL }]);
  });
}
