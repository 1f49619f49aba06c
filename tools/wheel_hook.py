"""Builds the files of the wheel, and tells Hatchling where each is installed."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig

# No linker looks in this folder of the environment, so a ROCr beside Gangway stays what programs get.
LIBRARIES = "lib/gangway"
LIBRARY = "libhsa-runtime64.so.1"
DRIVER = "libgangway_opencl.so"

# An `.icd` file has the driver's path, which pip cannot fill in. `dlopen` takes $ORIGIN for the folder of its caller,
# the OpenCL loader.
# PyPI's PyOpenCL has its loader in lib/python3.N/site-packages/pyopencl/.libs, and that reads `.icd` files there.
PYOPENCL_ICD = "pyopencl/.libs/gangway.icd"
DRIVER_FROM_PYOPENCL = f"$ORIGIN/../../../../../{LIBRARIES}/{DRIVER}"
# conda's loader is in lib.
CONDA_ICD = "etc/OpenCL/vendors/gangway.icd"
DRIVER_FROM_CONDA = f"$ORIGIN/../{LIBRARIES}/{DRIVER}"

# pip removes only those folders in which it has put a file itself, and would leave the ones above the `.icd` files.
NOTE_NAME = "gangway-runtime.txt"
NOTE = "The wheel gangway-runtime has an .icd file below this folder. With this note, pip leaves no empty folder."


class Hook(BuildHookInterface[WheelBuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.scratch.name)
        command, library, driver = build(Path(self.root), folder)
        for_pyopencl = write_line(folder / "pyopencl.icd", DRIVER_FROM_PYOPENCL)
        for_conda = write_line(folder / "conda.icd", DRIVER_FROM_CONDA)
        note = write_line(folder / NOTE_NAME, NOTE)

        build_data["tag"] = "py3-none-linux_x86_64"
        build_data["pure_python"] = False
        build_data["shared_scripts"] = {command: "gangway"}
        build_data["shared_data"] = {
            library: f"{LIBRARIES}/{LIBRARY}",
            driver: f"{LIBRARIES}/{DRIVER}",
            for_conda: CONDA_ICD,
            note: f"etc/{NOTE_NAME}",
        }
        build_data["force_include"] = {for_pyopencl: PYOPENCL_ICD, note: f"pyopencl/{NOTE_NAME}"}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def build(checkout: Path, folder: Path) -> tuple[str, str, str]:
    """Puts the command, the library and the driver into the folder, and returns their paths."""
    subprocess.run(["cargo", "build", "--release", "--locked", "--package", "gangway-cli"], cwd=checkout, check=True)
    built = checkout / os.environ.get("CARGO_TARGET_DIR", "target") / "release/gangway"

    command = str(folder / "gangway")
    library = str(folder / "lib" / LIBRARY)
    driver = str(folder / "lib" / DRIVER)
    subprocess.run(["install", "--strip", built, command], check=True)
    subprocess.run([built, "install", "--prefix", folder], stdout=subprocess.DEVNULL, check=True)
    subprocess.run(["strip", "--strip-unneeded", library, driver], check=True)
    return command, library, driver


def write_line(path: Path, line: str) -> str:
    path.write_text(f"{line}\n")
    return str(path)
