import { createInterface } from "node:readline";
import { serve } from "./http.js";
import { stdioProgram } from "./stdio.js";
import { officeTools, textResult } from "./tools.js";

/**
 * A connector that deals in text, for what the SDK would tidy away or refuse to send.
 * `results` holds the exact JSON to answer each method with; `calls` has each call as it arrived.
 */
export async function rawConnector(t, { transport = "http", revision = "2025-11-25", results } = {}) {
  const serverInfo = { name: "raw", version: "1.0.0" };
  const connector = {
    calls: [],
    results: {
      initialize: JSON.stringify({ protocolVersion: revision, capabilities: { tools: {} }, serverInfo }),
      "tools/list": JSON.stringify({ tools: officeTools() }),
      "tools/call": JSON.stringify(textResult("done")),
      ...results,
    },
  };

  function answer(text) {
    const { id, method } = JSON.parse(text);
    if (method === "tools/call") connector.calls.push(text);
    if (id === undefined) return undefined;
    const result = connector.results[method];
    const outcome = result ? `"result":${result}` : '"error":{"code":-32601,"message":"Method not found"}';
    return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`;
  }

  connector.address = await (transport === "stdio" ? overStdio : overHttp)(t, answer);
  return connector;
}

async function overStdio(t, answer) {
  const { program } = await stdioProgram(t, (stream) => {
    const lines = createInterface({ input: stream }).on("error", () => {});
    lines.on("line", (line) => {
      const reply = answer(line);
      if (reply) stream.write(`${reply}\n`);
    });
  });
  return { program };
}

async function overHttp(t, answer) {
  const { url } = await serve(t, (request, response, body) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const reply = answer(body);
    response.writeHead(reply ? 200 : 202, { "content-type": "application/json" }).end(reply);
  });
  return { service: { url: `${url}/mcp` } };
}
