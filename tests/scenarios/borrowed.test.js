import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Agent, succeeded, UNKNOWN_TOOL } from "../support/client.js";
import { Connector } from "../support/connector.js";
import { HOSTS } from "../support/hosts.js";
import { protectedConnector } from "../support/oauth.js";
import { withLoopbackOnly } from "../support/offline.js";
import { descendants, isAlive } from "../support/processes.js";
import { Provider } from "../support/provider.js";
import { scriptedModel } from "../support/scripted-model.js";
import { assertNowhere, newKey } from "../support/secrets.js";
import { EMAIL, POST } from "../support/tools.js";
import { Venia } from "../support/venia.js";
import { eventually } from "../support/wait.js";

const offline = withLoopbackOnly();

/** A real program with `servers(home)` in its settings, and a Venia that has not run yet. */
async function lender(t, Host, servers) {
  const [venia, model] = [await Venia.install(t), await scriptedModel(t)];
  const host = new Host(t, venia, model);
  await host.configure(servers(venia.home));
  const found = async () => (await venia.api.get("/hosts")).find((it) => it.host === host.id);

  async function start() {
    await venia.start(t, { env: { ...host.lendingEnv, TMPDIR: venia.home } });
    await eventually(async () => {
      const { checking, connectors, error } = await found();
      assert.ok(!checking && connectors.length > 0 && connectors.every((it) => it.connector), error);
    });
  }
  return { venia, model, host, start, found };
}

for (const [name, Host] of Object.entries(HOSTS)) {
  describe(`borrowed from ${name}`, offline, () => {
    test("a connector needs no second sign-in, passes the gate, and leaves its secrets there", async (t) => {
      // Where it is offered, Codex renews with offline_access without having asked for it, and is refused.
      const provider = await Provider.start(t, { offline: false });
      const office = await protectedConnector(t, provider);
      const key = newKey();
      const servers = () => ({ office: { ...office.address.service, headers: { "X-Api-Key": key } } });
      const { venia, model, host, start } = await lender(t, Host, servers);
      await host.signIn("office", "work");
      await start();
      await venia.connectorIs("office", "ready");
      const agent = await Agent.overHttp(t, venia, await venia.addAgent("coder", ["office"]));

      const { tools } = await agent.client.listTools();
      const schema = tools.find((it) => it.name === "office__send_email").inputSchema;
      assert.deepEqual(Object.keys(schema.properties).sort(), Object.keys(EMAIL).sort());
      assert.equal(await agent.runs("office__list_messages"), "mail of work");
      const denied = await agent.asksInVain("office__post_message", POST);
      assert.deepEqual(denied.calls[0].goes_to, { kind: "borrowed", address: name });
      const { card, reply } = await agent.asks("office__send_email", EMAIL);
      await provider.expireAccessTokens();
      await venia.allow(card);
      succeeded(await reply);

      assert.deepEqual(office.calls.slice(1), [{ name: "send_email", arguments: EMAIL }]);
      assert.equal(office.lastRequest.headers["x-api-key"], key);
      assert.equal(provider.consents.length, 1);
      assert.deepEqual(
        model.asked.filter((it) => !it.startsWith("no-such-model")),
        [],
      );
      const printed = [await venia.run("borrow"), await venia.run("connector", "show", "office")];
      await assertNowhere(venia, { key, ...provider.secrets }, { printed, tools });

      const programs = descendants(venia.server.child.pid);
      assert.notDeepEqual(programs, []);
      await venia.server.kill();
      await eventually(() => assert.deepEqual(programs.filter(isAlive), []));
    });

    test("nothing is offered that is a project's, is disabled there, or is Venia itself", async (t) => {
      const office = await Connector.start(t);
      const { service } = office.address;
      const { venia, start } = await lender(t, Host, (home) => ({
        office: { ...service, disabledTools: ["read_file"] },
        off: { ...service, disabled: true },
        shop: { ...service, project: join(home, "shop") },
        venia: service,
      }));

      await start();

      assert.deepEqual(await venia.connectorNames(), ["office"]);
      await venia.connectorIs("office", "ready");
      const agent = await Agent.overHttp(t, venia, await venia.addAgent("coder", ["office"]));
      assert.ok(!(await agent.toolNames()).includes("office__read_file"));
      await assert.rejects(agent.call("office__read_file"), UNKNOWN_TOOL);
      await agent.runs("office__list_messages");
      assert.deepEqual(office.received("read_file"), []);
    });

    test("one that is not signed in there says how to mend it, and Check again finds it mended", async (t) => {
      const office = await protectedConnector(t, await Provider.start(t));
      const { venia, host, start, found } = await lender(t, Host, () => ({ office: office.address.service }));
      await start();

      assert.equal((await found()).connectors[0].state, "needs_sign_in");
      const { failure } = await venia.connectorIs("office", "failed");
      assert.equal(failure.code, "host_sign_in");
      assert.match(failure.detail, /mcp/);

      await host.signIn("office", "work");
      await venia.run("borrow", "--check");

      await venia.connectorIs("office", "ready");
      const agent = await Agent.overHttp(t, venia, await venia.addAgent("coder", ["office"]));
      assert.equal(await agent.runs("office__list_messages"), "mail of work");
    });

    test("new connectors are announced once, and nothing switches itself on", async (t) => {
      const office = await Connector.start(t);
      const { service } = office.address;
      const { venia, host, start } = await lender(t, Host, () => ({ first: service }));
      await start();
      await venia.api.post("/notices/dismiss", { agent: null });
      const coder = await Agent.overHttp(t, venia, await venia.addAgent("coder", ["first"]));
      const writer = await Agent.overHttp(t, venia, await venia.addAgent("writer", []));
      const notices = () => venia.api.get("/notices");
      const connectors = ["calendar", "mail"];

      await host.configure({ first: service, calendar: service, mail: service });
      await venia.api.post("/hosts/check");

      assert.deepEqual(
        await notices(),
        [null, "coder", "writer"].map((agent) => ({ agent, connectors })),
      );
      await assert.rejects(coder.call("mail__list_messages"), UNKNOWN_TOOL);

      await venia.run("grant", "coder", "mail");
      await venia.api.post("/notices/dismiss", { agent: "writer" });
      await venia.api.post("/notices/dismiss", { agent: null });
      await eventually(() => coder.runs("mail__list_messages"));
      assert.deepEqual(await writer.toolNames(), []);

      await venia.run("connector", "remove", "first");
      await venia.restart();
      await venia.api.post("/hosts/check");
      assert.deepEqual(await notices(), [{ agent: "coder", connectors: ["calendar"] }]);
      assert.deepEqual(await venia.connectorNames(), connectors);
    });

    test("one that is disabled there later is no longer called", async (t) => {
      const office = await Connector.start(t);
      const { service } = office.address;
      const { venia, host, start } = await lender(t, Host, () => ({ office: service }));
      await start();
      await venia.connectorIs("office", "ready");
      const agent = await Agent.overHttp(t, venia, await venia.addAgent("coder", ["office"]));

      await host.configure({ office: { ...service, disabled: true } });
      await venia.api.post("/hosts/check");

      await assert.rejects(agent.runs("office__list_messages"), /switched off|not-granted/);
      assert.deepEqual(office.calls, []);
    });
  });
}
