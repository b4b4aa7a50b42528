import type { ComponentChild } from "preact";
import { locale, t } from "../i18n";
import { now } from "../state/clock";
import { Icon } from "./icon";

const URGENT_SECONDS = 30;

function clockFace(seconds: number): string {
  const two = (part: number): string => String(Math.floor(part) % 60).padStart(2, "0");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}:${two(seconds)}`;
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

export function TimeLeft({ until }: { until: number }): ComponentChild {
  const seconds = Math.floor((until - now.value) / 1000);
  return (
    <span class={seconds <= URGENT_SECONDS ? "time-left urgent" : "time-left"} role="timer">
      <Icon name="clock" />
      {seconds >= 0 ? t().timeLeft(clockFace(seconds)) : t().timeUp}
    </span>
  );
}

/** The time of day, with the date too unless it is today. */
export function Moment({ at }: { at: number }): ComponentChild {
  const date = new Date(at);
  const day =
    date.toDateString() === new Date().toDateString() ? {} : ({ month: "short", day: "numeric" } as const);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString(locale.value)}>
      {date.toLocaleString(locale.value, { ...day, hour: "numeric", minute: "2-digit" })}
    </time>
  );
}
