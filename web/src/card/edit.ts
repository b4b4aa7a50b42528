import type { Node } from "jsonc-parser";
import { type Arguments, membersOf, readArguments, sourceOf } from "./fields";

/** What was typed over each value, by the value's offset in the text. `null` removes the value. */
export type Changes = ReadonlyMap<number, string | null>;

/** Field by field, `changes` lie over `text`. As JSON, `text` is typed into directly. */
export interface Edit {
  mode: "fields" | "json";
  text: string;
  changes: Changes;
}

/** A browser's text box stalls on much more than this. */
export const EDITABLE_LENGTH = 200_000;

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function encode(node: Node, typed: string): string {
  // What is no longer a number or a boolean goes as text, for the tool's schema to accept or refuse.
  if (node.type !== "string") return isJson(typed) ? typed.trim() : JSON.stringify(typed);
  // A text box turns CRLF into LF.
  return JSON.stringify(node.value.includes("\r\n") ? typed.replace(/\r?\n/g, "\r\n") : typed);
}

/** The arguments with `changes` made. Every untouched key and value keeps its exact spelling. */
export function rewrite({ root, text }: Arguments, changes: Changes, indent = ""): string {
  const isKept = (node: Node): boolean => changes.get(node.offset) !== null;

  function write(node: Node, margin: string): string {
    const typed = changes.get(node.offset);
    if (typeof typed === "string") return encode(node, typed);
    if (!node.children?.length) return sourceOf(node, text);
    const inner = margin + indent;
    const wrap = (open: string, items: string[], close: string): string =>
      items.length > 0 ? `${open}${inner}${items.join(`,${inner}`)}${margin}${close}` : open + close;
    if (node.type === "array")
      return wrap(
        "[",
        node.children.filter(isKept).map((item) => write(item, inner)),
        "]",
      );
    const members = membersOf(node)
      .filter(([, value]) => isKept(value))
      .map(([key, value]) => `${sourceOf(key, text)}:${indent && " "}${write(value, inner)}`);
    return wrap("{", members, "}");
  }

  return root ? write(root, indent && "\n") : text;
}

export function editedText({ text, changes }: Edit): string {
  return changes.size === 0 ? text : rewrite(readArguments(text, []), changes);
}
