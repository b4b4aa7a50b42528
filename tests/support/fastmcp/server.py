"""A FastMCP server that is its own OAuth provider. Its first line of output is its address."""

import socket

import uvicorn
from fastmcp import FastMCP
from fastmcp.server.auth.providers.in_memory import InMemoryOAuthProvider
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from starlette.responses import JSONResponse

listener = socket.create_server(("127.0.0.1", 0))
url = f"http://127.0.0.1:{listener.getsockname()[1]}"
provider = InMemoryOAuthProvider(
    base_url=url,
    client_registration_options=ClientRegistrationOptions(
        enabled=True, valid_scopes=["notes"], default_scopes=["notes"]
    ),
    revocation_options=RevocationOptions(enabled=True),
    required_scopes=["notes"],
)
server = FastMCP("notes", auth=provider)
notes = []


@server.tool(annotations={"readOnlyHint": True})
def list_notes() -> str:
    return "; ".join(notes)


@server.tool
def save_note(text: str) -> str:
    notes.append(text)
    return "saved"


@server.custom_route("/api/tokens", methods=["GET"])
async def valid_tokens(_):
    return JSONResponse([*provider.access_tokens, *provider.refresh_tokens])


@server.custom_route("/api/expire", methods=["POST"])
async def expire_access_tokens(_):
    provider.access_tokens.clear()
    return JSONResponse(None)


print(url, flush=True)
uvicorn.Server(uvicorn.Config(server.http_app(), log_level="warning")).run([listener])
