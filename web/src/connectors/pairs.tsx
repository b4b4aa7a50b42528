import type { ComponentChild } from "preact";
import { t } from "../i18n";
import { type Binding, Rows, TextField } from "../ui/form";

/** A connector that Venia reaches by itself, and so holds the keys of. */
export type OwnKind = "program" | "service";

export interface Pair {
  key: string;
  value: string;
}

export const USUAL_KEYS: Record<OwnKind, string> = { program: "API_KEY", service: "Authorization" };

export function tableOf(pairs: Pair[]): Record<string, string> {
  return Object.fromEntries(pairs.map(({ key, value }) => [key.trim(), value]));
}

/** A program's variables, or a service's headers. */
export function Pairs({ kind, to }: { kind: OwnKind; to: Binding<Pair[]> }): ComponentChild {
  const words = t().connectors.forms[kind];
  return (
    <Rows to={to} blank={{ key: "", value: "" }} add={words.addPair}>
      {(field) => (
        <>
          <TextField
            label={words.pair}
            class="mono"
            placeholder={USUAL_KEYS[kind]}
            required
            to={field("key")}
          />
          <TextField label={t().value} class="mono" to={field("value")} />
        </>
      )}
    </Rows>
  );
}
