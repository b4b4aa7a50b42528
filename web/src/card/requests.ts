import type { Call } from "../api/types";

/** What can wait on a card without being a tool. Its method stands where a tool's name would. */
const REQUESTS = ["sampling/createMessage", "resources/read", "resources/subscribe", "prompts/get"] as const;

export function requestOf(tool: string): (typeof REQUESTS)[number] | undefined {
  return REQUESTS.find((method) => method === tool);
}

export function isSampling({ tool }: Call): boolean {
  return requestOf(tool) === "sampling/createMessage";
}
