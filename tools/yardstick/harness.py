"""Finds the contenders, builds a suite for them, and runs one workload at a time."""
import argparse
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
LIBRARIES = {"hsa": "-l:libhsa-runtime64.so.1", "opencl": "-lOpenCL", "hip": "-lamdhip64", "direct": "-lpthread"}
PATIENCE = 120

Figures = dict[str, float]
# For each contender and row, a figure, or None if it failed. A row that a contender did not run is absent.
Results = dict[str, dict[str, float | None]]


@dataclass
class Contender:
    name: str
    backend: str
    environment: dict[str, str]


def parse_contender(backend: str, text: str) -> Contender:
    """Parses 'NAME=PATH [VARIABLE=VALUE ...]'."""
    words = shlex.split(text)
    if not words or not all("=" in word for word in words):
        raise argparse.ArgumentTypeError("expected NAME=PATH [VARIABLE=VALUE ...]")
    (name, path), *extra = (word.split("=", 1) for word in words)
    path = os.path.abspath(path)
    if backend == "hsa":
        library, found = f"{path}/libhsa-runtime64.so.1", {"LD_LIBRARY_PATH": path}
    elif backend == "hip":
        library, found = f"{path}/libhsa-runtime64.so.1", {"LD_LIBRARY_PATH": path, "GANGWAY_DEVICE_TYPE": "amdgpu"}
    else:
        library, found = path, icd_environment(path)
    if not os.path.exists(library):
        raise argparse.ArgumentTypeError(f"{library} does not exist")
    return Contender(name, backend, found | dict(extra))


def icd_environment(library: str) -> dict[str, str]:
    """Makes either ICD loader, ocl-icd or Khronos's, offer this library."""
    found = {"OCL_ICD_VENDORS": library, "OCL_ICD_FILENAMES": library}
    return found | {"LD_LIBRARY_PATH": os.path.dirname(library)} if os.path.isabs(library) else found


def installed_peers(named: list[Contender]) -> list[Contender]:
    """The system's OpenCL implementations, but for those already named."""
    paths = [Path(c.environment["OCL_ICD_FILENAMES"]) for c in named if c.backend == "opencl"]
    known = {str(path.resolve()) for path in paths} | {path.resolve().name for path in paths}
    known |= {path.name for path in paths if path.is_relative_to("/usr/lib")}
    peers = []
    for icd in sorted(Path("/etc/OpenCL/vendors").glob("*.icd")):
        library = icd.read_text().strip()
        if (os.path.realpath(library) if os.path.isabs(library) else library) not in known:
            name = icd.name if any(c.name == icd.stem for c in named) else icd.stem
            peers.append(Contender(name, "opencl", icd_environment(library)))
    return peers


def find_gangway() -> str:
    """The command that assembles the kernels for all contenders: this checkout's, or else the one in PATH."""
    builds = [str(HERE.parent.parent / "target" / profile) for profile in ("release", "debug")]
    command = shutil.which("gangway", path=os.pathsep.join([*builds, *os.get_exec_path()]))
    if command is None:
        sys.exit("the gangway command, which assembles the kernels, is missing: run cargo build --release")
    return command


class Suite:
    """A folder with workloads.c and kernels/, built in `work`."""

    def __init__(self, source: Path, work: Path, contenders: list[Contender]) -> None:
        self.name, self.work = source.name, work
        self.contenders = [c for c in contenders if c.backend != "direct" or source == HERE]
        for backend, suffix in (("hsa", "hsail"), ("hip", "hip")):
            if not any(source.glob(f"kernels/*.{suffix}")):
                self.contenders = [c for c in self.contenders if c.backend != backend]
        self.workloads: list[str] = []
        work.mkdir()
        for backend, contender in {c.backend: c for c in self.contenders}.items():
            sources = [HERE / "main.c", HERE / f"{backend}.c", source / "workloads.c"]
            flags = ["-O2", "-march=native", "-ffp-contract=off", f"-I{HERE}"]
            subprocess.run(["gcc", *flags, *sources, "-o", work / backend, LIBRARIES[backend], "-lm"], check=True)
            self.workloads = subprocess.check_output([work / backend], env=os.environ | contender.environment, text=True).split()
        for kernel in [HERE / "kernels/empty.hsail", *source.glob("kernels/*.hsail")]:
            self.assemble(kernel)
        for kernel in [HERE / "kernels/empty.cl", *source.glob("kernels/*.cl")]:
            (work / kernel.name).write_text(kernel.read_text())
        if any(c.backend == "hip" for c in self.contenders):
            self.compile_for_gpu([HERE / "kernels/empty.hip", *source.glob("kernels/*.hip")])

    def compile_for_gpu(self, kernels: list[Path]) -> None:
        """One code object has them all, as a program's would."""
        together = self.work / "kernels.hip"
        together.write_text("".join(kernel.read_text() for kernel in dict.fromkeys(kernels)))
        flags = ["--genco", "--offload-arch=gfx1030", "-O3", "-ffp-contract=off"]
        subprocess.run(["hipcc", *flags, together, "-o", self.work / "kernels.co"], check=True)

    def assemble(self, kernel: Path) -> None:
        command = [find_gangway(), "assemble", "--no-lines", str(kernel), "-o", str(self.work / f"{kernel.stem}.brig")]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

    def measure(self, contender: Contender, workload: str, scale: int = 1, cpus: Sequence[int] = (), cache: str = "cache") -> Figures:
        """One process's figures. If it fails or its output is wrong, says why and returns none."""
        inherited = {key: value for key, value in os.environ.items() if key not in ("GANGWAY_CACHE_DIR", "POCL_CACHE_DIR")}
        environment = inherited | {"XDG_CACHE_HOME": str(self.work / f"{cache}-{contender.name}")} | contender.environment
        pin = ["taskset", "-c", ",".join(map(str, cpus))] if cpus else []
        command = [*pin, str(self.work / contender.backend), str(self.work), workload, str(scale)]
        try:
            done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE, check=False)
        except subprocess.TimeoutExpired:
            print(f"{contender.name} {workload}: no answer in {PATIENCE} s", file=sys.stderr)
            return {}
        if done.returncode:
            print(f"{contender.name} {workload}: exit {done.returncode}: {done.stderr.strip()[-200:]}", file=sys.stderr)
            return {}
        return {figure: float(value) for figure, value in map(str.split, done.stdout.splitlines())}


def least(rounds: list[Figures], figure: str) -> float | None:
    """The best of the rounds, unless one failed."""
    return min(figures[figure] for figures in rounds) if all(rounds) else None
