import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import type { Call, Card } from "../api/types";
import { t } from "../i18n";
import { href } from "../router";
import { type Entry, isOpen } from "../state/cards";
import { hasHidden } from "../text/hidden";
import { LongText, Name } from "../text/long-text";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { Badge, EffectBadge, Notice } from "../ui/notice";
import { ArgumentsView } from "./arguments";
import { Conversation } from "./conversation";
import { Editor } from "./editor";
import { readArguments } from "./fields";
import { isSampling, requestOf } from "./requests";

function Destination({ call }: { call: Call }): ComponentChild {
  const { kind, address } = call.goes_to;
  return (
    <span class="goes-to">
      <Icon name={kind} />
      <span>
        {t().card.goesTo[kind](
          <strong>
            <Name text={address} />
          </strong>,
        )}
      </span>
    </span>
  );
}

function AboutTool({ call }: { call: Call }): ComponentChild {
  const request = requestOf(call.tool);
  return (
    <details class="about">
      <summary>
        <code>
          <Name text={call.tool} />
        </code>
        {!request && call.title && (
          <>
            {" · "}
            <Name text={call.title} />
          </>
        )}
      </summary>
      {request ? (
        <p>{t().card.aboutRequests[request]}</p>
      ) : (
        <p>{call.description ? t().card.describedAs(call.connector) : t().card.undescribed}</p>
      )}
      {!request && call.description && <LongText text={call.description} />}
    </details>
  );
}

function why({ reason }: Card, call: Call): string {
  if (isSampling(call)) return t().sampling.why;
  return call.tool_changed && reason === "owner-rule" ? t().card.whyChanged : t().reasons[reason];
}

/** What would be sent, where, and why it waits. */
export function CallView({ entry, call }: { entry: Entry; call: Call }): ComponentChild {
  const card = entry.card.value;
  const raw = useSignal(false);
  const { arguments_text: text, destinations } = call;
  // Every event brings a new list of the same destinations, which is no cause to parse again.
  const parsed = useMemo(() => readArguments(text, destinations), [text, destinations.join()]);
  const names = [call.tool, call.title, call.description, call.goes_to.address, card.client];
  const sampling = isSampling(call);
  const Fields = sampling ? Conversation : ArgumentsView;
  const edit = isOpen(entry) && entry.edit.value;

  return (
    <>
      <div class="row">
        {sampling ? (
          <Badge tone="caution" icon="agents">
            {t().sampling.badge}
          </Badge>
        ) : (
          <EffectBadge effect={call.effect} />
        )}
        {call.edited && <Badge tone="info">{t().card.edited}</Badge>}
        <Destination call={call} />
      </div>
      {(parsed.hidesText || names.some(hasHidden)) && <Notice tone="bad">{t().card.hiddenText}</Notice>}
      {card.pending && isOpen(entry) && (
        <Notice tone="info" icon="clock">
          {t().card.pending}
        </Notice>
      )}
      {call.may_be_done_already && <Notice tone="bad">{t().card.mayBeDone}</Notice>}
      {call.secret !== "none" && <Notice tone="caution">{t().card.secrets[call.secret]}</Notice>}
      {call.tool_changed && (
        <Notice tone="caution">
          {t().card.toolChanged} <a href={href("connectors", call.connector)}>{t().card.seeChange}</a>
        </Notice>
      )}
      {edit ? (
        <Editor to={{ value: edit, set: (next) => (entry.edit.value = next) }} original={parsed} />
      ) : (
        <div class="sheet">
          {raw.value ? (
            <div class="argument">
              <LongText look="code" text={text} />
            </div>
          ) : (
            <Fields of={parsed} />
          )}
        </div>
      )}
      <div class="small-print">
        <AboutTool call={call} />
        {!edit && (
          <Button look="quiet" icon="code" onClick={() => (raw.value = !raw.value)}>
            {raw.value ? t().card.showFields : t().card.showRaw}
          </Button>
        )}
      </div>
      <dl class="facts">
        <div>
          <dt>{t().card.why}</dt>
          <dd>{why(card, call)}</dd>
        </div>
        <div>
          <dt>{t().card.askedBy}</dt>
          <dd>{sampling ? t().sampling.asker : t().card.askers[card.asker]}</dd>
        </div>
        <div>
          <dt>{t().card.replyGoes}</dt>
          <dd>{sampling ? call.connector : t().card.places[card.place]}</dd>
        </div>
      </dl>
    </>
  );
}
