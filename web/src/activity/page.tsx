import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useCallback } from "preact/hooks";
import { api, unwrap } from "../api/client";
import type { Line } from "../api/types";
import { OUTCOME_TONES } from "../card/ending";
import { t } from "../i18n";
import { href } from "../router";
import { activityVersion } from "../state/live";
import type { Setup } from "../state/setup";
import { Name } from "../text/long-text";
import { Button } from "../ui/button";
import { named, Select } from "../ui/form";
import { useResource } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Empty, Page } from "../ui/layout";
import { Badge, FailureNotice } from "../ui/notice";
import { Moment } from "../ui/time";

const PAGE_SIZE = 50;

function decision({ verdict, card_state, answered_by }: Line): string {
  if (!card_state || card_state === "open") return t().activity.verdicts[verdict];
  return answered_by ? t().activity.byYou(t().cardStates[card_state]) : t().cardStates[card_state];
}

/** The log gives one reason for an "always ask" rule and for a definition that awaits acceptance. */
function why({ verdict, reason }: Line): string {
  return verdict === "ask" && reason === "owner-rule" ? t().activity.ruleOrChange : t().reasons[reason];
}

function LineView({ line }: { line: Line }): ComponentChild {
  const unknown = line.outcome === "unknown";
  const Row = line.card ? "a" : "div";
  const facts = [
    line.agent,
    decision(line),
    why(line),
    typeof line.size === "number" && t().activity.size(line.size),
  ];
  return (
    <li class={unknown ? "unknown" : undefined}>
      <Row class="item line" href={line.card ? href("cards", line.card) : undefined}>
        <span class="tile" role="img" aria-label={t().effects[line.effect]} title={t().effects[line.effect]}>
          <Icon name={line.effect} />
        </span>
        <span class="grow">
          <strong>{line.connector}</strong> · <Name text={line.tool} />
          <span class="summary">{facts.filter(Boolean).join(" · ")}</span>
          {unknown && <span class="summary">{t().outcomeSentences.unknown}</span>}
        </span>
        <span class="result">
          <Badge tone={OUTCOME_TONES[line.outcome]} icon={unknown ? "warning" : undefined}>
            {t().outcomes[line.outcome]}
          </Badge>
          <Moment at={line.at} />
        </span>
        <Icon name="next" />
      </Row>
    </li>
  );
}

interface View {
  agent: string;
  connector: string;
  /** The last line of each page turned so far. */
  turned: string[];
}

export function ActivityPage({ setup }: { setup: Setup }): ComponentChild {
  const words = t().activity;
  const view = useSignal<View>({ agent: "", connector: "", turned: [] });
  const { agent, connector, turned } = view.value;
  const load = useCallback(() => {
    // One line more than is shown tells whether there is an older page.
    const query = {
      limit: PAGE_SIZE + 1,
      before: turned.at(-1),
      agent: agent || undefined,
      connector: connector || undefined,
    };
    return unwrap(api.GET("/api/activity", { params: { query } }));
  }, [agent, connector, turned]);
  const { data, failure } = useResource(load, activityVersion.value);
  const lines = data?.slice(0, PAGE_SIZE) ?? [];
  const lastOfFullPage = data && data.length > PAGE_SIZE ? lines.at(-1)?.id : undefined;

  function filter(by: "agent" | "connector", items: { name: string }[]): ComponentChild {
    return (
      <Select
        label={t()[by]}
        options={[{ value: "", label: words.all }, ...named(items)]}
        to={{
          value: view.value[by],
          set: (name) => (view.value = { ...view.value, [by]: name, turned: [] }),
        }}
      />
    );
  }

  function turn(pages: string[]): void {
    view.value = { ...view.value, turned: pages };
    scrollTo(0, 0);
  }

  return (
    <Page title={t().nav.activity} lead={words.lead}>
      <div class="fields filters">
        {filter("agent", setup.agents)}
        {filter("connector", setup.connectors)}
      </div>
      <FailureNotice failure={failure} />
      {data?.length === 0 && (
        <Empty
          icon="activity"
          title={words.emptyTitle}
          lead={agent || connector ? words.noMatch : words.emptyLead}
        />
      )}
      {lines.length > 0 && (
        <ul class="list">
          {lines.map((line) => (
            <LineView key={line.id} line={line} />
          ))}
        </ul>
      )}
      {(turned.length > 0 || lastOfFullPage) && (
        <div class="row end">
          <span class="hint grow">{words.page(turned.length + 1)}</span>
          <Button disabled={turned.length === 0} onClick={() => turn(turned.slice(0, -1))}>
            {words.newer}
          </Button>
          <Button
            disabled={!lastOfFullPage}
            onClick={() => lastOfFullPage && turn([...turned, lastOfFullPage])}
          >
            {words.older}
          </Button>
        </div>
      )}
    </Page>
  );
}
