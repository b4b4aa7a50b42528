import { signal, useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useEffect } from "preact/hooks";
import { api, Failure } from "../api/client";
import type { Candidate, Imported, Preview } from "../api/types";
import { PROGRAM_NAMES } from "../clients/programs";
import { t } from "../i18n";
import { href } from "../router";
import { change } from "../state/setup";
import { LongText, Name } from "../text/long-text";
import { revealed } from "../text/visible";
import { type Binding, bind, Checkbox, entry, Form, member, TextField } from "../ui/form";
import { Badge, FailureNotice, Notice, ServerWords } from "../ui/notice";
import { PickAll } from "../ui/pick-all";

/** True from sending an import until all of it has worked, so that the guide waits with its errors. */
export const importUnsettled = signal(false);

/** What was typed for a candidate: the inputs that it asks for, or else its name. */
type Typed = Binding<Map<string, string>>;
const nameOf = (typed: Typed, { id, name }: Candidate): Binding<string> =>
  entry(typed, JSON.stringify([id]), name);
const inputOf = (typed: Typed, { id }: Candidate, input: string): Binding<string> =>
  entry(typed, JSON.stringify([id, input]));

interface CandidateRowProps {
  candidate: Candidate;
  picked: Binding<boolean>;
  typed: Typed;
  result?: Imported;
}

function CandidateRow({ candidate, picked, typed, result }: CandidateRowProps): ComponentChild {
  const words = t().copying;
  const { name, source, file, project, address, key_names, inputs, warnings } = candidate;
  const origin = [source && PROGRAM_NAMES[source], file, project && words.forProject(project)]
    .filter(Boolean)
    .join(" · ");
  if (result && !result.error) {
    return (
      <li>
        <div class="row" role="status">
          <a class="grow" href={href("connectors", result.name)}>
            {result.name}
          </a>
          <Badge tone="good" icon="check">
            {words.added}
          </Badge>
        </div>
      </li>
    );
  }
  return (
    <li class="stack tight">
      <div class="row">
        <div class="grow">
          <Checkbox
            label={
              <strong>
                <Name text={name} />
              </strong>
            }
            hint={origin && <Name text={origin} />}
            to={picked}
          />
        </div>
        {candidate.added && <Badge tone="good">{words.already}</Badge>}
        {!candidate.enabled && <Badge>{words.disabled}</Badge>}
      </div>
      <div class="beneath stack tight">
        <LongText look="code" text={address} />
        {key_names.length > 0 && (
          <p class="hint">
            <Name text={words.keys(key_names)} />
          </p>
        )}
        {warnings.map((warning) => (
          <Notice key={warning} tone="caution">
            <ServerWords text={warning} />
          </Notice>
        ))}
        {picked.value && (
          <>
            <TextField label={words.nameHere} required to={nameOf(typed, candidate)} />
            {inputs.map((input) => (
              <TextField
                key={input}
                label={<code>{revealed(input)}</code>}
                class="mono"
                required
                to={inputOf(typed, candidate, input)}
              />
            ))}
          </>
        )}
        <FailureNotice
          failure={result?.error ? new Failure(result.error.code, result.error.detail) : undefined}
        />
      </div>
    </li>
  );
}

export function Unreadable({ problems }: Pick<Preview, "problems">): ComponentChild {
  return (
    problems.length > 0 && (
      <Notice tone="caution">
        <p>{t().copying.unreadable}</p>
        {problems.map((problem) => (
          <LongText key={problem} look="code" text={problem} />
        ))}
      </Notice>
    )
  );
}

interface CandidatesProps {
  candidates: Candidate[];
  /** Where the preview came from. The server reads it again, so that no key passes through this page. */
  from: { text: string } | { folder?: string };
  /** Called once everything chosen has been added. */
  onAdded?: (names: string[]) => void;
  onCancel?: () => void;
}

/** Servers described elsewhere, to pick from. Those pasted on purpose start out ticked. */
export function Candidates({ candidates, from, onAdded, onCancel }: CandidatesProps): ComponentChild {
  const words = t().copying;
  const fresh = candidates.filter((each) => each.enabled && !each.added).map(({ id }) => id);
  const picked = useSignal("text" in from ? fresh : []);
  const typed = bind(useSignal(new Map<string, string>()));
  const results = useSignal(new Map<string, Imported>());
  const chosen = candidates.filter(
    ({ id }) => picked.value.includes(id) && results.value.get(id)?.error !== null,
  );
  useEffect(() => () => (importUnsettled.value = false), []);

  async function add(): Promise<void> {
    const choices = chosen.map((each) => ({
      id: each.id,
      name: nameOf(typed, each).value.trim(),
      inputs: Object.fromEntries(each.inputs.map((input) => [input, inputOf(typed, each, input).value])),
    }));
    importUnsettled.value = true;
    const outcomes = await change(api.POST("/api/imports", { body: { ...from, choices } }));
    results.value = new Map([...results.value, ...outcomes.map((each) => [each.id, each] as const)]);
    if (outcomes.some((each) => each.error)) return;
    importUnsettled.value = false;
    onAdded?.(outcomes.map(({ name }) => name));
  }

  return (
    <Form
      submit={words.submit(chosen.length)}
      patience={t().connectors.patience}
      disabled={chosen.length === 0}
      onSubmit={add}
      onCancel={onCancel}
    >
      <fieldset class="stack tight">
        <PickAll label={words.count(candidates.length)} all={fresh} to={bind(picked)} />
        <ul class="entries">
          {candidates.map((each) => (
            <CandidateRow
              key={each.id}
              candidate={each}
              picked={member(bind(picked), each.id)}
              typed={typed}
              result={results.value.get(each.id)}
            />
          ))}
        </ul>
      </fieldset>
      <p class="hint">{words.consequence}</p>
    </Form>
  );
}
