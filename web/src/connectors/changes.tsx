import type { ComponentChild } from "preact";
import { useRef } from "preact/hooks";
import { api } from "../api/client";
import { t } from "../i18n";
import { Diff } from "../text/diff";
import { Name } from "../text/long-text";
import { ActionButton } from "../ui/button";
import { Folded, Panel } from "../ui/layout";
import { Badge } from "../ui/notice";
import { useSteady } from "../ui/steady";
import type { ConnectorProps } from "./use-connector";

/** Definitions that differ from those the owner accepted. Accept names the very update on show. */
export function Changes({ connector, apply, update }: ConnectorProps & { update: string }): ComponentChild {
  const words = t().changes;
  const changed = connector.tools.flatMap(({ name, change }) => (change ? [{ name, ...change }] : []));
  const footer = useRef<HTMLDivElement>(null);
  const steady = useSteady(footer, update);
  const accept = (): Promise<unknown> =>
    apply(
      api.POST("/api/connectors/{name}/accept", {
        params: { path: { name: connector.name } },
        body: { update },
      }),
    );
  return (
    <Panel title={words.title(changed.length)} lead={words.lead}>
      <Folded items={changed} step={10} more={t().tools.more}>
        {(shown) =>
          shown.map(({ name, before, after }) => (
            <div key={name} class="stack tight">
              <h3 class="row">
                <code>
                  <Name text={name} />
                </code>
                <Badge tone="caution">{before ? t().tools.changed : t().tools.added}</Badge>
              </h3>
              <Diff before={before ?? ""} after={after} />
            </div>
          ))
        }
      </Folded>
      <div ref={footer} class="row">
        <ActionButton look="primary" disabled={!steady} action={accept}>
          {words.accept}
        </ActionButton>
      </div>
    </Panel>
  );
}
