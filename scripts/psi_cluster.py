#!/usr/bin/env python3
"""Encodes a PSI set in shards, with Slurm or GNU parallel, and merges them.

Run the same command again to redo only what failed. See halftree-clusters(7).
"""

# A task is a shard's number, or "merge". Its command lies in the work folder as TASK.argv, each
# word ended by a NUL, and is run from there. So an engine sees only the names of tasks, and no
# user's text is ever quoted or parsed.

import argparse
import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NoReturn

FAILED, CANNOT_RUN, BUSY, INTERRUPTED = 1, 2, 3, 130
MAX_SHARDS = 4096
MAX_THREADS = 256
MAX_LOGS_QUOTED = 8

# Of psi-encode's flags: those with no value, those that shards cannot share, and those that leave
# a part's bytes as they are.
SWITCHES = {"--no-header", "--no-quotes", "--ragged", "--quiet", "--verbose", "--force"}
SWITCHES |= {"--allow-empty", "--keep-missing", "--escaped"}
RESERVED = {"--key", "--input", "--out", "--shard", "--own-input", "--resume", "--stats", "--help"}
TUNING = {"--threads", "--memory", "--temp-dir", "--quiet", "--verbose", "--force"}

LOCK, PLAN, RUNNER = "psi-cluster.lock", "plan.json", "task.sh"
MERGED = "merged.json"  # The merge's --stats, which it writes only once it has succeeded.
RUNNER_TEXT = """#!/usr/bin/env bash
task=${1:-$SLURM_ARRAY_TASK_ID}
exec &>>"$task.log" && mapfile -d '' words <"$task.argv" && exec "${words[@]}"
"""


def say(message: str) -> None:
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
    print(f"psi_cluster: {line}", file=sys.stderr)


def stop(message: str, status: int = CANNOT_RUN) -> NoReturn:
    say(message)
    sys.exit(status)


def spans(numbers: Iterable[int]) -> str:
    """As in "0-3,7", which sbatch reads too."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs)


def output_of(*command: str | Path, **options: Any) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, **options)
    if done.returncode != 0:
        reason = "; ".join(os.fsdecode(done.stderr).splitlines())
        stop(reason or f"{command[0]} ended with status {done.returncode}")
    return os.fsdecode(done.stdout)


@dataclass
class Job:
    """What the user asks for. Paths are absolute."""

    halftree: Path
    key: Path
    inputs: list[Path]  # One for each shard.
    sliced: bool
    work: Path
    out: Path
    serial: int | None = None
    flags: list[str] = field(default_factory=list)
    tuning: dict[str, list[str]] = field(default_factory=dict)
    key_id: str = ""

    def take_flags(self, words: Iterator[str]) -> None:
        for word in words:
            name, equals, value = word.partition("=")
            if name in RESERVED:
                stop(f"{name} cannot be among psi-encode's flags; leave it out")
            given = [word]
            if not equals and name not in SWITCHES:
                given.append(value := next(words, ""))
            if name == "--serial":
                try:
                    self.serial = int(value, 16 if value.startswith("0x") else 10)
                except ValueError:
                    stop(f"--serial takes a whole number, not '{value}'")
            elif name == "--temp-dir":
                self.tuning[name] = [name, str(Path(value).absolute())]
            elif name in TUNING:
                self.tuning[name] = given
            else:
                self.flags += given

    def check(self) -> None:
        """Finds what it can before any part is dropped, and any time is spent in a queue."""
        for path in {self.key, *self.inputs}:
            if not path.is_file():
                stop(f"{path} is not a regular file")
            if self.out.exists() and self.out.samefile(path):
                stop(f"--out would replace {path}; choose another name")
        for path in {self.key, *self.inputs, self.out}:
            if path.resolve().is_relative_to(self.work):
                stop(f"{path} is in the work folder, which is for the driver's files alone")
        if not self.out.parent.is_dir() or (self.out.exists() and not self.out.is_file()):
            stop(f"--out must name a file in a folder that exists, not {self.out}")
        trial = ["--key", str(self.key), "--serial", str(self.serial or 0), *self.flags]
        trial += [w for name, words in self.tuning.items() if name != "--temp-dir" for w in words]
        trial += [] if "--allow-empty" in trial else ["--allow-empty"]
        output_of(self.halftree, "psi-encode", *trial)  # Of the empty set.
        self.key_id = self.inspect(self.key)["id"]

    def inspect(self, path: Path) -> dict[str, Any]:
        """Empty if the file is missing or damaged."""
        if not path.exists():
            return {}
        done = subprocess.run([self.halftree, "inspect", path, "--json"], capture_output=True)
        return dict(json.loads(done.stdout)) if done.returncode == 0 else {}

    def recipes(self) -> list[str]:
        """For each shard, a digest of all that its part depends on, but for the serial."""
        shared = [self.key_id, self.flags, self.sliced, len(self.inputs)]
        stamps = (
            [str(path), (stat := path.stat()).st_size, stat.st_mtime_ns, stat.st_ctime_ns]
            for path in self.inputs
        )
        return [hashlib.sha256(json.dumps(shared + stamp).encode()).hexdigest() for stamp in stamps]

    def part(self, shard: int) -> Path:
        return self.work / f"{shard}.part"

    def log(self, task: int | str) -> Path:
        return self.work / f"{task}.log"

    def last_words(self, task: int | str) -> str:
        lines = self.log(task).read_bytes().splitlines() if self.log(task).exists() else []
        return os.fsdecode(lines[-1]) if lines else "no message, so it was killed or never ran"

    def has_part(self, shard: int, serial: int) -> bool:
        wanted = {"id": self.key_id, "shard": shard, "shards": len(self.inputs), "serial": serial}
        wanted["format_version"] = 2  # The merge takes no part without MACs.
        return wanted.items() <= self.inspect(self.part(shard)).items()

    def serial_after(self, last: int) -> int:
        """It also follows that of the encoding to be replaced, which is read whole for it."""
        replaced = self.inspect(self.out)
        if replaced.get("id") == self.key_id:
            last = max(last, replaced.get("serial", 0))
        return max(int(time.time()), last + 1)

    def refresh(self) -> None:
        """NFS remembers that a name was missing, until its folder is opened again."""
        for folder in (self.work, self.out.parent):
            with suppress(PermissionError):
                os.scandir(folder).close()

    def is_merged(self) -> bool:
        """Whether the output is the very encoding that the last merge reported."""
        digest = self.log("merge").exists() and self.inspect(self.out).get("digest")
        return bool(digest) and str(digest).encode() in self.log("merge").read_bytes()

    def write_tasks(self, shards: Iterable[int], serial: int) -> None:
        def write(task: int | str, command: str, *words: str | Path) -> None:
            argv = [self.halftree, command, "--key", self.key, "--serial", str(serial), *words]
            (self.work / f"{task}.argv").write_bytes(b"".join(os.fsencode(w) + b"\0" for w in argv))
            self.log(task).unlink(missing_ok=True)

        count = len(self.inputs)
        flags = ["--resume", *self.flags, *(w for words in self.tuning.values() for w in words)]
        flags += [] if self.sliced else ["--own-input"]
        for shard in shards:
            own = ["--input", str(self.inputs[shard]), "--shard", f"{shard}/{count}"]
            write(shard, "psi-encode", *own, *flags, "--out", self.part(shard))
        parts = [self.part(shard).name for shard in range(count)]
        parts += [flag for flag in self.flags if flag == "--allow-empty"]
        parts += self.tuning.get("--memory", []) + self.tuning.get("--temp-dir", [])
        write("merge", "psi-merge", *parts, "--stats", MERGED, "--out", self.out)
        (self.work / RUNNER).write_text(RUNNER_TEXT)


@dataclass
class Plan:
    """What the parts in the work folder were made from, and by which engine."""

    serial: int = 0
    recipes: list[str] = field(default_factory=list)
    engine: str = ""

    @staticmethod
    def load(work: Path) -> "Plan":
        try:
            return Plan(**json.loads((work / PLAN).read_bytes()))
        except FileNotFoundError:
            return Plan()
        except (ValueError, TypeError):
            stop(f"{work / PLAN} is damaged; start again with another --work")

    def save(self, work: Path) -> None:
        draft = work / f"{PLAN}.new"
        with draft.open("w") as file:
            json.dump(asdict(self), file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(work / PLAN)


def replan(job: Job, old: Plan, engine: str) -> Plan:
    """Drops the parts that no longer fit, and only then records what will replace them."""
    recipes = job.recipes()
    kept = {i for i, (a, b) in enumerate(zip(old.recipes, recipes, strict=False)) if a == b}
    # A serial that has gone into an encoding is not used for another set.
    goes_on = recipes == old.recipes or (kept and not (job.work / MERGED).exists())
    serial = job.serial
    if serial is None:
        serial = old.serial if goes_on else job.serial_after(old.serial)
    plan = Plan(serial, recipes, engine)

    stale = [i for i in range(len(old.recipes)) if i not in kept or plan.serial != old.serial]
    if stale:
        say(f"the input, key or flags have changed, so the parts of shards {spans(stale)} are void")
        for path in (job.log("merge"), job.work / MERGED, *map(job.part, stale)):
            path.unlink(missing_ok=True)
    plan.save(job.work)
    return plan


@contextmanager
def claimed(work: Path) -> Iterator[int]:
    """Makes the work folder if need be, and yields the descriptor that locks it."""
    work.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (work / LOCK).exists() and any(work.iterdir()):
        stop(f"{work} holds other files; give --work a new or empty folder")
    if work.stat().st_uid != os.geteuid() or work.stat().st_mode & 0o002:
        stop(f"others can write to {work}; give --work a folder of your own")
    with (work / LOCK).open("a") as lock:
        with suppress(OSError):  # Some shared file systems have no locks at all.
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                stop(f"another run is using {work}; wait for it", BUSY)
        yield lock.fileno()


class Slurm:
    """Jobs are found by a name that follows from the folder, so there is no record to lose."""

    def __init__(self, work: Path) -> None:
        self.work = work
        self.name = "psi-" + hashlib.sha256(bytes(work)).hexdigest()[:12]
        # These would filter the queue, make sbatch wait, or make the merge an array.
        unwanted = ("SQUEUE_", "SBATCH_WAIT=", "SBATCH_ARRAY_INX=")
        self.env = {k: v for k, v in os.environ.items() if not f"{k}=".startswith(unwanted)}
        if "SBATCH_CLUSTERS" in self.env:  # squeue must look where sbatch submits.
            self.env["SLURM_CLUSTERS"] = self.env["SBATCH_CLUSTERS"]

    def is_busy(self) -> bool:
        query = ["--all", "--noheader", "--format=%i", f"--user={os.getuid()}"]
        return bool(output_of("squeue", *query, f"--name={self.name}", env=self.env).strip())

    def wait(self) -> None:
        pause = 0.1
        while self.is_busy():
            time.sleep(pause := min(1.5 * pause, 20))

    def log_pattern(self, task: str) -> str:
        """Slurm reads the whole path as a pattern, in which any backslash turns off every %."""
        if "\\" in str(self.work):
            return str(self.work / "slurm.log").replace("\\", "\\\\")
        return f"{str(self.work).replace('%', '%%')}/{task}.log"

    def submit(self, shards: Sequence[int], most: int | None, options: Sequence[str]) -> None:
        # With --wait, sbatch would take on a job's failure, and so hide its log.
        options = [option for option in options if option not in ("-W", "--wait")]

        def sbatch(task: str, *words: str) -> str:
            ours = ["--parsable", f"--job-name={self.name}", "--chdir=.", "--open-mode=append"]
            ours += [f"--{stream}={self.log_pattern(task)}" for stream in ("output", "error")]
            said = output_of("sbatch", *options, *ours, *words, cwd=self.work, env=self.env)
            return said.strip().split(";")[0]

        after = []
        if shards:
            array = sbatch("%a", f"--array={spans(shards)}" + (f"%{most}" if most else ""), RUNNER)
            after = [f"--dependency=afterok:{array}", "--kill-on-invalid-dep=yes"]
        merge = sbatch("merge", *after, RUNNER, "merge")
        say(f"submitted as {self.name}, with the merge as job {merge}")


def run_here(job: Job, tasks: Sequence[int | str], most: int, lock: int) -> bool:
    """The tasks inherit the lock, so it holds even if they outlive the driver."""
    done = subprocess.run(
        ["parallel", "--plain", "--ungroup", f"--jobs={most}", f"exec bash {RUNNER} {{}}"],
        input="".join(f"{task}\n" for task in tasks).encode(),
        cwd=job.work,
        env={**os.environ, "PARALLEL_SHELL": "bash"},
        pass_fds=[lock],
    )
    return done.returncode == 0


def conclude(job: Job, plan: Plan) -> None:
    job.refresh()
    failed = [shard for shard in range(len(job.inputs)) if not job.part(shard).exists()]
    for shard in failed[:MAX_LOGS_QUOTED]:
        say(f"{job.log(shard)}: {job.last_words(shard)}")
    if failed:
        stop(f"failed shards: {spans(failed)}, with logs in {job.work}; run again for them", FAILED)
    if job.recipes() != plan.recipes:
        stop(f"an input changed while it was read, so do not use {job.out}; run again", FAILED)
    if not job.is_merged():
        stop(f"the merge failed: {job.log('merge')}: {job.last_words('merge')}", FAILED)
    say(f"{job.out} is ready, with serial {plan.serial}")


def drive(job: Job, args: argparse.Namespace, lock: int) -> None:
    slurm = Slurm(job.work)
    old = Plan.load(job.work)
    if "slurm" in (old.engine, args.engine) and slurm.is_busy():
        if args.no_wait:
            stop(f"the jobs named {slurm.name} are still queued or running", BUSY)
        say(f"waiting for the earlier jobs named {slurm.name}")
        slurm.wait()

    job.refresh()
    plan = replan(job, old, args.engine)
    if job.is_merged():
        return say(f"{job.out} is up to date, with serial {plan.serial}")
    todo = [shard for shard in range(len(job.inputs)) if not job.has_part(shard, plan.serial)]
    for shard in todo:
        job.part(shard).unlink(missing_ok=True)
    say(f"shards to encode: {spans(todo) or 'none'} (of {len(job.inputs)})")

    if args.engine == "slurm":
        job.write_tasks(todo, plan.serial)
        slurm.submit(todo, args.jobs, args.sbatch)
        if args.no_wait:
            return None
        slurm.wait()
    else:
        cores = len(os.sched_getaffinity(0))
        most = min(args.jobs or cores, len(todo) or 1)
        threads = min(max(cores // most, 1), MAX_THREADS)
        job.tuning.setdefault("--threads", ["--threads", str(threads)])
        job.write_tasks(todo, plan.serial)
        if not todo or run_here(job, todo, most, lock):
            run_here(job, ["merge"], 1, lock)
    return conclude(job, plan)


def choose_engine(wanted: str) -> str:
    if wanted != "parallel" and shutil.which("sbatch") and shutil.which("squeue"):
        return "slurm"
    if wanted == "slurm":
        stop("--engine slurm needs sbatch and squeue on the PATH")
    # moreutils has another program of this name.
    if not shutil.which("parallel") or "GNU" not in subprocess.getoutput("parallel --version"):
        stop("GNU parallel is not on the PATH; install it, or use Slurm")
    return "parallel"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        stop(f"{message}; see --help")


def parse(argv: list[str]) -> tuple[Job, argparse.Namespace]:
    usage = "%(prog)s --key FILE --work DIR --out FILE [OPTIONS] INPUT... [-- PSI-ENCODE FLAGS]"
    parser = Parser(usage=usage, description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="one part's rows, unless --shards")
    add("--key", type=Path, required=True, metavar="FILE", help="the secret key")
    add("--work", type=Path, required=True, metavar="DIR", help="the folder for parts and logs")
    add("--out", type=Path, required=True, metavar="FILE", help="the encoding")
    add("--shards", type=int, metavar="N", help="cut the one input into N slices")
    add("--engine", choices=["auto", "slurm", "parallel"], default="auto", help="(default: auto)")
    add("--jobs", type=int, metavar="N", help="run at most N shards at once")
    add("--sbatch", action="append", default=[], metavar="OPTION", help="as in --sbatch=--mem=1G")
    add("--no-wait", action="store_true", help="return once Slurm has the jobs")
    end = argv.index("--") if "--" in argv else len(argv)
    args = parser.parse_intermixed_args(argv[:end])

    sliced = args.shards is not None
    if sliced and len(args.inputs) > 1:
        parser.error("--shards takes one input; several inputs make one part each")
    if not 1 <= (args.shards if sliced else len(args.inputs)) <= MAX_SHARDS:
        parser.error(f"there must be 1 to {MAX_SHARDS} shards")
    if args.jobs is not None and args.jobs < 1:
        parser.error("--jobs must be at least 1")
    if not all(option.startswith("-") for option in args.sbatch):
        parser.error("--sbatch takes an option with its value, as in --sbatch=--mem=1G")
    halftree = shutil.which(os.environ.get("HALFTREE", "halftree"))
    if not halftree:
        stop("cannot find halftree; put it on the PATH, or name it in HALFTREE")
    job = Job(
        halftree=Path(halftree).absolute(),
        key=args.key.absolute(),
        inputs=[path.absolute() for path in args.inputs] * (args.shards or 1),
        sliced=sliced,
        work=args.work.resolve(),
        out=args.out.absolute(),
    )
    job.take_flags(iter(argv[end + 1 :]))
    return job, args


def main() -> None:
    try:
        job, args = parse(sys.argv[1:])
        args.engine = choose_engine(args.engine)
        job.check()
        with claimed(job.work) as lock:
            drive(job, args, lock)
    except OSError as error:
        stop(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        stop("interrupted; any jobs that Slurm has go on. Run again to continue", INTERRUPTED)


if __name__ == "__main__":
    main()
