import { signal } from "@preact/signals";

/** `#/section/item`, such as `#/cards/42` or `#/agents/writer`. */
export interface Route {
  section: string;
  item?: string;
  /** Whom the item is for, as in `#/clients/cursor/writer`. */
  agent?: string;
}

export const TABS = ["inbox", "connectors", "agents", "rules", "activity", "settings"] as const;
export type Tab = (typeof TABS)[number];

/** Sections with no tab of their own, and the tab that each belongs to. */
export const PARENTS = {
  cards: "inbox",
  found: "connectors",
  projects: "connectors",
  clients: "agents",
} satisfies Record<string, Tab>;

export type Section = Tab | keyof typeof PARENTS;

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function readRoute(): Route {
  const [, section = "", item, agent] = location.hash.split("/").map(decode);
  return { section, item, agent };
}

export const route = signal<Route>(readRoute());

addEventListener("hashchange", () => {
  route.value = readRoute();
});

export function href(section: Section, ...parts: (string | undefined)[]): string {
  return ["#", section, ...parts.filter((part) => part !== undefined).map(encodeURIComponent)].join("/");
}

export function go(section: Section, item?: string): void {
  location.assign(href(section, item));
}
