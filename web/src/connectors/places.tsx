import type { ComponentChild } from "preact";
import type { Project } from "../api/types";
import { t } from "../i18n";
import { href } from "../router";
import { Checkbox, member } from "../ui/form";
import { useInstant } from "../ui/hooks";
import { Panel } from "../ui/layout";
import { FailureNotice, Notice } from "../ui/notice";
import { type ConnectorProps, patch } from "./use-connector";

/** The projects that use a connector, and whether it serves outside them. */
export function Places({ projects, ...props }: ConnectorProps & { projects: Project[] }): ComponentChild {
  const words = t().projects;
  const { connector } = props;
  const personal = useInstant(connector.personal, (value) => patch(props, { personal: value }));
  const chosen = useInstant(connector.projects, (value) => patch(props, { projects: value }));
  const perProject = useInstant(connector.per_project, (value) => patch(props, { per_project: value }));
  return (
    <Panel title={words.where} lead={words.whereLead}>
      <div class="choices">
        <Checkbox label={words.personal} hint={words.personalHint} to={personal} />
        {projects.map(({ name, folder }) => (
          <Checkbox key={name} label={name} hint={folder} to={member(chosen, name)} />
        ))}
      </div>
      {!personal.value && chosen.value.length === 0 && <Notice tone="caution">{words.nowhere}</Notice>}
      {connector.kind !== "borrowed" && (
        <Checkbox label={words.perProject} hint={words.perProjectHint} to={perProject} />
      )}
      <FailureNotice failure={personal.failure ?? chosen.failure ?? perProject.failure} />
      <p>
        <a href={href("projects")}>{words.manage}</a>
      </p>
    </Panel>
  );
}
