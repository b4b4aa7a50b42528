import type { ComponentChild } from "preact";
import type { Call, Card, Outcome } from "../api/types";
import { t } from "../i18n";
import type { Entry } from "../state/cards";
import { LongText } from "../text/long-text";
import { Notice, type Tone } from "../ui/notice";
import { editedText } from "./edit";

export const OUTCOME_TONES: Record<Outcome, Tone> = {
  waiting: "caution",
  allowed: "info",
  running: "info",
  done: "good",
  failed: "bad",
  not_run: "neutral",
  cancelled: "neutral",
  unknown: "bad",
};

function explain({ state }: Card, call: Call): string {
  return state === "allowed" || state === "open" ? t().outcomeSentences[call.outcome] : t().endings[state];
}

/** Why a card is no longer open, and what came of it. */
export function Ending({ entry, call }: { entry: Entry; call: Call }): ComponentChild {
  const card = entry.card.value;
  const tone = card.state === "allowed" ? OUTCOME_TONES[call.outcome] : "neutral";
  const draft = entry.note.value.trim();
  const edit = entry.edit.value;
  const icons = { good: "check", neutral: "stop", info: "clock", caution: "clock", bad: "warning" } as const;
  return (
    <Notice tone={tone} icon={icons[tone]}>
      <p>
        <strong>{t().cardStates[card.state]}.</strong> {explain(card, call)}
      </p>
      {card.note && <LongText text={t().card.yourWords(card.note)} />}
      {edit && !call.edited && editedText(edit) !== call.arguments_text && (
        <details>
          <summary>{t().card.unsentEdit}</summary>
          <LongText look="code" text={editedText(edit)} />
        </details>
      )}
      {draft && draft !== card.note && <LongText text={t().card.unsentWords(draft)} />}
    </Notice>
  );
}
