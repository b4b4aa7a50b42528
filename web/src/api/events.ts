import { createParser } from "eventsource-parser";
import { api, unwrap } from "./client";
import type { ServerEvent } from "./types";

export type LiveEvent = ServerEvent | { type: "lost" };
type Listener = (event: LiveEvent) => void;

const CHANNEL = "venia.events";
const REOPEN_MS = 200;
export const RETRY_MS = 1500;

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Uses fetch, since EventSource cannot send the Authorization header. */
async function readStream(listener: Listener, signal: AbortSignal): Promise<void> {
  const body = await unwrap(api.GET("/api/events", { parseAs: "stream", signal }));
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  const parser = createParser({ onEvent: ({ data }) => listener(JSON.parse(data)) });
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) parser.feed(chunk.value);
}

async function keepReading(listener: Listener, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      await readStream(listener, signal);
      // The server ends a stream that fell behind or must sign in afresh. That is no cause for alarm.
      await pause(REOPEN_MS);
    } catch {
      if (signal.aborted) return;
      listener({ type: "lost" });
      await pause(RETRY_MS);
    }
  }
}

/**
 * Delivers the server's events until `signal` aborts. A browser allows six connections to one server,
 * so one tab holds the stream and relays it to the rest.
 */
export function listen(listener: Listener, signal: AbortSignal): void {
  if (!isSecureContext) {
    void keepReading(listener, signal);
    return;
  }
  const tabs = new BroadcastChannel(CHANNEL);
  tabs.onmessage = ({ data }: MessageEvent<LiveEvent>) => listener(data);
  signal.addEventListener("abort", () => tabs.close());
  const relay: Listener = (event) => {
    tabs.postMessage(event);
    listener(event);
  };
  navigator.locks.request(CHANNEL, { signal }, () => keepReading(relay, signal)).catch(() => undefined);
}
