import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { defer } from "./cleanup.js";
import { bearer } from "./http.js";
import { REVISIONS } from "./protocol-servers.js";
import { BINARY } from "./venia.js";
import { latch } from "./wait.js";

/**
 * The SDK's client, held to one era and connected to Venia as `agent`: `{ name, token }`.
 * `answers` has a handler for each kind of question that it takes, by method.
 * Its `notices` are the notifications that it has received.
 */
export async function connectClient(t, venia, agent, { era = "legacy", door = "http", answers, ...options }) {
  const versionNegotiation = { mode: era === "modern" ? { pin: REVISIONS.modern } : "legacy" };
  const capabilities = Object.fromEntries(Object.keys(answers ?? {}).map((it) => [it.split("/")[0], {}]));
  const client = new Client(
    { name: "example-client", version: "1.0.0" },
    { versionNegotiation, capabilities, ...options },
  );
  for (const [method, answer] of Object.entries(answers ?? {})) {
    client.setRequestHandler(method, ({ params }) => answer(params));
  }
  client.notices = [];
  client.fallbackNotificationHandler = async (notice) => client.notices.push(notice);

  const noticeStream = latch();
  const transport =
    door === "stdio"
      ? new StdioClientTransport({ command: BINARY, args: ["mcp", agent.name], env: venia.shellEnv })
      : new StreamableHTTPClientTransport(new URL(`${venia.url}/mcp`), {
          requestInit: { headers: bearer(agent.token) },
          fetch: (url, init) => fetch(url, init).finally(() => init.method === "GET" && noticeStream.open()),
        });
  defer(t, () => client.close());
  await client.connect(transport);
  if (era === "legacy" && door === "http") await noticeStream.opened;
  return client;
}
