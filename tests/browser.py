"""Debian's headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import shutil
import subprocess

CHROMIUM = shutil.which("chromium-headless-shell")

KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "PageDown": 34, "End": 35, "Home": 36}
KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    """One tab. `requests` has each address that it asked for, and `complaints` what went to its console."""

    def __init__(self, profile):
        # Chromium reads from descriptor 3 and writes to 4. Its sandbox does not start for root.
        flags = ["--remote-debugging-pipe", "--disable-gpu", f"--user-data-dir={profile}"]
        flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(
            ["timeout", "300", "sh", "-c", 'exec "$@" 3<&0 4>&1 >&2', "sh", CHROMIUM, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            # It would otherwise talk to the machine's own buses.
            env=os.environ
            | {f"DBUS_{bus}_BUS_ADDRESS": f"unix:path={profile}/no-bus" for bus in ("SYSTEM", "SESSION")},
        )
        self.unread, self.last_id, self.session = b"", 0, {}
        self.requests, self.complaints = [], []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.process.stdin.close()
        self.process.wait(20)

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if message.get("method") == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        if message.get("method") in ("Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled"):
            self.complaints.append(message["params"])
        return message

    def post(self, method, **params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")

    def send(self, method, **params):
        self.post(method, **params)
        while (message := self.receive()).get("id") != self.last_id:
            pass
        assert "error" not in message, message
        return message["result"]

    def wait_for(self, event):
        while self.receive().get("method") != event:
            pass

    def open(self, file, fragment="", width=1280, height=720, scheme="light"):
        self.send(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=width < 600
        )
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        # The number makes it another document, which a fragment alone would not.
        self.post("Page.navigate", url=f"{file.as_uri()}?{self.last_id}#{fragment}")
        self.wait_for("Page.loadEventFired")
        return self

    def reload(self):
        self.post("Page.reload")
        self.wait_for("Page.loadEventFired")

    def change_fragment(self, statement):
        self(f"new Promise(done => {{ addEventListener('hashchange', () => done()); {statement}; }})")

    def __call__(self, expression):
        result = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def settle(self):
        self("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done())))")

    def texts(self, selector):
        """Of the elements that are displayed."""
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self(f"{nodes}.filter(node => node.checkVisibility()).map(node => node.textContent)")

    def click(self, selector):
        x, y = self(f"""{{
            const node = document.querySelector({json.dumps(selector)});
            node.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
            const box = node.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2];
        }}""")
        self.click_at(x, y)

    def click_at(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, *keys):
        """Each is a character, or a name of KEY_CODES."""
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            for kind in ("keyDown", "keyUp"):
                self.send(
                    "Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=KEY_CODES.get(key, 0)
                )

    def screenshot(self, file):
        self.settle()
        file.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))
