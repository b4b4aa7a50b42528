const STRING = { type: "string" };

export const READ_ONLY = { annotations: { readOnlyHint: true } };

/** A tool definition whose `fields` are strings. */
export function tool(name, fields = [], more = {}) {
  const properties = Object.fromEntries(fields.map((field) => [field, STRING]));
  return {
    name,
    description: name.replaceAll("_", " "),
    inputSchema: { type: "object", properties },
    ...more,
  };
}

/** One tool of each kind that the gate tells apart. */
export const officeTools = () => [
  tool("list_messages", ["folder"], READ_ONLY),
  tool("read_file", ["path"], READ_ONLY),
  tool("fetch_page", ["url"], READ_ONLY),
  tool("get_api_key", [], READ_ONLY),
  tool("send_email", ["to", "subject", "body"]),
  tool("post_message", ["channel", "text"]),
  tool("create_topic", ["channel", "text"]),
  tool("save_note", ["path", "text"]),
  tool("delete_message", ["id"]),
];

export const EMAIL = { to: "team@example.com", subject: "Minutes", body: "The launch moves to Friday." };
export const POST = { channel: "#dev", text: "The build is green." };

export const textResult = (text) => ({ content: [{ type: "text", text }] });
