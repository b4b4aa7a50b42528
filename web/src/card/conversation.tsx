import { findNodeAtLocation, type Node } from "jsonc-parser";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { t } from "../i18n";
import { LongText } from "../text/long-text";
import { Folded } from "../ui/layout";
import { ArgumentsView } from "./arguments";
import type { Arguments } from "./fields";

const TURNS_AT_ONCE = 20;

interface Turn {
  speaker: "system" | "user" | "assistant";
  /** Absent for an image, a sound or a tool's result, which stay among the fields. */
  text?: string;
}

/** Lifts out what reads as talk. Whatever is left over is still shown, so that nothing goes unseen. */
function readConversation(request: Arguments): { turns: Turn[]; rest: Arguments } {
  const turns: Turn[] = [];
  const told = new Set<Node | undefined>();
  const stringAt = (parent: Node | undefined, key: string): Node | undefined => {
    const node = parent && findNodeAtLocation(parent, [key]);
    return node?.type === "string" ? node : undefined;
  };

  const system = stringAt(request.root, "systemPrompt");
  if (system) turns.push({ speaker: "system", text: system.value });
  told.add(system);

  const messages = request.root && findNodeAtLocation(request.root, ["messages"]);
  for (const message of messages?.children ?? []) {
    const role = stringAt(message, "role");
    const content = findNodeAtLocation(message, ["content"]);
    if (!content || (role?.value !== "user" && role?.value !== "assistant")) continue;
    for (const block of content.type === "array" ? (content.children ?? []) : [content]) {
      const type = stringAt(block, "type");
      const text = type?.value === "text" ? stringAt(block, "text") : undefined;
      turns.push({ speaker: role.value, text: text?.value });
      told.add(role);
      if (text) told.add(type).add(text);
    }
  }
  return { turns, rest: { ...request, fields: request.fields.filter((field) => !told.has(field.node)) } };
}

/** What a connector wants to put to the agent's model. */
export function Conversation({ of }: { of: Arguments }): ComponentChild {
  const words = t().sampling;
  const { turns, rest } = useMemo(() => readConversation(of), [of]);
  return (
    <>
      <div class="turns stack tight">
        <Folded items={turns} step={TURNS_AT_ONCE} more={words.more}>
          {(shown) =>
            shown.map(({ speaker, text }, index) => (
              <div key={index} class={`turn ${speaker}`}>
                <p class="hint">{words.speakers[speaker]}</p>
                {text === undefined ? <p class="blank">{words.notText}</p> : <LongText text={text} />}
              </div>
            ))
          }
        </Folded>
      </div>
      {rest.fields.length > 0 && <ArgumentsView of={rest} />}
    </>
  );
}
