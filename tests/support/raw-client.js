import { bearer, open, send } from "./http.js";

export const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });

/** A `tools/call` whose arguments are exactly the text `args`. */
export const rawCall = (name, args, id = 1) =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;

/** An MCP client that deals in text, for what the SDK would tidy away or refuse to send. */
export class RawClient {
  constructor(venia, token, headers) {
    this.url = `${venia.url}/mcp`;
    this.headers = {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...bearer(token),
      ...headers,
    };
  }

  async initialize(protocolVersion = "2025-11-25") {
    const clientInfo = { name: "raw-client", version: "1.0.0" };
    const response = await this.post(
      request(0, "initialize", { protocolVersion, capabilities: {}, clientInfo }),
    );
    this.headers["mcp-session-id"] = response.headers["mcp-session-id"];
    await this.post(request(undefined, "notifications/initialized"));
    return response.reply.result;
  }

  /** The response as a stream, as soon as its headers arrive. */
  open(body) {
    return open(this.url, { method: "POST", headers: this.headers, body });
  }

  /** The whole response. `replies` are the JSON-RPC responses in it, whether it came as JSON or as SSE. */
  async post(body) {
    const response = await send(this.url, { method: "POST", headers: this.headers, body });
    const replies = payloads(response)
      .flatMap((payload) => JSON.parse(payload))
      .filter((message) => !message.method);
    return { ...response, replies, reply: replies[0] };
  }
}

function payloads({ headers, text }) {
  if (headers["content-type"]?.startsWith("application/json")) return text ? [text] : [];
  return text
    .split("\n\n")
    .map((event) => [...event.matchAll(/^data: ?(.*)$/gm)].map((line) => line[1]).join("\n"))
    .filter(Boolean);
}
