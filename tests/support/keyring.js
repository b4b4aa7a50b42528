import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { defer, temporaryFolder } from "./cleanup.js";
import { Process, run } from "./processes.js";
import { until } from "./wait.js";

/** Unlike the usual session bus, it starts no service by itself, so nothing outlives the test. */
const busSettings = (address) => `<busconfig>
  <listen>${address}</listen>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>`;

/** A session bus of the test's own, on which a real gnome-keyring can be started and stopped. */
export async function sessionBus(t) {
  const home = await temporaryFolder(t);
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(home, "bus")}` };
  const options = { env: { ...env, PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home }, cwd: home };
  const start = (program, ...args) => {
    const daemon = new Process(program, args, options);
    defer(t, () => daemon.kill());
    return daemon;
  };
  await writeFile(join(home, "bus.conf"), busSettings(env.DBUS_SESSION_BUS_ADDRESS));
  await start("dbus-daemon", "--config-file=bus.conf", "--nofork", "--print-address").firstLine();

  async function startKeyring() {
    const keyring = start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets");
    keyring.child.stdin.end("a throwaway password");
    const login = ["--dest=org.freedesktop.secrets", "/org/freedesktop/secrets/aliases/default"];
    const isLocked = [
      "org.freedesktop.DBus.Properties.Get",
      "string:org.freedesktop.Secret.Collection",
      "string:Locked",
    ];
    const ask = () => run("dbus-send", ["--session", "--print-reply", ...login, ...isLocked], options);
    await until("the keyring to be unlocked", async () => (await ask()).stdout.includes("boolean false"));
    return keyring;
  }

  /** The secrets that the keyring holds for Venia. */
  async function secrets() {
    const { stdout } = await run("secret-tool", ["search", "--all", "service", "venia"], options);
    return [...stdout.matchAll(/^secret = (.*)$/gm)].map(([, secret]) => secret);
  }

  return { env, startKeyring, secrets };
}
