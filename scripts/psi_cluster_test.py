"""The cluster driver, with GNU parallel itself and with stand-ins for sbatch and squeue."""

import fcntl
import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from psi_cluster import LOCK, RESERVED, SWITCHES, spans

ROOT = Path(__file__).resolve().parents[1]
HALFTREE = Path(os.environ.get("HALFTREE", ROOT / "build/halftree")).resolve()
AWKWARD = "a b'c\"d $(touch x) `y` %a %j {} {=1=} \\ ;*\n#SBATCH é"

# halftree, but it notes each task in `ran`, and first runs any script named `before-TASK`.
SPY = """#!/bin/sh
task=
previous=
for word; do
  [ "$previous" = --shard ] && task=${word%/*}
  previous=$word
done
[ "$1" = psi-merge ] && task=merge
if [ -n "$task" ]; then
  echo "$task" >>"$SITE/ran"
  [ -e "$SITE/before-$task" ] && . "$SITE/before-$task"
fi
exec "$REAL_HALFTREE" "$@"
"""

# It only queues the job. Asked to wait, it ends as it does when the job fails.
SBATCH = f"""#!{sys.executable} -IS
import json, os, sys
words = sys.argv[1:]
defaults = dict(SBATCH_WAIT="--wait", SBATCH_ARRAY_INX="--array")
job = {{flag: os.environ[name] for name, flag in defaults.items() if name in os.environ}}
job.update(word.partition("=")[::2] for word in words if word.startswith("-"))
job["cluster"] = os.environ.get("SBATCH_CLUSTERS", os.environ.get("SLURM_CLUSTERS"))
if "--partition" in job:
    sys.exit("sbatch: error: invalid partition specified")
job["script"] = [word for word in words if not word.startswith("-")]
job["cwd"] = os.path.abspath(job["--chdir"])
queue = os.environ["SITE"] + "/queue"
number = len(os.listdir(queue))
with open(f"{{queue}}/{{number}}", "w") as file:
    json.dump(job, file)
print(f"{{number}};cluster")
sys.exit("--wait" in job)
"""

# It lists the jobs that have not ended, and then runs them, unless there is a file `hold`.
SQUEUE = f"""#!{sys.executable} -IS
import json, os, re, subprocess, sys
os.chdir(os.environ["SITE"])
if os.path.exists("down"):
    sys.exit("squeue: error: Unable to contact slurm controller")
jobs = [json.load(open(f"queue/{{n}}")) for n in range(len(os.listdir("queue")))]

def run(job, task):
    path = os.path.join(job["cwd"], job["--output"])
    if chr(92) in path:
        path = re.sub(re.escape(chr(92)) + "(.)", lambda escape: escape[1], path)
    else:
        path = re.sub("%[%aj]", lambda code: "%" if code[0] == "%%" else task, path)
    with open(path, "a") as log:
        env = dict(os.environ, SLURM_ARRAY_TASK_ID=task)
        command = ["bash", *job["script"]]
        status = subprocess.call(command, cwd=job["cwd"], env=env, stdout=log, stderr=log)
        if status < 0:
            print("slurmstepd: error: out of memory", file=log)
        return status == 0

for number, job in enumerate(jobs):
    if "ok" in job or "--name=" + job["--job-name"] not in sys.argv:
        continue
    if job["cluster"] != os.environ.get("SLURM_CLUSTERS"):
        continue
    print(number)
    if os.path.exists("hold"):
        continue
    after = job.get("--dependency")
    if after and not jobs[int(after.removeprefix("afterok:"))]["ok"]:
        assert job["--kill-on-invalid-dep"] == "yes", "it would be pending for ever"
        job["ok"] = False
    else:
        ends = [span.split("-") for span in job.get("--array", "0").split("%")[0].split(",")]
        tasks = [task for end in ends for task in range(int(end[0]), int(end[-1]) + 1)]
        job["ok"] = all([run(job, str(task)) for task in tasks])
    with open(f"queue/{{number}}", "w") as file:
        json.dump(job, file)
"""

# As sitecustomize.py, it makes a name that was missing stay so until its folder is read, as on NFS.
NFS = """import os, sys
missing = set()
real_stat = os.stat

def stat(path, **options):
    if str(path) in missing:
        raise FileNotFoundError(2, "cached")
    try:
        return real_stat(path, **options)
    except FileNotFoundError:
        missing.add(str(path))
        raise

def forget(event, words):
    if event in ("os.listdir", "os.scandir"):
        missing.difference_update([p for p in missing if os.path.dirname(p) == str(words[0])])

os.stat = stat
sys.addaudithook(forget)
"""


def rows(seed: int, count: int = 60) -> str:
    generator = random.Random(seed)
    return "".join(f"{generator.getrandbits(64):016x}\n" for _ in range(count))


class Site:
    """A folder with a key, a set and the stand-ins, in which the driver is run."""

    def __init__(self, folder: Path, engine: str) -> None:
        self.folder = folder
        self.engine = engine
        for name in ("bin", "queue"):
            (folder / name).mkdir()
        for name, text in {"halftree": SPY, "sbatch": SBATCH, "squeue": SQUEUE}.items():
            (folder / "bin" / name).write_text(text)
            (folder / "bin" / name).chmod(0o755)
        self.env = {
            "PATH": f"{folder}/bin:{os.environ['PATH']}",
            "HOME": str(folder),
            "SITE": str(folder),
            "REAL_HALFTREE": str(HALFTREE),
        }
        self.halftree("keygen", "psi", "--out", "key")
        (folder / "set").write_text(rows(0))

    def __truediv__(self, name: str) -> Path:
        return self.folder / name

    def halftree(self, *words: str) -> bytes:
        return subprocess.check_output([HALFTREE, *words, "--quiet"], cwd=self.folder)

    def drive(self, *words: str, status: int = 0) -> str:
        """Returns what it said. `ran` then has the tasks that it started."""
        (self / "ran").write_text("")
        usual = ["--key", "key", "--work", "work", "--out", "out", "--engine", self.engine]
        command = [sys.executable, ROOT / "scripts/psi_cluster.py", *usual, *words]
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=120
        )
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        assert all(line.startswith("psi_cluster: ") for line in done.stderr.splitlines())
        self.ran = sorted((self / "ran").read_text().split())
        return done.stderr

    def serial(self, name: str = "out") -> int:
        return json.loads(self.halftree("inspect", name, "--json"))["serial"]

    def assert_as_one_run(self, *flags: str, key="key", source="set", out="out") -> None:
        words = ["--key", key, "--input", source, "--serial", str(self.serial(out)), *flags]
        assert (self / out).read_bytes() == self.halftree("psi-encode", *words)

    def split(self, *seeds: int) -> list[str]:
        """Makes a file for each seed, unless it has those rows already, and `set` of them all."""
        names = [f"set{number}" for number in range(len(seeds))]
        for name, seed in zip(names, seeds, strict=True):
            if not (self / name).exists() or (self / name).read_text() != rows(seed):
                (self / name).write_text(rows(seed))
        (self / "set").write_text("".join(map(rows, seeds)))
        return names

    def jobs(self) -> list[dict]:
        return [json.loads(path.read_text()) for path in sorted((self / "queue").iterdir())]


@pytest.fixture
def site(request: pytest.FixtureRequest, tmp_path: Path) -> Site:
    engine = getattr(request, "param", "slurm")
    if engine == "parallel" and not shutil.which("parallel"):
        pytest.skip("GNU parallel is missing")
    return Site(tmp_path, engine)


each_engine = pytest.mark.parametrize("site", ["parallel", "slurm"], indirect=True)


def test_spans() -> None:
    assert spans([]) == ""
    assert spans([0, 1, 2, 4, 6, 7]) == "0-2,4,6-7"


@each_engine
def test_a_rerun_redoes_only_what_failed(site: Site) -> None:
    (site / "before-1").write_text("echo no memory >&2; exit 3")
    (site / "before-3").write_text("kill -KILL $$")
    said = site.drive("set", "--shards", "4", status=1)
    assert site.ran == ["0", "1", "2", "3"]
    assert "failed shards: 1,3," in said
    assert "work/1.log: no memory" in said
    assert "work/3.log: " in said
    assert not (site / "out").exists()
    serial = site.serial("work/0.part")

    (site / "before-1").unlink()
    (site / "before-3").unlink()
    (site / "work/2.part").write_bytes((site / "work/2.part").read_bytes()[:-1])
    site.drive("set", "--shards", "4", "--", "--memory=1M", "--threads", "1", "--temp-dir", "bin")
    assert site.ran == ["1", "2", "3", "merge"]
    assert site.serial() == serial
    site.assert_as_one_run()

    assert "up to date" in site.drive("set", "--shards", "4")
    assert site.ran == []


@each_engine
def test_a_failed_merge_or_a_lost_output_takes_only_a_merge(site: Site) -> None:
    (site / "before-merge").write_text("echo disk full >&2; exit 3")
    assert "work/merge.log: disk full" in site.drive("set", "--shards", "2", status=1)
    (site / "before-merge").unlink()
    for _ in range(2):
        site.drive("set", "--shards", "2")
        assert site.ran == ["merge"]
        site.assert_as_one_run()
        (site / "out").unlink()


@each_engine
def test_awkward_text_arrives_untouched(site: Site) -> None:
    key, source, work, out = (f"{AWKWARD}.{end}" for end in ("key", "csv", "work", "enc"))
    (site / "key").rename(site / key)
    column = AWKWARD.replace('"', '""')
    table = "".join(f"{row},{row[:5]}\n" for row in rows(1).split())
    (site / source).write_text(f'"{column}",--threads\n{table}')
    flags = ["--column", AWKWARD, "--label-column=--threads", "--label-width", "9"]
    flags += ["--capacity=500", "--separator", ","]
    paths = ["--key", key, "--work", work, "--out", out]
    site.drive(source, "--shards", "2", *paths, "--", *flags, "--serial", "0x10")
    assert site.serial(out) == 16
    site.assert_as_one_run(*flags, key=key, source=source, out=out)
    assert not list(site.folder.rglob("x"))


@pytest.mark.parametrize(("work", "log"), [("5%a%%j", "1.log"), ("a\\b%a\\\\", "slurm.log")])
def test_logs_land_in_a_folder_whose_name_is_a_pattern(site: Site, work: str, log: str) -> None:
    (site / "before-0").write_text("echo bad row >&2; exit 2")
    (site / "before-1").write_text("kill -KILL $$")
    assert f"{work}/0.log: bad row" in site.drive("set", "--shards", "2", "--work", work, status=1)
    assert "out of memory" in (site / work / log).read_text()


def test_slurms_settings_hide_no_error(site: Site) -> None:
    site.env |= {"SBATCH_WAIT": "1", "SBATCH_ARRAY_INX": "0-2", "SBATCH_CLUSTERS": "other"}
    (site / "before-merge").write_text("echo disk full >&2; exit 3")
    assert "merge.log: disk full" in site.drive("set", "--sbatch=--wait", status=1)
    assert site.ran == ["0", "merge"]


def test_what_other_machines_wrote_is_seen_through_nfs(site: Site) -> None:
    (site / "work").mkdir(mode=0o700)
    (site / "bin/sitecustomize.py").write_text(NFS)
    site.env["PYTHONPATH"] = str(site / "bin")
    assert "is ready" in site.drive("set")

    (site / "out").unlink()
    site.drive("set", "--no-wait")
    assert "up to date" in site.drive("set")


def test_a_mended_file_is_redone_alone_until_the_serial_is_spent(site: Site) -> None:
    (site / "before-2").write_text("exit 2")
    site.drive(*site.split(1, 2, 3), status=1)
    (site / "before-2").unlink()
    assert "have changed" in site.drive(*site.split(4, 2, 3))
    assert site.ran == ["0", "2", "merge"]
    site.assert_as_one_run()

    serial = site.serial()
    site.drive(*site.split(4, 5, 3))
    assert site.ran == ["0", "1", "2", "merge"]
    assert site.serial() > serial
    site.assert_as_one_run()


@pytest.mark.parametrize("change", ["input", "key", "flags", "serial", "shards"])
def test_no_part_outlives_a_change(site: Site, change: str) -> None:
    site.drive("set", "--shards", "3" if change == "shards" else "2", "--", "--serial", "1")
    (site / "out").unlink()  # No other encoding with its serial may replace it.
    if change == "input":
        before = (site / "set").stat()
        (site / "set").write_text(rows(1))
        os.utime(site / "set", ns=(before.st_atime_ns, before.st_mtime_ns))
    if change == "key":
        site.halftree("keygen", "psi", "--out", "key", "--force")
    flags = ["--normalize", "digits"] if change == "flags" else []
    serial = "2" if change == "serial" else "1"
    assert "have changed" in site.drive("set", "--shards", "2", "--", "--serial", serial, *flags)
    assert site.ran == ["0", "1", "merge"]
    site.assert_as_one_run(*flags)


def test_the_driver_knows_which_flags_take_no_value() -> None:
    text = subprocess.check_output([HALFTREE, "psi-encode", "--help"], text=True)
    switches = set(re.findall(r"^  (--[a-z-]+)(?:  |$)", text, re.MULTILINE))
    assert switches - RESERVED == SWITCHES


def test_the_flags_of_a_kind_reach_each_shard(site: Site) -> None:
    (site / "set0").write_text("(415) 555-0123\nNULL\n")
    (site / "set1").write_text("4155550199\n")
    (site / "set").write_text("+14155550123\n+14155550199\nNULL\n")
    flags = ["--kind", "phone", "--region", "US", "--keep-missing"]
    site.drive("set0", "set1", "--", *flags)
    site.assert_as_one_run(*flags)


def test_an_input_that_changes_meanwhile_is_reported(site: Site) -> None:
    (site / "before-1").write_text('echo more >>"$SITE/set0"')
    assert "changed while it was read" in site.drive(*site.split(1, 2), status=1)


def test_nothing_is_submitted_twice(site: Site) -> None:
    words = ["set", "--shards", "3", "--jobs", "2", "--sbatch=--comment=a b", "--engine", "auto"]
    (site / "hold").touch()
    site.drive(*words, "--no-wait")
    array, merge = site.jobs()
    assert (array["--array"], merge["--dependency"]) == ("0-2%2", "afterok:0")
    assert array["--comment"] == merge["--comment"] == "a b"

    assert "still queued" in site.drive(*words, "--no-wait", status=3)
    if shutil.which("parallel"):
        assert "still queued" in site.drive(*words, "--no-wait", "--engine=parallel", status=3)
    (site / "hold").rename(site / "down")
    assert "Unable to contact" in site.drive(*words, status=2)
    (site / "down").unlink()
    assert "waiting for the earlier jobs" in site.drive(*words)
    assert len(site.jobs()) == 2
    site.assert_as_one_run()


def test_a_folder_serves_one_run_at_a_time(site: Site) -> None:
    assert "invalid partition" in site.drive("set", "--sbatch=--partition=x", status=2)
    with (site / "work" / LOCK).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run" in site.drive("set", status=3)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("set set --shards 2", "takes one input"),
        ("set --shards 0", "1 to 4096"),
        ("set --shards 4097", "1 to 4096"),
        ("set --jobs 0", "at least 1"),
        ("set --sbatch mem=1G", "takes an option"),
        ("no\nfile", "no\\nfile is not a regular file"),
        ("set --out set", "would replace"),
        ("set --out none/out", "a folder that exists"),
        ("set --out work/0.part", "in the work folder"),
        ("set --work bin", "holds other files"),
        ("set --key key.pub", "key.pub"),
        ("set -- --shard=0/2", "--shard cannot be"),
        ("set -- --serial soon", "whole number"),
        ("set -- --colum x", "--colum"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(site: Site, words, reason) -> None:
    before = {*site.folder.rglob("*"), site / "ran"}
    [line] = site.drive(*words.split(" "), status=2).splitlines()
    assert reason in line
    assert set(site.folder.rglob("*")) == before
