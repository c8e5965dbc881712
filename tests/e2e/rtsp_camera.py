"""An RTSP camera, with a digest login. It plays a clip's H.264, H.265 or MJPEG at
/live, after its AAC sound if it has any.

Usage: rtsp_camera.py CLIP ADDRESS PORT USER PASSWORD. It prints its port once it listens, and
then obeys lines of standard input, which name methods of Camera, and answers each with a line.
"""

import subprocess
import sys
from importlib import import_module

import gi

gi.require_versions({"Gst": "1.0", "GstRtsp": "1.0", "GstRtspServer": "1.0"})
GLib, Gst, GstRtsp, GstRtspServer = (
    import_module(f"gi.repository.{name}") for name in ("GLib", "Gst", "GstRtsp", "GstRtspServer")
)

# By ffprobe's names, in the order of the tracks.
PACKERS = {
    "aac": "audio/mpeg ! queue ! aacparse ! rtpmp4gpay",
    "h264": "video/x-h264 ! queue ! h264parse name=video ! rtph264pay config-interval=-1",
    "hevc": "video/x-h265 ! queue ! h265parse name=video ! rtph265pay config-interval=-1",
    "mjpeg": "image/jpeg ! queue name=video ! rtpjpegpay",
}


def describe_pipeline(clip):
    probe = ["ffprobe", "-v", "error", "-show_entries", "stream=codec_name", "-of", "flat", clip]
    streams = subprocess.check_output(probe, text=True)
    packers = [packer for codec, packer in PACKERS.items() if f'"{codec}"' in streams]
    tracks = " ".join(f"tracks. ! {packer} name=pay{i}" for i, packer in enumerate(packers))
    return f'( filesrc location="{clip}" ! parsebin name=tracks {tracks} )'


def demand_login(server, factory, user, password):
    role, _ = Gst.Structure.from_string(
        "viewer, media.factory.access=true, media.factory.construct=true"
    )
    factory.add_role_from_structure(role)
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "viewer")
    auth = GstRtspServer.RTSPAuth()
    auth.set_supported_methods(GstRtsp.RTSPAuthMethod.DIGEST)
    auth.add_digest(user, password, token)
    server.set_auth(auth)


class Camera:
    def __init__(self, clip, address, port, user, password):
        self.pipelines = []
        factory = GstRtspServer.RTSPMediaFactory()
        factory.set_launch(describe_pipeline(clip))
        factory.connect("media-configure", self.on_media)
        self.server = GstRtspServer.RTSPServer(address=address, service=port, backlog=128)
        demand_login(self.server, factory, user, password)
        self.server.get_mount_points().add_factory("/live", factory)
        self.server.attach(None)

    def on_media(self, factory, media):
        self.pipelines.append(media.get_element())

    def freeze(self):
        """The picture stops for those who are connected, while RTCP and keep-alives go on."""
        for pipeline in self.pipelines:
            pad = pipeline.get_by_name("video").get_static_pad("src")
            pad.add_probe(Gst.PadProbeType.BLOCK_DOWNSTREAM, lambda *_: Gst.PadProbeReturn.OK)

    def hang_up(self):
        self.pipelines.clear()
        self.server.client_filter(lambda *_: GstRtspServer.RTSPFilterResult.REMOVE)

    def obey(self, descriptor, condition):
        command = sys.stdin.readline().strip()
        if not command:
            sys.exit()
        getattr(self, command)()
        print("done", flush=True)
        return True


if __name__ == "__main__":
    Gst.init(None)
    camera = Camera(*sys.argv[1:])
    print(camera.server.get_bound_port(), flush=True)
    GLib.io_add_watch(sys.stdin.fileno(), GLib.IO_IN | GLib.IO_HUP, camera.obey)
    GLib.MainLoop().run()
