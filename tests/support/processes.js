import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { until } from "./wait.js";

/** A child process whose output so far can be read at any time. */
export class Process {
  stdout = "";
  stderr = "";

  constructor(program, args, options) {
    this.child = spawn(program, args, options);
    this.exited = once(this.child, "exit");
    this.finished = once(this.child, "close").then(([status]) => ({
      status,
      stdout: this.stdout,
      stderr: this.stderr,
    }));
    for (const stream of ["stdout", "stderr"]) {
      this.child[stream].setEncoding("utf8").on("data", (text) => {
        this[stream] += text;
      });
    }
    // A program may rightly exit without reading its input.
    this.child.stdin.on("error", () => {});
  }

  async firstLine() {
    await until("a line of output", () => this.stdout.includes("\n") || this.child.exitCode !== null);
    assert.ok(this.stdout.includes("\n"), `${this.child.spawnfile} ended: ${this.stderr}`);
    return this.stdout.split("\n")[0];
  }

  async kill(signal = "SIGKILL") {
    this.child.kill(signal);
    await this.exited;
  }

  /** For a process started as `detached`, which leads a group of its own. */
  async killGroup() {
    if (isAlive(this.child.pid)) process.kill(-this.child.pid, "SIGKILL");
    await this.exited;
  }
}

export function run(program, args, { input, ...options } = {}) {
  const running = new Process(program, args, options);
  running.child.stdin.end(input);
  return running.finished;
}

function status(pid) {
  try {
    return readFileSync(`/proc/${pid}/status`, "utf8");
  } catch {
    return "";
  }
}

/** A zombie counts as gone: collecting an orphan's status is up to init, which containers often lack. */
export const isAlive = (pid) => /^State:\s+[^ZX\s]/m.test(status(pid));

/** Only root may list the server's handles, but since Linux 6.2 the folder's size is their number. */
export function openHandles(pid) {
  return statSync(`/proc/${pid}/fd`).size || readdirSync(`/proc/${pid}/fd`).length;
}

export function descendants(pid) {
  const parentOf = (other) => status(other).match(/^PPid:\s+(\d+)/m)?.[1];
  const children = readdirSync("/proc").filter((it) => /^\d+$/.test(it) && parentOf(it) === `${pid}`);
  return children.flatMap((child) => [child, ...descendants(child)]);
}
