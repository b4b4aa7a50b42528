import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { api } from "../api/client";
import type { Project } from "../api/types";
import { joinParts, t } from "../i18n";
import { href } from "../router";
import { change, type Setup } from "../state/setup";
import { RemoveButton } from "../ui/button";
import { bind, Form, TextField } from "../ui/form";
import { Icon } from "../ui/icon";
import { ListPage } from "../ui/list-page";

function AddProject({ onClose }: { onClose?: () => void }): ComponentChild {
  const words = t().projects;
  const name = useSignal("");
  const folder = useSignal("");

  async function add(): Promise<void> {
    await change(
      api.POST("/api/projects", { body: { name: name.value.trim(), folder: folder.value.trim() } }),
    );
    name.value = "";
    folder.value = "";
    onClose?.();
  }

  return (
    <Form submit={words.submit} onSubmit={add} onCancel={onClose}>
      <TextField label={t().name} placeholder="website" required to={bind(name)} />
      <TextField
        label={words.folder}
        hint={words.folderHint}
        class="mono"
        placeholder="/path/to/website"
        required
        to={bind(folder)}
      />
    </Form>
  );
}

function ProjectRow({ project: { name, folder, connectors } }: { project: Project }): ComponentChild {
  const words = t().projects;
  const remove = (): Promise<unknown> =>
    change(api.DELETE("/api/projects/{name}", { params: { path: { name } } }));
  const links = connectors.map((each) => (
    <a key={each} href={href("connectors", each)}>
      {each}
    </a>
  ));
  return (
    <li class="item">
      <span class="tile">
        <Icon name="project" />
      </span>
      <span class="grow">
        <strong>{name}</strong>
        <span class="summary mono">{folder}</span>
        <span class="summary">
          {links.length > 0 ? words.uses(joinParts(links, "conjunction")) : words.usesNone}
        </span>
      </span>
      <RemoveButton name={name} consequence={words.removeConsequence} action={remove} />
    </li>
  );
}

export function ProjectsPage({ setup: { projects } }: { setup: Setup }): ComponentChild {
  const words = t().projects;
  return (
    <ListPage
      title={words.title}
      lead={words.lead}
      add={words.add}
      parent="connectors"
      form={(close) => <AddProject onClose={close} />}
    >
      {projects.map((project) => (
        <ProjectRow key={project.name} project={project} />
      ))}
    </ListPage>
  );
}
