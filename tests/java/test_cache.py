"""Where the native library is unpacked to, when that goes wrong."""

import os
import shutil
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import pytest

from . import jvm

IS_ROOT = os.geteuid() == 0
# No permission binds root, so it runs the JVM as somebody else.
USER = 54321 if IS_ROOT else os.geteuid()
INTRUDER = 54322
needs_root = pytest.mark.skipif(not IS_ROOT, reason="only root can act as two users")


class Machine:
    """A home, a temp folder and a working directory, and JVMs that know only those."""

    def __init__(self, root, jar, clients):
        self.root = root
        self.home, self.temp, self.work = (root / name for name in ["home", "temp", "work"])
        root.chmod(0o755)
        for folder in [self.home, self.temp, self.work]:
            folder.mkdir(mode=0o755)
        self.temp.chmod(0o1777)
        for folder in [self.home, self.work]:
            os.chown(folder, USER, -1)
        for file in [jar, clients / "Start.class"]:
            Path(shutil.copy(file, root)).chmod(0o644)
        properties = {"user.home": self.home, "java.io.tmpdir": self.temp, "user.name": "ada"}
        self.command = ["java", *jvm.QUICK, "-cp", jvm.class_path(root / jar.name, root)]
        self.command += [*(f"-D{name}={value}" for name, value in properties.items()), "Start"]
        self.settings = {"cwd": self.work, "env": {"PATH": os.environ["PATH"]}, "user": USER}

    def start(self, **settings):
        """Returns the library that was loaded."""
        return Path(jvm.output_of(*self.command, **self.settings, **settings).strip())

    def prepare(self):
        """Gives a JVM that will load the library once its input is closed."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = subprocess.Popen([*self.command, "wait"], **self.settings, **pipes)
        assert process.stdout.readline() == "ready\n"
        return process

    def copies(self):
        """Drafts and fragments count too."""
        files = [file for folder in [self.home, self.temp, self.work] for file in folder.rglob("*")]
        return [file for file in files if file.is_file() and file.stat().st_size > 0]


@pytest.fixture
def machine(jar, clients):
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as root:
        yield Machine(Path(root).resolve(), jar, clients)


@pytest.fixture(scope="module")
def native(jar):
    archive = zipfile.ZipFile(jar)
    (name,) = filter(jvm.is_native_of_host, archive.namelist())
    return archive.read(name)


def test_32_jvms_start_together_on_an_empty_cache(machine):
    processes = [machine.prepare() for _ in range(32)]
    for process in processes:
        process.stdin.close()
    libraries = {Path(process.stdout.read().strip()) for process in processes}
    assert [process.wait() for process in processes] == [0] * 32
    assert list(libraries) == machine.copies()
    assert libraries.pop().is_relative_to(machine.home)


@pytest.mark.parametrize(
    "damage",
    [lambda whole: b"", lambda whole: whole[: len(whole) // 2], lambda whole: whole[::-1]],
    ids=["emptied", "truncated", "scrambled"],
)
def test_damaged_library_is_replaced(machine, native, damage):
    library = machine.start()
    library.write_bytes(damage(native))
    assert machine.start() == library
    assert library.read_bytes() == native


def test_100_starts_with_kills_leave_one_copy(machine, native):
    library = machine.start()
    draft = library.with_name("draft")
    interrupted = 0
    for start in range(99):
        if start % 3 == 2:
            assert machine.start() == library
            continue
        library.unlink(missing_ok=True)
        # Every other kill is aimed at the writing, and the rest at some moment of the start.
        with machine.prepare() as process:
            process.stdin.close()
            if start % 3 == 0:
                while process.poll() is None and not draft.exists():
                    time.sleep(0.0001)
            else:
                time.sleep(start / 2000)
            process.kill()
        interrupted += draft.exists()
    assert interrupted > 0
    assert machine.copies() == [library]
    assert library.read_bytes() == native


def test_missing_home_is_not_made(machine):
    machine.home.rmdir()
    assert machine.start().is_relative_to(machine.temp)
    assert not machine.home.exists()


def test_read_only_home(machine):
    machine.home.chmod(0o555)
    assert machine.start().is_relative_to(machine.temp)


def test_working_directory_serves_when_temp_is_noexec(machine):
    machine.home.rmdir()
    # The mount is seen only by this JVM. A user namespace lets anyone make it.
    private = ["unshare", "--mount", *([] if IS_ROOT else ["--map-root-user"])]
    script = 'mount -t tmpfs -o noexec tmpfs "$0" && "$@" && find "$0" -type f -size +0'
    os.chown(machine.work, os.geteuid(), -1)
    settings = {**machine.settings, "user": None}
    report = jvm.output_of(*private, "sh", "-c", script, machine.temp, *machine.command, **settings)
    (library,) = report.splitlines()
    assert Path(library).is_relative_to(machine.work)


def test_failure_names_each_folder_that_was_tried(machine):
    for folder in [machine.home, machine.temp, machine.work]:
        folder.chmod(0o555)
    message = jvm.output_of(*machine.command, **machine.settings, status=1, with_errors=True)
    assert "-Dlichen.cache" in message
    assert all(str(folder) in message for folder in [machine.home, machine.temp, machine.work])


@pytest.fixture
def plot(machine):
    """The library's path in the temp folder, before anything has been made there."""
    machine.home.rmdir()
    library = machine.start()
    shutil.rmtree(library.parent)
    return library


@needs_root
@pytest.mark.parametrize("victim", [USER, 0])
@pytest.mark.parametrize("mode", [0o700, 0o755, 0o777], ids=oct)
def test_another_users_folder_is_left_alone(machine, plot, native, mode, victim):
    # The very same bytes, which its owner could change once they have been compared.
    plot.parent.mkdir()
    plot.write_bytes(native)
    # Opening this would wait for good.
    os.mkfifo(plot.with_name("lock"))
    for path in [plot.parent, *plot.parent.iterdir()]:
        os.chown(path, INTRUDER, -1)
        path.chmod(mode)
    machine.settings["user"] = victim
    assert machine.start(timeout=20).is_relative_to(machine.work)
    assert sorted(plot.parent.iterdir()) == [plot, plot.with_name("lock")]


def test_link_in_place_of_the_folder_is_not_followed(machine, plot):
    plot.parent.symlink_to(machine.work)
    assert machine.start().parent.parent == machine.work


def test_folder_that_others_may_write_to_is_not_used(machine, plot):
    machine.start().parent.chmod(0o777)
    assert machine.start().is_relative_to(machine.work)


def test_temp_folder_in_which_others_may_rename_is_not_used(machine, plot):
    machine.temp.chmod(0o777)
    assert machine.start().is_relative_to(machine.work)


@needs_root
def test_another_user_cannot_replace_the_library(machine, plot, native):
    library = machine.start()
    for attempt in [["rm", "-f", library], ["mv", library.parent, machine.temp / "moved"]]:
        jvm.output_of(*attempt, user=INTRUDER, status=1)
    assert library.read_bytes() == native
