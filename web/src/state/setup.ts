import { computed, signal, untracked } from "@preact/signals";
import { api, type Reply, unwrap } from "../api/client";
import type { Agent, Connector, NewConnectors, Project, Rule, Server, Settings } from "../api/types";
import { now, setServerTime } from "./clock";
import { coalesce } from "./coalesce";

/** All that the owner has configured, replaced whole whenever any of it changes. */
export interface Setup {
  server: Server;
  settings: Settings;
  connectors: Connector[];
  agents: Agent[];
  rules: Rule[];
  projects: Project[];
  notices: NewConnectors[];
}

export const setup = signal<Setup>();

const isInForce = (rule: Rule): boolean => !rule.expires_at || rule.expires_at > now.value;
const lapsedCount = computed(() => setup.value?.rules.filter((rule) => !isInForce(rule)).length);

/** No event tells of a rule running out. This changes when one does, and not with every tick. */
export const rulesInForce = computed(() => {
  const rules = setup.value?.rules ?? [];
  return lapsedCount.value ? untracked(() => rules.filter(isInForce)) : rules;
});

export const refreshSetup = coalesce(async () => {
  const [server, settings, connectors, agents, rules, projects, notices] = await Promise.all([
    unwrap(api.GET("/api/server")),
    unwrap(api.GET("/api/settings")),
    unwrap(api.GET("/api/connectors")),
    unwrap(api.GET("/api/agents")),
    unwrap(api.GET("/api/rules")),
    unwrap(api.GET("/api/projects")),
    unwrap(api.GET("/api/notices")),
  ]);
  setServerTime(server.now);
  setup.value = { server, settings, connectors, agents, rules, projects, notices };
});

/** Resolves once the change is made and shows in `setup`. */
export async function change<Data>(reply: Reply<Data>): Promise<Data> {
  const data = await unwrap(reply);
  // The change stands even if this fails, and reconnecting refreshes again.
  await refreshSetup().catch(() => undefined);
  return data;
}
