import { type Node, parseTree } from "jsonc-parser";
import { hasHidden } from "../text/hidden";
import { toWords } from "../text/words";

/** How a field is drawn, and how far down. Where it goes comes first, and long text can bury nothing. */
const RANKS = { recipient: 0, path: 1, destination: 2, subject: 3, command: 4, plain: 5, prose: 6, code: 6 };
export type Role = keyof typeof RANKS;

/** The way from the top of the arguments to a value, innermost step first. */
export interface Step {
  key: string | number;
  parent?: Step;
  inList?: boolean;
}

/** One value, or one list of plain values, from any depth of the arguments. */
export interface Field {
  step: Step;
  node: Node;
  values: Node[];
  role: Role;
}

/** Arguments as a tree of positions in their text, which keeps big numbers and odd keys intact. */
export interface Arguments {
  text: string;
  destinations: string[];
  root?: Node;
  fields: Field[];
  hidesText: boolean;
}

const RECIPIENT = /^(to|cc|bcc|from|reply to|((to|cc|bcc) )?recipients?)$/;
const PATH = /(^| )(paths?|file|filename|folder|directory|dir|cwd|source|destination)$/;
const SUBJECT = /^(subject|title)$/;
const COMMAND = /^(command|cmd|command line|script)$/;
const PROSE = /^(body|text|message|comment|description|content)$/;
const CODE = /^(contents?|code|sql|diff|patch|html|(old|new) (text|string))$/;
const LONG_VALUE = 160;
const LONGEST_PATH = 1000;

function roleOf(words: string, node: Node, isDestination: boolean): Role {
  if (RECIPIENT.test(words) && isDestination) return "recipient";
  if (node.type === "string" && COMMAND.test(words)) return "command";
  if (isDestination) return PATH.test(words) ? "path" : "destination";
  if (node.type !== "string") return "plain";
  if (SUBJECT.test(words)) return "subject";
  if (CODE.test(words)) return "code";
  return PROSE.test(words) || node.length > LONG_VALUE || node.value.includes("\n") ? "prose" : "plain";
}

/** The items of a list stay together and in order, but for their destinations. */
function rankOf({ role, step }: Field): number {
  return step.inList && RANKS[role] > RANKS.destination ? RANKS.code : RANKS[role];
}

export function isBlock({ role }: Field): boolean {
  return role === "command" || role === "prose" || role === "code";
}

/** The key and value nodes of an object's members. */
export function membersOf(object: Node): [Node, Node][] {
  return (object.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    key && value ? [[key, value]] : [],
  );
}

/** Flattens the arguments, so that a `bcc` three levels down stands beside the `to`. */
export function readArguments(text: string, destinations: string[]): Arguments {
  const root = parseTree(text);
  const wanted = new Set(destinations);
  const fields: Field[] = [];
  let hidesText = false;

  function visit(
    node: Node,
    step: Step | undefined,
    path: string,
    words: string,
    isDestination: boolean,
  ): void {
    const children = node.children ?? [];
    if (node.type === "object" && (children.length > 0 || !step)) {
      for (const [{ value: key }, value] of membersOf(node)) {
        const escaped = key.replace(/[\\.]/g, "\\$&") || "\\_";
        const inner = (step ? `${path}.${escaped}` : escaped).slice(0, LONGEST_PATH);
        hidesText ||= hasHidden(key);
        visit(
          value,
          { key, parent: step, inList: step?.inList },
          inner,
          toWords(key),
          isDestination || wanted.has(inner),
        );
      }
    } else if (children.some((child) => child.children)) {
      for (const [key, child] of children.entries())
        visit(child, { key, parent: step, inList: true }, path, words, isDestination);
    } else {
      const values = children.length > 0 ? children : [node];
      hidesText ||= values.some((value) => value.type === "string" && hasHidden(value.value));
      fields.push({ step: step ?? { key: "" }, node, values, role: roleOf(words, node, isDestination) });
    }
  }

  if (root) visit(root, undefined, "", "", false);
  // The "content" of a message is something to read, not a file.
  const isMessage = fields.some((field) => field.role === "recipient");
  for (const field of fields) if (isMessage && field.role === "code") field.role = "prose";
  fields.sort((one, other) => rankOf(one) - rankOf(other));
  return { text, destinations, root, fields, hidesText };
}

export function sourceOf(node: Node, text: string): string {
  return text.slice(node.offset, node.offset + node.length);
}
