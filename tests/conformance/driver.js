// The "client" that the suite starts, with the scenario's URL as its argument. It plays the people around
// Venia: the owner, their browser and their agent. Only Venia speaks MCP or OAuth to the scenario.
// The agent is always a legacy client, so whatever the stateless revision demands is left to Venia.
import assert from "node:assert/strict";
import { test } from "node:test";
import { succeeded } from "../support/client.js";
import { Process } from "../support/processes.js";
import { connectClient } from "../support/protocol-client.js";
import { BINARY, Venia } from "../support/venia.js";
import { until } from "../support/wait.js";
import { trustedAgent } from "./owner.js";

const NAME = "scenario";
const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");

/** More than the suite tolerates, so that it is Venia that has to stop asking. */
const SIGN_INS = 5;

test(scenario, async (t) => {
  const venia = await Venia.start(t);
  await venia.run("add", NAME, process.argv.at(-1), ...registration());
  await signInWhileAsked(venia);

  const client = await connectClient(t, venia, await trustedAgent(t, venia, NAME), {
    // Showing a form with its defaults filled in is the job of the program that the person is looking at.
    capabilities: { elicitation: { form: { applyDefaults: true } }, sampling: {}, roots: {} },
    answers: { "elicitation/create": submitForm, "roots/list": () => ({ roots: [] }) },
  });

  async function submitForm() {
    if (scenario === "sep-2322-client-request-state") await call({ name: "test_mrtr_unrelated" });
    return { action: "accept", content: {} };
  }

  async function call(params) {
    const result = await client.callTool({ arguments: {}, ...params });
    succeeded(result.isError && (await signInWhileAsked(venia)) ? await client.callTool(params) : result);
  }

  const { tools } = await client.listTools();
  for (const params of context.toolCalls ?? callsFor(tools)) await call(params);
  for (const { uri } of (await client.listResources()).resources) await client.readResource({ uri });
  for (const { name } of (await client.listPrompts()).prompts) await client.getPrompt({ name });
});

/** What the owner was told to enter, if the service does not register clients by itself. */
function registration() {
  if (scenario === "auth/basic-cimd") {
    return ["--client-id", "https://conformance-test.local/client-metadata.json"];
  }
  const { client_id: id, client_secret: secret } = context;
  return [...(id ? ["--client-id", id] : []), ...(secret ? ["--client-secret", secret] : [])];
}

/** Every tool that Venia offers is called, so one that it should have dropped is noticed. */
function callsFor(tools) {
  if (scenario === "json-schema-ref-no-deref") return []; // Its server can only list.
  const args = {
    add_numbers: { a: 2, b: 3 },
    valid_tool: { region: "north" },
    json_schema_echo: { schema: tools.find(({ name }) => name === "json_schema_2020_12_tool")?.inputSchema },
  };
  return tools.map(({ name }) => ({ name, arguments: args[name] ?? {} }));
}

/** Returns whether Venia asked at all. */
async function signInWhileAsked(venia) {
  for (let count = 0; count < SIGN_INS; count++) {
    const { failure, sign_in } = await venia.json("connector", "show", NAME);
    if (failure?.code !== "sign_in" && !sign_in.wants_more) return count > 0;
    await signIn(venia);
  }
  assert.fail(`Venia still asks after ${SIGN_INS} sign-ins`);
}

async function signIn(venia) {
  const args = ["connector", "sign-in", NAME, "--no-open", "--json"];
  const command = new Process(BINARY, args, { env: venia.ownerEnv, timeout: 20_000 });
  await until("an address", () => command.stdout.includes("\n") || command.child.exitCode !== null);
  // The suite's authorization servers consent at once, so the browser only has redirects to follow.
  if (command.stdout) await fetch(JSON.parse(command.stdout.split("\n")[0]).url);
  const { stdout, stderr } = await command.finished;
  const { sign_in } = await venia.json("connector", "show", NAME);
  // A failure here is the right outcome of some scenarios. The suite knows which.
  assert.ok(stdout && !sign_in.error, stderr);
}
