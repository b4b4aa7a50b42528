import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { defer } from "../support/cleanup.js";
import { failed, succeeded } from "../support/client.js";
import { send, serve } from "../support/http.js";
import { Process } from "../support/processes.js";
import { connectClient } from "../support/protocol-client.js";
import { bridge, call, FullConnector } from "../support/protocol-scene.js";
import { ERAS, REVISIONS } from "../support/protocol-servers.js";
import { rawConnector } from "../support/raw-connector.js";
import { scene } from "../support/scene.js";
import { stdioProgram } from "../support/stdio.js";
import { EMAIL, officeTools } from "../support/tools.js";
import { Venia } from "../support/venia.js";
import { eventually, latch, until } from "../support/wait.js";

const inUse = ({ state, transport, revision }) => ({ state, transport, revision });

describe("Automatic", () => {
  const servers = [
    ...ERAS.flatMap((era) => [
      [era, "http"],
      [era, "stdio"],
    ]),
    ["legacy", "sse"],
  ];
  for (const [era, transport] of servers) {
    test(`finds a ${era} server on ${transport}, and says so`, async (t) => {
      const { venia } = await bridge(t, { connector: { era, transport } });

      const shown = await venia.json("connector", "show", "office");

      assert.deepEqual(inUse(shown), { state: "ready", transport, revision: REVISIONS[era] });
    });
  }

  test("is not used when the owner names a transport", async (t) => {
    const { url } = (await FullConnector.start(t, "office", { transport: "sse" })).address.service;
    const venia = await Venia.start(t);

    const wrong = await venia.attempt(["add", "office", url, "--transport", "http"]);
    await venia.run("add", "office", url, "--transport", "sse");

    assert.equal(wrong.status, 1);
    assert.match(wrong.stderr, /405/);
    assert.equal((await venia.json("connector", "show", "office")).transport, "sse");
  });
});

describe("a server that cannot cope with server/discover", () => {
  const FAULTS = {
    "hangs up": (response) => response.destroy(),
    "fails with 500": (response) => response.writeHead(500).end("Internal Server Error"),
    "stays silent": () => {},
  };
  for (const [fault, react] of Object.entries(FAULTS)) {
    test(`is still reached over HTTP if it ${fault}`, async (t) => {
      const behind = (await rawConnector(t)).address.service.url;
      const { url } = await serve(t, async ({ method }, response, body) => {
        if (body.includes("server/discover")) return react(response);
        const { status, text } = await send(behind, { method, body });
        response.writeHead(status, { "content-type": "application/json" }).end(text);
      });

      const { agent } = await scene(t, { connector: { address: { service: { url } } } });

      assert.equal(await agent.runs("office__list_messages"), "done");
    });
  }

  const RESULTS = {
    initialize: {
      protocolVersion: REVISIONS.legacy,
      capabilities: { tools: {} },
      serverInfo: { name: "brittle", version: "1.0.0" },
    },
    "tools/list": { tools: officeTools() },
  };
  for (const [fault, react] of Object.entries({
    exits: (stream) => stream.destroy(),
    "stays silent": () => {},
  })) {
    test(`is started only once if it is a program that ${fault}`, async (t) => {
      const { program, starts } = await stdioProgram(t, (stream) => {
        const lines = createInterface({ input: stream }).on("error", () => {});
        lines.on("line", (line) => {
          const { id, method } = JSON.parse(line);
          if (id === undefined) return;
          if (!RESULTS[method]) return react(stream);
          stream.write(`${JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method] })}\n`);
        });
      });
      const venia = await Venia.start(t);

      const added = await venia.addConnector("office", { address: { program } });

      assert.deepEqual(inUse(added), { state: "ready", transport: "stdio", revision: REVISIONS.legacy });
      assert.equal(added.tool_count, officeTools().length);
      assert.equal(starts().length, 1);
    });
  }
});

describe("HTTP+SSE", () => {
  for (const era of ERAS) {
    test(`carries a ${era} client's change, once it is allowed`, async (t) => {
      const { venia, office, connect } = await bridge(t, { connector: { transport: "sse" } });
      const client = await connect({ era });

      const { card, reply } = await venia.cardFor(() => call(client, "send_email", EMAIL));
      assert.deepEqual(office.received("tools/call"), []);
      await venia.allow(card);

      assert.equal(succeeded(await reply), "done");
      assert.deepEqual(office.received("tools/call"), [{ name: "send_email", arguments: EMAIL }]);
    });
  }

  test("comes back after its stream breaks, and does not repeat the change that was under way", async (t) => {
    const { venia, office, connect } = await bridge(t, { connector: { transport: "sse" } });
    const client = await connect();
    office.handlers.send_email = () => office.crash() ?? latch().opened;

    const { card, reply } = await venia.cardFor(() => call(client, "send_email", EMAIL));
    await venia.allow(card);

    assert.match(failed(await reply), /outcome is unknown/);
    await eventually(async () => succeeded(await call(client, "list_messages")));
    assert.deepEqual(
      office.received("tools/call").map(({ name }) => name),
      ["send_email", "list_messages"],
    );
  });
});

const PYTHON = process.env.VENIA_TEST_PYTHON;

describe("WebSocket", { skip: !PYTHON && "set VENIA_TEST_PYTHON, or run scripts/test" }, () => {
  async function pythonServer(t) {
    const script = fileURLToPath(new URL("../support/transports-python/server.py", import.meta.url));
    const server = new Process(PYTHON, [script]);
    defer(t, () => server.kill());
    await until("a port", () => server.stdout.includes("\n") || server.child.exitCode !== null);
    assert.equal(server.child.exitCode, null, server.stderr);
    return `ws://127.0.0.1:${server.stdout.trim()}/mcp`;
  }

  for (const era of ERAS) {
    test(`carries a ${era} client's change to the Python SDK, and its question back`, async (t) => {
      const venia = await Venia.start(t);
      await venia.run("add", "office", await pythonServer(t));
      const token = await venia.addAgent("coder", ["office"]);
      const answers = { "elicitation/create": () => ({ action: "accept", content: { heading: "Plans" } }) };
      const client = await connectClient(t, venia, { token }, { era, answers });

      const { card, reply } = await venia.cardFor(() => call(client, "save_note", { text: "ñandú 🙂" }));
      assert.equal(succeeded(await call(client, "list_notes")), "");
      await venia.allow(card);

      assert.equal(succeeded(await reply), "saved");
      assert.equal(succeeded(await call(client, "list_notes")), "Plans: ñandú 🙂");
      assert.equal((await venia.json("connector", "show", "office")).transport, "web_socket");
    });
  }
});
