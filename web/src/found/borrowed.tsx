import type { ComponentChild } from "preact";
import { api } from "../api/client";
import type { Host, Lent } from "../api/types";
import { PROGRAM_NAMES } from "../clients/programs";
import { t } from "../i18n";
import { href } from "../router";
import { change, type Setup } from "../state/setup";
import { Name } from "../text/long-text";
import { ActionButton, Button } from "../ui/button";
import { useAction } from "../ui/hooks";
import { Panel } from "../ui/layout";
import { Badge, ErrorNotice, FailureNotice, Notice, type Tone } from "../ui/notice";

import { checkHosts, Remedy, useHosts } from "./remedy";

const TONES: Record<Lent["state"], Tone> = {
  ready: "good",
  needs_sign_in: "caution",
  failed: "bad",
  pending: "info",
};

/** A name that Venia accepts and no connector has, as close to the program's own as can be. */
function freeName(wanted: string, { connectors }: Setup): string {
  const base =
    wanted
      .replace(/[^A-Za-z0-9_.-]+/g, "-")
      .replace(/^[^A-Za-z0-9]+/, "")
      .slice(0, 60) || "borrowed";
  let name = base;
  for (let count = 2; connectors.some((each) => each.name.toLowerCase() === name.toLowerCase()); count++)
    name = `${base}-${count}`;
  return name;
}

function LentRow({ host, lent, setup }: { host: Host["host"]; lent: Lent; setup: Setup }): ComponentChild {
  const words = t().found;
  const name = (
    <strong>
      <Name text={lent.name} />
    </strong>
  );
  const facts = [
    lent.account ? words.account : words.server,
    lent.state === "ready" && t().connectors.toolCount(lent.tool_count),
  ];
  const borrow = (): Promise<unknown> =>
    change(
      api.POST("/api/connectors", {
        body: { name: freeName(lent.name, setup), borrowed: { host, key: lent.key } },
      }),
    );
  return (
    <li class="stack tight">
      <div class="row">
        <span class="grow">
          {lent.connector ? <a href={href("connectors", lent.connector)}>{name}</a> : name}
          <span class="summary">{facts.filter(Boolean).join(" · ")}</span>
        </span>
        <Badge tone={TONES[lent.state]}>{words.states[lent.state]}</Badge>
        {!lent.connector && lent.state === "ready" && (
          <ActionButton action={borrow}>{words.borrow}</ActionButton>
        )}
      </div>
      {lent.state !== "ready" && (
        <Notice tone="caution">
          <Remedy host={host} lent={lent} />
        </Notice>
      )}
    </li>
  );
}

function HostView({
  view,
  checking,
  setup,
}: {
  view: Host;
  checking: boolean;
  setup: Setup;
}): ComponentChild {
  const words = t().found;
  const { host, installed, version, error, connectors } = view;

  function summary(): string {
    if (checking) return words.checking;
    if (!installed) return words.notInstalled;
    return error ? "" : words.count(connectors.length);
  }

  return (
    <div class="lender stack tight">
      <div>
        <h3>
          {words.onThisMachine(PROGRAM_NAMES[host])}{" "}
          {version && (
            <Badge>
              <Name text={version} />
            </Badge>
          )}
        </h3>
        <p class="hint" role="status">
          {summary()}
        </p>
      </div>
      {!checking && installed && error && (
        <ErrorNotice message={words.failed(PROGRAM_NAMES[host])} detail={error} />
      )}
      {!checking && connectors.length > 0 && (
        <ul class="entries">
          {connectors.map((lent) => (
            <LentRow key={lent.key} host={host} lent={lent} setup={setup} />
          ))}
        </ul>
      )}
    </div>
  );
}

export function Borrowed({ setup }: { setup: Setup }): ComponentChild {
  const words = t().found;
  const hosts = useHosts();
  const { busy, failure, run } = useAction();
  const checking = busy || hosts.data?.some((host) => host.checking);

  async function check(): Promise<void> {
    await checkHosts();
    await hosts.reload();
  }

  return (
    <Panel
      title={words.borrowed}
      lead={words.borrowedLead}
      actions={
        <Button busy={checking} onClick={() => run(check)}>
          {checking ? words.checking : words.check}
        </Button>
      }
    >
      <FailureNotice failure={failure ?? hosts.failure} />
      {hosts.data?.map((view) => (
        <HostView key={view.host} view={view} checking={busy || view.checking} setup={setup} />
      ))}
      <Notice icon="borrowed">{words.termsOfBoth}</Notice>
    </Panel>
  );
}
