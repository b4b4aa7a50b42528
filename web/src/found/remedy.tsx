import type { ComponentChild } from "preact";
import { api, unwrap } from "../api/client";
import type { Host, Lent } from "../api/types";
import { PROGRAM_NAMES } from "../clients/programs";
import { t } from "../i18n";
import { change, setup } from "../state/setup";
import { Name } from "../text/long-text";
import { type Resource, useResource } from "../ui/hooks";
import { ServerWords } from "../ui/notice";

const loadHosts = (): Promise<Host[]> => unwrap(api.GET("/api/hosts"));

/** The programs that lend their connectors, kept up to date. */
export function useHosts(): Resource<Host[]> {
  return useResource(loadHosts, setup.value);
}

export function checkHosts(): Promise<Host[]> {
  return change(api.POST("/api/hosts/check"));
}

/** The steps that mend a connector in the program that lends it. */
export function Remedy({ host, lent }: { host: Host["host"]; lent: Lent }): ComponentChild {
  const words = t().found.remedies;
  const name = <Name text={lent.name} />;
  if (lent.state === "pending") return <p>{words.pending}</p>;
  if (lent.account) return <p>{words.account[host](name)}</p>;
  if (lent.state === "failed") return <p>{words.failed(PROGRAM_NAMES[host], name)}</p>;
  return <p>{words.signIn[host](name)}</p>;
}

/** The same for a connector in Venia. If its program doesn't list it as unready, the server's words do. */
export function RemedyFor({
  connector,
  otherwise,
}: {
  connector: string;
  otherwise: string;
}): ComponentChild {
  const { data: hosts = [] } = useHosts();
  for (const { host, connectors } of hosts) {
    const lent = connectors.find((each) => each.connector === connector && each.state !== "ready");
    if (lent) return <Remedy host={host} lent={lent} />;
  }
  return <ServerWords text={otherwise} />;
}
