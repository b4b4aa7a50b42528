import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defer, temporaryFolder } from "./cleanup.js";

const PIPE = fileURLToPath(new URL("programs/pipe.js", import.meta.url));

/** A program for Venia to start. Each time it runs, `attach` gets its input and output as one stream. */
export async function stdioProgram(t, attach) {
  const folder = await temporaryFolder(t);
  const [socketPath, startsFile] = [join(folder, "socket"), join(folder, "starts")];
  const streams = new Set();
  const server = createServer((stream) => {
    streams.add(stream.on("error", () => {}));
    attach(stream);
  });
  await once(server.listen(socketPath), "listening");

  const exit = () => {
    for (const stream of streams) stream.destroy();
  };
  defer(t, () => server.close() && exit());
  return {
    program: { command: process.execPath, args: [PIPE, socketPath, startsFile] },
    starts: () => readFileSync(startsFile, "utf8").trim().split("\n").map(JSON.parse),
    exit,
  };
}

/** The same connector, started by a shell script in which `"$@"` runs it. */
export function behindScript(connector, script, env) {
  const { command, args } = connector.address.program;
  return { address: { program: { command: "sh", args: ["-c", script, "sh", command, ...args], env } } };
}
