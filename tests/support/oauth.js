import assert from "node:assert/strict";
import { Agent } from "./client.js";
import { Connector } from "./connector.js";
import { send } from "./http.js";
import { Provider, SCOPES } from "./provider.js";
import { textResult } from "./tools.js";
import { Venia } from "./venia.js";

const METADATA_PATH = "/.well-known/oauth-protected-resource/mcp";

/**
 * The recording connector, open only to `provider`'s tokens. Its `list_messages` names the account.
 * `needs` has the further scope that a tool wants, and `hints` says whether a refusal points to the metadata.
 */
export async function protectedConnector(t, provider, { needs = {}, hints = true } = {}) {
  const connector = await Connector.start(t);
  const resource = connector.address.service.url;
  const metadata = { resource, authorization_servers: [provider.url], scopes_supported: [SCOPES[0]] };
  const hint = hints ? [`resource_metadata="${new URL(METADATA_PATH, resource)}"`] : [];
  const refuse = (response, status, ...fields) =>
    response.writeHead(status, { "www-authenticate": `Bearer ${[...fields, ...hint].join(", ")}` }).end();

  connector.intercept = async (request, response, body) => {
    if (request.url === METADATA_PATH) {
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(metadata));
    }
    if (!request.url.startsWith("/mcp")) return response.writeHead(404).end();
    const token = await provider.inspect(request.headers.authorization?.replace("Bearer ", ""));
    if (token?.aud !== resource) return refuse(response, 401, 'error="invalid_token"');
    const scope = needs[body && JSON.parse(body).params?.name];
    if (scope && !token.scopes.has(scope)) {
      return refuse(response, 403, 'error="insufficient_scope"', `scope="${scope}"`);
    }
    request.auth = { account: token.accountId, token: token.jti };
    return false;
  };
  connector.handlers.list_messages = (_, { authInfo }) => textResult(`mail of ${authInfo.account}`);
  return connector;
}

/**
 * Does what a person does in a browser at the provider's pages, and returns the address that they are then
 * sent to, unvisited. With no `account` they refuse.
 */
export async function consent(address, account) {
  const cookies = new Map();
  async function load(url, options) {
    const headers = { cookie: [...cookies.values()].join("; "), "content-type": "text/plain" };
    const page = await send(url, { headers, ...options });
    for (const line of page.headers["set-cookie"] ?? []) cookies.set(line.split("=")[0], line.split(";")[0]);
    assert.ok(page.status < 400, `the provider answered ${page.status}: ${page.text}`);
    return page.headers.location;
  }
  let url = new URL(address);
  for (const { origin } = url; url.origin === origin; ) {
    const next = (await load(url)) ?? (await load(url, { method: "POST", body: `account=${account}` }));
    url = new URL(next, url);
  }
  return url.href;
}

export async function beginSignIn(venia, name) {
  return (await venia.api.post(`/connectors/${name}/sign-in`)).url;
}

/** The whole trip through the browser, until the connector is ready. */
export async function signInTo(venia, name, account = "work") {
  await send(await consent(await beginSignIn(venia, name), account));
  return venia.connectorIs(name, "ready");
}

/** The connector `office` behind a real provider, granted to the agent `coder`, and not signed in yet. */
export async function lockedScene(t, { provider: providerOptions, client, server, ...protection } = {}) {
  const provider = await Provider.start(t, providerOptions);
  const office = await protectedConnector(t, provider, protection);
  const venia = await Venia.start(t, server);
  await venia.addConnector("office", { address: { service: { ...office.address.service, ...client } } });
  const token = await venia.addAgent("coder", ["office"]);
  const connect = () => Agent.overHttp(t, venia, token);
  return { provider, office, venia, connect, agent: await connect() };
}

export async function signedInScene(t, options) {
  const stage = await lockedScene(t, options);
  await signInTo(stage.venia, "office");
  return stage;
}
