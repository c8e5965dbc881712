"""The manifests, on a control plane and one node with containerd."""

import json
import subprocess
import time
from pathlib import Path

from example_site import GROUPS, Record, start_prometheus, wait_until_scraped
from machines import run, wait_for

PODS = "198.51.100.0/24"
TOKEN = "the-administrators-token"

# The kubelet would set these for the whole machine, so it is shown files that say they are set.
TUNABLES = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1000000,
    "kernel/keys/root_maxbytes": 25000000,
}

CONTAINERD = """
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
restrict_oom_score_adj = true
cni = {{bin_dir = "/usr/lib/cni", conf_dir = "{folder}/cni"}}
[plugins."io.containerd.internal.v1.opt"]
path = "/var/lib/opt"
"""


def start_control_plane(machine):
    """Gives the file that clients connect with."""
    key = machine.folder / "accounts.key"
    run("openssl", "genrsa", "-out", key)
    machine.start("etcd", "--data-dir=/var/lib/etcd")
    machine.start(
        "kube-apiserver",
        "--etcd-servers=http://127.0.0.1:2379",
        f"--advertise-address={machine.address}",
        f"--cert-dir={machine.folder}",
        f"--token-auth-file={machine.write('tokens', f'{TOKEN},admin,1,system:masters')}",
        "--authorization-mode=RBAC",
        "--service-cluster-ip-range=203.0.113.0/24",
        "--service-account-issuer=trial",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--kubelet-preferred-address-types=InternalIP",
    )
    authority = str(machine.folder / "apiserver.crt")
    cluster = {"server": f"https://{machine.address}:6443", "certificate-authority": authority}
    access = {
        "clusters": [{"name": "trial", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": TOKEN}}],
        "contexts": [{"name": "trial", "context": {"cluster": "trial", "user": "admin"}}],
        "current-context": "trial",
    }
    config = machine.write("kubeconfig", access)
    wait_for(lambda: succeeds("kubectl", f"--kubeconfig={config}", "get", "--raw=/readyz"))
    for program in ("kube-controller-manager", "kube-scheduler"):
        machine.start(program, f"--kubeconfig={config}", "--leader-elect=false", "--secure-port=0")
    return config


def succeeds(*command):
    return subprocess.run(list(map(str, command)), capture_output=True).returncode == 0


def make_pause_image(path):
    """Each pod's first process, which elsewhere comes from a registry."""
    draft = run("buildah", "from", "scratch").strip()
    try:
        run("buildah", "copy", draft, "/usr/bin/catatonit", "/pause")
        run("buildah", "config", "--entrypoint", '["/pause", "-P"]', draft)
        run("buildah", "commit", "--quiet", draft, f"docker-archive:{path}:localhost/pause:1")
    finally:
        run("buildah", "rm", draft)
    return path


def start_node(machine, kubeconfig, archive):
    addresses = {"type": "host-local", "subnet": PODS, "routes": [{"dst": "192.0.2.0/24"}]}
    bridge = {"type": "bridge", "isGateway": True, "ipam": addresses}
    machine.write("cni/pods.conf", {"cniVersion": "0.4.0", "name": "pods"} | bridge)
    run("ip", "route", "add", PODS, "via", machine.address)

    settings = machine.write("containerd.toml", CONTAINERD.format(folder=machine.folder))
    machine.start("containerd", "--config", settings)
    wait_for(lambda: succeeds(*machine.inside("ctr", "version")))
    for file in (archive, make_pause_image(machine.folder / "pause.tar")):
        machine.run("ctr", "--namespace=k8s.io", "images", "import", file)

    for name, value in TUNABLES.items():
        stand_in = machine.write(f"tunables/{Path(name).name}", value)
        machine.run("mount", "--bind", stand_in, f"/proc/sys/{name}")
    kubelet = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "protectKernelDefaults": True,
        "failSwapOn": False,
        "makeIPTablesUtilChains": False,
        "resolvConf": "",
        "evictionHard": {"memory.available": "100Mi"},
        "imageGCHighThresholdPercent": 100,
        "volumePluginDir": "/var/lib/volume-plugins",
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
    }
    config = machine.write("kubelet.json", kubelet)
    machine.start(
        "kubelet",
        f"--config={config}",
        f"--kubeconfig={kubeconfig}",
        f"--node-ip={machine.address}",
    )


class Kubernetes:
    def __init__(self, machine, site, archive):
        self.machine, self.site = machine, site
        self.config = start_control_plane(machine)
        start_node(machine, self.config, archive)
        self.kubectl("label", "namespace/default", "pod-security.kubernetes.io/enforce=restricted")

    def kubectl(self, *arguments, **options):
        access = [f"--kubeconfig={self.config}", f"--cache-dir={self.machine.folder}/cache"]
        return run("kubectl", *access, "--warnings-as-errors", *arguments, **options)

    def add_volume(self, name):
        """What a storage class would do. It belongs to root until the kubelet applies fsGroup."""
        folder = self.machine.folder / name
        folder.mkdir()
        anywhere = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "Exists"}]}
        spec = {
            "capacity": {"storage": "16Gi"},
            "accessModes": ["ReadWriteOnce"],
            "local": {"path": str(folder)},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [anywhere]}},
        }
        volume = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}}
        self.kubectl("create", "--filename=-", input=json.dumps(volume | {"spec": spec}))

    def apply(self):
        items = [f"--from-literal={name}={value}" for name, value in self.site.secrets.items()]
        secret = self.kubectl(
            "create", "secret", "generic", "egret", *items, "--dry-run=client", "-ojson"
        )
        self.kubectl("apply", "--filename=-", input=secret)
        self.kubectl("apply", "--kustomize", self.site.folder)

    def pods(self):
        pods = json.loads(self.kubectl("get", "pods", "-ojson"))["items"]
        return {pod["metadata"]["labels"]["group"]: pod for pod in pods}

    def locate(self, group):
        """Through its Service, which lists a pod once the probes pass."""
        selector = f"--selector=kubernetes.io/service-name=egret-{group}"
        for each in json.loads(self.kubectl("get", "endpointslices", selector, "-ojson"))["items"]:
            for endpoint in each["endpoints"] or []:
                if endpoint["conditions"]["ready"]:
                    return f"{endpoint['addresses'][0]}:{each['ports'][0]['port']}"
        raise ConnectionError(f"{group} is not ready")

    def containers(self):
        statuses = [pod["status"]["containerStatuses"] for pod in self.pods().values()]
        return {each["containerID"] for status in statuses for each in status}

    def start_prometheus(self):
        config = (self.site.folder / "kubernetes/prometheus.yml").read_text()
        role = "      - role: pod\n"
        config = config.replace(role, f"{role}        kubeconfig_file: {self.config}\n")
        start_prometheus(self.machine, self.site, config)

    def wait_until_seen(self):
        self.site.wait_until_heard()
        wait_until_scraped(self.machine)

    def check_recovery(self, group, fail, what):
        record, before = Record(self.site, group), self.containers()
        started = time.monotonic()
        fail()
        wait_for(lambda: self.site.is_watched(group) and self.containers() != before)
        print(f"After {what}, {group} was watched again in {time.monotonic() - started:.0f} s.")
        record.check()
        self.wait_until_seen()


def test_kubernetes_runs_reloads_and_restarts_the_groups(machine, site, archive):
    cluster = Kubernetes(machine("node"), site, archive)
    site.locate = cluster.locate
    for group in GROUPS:
        cluster.add_volume(f"disk-{group}")
    cluster.apply()
    site.wait_until_watched()
    cluster.start_prometheus()
    cluster.wait_until_seen()

    before = cluster.containers()
    site.check_reload(cluster.apply)
    assert cluster.containers() == before

    def delete():
        cluster.kubectl("delete", "pod/egret-north-0")

    def hang():
        cluster.kubectl("exec", "egret-south-0", "-c=reload", "--", "pkill", "-STOP", "-x", "egret")

    cluster.check_recovery("north", delete, "its pod was deleted")
    cluster.check_recovery("south", hang, "its process hung")
