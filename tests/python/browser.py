"""Drives the machine's Chromium over its DevTools pipe. It opens local files only."""

import json
import os
import select
import shutil
import subprocess

import pytest

TIMEOUT_SECONDS = 60
FLAGS = [
    "--headless",
    "--no-sandbox",  # The sandbox refuses to run as root.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
COMPLAINTS = {
    "Log.entryAdded",
    "Runtime.consoleAPICalled",
    "Runtime.exceptionThrown",
    "Page.javascriptDialogOpening",
}


class Browser:
    def __init__(self, program, profile):
        # Chromium reads commands from descriptor 3 and answers on 4.
        on_pipes = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
        self._process = subprocess.Popen(
            [*on_pipes, program, *FLAGS, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._unread = b""
        self._events = []
        self._count = 0
        self._session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Log", "Network", "Runtime"):
            self.call(f"{domain}.enable")

    def _receive(self):
        pipe = self._process.stdout
        while b"\0" not in self._unread:
            assert select.select([pipe], [], [], TIMEOUT_SECONDS)[0], "Chromium does not answer"
            chunk = pipe.read(1 << 16)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self._events.append(message)
        return message

    def call(self, method, **params):
        self._count += 1
        command = {"id": self._count, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        while (message := self._receive()).get("id") != self._count:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, path):
        self._events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self._params_of({"Page.loadEventFired"}):
            self._receive()

    def emulate(self, width, scheme="light", height=900):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def _params_of(self, methods):
        return [event["params"] for event in self._events if event["method"] in methods]

    def requests(self):
        """What the open page has asked for, itself included."""
        return [each["request"]["url"] for each in self._params_of({"Network.requestWillBeSent"})]

    def complaints(self):
        return self._params_of(COMPLAINTS)

    def close(self):
        # It ends when its pipe does.
        with self._process as process:
            process.stdin.close()
            try:
                process.wait(TIMEOUT_SECONDS)
            finally:
                process.kill()


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program:
        give_up = pytest.fail if os.environ.get("ONNXKIT_REQUIRE_BROWSER") else pytest.skip
        give_up("Chromium is not on the PATH")
    started = Browser(program, tmp_path_factory.mktemp("chromium"))
    yield started
    started.close()
