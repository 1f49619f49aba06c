"""Drives the language suite's program for `language`: lists its tests, and runs any set of them."""
import asyncio
import bisect
import contextlib
import dataclasses
import enum
import hashlib
import json
import os
import pathlib
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable

SONAME = "libhsa-runtime64.so.1"
MARKER = re.compile(r"(START|PASSED|FAILED|ERROR|NA): +(\S+)$")
# The program gives up on a kernel after two minutes of processor time, and would go on with the kernel still running.
GAVE_UP = "timed out, elapsed time"
LINES_KEPT = 60


class Outcome(enum.Enum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    NOT_APPLICABLE = "NA"
    CRASHED = "crashed"
    TIMED_OUT = "timed out"
    LEFT_OUT = "left out"


VERDICTS = {"PASSED": Outcome.PASSED, "FAILED": Outcome.FAILED, "ERROR": Outcome.ERROR, "NA": Outcome.NOT_APPLICABLE}


@dataclasses.dataclass(frozen=True)
class Result:
    name: str
    outcome: Outcome
    output: str = ""


def digest(path: pathlib.Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def abridge(lines: list[str]) -> str:
    half = LINES_KEPT // 2
    return "\n".join(lines if len(lines) <= LINES_KEPT else [*lines[:half], "...", *lines[-half:]]).strip()


def starting_with(prefix: str, names: list[str]) -> list[str]:
    """`names` is sorted."""
    return names[bisect.bisect_left(names, prefix) : bisect.bisect_left(names, prefix + chr(sys.maxunicode))]


def exclusion(name: str, wanted: list[str]) -> str:
    """The shortest prefix that excludes `name` but none of `wanted`, or else the name itself.

    The program tries every prefix on every test, so few are better. It ignores one that ends within a directory's name.
    """
    index = bisect.bisect_left(wanted, name)
    shared = max(len(os.path.commonprefix([name, other])) for other in wanted[max(index - 1, 0) : index + 1])
    return name[: max(shared, name.find("/", shared)) + 1]


@dataclasses.dataclass
class Suite:
    program: pathlib.Path
    library: pathlib.Path
    scratch: pathlib.Path
    limit: float
    prefixes: tuple[str, ...] = ()
    names: list[str] = dataclasses.field(default_factory=list)

    def command(self, library: pathlib.Path, prefix: str, *options: str) -> list[str]:
        return [str(self.program), "-profile", "full", "-rtlib", str(library), "-tests", prefix, *options]

    def output_of(self, command: list[str]) -> str:
        process = subprocess.run(command, cwd=self.scratch, capture_output=True, errors="replace", check=False)
        if process.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{abridge((process.stdout + process.stderr).splitlines())}")
        return process.stdout

    def ask_for_names(self, prefix: str) -> list[str]:
        """Runs the tests on a library that is Gangway, except that it creates no program, so each ends at once."""
        source, stand_in = self.scratch / "stand_in.c", self.scratch / "stand_in.so"
        source.write_text("int hsa_ext_program_create(void) { return 0x1000; }\n")
        link = ["-Wl,--no-as-needed", str(self.library), f"-Wl,-rpath,{self.library.parent},--disable-new-dtags"]
        self.output_of(["gcc", "-shared", "-fPIC", "-o", str(stand_in), str(source), *link])
        output = self.output_of(self.command(stand_in, prefix, "-runner", "simple", "-timeout", "0"))
        return re.findall(r"(?m)^START: +(\S+)$", output)

    def list_tests(self, prefixes: tuple[str, ...], cache: pathlib.Path) -> list[str]:
        """Which tests exist depends on the sizes of the agent's wavefronts and work-groups, so the cache does too."""
        self.output_of(self.command(self.library, "nothing", "-testsummary", "summary"))
        sizes = re.findall(r".*work-items.*", (self.scratch / "summary").read_text(errors="replace"))
        key = hashlib.sha256(f"{digest(self.program)} {sizes}".encode()).hexdigest()[:16]
        path = cache / f"names-{key}.json"
        lists: dict[str, list[str]] = json.loads(path.read_text()) if path.exists() else {}
        for prefix in prefixes:
            if not prefix.startswith(tuple(lists)):
                print(f"listing {prefix}", file=sys.stderr)
                if names := self.ask_for_names(prefix):
                    lists[prefix] = names
                    draft = path.with_suffix(f".{os.getpid()}")
                    draft.write_text(json.dumps(lists, indent=0))
                    draft.replace(path)
        self.prefixes = tuple(sorted(lists))
        self.names = sorted({name for names in lists.values() for name in names})
        for prefix in prefixes:
            if not starting_with(prefix, self.names):
                sys.exit(f"the suite has no tests under {prefix}")
        return [name for name in self.names if name.startswith(prefixes)]

    def select(self, wanted: list[str]) -> tuple[str, set[str]]:
        """A prefix and exclusions that leave only tests of `wanted`: all but those whose names extend another's."""
        prefix = os.path.commonprefix(wanted)
        if any("/" in name[len(prefix) :] for name in wanted):
            # The program finds nothing for a prefix that ends within a directory's name, unless it listed that one.
            prefix = max(prefix[: prefix.rfind("/") + 1], next(filter(prefix.startswith, self.prefixes)), key=len)
        return prefix, {exclusion(name, wanted) for name in set(starting_with(prefix, self.names)) - set(wanted)}

    async def run(self, batch: list[str], record: Callable[[Result], None]) -> None:
        """Records a result for each test of the sorted batch, in as many processes as that takes."""
        finished: set[str] = set()
        last = None

        def finish(result: Result) -> None:
            nonlocal last
            last = result
            finished.add(result.name)
            record(result)

        while batch := [name for name in batch if name not in finished]:
            last = None
            accident = await self.run_process(batch, finish)
            if accident and accident.name:
                finish(accident)
            elif accident and last:
                # With no test in hand, the likely cause is what the last one left behind.
                output = f"{last.output}\nafter it ended:\n{accident.output}".strip()
                finish(Result(last.name, accident.outcome, output))
            elif not last and len(batch) == 1:
                accident = accident or Result("", Outcome.CRASHED, "the program ended without starting it")
                finish(dataclasses.replace(accident, name=batch[0]))
            elif not last:
                # Exclusions hid all of them, or the program died before the first. Halves have narrower prefixes.
                await self.run(batch[: len(batch) // 2], finish)
                await self.run(batch[len(batch) // 2 :], finish)

    async def run_process(self, wanted: list[str], finish: Callable[[Result], None]) -> Result | None:
        """Returns the crash or hang that ended the process, under the name of the test in hand if there was one."""
        prefix, exclusions = self.select(wanted)
        if all(name.startswith(tuple(exclusions)) for name in wanted):
            return None
        with tempfile.NamedTemporaryFile("w", dir=self.scratch) as file:
            print(*exclusions, sep="\n", file=file, flush=True)
            process = await asyncio.create_subprocess_exec(
                *self.command(self.library, prefix, "-runner", "simple", "-testbase", "/", "-exclude", file.name),
                cwd=self.scratch,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                limit=1 << 28,
            )
            try:
                return await self.follow(process, set(wanted), finish)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.communicate()

    async def follow(
        self, process: asyncio.subprocess.Process, wanted: set[str], finish: Callable[[Result], None]
    ) -> Result | None:
        assert process.stdout
        name, now = "", asyncio.get_running_loop().time
        lines: list[str] = []
        # Between tests the program generates more of them, which a short limit must not count against any.
        pause = max(self.limit, 60)
        try:
            async with asyncio.timeout(pause) as deadline:
                async for data in process.stdout:
                    line = data.decode(errors="replace").rstrip()
                    marker = MARKER.search(line)
                    if marker and marker[1] == "START":
                        name, lines = marker[2], []
                        if name not in wanted:
                            sys.exit(f"the suite started {name}, which was not asked for: is its list out of date?")
                        deadline.reschedule(now() + self.limit)
                    elif marker and marker[2] == name:
                        outcome = VERDICTS[marker[1]]
                        finish(Result(name, outcome, "" if outcome is Outcome.PASSED else abridge(lines)))
                        name, lines = "", []
                        deadline.reschedule(now() + pause)
                    else:
                        lines.append(line)
                        if GAVE_UP in line:
                            raise TimeoutError
                status = await process.wait()
        except TimeoutError:
            return Result(name, Outcome.TIMED_OUT, abridge(lines))
        if status == 0 and not name:
            return None
        ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return Result(name, Outcome.CRASHED, abridge([*lines, f"({ending})"]))
