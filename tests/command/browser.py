"""Drives headless Chromium over its debugging pipe, on pages that are files."""

import fcntl
import json
import os
import select
import shutil
import subprocess
import tempfile

TIMEOUT = 120


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        theirs_in, self.commands = os.pipe()
        self.replies, theirs_out = os.pipe()

        def connect():
            # Chromium reads descriptor 3 and writes to 4, which either pipe may occupy now.
            spare = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (theirs_in, theirs_out)]
            os.dup2(spare[0], 3)
            os.dup2(spare[1], 4)

        program = shutil.which("chromium") or shutil.which("google-chrome") or "chromium"
        self.process = subprocess.Popen(
            [
                program,
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--remote-debugging-pipe",
                f"--user-data-dir={self.profile.name}",
            ],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            close_fds=False,
            preexec_fn=connect,  # noqa: PLW1509
        )
        os.close(theirs_in)
        os.close(theirs_out)
        self.unread = b""
        self.calls = 0
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        # Chromium exits when its pipe closes.
        os.close(self.commands)
        self.process.wait(TIMEOUT)
        os.close(self.replies)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.replies], [], [], TIMEOUT)
            more = os.read(self.replies, 1 << 20) if ready else b""
            if not more:
                raise RuntimeError("Chromium stopped answering")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **parameters):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": parameters, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            self.events.append(reply)
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def wait_for(self, method, **fields):
        while not any(fields.items() <= each.items() for each in self.seen(method)):
            self.events.append(self.receive())

    def open(self, path, width=1280):
        self.events.clear()
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=900,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.call("Page.navigate", url=path.resolve().as_uri())
        self.wait_for("Page.loadEventFired")

    def evaluate(self, expression):
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, userGesture=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["exceptionDetails"])
        return reply["result"].get("value")

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)"
        )

    def search(self, text):
        """Types into the search box, and gives the text of each result."""
        self.evaluate("document.getElementById('search').select()")
        self.call("Input.insertText", text=text)
        return self.texts(".result")

    def save_figures(self, folder):
        """Presses every button that saves a figure, and gives the files."""
        self.call(
            "Browser.setDownloadBehavior",
            behavior="allowAndName",
            downloadPath=str(folder),
            eventsEnabled=True,
        )
        files = []
        for i in range(len(self.texts(".save"))):
            self.events = [e for e in self.events if "download" not in e.get("method", "")]
            self.evaluate(f"document.querySelectorAll('.save')[{i}].click()")
            self.wait_for("Browser.downloadProgress", state="completed")
            files.append(folder / self.seen("Browser.downloadProgress")[-1]["guid"])
        return files

    def faults(self):
        """Whatever reached the console, and any request for more than the page itself."""
        requests = [each["request"]["url"] for each in self.seen("Network.requestWillBeSent")]
        return (
            self.seen("Runtime.exceptionThrown")
            + self.seen("Runtime.consoleAPICalled")
            + self.seen("Log.entryAdded")
            + [url for url in requests[1:] if not url.startswith(("data:", "blob:"))]
        )
