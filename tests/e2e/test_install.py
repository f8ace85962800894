"""make install, make uninstall and make deb."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from driver import FEEDTOP, ROOT, save, table

pytestmark = pytest.mark.large  # it is the plain build that gets installed
BUILD = Path(FEEDTOP).parent


def make(*arguments):
    """With the program as it was built, and a umask that must not reach what is installed."""
    return subprocess.check_output(
        ["make", "-C", ROOT, "--old-file=all", f"BUILD={os.path.relpath(BUILD, ROOT)}", *arguments],
        text=True, umask=0o077, env={"PATH": os.environ["PATH"]})


def files_in(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file()}


def assert_works(program):
    assert "pump-07" in subprocess.check_output([program, "demo"], text=True)
    assert '"max":7' in subprocess.check_output([program, "run", save(table([(0, "a", 7)]))],
                                                text=True)


def test_what_is_installed_is_what_the_docs_list_and_is_removed_again():
    stage = Path("a stage").absolute()
    prefix = stage / "opt/feeds"
    (prefix / "bin").mkdir(parents=True)
    save("", prefix / "bin/another")
    make("install", f"DESTDIR={stage}", "PREFIX=/opt/feeds")
    listed = re.findall(r"^\| `(\w+/.*?)` \|", (ROOT / "docs/installing.md").read_text(), re.M)
    assert {re.sub("(share/doc/feedtop).*", r"\1", name) for name in files_in(prefix)} == {
        *listed, "bin/another"}
    assert all(path.stat().st_mode & 0o066 == 0o044 and path.stat().st_size
               for path in prefix.rglob("*feedtop*"))
    unit = (prefix / "lib/systemd/system/feedtop@.service").read_text()
    assert "\nExecStart=/opt/feeds/bin/feedtop run " in unit
    assert_works(prefix / "bin/feedtop")
    make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt/feeds")
    assert files_in(stage) == {"opt/feeds/bin/another"} and not list(stage.rglob("*feedtop*"))


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="this is not a Debian system")
def test_the_package_depends_on_what_is_linked_and_recommends_what_is_loaded():
    package = ROOT / re.search(r"Made (.*)", make("deb"))[1]
    subprocess.run(["dpkg-deb", "--extract", package, "root"], check=True)
    assert_works("root/usr/bin/feedtop")
    assert {"usr/share/man/man1/feedtop.1.gz",
            "usr/share/zsh/vendor-completions/_feedtop"} <= files_in("root")

    def named(field):
        text = subprocess.check_output(["dpkg-deb", "--field", package, field], text=True)
        return {entry.split()[0] for entry in text.split(",")}

    def owners(libraries):
        return {subprocess.check_output(["dpkg-query", "--search", f"*/lib/*/{library}"],
                                        text=True).split(":")[0] for library in libraries}

    linked = set(re.findall(r"NEEDED +(\S+)",
                            subprocess.check_output(["objdump", "-p", FEEDTOP], text=True)))
    mentioned = re.findall(rb"(?<=\0)lib[\w+-]+\.so\.\d+(?=\0)", Path(FEEDTOP).read_bytes())
    loaded = set(map(bytes.decode, mentioned)) - linked
    assert named("Depends") == owners(linked)
    assert loaded and named("Recommends") == owners(loaded) | {"tzdata", "ca-certificates"}
