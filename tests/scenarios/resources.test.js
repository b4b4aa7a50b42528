import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { bridge, FullConnector, noticesOf } from "../support/protocol-scene.js";
import { ERAS } from "../support/protocol-servers.js";
import { eventually } from "../support/wait.js";

const SUMMARY = { name: "office__summary", arguments: { topic: "May" } };

const read = async (client, uri) => (await client.readResource({ uri })).contents[0].text;
const prompt = async (client, params) => (await client.getPrompt(params)).messages[0].content.text;

/** Two connectors, one of each era, which list the same prompt, resource and template. */
async function twins(t, era) {
  const stage = await bridge(t, { connector: { era: "legacy" }, client: { era } });
  const wiki = await FullConnector.start(t, "wiki", { era: "modern" });
  wiki.resources.push({ name: "index", uri: "wiki://index" });
  wiki.templates.push({ name: "topic", uriTemplate: "wiki://topics/{topic}" });
  await stage.venia.addConnector("wiki", wiki);
  await stage.venia.run("grant", "coder", "wiki");
  const client = await stage.connect();

  const { resources } = await client.listResources();
  const readmes = {};
  for (const { uri } of resources.filter(({ name }) => name === "readme")) {
    readmes[(await read(client, uri)).split(":")[0]] = uri;
  }
  return { ...stage, wiki, client, resources, readmes };
}

for (const era of ERAS) {
  describe(`a ${era} client of two connectors with the same names`, () => {
    test("reaches each one's resource, and an address that is not shared stays as it is", async (t) => {
      const { client, office, resources, readmes } = await twins(t, era);

      assert.equal(new Set(resources.map(({ uri }) => uri)).size, 3);
      assert.equal(await read(client, readmes.office), "office: notes://readme");
      assert.equal(await read(client, readmes.wiki), "wiki: notes://readme");
      assert.equal(await read(client, "wiki://index"), "wiki: wiki://index");
      assert.ok(office.received("resources/read").every(({ uri }) => uri === "notes://readme"));
    });

    test("fills in and completes each one's template", async (t) => {
      const { client } = await twins(t, era);
      const { resourceTemplates } = await client.listResourceTemplates();
      const [texts, suggestions] = [[], []];

      for (const { name, uriTemplate: uri } of resourceTemplates) {
        texts.push(await read(client, uri.replace(`{${name}}`, "7")));
        const ref = { type: "ref/resource", uri };
        suggestions.push(
          ...(await client.complete({ ref, argument: { name, value: "1" } })).completion.values,
        );
      }

      assert.deepEqual(texts.sort(), [
        "office: notes://pages/7",
        "wiki: notes://pages/7",
        "wiki: wiki://topics/7",
      ]);
      assert.deepEqual(suggestions.sort(), [
        "office: notes://pages/{page} 1",
        "wiki: notes://pages/{page} 1",
        "wiki: wiki://topics/{topic} 1",
      ]);
    });

    test("gets and completes each one's prompt", async (t) => {
      const { client } = await twins(t, era);

      const names = (await client.listPrompts()).prompts.map(({ name }) => name);

      assert.deepEqual(names.sort(), ["office__summary", "wiki__summary"]);
      for (const owner of ["office", "wiki"]) {
        const ref = { type: "ref/prompt", name: `${owner}__summary` };
        const { completion } = await client.complete({ ref, argument: { name: "topic", value: "M" } });
        assert.deepEqual(completion.values, [`${owner}: summary M`]);
        assert.equal(await prompt(client, { ...SUMMARY, name: ref.name }), `${owner}: summary of May`);
      }
    });

    for (const [followed, ignored] of [
      ["office", "wiki"],
      ["wiki", "office"],
    ]) {
      test(`hears of updates to the resource of ${followed} that it follows, and not to its twin`, async (t) => {
        const stage = await twins(t, era);
        const uri = stage.readmes[followed];
        const updates = (client) => noticesOf(client, "resources/updated").map((notice) => notice.uri);
        const follow = (client, uri) =>
          era === "modern"
            ? client.listen({ resourceSubscriptions: [uri] })
            : client.subscribeResource({ uri });
        const other = await stage.connect();
        await follow(stage.client, uri);
        await follow(other, stage.readmes[ignored]);
        const update = (name, follower) =>
          eventually(async () => {
            await stage[name].notify.resourceUpdated("notes://readme");
            assert.notDeepEqual(updates(follower), [], `no update from ${name}`);
          });

        await update(ignored, other);
        assert.deepEqual(updates(stage.client), []);
        await update(followed, stage.client);

        assert.deepEqual([...new Set(updates(stage.client))], [uri]);
      });
    }

    test("shows neither of them an address that could mean either", async (t) => {
      const { client, office, wiki } = await twins(t, era);

      await assert.rejects(read(client, "notes://private"), /not found/i);

      const asked = [office, wiki].flatMap((connector) => connector.received("resources/read"));
      assert.ok(asked.every(({ uri }) => uri !== "notes://private"));
    });
  });

  describe(`the gate, for a ${era} client`, () => {
    const stage = async (t) => {
      const bridged = await bridge(t, { client: { era } });
      return { ...bridged, client: await bridged.connect() };
    };

    test("logs a resource read and a prompt as reads", async (t) => {
      const { venia, client } = await stage(t);

      await read(client, "notes://readme");
      await prompt(client, SUMMARY);

      for (const tool of ["resources/read", "prompts/get"]) {
        await venia.logged({ connector: "office", tool, effect: "read", verdict: "allow", outcome: "done" });
      }
    });

    test("refuses both under a never rule", async (t) => {
      const { venia, office, client } = await stage(t);
      await venia.api.post("/rules", { agent: "coder", connector: "office", tool: null, kind: "never" });

      await assert.rejects(read(client, "notes://readme"));
      await assert.rejects(prompt(client, SUMMARY));

      for (const tool of ["resources/read", "prompts/get"]) {
        await venia.logged({ tool, verdict: "refuse" });
        assert.deepEqual(office.received(tool), []);
      }
    });

    test("asks before a .env file is read", async (t) => {
      const { venia, office, client } = await stage(t);
      const uri = "file:///srv/app/.env";

      const denied = await venia.cardFor(() => read(client, uri));
      await venia.deny(denied.card, { reason: "those are mine" });
      await assert.rejects(denied.reply, /those are mine/);
      assert.deepEqual(office.received("resources/read"), []);
      const allowed = await venia.cardFor(() => read(client, uri));
      await venia.allow(allowed.card);

      assert.equal(await allowed.reply, `office: ${uri}`);
      assert.equal(allowed.card.calls[0].tool, "resources/read");
      assert.deepEqual(allowed.card.calls[0].arguments, { uri });
    });

    test("shows nothing of a connector that is not granted", async (t) => {
      const { venia, office, client } = await stage(t);
      await read(client, "notes://readme");

      await venia.run("revoke", "coder", "office");

      assert.deepEqual((await client.listResources()).resources, []);
      assert.deepEqual((await client.listPrompts()).prompts, []);
      await assert.rejects(read(client, "notes://readme"));
      await assert.rejects(prompt(client, SUMMARY));
      assert.equal(office.received("resources/read").length, 1);
      assert.deepEqual(office.received("prompts/get"), []);
    });
  });
}
