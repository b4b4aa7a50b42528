import assert from "node:assert/strict";
import { chmod } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { defer } from "./cleanup.js";
import { send } from "./http.js";
import { consent } from "./oauth.js";
import { Process } from "./processes.js";
import { Terminal } from "./terminal.js";
import { until } from "./wait.js";

const PROMPT = "Catch up on the messages, then send the minutes.";

const installed = (path) => fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));

/** A real program in the home of one Venia, with nothing of the user's: no settings, no variables. */
class Host {
  constructor(t, venia, model) {
    Object.assign(this, { t, venia, model });
  }

  get env() {
    const { home, shellEnv } = this.venia;
    return {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: home,
      LANG: "C.UTF-8",
      DBUS_SESSION_BUS_ADDRESS: shellEnv.DBUS_SESSION_BUS_ADDRESS,
      ...this.modelEnv,
    };
  }

  /** What Venia needs in order to find and run this program. */
  get lendingEnv() {
    return { ...this.modelEnv, [`VENIA_${this.id.toUpperCase()}`]: this.program };
  }

  /** Gives it a task with nobody at the keyboard, so it refuses whatever it would have to ask about. */
  prompt() {
    const run = new Process(this.program, this.promptArgs, {
      cwd: this.venia.home,
      env: this.env,
      detached: true,
    });
    run.child.stdin.end();
    defer(this.t, () => run.killGroup());
    return run;
  }

  /** Signs in to one of its servers inside the program, as its user would. */
  async signIn(server, account) {
    const { venia } = this;
    const BROWSER = join(venia.home, "browser");
    await venia.writeFiles({ browser: '#!/bin/sh\necho "$1" >"$HOME/opened"\n', opened: "" });
    await chmod(BROWSER, 0o755);
    const terminal = new Terminal(this.t, ["mcp", "login", server], { ...this.env, BROWSER }, this.program);
    const address = await until("a page to be opened", () => venia.readFile("opened"));
    await send(await consent(address.trim(), account));
    assert.equal(await terminal.exitStatus(), 0, terminal.text);
  }
}

class ClaudeCode extends Host {
  id = "claude";
  clientName = "claude-code";
  program = installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`);
  promptArgs = ["--print", PROMPT, "--tools", "", "--permission-mode", "manual"];
  modelEnv = {
    ANTHROPIC_BASE_URL: this.model.url,
    ANTHROPIC_API_KEY: "made-up",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };

  /**
   * Writes its settings. Each server has a `url`, and may have `headers` and `disabledTools`,
   * and be `trusted`, `disabled`, or only for the `project` in some folder.
   */
  configure(servers = {}) {
    const state = { mcpServers: {}, projects: {} };
    const permissions = { allow: [], deny: [] };
    for (const [name, server] of Object.entries(servers)) {
      const { url, headers, project, trusted, disabled, disabledTools = [] } = server;
      if (project) state.projects[project] = { mcpServers: {} };
      (project ? state.projects[project] : state).mcpServers[name] = { type: "http", url, headers };
      if (trusted) permissions.allow.push(`mcp__${name}`);
      if (disabled) permissions.deny.push(`mcp__${name}`);
      permissions.deny.push(...disabledTools.map((tool) => `mcp__${name}__${tool}`));
    }
    return this.venia.writeFiles({ ".claude.json": state, ".claude/settings.json": { permissions } });
  }
}

class Codex extends Host {
  id = "codex";
  clientName = "codex-mcp-client";
  program = installed("@openai/codex/bin/codex.js");
  promptArgs = ["exec", "--skip-git-repo-check", PROMPT];
  modelEnv = {};

  configure(servers = {}) {
    const own = ".codex/config.toml";
    const files = {
      [own]: `
        model = "scripted"
        model_provider = "scripted"
        check_for_update_on_startup = false
        mcp_oauth_credentials_store = "file"
        analytics.enabled = false
        features.plugins = false

        [model_providers.scripted]
        name = "scripted"
        base_url = "${this.model.url}/v1"
        wire_api = "responses"
      `,
    };
    for (const [name, server] of Object.entries(servers)) {
      const { url, headers = {}, project, trusted, disabled, disabledTools = [] } = server;
      const table = `
        [mcp_servers.${name}]
        url = "${url}"
        http_headers = { ${Object.entries(headers).map(([key, value]) => `${key} = "${value}"`)} }
        enabled = ${!disabled}
        disabled_tools = ${JSON.stringify(disabledTools)}
        ${trusted ? 'default_tools_approval_mode = "approve"\nrequired = true' : ""}
      `;
      if (project) files[join(project, own)] = table;
      files[own] += project ? `\n[projects."${project}"]\ntrust_level = "trusted"\n` : table;
    }
    return this.venia.writeFiles(files);
  }
}

export const HOSTS = { "Claude Code": ClaudeCode, Codex };
