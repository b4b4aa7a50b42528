import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { t } from "../i18n";
import { bind, Checkbox, entry, Form, member, TextField } from "../ui/form";
import { type OwnKind, type Pair, Pairs, tableOf, USUAL_KEYS } from "./pairs";
import { type ConnectorProps, patch } from "./use-connector";

interface ChangeKeyProps extends ConnectorProps {
  kind: OwnKind;
  onClose: (saved: boolean) => void;
}

export function ChangeKey({ kind, onClose, ...props }: ChangeKeyProps): ComponentChild {
  const words = t().keys;
  const names = props.connector.key_names;
  const typed = useSignal(new Map<string, string>());
  const dropped = useSignal<string[]>([]);
  const added = useSignal<Pair[]>(names.length > 0 ? [] : [{ key: USUAL_KEYS[kind], value: "" }]);

  // To the server an empty value means "remove", so a field left empty must not be sent.
  const filled = [...Array.from(typed.value, ([key, value]) => ({ key, value })), ...added.value].filter(
    ({ value }) => value,
  );
  const changes = [...filled, ...dropped.value.map((key) => ({ key, value: "" }))];

  async function save(): Promise<void> {
    await patch(props, { keys: tableOf(changes) });
    onClose(true);
  }

  return (
    <Form
      submit={words.save}
      patience={words.patience}
      disabled={changes.length === 0}
      onSubmit={save}
      onCancel={() => onClose(false)}
    >
      <p class="hint">
        {t().connectors.keysKept} {words.hints[kind]}
      </p>
      {names.map((name) => (
        <div key={name} class="stack tight">
          {!dropped.value.includes(name) && (
            <TextField
              type="password"
              autocomplete="new-password"
              label={<code>{name}</code>}
              placeholder={words.unchanged}
              to={entry(bind(typed), name)}
            />
          )}
          <Checkbox label={<span class="hint">{words.drop(name)}</span>} to={member(bind(dropped), name)} />
        </div>
      ))}
      <Pairs kind={kind} to={bind(added)} />
    </Form>
  );
}
