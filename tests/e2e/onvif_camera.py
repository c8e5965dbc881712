"""A mock ONVIF camera on loopback, written from the Core, Media and Media2 specifications.

Its clock is a year behind, and it gives its addresses as one behind a router would.
"""

import base64
import hashlib
import re
import socket
import threading
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import parse_http_list, parse_keqv_list
from xml.etree import ElementTree

from cameras import PASSWORD, USER

GROUP, PORT = "239.255.255.250", 3702
OTHER_HOST = "127.0.0.9"
DEVICE = "{http://www.onvif.org/ver10/device/wsdl}"
MEDIA = "{http://www.onvif.org/ver10/media/wsdl}"
MEDIA2 = "{http://www.onvif.org/ver20/media/wsdl}"
ENVELOPE = (
    '<e:Envelope xmlns:e="http://www.w3.org/2003/05/soap-envelope"'
    ' xmlns:d="http://schemas.xmlsoap.org/ws/2005/04/discovery"'
    ' xmlns:t="http://www.onvif.org/ver10/schema"><e:Body>{}</e:Body></e:Envelope>'
)
FAULT = (
    "<e:Fault><e:Code><e:Value>e:Sender</e:Value><e:Subcode><e:Value>ter:{0}</e:Value>"
    "</e:Subcode></e:Code><e:Reason><e:Text>{0}</e:Text></e:Reason></e:Fault>"
)
REFUSAL, UNSUPPORTED = FAULT.format("NotAuthorized"), FAULT.format("ActionNotSupported")
PATHS = {DEVICE: "/onvif/device_service", MEDIA: "/onvif/media", MEDIA2: "/onvif/media2"}


def clock():
    return datetime.now(timezone.utc) - timedelta(days=365)


def elements(**values):
    return "".join(f"<t:{name}>{value}</t:{name}>" for name, value in values.items())


def profile(service, token, **size):
    encoding = "H265" if service == MEDIA2 else "H264"
    encoder = elements(Name="encoder", Encoding=encoding, Resolution=elements(**size))
    if service == MEDIA2:
        video = elements(Configurations=elements(VideoEncoder=encoder))
    else:
        video = elements(VideoEncoderConfiguration=encoder)
    video *= bool(size)
    return f'<Profiles token="{token}">{elements(Name=token.title())}{video}</Profiles>'


def md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def has_username_token(self, request):
        user, digest, nonce, created = (
            request.findtext(f".//{{*}}{name}", "")
            for name in ["Username", "Password", "Nonce", "Created"]
        )
        expected = hashlib.sha1(base64.b64decode(nonce) + (created + PASSWORD).encode()).digest()
        return (user, base64.b64decode(digest)) == (USER, expected) and abs(
            datetime.fromisoformat(created) - clock()
        ) < timedelta(minutes=5)

    def has_http_digest(self):
        given = parse_keqv_list(parse_http_list(self.headers.get("Authorization", "a=b")[7:]))
        expected = md5(md5(USER, "mock", PASSWORD), "once", md5("POST", self.path))
        return given.get("response") == expected

    def answer(self, call):
        service, operation = re.fullmatch("({.*})(.*)", call.tag).groups()
        offered, now = self.server.media_services, clock()
        assert service in (DEVICE, *offered) and self.path == PATHS[service]
        origin = f"http://{OTHER_HOST}:{self.server.server_port + 1}"
        if operation == "GetSystemDateAndTime":
            time = elements(Hour=now.hour, Minute=now.minute, Second=now.second)
            date = elements(Year=now.year, Month=now.month, Day=now.day)
            return elements(SystemDateAndTime=elements(UTCDateTime=elements(Time=time, Date=date)))
        if operation == "GetCapabilities" and MEDIA in offered:
            return elements(Media=elements(XAddr=origin + PATHS[MEDIA]))
        if operation == "GetServices" and MEDIA2 in offered:
            assert call.findtext(f"{DEVICE}IncludeCapability") in ("true", "false")
            return "".join(
                elements(Service=elements(Namespace=each[1:-1], XAddr=origin + PATHS[each]))
                for each in (DEVICE, *offered)
            )
        if service == DEVICE:
            return UNSUPPORTED
        if operation == "GetProfiles":
            if service == MEDIA2 and call.findtext(f"{MEDIA2}Type") not in ("All", "VideoEncoder"):
                return profile(service, "main") + profile(service, "sub")
            main = profile(service, "main", Width=1920, Height=1080)
            return main + profile(service, "sound") + profile(service, "sub", Width=512, Height=256)
        assert operation == "GetStreamUri" and call.findtext(".//{*}Protocol") == "RTSP"
        assert call[0].tag == {MEDIA: f"{MEDIA}StreamSetup", MEDIA2: f"{MEDIA2}Protocol"}[service]
        url = self.server.streams[call.findtext(f"{service}ProfileToken")]
        return elements(Uri=url.replace("127.0.0.1", f"a:b@{OTHER_HOST}").replace("&", "&amp;"))

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(str(self.headers).encode() + text)
        request = ElementTree.fromstring(text)
        call = request.find("{*}Body")[0]
        by_http = self.server.wants_http_digest
        admitted = call.tag.endswith("GetSystemDateAndTime") or (
            self.has_http_digest() if by_http else self.has_username_token(request)
        )
        answer = self.answer(call) if admitted else REFUSAL
        body = ENVELOPE.format(answer).encode()
        self.send_response({REFUSAL: 401 if by_http else 400, UNSUPPORTED: 400}.get(answer, 200))
        if by_http and not admitted:
            self.send_header("WWW-Authenticate", 'Digest realm="mock", nonce="once"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class OnvifCamera(ThreadingHTTPServer):
    """`streams` has the URLs of the profiles main and sub."""

    def __init__(self, streams):
        super().__init__(("127.0.0.1", 0), Handler)
        self.streams, self.received, self.probes = streams, [], 0
        self.wants_http_digest, self.media_services = False, [MEDIA]
        self.udp = socket.socket(type=socket.SOCK_DGRAM)
        self.udp.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.udp.bind((GROUP, PORT))
        self.udp.settimeout(0.05)
        membership = socket.inet_aton(GROUP) + socket.inet_aton("127.0.0.1")
        self.udp.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, membership)
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def service_actions(self):
        try:
            probe, sender = self.udp.recvfrom(65536)
        except TimeoutError:
            return
        assert ElementTree.fromstring(probe).findtext(".//{*}Types").endswith("VideoTransmitter")
        self.probes += 1
        match = (
            "<d:ProbeMatches><d:ProbeMatch><d:Scopes>onvif://www.onvif.org/name/Front%20door\n"
            "onvif://www.onvif.org/hardware/M-1</d:Scopes>"
            f"<d:XAddrs>http://{OTHER_HOST}:{self.server_port}/onvif/device_service</d:XAddrs>"
            "</d:ProbeMatch></d:ProbeMatches>"
        )
        with socket.socket(type=socket.SOCK_DGRAM) as reply:
            for datagram in ["<not xml", ENVELOPE.format(""), ENVELOPE.format(match)]:
                reply.sendto(datagram.encode(), sender)

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
        self.udp.close()
