import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api, unwrap } from "../api/client";
import type { Preview } from "../api/types";
import { t } from "../i18n";
import { AlsoInFolder } from "../projects/folder";
import { href } from "../router";
import type { Setup } from "../state/setup";
import { Button } from "../ui/button";
import { useAction } from "../ui/hooks";
import { Page, Panel } from "../ui/layout";
import { LinkRow } from "../ui/list-page";
import { FailureNotice } from "../ui/notice";
import { Borrowed } from "./borrowed";
import { Candidates, Unreadable } from "./candidates";

export function FoundLink(): ComponentChild {
  return <LinkRow to={href("found")} icon="borrowed" title={t().found.title} summary={t().found.summary} />;
}

/** Other programs' files are read only when the person asks. */
function Copy(): ComponentChild {
  const words = t().copying;
  const preview = useSignal<Preview & { folder?: string }>();
  const { busy, failure, run } = useAction();
  const shown = preview.value;

  function look(folder?: string): Promise<boolean> {
    return run(async () => {
      preview.value = {
        ...(await unwrap(api.GET("/api/imports", { params: { query: { folder } } }))),
        folder,
      };
    });
  }

  return (
    <Panel
      title={words.title}
      lead={words.lead}
      actions={
        <Button busy={busy} onClick={() => look(shown?.folder)}>
          {shown ? words.lookAgain : words.look}
        </Button>
      }
    >
      {shown && <Unreadable problems={shown.problems} />}
      <div role="status">{shown?.candidates.length === 0 && <p class="muted">{words.none}</p>}</div>
      {shown && shown.candidates.length > 0 && (
        <Candidates candidates={shown.candidates} from={{ folder: shown.folder }} />
      )}
      {shown && <AlsoInFolder to={{ value: shown.folder, set: look }} />}
      <FailureNotice failure={failure} />
    </Panel>
  );
}

export function FoundPage({ setup }: { setup: Setup }): ComponentChild {
  return (
    <Page title={t().found.title} lead={t().found.lead} parent="connectors">
      <Borrowed setup={setup} />
      <Copy />
    </Page>
  );
}
