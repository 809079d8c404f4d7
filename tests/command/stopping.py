"""Made-up data, and fits that can be stopped from outside."""

import hashlib
import json
import random
import subprocess
import time

from harness import GTM, CommandTest, contents

WORK = "gtm-unfinished"


def pairs(header, count, firsts, seconds):
    draw = random.Random(count)
    rows = (f"a{draw.randrange(firsts)},a{draw.randrange(seconds)}\n" for _ in range(count))
    return header + "\n" + "".join(rows)


def outcome(run):
    """All that a run's folder says, less its timings and threads."""
    files = contents(run)
    manifest = json.loads(files.pop("run.json"))
    del manifest["seconds"], manifest["options"]["threads"], files["checkpoint.cbor"]
    assert "trace.csv" in files
    digests = {name: data and hashlib.sha256(data).hexdigest() for name, data in files.items()}
    return {**digests, **manifest}


def sealed(body):
    """A binary file of a run with its checksum put right."""
    return body[:-64] + hashlib.sha256(body[:-64]).hexdigest().encode()


class StoppingTest(CommandTest):
    maxDiff = None

    def start(self, *arguments, **options):
        """Gives the process once it says that it is sampling."""
        process = subprocess.Popen(
            [GTM, *map(str, arguments)],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )
        self.addCleanup(process.stderr.close)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        said = ""
        for line in process.stderr:
            if line.startswith(("Running", "Resuming")):
                return process
            said += line
        raise AssertionError(said)

    def stop(self, process, number):
        """Gives what the process said after the signal."""
        process.send_signal(number)
        said = process.stderr.read()
        self.assertEqual(process.wait(), -number, said)
        return said

    def wait_for(self, path, size=1):
        deadline = time.monotonic() + 60
        while not (path.exists() and path.stat().st_size >= size):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)
