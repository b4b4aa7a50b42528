import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";

export const newKey = () => randomBytes(16).toString("hex");

/** How a setting names a variable. */
export const variable = (name) => `\${${name}}`;

/** Everything that Venia shows, prints or stores, by where it was found. */
async function everythingVisible(venia) {
  const found = { "the server's output": venia.output };
  const connectors = (await venia.api.get("/connectors")).map(({ name }) => `/connectors/${name}`);
  for (const path of ["/connectors", ...connectors, "/agents", "/cards", "/activity", "/server", "/hosts"]) {
    found[path] = JSON.stringify(await venia.api.get(path));
  }
  found["connector list"] = await venia.run("connector", "list");
  found.doctor = JSON.stringify(await venia.attempt(["doctor"]));
  for (const name of await readdir(venia.dataFolder, { recursive: true })) {
    const path = join(venia.dataFolder, name);
    if ((await stat(path)).isFile()) found[name] = await readFile(path, "latin1");
  }
  return found;
}

/** `alsoSeen` holds whatever else the test was shown, by name. */
export async function assertNowhere(venia, secrets, alsoSeen = {}) {
  const places = {
    ...(await everythingVisible(venia)),
    [Object.keys(alsoSeen).join(" or ")]: JSON.stringify(alsoSeen),
  };
  for (const [place, text] of Object.entries(places)) {
    for (const [name, secret] of Object.entries(secrets)) {
      assert.ok(!text.includes(secret), `the ${name} is in ${place}`);
    }
  }
}
