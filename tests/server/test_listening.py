import socket

import pytest

from sightcheck.core.errors import SightcheckError
from sightcheck.server.listening import bind


def test_a_port_is_taken_while_the_model_still_loads():
    with bind("127.0.0.1", 0, None) as first, socket.socket() as client:
        assert client.connect_ex(first.getsockname()) != 0
        with pytest.raises(SightcheckError, match="is in use"):
            bind("127.0.0.1", first.getsockname()[1], None)
