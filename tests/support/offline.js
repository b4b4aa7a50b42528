import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";

/**
 * Starts this test file again in a network namespace that has only loopback, unless it is in one already.
 * Returns test options, which skip with the reason where the system allows no such namespace.
 */
export function withLoopbackOnly() {
  if (Object.keys(networkInterfaces()).join() === "lo") return {};

  const script = 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"';
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const isolated = (command, stdio) =>
    spawnSync("unshare", ["--net", ...asRoot, "sh", "-c", script, "sh", ...command], { stdio });

  const probe = isolated(["true"], "pipe");
  if (probe.status !== 0) return { skip: `no network namespace here: ${probe.error ?? probe.stderr}` };
  process.exit(isolated(process.argv, "inherit").status ?? 1);
}
