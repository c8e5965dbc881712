"""Machines made of namespaces, on one bridge that leads nowhere else."""

import itertools
import json
import subprocess
import time
import urllib.request
from contextlib import suppress

from rig import PATIENCE_SECONDS

# The trial's own address, where the cameras and the broker are.
HUB = "192.0.2.1"

# A process that ignores SIGCHLD leaves no zombies, which is all that an init has to do here.
BOOT = """
hostname "$1"
mount -t tmpfs run /run
mount -t tmpfs log /var/log
mkdir /run/real-lib
mount --bind /var/lib /run/real-lib
mount --bind "$2" /var/lib
mount -t tmpfs tmp /var/tmp
mount --make-rshared /
ip link set lo up
echo
exec env --ignore-signal=CHLD sleep infinity
"""


def run(*command, **options):
    command = list(map(str, command))
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def fetch(url, token=None, method="GET", body=None):
    headers = {"Content-Type": "application/json"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(
        url, body and json.dumps(body).encode(), headers, method=method
    )
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(request, timeout=10) as response:
        content = response.read()
        return json.loads(content) if "json" in response.headers.get_content_type() else content


def wait_for(look, seconds=2 * PATIENCE_SECONDS):
    """The first true value that `look` gives. Until then, servers may be absent."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if seen := look():
                return seen
        time.sleep(0.5)
    seen = look()
    assert seen
    return seen


def make_bridge(folder):
    links = run("ip", "link", "show", "up")
    assert not links, "these trials need new namespaces; use scripts/try-cluster"
    # Names are not asked of the real machine's resolver either.
    (folder / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    run("mount", "--bind", folder / "resolv.conf", "/etc/resolv.conf")
    run("ip", "link", "set", "lo", "up")
    run("ip", "link", "add", "hub", "up", "type", "bridge")
    # Otherwise it takes that of a port, and changes when a machine goes.
    run("ip", "link", "set", "hub", "address", "02:00:00:00:00:01")
    run("ip", "address", "add", f"{HUB}/24", "dev", "hub")


class Machine:
    """It has its own processes, address, /run and /var/lib. Its logs are in `folder`."""

    numbers = itertools.count(2)

    def __init__(self, name, parent):
        number = next(self.numbers)
        self.name, self.folder = name, parent / name
        self.address, self.link = f"192.0.2.{number}", f"port{number}"
        self.processes = []
        (self.folder / "lib").mkdir(parents=True)
        spaces = "--net --uts --ipc --pid --fork --kill-child --mount-proc".split()
        command = ["unshare", *spaces, "sh", "-ec", BOOT, "boot", name, self.folder / "lib"]
        self.init = subprocess.Popen(command, stdout=subprocess.PIPE)
        assert self.init.stdout.readline()
        peer = ["type", "veth", "peer", "eth0", "netns", self.init.pid]
        run("ip", "link", "add", self.link, "up", "master", "hub", *peer)
        self.run("ip", "address", "add", f"{self.address}/24", "dev", "eth0")
        self.run("ip", "link", "set", "eth0", "up")

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.kill()
        run("rm", "-rf", self.folder / "lib")

    def inside(self, *command):
        pid = self.init.pid
        spaces = ["--mount", "--net", "--uts", "--ipc", f"--pid=/proc/{pid}/ns/pid_for_children"]
        return list(map(str, ["nsenter", "--target", pid, *spaces, *command]))

    def run(self, *command, **options):
        return run(*self.inside(*command), **options)

    def start(self, program, *arguments):
        with (self.folder / f"{program}.log").open("a") as log:
            command = self.inside(program, *arguments)
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log))

    def write(self, name, content):
        """JSON, which every program here reads, unless it is text already."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def real(self, path):
        """Where it sees a path of the real machine."""
        return path.replace("/var/lib/", "/run/real-lib/", 1)

    def kill(self):
        """As when the power fails: every process ends at once, and no connection is closed."""
        if self.init.poll() is None:
            run("ip", "link", "set", self.link, "down")
            self.init.kill()
            self.init.communicate()
        for process in self.processes:
            process.wait()
