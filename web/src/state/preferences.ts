import { effect, type Signal, signal } from "@preact/signals";

/** A choice kept in this browser. The first of `choices` is the default. */
function preference<const Choice extends string>(
  name: string,
  choices: [Choice, ...Choice[]],
): Signal<Choice> {
  const item = `venia.${name}`;
  const chosen = signal(choices.find((choice) => choice === localStorage.getItem(item)) ?? choices[0]);
  effect(() => localStorage.setItem(item, chosen.value));
  return chosen;
}

export const language = preference("language", ["auto", "en", "es"]);
export const theme = preference("theme", ["system", "light", "dark"]);
export const guide = preference("guide", ["shown", "hidden"]);

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});
