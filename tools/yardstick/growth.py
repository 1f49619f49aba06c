"""How time changes with a second core, with ten times the grid, and with ten times a kernel's length."""
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from harness import HERE, Contender, Figures, Results, Suite, least

COMPUTE_BOUND = ("mandelbrot", "nbody", "black_scholes", "lorenz")
SCALABLE = ("bitonic", "feistel", "lorenz")  # Their grids follow `scale`.

# One step of each shape, as lengths/workloads.c computes it. The value is in $s0.
MIX = "shr_u32 $s1, $s0, 15; xor_b32 $s0, $s0, $s1; mad_u32 $s0, $s0, 2654435761, {step};"
STEPS = {
    "straight": MIX,
    "branches": "and_b32 $s1, $s0, {bit}; cmp_eq_b1_u32 $c0, $s1, 0; cbr_b1 $c0, @else{step};" + MIX
                + "br @join{step}; @else{step}: add_u32 $s0, $s0, {step}; @join{step}:",
    "loops": "and_b32 $s2, $s0, 3; @loop{step}: " + MIX
             + "sub_u32 $s2, $s2, 1; cmp_ge_b1_s32 $c0, $s2, 0; cbr_b1 $c0, @loop{step};",
    "barriers": "st_group_u32 $s0, [%ring][$s3+{half}]; memfence_screl_wg; barrier; memfence_scacq_wg;"
                "ld_group_u32 $s1, [%ring][$s4+{half}]; add_u32 $s0, $s0, $s1;" + MIX,
}


def generate(shape: str, length: int) -> str:
    steps = "\n".join(STEPS[shape].format(step=step, bit=1 << step % 32, half=step % 2 * 256) for step in range(length))
    return f"""module &{shape}_module:1:0:$full:$large:$default;
prog kernel &{shape}(kernarg_u64 %out, kernarg_u64 %in) {{
group_u32 %ring[128];
workitemid_u32 $s3, 0; shl_u32 $s3, $s3, 2; add_u32 $s4, $s3, 4; and_b32 $s4, $s4, 255;
workitemabsid_u32 $s0, 0; cvt_u64_u32 $d0, $s0; shl_u64 $d0, $d0, 2;
ld_kernarg_u64 $d1, [%in]; add_u64 $d1, $d1, $d0; ld_global_u32 $s0, [$d1];
{steps}
ld_kernarg_u64 $d1, [%out]; add_u64 $d1, $d1, $d0; st_global_u32 $s0, [$d1];
ret;
}};
"""


def ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above and below else None


def two_cores() -> list[int]:
    """Up to two of the CPUs that we may use, which are not threads of one core."""
    cores: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        cores.setdefault(siblings.read_text() if siblings.exists() else str(cpu), cpu)
    return list(cores.values())[:2]


def compare(suite: Suite, workload: str, rounds: int, *settings: tuple[int, Sequence[int]]) -> dict[str, float | None]:
    """Each contender's time with the first of two (scale, CPUs), over its time with the second."""
    contenders = [c for c in suite.contenders if c.backend != "direct"]
    samples: dict[str, list[list[Figures]]] = {c.name: [[], []] for c in contenders}
    for _ in range(rounds):
        for contender in contenders:
            for own, (scale, cpus) in zip(samples[contender.name], settings, strict=True):
                own.append(suite.measure(contender, workload, scale, cpus))
    return {name: ratio(*(least(own, "kernel_ms") for own in pair)) for name, pair in samples.items()}


def measure_cores(results: Results, chosen: list[tuple[Suite, str]], rounds: int) -> None:
    cpus = two_cores()
    if len(cpus) < 2:
        print("only one core is available, so there is no gain from a second to measure", file=sys.stderr)
        return
    for suite, workload in chosen:
        if workload in COMPUTE_BOUND:
            for name, gain in compare(suite, workload, rounds, (1, cpus[:1]), (1, cpus)).items():
                results[name][f"{workload} 2-core gain"] = gain


def measure_grids(results: Results, chosen: list[tuple[Suite, str]], rounds: int) -> None:
    for suite, workload in chosen:
        if workload in SCALABLE:
            for name, cost in compare(suite, workload, rounds, (10, ()), (1, ())).items():
                results[name][f"{workload} 10x grid"] = cost


def measure_lengths(results: Results, work: Path, contenders: list[Contender], length: int, rounds: int) -> None:
    """For the HSA runtimes only. Every process starts with an empty cache."""
    suite = Suite(HERE / "lengths", work / "lengths", [c for c in contenders if c.backend == "hsa"])
    for shape in suite.workloads:
        for steps in (length, 10 * length):
            kernel = suite.work / f"{shape}.hsail"
            kernel.write_text(generate(shape, steps))
            suite.assemble(kernel)
            for contender in suite.contenders:
                samples: list[Figures] = []
                while len(samples) < rounds and all(samples):
                    samples.append(suite.measure(contender, shape, steps, cache=f"cold-{shape}-{steps}-{len(samples)}"))
                results[contender.name][f"{shape} {steps} steps ms"] = least(samples, "finalize_ms")
        for contender in suite.contenders:
            rows = results[contender.name]
            rows[f"{shape} 10x length"] = ratio(rows[f"{shape} {10 * length} steps ms"], rows[f"{shape} {length} steps ms"])
