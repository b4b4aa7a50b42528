import { once } from "node:events";
import { createInterface } from "node:readline";
import { defer } from "../support/cleanup.js";
import { bearer, open } from "../support/http.js";

/** Adds an agent that sees `connector` under the server's own names, with an owner who allows every card. */
export async function trustedAgent(t, venia, connector) {
  const name = "suite";
  const token = await venia.addAgent(name, [connector]);
  await venia.run("agent", "set", name, "--own-names", "true");

  const events = await open(`${venia.url}/api/events`, { headers: bearer(venia.ownerToken) });
  const lines = createInterface({ input: events.setTimeout(0) }).on("error", () => {});
  defer(t, () => events.destroy());
  lines.on("line", (line) => {
    const { card } = line.startsWith("data:") ? JSON.parse(line.slice("data:".length)) : {};
    if (card?.state === "open") venia.allow(card).catch(unlessClosed);
  });
  await once(lines, "line");
  return { name, token };
}

/** A scenario may hang up before its card is answered. */
function unlessClosed(error) {
  if (error.code !== "card_closed") throw error;
}
