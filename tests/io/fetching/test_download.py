"""Only whole files of the right kind enter the cache, and they stay as they were."""

import gzip
import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import mudpath
from mudpath import MudpathError
from tests.io.fetching.served import GMT, HALLMARKS, XENA_ROUTES, zipped

pytestmark = pytest.mark.usefixtures("no_waiting")

PAGE = b"<!DOCTYPE html>\n<html>\t<b>Down for\tmaintenance</b>\n\t</html>\n"
FAILURES = {
    "cut off": lambda h: h.send(GMT[:30], headers={"Content-Length": len(GMT)}),
    "cut off between chunks": lambda h: h.send(
        b"1e\r\n" + GMT[:30] + b"\r\n", headers={"Transfer-Encoding": "chunked"}
    ),
    "no stated end": lambda h: h.send(GMT[:30], headers={}),
    "no answer": lambda h: None,
    "part only": lambda h: h.send(GMT[:30], 206),
    "page": PAGE,
    "json": b'{\t"error":\t"quota"\n}\n',
    "words": b"Service unavailable\n",
    "empty": b"",
    "busy": 503,
    "too many": 429,
}


def cached_files(tmp_path):
    return [p.name for p in (tmp_path / "cache").rglob("*") if p.is_file() and p.suffix != ".lock"]


def test_a_file_is_fetched_once_and_its_checksum_recorded(server):
    server.routes[HALLMARKS] = GMT
    (first,), (again,) = mudpath.fetch("msigdb:h"), mudpath.fetch("msigdb:H.all@2026.1.Hs")
    assert first == again
    assert first.path.read_bytes() == GMT
    assert server.requests == [HALLMARKS]
    (download,) = json.loads((first.path.parent / "fetched.json").read_text())["downloads"]
    assert download["url"].endswith(HALLMARKS)
    assert download["sha256"] == hashlib.sha256(GMT).hexdigest()
    assert first.path.stat().st_mode == (first.path.parent / "fetched.json").stat().st_mode


@pytest.mark.parametrize("failure", FAILURES)
def test_a_bad_answer_is_tried_again_and_never_kept(server, tmp_path, failure):
    server.routes[HALLMARKS] = FAILURES[failure]
    with pytest.raises(MudpathError, match=r"Could not download .*h\.all"):
        mudpath.fetch("msigdb:h")
    assert len(server.requests) == 4
    assert cached_files(tmp_path) == []
    server.routes[HALLMARKS] = [FAILURES[failure], GMT]
    assert mudpath.fetch("msigdb:h")[0].path.read_bytes() == GMT


@pytest.mark.parametrize("status", [403, 404])
def test_a_refusal_is_not_tried_again(server, status):
    server.routes[HALLMARKS] = status
    with pytest.raises(MudpathError, match=f"answered {status}"):
        mudpath.fetch("msigdb:h")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("name", "route", "whole"),
    [
        (
            "xena:UVM/expression",
            XENA_ROUTES["expression"],
            gzip.compress(b"sample\tTCGA-AB-0001-01\nTP53\t1\n"),
        ),
        ("reactome:", "download.reactome.org/97/ReactomePathways.gmt.zip", zipped({"a.gmt": GMT})),
    ],
    ids=["gzip", "zip"],
)
def test_a_file_that_the_server_itself_has_only_part_of(server, tmp_path, name, route, whole):
    server.routes[route] = whole[:-6]
    with pytest.raises(MudpathError, match="damaged or cut short"):
        mudpath.fetch(name)
    assert cached_files(tmp_path) == []
    server.routes[route] = whole
    assert mudpath.fetch(name)[0].path.exists()


def test_redirects_chunks_and_progress(server):
    chunks = b"%x\r\n%b\r\n0\r\n\r\n" % (len(GMT), GMT)
    server.routes[HALLMARKS] = lambda h: h.send(b"", 302, {"Location": "/moved"})
    server.routes["moved"] = [lambda h: h.send(chunks, 200, {"Transfer-Encoding": "chunked"})]
    assert mudpath.fetch("msigdb:h")[0].path.read_bytes() == GMT
    server.routes["moved"], steps = GMT * 5000, []
    mudpath.fetch("msigdb:h", refresh=True, progress=lambda *step: steps.append(step[1:]))
    assert len(steps) > 2
    assert steps == sorted(steps)
    assert steps[-1] == (len(GMT) * 5, len(GMT) * 5)


def test_a_failed_refresh_keeps_the_earlier_copy(server):
    server.routes[HALLMARKS] = [GMT, *[PAGE] * 4, GMT * 2]
    mudpath.fetch("msigdb:h")
    with pytest.raises(MudpathError, match="error page"):
        mudpath.fetch("msigdb:h", refresh=True)
    assert mudpath.fetch("msigdb:h")[0].path.read_bytes() == GMT
    assert mudpath.fetch("msigdb:h", refresh=True)[0].path.read_bytes() == GMT * 2


@pytest.mark.parametrize("harm", ["shorten", "remove", "garble the record"])
def test_a_changed_cache_is_noticed(server, harm):
    server.routes[HALLMARKS] = GMT
    path = mudpath.fetch("msigdb:h")[0].path
    if harm == "remove":
        path.unlink()
    else:
        (path if harm == "shorten" else path.with_name("fetched.json")).write_bytes(GMT[:30])
    with pytest.raises(MudpathError, match=r"fetch --refresh msigdb:h\.all@2026\.1\.Hs"):
        mudpath.fetch("msigdb:h")
    assert mudpath.fetch("msigdb:h.all@2026.1.Hs", refresh=True)[0].path.read_bytes() == GMT


def test_jobs_that_start_together_download_once(server):
    server.routes[HALLMARKS] = GMT
    with ThreadPoolExecutor(4) as pool:
        paths = {os.fspath(files[0]) for files in pool.map(mudpath.fetch, ["msigdb:h"] * 4)}
    assert len(paths) == len(server.requests) == 1


def test_an_unusable_cache_names_the_variable(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(MudpathError, match="MUDPATH_CACHE"):
        mudpath.fetch("msigdb:h")
