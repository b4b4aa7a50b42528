import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import {
  createMcpHandler,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { defer } from "./cleanup.js";
import { serve } from "./http.js";
import { stdioProgram } from "./stdio.js";

/** The last revision with a handshake, and the stateless one. */
export const REVISIONS = { legacy: "2025-11-25", modern: "2026-07-28" };
export const ERAS = Object.keys(REVISIONS);

const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

/** An SDK server that declares every capability. `methods` holds `(params, context) => result` by method. */
export function fullServer(name, methods) {
  const server = new Server({ name, version: "1.0.0" }, { capabilities: CAPABILITIES });
  for (const [method, answer] of Object.entries(methods)) {
    server.setRequestHandler(method, ({ params = {} }, context) => answer(params, context));
  }
  return server;
}

/**
 * Offers the SDK server that `build` makes, in one era only, so that Venia cannot avoid bridging.
 * Returns its `address`, `notify` to announce changes, and over HTTP `crash` to make it forget its clients.
 */
export function offerServer(t, { era = "legacy", transport = "http" }, build) {
  return WAYS[era][transport](t, build);
}

const WAYS = {
  legacy: { http: withSessions, sse: overHttpAndSse, stdio: program(connectOnce) },
  modern: { http: stateless, stdio: program(serveModernOnly) },
};

/** Keeps hold of the servers that have a lasting connection, since each must announce a change itself. */
function lasting(build) {
  const servers = [];
  const each = (send) => Promise.all(servers.filter((server) => server.transport).map(send));
  return {
    build: () => servers[servers.push(build()) - 1],
    notify: {
      toolsChanged: () => each((server) => server.sendToolListChanged()),
      promptsChanged: () => each((server) => server.sendPromptListChanged()),
      resourcesChanged: () => each((server) => server.sendResourceListChanged()),
      resourceUpdated: (uri) => each((server) => server.sendResourceUpdated({ uri })),
    },
  };
}

function connectOnce(build, transport) {
  build().connect(transport);
}

function serveModernOnly(build, transport) {
  serveStdio(build, { transport, legacy: "reject" });
}

function program(attach) {
  return async (t, buildServer) => {
    const { build, notify } = lasting(buildServer);
    const { program, starts } = await stdioProgram(t, (stream) => {
      const transport = new StdioServerTransport(stream, stream);
      stream.on("close", () => transport.close());
      attach(build, transport);
    });
    return { address: { program }, notify, starts };
  };
}

async function stateless(t, build) {
  const handler = createMcpHandler(build, { legacy: "reject" });
  defer(t, () => handler.close());
  return { ...(await serveFetch(t, handler.fetch)), notify: handler.notify };
}

async function withSessions(t, buildServer) {
  const { build, notify } = lasting(buildServer);
  const sessions = new Map();
  defer(t, () => Promise.all([...sessions.values()].map((session) => session.close())));

  async function answer(request) {
    const id = request.headers.get("mcp-session-id");
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const session = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, session),
    });
    await build().connect(session);
    return session.handleRequest(request);
  }
  return { ...(await serveFetch(t, answer)), notify };
}

async function overHttpAndSse(t, buildServer) {
  const { build, notify } = lasting(buildServer);
  const sessions = new Map();
  const { server, url } = await serve(t, (request, response, body) => {
    if (request.method === "GET") {
      const session = new SSEServerTransport("/messages", response);
      const address = `/messages?sessionId=${session.sessionId}`;
      sessions.set(address, session);
      response.on("close", () => sessions.delete(address));
      return build().connect(session);
    }
    const session = sessions.get(request.url);
    return session ? session.handlePostMessage(request, response, body) : response.writeHead(405).end();
  });
  return {
    address: { service: { url: `${url}/events` } },
    notify,
    crash: () => server.closeAllConnections(),
  };
}

/** The SDK's servers take a `Request` and give a `Response`. */
async function serveFetch(t, answer) {
  const { server, url } = await serve(t, async (incoming, outgoing, body) => {
    const gone = new AbortController();
    outgoing.on("close", () => outgoing.writableFinished || gone.abort());
    const init = { method: incoming.method, headers: incoming.headers, body: body || null };
    const response = await answer(new Request(url + incoming.url, { ...init, signal: gone.signal }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    // A client may hang up on a stream at any time.
    await pipeline(response.body ? Readable.fromWeb(response.body) : [], outgoing).catch(() => {});
  });
  return { address: { service: { url: `${url}/mcp` } }, crash: () => server.closeAllConnections() };
}
