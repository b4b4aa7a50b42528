import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api, unwrap } from "../api/client";
import type { Preview } from "../api/types";
import type { AddConnectorProps } from "../connectors/add";
import { t } from "../i18n";
import { bind, CodeField, Form } from "../ui/form";
import { Candidates, Unreadable } from "./candidates";

const EXAMPLE = '{\n  "mcpServers": {\n    "notes": { "command": "npx", "args": ["-y", "…"] }\n  }\n}';

/** Adds the servers of an `mcpServers` block, after a preview. */
export function Paste({ onAdded, onCancel }: AddConnectorProps): ComponentChild {
  const words = t().copying;
  const text = useSignal("");
  const preview = useSignal<Preview & { text: string }>();
  const shown = preview.value;

  async function look(): Promise<void> {
    const body = { text: text.value };
    preview.value = { ...(await unwrap(api.POST("/api/imports/preview", { body }))), ...body };
  }

  function finish([only, ...more]: string[]): void {
    text.value = "";
    preview.value = undefined;
    if (only && more.length === 0) onAdded?.(only);
    else onCancel?.();
  }

  return (
    <div class="stack">
      {shown && <Unreadable problems={shown.problems} />}
      {shown?.candidates.length ? (
        <Candidates
          candidates={shown.candidates}
          from={{ text: shown.text }}
          onAdded={finish}
          onCancel={() => (preview.value = undefined)}
        />
      ) : (
        <Form submit={words.preview} onSubmit={look} onCancel={onCancel}>
          <CodeField
            label={words.block}
            hint={words.blockHint}
            placeholder={EXAMPLE}
            required
            to={bind(text)}
          />
          {shown && <p role="status">{words.nonePasted}</p>}
        </Form>
      )}
    </div>
  );
}
