import type { ComponentChild } from "preact";
import type { Call, Card, Outcome } from "../api/types";
import { t } from "../i18n";
import type { Entry } from "../state/cards";
import { LongText, Name } from "../text/long-text";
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

const ICONS = { good: "check", neutral: "stop", info: "clock", caution: "clock", bad: "warning" } as const;
const SHORT_NOTE = 100;

interface EndingProps {
  entry: Entry;
  call: Call;
  /** It has only the room that the buttons took. */
  cramped: boolean;
}

/** Why a card is no longer open, and what came of it. */
export function Ending({ entry, call, cramped }: EndingProps): ComponentChild {
  const card = entry.card.value;
  const tone = card.state === "allowed" ? OUTCOME_TONES[call.outcome] : "neutral";
  const draft = entry.note.value.trim();
  const words = card.note && t().card.yourWords(card.note);
  const edit = entry.edit.value;
  return (
    <Notice tone={tone} icon={ICONS[tone]}>
      <p>
        <strong>{t().cardStates[card.state]}.</strong> {explain(card, call)}
      </p>
      {words && (cramped ? <Name text={words} limit={SHORT_NOTE} /> : <LongText text={words} />)}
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
