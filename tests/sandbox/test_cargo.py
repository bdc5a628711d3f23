"""Made-up Rust projects, with the real Cargo and a mirror of crates.io on loopback."""

import json
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest

from agents.base import Unavailable, Unworkable
from agents.code.diffs import Change
from bot.sandbox import conventions, indexes
from bot.sandbox.allowlist import Address, Allowlist
from bot.sandbox.toolchains import Toolchain
from tests.support.repos import tree
from tests.support.standins import sites
from tests.support.tools import need


def manifest(name, needs="", version="1.0.0"):
    return f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "2021"\n\n[dependencies]\n{needs}\n'


def crate(version):
    return {
        "Cargo.toml": manifest("dep", version=version),
        "src/lib.rs": f"pub const N: i32 = {version[0]};\n",
    }


SUM = "pub fn add(a: i32) -> i32 { a + dep::N }\n\n#[test]\nfn adds() { assert_eq!(add(1), 2) }\n"
WORKSPACE = {
    "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
    "crates/app/Cargo.toml": manifest("app", 'sum = { path = "../sum" }'),
    "crates/app/src/lib.rs": "#[test]\nfn uses_sum() { assert_eq!(sum::add(2), 3) }\n",
    "crates/sum/Cargo.toml": manifest("sum", 'dep = "1"'),
    "crates/sum/src/lib.rs": SUM,
}


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Replaces crates.io on this machine."""
    need("cargo", "cargo")
    (tmp_path / "cargo").mkdir()
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    text = '[source.crates-io]\nreplace-with = "ours"\n[source.ours]\n'
    return lambda line: (tmp_path / "cargo/config.toml").write_text(text + line)


@pytest.fixture
def mirror(configure):
    with sites.serving(sites.Site()) as site:
        rows = []
        for version in ("1.0.0", "2.0.0"):
            site.pages[f"/dl/dep/{version}/download"] = data = sites.tarball(f"dep-{version}", crate(version))
            row = {
                "name": "dep",
                "vers": version,
                "deps": [],
                "features": {},
                "cksum": sha256(data).hexdigest(),
            }
            rows.append(json.dumps(row))
        site.pages["/3/d/dep"] = "\n".join(rows).encode()
        site.pages["/config.json"] = json.dumps({"dl": f"{site.url}/dl"}).encode()
        configure(f'registry = "sparse+{site.url}/"')
        yield site


def test_a_workspace_compiles_only_its_own_crates_and_reports_every_failure(project, mirror):
    repo, base = project(WORKSPACE)
    (test,) = repo.checks(base)
    with repo.checkout(base, base.commit) as checkout:
        checkout.write("crates/sum/src/lib.rs", SUM.replace("+", "-"))
        output = checkout.run(test.line).output
        assert "adds ... FAILED" in output and "uses_sum ... FAILED" in output, output
        assert "Compiling sum" in output and "Compiling dep" not in output
        assert checkout.changed() == ["crates/sum/src/lib.rs"]
        broken = repo.build(base, [Change(message="m", patch=checkout.patch(), at=1)])
    with repo.checkout(base, broken) as checkout:
        assert "adds ... FAILED" in checkout.run(test.line).output


@pytest.mark.long
def test_the_lock_follows_a_members_manifest_and_does_not_name_the_mirror(project, mirror):
    maker, base = project(WORKSPACE, setup=["cargo fetch"])
    with maker.checkout(base, base.commit) as checkout:
        repo, base = project(WORKSPACE | {"Cargo.lock": checkout.read("Cargo.lock")})
    with repo.checkout(base, base.commit) as checkout:
        checkout.write("crates/sum/Cargo.toml", manifest("sum", 'dep = "2"'))
        head = repo.build(base, [Change(message="m", patch=checkout.patch(), at=1)])
    (patch,) = repo.lock_updates(base, head, head).values()
    assert '+version = "2.0.0"' in patch and "127.0.0.1" not in patch
    with repo.checkout(base, head, dependencies_of=head) as checkout:
        checkout.apply(patch)
        assert "left: 3" in checkout.run("cargo test --locked -p sum").output


@pytest.mark.long
def test_a_folder_serves_as_the_mirror_of_a_project_below_the_root(project, configure, tmp_path):
    for name, text in (crate("1.0.0") | {".cargo-checksum.json": '{"files": {}}'}).items():
        (tmp_path / "crates/dep" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "crates/dep" / name).write_text(text)
    (next((tmp_path / "crates").iterdir()) / "LICENSE").symlink_to("absent")
    configure('directory = "crates"')
    repo, base = project({f"core/{path}": text for path, text in WORKSPACE.items()})
    (test,) = repo.checks(base)
    with repo.checkout(base, base.commit) as checkout:
        assert checkout.run(test.line).output.count("... ok") == 2


def test_set_up_may_reach_crates_io_or_else_only_the_machines_mirror(configure):
    def allowed():
        addresses = Allowlist.of(indexes.settings(), ()).addresses
        hosts = ("index.crates.io", "static.crates.io", "mirror.invalid")
        return [host for host in hosts if Address(host, 443) in addresses]

    assert allowed() == ["index.crates.io", "static.crates.io"]
    configure('registry = "sparse+https://me:canary@mirror.invalid/index/"')
    assert allowed() == ["mirror.invalid"]
    assert "canary" not in str(indexes.settings())


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({}, []),
        ({"rust-toolchain": "nightly-2024-01-01\n"}, ["1.82.0-nightly"]),
        ({"rust-toolchain.toml": '[toolchain]\nchannel = "1.70"'}, ["1.70.0"]),
        ({"rust-toolchain.toml": '[toolchain]\nchannel = "1.7"'}, ["1.75.0"]),
        ({"Cargo.toml": '[package]\nrust-version = "1.80"'}, ["1.82.0-nightly"]),
    ],
)
def test_rust_is_the_version_asked_for_if_the_machine_has_it(files, wanted):
    have = [Toolchain("rust", one, Path("/rustc")) for one in ("1.75.0", "1.82.0-nightly", "1.70.0")]
    project = replace(tree({"Cargo.toml": manifest("a")} | files), toolchains=lambda _: have)
    installation = conventions.installation(project, None)
    assert [one.version for one in installation.toolchains] == wanted
    assert not any(step.online for step in installation.steps)


def test_a_machine_without_rust_is_told_so():
    with pytest.raises(Unworkable, match="has no Rust"):
        conventions.installation(tree(WORKSPACE), None)


@pytest.mark.long
def test_a_mirror_that_is_down_is_no_verdict(open_checkout, mirror):
    mirror.pages["/config.json"] = 503
    with pytest.raises(Unavailable):
        open_checkout(WORKSPACE | {".cargo/config.toml": "net.retry = 0\n"})
