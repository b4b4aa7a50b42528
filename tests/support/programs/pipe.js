// Joins its standard input and output to a socket, so that a stdio connector can live inside the test.
import { appendFileSync } from "node:fs";
import { connect } from "node:net";

const [socketPath, startsFile] = process.argv.slice(2);
appendFileSync(startsFile, `${JSON.stringify({ pid: process.pid, env: process.env })}\n`);

const socket = connect(socketPath);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("error", () => process.exit(1)).on("close", () => process.exit(1));
