"""Acts as ncu does, on a GPU that gpu.json in the working folder describes.

It runs the program, and takes each line "launch NAME MICROSECONDS" of its output for a launch.
"""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from printers import report

OWN_RATE = "lts__average_t_sector_hit_rate_srcunit_tex_realtime.pct"
REPLAYED = {"lts__t_sector_hit_rate.pct": 2, "sm__throughput.avg.pct_of_peak_sustained_elapsed": 6}
CANNOT_LOCK = "==ERROR== Cannot lock GPU clock frequencies on MIG! Try locking the clocks"


def values(gpu, microseconds):
    major, minor = divmod(round(10 * gpu["cc"]), 10)
    known = {
        "gpu__time_duration.sum": 1000.0 * microseconds,
        "gpc__cycles_elapsed.max": round(1095 * microseconds),
        "gpc__cycles_elapsed.avg.per_second": 1.095e9,
        "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum": 3_000_000,
        "l1tex__m_xbar2l1tex_read_sectors.sum": 4_000_000,
        "lts__t_requests_op_atom.sum": 0,
        "lts__t_requests_srcunit_tex_lookup_hit.sum": 700_000,
        "lts__t_requests_srcunit_tex_lookup_miss.sum": 300_000,
        "l1tex__t_sector_hit_rate.pct": 40.0,
        "sm__warps_active.avg.pct_of_peak_sustained_active": 62.0,
        "smsp__inst_executed.sum": 2_000_000,
        "dram__bytes.sum": 32_000_000,
        "dram__bytes.sum.per_second": 32e12 / microseconds,
        "dram__bytes_read.sum": 30_000_000,
        "launch__grid_size": 512,
        "device__attribute_multiprocessor_count": 108,
        **dict.fromkeys(REPLAYED, 55.0),
    }
    if gpu["cc"] >= 8.6 and gpu["version"] >= "2026.1":
        known[OWN_RATE] = 80.0
    always = {
        "device__attribute_compute_capability_major": major,
        "device__attribute_compute_capability_minor": minor,
    }
    return known, always


def main(args):
    gpu = {"cc": 9.0, "version": "2026.1.0.0", **json.loads(Path("gpu.json").read_text())}
    if args == ["--version"]:
        print(f"NVIDIA (R) Nsight Compute\nCopyright\nVersion {gpu['version']} (build 1)")
        return 0
    with Path("calls").open("a") as calls:
        print(json.dumps(args), file=calls)
    call = len(Path("calls").read_text().splitlines())
    gpu |= gpu.get(f"call {call}", {})
    command, options = " ".join(["ncu", *args]), {}
    while args[0].startswith("--"):
        name = args.pop(0)
        options[name] = None if name == "--nvtx" else args.pop(0)
    log, export = Path(options["--log-file"]), Path(options["--export"].replace("%%", "%"))
    print(gpu.get("stderr", ""), file=sys.stderr)
    if gpu.get("is_mig") and options["--clock-control"] != "none":
        gpu |= {"log": CANNOT_LOCK, "status": 9}
    log.write_text(gpu.get("log", "") + "\n")
    if "status" in gpu:
        return gpu["status"]
    if gpu.get("is_stubborn"):
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        time.sleep(60)

    program = subprocess.run(args, stdout=subprocess.PIPE, text=True)
    print(program.stdout, end="")
    launched = re.findall(r"^launch (\w+) (\S+)$", program.stdout, re.MULTILINE)
    launched = gpu.get("launches", launched)
    pattern = options.get("--kernel-name", "regex:")
    pattern = pattern[6:] if pattern.startswith("regex:") else f"^{pattern}$"
    asked, launches = options["--metrics"].split(","), []
    for kernel, microseconds in (pair for pair in launched if re.search(pattern, pair[0])):
        known, always = values(gpu, float(microseconds) * (1 + 0.002 * (call % 3)))
        known["profiler__replayer_passes"] = max(REPLAYED.get(name, 1) for name in asked)
        known |= gpu.get("values", {})
        metrics = {name: known[name] for name in asked if name in known} | always
        launches.append((f"{kernel}(float *)", metrics))
    if launches:
        is_locked = options["--clock-control"] != "none"
        export.write_bytes(report(launches, command, locked=is_locked))
        log.write_text(f"==PROF== Report: {export}\n")
    else:
        names = "".join(f"{n}. {name}\n" for n, name in enumerate(dict(launched), 1))
        log.write_text(f"==WARNING== No kernels were profiled.\nAvailable Kernels:\n{names}")
    if program.returncode:
        with log.open("a") as file:
            file.write(f"==ERROR== The application returned an error code ({program.returncode}).")
    return program.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
