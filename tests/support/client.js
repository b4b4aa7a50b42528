import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  ListRootsRequestSchema,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { defer } from "./cleanup.js";
import { bearer } from "./http.js";
import { BINARY } from "./venia.js";
import { latch } from "./wait.js";

export const UNKNOWN_TOOL = { code: -32602 };

/** An agent's program: the official SDK's client, connected to Venia. */
export class Agent {
  /** How many times it has been told that its tools changed. */
  listChanges = 0;

  static async overHttp(t, venia, token, { roots, query = "" } = {}) {
    const noticeStream = latch();
    const transport = new StreamableHTTPClientTransport(new URL(`${venia.url}/mcp${query}`), {
      requestInit: { headers: bearer(token) },
      fetch: (url, init) => fetch(url, init).finally(() => init.method === "GET" && noticeStream.open()),
    });
    const agent = await new Agent(venia, transport, roots).#connect(t);
    // The SDK opens this stream in the background, and a notice sent before then would be lost.
    await noticeStream.opened;
    return agent;
  }

  static overStdio(t, venia, name, { cwd } = {}) {
    const transport = new StdioClientTransport({
      command: BINARY,
      args: ["mcp", name],
      env: venia.shellEnv,
      cwd,
      stderr: "pipe",
    });
    const complaints = text(transport.stderr);
    defer(t, async () => assert.doesNotMatch(await complaints, /panicked/));
    return new Agent(venia, transport).#connect(t);
  }

  /** `roots` are the folders that it says it works in. */
  constructor(venia, transport, roots) {
    this.venia = venia;
    this.transport = transport;
    const capabilities = roots ? { roots: { listChanged: true } } : {};
    this.client = new Client({ name: "example-client", version: "1.0.0" }, { capabilities });
    this.roots = roots;
    if (roots) {
      this.client.setRequestHandler(ListRootsRequestSchema, () => ({
        roots: this.roots.map((folder) => ({ uri: pathToFileURL(folder).href })),
      }));
    }
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.listChanges++);
  }

  async #connect(t) {
    defer(t, () => this.client.close());
    await this.client.connect(this.transport);
    return this;
  }

  async toolNames() {
    const names = [];
    let cursor;
    do {
      const page = await this.client.listTools({ cursor });
      names.push(...page.tools.map(({ name }) => name));
      cursor = page.nextCursor;
    } while (cursor !== undefined);
    return names;
  }

  call(name, args = {}, options = undefined) {
    return this.client.callTool({ name, arguments: args }, undefined, options);
  }

  /** Makes a call that must succeed with nobody answering a card, and returns its text. */
  async runs(name, args) {
    return succeeded(await this.call(name, args));
  }

  /** Makes a call that must stop on a card: `{ card, reply }`. */
  asks(name, args, options) {
    return this.venia.cardFor(() => this.call(name, args, options));
  }

  /** Makes a call that must stop on a card, denies it, and returns the card. */
  async asksInVain(name, args) {
    const { card, reply } = await this.asks(name, args);
    await this.venia.deny(card);
    failed(await reply);
    return card;
  }
}

const textOf = (result) => result.content.map((block) => block.text).join("\n");

/** The text of a result, which must not be an error. */
export function succeeded(result) {
  assert.ok(!result.isError, `the call failed: ${textOf(result)}`);
  return textOf(result);
}

/** The text of a result, which must be an error. */
export function failed(result) {
  assert.ok(result.isError, `the call succeeded: ${textOf(result)}`);
  return textOf(result);
}
