import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import { defer } from "./cleanup.js";
import { Process, run } from "./processes.js";
import { BINARY } from "./venia.js";
import { eventually, until } from "./wait.js";

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** A command, of `venia` unless another is named, on a real pseudo-terminal, by way of util-linux's `script`. */
export class Terminal {
  #read = 0;

  constructor(t, args, env, program = BINARY) {
    const command = `stty cols 100 rows 40; tty; exec ${[program, ...args].map(quote).join(" ")}`;
    this.process = new Process(
      "script",
      ["--quiet", "--return", "--flush", "--command", command, "/dev/null"],
      {
        env: { ...env, TERM: "xterm", SHELL: "/bin/sh" },
      },
    );
    // Killing `script` hangs up the terminal, which ends the command.
    defer(t, () => this.process.kill());
  }

  /** Everything that was sent to the terminal, escape sequences included. */
  get raw() {
    return this.process.stdout;
  }

  get text() {
    return stripVTControlCharacters(this.raw).replaceAll("\r", "");
  }

  /** Waits for `pattern` to appear after whatever was last waited for. */
  shows(pattern) {
    return eventually(() => {
      const match = pattern.exec(this.text.slice(this.#read));
      assert.ok(match, `${pattern} did not appear in:\n${this.text.slice(this.#read).slice(-3000)}`);
      this.#read += match.index + match[0].length;
    });
  }

  type(keys) {
    this.process.child.stdin.write(keys);
  }

  enter(line) {
    this.type(`${line}\r`);
  }

  async answer(question, line) {
    await this.shows(question);
    this.enter(line);
  }

  /** Types only once echo is off, so a prompt that would show the secret fails here. */
  async enterSecret(secret, prompt = /passphrase/i) {
    await this.shows(prompt);
    const [device] = this.text.split("\n");
    await until("echo to be off", async () =>
      /\s-echo\s/.test((await run("stty", ["-a", "-F", device])).stdout),
    );
    this.enter(secret);
  }

  async exitStatus() {
    await eventually(() =>
      assert.notEqual(this.process.child.exitCode, null, `still running:\n${this.text}`),
    );
    return (await this.process.finished).status;
  }
}
