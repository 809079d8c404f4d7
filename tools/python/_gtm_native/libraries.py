"""Names the packages to install when the loader cannot find system libraries."""

import ctypes
import os

from _gtm_native import PACKAGE

LIBRARY = os.path.join(PACKAGE, "libgtm.so")
# Debian calls the package of libNAME.so.N libNAMEN, except for these.
PACKAGES = {"crypto": "libssl{}", "icudata": "libicu{}", "icuuc": "libicu{}", "z": "zlib{}g"}


def missing_packages() -> list[str]:
    # Imported here, since every start of the command would pay for them.
    import re
    import subprocess

    listed = subprocess.run(["ldd", LIBRARY], capture_output=True, text=True).stdout
    missing = re.findall(r"lib([\w+-]+)\.so\.(\d+) => not found", listed)
    return sorted({PACKAGES.get(name, f"lib{name}{{}}").format(number) for name, number in missing})


def load() -> None:
    try:
        ctypes.CDLL(LIBRARY)
    except OSError as error:
        packages = missing_packages()
        if not packages:
            raise ImportError(error) from None
        raise ImportError(
            "gtm needs system packages that are missing. On Debian or Ubuntu, run:\n"
            f"  sudo apt-get install {' '.join(packages)}"
        ) from None
