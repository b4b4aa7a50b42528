import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api } from "../api/client";
import type { Effect, Tool } from "../api/types";
import { t } from "../i18n";
import { LongText, Name } from "../text/long-text";
import { revealed } from "../text/visible";
import { bind, optionsOf, Select, Switch, TextField } from "../ui/form";
import { useInstant } from "../ui/hooks";
import { Folded, Panel } from "../ui/layout";
import { Badge, EffectBadge, FailureNotice } from "../ui/notice";
import { runsUnasked, Unasked } from "./unasked";
import type { ConnectorProps } from "./use-connector";

const TOOLS_AT_ONCE = 40;
const WORTH_SEARCHING = 10;

type Correction = Effect | "auto";

function ToolRow({ connector, apply, tool }: ConnectorProps & { tool: Tool }): ComponentChild {
  const words = t().tools;
  const open = useSignal(false);
  const save = (patch: { enabled?: boolean; effect?: Correction }): Promise<unknown> =>
    apply(
      api.PATCH("/api/connectors/{name}/tools", {
        params: { path: { name: connector.name } },
        body: { tool: tool.name, ...patch },
      }),
    );
  const enabled = useInstant(tool.enabled, (value) => save({ enabled: value }));
  const effect = useInstant<Correction>(tool.corrected ? tool.effect : "auto", (value) =>
    save({ effect: value }),
  );
  const effects = optionsOf({ auto: words.judged(t().effects[tool.judged_effect]), ...t().effects });

  return (
    <li class="tool">
      <Switch label={revealed(tool.name)} to={enabled} />
      <details class="grow" onToggle={(event) => (open.value = event.currentTarget.open)}>
        <summary>
          <code class="grow">
            <Name text={tool.name} />
          </code>
          {tool.change && <Badge tone="caution">{tool.change.before ? words.changed : words.added}</Badge>}
          {tool.secret !== "none" && <Badge tone="caution">{words.secrets[tool.secret]}</Badge>}
          {tool.corrected && <Badge>{words.corrected}</Badge>}
          {runsUnasked(connector, tool) && <Badge tone="good">{t().unasked.badge}</Badge>}
          <EffectBadge effect={tool.effect} />
        </summary>
        {open.value && (
          <div class="stack tight">
            {tool.title && <LongText text={tool.title} />}
            <div class="muted">
              <LongText text={tool.description ?? t().card.undescribed} />
            </div>
            <Select label={words.effect} hint={words.effectHint} options={effects} to={effect} />
            <Unasked connector={connector} tool={tool} />
          </div>
        )}
      </details>
      <FailureNotice failure={enabled.failure ?? effect.failure} />
    </li>
  );
}

export function Tools({ connector, apply }: ConnectorProps): ComponentChild {
  const words = t().tools;
  const search = useSignal("");
  const wanted = search.value.trim().toLowerCase();
  const tools = connector.tools.filter((tool) =>
    `${tool.name} ${tool.title ?? ""}`.toLowerCase().includes(wanted),
  );
  return (
    <Panel
      title={t().connectors.toolCount(connector.tools.length)}
      lead={connector.tools.length > 0 && words.lead}
    >
      {connector.tools.length > WORTH_SEARCHING && (
        <TextField type="search" label={words.search} to={bind(search)} />
      )}
      {tools.length === 0 && <p class="muted">{wanted ? words.noMatch : words.none}</p>}
      <Folded items={tools} step={TOOLS_AT_ONCE} more={words.more}>
        {(shown) => (
          <ul>
            {shown.map((tool) => (
              <ToolRow key={tool.name} connector={connector} apply={apply} tool={tool} />
            ))}
          </ul>
        )}
      </Folded>
    </Panel>
  );
}
