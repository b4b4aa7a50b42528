import { serve } from "./http.js";

const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

/** For each API: the tool results in a request, and the events that make a call or else end the turn. */
const APIS = {
  "/v1/messages": {
    results: ({ messages }) => messages.flatMap((it) => it.content).filter((it) => it.type === "tool_result"),
    reply(id, call) {
      const message = { id, type: "message", role: "assistant", model: "scripted", content: [] };
      const usage = { input_tokens: 1, output_tokens: 1 };
      const [content_block, delta] = call
        ? [
            { type: "tool_use", id, name: `mcp__venia__${call.name}`, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
          ]
        : [
            { type: "text", text: "" },
            { type: "text_delta", text: "Finished." },
          ];
      return [
        event("message_start", { message: { ...message, usage } }),
        event("content_block_start", { index: 0, content_block }),
        event("content_block_delta", { index: 0, delta }),
        event("content_block_stop", { index: 0 }),
        event("message_delta", { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage }),
        event("message_stop"),
      ];
    },
  },
  "/v1/responses": {
    results: ({ input }) => input.filter((it) => it.type === "function_call_output"),
    reply(id, call) {
      const target = { type: "function_call", call_id: id, namespace: "mcp__venia" };
      const item = call
        ? { ...target, name: call.name, arguments: JSON.stringify(call.args) }
        : { type: "message", id, role: "assistant", content: [{ type: "output_text", text: "Finished." }] };
      return [
        event("response.created", { response: { id } }),
        event("response.output_item.done", { item }),
        event("response.completed", { response: { id } }),
      ];
    },
  },
};

/**
 * A model that makes `calls` to Venia's tools, one a turn.
 * `heard` holds the results that it was given, and `asked` the model's name in each request.
 */
export async function scriptedModel(t, calls = []) {
  const model = { heard: [], asked: [] };
  const { url } = await serve(t, (request, response, body) => {
    const api = APIS[request.url.split("?")[0]];
    if (!api) return response.writeHead(404).end();
    const conversation = JSON.parse(body);
    model.asked.push(conversation.model);
    const results = api.results(conversation);
    // A request without tools is the host's own business, such as finding a title.
    const isTurn = conversation.tools?.length > 0;
    if (isTurn) model.heard = results.map((result) => JSON.stringify(result));
    const events = api.reply(`turn_${results.length}`, isTurn && calls[results.length]);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
  });
  return Object.assign(model, { url });
}
