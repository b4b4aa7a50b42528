import { request } from "node:http";
import { pipeline } from "node:stream";
import { serve } from "../support/http.js";

/** The suite cannot send a token. This adds one, and changes nothing else: not even the Host header. */
export async function forwarder(t, venia, token) {
  const { url } = await serve(t, (incoming, outgoing, body) => {
    const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${token}`];
    const forwarded = request(venia.url + incoming.url, { method: incoming.method, headers }, (response) => {
      outgoing.writeHead(response.statusCode, response.rawHeaders).flushHeaders();
      pipeline(response, outgoing, () => {});
    });
    outgoing.on("close", () => outgoing.writableFinished || forwarded.destroy());
    forwarded.on("error", () => outgoing.destroy()).end(body);
  });
  return `${url}/mcp`;
}
