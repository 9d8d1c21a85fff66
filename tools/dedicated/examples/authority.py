#!/usr/bin/env python3
"""A game server's side of `cuecast serve`, written from docs/authority-protocol.md.

    CUECAST_TOKEN=$(cuecast token --authority) python3 authority.py HOST PORT CUE

It plays a looping spatial cue, and puts each player's ears three metres to the left of it.
It needs the `cryptography` package.
"""

import hmac
import json
import os
import secrets
import select
import socket
import sys
import time
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

Message = dict[str, Any]
MAX_FRAME_BYTES = 2**20 + 16


class Authority:
    """One connection. Every failure of it is an OSError: make a new one to attach again."""

    def __init__(self, host: str, port: int, token: str) -> None:
        self.socket = socket.create_connection((host, port), timeout=10)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        claims, secret = token.strip().rsplit(".", 1)
        theirs, ours = self._read_line().split()[-1], secrets.token_hex(16)

        def derive(purpose: str) -> bytes:
            message = f"{purpose} {theirs} {ours}".encode()
            return hmac.digest(bytes.fromhex(secret), message, "sha256")

        self.socket.sendall(f"cuecast 1 {claims} {ours} {derive('proof').hex()}\n".encode())
        if (verdict := self._read_line()) != "ok":
            raise PermissionError(verdict)
        self.commands, self.sent = ChaCha20Poly1305(derive("commands")), 0
        self.events, self.received = ChaCha20Poly1305(derive("events")), 0

    def send(self, commands: list[Message]) -> None:
        """Sends one frame. Do so at least once a second, with or without commands."""
        text = "".join(json.dumps(command) + "\n" for command in commands)
        sealed = self.commands.encrypt(self.sent.to_bytes(12, "big"), text.encode(), None)
        self.socket.sendall(len(sealed).to_bytes(4, "big") + sealed)
        self.sent += 1

    def receive(self) -> list[Message]:
        """The events that have arrived."""
        events: list[Message] = []
        while select.select([self.socket], [], [], 0)[0]:
            sealed = self._read(min(int.from_bytes(self._read(4), "big"), MAX_FRAME_BYTES))
            text = self.events.decrypt(self.received.to_bytes(12, "big"), sealed, None)
            self.received += 1
            events += map(json.loads, text.splitlines())
            if events and "closing" in events[-1]:
                break
        return events

    def _read(self, length: int) -> bytes:
        data = b""
        while len(data) < length:
            if not (more := self.socket.recv(length - len(data))):
                raise ConnectionError("the server closed the connection")
            data += more
        return data

    def _read_line(self) -> str:
        line = b""
        while not line.endswith(b"\n") and len(line) < 256:
            line += self._read(1)
        return line.decode().strip()


def place(player: int) -> Message:
    return {"set_listeners": {"player": player, "poses": [[0, 0, 0]]}}


def play_match(server: Authority, cue: str) -> None:
    while True:
        commands: list[Message] = []
        for event in server.receive():
            print(json.dumps(event), flush=True)
            if "attached" in event:  # The server's world is empty, so describe all of it.
                commands += map(place, event["attached"]["players"])
                commands.append({"spawn": {"emitter": 1, "pose": [3, 0, 0]}})
                commands.append({"play": {"cue": cue, "on": 1}})
            elif "joined" in event:
                commands.append(place(event["joined"]["player"]))
            elif "closing" in event:
                return
        server.send(commands)
        time.sleep(1 / 30)


def main() -> None:
    if len(sys.argv) != 4 or "CUECAST_TOKEN" not in os.environ:
        sys.exit(__doc__)
    host, port, cue = sys.argv[1:]
    while True:
        try:
            return play_match(Authority(host, int(port), os.environ["CUECAST_TOKEN"]), cue)
        except PermissionError as error:
            sys.exit(str(error))
        except OSError as error:
            print(f"detached: {error}", file=sys.stderr)
            time.sleep(1)


if __name__ == "__main__":
    main()
