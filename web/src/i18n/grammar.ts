import type { ComponentChild } from "preact";

/** A piece of a sentence: text, or markup such as a name in bold. */
export type Part = ComponentChild;

/** A template whose parts may be markup, so that each language can put them in its own order. */
export function rich(texts: TemplateStringsArray, ...parts: Part[]): Part {
  return texts.flatMap((text, index) => [text, parts[index]]);
}

export interface Grammar {
  number(value: number): string;
  /** Picks the form for `count`, and puts the number in place of `#`. */
  plural(count: number, one: string, other: string): string;
  list(items: string[]): string;
  duration(seconds: number): string;
}

export function grammarOf(language: string): Grammar {
  const number = new Intl.NumberFormat(language).format;
  const plurals = new Intl.PluralRules(language);
  const inUnit = (unit: string, value: number): string =>
    value.toLocaleString(language, { style: "unit", unit, unitDisplay: "long" });
  return {
    number,
    plural: (count, one, other) =>
      (plurals.select(count) === "one" ? one : other).replace("#", number(count)),
    list: (items) => new Intl.ListFormat(language).format(items),
    duration(seconds) {
      if (seconds % 3600 === 0) return inUnit("hour", seconds / 3600);
      return seconds % 60 === 0 ? inUnit("minute", seconds / 60) : inUnit("second", seconds);
    },
  };
}
