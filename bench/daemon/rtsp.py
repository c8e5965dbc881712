"""An RTSP camera on loopback that sends each frame to all of its viewers at the same moment."""

import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

PAYLOADERS = {
    "h264": "h264parse ! rtph264pay config-interval=-1",
    "h265": "h265parse ! rtph265pay config-interval=-1",
    "mjpeg": "rtpjpegpay",
    # ffmpeg lays 4:2:2 out in a way that RTP cannot carry.
    "mjpeg-422": "jpegdec ! videoconvert ! video/x-raw,format=Y42B ! jpegenc ! rtpjpegpay",
}


def time_frames(_: Any, media: Any, sent: "multiprocessing.Queue[float]") -> None:
    gate = media.get_element().get_by_name("gate")
    gate.connect("handoff", lambda *_: sent.put(time.monotonic()))


def serve(
    clip: Path, codec: str, port_pipe: Connection, sent: "multiprocessing.Queue[float] | None"
) -> None:
    import_module("gi").require_versions({"Gst": "1.0", "GstRtspServer": "1.0"})
    import_module("gi.repository.Gst").init(None)
    library = import_module("gi.repository.GstRtspServer")
    factory = library.RTSPMediaFactory(shared=True)
    gate = "identity name=gate sync=true ! " if sent else ""
    factory.set_launch(
        f'( filesrc location="{clip}" ! matroskademux ! {gate}{PAYLOADERS[codec]} name=pay0 )'
    )
    if sent:
        factory.connect("media-configure", time_frames, sent)
    server = library.RTSPServer(address="127.0.0.1", service="0", backlog=128)
    server.get_mount_points().add_factory("/live", factory)
    server.attach(None)
    port_pipe.send(server.get_bound_port())
    import_module("gi.repository.GLib").MainLoop().run()


@contextmanager
def rtsp_camera(
    clip: Path, codec: str = "h264", sent: "multiprocessing.Queue[float] | None" = None
) -> Iterator[str]:
    """Gives its URL. The clip starts with the first viewer, and plays once.

    `sent` gets the monotonic time at which each frame leaves.
    """
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=serve, args=(clip, codec, theirs, sent))
    process.start()
    theirs.close()  # so that the wait below ends if it dies
    try:
        yield f"rtsp://127.0.0.1:{ours.recv()}/live"
    finally:
        process.kill()
        process.join()
