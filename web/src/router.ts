import { signal } from "@preact/signals";

/** `#/section/item`, such as `#/cards/42` or `#/agents/writer`. */
export interface Route {
  section: string;
  item?: string;
}

export type Section = "inbox" | "cards" | "connectors" | "agents" | "rules" | "activity" | "settings";

function readRoute(): Route {
  const [, section = "", item] = location.hash.split("/");
  try {
    return { section, item: item && decodeURIComponent(item) };
  } catch {
    return { section, item };
  }
}

export const route = signal<Route>(readRoute());

addEventListener("hashchange", () => {
  route.value = readRoute();
});

export function href(section: Section, item?: string): string {
  return item === undefined ? `#/${section}` : `#/${section}/${encodeURIComponent(item)}`;
}

export function go(section: Section, item?: string): void {
  location.assign(href(section, item));
}
