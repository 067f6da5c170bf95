"""The watcher of calls home. The runs that it watches are in test_run, test_story and test_launch."""

import os
import subprocess
import sys

import pytest

from sightcheck.core.privacy import NO_TELEMETRY
from tests.plugins.network import OUTSIDE, beyond_loopback

V4 = '{{sa_family=AF_INET, sin_port=htons({}), sin_addr=inet_addr("{}")}}'.format
V6 = (
    "{{sa_family=AF_INET6, sin6_port=htons({}), sin6_flowinfo=htonl(0), "
    'inet_pton(AF_INET6, "{}", &sin6_addr), sin6_scope_id=0}}'
).format


@pytest.mark.parametrize(
    ("line", "found"),
    [
        (f"connect(3, {V4(443, '192.0.2.1')}, 16) = -1 ENETUNREACH", ["192.0.2.1:443"]),
        (f"connect(3, {V6(80, '2001:db8::1')}, 28 <unfinished ...>", ["2001:db8::1:80"]),
        (f'sendto(3, "a", 1, 0, {V4(53, "127.0.0.53")}, 16) = 1', ["127.0.0.53:53"]),
        (
            f"sendmmsg(3, [{{msg_name={V4(9, '127.0.0.1')}}}, {{msg_name={V4(9, '192.0.2.1')}}}], 2, 0) = 1",
            ["192.0.2.1:9"],
        ),
        (
            'connect(3, {sa_family=AF_UNIX, sun_path="/run/systemd/resolve/a"}, 42)',
            ["/run/systemd/resolve/a"],
        ),
        (f"connect(3, {V6(8000, '::ffff:127.0.0.1')}, 28) = 0", []),
        (f"connect(3, {V6(8000, '::1')}, 28) = 0", []),
    ],
)
def test_other_addresses_and_name_lookups_count_as_calls(line, found):
    assert beyond_loopback(f"41 {line}\n") == found


def python(namespace, script):
    command = namespace.around([sys.executable, "-c", script], os.environ)
    return subprocess.run(**command, capture_output=True, text=True, check=True).stdout


def test_the_watcher_sees_a_childs_call_and_leaves_no_switch_and_no_way_out(namespace):
    with namespace.socket() as listener:
        listener.bind((OUTSIDE, 0))
        listener.listen()
        address = listener.getsockname()
        python(
            namespace, f"import os, socket; os.wait() if os.fork() else socket.create_connection({address})"
        )
        listener.accept()[0].close()
    assert namespace.tried() == [f"{OUTSIDE}:{address[1]}"]

    names = python(namespace, "import os; print(*os.environ)").split()
    assert not {*NO_TELEMETRY, "HF_HUB_OFFLINE", "PYTEST_CURRENT_TEST"} & set(names)
    routes = python(namespace, "print(open('/proc/net/route').read().strip())")
    assert routes.splitlines()[1:] == []


def test_a_proxy_is_not_asked_for_this_machines_own_servers(namespace):
    script = (
        "import os; os.environ['NO_PROXY'] = 'inside.example'; import sightcheck, urllib.request as r\n"
        "for host in ('127.0.0.1:80', 'localhost', 'inside.example', 'outside.example'):\n"
        "    print(bool(r.proxy_bypass(host)))"
    )
    namespace.socket().close()  # without a namespace, no proxy is set
    assert python(namespace, script).split() == ["True", "True", "True", "False"]
