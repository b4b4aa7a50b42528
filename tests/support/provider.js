import { generateKeyPairSync, randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import Oidc from "oidc-provider";
import { listen } from "./http.js";

const SIGNING_KEY = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const HOUR = 3600;

export const SCOPES = ["mail.read", "mail.send"];

// Its own pages load fonts from the internet.
const CONSENT_PAGE = `<!doctype html><title>Sign in</title>
  <form method="post"><label>Account <input name="account"></label><button>Approve</button></form>`;

/** A real oidc-provider, whose refresh tokens work once. */
export class Provider {
  /** Every token that it has issued: `{ kind, value }`. */
  issued = [];
  /** The metadata of each client that registered itself. */
  registrations = [];
  /** The parameters of each request for consent. */
  consents = [];
  renewals = 0;
  /** Paths that answer 503. */
  down = new Set();

  /** `clients` were registered by hand, and `documents` are client metadata documents, by address. */
  static async start(t, { hostname = "127.0.0.1", ...options } = {}) {
    const provider = new Provider();
    const { server } = await listen(t, (...exchange) => provider.#answer(...exchange));
    provider.url = `http://${hostname}:${server.address().port}`;
    provider.#configure(options);
    return provider;
  }

  #configure({
    clients = [],
    documents,
    registration = true,
    revocation = true,
    offline = true,
    seconds = HOUR,
  }) {
    const scope = SCOPES.join(" ");
    this.oidc = new Oidc(this.url, {
      clients,
      scopes: [...SCOPES, ...(offline ? ["offline_access"] : [])],
      features: {
        devInteractions: { enabled: false },
        registration: { enabled: registration },
        revocation: {
          enabled: revocation,
          allowedPolicy: (_, client, it) => it.clientId === client.clientId,
        },
        clientIdMetadataDocument: { enabled: Boolean(documents), ack: "draft-03" },
        resourceIndicators: { getResourceServerInfo: (_, audience) => ({ scope, audience }) },
      },
      fetch: async (url) => Response.json(documents[url]),
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
      issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
      rotateRefreshToken: true,
      expiresWithSession: () => false,
      renderError: (context, error) => Object.assign(context, { body: error }),
      ttl: { AccessToken: seconds, RefreshToken: HOUR, Grant: HOUR, Interaction: HOUR, Session: HOUR },
      clockTolerance: 0,
      jwks: { keys: [SIGNING_KEY] },
      cookies: { keys: [randomBytes(16).toString("hex")] },
    });
    this.oidc.on("access_token.saved", ({ jti }) => this.issued.push({ kind: "AccessToken", value: jti }));
    this.oidc.on("refresh_token.saved", ({ jti }) => this.issued.push({ kind: "RefreshToken", value: jti }));
    this.oidc.on("registration_create.success", (_, client) => this.registrations.push(client.metadata()));
    this.oidc.on(
      "grant.success",
      ({ oidc }) => oidc.params.grant_type === "refresh_token" && this.renewals++,
    );
  }

  #answer(request, response) {
    if (this.down.has(request.url)) return response.writeHead(503).end();
    if (!request.url.startsWith("/interaction/")) return this.oidc.callback()(request, response);
    if (request.method === "POST") return this.#consent(request, response);
    response.writeHead(200, { "content-type": "text/html" }).end(CONSENT_PAGE);
  }

  async #consent(request, response) {
    const accountId = new URLSearchParams(await text(request)).get("account");
    const { params } = await this.oidc.interactionDetails(request, response);
    this.consents.push(params);
    if (!accountId) return this.oidc.interactionFinished(request, response, { error: "access_denied" });
    const grant = new this.oidc.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(params.resource, params.scope);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await this.oidc.interactionFinished(request, response, result);
  }

  /** What an access token stands for, unless it has expired or was revoked. */
  async inspect(value) {
    const token = await this.oidc.AccessToken.find(value);
    return token && (await this.oidc.Grant.find(token.grantId)) && token;
  }

  async #stillValid(kinds) {
    const issued = this.issued.filter(({ kind }) => kinds.includes(kind));
    const found = await Promise.all(issued.map(({ kind, value }) => this.oidc[kind].find(value)));
    return found.filter((token) => token?.isValid);
  }

  async validTokens() {
    return (await this.#stillValid(["AccessToken", "RefreshToken"])).map(({ jti }) => jti);
  }

  async expire(...kinds) {
    for (const token of await this.#stillValid(kinds)) await token.destroy();
  }

  expireAccessTokens = () => this.expire("AccessToken");

  /** Every token that it has issued, by a name that tells which. */
  get secrets() {
    return Object.fromEntries(this.issued.map(({ kind, value }, index) => [`${kind} ${index}`, value]));
  }
}
