import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api, unwrap } from "../api/client";
import type { Settings } from "../api/types";
import { t } from "../i18n";
import { language, theme } from "../state/preferences";
import { signOut } from "../state/session";
import { change, type Setup } from "../state/setup";
import { ActionButton } from "../ui/button";
import { DurationSetting } from "../ui/duration";
import { bind, Form, optionsOf, Radios } from "../ui/form";
import { Page, Panel } from "../ui/layout";
import { Notice } from "../ui/notice";
import { CurrentPassphrase, NewPassphrase } from "./passphrase";

const USUAL_CARD_SECONDS = [60, 120, 300, 600, 900, 1800, 3600, 14_400, 86_400];

function CardTime({ seconds }: { seconds: number }): ComponentChild {
  const words = t().settings;
  const save = (value: number): Promise<Settings> =>
    change(api.PUT("/api/settings", { body: { card_seconds: value } }));
  return (
    <Panel title={words.cards}>
      <DurationSetting
        label={words.cardTime}
        hint={words.cardTimeHint}
        usual={USUAL_CARD_SECONDS}
        seconds={seconds}
        save={save}
      />
    </Panel>
  );
}

function ChangePassphrase(): ComponentChild {
  const words = t().settings;
  const current = useSignal("");
  const next = useSignal("");
  const changes = useSignal(0);

  async function save(): Promise<void> {
    await unwrap(api.PUT("/api/passphrase", { body: { current: current.value, passphrase: next.value } }));
    current.value = "";
    next.value = "";
    changes.value++;
  }

  return (
    <Panel title={t().account.passphrase} lead={words.passphraseLead}>
      <Form submit={words.change} onSubmit={save} done={changes.value > 0 && !current.value && words.changed}>
        <CurrentPassphrase label={words.current} to={bind(current)} />
        <NewPassphrase key={changes.value} label={words.next} to={bind(next)} />
      </Form>
    </Panel>
  );
}

export function SettingsPage({ setup: { server, settings } }: { setup: Setup }): ComponentChild {
  const words = t().settings;
  const languages = optionsOf({ auto: words.browserLanguage, en: "English", es: "Español" });
  return (
    <Page title={t().nav.settings} actions={<ActionButton action={signOut}>{words.signOut}</ActionButton>}>
      <Panel title={words.appearance}>
        <Radios look="segments" label={words.language} options={languages} to={bind(language)} />
        <Radios look="segments" label={words.theme} options={optionsOf(words.themes)} to={bind(theme)} />
      </Panel>
      <CardTime seconds={settings.card_seconds} />
      <ChangePassphrase />
      <Panel title={words.keys} lead={words.keySources[server.key_source]}>
        {server.owner_token && <Notice tone="caution">{words.ownerToken}</Notice>}
        <dl class="pairs">
          <dt>{words.dataFolder}</dt>
          <dd class="mono">{server.data_folder}</dd>
          <dt>{words.endpoint}</dt>
          <dd class="mono">{server.mcp_url}</dd>
          <dt>{words.version}</dt>
          <dd class="mono">{server.version}</dd>
        </dl>
      </Panel>
    </Page>
  );
}
