"""An MCP server on WebSocket, from the last Python SDK that has one. Prints its port."""

import socket

import uvicorn
from mcp.server.fastmcp import Context, FastMCP
from mcp.server.websocket import websocket_server
from mcp.types import ToolAnnotations
from pydantic import BaseModel

mcp = FastMCP("notebook", log_level="WARNING")
notes = []


class Heading(BaseModel):
    heading: str


@mcp.tool(annotations=ToolAnnotations(readOnlyHint=True))
def list_notes() -> str:
    return "\n".join(notes)


@mcp.tool()
async def save_note(text: str, context: Context) -> str:
    answer = await context.elicit("Under which heading?", Heading)
    notes.append(f"{answer.data.heading}: {text}")
    return "saved"


async def app(scope, receive, send):
    server = mcp._mcp_server
    async with websocket_server(scope, receive, send) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="warning")).run([listener])
