import { computed, effect } from "@preact/signals";
import type { ComponentChild } from "preact";
import { language } from "../state/preferences";
import * as en from "./en";
import * as es from "./es";

/** English sets the shape. A language that lacks a key does not compile. */
export type Catalog = typeof en.catalog;

const CATALOGS: Record<"en" | "es", Catalog> = { en: en.catalog, es: es.catalog };

/** The browser's own tag where it fits the language, so that times read as they do in its region. */
export const locale = computed(() => {
  const wanted = language.value === "auto" ? Object.keys(CATALOGS) : [language.value];
  return navigator.languages.find((tag) => wanted.includes(tag.split("-")[0] ?? "")) ?? wanted[0] ?? "en";
});

effect(() => {
  document.documentElement.lang = locale.value;
});

export function t(): Catalog {
  return locale.value.startsWith("es") ? CATALOGS.es : CATALOGS.en;
}

/** For keys that come from outside, which may well be `constructor`. */
export function lookUp(table: Record<string, string>, key: string): string | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

/** "a, b and c", for parts that are not plain strings. */
export function joinParts(parts: ComponentChild[], type: Intl.ListFormatType): ComponentChild[] {
  return new Intl.ListFormat(locale.value, { type })
    .formatToParts(parts.map((_, index) => String(index)))
    .map((piece) => (piece.type === "element" ? parts[Number(piece.value)] : piece.value));
}
