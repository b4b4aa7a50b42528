import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Failure } from "../api/client";
import type { Client, SetupReport } from "../api/types";
import { lookUp, t } from "../i18n";
import { AlsoInFolder } from "../projects/folder";
import { href } from "../router";
import type { Setup } from "../state/setup";
import { LongText, Name } from "../text/long-text";
import { ActionButton } from "../ui/button";
import { bind } from "../ui/form";
import { Page, Panel } from "../ui/layout";
import { FailureNotice, Notice } from "../ui/notice";
import { LeftBehind } from "./changes";
import { standing, useClients } from "./list";
import { PROGRAM_NAMES } from "./programs";
import { SetUp, Undo } from "./set-up";

type Done = SetupReport & { undone?: boolean };

/** Takes the focus, since the button that was pressed may be far below, or gone. */
function Receipt({ done, name }: { done: Done; name: string }): ComponentChild {
  const words = t().clients;
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    box.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [done]);
  return (
    <div ref={box} class="stack tight" role="status" tabIndex={-1}>
      <Notice tone="good" icon="check">
        <p>{done.undone ? words.undone(name) : words.done(name)}</p>
        {done.moved.length > 0 && <LongText text={words.moved(done.moved)} />}
        {done.projects.length > 0 && <p>{words.madeProjects(done.projects)}</p>}
        {!done.undone && done.agent && <a href={href("agents", done.agent)}>{words.grantNext(done.agent)}</a>}
      </Notice>
      <LeftBehind left={done.left} />
    </div>
  );
}

function Diagnosis({ client, reload }: { client: Client; reload: () => Promise<void> }): ComponentChild {
  const words = t().clients;
  const findings = client.findings.filter(({ code }) => code !== "not_registered");
  if (!client.registered && findings.length === 0) return null;
  return (
    <Panel title={words.diagnosis} actions={<ActionButton action={reload}>{t().found.check}</ActionButton>}>
      {findings.length === 0 && (
        <Notice tone="good" icon="check">
          {words.allWell}
        </Notice>
      )}
      {findings.map(({ code, detail }) => {
        const { problem, remedy } = words.findings[code];
        return (
          <Notice key={code + detail} tone="caution">
            <p>
              {problem(
                <strong>
                  <Name text={detail} limit={2000} />
                </strong>,
              )}
            </p>
            <p>{remedy}</p>
          </Notice>
        );
      })}
    </Panel>
  );
}

interface ClientPageProps {
  program: string;
  agent?: string;
  setup: Setup;
}

export function ClientPage({ program, agent, setup }: ClientPageProps): ComponentChild {
  const folder = useSignal<string>();
  const done = useSignal<Done>();
  const { data, failure, reload } = useClients(folder.value);
  const name = lookUp(PROGRAM_NAMES, program) ?? program;

  // Kept while another folder is read, so that the options chosen stay.
  const latest = useRef<Client>(undefined);
  if (data) latest.current = data.find((each) => each.program === program);
  const client = latest.current;

  return (
    <Page title={name} lead={client && standing(client)} parent="agents">
      <FailureNotice failure={data && !client ? new Failure("not_found") : failure} />
      {done.value && <Receipt done={done.value} name={name} />}
      {client && (
        <>
          <Diagnosis client={client} reload={reload} />
          <SetUp
            key={done.value}
            client={client}
            agents={setup.agents}
            agent={agent}
            folder={folder.value}
            onDone={(change) => (done.value = change)}
          />
          {client.can_undo && (
            <Undo client={client} onDone={(change) => (done.value = { ...change, undone: true })} />
          )}
          <AlsoInFolder to={bind(folder)} />
        </>
      )}
    </Page>
  );
}
