import type { ComponentChild, ComponentChildren } from "preact";
import type { Failure } from "../api/client";
import type { Effect } from "../api/types";
import { lookUp, t } from "../i18n";
import { LongText } from "../text/long-text";
import { Icon, type IconName } from "./icon";

export type Tone = "neutral" | "good" | "info" | "caution" | "bad";

interface TonedProps {
  tone?: Tone;
  icon?: IconName;
  children: ComponentChildren;
}

export function Notice({ tone = "neutral", icon, children }: TonedProps): ComponentChild {
  const urgent = tone === "bad" || tone === "caution";
  return (
    <div class={`notice tone-${tone}`}>
      <Icon name={icon ?? (urgent ? "warning" : "info")} />
      <div>{children}</div>
    </div>
  );
}

export function Badge({ tone = "neutral", icon, children }: TonedProps): ComponentChild {
  return (
    <span class={`badge tone-${tone}`}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  );
}

const EFFECT_TONES: Record<Effect, Tone> = { read: "info", write: "caution", destructive: "bad" };

export function EffectBadge({ effect }: { effect: Effect }): ComponentChild {
  return (
    <Badge tone={EFFECT_TONES[effect]} icon={effect}>
      {t().effects[effect]}
    </Badge>
  );
}

/** What went wrong in the catalog's words, then the technical cause if there is one. */
export function ErrorNotice({
  message,
  detail,
}: {
  message: string;
  detail?: string | null;
}): ComponentChild {
  return (
    <div class="error" role="alert">
      <Notice tone="bad">
        <p>{message}</p>
        {detail && <LongText look="code" text={detail} />}
      </Notice>
    </div>
  );
}

/** A sentence that only the server can word, and only in English. */
export function ServerWords({ text }: { text: string }): ComponentChild {
  return (
    <div lang="en">
      <LongText text={text} />
    </div>
  );
}

export function FailureNotice({ failure }: { failure?: Failure }): ComponentChild {
  if (!failure) return null;
  const message = lookUp(t().failures, failure.code) ?? t().failures.unexpected;
  const reason = failure.code === "edit_refused" && lookUp(t().reasons, failure.detail ?? "");
  if (reason) return <ErrorNotice message={`${message} ${reason}.`} />;
  return <ErrorNotice message={message} detail={failure.detail} />;
}
