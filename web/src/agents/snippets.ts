import type { Setup } from "../state/setup";

export type Client = "claude" | "codex" | "json" | "stdio";

/** How long a connector may take, by default, once the call is allowed. */
const CALL_SECONDS = 600;

function serversJson(venia: object): string {
  return JSON.stringify({ mcpServers: { venia } }, null, 2);
}

/** What to paste into `client`, with time-outs that outlast a card and the call after it. */
export function snippetFor(
  client: Client,
  agent: string,
  token: string,
  { server, settings }: Setup,
): string {
  const seconds = settings.card_seconds + CALL_SECONDS;
  const url = server.mcp_url;
  const headers = { Authorization: `Bearer ${token}` };
  switch (client) {
    case "claude": {
      const entry = JSON.stringify({ type: "http", url, headers, timeout: seconds * 1000 });
      return `claude mcp add-json --scope user venia '${entry}'`;
    }
    case "codex":
      return [
        "[mcp_servers.venia]",
        `url = "${url}"`,
        `http_headers = { Authorization = "${headers.Authorization}" }`,
        `tool_timeout_sec = ${seconds}`,
      ].join("\n");
    case "json":
      return serversJson({ url, headers });
    case "stdio":
      return serversJson({
        command: server.program,
        args: ["mcp", agent],
        env: { VENIA_HOME: server.data_folder },
      });
  }
}
