"""The job, on a server and two clients that share a folder."""

import json
import os
import time

from example_site import GROUPS, USER_ID, Record, start_prometheus, wait_until_scraped
from machines import fetch, run, wait_for
from podman import prepare_podman

FAILOVER_SECONDS = 60

# Nothing may be asked of a cloud's metadata address, or of any server but the trial's.
NO_FINGERPRINTS = "env_aws,env_azure,env_digitalocean,env_gce,consul,vault"
NO_CONSUL = {"auto_advertise": False, "client_auto_join": False, "server_auto_join": False}
ALONE = {"disable_update_check": True, "consul": NO_CONSUL}


def start_agent(machine, settings):
    place = {"name": machine.name, "bind_addr": machine.address, "data_dir": "/var/lib/nomad"}
    machine.start(
        "nomad", "agent", "-config", machine.write("agent.json", ALONE | place | settings)
    )


def start_client(machine, server, volume):
    engine = "unix:///run/engine.sock"
    machine.start(*prepare_podman(machine), "system", "service", "--time=0", engine)
    client = {
        "enabled": True,
        "servers": [server.address],
        "network_interface": "eth0",
        "cpu_total_compute": 4000,
        "options": {"fingerprint.denylist": NO_FINGERPRINTS, "driver.allowlist": "docker"},
        "host_volume": [{"egret": {"path": str(volume)}}],
    }
    docker = {"endpoint": engine, "gc": [{"image": False}]}
    start_agent(machine, {"client": client, "plugin": [{"docker": {"config": [docker]}}]})
    return machine


class Nomad:
    """Its server has access control on, so that tasks read no more than they would at a site."""

    def __init__(self, machine, site):
        self.machine, self.site = machine, site
        self.url = f"http://{machine.address}:4646"
        spread = {"scheduler_algorithm": "spread"}
        server = {"enabled": True, "bootstrap_expect": 1, "default_scheduler_config": spread}
        start_agent(machine, {"server": server, "acl": {"enabled": True}})
        wait_for(lambda: fetch(f"{self.url}/v1/status/leader"))
        self.token = wait_for(lambda: fetch(f"{self.url}/v1/acl/bootstrap", None, "POST"))[
            "SecretID"
        ]

    def get(self, path):
        return fetch(f"{self.url}/v1/{path}", self.token)

    def command(self, *arguments):
        access = {"NOMAD_ADDR": self.url, "NOMAD_TOKEN": self.token, "NOMAD_CLI_SHOW_HINTS": "0"}
        return run("nomad", *arguments, env=os.environ | access)

    def ready_clients(self):
        nodes = self.get("nodes")
        return sum(n["Status"] == "ready" and n["Drivers"]["docker"]["Healthy"] for n in nodes)

    def put_variables(self):
        def put(path, **items):
            self.command("var", "put", "-force", path, *(f"{k}={v}" for k, v in items.items()))

        secrets = self.site.secrets
        shared = {
            k.replace("-", "_"): secrets[k] for k in ("token", "read-token", "broker-password")
        }
        put("nomad/jobs/egret", site=f"@{self.site.file('site')}", **shared)
        for group in GROUPS:
            cameras, password = f"@{self.site.file(group)}", secrets[f"{group}-password"]
            put(f"nomad/jobs/egret/{group}", cameras=cameras, password=password)

    def addresses(self):
        services = self.get("service/egret")
        return {each["Tags"][0]: f"{each['Address']}:{each['Port']}" for each in services}

    def locate(self, group):
        if address := self.addresses().get(group):
            return address
        raise ConnectionError(f"{group} is not registered")

    def running(self):
        """Each group's allocation."""
        allocations = self.get("job/egret/allocations")
        return {
            each["TaskGroup"]: each for each in allocations if each["ClientStatus"] == "running"
        }

    def restarts(self):
        return {
            (each["ID"], each["TaskStates"]["egret"]["Restarts"])
            for each in self.running().values()
        }

    def list_targets(self):
        """What nomad_sd_configs does, in the builds of Prometheus that have it."""
        addresses = self.addresses().items()
        targets = [{"targets": [at], "labels": {"group": group}} for group, at in addresses]
        self.machine.write("targets.json", targets)

    def start_prometheus(self):
        job = {
            "job_name": "egret",
            "authorization": {"credentials_file": "read-token"},
            "file_sd_configs": [{"files": ["targets.json"]}],
        }
        start_prometheus(self.machine, self.site, f"scrape_configs: {json.dumps([job])}")

    def wait_until_seen(self):
        self.site.wait_until_heard()
        self.list_targets()
        wait_until_scraped(self.machine)

    def check_failover(self, group, client):
        record = Record(self.site, group)
        started = time.monotonic()
        client.kill()
        wait_for(lambda: self.site.is_watched(group))
        seconds = time.monotonic() - started
        print(f"After its client was killed, {group} was watched again in {seconds:.0f} s.")
        record.check()
        self.wait_until_seen()
        return seconds

    def check_partition(self, group, client):
        """The client loses the server, but not its cameras or its storage."""
        record, old = Record(self.site, group), self.running()[group]["ID"]
        client.run("ip", "route", "add", "blackhole", self.machine.address)
        wait_for(lambda: "another egret" in self.replacement_log(group, old))
        self.site.wait_until_heard()
        client.run("ip", "route", "delete", "blackhole", self.machine.address)
        wait_for(lambda: self.site.is_watched(group))
        record.check()
        self.wait_until_seen()

    def replacement_log(self, group, old):
        allocations = [
            each for each in self.get("job/egret/allocations") if each["TaskGroup"] == group
        ]
        new = max(allocations, key=lambda each: each["CreateIndex"])["ID"]
        path = f"client/fs/logs/{new}?task=egret&type=stderr&plain=true"
        return "" if new == old else self.get(path).decode()


def test_nomad_runs_reloads_and_moves_the_groups(machine, site, image, tmp_path):
    volume = tmp_path / "volume"
    volume.mkdir()
    os.chown(volume, USER_ID, USER_ID)
    nomad = Nomad(machine("server"), site)
    site.locate = nomad.locate
    clients = {name: start_client(machine(name), nomad.machine, volume) for name in "ab"}
    wait_for(lambda: nomad.ready_clients() == 2)

    nomad.put_variables()
    job = site.folder / "nomad/egret.nomad.hcl"
    nomad.command("job", "run", "-detach", "-var", f"image={image}", job)
    site.wait_until_watched()
    nomad.start_prometheus()
    nomad.wait_until_seen()
    wait_for(lambda: nomad.get("job/egret/deployment")["Status"] == "successful")

    before = nomad.restarts()
    site.check_reload(nomad.put_variables)
    assert nomad.restarts() == before

    def client_of(group):
        return clients[nomad.running()[group]["NodeName"]]

    nomad.check_partition("north", client_of("north"))
    wait_for(lambda: nomad.ready_clients() == 2)
    assert nomad.check_failover("south", client_of("south")) < FAILOVER_SECONDS
