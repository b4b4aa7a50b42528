import { signal } from "@preact/signals";
import { api, keepKey, type Reply, unwrap } from "../api/client";
import { pause, RETRY_MS } from "../api/events";

export const session = signal<"unknown" | "unclaimed" | "signed_out" | "signed_in">("unknown");
export const connectionLost = signal(false);

api.use({
  onResponse({ response }) {
    if (response.status === 401 && session.value === "signed_in") void checkSession();
  },
});

/** Asks until the server answers. */
export async function checkSession(): Promise<void> {
  for (;;) {
    const reply = await unwrap(api.GET("/api/session")).catch(() => undefined);
    connectionLost.value = !reply;
    if (reply) {
      session.value = reply.state;
      return;
    }
    await pause(RETRY_MS);
  }
}

// Another tab signed in or out.
addEventListener("storage", () => void checkSession());

export async function enter(reply: Reply<{ key: string }>): Promise<void> {
  keepKey((await unwrap(reply)).key);
  session.value = "signed_in";
}

export async function signOut(): Promise<void> {
  await unwrap(api.DELETE("/api/session"));
  keepKey(null);
  // Reloading drops the cards, drafts and tokens held in memory.
  location.reload();
}
