import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defer, temporaryFolder } from "./cleanup.js";
import { Process } from "./processes.js";

const PROMPT = "Catch up on the messages, then send the minutes.";

/** Starts an npm package's launcher with nothing of the user's: no home, no settings, no variables. */
function launch(t, home, launcher, args, env) {
  const script = fileURLToPath(new URL(`../node_modules/${launcher}`, import.meta.url));
  const host = new Process(process.execPath, [script, ...args], {
    cwd: home,
    env: { PATH: "/usr/bin:/bin", HOME: home, TMPDIR: home, LANG: "C.UTF-8", ...env },
    detached: true,
  });
  host.child.stdin.end();
  defer(t, () => host.killGroup());
  return host;
}

async function claudeCode(t, { modelUrl, mcpUrl, token }) {
  const venia = { type: "http", url: mcpUrl, headers: { Authorization: `Bearer ${token}` } };
  const args = [
    ...["--print", PROMPT, "--tools", "", "--allowedTools", "mcp__venia"],
    ...["--strict-mcp-config", "--mcp-config", JSON.stringify({ mcpServers: { venia } })],
  ];
  return launch(t, await temporaryFolder(t), "@anthropic-ai/claude-code/cli-wrapper.cjs", args, {
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "made-up",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  });
}

async function codex(t, { modelUrl, mcpUrl, token }) {
  const home = await temporaryFolder(t);
  const config = `
    model = "scripted"
    model_provider = "scripted"
    check_for_update_on_startup = false
    analytics.enabled = false
    features.plugins = false

    [model_providers.scripted]
    name = "scripted"
    base_url = "${modelUrl}/v1"
    wire_api = "responses"

    [mcp_servers.venia]
    url = "${mcpUrl}"
    bearer_token_env_var = "AGENT_TOKEN"
    default_tools_approval_mode = "approve"
    required = true
  `;
  await mkdir(join(home, ".codex"));
  await writeFile(join(home, ".codex", "config.toml"), config);
  const args = ["exec", "--skip-git-repo-check", PROMPT];
  return launch(t, home, "@openai/codex/bin/codex.js", args, { AGENT_TOKEN: token });
}

export const HOSTS = {
  "Claude Code": { start: claudeCode, clientName: "claude-code" },
  Codex: { start: codex, clientName: "codex-mcp-client" },
};
