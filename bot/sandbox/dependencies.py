"""Installs a commit's dependencies once, into a cache of which each checkout gets a copy."""

import hashlib
import json
import logging
import os
import re
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agents.base import Failure, Unavailable, Unworkable
from agents.interfaces.repository import CommandResult
from agents.text.credentials import masked
from bot.sandbox import indexes, shell
from bot.sandbox.allowlist import Allowlist
from bot.sandbox.base import Sandbox, make_mounts
from bot.sandbox.conventions.installation import Installation, Step
from bot.sandbox.dependency_copies import store
from bot.sandbox.folders import locked, move_unused, scratch
from bot.sandbox.proxy import Proxy
from bot.sandbox.toolchains import Toolchain
from bot.sandbox.work_tree import Origin, WorkTree

log = logging.getLogger(__name__)

UNUSED_DAYS = 14

_ENVIRONMENT = {
    "PATH": "/deps/venv/bin:/bench/node_modules/.bin:/deps/bin:/deps/installers/bin:/deps/toolchains",
    "GOMODCACHE": "/deps/go/modules",
    "GOCACHE": "/deps/go/cache",
    # Otherwise Go would download and run whichever compiler go.mod names.
    "GOTOOLCHAIN": "local",
}
_INSTALLING = {"GOBIN": "/deps/bin", "PIP_NO_CACHE_DIR": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
_ONLINE = {"NODE_USE_ENV_PROXY": "1"}
# With no network, an installer should fail at once. A test may still serve it an index on the loopback.
_OFFLINE = {"GOPROXY": "off", "PIP_RETRIES": "0", "npm_config_fetch_retries": "0", "CARGO_NET_RETRY": "0"}
# Where tools put what they download. The rest of the home folder may hold a login that `setup` supplied.
_DOWNLOADS = (".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/wrapper", ".cargo/registry")
# Java reads no HTTP_PROXY, and Maven 3.9 must be told to heed Java's settings.
_JAVA_PROXY = (
    'export JAVA_TOOL_OPTIONS="$(echo -Dhttp{,s}.proxy{Host=127.0.0.1,Port=${HTTP_PROXY##*:}}) '
    '-Dhttp.nonProxyHosts= -Daether.connector.http.useSystemProperties=true $JAVA_TOOL_OPTIONS"; '
)
# Without this, node-gyp would download the headers that came with Node.
_OWN_NODE_HEADERS = (
    'if _node=$(realpath -e "$(command -v node)" 2>/dev/null) && _node=${_node%/bin/*} && '
    'test -e "$_node/include/node/common.gypi"; then export npm_config_nodedir=$_node; fi; '
)
# The proxy can't see a status inside TLS. These are the installers' words for one.
_INDEX_BUSY = re.compile(
    r"(?:too many |HTTP error |code E|(?:reading|URL) https?://\S+: |GET http.* - "
    r"|[rR]esponse ?Code: |\), got |HTTP status \w+ error \()(?:50[0234]|429)\b"
    r"|\b(?:50[0234] Server|429 Client) Error"
)
# How pnpm, npm, Yarn 1, a later Yarn and Bun refuse a lock that does not match its manifest.
_STALE_LOCK = re.compile(
    r"ERR_PNPM_(?:OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)|`npm ci` can only install packages when"
    r"|Your lockfile needs to be updated|YN0028|lockfile had changes, but lockfile is frozen"
)
_PIP_INDEX_ERRORS = "pip index versions -vv --retries 0 {} 2>&1 | grep 'Could not fetch URL http'"
_NO_NETWORK = re.compile(
    r"(?i)EAI_AGAIN|ENOTFOUND|ECONNREFUSED|unreachable|connection refused|resol(ve|ution)"
)


@dataclass(frozen=True)
class Dependencies:
    installation: Installation
    entry: Path
    kept: list[str]
    """What the set-up added to `tree`, such as node_modules, and to `tmp`, which is the home folder."""

    @property
    def folder(self) -> Path:
        """What the set-up left in /deps."""
        return self.entry / "files/deps"

    @property
    def environment(self) -> dict[str, str]:
        return {**_ENVIRONMENT, **_OFFLINE, **self.installation.environment}

    @property
    def ignored(self) -> list[str]:
        made = (path.removeprefix("tree") for path in self.kept if path.startswith("tree/"))
        return [re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) for path in made]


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
    submodules = [(submodule.path, submodule.commit) for submodule in origin.submodules]
    key = repr((installation, sandbox.backend.fingerprint(), sorted(hosts), submodules))
    entry = cache / hashlib.sha256(key.encode()).hexdigest()[:20]
    with locked(entry, sandbox.alive):
        if not entry.exists():
            with scratch(sandbox.home / "benches") as folder:
                move_unused(cache, UNUSED_DAYS, folder)
                _install(installation, WorkTree.of(commit, origin, sandbox, folder), folder, hosts).rename(
                    entry
                )
        entry.touch()
    return Dependencies(installation, entry, json.loads((entry / "kept.json").read_text()))


def _install(installation: Installation, work_tree: WorkTree, folder: Path, hosts: Sequence[str]) -> Path:
    entry = folder / "entry"
    writable = {
        **work_tree.sandbox.writable,
        **make_mounts(entry / "files", "deps"),
        **make_mounts(folder, "tmp"),
    }
    _link_toolchains(installation.toolchains, writable["/deps"] / "toolchains")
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
    made = [path for path in work_tree.untracked() if installation.keeps(path) and "__pycache__" not in path]
    paths = [*(f"tree/{path}" for path in made), *(f"tmp/{path}" for path in _DOWNLOADS)]
    store(paths, sandbox, folder)
    kept = [path for path in paths if os.path.lexists(entry / "files" / path)]
    (entry / "kept.json").write_text(json.dumps(kept))
    return entry


def _link_toolchains(toolchains: Sequence[Toolchain], folder: Path) -> None:
    folder.mkdir()
    for name, program in ChainMap(*(toolchain.programs for toolchain in toolchains)).items():
        (folder / name).symlink_to(program)


def _run_online(sandbox: Sandbox, line: str, settings: dict[str, str], proxy: Proxy) -> CommandResult:
    with proxy.serving() as tunnel:
        online = replace(sandbox, tunnel=tunnel, host_paths=indexes.local_paths(settings))
        ran = shell.run(online, _OWN_NODE_HEADERS + _JAVA_PROXY + line)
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
    stale = _STALE_LOCK.search(output := masked(ran.output))
    if proxy.refused:
        advice.append(
            f"It tried to reach {', '.join(proxy.refused)}, which set-up may not. If it should, add that to "
            f"the repository's `setup_hosts` in countersign.toml, as in `{json.dumps(proxy.refused)}`."
        )
    elif stale:
        advice.append("The lock file is out of date with its manifest. Install, and commit the new lock.")
    elif step.online and _NO_NETWORK.search(ran.output):
        advice.append(
            "Set-up reaches only the package indexes and the repository's `setup_hosts`, and only through "
            "the proxy in HTTPS_PROXY and HTTP_PROXY."
        )
    advice.append(
        f"{'Otherwise' if advice else 'Mend it, or'} set the repository's `setup` in countersign.toml."
    )
    # npm ends with its whole usage.
    telling = output[stale.start() :][:1500] if stale else output[-1500:]
    return (Unworkable if proxy.refused or proxy.faults else Failure)(
        f"Set-up failed at `{masked(step.line)[:200]}`{f', as {ran.stopped}' if ran.stopped else ''}. "
        f"{' '.join(advice)}\n{telling.strip()}"
    )
