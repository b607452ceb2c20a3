"""Start the dashboard on this machine's loopback address."""

import os
import socket
import webbrowser
from contextlib import suppress
from threading import Thread

from causeboard.errors import CauseboardError

USUAL_PORTS = range(8501, 8601)


def launch(port: int | None = None, open_browser: bool = True, scheduler: str | None = None) -> None:
    """Serve until Ctrl-C. Without `port`, take the first free one from 8501."""
    with _listen(port) as listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        address = f"http://127.0.0.1:{port}"
        if open_browser:
            # The browser starts while the libraries load, and its request waits on the socket.
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        import uvicorn

        from causeboard_app.server import application

        os.environ["STREAMLIT_SERVER_PORT"] = str(port)
        config = uvicorn.Config(
            application(scheduler), log_level="warning", ws_per_message_deflate=False, timeout_graceful_shutdown=2
        )
        print(f"Causeboard is at {address}. Press Ctrl-C to stop it.", flush=True)
        uvicorn.Server(config).run(sockets=[listener])
    print("Causeboard has stopped.")


def _listen(port: int | None) -> socket.socket:
    for candidate in USUAL_PORTS if port is None else [port]:
        with suppress(OSError, OverflowError):
            listener = socket.create_server(("127.0.0.1", candidate))
            # asyncio sets this only on sockets of its own making. Without it, small replies wait 40 ms each.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    problem = "No port from 8501 to 8600 is free" if port is None else f"Port {port} is in use or not allowed"
    raise CauseboardError(f"{problem}. Choose another with --port.")
