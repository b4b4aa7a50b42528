import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { defer } from "../support/cleanup.js";
import { Agent, succeeded } from "../support/client.js";
import { fastMcp } from "../support/fastmcp.js";
import { Api, bearer, send, serve } from "../support/http.js";
import { beginSignIn, consent, lockedScene, signedInScene, signInTo } from "../support/oauth.js";
import { Process } from "../support/processes.js";
import { assertNowhere, newKey } from "../support/secrets.js";
import { POST } from "../support/tools.js";
import { ANY_PORT, BINARY, Venia } from "../support/venia.js";
import { eventually, until } from "../support/wait.js";

/** A client as its maker registers it. On loopback a native client may come back to any port. */
const client = (more) => ({
  application_type: "native",
  redirect_uris: ["http://127.0.0.1/api/oauth/callback"],
  grant_types: ["authorization_code", "refresh_token"],
  token_endpoint_auth_method: "none",
  ...more,
});

describe("a service that wants a sign-in", () => {
  for (const [found, hints] of Object.entries({ "its refusal": true, "the well-known address": false })) {
    test(`is kept until then, and its provider is found through ${found}`, async (t) => {
      const { venia, provider, office, agent } = await lockedScene(t, { hints });
      const before = await venia.connector("office");
      assert.deepEqual([before.failure.code, before.sign_in.signed_in], ["sign_in", false]);
      assert.deepEqual(await agent.toolNames(), []);
      const changes = agent.listChanges;

      const { sign_in } = await signInTo(venia, "office");

      assert.deepEqual([sign_in.signed_in, sign_in.issuer], [true, provider.url]);
      const [{ code_challenge_method, resource }] = provider.consents;
      assert.deepEqual([code_challenge_method, resource], ["S256", office.address.service.url]);
      await until("the agent to hear of its tools", () => agent.listChanges > changes);
      assert.equal(await agent.runs("office__list_messages"), "mail of work");
    });
  }

  test("says so when the person refuses, and a second try works", async (t) => {
    const { venia } = await lockedScene(t);

    await send(await consent(await beginSignIn(venia, "office"), ""));

    const { sign_in } = await venia.connector("office");
    assert.equal(sign_in.signed_in, false);
    assert.match(sign_in.error, /access_denied/);
    assert.equal((await signInTo(venia, "office")).sign_in.error, null);
  });

  test("built on FastMCP is signed in to, renewed, and revoked by Sign out and by Remove", async (t) => {
    const [notes, venia] = await Promise.all([fastMcp(t), Venia.start(t)]);
    await venia.run("add", "notes", notes.address.service.url);
    await signInTo(venia, "notes");
    const agent = await Agent.overHttp(t, venia, await venia.addAgent("coder", ["notes"]));
    const first = await notes.validTokens();

    const { card, reply } = await agent.asks("notes__save_note", { text: "buy tea" });
    await notes.expireAccessTokens();
    await venia.allow(card);
    succeeded(await reply);

    assert.equal(await agent.runs("notes__list_notes"), "buy tea");
    const renewed = await notes.validTokens();
    assert.equal(new Set([...first, ...renewed]).size, 4);
    await assertNowhere(venia, { ...[...first, ...renewed] });

    assert.deepEqual(await venia.api.delete("/connectors/notes/sign-in"), { revocation: "revoked" });
    assert.deepEqual(await notes.validTokens(), []);

    await signInTo(venia, "notes");
    await venia.run("connector", "remove", "notes");
    await eventually(async () => assert.deepEqual(await notes.validTokens(), []));
  });
});

describe("Venia is known to the provider", () => {
  test("by registering itself, once", async (t) => {
    const { venia, provider } = await signedInScene(t);

    await venia.restart();
    const { sign_in } = await signInTo(venia, "office");

    const registered = provider.registrations.map((it) => [it.client_name, it.redirect_uris]);
    assert.deepEqual(registered, [["Venia", [sign_in.callback_url]]]);
  });

  test("by a client ID and secret, which it asks for where it cannot register", async (t) => {
    const given = { client_id: "made-by-hand", client_secret: newKey() };
    const clients = [client({ ...given, token_endpoint_auth_method: "client_secret_post" })];
    const { venia, provider, agent } = await lockedScene(t, { provider: { clients, registration: false } });
    await assert.rejects(beginSignIn(venia, "office"), { code: "needs_client_id" });

    await venia.run(
      "connector",
      "set",
      "office",
      "--client-id",
      given.client_id,
      "--client-secret",
      given.client_secret,
    );
    await signInTo(venia, "office");
    await provider.expireAccessTokens();

    assert.equal(await agent.runs("office__list_messages"), "mail of work");
    await assertNowhere(venia, { "client secret": given.client_secret });
  });

  test("by the address of a metadata document", async (t) => {
    const client_id = "https://client.example.com/venia.json";
    const documents = { [client_id]: client({ client_id, client_name: "Venia" }) };
    const { provider, agent } = await signedInScene(t, { provider: { documents }, client: { client_id } });

    assert.equal(await agent.runs("office__list_messages"), "mail of work");
    assert.equal(provider.consents[0].client_id, client_id);
    assert.deepEqual(provider.registrations, []);
  });
});

describe("the way back from the provider", () => {
  test("is the address that was shown and registered, even if the app is open on localhost", async (t) => {
    const { venia, provider } = await lockedScene(t);
    const host = `localhost:${new URL(venia.url).port}`;
    const app = new Api(venia.url, { ...bearer(venia.ownerToken), host, origin: `http://${host}` });

    const { url } = await app.post("/connectors/office/sign-in");
    await send(await consent(url, "work"));

    await venia.connectorIs("office", "ready");
    const shown = (await app.get("/connectors/office")).sign_in.callback_url;
    assert.deepEqual(provider.registrations[0].redirect_uris, [shown]);
    assert.equal(provider.consents[0].redirect_uri, shown);
  });

  test("is registered anew when Venia starts on another port, and the old sign-in lasts", async (t) => {
    const { venia, provider, connect } = await signedInScene(t);

    await venia.restart("SIGTERM", ANY_PORT);
    await provider.expireAccessTokens();
    await (await connect()).runs("office__list_messages");
    await signInTo(venia, "office");

    const callback = `${venia.url}/api/oauth/callback`;
    assert.deepEqual(provider.registrations.at(-1).redirect_uris, [callback]);
    assert.equal(provider.consents.at(-1).redirect_uri, callback);
  });

  test("is never moved in silence: a busy port is named at once", async (t) => {
    const { host } = new URL((await serve(t, (_, response) => response.writeHead(404).end())).url);
    const venia = await Venia.install(t);

    const { status, stderr } = await venia.attempt(["--no-open", "--listen", host]);

    assert.equal(status, 1);
    assert.ok(stderr.includes(host), stderr);
  });

  test("can be pasted from a browser elsewhere, once and only whole", async (t) => {
    const { venia, agent } = await lockedScene(t);
    const address = await consent(await beginSignIn(venia, "office"), "work");
    const paste = (text) => venia.api.post("/connectors/office/sign-in/finish", { address: text });

    await assert.rejects(paste(address.split("?")[0]), { code: "sign_in_failed" });
    await assert.rejects(paste(address.replace("state=", "state=x")), { code: "sign_in_failed" });
    assert.equal((await paste(address)).sign_in.signed_in, true);
    await assert.rejects(paste(address), { code: "sign_in_failed" });

    assert.equal(await agent.runs("office__list_messages"), "mail of work");
  });

  const endings = {
    "the browser comes back": (_, address) => send(address),
    "its address is pasted": (command, address) => command.child.stdin.write(`${address}\n`),
  };
  for (const [ending, end] of Object.entries(endings)) {
    test(`ends \`venia connector sign-in\` when ${ending}`, async (t) => {
      const { venia, agent } = await lockedScene(t);
      const args = ["connector", "sign-in", "office", "--no-open", "--json"];
      const command = new Process(BINARY, args, { env: venia.ownerEnv });
      defer(t, () => command.kill());

      await end(command, await consent(JSON.parse(await command.firstLine()).url, "work"));

      await until("the command to end", () => command.child.exitCode !== null);
      assert.equal(command.child.exitCode, 0, command.stderr);
      assert.equal(await agent.runs("office__list_messages"), "mail of work");
    });
  }
});

test("two accounts at one address have their own tokens and rules, and the card names which", async (t) => {
  const { venia, provider, office, agent } = await signedInScene(t);
  await venia.addConnector("home", office);
  assert.equal((await venia.connector("home")).sign_in.signed_in, false);
  await signInTo(venia, "home", "family");
  await venia.run("grant", "coder", "home");
  await venia.run("rule", "add", "coder", "office", "post_message", "--when", "channel=#dev");

  await provider.expireAccessTokens();
  const mail = await Promise.all(["office", "home"].map((name) => agent.runs(`${name}__list_messages`)));
  assert.deepEqual(mail, ["mail of work", "mail of family"]);

  await agent.runs("office__post_message", POST);
  assert.equal((await agent.asksInVain("home__post_message", POST)).calls[0].connector, "home");
  assert.equal(office.received("post_message").length, 1);

  await venia.run("connector", "sign-out", "office");
  assert.equal(await agent.runs("home__list_messages"), "mail of family");
});
