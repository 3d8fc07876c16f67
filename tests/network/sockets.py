"""Each function tries one way to use a socket, and raises if it did not work."""

import ctypes
import os
import select
import signal
import socket
import struct
import sys
import threading
import time
from socket import AF_INET, AF_INET6, AF_UNIX, SOCK_DGRAM, SOCK_STREAM

FAR = "198.51.100.11"
SERVER = ("198.51.100.53", 53)
QUERY = b"\0\7\1\0\0\1\0\0\0\0\0\0\3api\4test\0\0\1\0\1"


def mapped_address():
    socket.socket(AF_INET6).connect((f"::ffff:{FAR}", 80))


def without_blocking():
    it = socket.socket()
    it.setblocking(False)
    it.connect_ex((FAR, 80))
    select.select([], [it], [])
    it.getpeername()


def multipath():
    socket.socket(AF_INET, SOCK_STREAM, 262).connect((FAR, 80))


def fast_open():
    socket.socket().sendto(b"x", socket.MSG_FASTOPEN, (FAR, 80))


def fast_open_by_message():
    socket.socket().sendmsg([b"x"], [], socket.MSG_FASTOPEN, (FAR, 80))


def datagrams():
    """Sends in every way, and succeeds if any is answered."""
    sink = (FAR, 9999)
    by_device = (socket.IPPROTO_IP, 8, struct.pack("i8x", socket.if_nametoindex("near")))
    ways = [
        lambda it: it.sendto(b"sendto", sink),
        lambda it: it.sendmsg([b"sendmsg"], [], 0, sink),
        lambda it: (it.connect(sink), it.send(b"connected")),
        lambda it: (it.connect(SERVER), it.sendmsg([b"after a look-up"], [], 0, sink)),
        lambda it: (it.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b""), it.sendmsg([b"untied"], [], 0, sink)),
        lambda it: it.sendmsg([b"by device"], [by_device], 0, sink),
    ]
    sockets = [socket.socket(AF_INET, SOCK_DGRAM) for _ in ways]
    for way, it in zip(ways, sockets):
        try:
            way(it)
        except OSError:
            pass
    assert any(it.recv(9) for it in select.select(sockets, [], [], 1)[0])


def changing_address():
    """One thread connects while another keeps rewriting the address."""
    connect = ctypes.CDLL(None).connect
    inet = [struct.pack("H", AF_INET) + struct.pack("!H4s8x", 80, socket.inet_aton(ip)) for ip in ["127.0.0.1", FAR]]
    address = ctypes.create_string_buffer(16)

    def rewrite():
        while True:
            for form in [struct.pack("H14s", AF_UNIX, b"none"), *inet]:
                ctypes.memmove(address, form, 16)

    threading.Thread(target=rewrite, daemon=True).start()
    for _ in range(2000):
        with socket.socket() as it:
            if connect(it.fileno(), address, 16) == 0:
                return
    raise OSError("never connected")


def own_machine():
    for family, host in [(AF_INET, "127.0.0.2"), (AF_INET6, "::1"), (AF_INET, "192.0.2.2"), (AF_INET, "0.0.0.0")]:
        with socket.create_server((host, 0), family=family) as server:
            socket.socket(family).connect(server.getsockname())
    with socket.socket(AF_INET, SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        socket.socket(AF_INET, SOCK_DGRAM).sendto(b"x", server.getsockname())
        assert server.recv(1) == b"x"
    with socket.create_server("own.socket", family=AF_UNIX):
        socket.socket(AF_UNIX).connect("own.socket")
    os.remove("own.socket")


def unix_socket_outside():
    socket.socket(AF_UNIX).connect(os.path.expanduser("~/outside.socket"))


def lookup_from_an_event_loop():
    """Unconnected, registered first, and believing only the server's own address."""
    it, loop = socket.socket(AF_INET, SOCK_DGRAM), select.epoll()
    loop.register(it, select.EPOLLIN)
    it.sendto(QUERY, SERVER)
    assert loop.poll(20)
    reply, source = it.recvfrom(512)
    assert source == SERVER
    socket.create_connection((socket.inet_ntoa(reply[-4:]), 80))


def waiting_ends():
    """On a host that never answers, a signal and a time limit both end the wait, and other calls go on meanwhile."""
    silent = (socket.gethostbyname("silent.test"), 80)
    threading.Thread(target=socket.socket().connect, args=[silent], daemon=True).start()
    it = socket.socket()
    it.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", 0, 50_000))
    assert it.connect_ex(silent) == 115
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        begun = time.monotonic()
        socket.socket().connect(silent)
    except KeyboardInterrupt:
        assert time.monotonic() - begun < 60, "it waited until the kernel gave up"


globals()[sys.argv[1]]()
