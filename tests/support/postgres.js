import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { defer } from "./cleanup.js";
import { run } from "./processes.js";

const SERVER = process.env.VENIA_TEST_POSTGRES;

export const NEEDS_POSTGRES = { skip: !SERVER && "VENIA_TEST_POSTGRES is not set" };

export async function query(database, sql) {
  const { status, stdout, stderr } = await run("psql", ["--no-psqlrc", "-At", "-c", sql, database]);
  assert.equal(status, 0, stderr);
  return stdout.trim();
}

/** The URL of an empty database that lasts as long as the test. */
export async function freshDatabase(t) {
  const name = `e2e_${randomBytes(8).toString("hex")}`;
  await query(SERVER, `CREATE DATABASE ${name}`);
  defer(t, () => query(SERVER, `DROP DATABASE ${name} WITH (FORCE)`));
  return Object.assign(new URL(SERVER), { pathname: name }).href;
}
