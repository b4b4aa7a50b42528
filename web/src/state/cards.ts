import { batch, computed, type Signal, signal } from "@preact/signals";
import { api, Failure, unwrap } from "../api/client";
import type { Card, Outcome } from "../api/types";
import type { Edit } from "../card/edit";
import { coalesce } from "./coalesce";

/** A card with what its owner has typed so far, which outlives any screen that shows it. */
export interface Entry {
  id: string;
  card: Signal<Card>;
  note: Signal<string>;
  remember: Signal<boolean>;
  edit: Signal<Edit | undefined>;
  answeredHere: Signal<boolean>;
}

const PAST_KEPT = 10;
const STAGE: Partial<Record<Outcome, number>> = { waiting: 0, allowed: 1, running: 2 };
const FINAL_STAGE = 3;

/** In order of arrival. A card that ends keeps its place until `tidy`, so that no other card moves. */
export const queue = signal<Entry[]>([]);
/** Ended cards, newest first. */
export const past = signal<Entry[]>([]);
/** The card last opened by its address, which may be in neither list. */
const visited = signal<Entry>();

export const isOpen = (entry: Entry): boolean => entry.card.value.state === "open";
export const waitingCount = computed(() => queue.value.filter(isOpen).length);

function entries(): Entry[] {
  return [...queue.value, ...past.value, ...(visited.value ? [visited.value] : [])];
}

function progress(card: Card): number {
  if (card.state === "open") return -1;
  return Math.min(...card.calls.map((call) => STAGE[call.outcome] ?? FINAL_STAGE));
}

/** Moves ended cards out of the queue. */
export function tidy(): void {
  const ended = queue.value.filter((entry) => !isOpen(entry));
  if (ended.length === 0) return;
  batch(() => {
    past.value = [...ended.reverse(), ...past.value].slice(0, PAST_KEPT);
    queue.value = queue.value.filter(isOpen);
  });
}

export function receiveCard(card: Card): Entry {
  const known = entries().find((entry) => entry.id === card.id);
  if (known) {
    // Replies and events race, so a card only ever moves forward.
    const shown = known.card.value;
    const waitChanged = shown.state === "open" && card.pending !== shown.pending;
    if (waitChanged || progress(card) > progress(shown)) known.card.value = card;
    return known;
  }
  const entry: Entry = {
    id: card.id,
    card: signal(card),
    note: signal(""),
    remember: signal(false),
    edit: signal(),
    answeredHere: signal(false),
  };
  if (card.state === "open") {
    if (waitingCount.value === 0 || document.hidden) tidy();
    queue.value = [...queue.value, entry];
  }
  return entry;
}

export async function fetchCard(id: string): Promise<Entry> {
  return receiveCard(await unwrap(api.GET("/api/cards/{id}", { params: { path: { id } } })));
}

export async function visitCard(id: string): Promise<Entry> {
  const entry = await fetchCard(id);
  visited.value = entry;
  return entry;
}

async function learnFate({ id, card }: Entry): Promise<void> {
  try {
    await fetchCard(id);
  } catch (error) {
    if (Failure.from(error).code !== "not_found") throw error;
    if (card.value.state === "open") card.value = { ...card.value, state: "restarted" };
  }
}

/** Fetches the open cards, and what became of those that ended while no event could arrive. */
export const syncCards = coalesce(async () => {
  const open = await unwrap(api.GET("/api/cards"));
  const stillOpen = new Set(batch(() => open.map(receiveCard)));
  const unsettled = entries().filter(
    (each) => !stillOpen.has(each) && progress(each.card.value) < FINAL_STAGE,
  );
  await Promise.all(unsettled.map(learnFate));
});
