"""Linux's restrictions on an answer: Landlock for files, seccomp for everything else.

Landlock can only allow, and its layers intersect. So the server takes on, once, a layer that has
holes where the secrets are; each answer adds a small one that leaves it one folder to write in.
"""

import errno
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy

import course_utils
from course_utils.exercises import data_packages
from course_utils.grading.running.scratch import accept_file_attributes

_PACKAGE = Path(course_utils.__file__).resolve().parent
_SITE_FOLDERS = ("site-packages", "dist-packages")
_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/zoneinfo /etc/ld.so.cache
    /etc/localtime /dev/urandom /sys/devices/system/cpu /proc/cpuinfo /proc/meminfo
"""
# Computing, threads, and files under Landlock's eye. Nothing here reaches another process.
_SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    ftruncate fsync fdatasync umask link linkat symlink symlinkat sendfile copy_file_range
    fadvise64 flock
    brk mmap munmap mremap mprotect madvise msync mincore membarrier get_mempolicy
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_min sched_get_priority_max getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall pause
    alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    socketpair recvfrom getsockname
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrusage times uname sysinfo
    getrandom
"""
_REFUSED = """
    socket fork vfork execve execveat kill tkill tgkill
    chmod fchmod fchmodat chown fchown lchown fchownat utimensat
"""
# Libraries do without these when they are told that the file system lacks them.
_UNSUPPORTED = "fallocate listxattr llistxattr flistxattr"
_FILE_CONTROLS = "F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW"
_CLONE_THREAD = 0x10000


def obstacle() -> str | None:
    """Why code cannot be confined on this machine, or None if it can."""
    if sys.platform != "linux":
        return "only Linux has the means"
    try:
        import py_landlock
        import pyseccomp
    except (ImportError, RuntimeError, OSError) as error:
        return f"py-landlock, pyseccomp or the system's libseccomp is missing ({error})"
    try:
        py_landlock.get_abi_version()
    except (py_landlock.LandlockError, OSError):
        return "Landlock is not available (it needs Linux 5.13, and a container that permits it)"
    return None if pyseccomp.get_api() >= 3 else "the kernel has no seccomp filters"


def course_secrets() -> list[Path]:
    """The folders of the installed course and its data that an answer must not read."""
    specs = filter(None, map(importlib.util.find_spec, data_packages()))
    data = [Path(folder) for spec in specs for folder in spec.submodule_search_locations or ()]
    return [_PACKAGE / "solutions", _PACKAGE / "hidden", *data]


class Confinement:
    """Made in the server, which it restricts at once; `enter` restricts one of its children."""

    def __init__(self, secrets: Iterable[Path], scratch_root: Path):
        from py_landlock import AccessFs, Landlock

        folders = _library_folders()
        hidden = {path.resolve() for path in (*secrets, *_other_installations(folders))}
        self.filter = _system_call_filter()

        def layer(readable: list[Path]) -> Landlock:
            rules = Landlock(strict=False)
            rules.add_path_rule(*filter(Path.is_dir, folders), access=AccessFs.READ_DIR)
            rules.add_path_rule(*readable, access=AccessFs.READ_FILE)
            return rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)

        # Each child finishes its own copy of this, which is quicker than making it anew.
        self.childs_layer = layer(folders)
        with_holes = layer([part for folder in folders for part in _without(folder, hidden)])
        _with_scratch(with_holes.allow_read("/proc"), scratch_root).apply()

    def enter(self, scratch: Path) -> None:
        """Confine this process, which must have one thread, for good."""
        _with_scratch(self.childs_layer.allow_read("/proc/self"), scratch).apply()
        self.filter.load()
        accept_file_attributes(scratch)


def _with_scratch(layer: Any, scratch: Path) -> Any:
    from py_landlock import AccessFs

    # REFER lets a file move from one of its folders to another.
    return layer.allow_read_write(scratch).add_path_rule(scratch, access=AccessFs.REFER)


def _own_site_folders() -> set[Path]:
    """Not all of `sys.path`: that may hold the checkout, or a folder of the instructor's."""
    sites = {Path(entry).resolve() for entry in sys.path if Path(entry).name in _SITE_FOLDERS}
    return sites | {Path(numpy.__file__).resolve().parents[1]}


def _library_folders() -> list[Path]:
    named = [*map(Path, [*_SYSTEM.split(), sysconfig.get_path("stdlib")]), _PACKAGE]
    named += _own_site_folders()
    named += [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    folders = {path for name in named if (path := name.resolve()).exists()}
    return sorted(path for path in folders if folders.isdisjoint(path.parents))


def _other_installations(folders: list[Path]) -> Iterator[Path]:
    """Where else in reach there may be solutions: the rest of a checkout, or another copy."""
    own = _own_site_folders()
    sites = {site for f in folders for site in f.glob("python*/*-packages") if f.is_dir()}
    for site in sites | own:
        if site.resolve() not in own:
            yield site
        else:
            yield from (path for path in site.glob("course_utils*") if path.resolve() != _PACKAGE)
    yield from (_PACKAGE.parent / name for name in ("book", "tests", ".git", "_build"))


def _without(path: Path, hidden: set[Path]) -> Iterator[Path]:
    """The largest parts of `path` that hold nothing hidden."""
    if path in hidden:
        return
    if not any(secret.is_relative_to(path) for secret in hidden):
        yield path
        return
    inside = {secret for secret in hidden if secret.is_relative_to(path)}
    for child in path.iterdir():
        # A link is readable if its target is; a rule on it would open the target.
        if not child.is_symlink():
            yield from _without(child, inside)


def _system_call_filter() -> Any:
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    # "Not implemented" makes the C library fall back from newer calls, such as clone3.
    rules = SyscallFilter(ERRNO(errno.ENOSYS))
    for name in _SYSTEM_CALLS.split():
        rules.add_rule(ALLOW, name)
    for name in _REFUSED.split():
        rules.add_rule(ERRNO(errno.EPERM), name)
    for name in _UNSUPPORTED.split():
        rules.add_rule(ERRNO(errno.EOPNOTSUPP), name)
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.EPERM), "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, 0))
    rules.add_rule(ALLOW, "prlimit64", Arg(2, EQ, 0))  # Limits may be read, not set.
    rules.add_rule(ALLOW, "sendto", Arg(4, EQ, 0))  # To the other end of its own pair only.
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    # Not F_SETOWN and its like, which have signals sent to another process.
    for command in _FILE_CONTROLS.split():
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for command in ["TCGETS", "TIOCGWINSZ", "FIOCLEX", "FIONCLEX", "FIONBIO", "FIONREAD"]:
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, command)))
    return rules
