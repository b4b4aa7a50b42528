import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { serve } from "./http.js";
import { stdioProgram } from "./stdio.js";
import { officeTools, textResult } from "./tools.js";
import { until } from "./wait.js";

/** How a connector is reached: over HTTP with either kind of reply, or as a program. */
export const TRANSPORTS = ["http+json", "http+sse", "stdio"];

/** The official filesystem server, confined to `folder`. */
export function filesystemServer(folder) {
  const script = new URL("../node_modules/.bin/mcp-server-filesystem", import.meta.url);
  return { address: { program: { command: process.execPath, args: [fileURLToPath(script), folder] } } };
}

/** A server built on the official SDK that records every call that it receives. */
export class Connector {
  /** `{ name, arguments }` of each call, in order of arrival. */
  calls = [];
  /** By tool name: `(args, extra) => result`. Any other tool answers "done". */
  handlers = {};
  handshakes = 0;
  /** Sees each HTTP request first, and returns true if it has answered it. */
  intercept = () => false;
  #servers = new Set();
  #sessions = new Map();
  #streams = new Set();

  static async start(t, { transport = "http+sse", tools = officeTools(), pageSize = Infinity } = {}) {
    const connector = Object.assign(new Connector(), { transport, tools, pageSize });
    await (transport === "stdio" ? connector.#serveStdio(t) : connector.#serveHttp(t));
    return connector;
  }

  async #serveStdio(t) {
    const { program, starts, exit } = await stdioProgram(t, (stream) => {
      const transport = new StdioServerTransport(stream, stream);
      stream.on("close", () => transport.close());
      this.#attach(transport);
    });
    Object.assign(this, { address: { program }, starts, crash: exit });
  }

  async #serveHttp(t) {
    const { server, url } = await serve(t, (...exchange) => this.#answerHttp(...exchange));
    this.address = { service: { url: `${url}/mcp` } };
    // The port stays open, as if the server had come straight back with no memory.
    this.crash = () => {
      this.forgetSessions();
      server.closeAllConnections();
    };
  }

  forgetSessions() {
    this.#sessions.clear();
    for (const stream of this.#streams) stream.destroy();
  }

  async #answerHttp(request, response, body) {
    if (await this.intercept(request, response, body)) return;
    this.lastRequest = request;
    const id = request.headers["mcp-session-id"];
    const session = id ? this.#sessions.get(id) : await this.#newSession();
    if (!session) return response.writeHead(404).end();
    if (request.method === "GET") {
      this.#streams.add(response.on("close", () => this.#streams.delete(response)));
    }
    await session.handleRequest(request, response, body ? JSON.parse(body) : undefined);
  }

  async #newSession() {
    const session = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse: this.transport === "http+json",
      onsessioninitialized: (id) => this.#sessions.set(id, session),
    });
    await this.#attach(session);
    return session;
  }

  #attach(transport) {
    const capabilities = { tools: { listChanged: true } };
    const server = new Server({ name: "recorder", version: "1.0.0" }, { capabilities });
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) => this.#page(Number(params?.cursor ?? 0)));
    server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => {
      this.calls.push({ name: params.name, arguments: params.arguments });
      return this.handlers[params.name]?.(params.arguments, extra) ?? textResult("done");
    });
    server.oninitialized = () => this.handshakes++;
    server.onclose = () => this.#servers.delete(server);
    this.#servers.add(server);
    return server.connect(transport);
  }

  #page(start) {
    const end = start + this.pageSize;
    return { tools: this.tools.slice(start, end), ...(end < this.tools.length && { nextCursor: `${end}` }) };
  }

  /** Changes the definition of one tool, or adds it, without telling anyone. */
  define(definition) {
    const at = this.tools.findIndex(({ name }) => name === definition.name);
    if (at < 0) this.tools.push(definition);
    else this.tools[at] = { ...this.tools[at], ...definition };
  }

  async announceChange() {
    if (this.transport !== "stdio") {
      await until("Venia to listen for notices", () => [...this.#streams].some((open) => open.headersSent));
    }
    await Promise.all([...this.#servers].map((server) => server.sendToolListChanged()));
  }

  /** The arguments of each call that one tool received. */
  received(name) {
    return this.calls.filter((call) => call.name === name).map((call) => call.arguments);
  }
}
