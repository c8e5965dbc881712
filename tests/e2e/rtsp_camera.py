"""An RTSP camera on loopback, with a digest login and a sound track before its video.

Usage: rtsp_camera.py H264_AAC_MP4 PORT USER PASSWORD. Prints its port once it listens.
"""

import sys
from importlib import import_module

import gi


def main(clip, port, user, password):
    gi.require_versions({"Gst": "1.0", "GstRtsp": "1.0", "GstRtspServer": "1.0"})
    glib, gst, rtsp, servers = (
        import_module(f"gi.repository.{name}")
        for name in ("GLib", "Gst", "GstRtsp", "GstRtspServer")
    )
    gst.init(None)

    factory = servers.RTSPMediaFactory()
    factory.set_launch(
        f'( filesrc location="{clip}" ! qtdemux name=tracks '
        "tracks.audio_0 ! queue ! aacparse ! rtpmp4gpay name=pay0 "
        "tracks.video_0 ! queue ! h264parse ! rtph264pay name=pay1 )"
    )
    role, _ = gst.Structure.from_string(
        "viewer, media.factory.access=true, media.factory.construct=true"
    )
    factory.add_role_from_structure(role)

    token = servers.RTSPToken()
    token.set_string("media.factory.role", "viewer")
    auth = servers.RTSPAuth()
    auth.set_supported_methods(rtsp.RTSPAuthMethod.DIGEST)
    auth.add_digest(user, password, token)

    server = servers.RTSPServer(address="127.0.0.1", service=port)
    server.set_auth(auth)
    server.get_mount_points().add_factory("/live", factory)
    server.attach(None)
    print(server.get_bound_port(), flush=True)
    glib.MainLoop().run()


if __name__ == "__main__":
    main(*sys.argv[1:])
