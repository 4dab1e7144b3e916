import csv
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from livefaces import Archive
from tests.live.command import records, run
from tests.web.serving import AWKWARD, TOKEN, client_of, jpeg, keep_visits, served


def enrol(client, name, person, **fields):
    pictures = [("pictures", jpeg(person, number=number)) for number in range(3)]
    return client.post("/api/people", data={"name": name, **fields}, files=pictures)


def outcome(answer):
    return answer.status_code, answer.json()["reason"]


def test_faces_are_those_of_the_python_call_and_none_is_stored(client, knows_three):
    picture, before = jpeg("s5", "s16"), knows_three.gallery.path.read_bytes()
    found = client.post("/api/faces", content=picture).json()
    assert [(face["status"], face["name"]) for face in found] == [("known", "s5"), ("stranger", None)]
    expected = [(face.label, face.confidence, list(face.box)) for face in knows_three.faces(picture)]
    assert [(face["label"], face["confidence"], face["box"]) for face in found] == expected
    assert client.post("/api/faces", content=jpeg()).json() == []
    assert outcome(client.post("/api/faces", content=picture[:900])) == (422, "unreadable")
    assert knows_three.gallery.path.read_bytes() == before


def test_twenty_clients_each_get_their_own_answer(client):
    people = ["s5", "s6", "s10", "s5"] * 5
    with ThreadPoolExecutor(len(people)) as pool:
        answers = pool.map(lambda person: client.post("/api/faces", content=jpeg(person)).json(), people)
        assert [face["name"] for (face,) in answers] == people


def test_compare(client):
    others = jpeg("s16", number=2), jpeg("s5"), jpeg()
    answers = [client.post("/api/compare", files={"one": jpeg("s16"), "other": other}).json() for other in others]
    assert [(each["same"], each["reason"]) for each in answers] == [(True, None), (False, None), (None, "no_face")]


def test_people_are_the_records_of_the_command(client, knows_three, capsys):
    assert enrol(client, AWKWARD, "s16").json()["samples"] == 3
    _, printed, _ = run(capsys, "people", "list", "--format", "jsonl", "--gallery", knows_three.gallery.path)
    assert client.get("/api/people").json() == records(printed)
    assert knows_three.faces(jpeg("s16"))[0].name == AWKWARD
    faces = [client.get("/api/people/face", params={"name": AWKWARD, "index": index}) for index in (2, 3)]
    assert [answer.status_code for answer in faces] == [200, 404]


def test_refusals_have_a_status_and_a_reason(client):
    twin = enrol(client, "Twin", "s5")
    assert (*outcome(twin), twin.json()["name"]) == (409, "already_enrolled", "s5")
    assert outcome(enrol(client, "stranger 2", "s16")) == (422, "label")
    assert outcome(client.post("/api/people/rename", json={"name": "s5", "new_name": "s6"})) == (409, "name_taken")
    assert outcome(client.delete("/api/people?name=Nobody")) == (404, "no_person")
    assert outcome(client.get("/api/kept/strangers")) == (404, "no_folder")
    assert outcome(client.get("/api/events")) == (404, "no_source")
    broken = json.dumps({"name": "\ud800", "into": "s5"})
    merged = client.post("/api/people/merge", content=broken, headers={"Content-Type": "application/json"})
    assert merged.status_code in (404, 422)


def test_visits_and_days(client, knows_three):
    gallery, now = knows_three.gallery, time.time()
    gallery.rename("s5", "=Zoë")
    for start in now - 3 * 86_400, now:
        gallery.log_sighting(gallery.require("=Zoë").id, "Door", start, start, 1, expires=now + 600)
    assert [(each["name"], each["source"]) for each in client.get("/api/visits").json()] == [("=Zoë", "Door")]
    assert len(client.get("/api/days?since=2000-01-01").json()) == 2
    table = csv.DictReader(client.get("/api/days.csv").content.decode("utf-8-sig").splitlines())
    assert [(row["name"], row["visits"]) for row in table] == [("'=Zoë", "1")]


def test_a_results_folder_is_held_only_for_a_request(knows_three, results):
    with served(knows_three.gallery.path, out=results) as server, client_of(server.url) as client:
        assert [each["number"] for each in client.get("/api/kept/strangers").json()] == [1, 2]
        with Archive(results):
            busy = client.get("/api/kept/strangers")
        assert outcome(busy) == (409, "busy") and "another run" in busy.json()["error"]
        assert client.delete("/api/kept/strangers/2").json() == {"fragments_remain": False}
        assert outcome(client.get("/api/kept/strangers/2/face")) == (404, "no_stranger")


@pytest.mark.filterwarnings("ignore")
def test_schemathesis_finds_no_server_error(knows_three, results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keep_visits(knows_three, (1, "s16"), (1, "s18"), (2, "s12"))
    with served(knows_three.gallery.path, out=results) as server, client_of(server.url) as client:
        schema = schemathesis.openapi.from_dict(client.get("/api/openapi.json").json())
        schema.config.generation.update(with_security_parameters=False)  # or it would spoil the token
        operations = [each.ok() for each in schema.get_all_operations()]
        statuses = set()

        @settings(
            max_examples=12,
            deadline=None,
            derandomize=True,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.data())
        def try_out(strategy, data):
            case = data.draw(strategy)
            answer = case.call(
                base_url=server.url, headers={"Authorization": f"Bearer {TOKEN}"}, proxies={"no_proxy": "127.0.0.1"}
            )
            statuses.add(answer.status_code)
            assert answer.status_code < 500, answer.text

        for operation in operations:
            try_out(st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode))
    assert {200, 404, 422} <= statuses and 401 not in statuses
