"""Installs a commit's dependencies once, into a cache that checkouts mount read-only."""

import hashlib
import json
import logging
import re
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agents.base import Failure, Unavailable
from agents.interfaces.repository import CommandResult
from agents.text.credentials import masked
from bot.sandbox import indexes, shell
from bot.sandbox.allowlist import Allowlist
from bot.sandbox.base import Sandbox, make_mounts
from bot.sandbox.conventions.installation import Installation, Step
from bot.sandbox.folders import locked, move_unused, scratch
from bot.sandbox.proxy import Proxy
from bot.sandbox.toolchains import Toolchain
from bot.sandbox.work_tree import Origin, WorkTree, path_text

log = logging.getLogger(__name__)

UNUSED_DAYS = 14

_ENVIRONMENT = {
    "PATH": "/deps/venv/bin:/bench/node_modules/.bin:/deps/bin:/deps/toolchains",
    # Bytecode is trusted by size and whole second, so it would hide a quick edit of the same length.
    "PYTHONDONTWRITEBYTECODE": "1",
    "GOMODCACHE": "/deps/go/modules",
    "GOTOOLCHAIN": "local",
    "CC": "gcc",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "npm_config_update_notifier": "false",
}
_INSTALLING = {"GOCACHE": "/deps/go/cache", "GOBIN": "/deps/bin", "PIP_NO_CACHE_DIR": "1"}
_ONLINE = {"NODE_USE_ENV_PROXY": "1"}
# Without this, node-gyp would download the headers that came with Node.
_OWN_NODE_HEADERS = (
    'if _node=$(realpath -e "$(command -v node)" 2>/dev/null) && _node=${_node%/bin/*} && '
    'test -e "$_node/include/node/common.gypi"; then export npm_config_nodedir=$_node; fi; '
)
# The proxy can't see a status inside TLS. These are pip's, npm's and Go's words for one.
_INDEX_BUSY = re.compile(r"(?:too many |HTTP error |code E|(?:reading|URL) https?://\S+: )(?:50[0234]|429)\b")
_PIP_INDEX_ERRORS = "pip index versions -vv --retries 0 {} 2>&1 | grep 'Could not fetch URL http'"
_NO_NETWORK = re.compile(
    r"(?i)EAI_AGAIN|ENOTFOUND|ECONNREFUSED|unreachable|connection refused|resol(ve|ution)"
)
_OFFLINE = {"GOCACHE": "/cache/go", "GOPROXY": "off", "PIP_NO_INDEX": "1", "npm_config_offline": "true"}
# Packages are linked one by one: tools keep caches in node_modules, and workspaces' links are relative.
# Go needs to write to its cache, so each checkout has a copy and none can spoil another's.
_LINK = """
set -e
shopt -s dotglob nullglob
link() {
    mkdir -p "$1"
    for entry in "/deps/tree/$1"/*; do
        name=${entry##*/}
        if test -L "$entry"; then cp -P "$entry" "$1"
        elif [[ $name == @* || $name == .bin || $name == .cache ]]; then link "$1/$name"
        else ln -s "$entry" "$1"
        fi
    done
}
for path; do
    if test -e "./$path" || test -L "./$path"; then continue
    elif [[ /$path == */node_modules ]]; then link "./$path"
    elif test -d "$(dirname "./$path")"; then cp -a --reflink=auto "/deps/tree/$path" "./$path"
    fi
done
if test -d /deps/go/cache; then cp -a --reflink=auto /deps/go/cache /cache/go; fi
"""
_KEEP = """
for path; do mkdir -p "$(dirname "/deps/tree/$path")"; mv "./$path" "/deps/tree/$path"; done
"""


@dataclass(frozen=True)
class Dependencies:
    installation: Installation
    folder: Path
    made: list[str]
    """What the set-up added to the checkout itself, such as node_modules."""

    @property
    def environment(self) -> dict[str, str]:
        return {**_ENVIRONMENT, **_OFFLINE, **self.installation.environment}

    @property
    def ignored(self) -> list[str]:
        return ["/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) for path in self.made]

    def link_into(self, sandbox: Sandbox) -> None:
        if (result := sandbox.run(_LINK, *self.made)).code:
            raise Failure(f"The sandbox could not lay out the dependencies: {result.cause}")


def installed(
    installation: Installation,
    commit: str,
    origin: Origin,
    sandbox: Sandbox,
    cache: Path,
    hosts: Sequence[str] = (),
) -> Dependencies:
    """Return an installation's dependencies, installing them unless they are cached.

    `cache` and `hosts`, its `setup_hosts`, belong to one repository.
    """
    key = repr((installation, sandbox.backend.fingerprint(), sorted(hosts)))
    entry = cache / hashlib.sha256(key.encode()).hexdigest()[:20]
    with locked(entry, sandbox.alive):
        if not entry.exists():
            with scratch(sandbox.home / "benches") as folder:
                move_unused(cache, UNUSED_DAYS, folder)
                _install(installation, WorkTree.of(commit, origin, sandbox, folder), folder, hosts).rename(
                    entry
                )
        entry.touch()
    return Dependencies(installation, entry / "deps", json.loads((entry / "made.json").read_text()))


def _install(installation: Installation, work_tree: WorkTree, folder: Path, hosts: Sequence[str]) -> Path:
    entry = folder / "entry"
    writable = {**work_tree.sandbox.writable, **make_mounts(entry, "deps"), **make_mounts(folder, "tmp")}
    _link_toolchains(installation.toolchains, entry / "deps/toolchains")
    sandbox = replace(work_tree.sandbox, writable=writable, toolchains=installation.toolchains)
    settings = indexes.settings() if any(step.online for step in installation.steps) else {}
    proxy = Proxy(Allowlist.of(settings, hosts))
    for step in installation.steps:
        with shell.slot(sandbox.alive):
            if step.online:
                environment = {
                    **_ENVIRONMENT,
                    **_INSTALLING,
                    **_ONLINE,
                    **settings,
                    **installation.environment,
                }
                ran = _run_online(replace(sandbox, environment=environment), step.line, settings, proxy)
            else:
                environment = {**_ENVIRONMENT, **_OFFLINE, **_INSTALLING, **installation.environment}
                ran = shell.run(replace(sandbox, environment=environment, host_paths=step.borrows), step.line)
        if ran.code and not step.optional:
            raise _failure(step, ran, proxy, settings)
    if proxy.refused:
        log.warning("Set-up succeeded without %s, which it may not reach.", ", ".join(proxy.refused))
    added = work_tree.do("list what the set-up made", "git ls-files -z --others --directory").split(b"\0")[
        :-1
    ]
    made = [path for name in added if installation.keeps(path := path_text(name).removesuffix("/"))]
    WorkTree(sandbox).do("keep what the set-up made", _KEEP, *made)
    (entry / "made.json").write_text(json.dumps(made))
    return entry


def _link_toolchains(toolchains: Sequence[Toolchain], folder: Path) -> None:
    folder.mkdir()
    for name, program in ChainMap(*(toolchain.programs for toolchain in toolchains)).items():
        (folder / name).symlink_to(program)


def _run_online(sandbox: Sandbox, line: str, settings: dict[str, str], proxy: Proxy) -> CommandResult:
    with proxy.serving() as tunnel:
        online = replace(sandbox, tunnel=tunnel, host_paths=indexes.local_paths(settings))
        ran = shell.run(online, _OWN_NODE_HEADERS + line)
    # pip says the same whether an index lacks the package or answers with an error, unless asked again.
    missing = re.search(r"No matching distribution found for (\w[\w.-]*)", ran.output)
    if ran.code and missing and not (proxy.down or proxy.refused):
        with proxy.serving() as tunnel:
            asked = shell.run(replace(online, tunnel=tunnel), _PIP_INDEX_ERRORS.format(missing[1]))
        return replace(ran, output=ran.output + asked.output)
    return ran


def _failure(step: Step, ran: CommandResult, proxy: Proxy, settings: dict[str, str]) -> Failure:
    """Return the error for a failed step: Unavailable if an index is down and nothing needs mending."""
    if step.online and not (proxy.refused or proxy.faults):
        if proxy.down:
            return Unavailable(f"Set-up could not reach {', '.join(proxy.down)}.")
        if _INDEX_BUSY.search(ran.output[-3000:]):
            return Unavailable("Set-up's package index is down or busy.")
    advice = list(proxy.faults)
    if step.online and any(indexes.NO_TOKEN in value for value in settings.values()):
        advice.append("An index's address seems to hold a token, which set-up is not given.")
    if proxy.refused:
        advice.append(
            f"It tried to reach {', '.join(proxy.refused)}, which set-up may not. If it should, add that to "
            f"the repository's `setup_hosts` in countersign.toml, as in `{json.dumps(proxy.refused)}`."
        )
    elif step.online and _NO_NETWORK.search(ran.output):
        advice.append(
            "Set-up reaches only the package indexes and the repository's `setup_hosts`, and only through "
            "the proxy in HTTPS_PROXY and HTTP_PROXY."
        )
    advice.append(
        f"{'Otherwise mend' if advice else 'Mend'} it, or set the repository's `setup` in countersign.toml."
    )
    return Failure(
        f"Set-up failed at `{masked(step.line)[:200]}`{f', as {ran.stopped}' if ran.stopped else ''}. "
        f"{' '.join(advice)}\n{masked(ran.output)[-1500:].strip()}"
    )
