"""Podman, which also stands in for Docker's engine: it serves the same API."""

from machines import run

# The machines have no systemd.
ENGINE = """
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "runc"
"""

STORAGE = """
[storage]
driver = "overlay"
runroot = "/run/containers/storage"
graphroot = "/var/lib/containers/storage"
options = {{additionalimagestores = ["{images}"]}}
"""


def prepare_podman(machine):
    """Gives the command that runs it. It reads the images that buildah made, in place."""
    images = machine.real(run("buildah", "info", "--format={{.store.GraphRoot}}").strip())
    engine = machine.write("containers.conf", ENGINE)
    storage = machine.write("storage.conf", STORAGE.format(images=images))
    return ["env", f"CONTAINERS_CONF={engine}", f"CONTAINERS_STORAGE_CONF={storage}", "podman"]
