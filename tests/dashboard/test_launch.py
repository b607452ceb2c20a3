import socket
from urllib.request import urlopen

import psutil
import pytest

from causeboard.errors import CauseboardError
from causeboard_app.launch import _listen, launch


def test_a_busy_port_is_refused_in_plain_words():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(CauseboardError, match=f"Port {port} is in use"):
            launch(port, open_browser=False)


def test_the_server_listens_on_loopback_and_keeps_its_token_from_scripts(server):
    with urlopen(server.address) as page:
        assert "HttpOnly" in page.headers["Set-Cookie"]
        assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_connections_send_small_replies_at_once():
    with _listen(0) as listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as accepted:
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
