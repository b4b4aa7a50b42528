/** A stretch of text that a reader would miss or misread if it were drawn as it is. */
export interface Hidden {
  kind: "tags" | "character" | "blanks";
  index: number;
  text: string;
}

// Runs are bounded so that megabytes of one character cannot overflow the matcher's stack.
const TAGS = /(?<tags>[\u{E0020}-\u{E007E}]{1,9999})/u;
const BLANKS = /(?<blanks>(?:\r\n|[\t\n \u00A0\u202F\u3000]){6,9999})/u;
const ORDINARY = /\r\n|[\t\n \u00A0\u202F\u3000]/u;
const EMOJI_GLUE =
  /(?<=\p{Extended_Pictographic})\uFE0F|(?<=\p{Extended_Pictographic}\uFE0F?|\p{Emoji_Modifier})\u200D(?=\p{Extended_Pictographic})/u;
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC]/u;
const CHARACTER = `(?!${ORDINARY.source})(?<character>(?=${INVISIBLE.source})(?!${EMOJI_GLUE.source}).)\\k<character>{0,9999}`;
const SUSPECT = new RegExp(`${TAGS.source}|${BLANKS.source}|${CHARACTER}`, "gsu");
/** Far cheaper than `SUSPECT`, and rules out most of the many short strings in a large call. */
const WORTH_A_LOOK = /[^ -~]| {6}/;

/** Room enough for deeply indented code after an empty line, too little to push text out of sight. */
const HARMLESS_ROOM = 56;
const ROOM: Record<string, number> = { "\n": 8, "\t": 4, "\r": 0 };

function pushesTextAway(blanks: string): boolean {
  let room = 0;
  for (const blank of blanks) room += ROOM[blank] ?? 1;
  return room > HARMLESS_ROOM;
}

export function* findHidden(text: string): Generator<Hidden> {
  if (!WORTH_A_LOOK.test(text)) return;
  for (const { 0: found, index, groups } of text.matchAll(SUSPECT)) {
    if (groups?.tags) yield { kind: "tags", index, text: found };
    else if (groups?.character) yield { kind: "character", index, text: found };
    else if (pushesTextAway(found)) yield { kind: "blanks", index, text: found };
  }
}

export function hasHidden(text: string | null | undefined): boolean {
  return !!text && !findHidden(text).next().done;
}
