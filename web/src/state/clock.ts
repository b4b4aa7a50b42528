import { signal } from "@preact/signals";

let skew = 0;

/** The server's time, to the second: deadlines are the server's, and this device's clock may differ. */
export const now = signal(Date.now());

function tick(): void {
  now.value = Date.now() + skew;
}

export function setServerTime(serverNow: number): void {
  skew = serverNow - Date.now();
  tick();
}

setInterval(tick, 1000);
