import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { api, Failure, type Reply, unwrap } from "../api/client";
import type { Call, Card, Offer, Reason } from "../api/types";
import { t } from "../i18n";
import { RuleSentence } from "../rules/sentence";
import { type Entry, fetchCard, receiveCard } from "../state/cards";
import { Button } from "../ui/button";
import { bind, Checkbox, Radios } from "../ui/form";
import { useAction } from "../ui/hooks";
import { FailureNotice, Notice } from "../ui/notice";
import { type Edit, editedText } from "./edit";
import { isSampling } from "./requests";

interface OffersProps {
  card: Card;
  call: Call;
  span: Offer["span"];
  disabled: boolean;
  onAllow: (offer: number) => void;
}

/** Spells out each rule on offer. None is made before its own button is pressed. */
function Offers({ card, call, span, disabled, onAllow }: OffersProps): ComponentChild {
  const chosen = useSignal(card.offers.findIndex((offer) => offer.span === span));
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    panel.current?.querySelector("input")?.focus({ preventScroll: true });
    panel.current?.scrollIntoView({ block: "nearest" });
  }, []);

  const options = card.offers.flatMap((offer, value) => {
    const tool = offer.scope === "connector" ? null : call.tool;
    const rule = { ...offer, agent: card.agent, connector: call.connector, tool };
    return offer.span === span ? [{ value, label: <RuleSentence rule={rule} /> }] : [];
  });
  return (
    <div ref={panel} class="offers stack">
      <Radios label={t().answers.scope[span]} options={options} to={bind(chosen)} />
      <div class="row">
        <Button look="primary" disabled={disabled} onClick={() => onAllow(chosen.value)}>
          {t().answers.confirm[span]}
        </Button>
        <span class="hint">{t().answers.undo[span]}</span>
      </div>
    </div>
  );
}

interface AnswersProps {
  entry: Entry;
  call: Call;
  steady: boolean;
}

export function Answers({ entry, call, steady }: AnswersProps): ComponentChild {
  const { id, note, remember, edit } = entry;
  const card = entry.card.value;
  const span = useSignal<Offer["span"]>();
  /** The edit last sent: a warning about it, and leave to go past that warning, hold for no other. */
  const sent = useSignal<Edit>();
  const { busy, failure, run, reset } = useAction();
  const disabled = busy || !steady;
  const params = { path: { id } };
  const words = note.value.trim() || undefined;
  const needsConfirming = failure?.code === "edit_needs_confirmation";
  const newReason = needsConfirming && sent.value === edit.value ? (failure.detail as Reason) : undefined;

  function answer(send: () => Reply<Card>): Promise<boolean> {
    return run(async () => {
      try {
        receiveCard(await unwrap(send()));
        entry.answeredHere.value = true;
      } catch (error) {
        if (Failure.from(error).code !== "card_closed") throw error;
        await fetchCard(id);
      }
    });
  }

  function allow(how: { offer?: number; arguments?: string; confirm?: Reason } = {}): void {
    void answer(() => api.POST("/api/cards/{id}/allow", { params, body: { note: words, ...how } }));
  }

  function allowEdit(draft: Edit, confirm?: Reason): void {
    const text = editedText(draft);
    sent.value = draft;
    allow(text === call.arguments_text ? {} : { arguments: text, confirm });
  }

  function deny(): void {
    const body = { reason: words, remember: remember.value };
    void answer(() => api.POST("/api/cards/{id}/deny", { params, body }));
  }

  function toggleEdit(): void {
    reset();
    span.value = undefined;
    edit.value = edit.value ? undefined : { mode: "fields", text: call.arguments_text, changes: new Map() };
  }

  function offerButton(which: Offer["span"]): ComponentChild {
    if (edit.value || !card.offers.some((offer) => offer.span === which)) return null;
    const open = span.value === which;
    return (
      <Button
        aria-expanded={open}
        disabled={disabled}
        onClick={() => (span.value = open ? undefined : which)}
      >
        {t().answers.offer[which]}
      </Button>
    );
  }

  return (
    <>
      <div class="words">
        <textarea
          rows={1}
          aria-label={t().answers.note}
          placeholder={t().answers.note}
          value={note.value}
          onInput={(event) => (note.value = event.currentTarget.value)}
        />
        <Checkbox label={t().answers.remember} to={bind(remember)} />
      </div>
      {remember.value && (
        <p class="hint">
          {t().answers.denyMakesRule}{" "}
          <RuleSentence rule={{ ...call, agent: card.agent, kind: "never", conditions: [] }} />
        </p>
      )}
      <div class="buttons">
        <Button
          look={call.effect === "destructive" ? "danger" : "primary"}
          disabled={disabled}
          onClick={() => (edit.value ? allowEdit(edit.value) : allow())}
        >
          {edit.value ? t().answers.allowEdited : t().answers.once}
        </Button>
        {offerButton("while")}
        {offerButton("always")}
        <span class="grow" />
        {!isSampling(call) && (
          <Button disabled={disabled} onClick={toggleEdit}>
            {edit.value ? t().answers.discardEdit : t().answers.edit}
          </Button>
        )}
        <Button disabled={disabled} onClick={deny}>
          {t().answers.deny}
        </Button>
      </div>
      {span.value && (
        <Offers
          key={span.value}
          card={card}
          call={call}
          span={span.value}
          disabled={disabled}
          onAllow={(offer) => allow({ offer })}
        />
      )}
      {newReason && (
        <div class="stack tight" role="alert">
          <Notice tone="caution">
            {t().failures.edit_needs_confirmation} {t().reasons[newReason]}.
          </Notice>
          <div>
            <Button
              look="danger"
              disabled={disabled}
              onClick={() => edit.value && allowEdit(edit.value, newReason)}
            >
              {t().answers.allowAnyway}
            </Button>
          </div>
        </div>
      )}
      {!needsConfirming && <FailureNotice failure={failure} />}
    </>
  );
}
