import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Agent, failed, succeeded } from "../support/client.js";
import { signedInScene, signInTo } from "../support/oauth.js";
import { assertNowhere } from "../support/secrets.js";
import { EMAIL, textResult } from "../support/tools.js";
import { eventually } from "../support/wait.js";

const READ = "office__list_messages";

const scopesAsked = (provider) => provider.consents.map(({ scope }) => scope.split(" ").sort());

const noTokenLeft = (provider) => eventually(async () => assert.deepEqual(await provider.validTokens(), []));

describe("access", () => {
  test("is renewed once for five calls from two programs that meet an expired token", async (t) => {
    const { venia, provider, agent } = await signedInScene(t);
    const other = await Agent.overStdio(t, venia, "coder");

    await provider.expireAccessTokens();
    const mail = await Promise.all([agent, agent, agent, other, other].map((it) => it.runs(READ)));

    assert.deepEqual(mail, Array(5).fill("mail of work"));
    assert.equal(provider.renewals, 1);
  });

  test("is renewed when its time is up, without an expired token being sent", async (t) => {
    const seconds = 4;
    const { provider, office, agent } = await signedInScene(t, { provider: { seconds } });
    await pause(seconds * 1000);
    const statuses = new Set();
    const guard = office.intercept;
    office.intercept = (request, response, body) =>
      guard(request, response, body).finally(() => statuses.add(response.statusCode));

    await agent.runs(READ);

    assert.ok(provider.renewals >= 1);
    assert.ok(!statuses.has(401));
  });

  test("outlives a crash just after a renewal", async (t) => {
    const { venia, provider, agent, connect } = await signedInScene(t);
    await provider.expireAccessTokens();
    await agent.runs(READ);

    await venia.restart();
    await provider.expireAccessTokens();

    assert.equal(await (await connect()).runs(READ), "mail of work");
    assert.deepEqual([provider.renewals, provider.consents.length], [2, 1]);
  });

  test("that expires while a card is open is renewed, and the call arrives once", async (t) => {
    const { venia, provider, office, agent } = await signedInScene(t);
    const { card, reply } = await agent.asks("office__send_email", EMAIL);

    await provider.expireAccessTokens();
    await venia.allow(card);

    succeeded(await reply);
    assert.deepEqual(office.received("send_email"), [EMAIL]);
  });

  test("is not lost when the provider is down for a moment", async (t) => {
    const { venia, provider, agent } = await signedInScene(t);
    await provider.expireAccessTokens();

    provider.down.add("/token");
    assert.match(failed(await agent.call(READ)), /503/);
    assert.equal((await venia.connector("office")).sign_in.signed_in, true);
    provider.down.clear();

    assert.equal(await eventually(() => agent.runs(READ)), "mail of work");
    assert.equal(provider.consents.length, 1);
  });

  test("that cannot be renewed asks for a new sign-in", async (t) => {
    const { venia, provider, agent } = await signedInScene(t);

    await provider.expire("AccessToken", "RefreshToken");

    assert.match(failed(await agent.call(READ)), /sign.in/i);
    assert.equal((await venia.connectorIs("office", "failed")).failure.code, "sign_in");
    await signInTo(venia, "office");
    await agent.runs(READ);
  });

  test("tokens show nowhere, even when the service echoes one to the model", async (t) => {
    const { venia, provider, office, agent } = await signedInScene(t);
    office.handlers.list_messages = (_, { authInfo }) => textResult(`hello ${authInfo.token}`);

    const first = await agent.runs(READ);
    await provider.expireAccessTokens();
    const renewed = await agent.runs(READ);

    assert.equal(provider.issued.length, 4);
    await assertNowhere(venia, provider.secrets, { first, renewed });
  });
});

describe("the scopes asked for", () => {
  test("leave out offline_access where the provider does not offer it", async (t) => {
    const { provider, agent } = await signedInScene(t, { provider: { offline: false } });

    await agent.runs(READ);

    assert.deepEqual(scopesAsked(provider), [["mail.read"]]);
  });

  test("grow by what one tool needs, in one more consent, while the other tools go on", async (t) => {
    const { venia, provider, office, agent } = await signedInScene(t, { needs: { send_email: "mail.send" } });
    const sendEmail = async () => {
      const { card, reply } = await agent.asks("office__send_email", EMAIL);
      await venia.allow(card);
      return reply;
    };

    assert.match(failed(await sendEmail()), /more access/i);
    assert.equal((await venia.connector("office")).sign_in.wants_more, true);
    await agent.runs(READ);
    assert.equal((await signInTo(venia, "office")).sign_in.wants_more, false);
    assert.deepEqual(office.received("send_email"), []);
    succeeded(await sendEmail());

    assert.deepEqual(scopesAsked(provider), [
      ["mail.read", "offline_access"],
      ["mail.read", "mail.send", "offline_access"],
    ]);
    assert.deepEqual(office.received("send_email"), [EMAIL]);
  });

  test("are not asked for again when the service still refuses", async (t) => {
    const { venia, provider, office, agent } = await signedInScene(t);
    const guard = office.intercept;
    let refusals = 0;
    office.intercept = (request, response, body) => {
      if (!body.includes("read_file")) return guard(request, response, body);
      refusals++;
      const challenge = 'Bearer error="insufficient_scope", scope="mail.send"';
      return response.writeHead(403, { "www-authenticate": challenge }).end();
    };
    failed(await agent.call("office__read_file"));
    await signInTo(venia, "office");

    assert.match(failed(await agent.call("office__read_file")), /still refuses.*mail\.send/);

    assert.equal((await venia.connector("office")).sign_in.wants_more, false);
    assert.deepEqual([refusals, provider.renewals], [2, 0]);
  });
});

describe("leaving", () => {
  test("by Sign out revokes every token, and no call reaches the service, even after a restart", async (t) => {
    const { venia, provider, office, agent } = await signedInScene(t);
    assert.equal((await provider.validTokens()).length, 2);

    assert.deepEqual(await venia.api.delete("/connectors/office/sign-in"), { revocation: "revoked" });

    await noTokenLeft(provider);
    assert.match(failed(await agent.call(READ)), /sign.in/i);
    await venia.restart();
    assert.equal((await venia.connectorIs("office", "failed")).failure.code, "sign_in");
    assert.deepEqual(office.calls, []);
  });

  test("by Sign out also revokes the tokens of an earlier sign-in", async (t) => {
    const { venia, provider, agent } = await signedInScene(t, { needs: { read_file: "mail.send" } });
    failed(await agent.call("office__read_file"));
    await signInTo(venia, "office");
    await venia.restart();

    await venia.run("connector", "sign-out", "office");

    assert.equal(provider.issued.length, 4);
    await noTokenLeft(provider);
  });

  test("by Remove revokes every token, and a new connector of that name inherits nothing", async (t) => {
    const { venia, provider, office } = await signedInScene(t);

    await venia.run("connector", "remove", "office");

    await noTokenLeft(provider);
    assert.equal((await venia.addConnector("office", office)).sign_in.signed_in, false);
  });

  for (const [revocation, supported] of Object.entries({ not_supported: false, failed: true })) {
    test(`forgets the tokens, and says so, when their revocation is ${revocation}`, async (t) => {
      const { venia, provider, office, agent } = await signedInScene(t, {
        provider: { revocation: supported },
      });
      provider.down.add("/token/revocation");

      assert.deepEqual(await venia.api.delete("/connectors/office/sign-in"), { revocation });

      failed(await agent.call(READ));
      assert.deepEqual(office.calls, []);
    });
  }
});
