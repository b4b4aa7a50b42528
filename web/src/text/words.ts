const ONE_WORD = /^[a-z]*$/;
const IDENTIFIER = /^[A-Za-z][A-Za-z0-9_.-]{0,99}$/;

/** `sendMessage` and `send_message` both give "send message". Anything odder is left as it is. */
export function toWords(name: string): string {
  if (ONE_WORD.test(name) || !IDENTIFIER.test(name)) return name;
  return name
    .replace(/([a-z0-9])([A-Z])/g, "$1 $2")
    .replace(/[_.-]+/g, " ")
    .toLowerCase();
}
