"""The one owner of the PUB socket. The trio thread and the servo thread take turns at it."""

import threading

import msgpack
import zmq

from attentiond.topics import Fields

AT_ONCE, MORE_AT_ONCE = int(zmq.NOBLOCK), int(zmq.NOBLOCK | zmq.SNDMORE)


class Publisher:
    """ZeroMQ lets a socket pass between threads across a full memory barrier, which a lock is. No send waits."""

    def __init__(self, socket: zmq.Socket[bytes]) -> None:
        self._socket, self._packer = socket, msgpack.Packer()
        self._turn = threading.Lock()
        self._closed = False
        socket.set(zmq.XPUB_NODROP, 1)

    def send(self, topic: str, fields: Fields) -> bool:
        """Whether every subscriber had room for it."""
        with self._turn:
            if self._closed:
                return True
            name, payload = topic.encode(), self._packer.pack(fields)
            try:
                self._socket.send(name, MORE_AT_ONCE)
            except zmq.Again:
                # Once a message has been dropped for a subscriber, it is passed over until it has room.
                self._socket.set(zmq.XPUB_NODROP, 0)
                self._socket.send_multipart((name, payload))
                self._socket.set(zmq.XPUB_NODROP, 1)
                return False
            self._socket.send(payload, AT_ONCE)
            return True

    def close(self) -> None:
        """Before the socket is closed, since a servo thread that a device has hung may yet come back."""
        with self._turn:
            self._closed = True
