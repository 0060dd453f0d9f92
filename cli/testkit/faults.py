"""A line that fails at a given byte. It knows nothing of frames, so it spoils those too."""

import contextlib
import socket
import threading

from testkit.peers import dial, reserved_port
from testkit.relay import HELLO_BYTES


class FaultyLine:
    """Pass it as `through`. `fault` strikes at `offset` in what `side` sends; 0 is the listener.

    A "cut" ends both directions. A "stall" passes nothing more in that one, not even its end. A
    "flip" changes one bit. `carried` counts each side's bytes. Once the listener has said hello,
    the line waits at the barrier `gate`.
    """

    def __init__(self, fault=None, side=None, offset=0, gate=None):
        self._fault, self._side, self._offset = fault, side, offset
        self._gate = gate
        self._held = contextlib.ExitStack()
        self.carried = [0, 0]

    def __repr__(self):
        return f"{self._fault} at byte {self._offset} of side {self._side}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._held.close()

    def __call__(self, port):
        server = self._held.enter_context(reserved_port())
        server.listen()
        threading.Thread(target=self._serve, args=(server, port), daemon=True).start()
        return server.getsockname()[1]

    def _serve(self, server, port):
        ends = [self._held.enter_context(end) for end in (server.accept()[0], dial(port))][::-1]
        threading.Thread(target=self._carry, args=(1, *ends[::-1]), daemon=True).start()
        self._carry(0, *ends)

    def _carry(self, side, source, sink):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := bytearray(source.recv(1 << 18)):
                at = self._offset - self.carried[side]
                self.carried[side] += len(data)
                if self._gate and side == 0 and self.carried[0] > HELLO_BYTES:
                    self._gate, gate = None, self._gate
                    gate.wait()
                is_struck = side == self._side and 0 <= at < len(data)
                if is_struck and self._fault == "flip":
                    data[at] ^= 1 << self._offset % 7
                elif is_struck:
                    sink.sendall(data[:at])
                    if self._fault == "stall":
                        return
                    source.shutdown(socket.SHUT_RDWR)
                    break
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
