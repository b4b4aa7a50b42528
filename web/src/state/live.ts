import { signal } from "@preact/signals";
import { type LiveEvent, listen, RETRY_MS } from "../api/events";
import { receiveCard, syncCards } from "./cards";
import { connectionLost } from "./session";
import { refreshSetup } from "./setup";

/** Rises whenever the activity log may have changed. */
export const activityVersion = signal(0);

/** Keeps the app's state in step with the server until the returned function is called. */
export function stayLive(): () => void {
  const stop = new AbortController();
  let retry: number | undefined;

  function recover(): void {
    if (stop.signal.aborted) return;
    connectionLost.value = true;
    clearTimeout(retry);
    retry = setTimeout(catchUp, RETRY_MS);
  }

  function catchUp(): void {
    clearTimeout(retry);
    Promise.all([refreshSetup(), syncCards()]).then(() => {
      connectionLost.value = false;
      activityVersion.value++;
    }, recover);
  }

  function handle(event: LiveEvent): void {
    if (event.type === "ready") catchUp();
    else if (event.type === "lost") connectionLost.value = true;
    else if (event.type === "card") receiveCard(event.card);
    else if (event.what === "activity") activityVersion.value++;
    else refreshSetup().catch(recover);
  }

  listen(handle, stop.signal);
  // A tab that joins another tab's stream hears no "ready".
  catchUp();
  return () => {
    stop.abort();
    connectionLost.value = false;
    clearTimeout(retry);
  };
}
