import { ResourceNotFoundError } from "@modelcontextprotocol/server";
import { connectClient } from "./protocol-client.js";
import { ERAS, fullServer, offerServer } from "./protocol-servers.js";
import { officeTools, textResult } from "./tools.js";
import { Venia } from "./venia.js";

/** Each era of client, with each era and transport of connector. */
export const CROSSINGS = ERAS.flatMap((clientEra) =>
  ERAS.flatMap((era) =>
    ["http", "stdio"].map((transport) => ({
      title: `from a ${clientEra} client to a ${era} connector on ${transport}`,
      client: { era: clientEra },
      connector: { era, transport },
    })),
  ),
);

/** A server on the SDK that offers everything, signs what it returns with its name, and records each request. */
export class FullConnector {
  tools = officeTools();
  prompts = [{ name: "summary", arguments: [{ name: "topic" }] }];
  resources = [{ name: "readme", uri: "notes://readme" }];
  templates = [{ name: "page", uriTemplate: "notes://pages/{page}" }];
  /** By tool name: `(args, request) => result`, where `request` is the SDK's `mcpReq`. Others answer "done". */
  handlers = {};
  #requests = [];

  static async start(t, name, options = {}) {
    const connector = Object.assign(new FullConnector(), { name });
    return Object.assign(connector, await offerServer(t, options, () => connector.#build()));
  }

  /** The parameters of each request for one method, less the protocol's own. */
  received(method) {
    const matching = this.#requests.filter((request) => request.method === method);
    return matching.map(({ params: { _meta, ...params } }) => params);
  }

  #methods = {
    "tools/list": () => ({ tools: this.tools }),
    "tools/call": (params, request) =>
      this.handlers[params.name]?.(params.arguments, request) ?? textResult("done"),
    "prompts/list": () => ({ prompts: this.prompts }),
    "prompts/get": ({ name, arguments: args }) => ({
      messages: [{ role: "user", content: { type: "text", text: `${this.name}: ${name} of ${args.topic}` } }],
    }),
    "resources/list": () => ({ resources: this.resources }),
    "resources/templates/list": () => ({ resourceTemplates: this.templates }),
    "resources/read": ({ uri }) => {
      if (uri.endsWith("missing")) throw new ResourceNotFoundError(uri);
      return { contents: [{ uri, text: `${this.name}: ${uri}` }] };
    },
    "resources/subscribe": () => ({}),
    "resources/unsubscribe": () => ({}),
    "completion/complete": ({ ref, argument }) => ({
      completion: { values: [`${this.name}: ${ref.name ?? ref.uri} ${argument.value}`] },
    }),
  };

  #build() {
    const recorded = (method) => (params, context) => {
      this.#requests.push({ method, params });
      return this.#methods[method](params, context.mcpReq);
    };
    return fullServer(
      this.name,
      Object.fromEntries(Object.keys(this.#methods).map((it) => [it, recorded(it)])),
    );
  }
}

/** The agent `coder`, granted the full connector `office`, and a way to connect clients as that agent. */
export async function bridge(t, { connector, client } = {}) {
  const office = await FullConnector.start(t, "office", connector);
  const venia = await Venia.start(t);
  await venia.addConnector("office", office);
  const coder = { name: "coder", token: await venia.addAgent("coder", ["office"]) };
  const connect = (options, agent = coder) => connectClient(t, venia, agent, { ...client, ...options });
  return { venia, office, coder, connect };
}

export const call = (client, tool, args = {}, options = undefined) =>
  client.callTool({ name: `office__${tool}`, arguments: args }, options);

export const noticesOf = (client, kind) =>
  client.notices.filter(({ method }) => method === `notifications/${kind}`).map(({ params }) => params);
