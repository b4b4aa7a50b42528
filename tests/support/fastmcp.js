import { fileURLToPath } from "node:url";
import { defer, temporaryFolder } from "./cleanup.js";
import { Api } from "./http.js";
import { Process } from "./processes.js";

const PYTHON = fileURLToPath(new URL("../node_modules/.cache/fastmcp/bin/python", import.meta.url));
const SERVER = fileURLToPath(new URL("fastmcp/server.py", import.meta.url));

/** A real FastMCP server, whose own provider approves every sign-in at once. */
export async function fastMcp(t) {
  const server = new Process(PYTHON, [SERVER], { env: { HOME: await temporaryFolder(t) } });
  defer(t, () => server.kill());
  const url = await server.firstLine();
  const controls = new Api(url);
  return {
    address: { service: { url: `${url}/mcp` } },
    validTokens: () => controls.get("/tokens"),
    expireAccessTokens: () => controls.post("/expire"),
  };
}
