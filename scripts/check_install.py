"""Installs Hitherto from a built wheel and from a git URL, and uses each away from the checkout.

    .venv/bin/python scripts/check_install.py

It needs git, Chromium, the package index and the model hub.
"""

import ast
import os
import re
import shlex
import shutil
import sys
import tempfile
import venv
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from check_use import ROOT, User, browsing, check_use, require, run
from packaging.requirements import Requirement

LAYERS = ("api", "events", "graph", "language", "memory", "projector", "runtime", "search")
MODULES_OF_EXTRAS = {
    *("PIL", "onnx_asr", "anthropic", "av", "docx", "feedparser", "imapclient", "kafka", "ladybug"),
    *("langgraph", "minio", "neo4j", "openai", "pypdfium2", "python_calamine", "urllib3"),
}


def commit_tree(repository: Path) -> None:
    """The files as they are now, since the checkout may have changes, or no `.git` at all."""
    plain = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    plain |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    run("git", "init", repository, env=plain)
    git = ["git", "-C", repository, "-c", "user.name=check", "-c", "user.email=check@invalid"]
    run(*git, "--work-tree", ROOT, "add", "--all", env=plain)
    run(*git, "commit", "--message", "The working tree", env=plain)
    run(*git, "reset", "--hard", env=plain)


def build_wheel(source: Path, dist: Path) -> Path:
    """By way of the sdist, so that a file which that lacks is missed too."""
    build = "import sys, setuptools.build_meta as it; getattr(it, sys.argv[1])(sys.argv[2])"
    run(sys.executable, "-P", "-c", build, "build_sdist", dist, cwd=source)
    (sdist,) = dist.glob("*.tar.gz")
    run("tar", "-xf", sdist, cwd=dist)
    unpacked = dist / sdist.name.removesuffix(".tar.gz")
    run(sys.executable, "-P", "-c", build, "build_wheel", dist, cwd=unpacked)
    (wheel,) = dist.glob("*.whl")
    return wheel


def base_dependencies(wheel: Path) -> list[Distribution]:
    """What the wheel asks for without an extra, and what that asks for, as `.venv` has them."""
    (ours,) = distributions(name="hitherto", path=[str(wheel)])
    found, wanted = {}, [(text, "") for text in ours.requires]
    while wanted:
        text, extra = wanted.pop()
        needed = Requirement(text)
        if needed.marker is None or needed.marker.evaluate({"extra": extra}):
            package = distribution(needed.name)
            seen = found.setdefault(package.name, set())
            for extra in {"", *needed.extras} - seen:
                seen.add(extra)
                wanted += [(text, extra) for text in package.requires or ()]
    return [distribution(name) for name in found]


def new_environment(folder: Path, dependencies: list[Distribution]) -> Path:
    """Holds links to pip and to these. Fetching them again would double the cost of the check."""
    venv.create(folder, symlinks=True)
    for package in (distribution("pip"), *dependencies):
        for name in {path.parts[0] for path in package.files} - {"..", "__pycache__"}:
            if not (link := packages(folder) / name).exists():  # Some share a namespace.
                link.symlink_to(package.locate_file(name))
    return folder


def packages(environment: Path) -> Path:
    return next(environment.glob("lib/python*/site-packages"))


def pip_settings(scratch: Path) -> dict[str, str]:
    """Holds pip to the versions in `.venv`, so that it replaces nothing that is linked."""
    others = [each for each in distributions() if each.name != "hitherto"]
    pins = scratch / "pins.txt"
    pins.write_text("\n".join(f"{each.name}=={each.version}" for each in others))
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    return kept | {"PIP_CONSTRAINT": pins.as_uri(), "PIP_COMPILE": "0"}


def check_contents(environment: Path) -> None:
    (installed,) = distributions(name="hitherto", path=[str(packages(environment))])
    packed = {str(path) for path in installed.files if not path.parts[0].endswith(".dist-info")}
    ours = [*ROOT.glob("*.py"), ROOT / "py.typed"]
    ours += [path for layer in LAYERS for path in (ROOT / layer).rglob("[!.]*") if path.is_file()]
    expected = {f"hitherto/{path.relative_to(ROOT)}" for path in ours if path.suffix != ".pyc"}
    expected.add("../../../bin/hitherto")
    missing, unexpected = sorted(expected - packed), sorted(packed - expected)
    require(packed == expected, f"The package lacks {missing}, and should not have {unexpected}.")


def check_imports(environment: Path) -> None:
    """Most imports are lazy, so running the main job does not meet them all."""
    modules = (packages(environment) / "hitherto").rglob("*.py")
    imported = {name.partition(".")[0] for path in modules for name in _imports(path)}
    there = {path.name.partition(".")[0] for path in packages(environment).iterdir()}
    lacking = imported - there - sys.stdlib_module_names - MODULES_OF_EXTRAS
    require(not lacking, f"No dependency provides {sorted(lacking)}, nor does MODULES_OF_EXTRAS.")


def _imports(module: Path):
    for node in ast.walk(ast.parse(module.read_bytes())):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(name, level=0):
                yield name
            case ast.Call(ast.Attribute(attr="import_module"), [ast.Constant(name)]):
                yield name


def check_missing_extra(user: User, pip: dict[str, str]) -> None:
    """The error names a command, and after that command the same file is read."""
    ingest = (
        "ingest",
        "--file",
        shutil.copy(ROOT / "tests/fixtures/documents/made/handbook.pdf", user.work),
    )
    refusal = user.run("hitherto", *ingest, "--json", fails=True)
    advice = re.search(r'`documents` extra .*? run: ([^"\n]+)', refusal)
    require(advice, f"A PDF was refused without an install command:\n{refusal}")
    run(*shlex.split(advice[1]), cwd=user.work, env=pip)
    user.run("hitherto", *ingest)


def main(scratch: Path) -> None:
    repository, pip = scratch / "repository", pip_settings(scratch)
    commit_tree(repository)
    wheel = build_wheel(repository, scratch / "dist")
    dependencies = base_dependencies(wheel)
    with browsing() as browser:
        for kind, source in (("wheel", wheel), ("git", f"git+{repository.as_uri()}")):
            environment = new_environment(scratch / kind / "venv", dependencies)
            run(environment / "bin/python", "-m", "pip", "install", source, cwd=scratch, env=pip)
            check_contents(environment)
            user = User(environment, scratch / kind)
            check_use(user, browser)
            print(f"Installed from {kind}: the command, Python, HTTP and the console work.")
    # These two do not depend on where the package came from, which need not be there any more.
    shutil.rmtree(repository)
    check_imports(environment)
    check_missing_extra(user, pip)
    print("Every import is declared, and a missing extra names a command that adds it.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
