"""What only an installed wheel can show."""

import shutil
import subprocess
from pathlib import Path

import gtm
from support import COMMAND, Case

PACKAGE = Path(gtm.__file__).parent


class WheelTest(Case):
    def test_the_command_and_the_extension_load_the_wheels_library(self):
        for program in (PACKAGE / "gtm", gtm._core.__file__):
            listed = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
            (found,) = [line.split()[2] for line in listed.splitlines() if "libgtm" in line]
            self.assertEqual(Path(found).resolve(), (PACKAGE / "libgtm.so").resolve())

    def test_the_stub_lists_what_the_extension_has(self):
        self.assertTrue((PACKAGE / "py.typed").exists())
        stub = (PACKAGE / "_core.pyi").read_text()
        for name in dir(gtm._core):
            if not name.startswith("_"):
                self.assertRegex(stub, rf"(?m)^(def|class) {name}\b")

    def test_the_command_and_the_package_name_every_missing_system_package(self):
        # A copy of the package asks for versions of two libraries that no system has.
        for name in ("gtm", "_gtm_native"):
            shutil.copytree(PACKAGE.with_name(name), name)
        library = Path("gtm/libgtm.so")
        patched = library.read_bytes().replace(b"libcsv.so.3\0", b"libcsv.so.0\0")
        library.write_bytes(patched.replace(b"libz.so.1\0", b"libz.so.0\0"))
        for program in ("import gtm", Path(COMMAND).read_text()):
            done = self.python(program)
            self.assertEqual(done.returncode, 1)
            advice = "sudo apt-get install libcsv0 zlib0g\n"
            self.assertTrue(done.stderr.endswith(advice), done.stderr)
