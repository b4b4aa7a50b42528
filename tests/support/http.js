import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { defer } from "./cleanup.js";
import { PATIENCE_MS } from "./wait.js";

export const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** Resolves once the response's headers are in. Unlike fetch, it sends whichever Host it is given. */
export function open(url, { method = "GET", headers = {}, body } = {}) {
  return new Promise((resolve, reject) => {
    const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
    const sent = request(url, { method, headers: { ...length, ...headers }, timeout: PATIENCE_MS }, resolve);
    sent.on("timeout", () => sent.destroy(new Error(`${method} ${url} fell silent`)));
    sent.on("error", reject).end(body);
  });
}

export async function send(url, options) {
  const response = await open(url, options);
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

/** Serves `handle(request, response, body)` on a free loopback port until the test ends. */
export function serve(t, handle) {
  return listen(t, (incoming, response) => {
    text(incoming).then(
      (body) => handle(incoming, response, body),
      () => response.destroy(),
    );
  });
}

/** The same, for a handler that reads the body itself. */
export async function listen(t, handle) {
  const server = createServer(handle);
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  defer(t, () => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** Venia's HTTP API, as seen by whoever holds `headers`. A refusal throws, with its status and code. */
export class Api {
  constructor(url, headers = {}) {
    this.url = url;
    this.headers = headers;
  }

  get = (path) => this.call("GET", path);
  post = (path, body = {}) => this.call("POST", path, body);
  put = (path, body) => this.call("PUT", path, body);
  patch = (path, body) => this.call("PATCH", path, body);
  delete = (path) => this.call("DELETE", path);

  send(method, path, body) {
    const headers = { "content-type": "application/json", ...this.headers };
    return send(`${this.url}/api${path}`, { method, headers, body });
  }

  async call(method, path, body) {
    const { status, text: reply } = await this.send(method, path, JSON.stringify(body));
    if (status < 400) return reply ? JSON.parse(reply) : undefined;
    const { code, detail } = JSON.parse(reply);
    throw Object.assign(new Error(`${method} ${path}: ${status} ${reply}`), { status, code, detail });
  }
}
