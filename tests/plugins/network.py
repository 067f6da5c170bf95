"""Run commands in a network namespace that has only loopback, and see every address that they try."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address
from unittest.mock import patch

import pytest

# The one loopback address that counts as outside. Commands are told that their proxy is there.
OUTSIDE = "127.0.0.2"
PROXIES = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://{OUTSIDE}:3128")
# All else is dropped: libraries also fall silent for CI, PYTEST_CURRENT_TEST and the like.
KEPT = (
    *("PATH", "HOME", "LANG", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH", "OMP_NUM_THREADS"),
    *("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"),
    *("GIT_CONFIG_GLOBAL", "DVC_SITE_CACHE_DIR", "MLFLOW_TRACKING_URI"),
)
UNSHARE = ["unshare", "--map-root-user", "--net"]
# Detached, strace leaves a command its process id, its signals and its exit status.
STRACE = ["strace", "-DDD", "-f", "--seccomp-bpf", "-qq", "-s", "256", "-e", "signal=none"]
# strace stops a thread at every call until its first traced one, and each begins with set_robust_list.
STRACE += ["-e", "trace=connect,sendto,sendmsg,sendmmsg,execve,set_robust_list"]
ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\),.*?(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"')
RESOLVER = re.compile(r'sun_path="([^"]*(?:systemd/resolve|avahi-daemon)[^"]*)"')
# Holds the namespace open, and hands out sockets that belong to it.
KEEPER = """
import socket, subprocess
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
line = socket.socket(fileno=0)
while line.recv(1):
    with socket.socket() as made:
        socket.send_fds(line, [b"."], [made.fileno()])
"""


def beyond_loopback(trace):
    """The addresses in strace's output that leave the machine. A name lookup does, whoever is asked."""
    found = set(RESOLVER.findall(trace))
    for port, host in ADDRESS.findall(trace):
        address = ip_address(host)
        address = getattr(address, "ipv4_mapped", None) or address
        if port == "53" or str(address) == OUTSIDE or not (address.is_loopback or address.is_unspecified):
            found.add(f"{address}:{port}")
    return sorted(found)


class Namespace:
    def __init__(self, keeper, line, folder):
        self.keeper, self.line, self.folder, self.traces = keeper, line, folder, []

    def around(self, command, environment, **variables):
        """Popen's arguments for a command, which gets `variables` and no switch of `environment`."""
        self.traces.append(self.folder / f"{len(self.traces)}.trace")
        enter = ["nsenter", f"--target={self.keeper.pid}", "--user", "--net", "--preserve-credentials"]
        kept = {name: environment[name] for name in KEPT if name in environment}
        return {"args": [*enter, *STRACE, "-o", self.traces[-1], *command], "env": kept | PROXIES | variables}

    def socket(self):
        self.line.send(b".")
        return socket.socket(fileno=socket.recv_fds(self.line, 1, 1)[1][0])

    def reached(self):
        """Meanwhile, this process's urllib3 talks to the servers inside."""

        def connect(address, *_, **__):
            (connection := self.socket()).connect(address)
            return connection

        return patch("urllib3.util.connection.create_connection", connect)

    def tried(self, *programs):
        """What was tried beyond loopback. `programs` are words of commands that must have been watched."""
        trace = "".join(file.read_text(errors="replace") for file in self.traces)
        started = "".join(re.findall(r"execve\(.*", trace))
        assert started and [name for name in programs if name not in started] == []
        return beyond_loopback(trace)


class NoNamespace:
    """Commands run as they are, so that a test's other checks still count."""

    def __init__(self, why):
        self.why = why

    def around(self, command, environment, **variables):
        return {"args": command, "env": {**environment, **variables}}

    def reached(self):
        return ExitStack()

    def skip(self, *_):
        pytest.skip(f"calls home cannot be watched: {self.why}")

    socket = tried = skip


UNWATCHED = NoNamespace("the command was started outside a namespace")


def obstacle():
    if missing := [name for name in ("unshare", "nsenter", "ip", "strace") if not shutil.which(name)]:
        return f"{missing[0]} is not on the PATH"
    probe = subprocess.run([*UNSHARE, *STRACE, "-o", os.devnull, "true"], capture_output=True, text=True)
    return probe.returncode and probe.stderr.strip()


@pytest.fixture(scope="session")
def new_namespace(tmp_path_factory):
    """`with new_namespace() as namespace:`. The default model is downloaded first."""
    from sightcheck.core.sections.policy import ModelParams
    from sightcheck.models.backbone import model_folder

    model_folder(ModelParams())
    why_not = obstacle()

    @contextmanager
    def make():
        if why_not:
            yield NoNamespace(why_not)
            return
        ours, theirs = socket.socketpair()
        with theirs, subprocess.Popen([*UNSHARE, sys.executable, "-c", KEEPER], stdin=theirs) as keeper, ours:
            theirs.close()
            namespace = Namespace(keeper, ours, tmp_path_factory.mktemp("traces"))
            namespace.socket().close()  # it answers once loopback is up
            yield namespace

    return make


@pytest.fixture
def namespace(new_namespace):
    with new_namespace() as made:
        yield made
