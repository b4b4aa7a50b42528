// A server that depends on where it runs: its tools tell its working folder and its client's roots.
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { READ_ONLY, textResult } from "../tools.js";

const mcp = new McpServer({ name: "whereabouts", version: "1.0.0" });
mcp.registerTool("get_folder", READ_ONLY, () => textResult(process.cwd()));
mcp.registerTool("get_pid", READ_ONLY, () => textResult(`${process.pid}`));
mcp.registerTool("get_roots", READ_ONLY, async () => {
  const { roots } = await mcp.server.listRoots();
  return textResult(roots.map(({ uri }) => fileURLToPath(uri)).join());
});
await mcp.connect(new StdioServerTransport());
