import assert from "node:assert/strict";
import { Agent } from "./client.js";
import { Connector } from "./connector.js";
import { Venia } from "./venia.js";

/** Where most scenarios start: the agent `coder`, connected, and granted the recording connector `office`. */
export async function scene(t, { connector, connectorSettings, server, ...connectorOptions } = {}) {
  const office = connector ?? (await Connector.start(t, connectorOptions));
  const venia = await Venia.start(t, server);
  await venia.addConnector("office", office, connectorSettings);
  const token = await venia.addAgent("coder", ["office"]);
  const connect = () => Agent.overHttp(t, venia, token);

  /** Every call the connector has received. A read goes first, so that a call on its way would have landed. */
  async function reached() {
    await (await connect()).runs("office__list_messages", { folder: "barrier" });
    return office.calls.filter((call) => !JSON.stringify(call).includes("barrier"));
  }

  return { venia, office, token, connect, reached, agent: await connect() };
}

/** The index by which an answer picks one of a card's offers. */
export function offer(card, span, scope = "tool", kind = "standing") {
  const index = card.offers.findIndex((it) => it.span === span && it.scope === scope && it.kind === kind);
  assert.ok(index >= 0, `no such offer among ${JSON.stringify(card.offers)}`);
  return { offer: index };
}
