"""The other machines of a test's network: a name server, web servers, proxies and a UDP sink.

Whatever arrives is noted in the file `arrivals` before it is answered.
"""

import functools
import http.server
import select
import socket
import socketserver
import struct
import sys
import threading

LAB = sys.argv[1]
NAMES = {"db.test": 10, "api.test": 11, "other.test": 12, "git.test": 13, "mirror.test": 14, "proxy.test": 15}
NAMES |= {"a.cdn.test": 16, "silent.test": 99}
ANY_OTHER_NAME = 20


def note(text: str) -> None:
    with open(f"{LAB}/arrivals", "a") as arrivals:
        arrivals.write(text + "\n")


def address_of(name: str) -> str:
    return f"198.51.100.{NAMES.get(name, ANY_OTHER_NAME)}"


def answer(query: bytes) -> bytes:
    end, labels = 12, []
    while query[end]:
        labels.append(query[end + 1 : end + 1 + query[end]].decode().lower())
        end += 1 + query[end]
    name, (kind,) = ".".join(labels), struct.unpack_from("!H", query, end + 1)
    note(f"lookup {name}")
    data = b""
    if kind == 28 and name == "six.test":
        data = socket.inet_pton(socket.AF_INET6, "2001:db8:1::10")
    elif kind == 1 and name != "six.test":
        data = socket.inet_aton(address_of(name))
    record = b"\xc0\x0c" + struct.pack("!HHIH", kind, 1, 60, len(data)) + data if data else b""
    return query[:2] + struct.pack("!5H", 0x8180, 1, bool(data), 0, 0) + query[12 : end + 5] + record


class Names(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        self.request[1].sendto(answer(self.request[0]), self.client_address)


class NamesByStream(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        while length := self.rfile.read(2):
            reply = answer(self.rfile.read(int.from_bytes(length, "big")))
            self.wfile.write(len(reply).to_bytes(2, "big") + reply)


class Sink(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        note(f"datagram {self.request[0].decode()}")
        self.request[1].sendto(b"noted", self.client_address)


class Web(http.server.SimpleHTTPRequestHandler):
    def setup(self) -> None:
        note(f"connection {self.request.getsockname()[0].removeprefix('::ffff:')}")
        super().setup()

    def copyfile(self, source, _) -> None:
        self.request.sendfile(source)

    def log_message(self, *_) -> None:
        pass


class HangUp(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        pass


def tunnel(client: socket.socket, host: str, port: int, first: bytes = b"") -> None:
    note(f"proxied {host}")
    with socket.create_connection((host if host[0].isdigit() else address_of(host), port)) as server:
        server.sendall(first)
        while data := (ready := select.select([client, server], [], [])[0][0]).recv(1 << 20):
            (server if ready is client else client).sendall(data)


class Proxy(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        client, head = self.request, self.request.recv(65536)
        if head.startswith(b"\x05"):
            client.sendall(b"\x05\x00")
            if asked := client.recv(512):
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))
                tunnel(client, asked[5:-2].decode() if asked[3] == 3 else socket.inet_ntoa(asked[4:8]), 80)
        elif head.startswith(b"CONNECT"):
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            tunnel(client, head.split()[1].decode().split(":")[0], 80)
        elif head:
            tunnel(client, head.split(b"/")[2].decode(), 80, b"GET /hello HTTP/1.0\r\n\r\n")


class Streams(socketserver.ThreadingTCPServer):
    address_family = socket.AF_INET6
    request_queue_size = 128


web = functools.partial(Web, directory=f"{LAB}/www")
servers = [Streams(("::", port), it) for port, it in [(80, web), (8081, web), (443, HangUp), (3128, Proxy), (53, NamesByStream)]]
servers.append(socketserver.UDPServer(("198.51.100.53", 53), Names))
servers.append(type("Six", (socketserver.UDPServer,), {"address_family": socket.AF_INET6})(("2001:db8:1::53", 53), Names))
servers.append(socketserver.UDPServer(("198.51.100.11", 9999), Sink))
for server in servers:
    threading.Thread(target=server.serve_forever).start()
print("ready", flush=True)
