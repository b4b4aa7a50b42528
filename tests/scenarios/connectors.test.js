import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent, failed, succeeded } from "../support/client.js";
import { Connector, TRANSPORTS } from "../support/connector.js";
import { serve } from "../support/http.js";
import { rawConnector } from "../support/raw-connector.js";
import { scene } from "../support/scene.js";
import { behindScript } from "../support/stdio.js";
import { EMAIL, POST, READ_ONLY, textResult, tool } from "../support/tools.js";
import { Venia } from "../support/venia.js";
import { eventually, until } from "../support/wait.js";

const NEVER = new Promise(() => {});
const FLOOD_STDERR = "yes 'chatter on standard error' | head -c 262144 >&2";

describe("a connector", () => {
  for (const transport of TRANSPORTS) {
    test(`on ${transport} serves a read at once and a change once it is allowed`, async (t) => {
      const { venia, office, agent } = await scene(t, { transport });
      office.handlers.list_messages = ({ folder }) => textResult(`nothing in ${folder}`);

      assert.equal(await agent.runs("office__list_messages", { folder: "año" }), "nothing in año");
      const { card, reply } = await agent.asks("office__send_email", EMAIL);
      assert.deepEqual(office.received("send_email"), []);
      await venia.allow(card);

      succeeded(await reply);
      assert.deepEqual(office.received("send_email"), [EMAIL]);
    });
  }

  test("that pages its tool list has every page offered", async (t) => {
    const tools = Array.from({ length: 25 }, (_, n) => tool(`list_shelf_${n}`, [], READ_ONLY));
    const { agent } = await scene(t, { tools, pageSize: 10 });

    assert.equal(new Set(await agent.toolNames()).size, 25);
    await agent.runs("office__list_shelf_24");
  });

  test("with a definition that cannot be judged has that tool left out, and the log says why", async (t) => {
    const unreadable = '{"name":"get_notes","inputSchema":{"type":"object","default":1E400}}';
    const list = `{"tools":[${unreadable},${JSON.stringify(tool("post_message"))}]}`;
    const connector = await rawConnector(t, { results: { "tools/list": list } });
    const { venia, agent } = await scene(t, { connector });

    assert.deepEqual(await agent.toolNames(), ["office__post_message"]);
    await eventually(() => assert.match(venia.output, /out of range/));
  });

  test("that reports an error has it relayed, and logged as a failure", async (t) => {
    const { venia, office, agent } = await scene(t);
    office.handlers.list_messages = () => ({ ...textResult("no such folder"), isError: true });
    office.handlers.read_file = () => {
      throw Object.assign(new Error("the disk is on fire"), { code: 4711 });
    };

    assert.equal(failed(await agent.call("office__list_messages")), "no such folder");
    await assert.rejects(agent.call("office__read_file"), { code: 4711, message: /the disk is on fire/ });

    await venia.logged({ tool: "list_messages", outcome: "failed" });
    await venia.logged({ tool: "read_file", outcome: "failed" });
  });

  test("that restarts and forgets its session is greeted again, once for all callers", async (t) => {
    const { office, agent } = await scene(t);
    await agent.runs("office__list_messages");

    office.forgetSessions();
    await Promise.all(Array.from({ length: 5 }, () => agent.runs("office__list_messages")));

    assert.equal(office.calls.length, 6);
    assert.equal(office.handshakes, 2);
  });

  test("that forgot its session while a card was open still gets the call exactly once", async (t) => {
    const { venia, office, agent } = await scene(t);
    const { card, reply } = await agent.asks("office__send_email", EMAIL);

    office.forgetSessions();
    await venia.allow(card);

    succeeded(await reply);
    assert.deepEqual(office.received("send_email"), [EMAIL]);
  });
});

describe("a reply over the size limit", () => {
  for (const transport of ["http", "stdio"]) {
    test(`on ${transport} fails that call with its cause, and the next call works`, async (t) => {
      const connector = await rawConnector(t, { transport });
      const { agent } = await scene(t, { connector });
      const usual = connector.results["tools/call"];

      connector.results["tools/call"] = JSON.stringify(textResult("x".repeat(64 * 2 ** 20)));
      assert.match(failed(await agent.call("office__list_messages")), /large|MiB/);

      connector.results["tools/call"] = usual;
      await eventually(() => agent.runs("office__list_messages"));
    });
  }
});

describe("a noisy program", () => {
  test("works despite banners on standard output and a flood on standard error", async (t) => {
    const office = await Connector.start(t, { transport: "stdio" });
    const banners = `echo 'Office server 1.0'; echo '[info] ready'; echo '{"level":"info"}'; echo '[1,2]'; echo`;
    const script = `${banners}; ${FLOOD_STDERR}; (${FLOOD_STDERR}) & exec "$@"`;
    const { agent } = await scene(t, { connector: behindScript(office, script) });

    assert.equal(await agent.runs("office__list_messages"), "done");
  });

  test("that fails has the end of its standard error shown", async (t) => {
    const venia = await Venia.start(t);
    const script = `${FLOOD_STDERR}; printf '\\nfatal: no %s\\n' licence >&2; exit 3`;

    const { status, stderr } = await venia.attempt(["add", "office", "--", "sh", "-c", script]);

    assert.equal(status, 1);
    assert.match(stderr, /fatal: no licence/);
    assert.ok(stderr.length < 65_536, `${stderr.length} characters is more than the end`);
  });
});

describe("a connector that will not start", () => {
  test("is refused with its cause and not kept, while a waiting call goes on", async (t) => {
    const { venia, office, agent } = await scene(t);
    const { card, reply } = await agent.asks("office__send_email", EMAIL);
    const service = async (handle) => ({ service: { url: (await serve(t, handle)).url } });
    const broken = [
      [{ program: { command_line: "no-such-program --stdio" } }, /no-such-program/],
      [{ program: { command_line: "sh -c 'exit 3'" } }, /exit/],
      [await service((_, response) => response.writeHead(401).end()), /needs a valid key/],
      [await service((_, response) => response.end("<h1>Welcome</h1>")), /MCP|JSON/],
      [await service((_, response) => response.destroy()), /connect/i],
    ];

    for (const [address, detail] of broken) {
      await assert.rejects(venia.addConnector("broken", { address }), { code: "connector_failed", detail });
    }

    assert.equal((await venia.json("connector", "list")).length, 1);
    await venia.allow(card);
    succeeded(await reply);
    assert.deepEqual(office.received("send_email"), [EMAIL]);
  });

  test("after a restart shows why, and the others work", async (t) => {
    const { venia, token } = await scene(t);
    const fragile = await Connector.start(t, { transport: "stdio" });
    const onlyOnce = `mkdir "$MARK" 2>/dev/null && exec "$@"; echo 'already ran' >&2; exit 1`;
    await venia.addConnector("fragile", behindScript(fragile, onlyOnce, { MARK: `${venia.home}/ran` }));
    await venia.run("grant", "coder", "fragile");

    await venia.restart();

    await (await Agent.overHttp(t, venia, token)).runs("office__list_messages");
    const { failure } = await eventually(async () => {
      const connector = await venia.api.get("/connectors/fragile");
      assert.equal(connector.state, "failed");
      return connector;
    });
    assert.equal(failure.code, "exited");
    assert.match(failure.detail, /already ran/);
  });
});

describe("a change whose reply never comes", () => {
  for (const transport of TRANSPORTS) {
    test(`is not replayed when its connector on ${transport} dies, and a repeat asks anew`, async (t) => {
      const { venia, office, agent, reached } = await scene(t, { transport });
      office.handlers.send_email = () => NEVER;
      const { card, reply } = await agent.asks("office__send_email", EMAIL);
      await venia.allow(card);
      await until("the call to arrive", () => office.calls.length);

      office.crash();

      assert.match(failed(await reply), /outcome is unknown/);
      await venia.logged({ card: card.id, outcome: "unknown" });
      assert.equal((await venia.card(card)).calls[0].outcome, "unknown");
      assert.equal((await eventually(reached)).length, 1);
      await agent.asksInVain("office__send_email", EMAIL);
      assert.equal(office.received("send_email").length, 1);
    });
  }

  test("needs a new yes for its repeat even if a rule let it through", async (t) => {
    const { venia, office, agent, reached } = await scene(t, { transport: "stdio" });
    await venia.run("rule", "add", "coder", "office", "post_message", "--when", "channel=#dev");
    office.handlers.post_message = () => office.crash();

    assert.match(failed(await agent.call("office__post_message", POST)), /outcome is unknown/);
    await eventually(reached);

    const card = await agent.asksInVain("office__post_message", POST);
    assert.equal(card.calls[0].may_be_done_already, true);
    assert.deepEqual(office.received("post_message"), [POST]);
  });

  test("is given up at the connector's time-out, with its outcome unknown", async (t) => {
    const { venia, office, agent } = await scene(t);
    await venia.api.patch("/connectors/office", { timeout_seconds: 2 });
    office.handlers.send_email = () => NEVER;
    const { card, reply } = await agent.asks("office__send_email", EMAIL);

    await venia.allow(card);

    assert.match(failed(await reply), /outcome is unknown/);
    await venia.logged({ card: card.id, outcome: "unknown" });
    await eventually(() => assert.equal(office.calls.length, 1));
  });
});
